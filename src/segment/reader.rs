//! Walks the text, trying each format wherever a line may have started.

use super::budget::{ParseBudget, Stop};
use super::objects::Subject;
use super::selected::name_fragment;
use crate::cite::Span;
use crate::parse::item::{Command, Item, Setting};
use crate::parse::message::{self, MOST_LINES};
use crate::parse::structured::{self, Hints};
use crate::parse::tokens::{Gap, Paste, Token, is_ellipsis};
use crate::parse::{boundary, command, environment, events, failure, host};

/// No description or host command prints more, and one piece is held whole.
const LONGEST_PIECE: usize = 4 << 20;

pub struct Reader<'a, 'r> {
    pub paste: &'a Paste<'a>,
    pub hints: Hints<'r>,
    pub budget: &'r ParseBudget<'r>,
    pub sink: &'r mut dyn FnMut(&Setting, Item<'a>),
    pub setting: Setting,
    pub output: Output,
    /// The object that event rows are about when they name none.
    pub subject: Option<Subject>,
    pub events: events::Table,
    /// The paragraph in no known format so far, and how many lines it has.
    pub loose: Option<(Span, usize)>,
    pub is_in_fence: bool,
    /// That of commands which name none.
    namespace: Option<String>,
    /// Text before this offset looked like a description but was none.
    pub undescribed_until: usize,
    /// Text before this offset has been read as a host's output.
    pub host_until: usize,
    /// Text before this offset looked like a log service's export but was none.
    pub unexported_until: usize,
}

/// What the last command asked for and has printed.
#[derive(Default)]
pub struct Output {
    pub kinds: Vec<String>,
    pub has_started: bool,
    pub has_descriptions: bool,
    pub is_cut: bool,
}

impl<'a, 'r> Reader<'a, 'r> {
    pub fn new(
        paste: &'a Paste<'a>,
        hints: Hints<'r>,
        budget: &'r ParseBudget<'r>,
        sink: &'r mut dyn FnMut(&Setting, Item<'a>),
    ) -> Self {
        Self {
            paste,
            hints,
            budget,
            sink,
            setting: Setting::default(),
            output: Output::default(),
            subject: None,
            events: events::Table::default(),
            loose: None,
            is_in_fence: false,
            namespace: None,
            undescribed_until: 0,
            host_until: 0,
            unexported_until: 0,
        }
    }

    /// Unless `is_last`, the command and the heading at the end of the text go on in the next.
    pub fn run(&mut self, is_last: bool) -> Option<Stop> {
        let mut at = 0;
        while let Some(word) = self.paste.token_at(at) {
            if let Some(stop) = self.budget.stop(word.start) {
                self.flush();
                return Some(stop);
            }
            // Go leaves a blank line between a panic and its stack.
            if word.gap == Gap::Paragraph && word.text != "goroutine" {
                self.flush();
            }
            at = self.piece(word).filter(|&end| end > word.start).unwrap_or_else(|| self.add_loose(word));
        }
        if is_last {
            self.end_command()
        } else {
            self.flush()
        }
        self.budget.stop(at).filter(|stop| !stop.is_log)
    }

    /// Reads the piece that starts at this word, and returns where it ends.
    fn piece(&mut self, word: Token<'a>) -> Option<usize> {
        let is_fresh = self.loose.is_none() || word.starts_line();
        if !is_fresh && message::is_mid_sentence(word) {
            return None;
        }
        if !is_fresh && !word.runs_on() {
            return self.within_sentence(word);
        }
        (self.section(word).or_else(|| self.fence(word)).or_else(|| self.command(word)))
            .or_else(|| self.selected(word))
            .or_else(|| self.export(word))
            .or_else(|| self.event(word, is_fresh))
            .or_else(|| self.table(word, is_fresh))
            .or_else(|| self.container_log(word))
            .or_else(|| self.host(word, is_fresh))
            .or_else(|| self.description(word))
            .or_else(|| self.log(word, is_fresh))
            .or_else(|| self.document(word, is_fresh))
            .or_else(|| self.failure(word, is_fresh))
            .or_else(|| self.environment(word, is_fresh))
    }

    /// In the middle of a line of other text, only what cannot be mistaken starts a piece.
    fn within_sentence(&mut self, word: Token<'a>) -> Option<usize> {
        (self.fence(word).or_else(|| self.command(word)).or_else(|| self.event(word, false)))
            .or_else(|| self.table(word, false))
            .or_else(|| self.log(word, false))
            .or_else(|| self.host(word, false))
            .or_else(|| matches!(word.text, "State:" | "Last").then(|| self.description(word))?)
    }

    pub fn emit(&mut self, item: Item<'a>) {
        self.flush();
        self.output.has_started = true;
        (self.sink)(&self.setting, item);
    }

    pub fn flush(&mut self) {
        if let Some((span, _)) = self.loose.take() {
            (self.sink)(&self.setting, Item::Loose(span));
        }
    }

    fn add_loose(&mut self, word: Token<'a>) -> usize {
        if self.output.has_started && message::is_prose(word) {
            self.end_command();
            self.end_event_table();
        }
        self.output.is_cut |= word.starts_line() && is_ellipsis(word.text);
        if word.starts_line() && self.loose.is_some_and(|(_, lines)| lines >= MOST_LINES) {
            self.flush();
        }
        let (span, lines) = self.loose.get_or_insert((Span::new(word.start, word.end()), 0));
        self.budget.count_loose(word.text.len() + 1);
        span.end = word.end() as u32;
        *lines += usize::from(word.starts_line());
        word.end()
    }

    /// Where a piece that starts at this word must end.
    pub fn reach(&self, word: Token<'a>) -> usize {
        word.end() + LONGEST_PIECE
    }

    pub fn asked(&self, verb: &str) -> Option<&Command> {
        self.setting.command.as_ref().filter(|command| command.verb == verb)
    }

    /// What follows is not the output of the last command.
    pub fn end_command(&mut self) {
        self.flush();
        if self.output.has_descriptions && !self.output.is_cut && self.asked("describe").is_some() {
            self.list_asked_kinds(None);
        }
        self.output = Output::default();
        (self.setting.command, self.setting.program, self.setting.section) = (None, None, None);
    }

    pub fn start_command(&mut self, command: Option<Command>, kinds: Vec<String>) {
        self.end_command();
        self.setting.capture += 1;
        self.subject = command.as_ref().and_then(Subject::asked_for);
        self.events = events::Table::default();
        self.setting.command = command;
        self.output.kinds = kinds;
    }

    /// `oc project` and `config set-context` choose the namespace of the commands after them.
    fn apply_context(&mut self, command: &mut Command) {
        if matches!(command.verb.as_str(), "project" | "config") {
            self.namespace.clone_from(&command.namespace);
        } else if command.namespace.is_none() && !command.all_namespaces {
            command.namespace.clone_from(&self.namespace);
        }
    }

    fn command(&mut self, word: Token<'a>) -> Option<usize> {
        let mut line = command::read(word)?;
        line.command.iter_mut().for_each(|command| self.apply_context(command));
        let is_kubectl = line.command.is_some();
        word.mark_record();
        self.start_command(line.command, line.kinds);
        if let Some(host) = line.host {
            self.setting.host = Some(host.to_owned());
        }
        // What was typed is no evidence: a pattern for grep looks like the message that it seeks.
        let is_program = |first: &Token| {
            (!first.initial().is_ascii_uppercase() || first.text.contains('=')) && !first.text.ends_with(':')
        };
        let (mut end, mut typed) = (line.end, self.paste.token_on_line(line.end).filter(is_program));
        self.setting.program = typed.filter(|_| !is_kubectl).map(|word| word.text.to_owned());
        while let Some(word) = typed.filter(|&word| !is_kubectl && !word.runs_on()) {
            if word.surely_opens_output() || (end > line.end && command::starts_at(word)) {
                word.mark_record();
                break;
            }
            end = self.host(word, true).unwrap_or(word.end());
            typed = self.paste.token_on_line(end);
        }
        self.output.has_started = false;
        Some(end)
    }

    fn host(&mut self, word: Token<'a>, is_fresh: bool) -> Option<usize> {
        let (facts, end) =
            (word.start >= self.host_until).then(|| self.paste.up_to(self.reach(word), || host::read_at(word)))??;
        self.host_until = end;
        let stands_alone = is_fresh || boundary::may_start_host_output(word);
        if stands_alone {
            self.flush();
        }
        facts.into_iter().for_each(|fact| (self.sink)(&self.setting, Item::Host(fact)));
        self.output.has_started = true;
        // A message that names a flag stays whole.
        stands_alone.then_some(end)
    }

    pub fn document(&mut self, word: Token<'a>, is_fresh: bool) -> Option<usize> {
        if !is_fresh && !boundary::document_starts(word) {
            return None;
        }
        let asked = self.setting.command.as_ref().filter(|command| command.verb == "get");
        let hints = Hints { kind: asked.and_then(|command| command.kind.as_deref()).or(self.hints.kind), ..self.hints };
        let within = Setting { capture: self.setting.capture + 1, ..self.setting.clone() };
        let (sink, loose, before) = (&mut self.sink, &mut self.loose, &self.setting);
        let is_filtered = asked.is_some_and(|command| command.filtered);
        let body = self.paste.body;
        let end = structured::read_at(body, word.start, &hints, &mut |mut item| {
            if let (Item::Object(object, _), Some(command)) = (&mut item, asked)
                && !name_fragment(body, object, command)
            {
                return;
            }
            loose.take().into_iter().for_each(|(span, _)| sink(before, Item::Loose(span)));
            if !(is_filtered && matches!(item, Item::Listing { .. })) {
                sink(&within, item);
            }
        })?;
        self.flush();
        self.setting.capture += 1;
        self.output.has_started = true;
        self.subject = None;
        Some(end)
    }

    fn failure(&mut self, word: Token<'a>, is_fresh: bool) -> Option<usize> {
        if !failure::starts_at(word, is_fresh) {
            return None;
        }
        let end = failure::end(word);
        self.output.is_cut = true;
        self.emit(Item::CommandError(Span::new(word.start, end)));
        Some(end)
    }

    fn environment(&mut self, word: Token<'a>, is_fresh: bool) -> Option<usize> {
        let is_asked = || self.paste.body[..word.start].trim_ascii_end().ends_with("env");
        let (variables, end) =
            (is_fresh || is_asked()).then(|| self.paste.up_to(self.reach(word), || environment::read(word)))??;
        self.emit(Item::Environment(variables));
        Some(end)
    }
}
