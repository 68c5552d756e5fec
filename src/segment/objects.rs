//! Tables, descriptions and events, completed by what the command and the text before them say.

use super::reader::Reader;
use crate::cite::Span;
use crate::parse::events::Column;
use crate::parse::item::{Command, Form, Item};
use crate::parse::node_builder::NodeBuilder;
use crate::parse::resource::is_cluster_wide;
use crate::parse::tokens::{Token, is_name};
use crate::parse::tree::Node;
use crate::parse::{describe, events, table};

/// The object that was last described or asked for.
#[derive(Default)]
pub struct Subject {
    kind: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    /// Its own events table follows its fields directly.
    is_adjacent: bool,
    has_events: bool,
}

impl Subject {
    pub fn asked_for(command: &Command) -> Option<Self> {
        let Command { kind, namespace, name, .. } = command.clone();
        (command.verb == "describe").then_some(Self { kind, namespace, name, ..Self::default() })
    }

    /// The pod of a description that was cut down to its events, which the scheduler's event names.
    fn scheduled_in(rows: &str) -> Option<Self> {
        const LONGEST_TABLE: usize = 16 << 10;
        let rows = rows[..rows.floor_char_boundary(LONGEST_TABLE)].trim_start();
        let table = ["Events:", "Name:", "Message", "MESSAGE", "```", "kubectl "]
            .iter()
            .fold(rows, |rows, end| rows.split(end).next().unwrap_or(rows));
        let mut pods =
            table.split("Successfully assigned").skip(1).filter_map(|rest| rest.split_ascii_whitespace().next());
        let pod = pods.next().filter(|first| pods.all(|other| other == *first))?;
        let (namespace, name) =
            pod.split_once('/').map_or((None, pod), |(namespace, name)| (Some(namespace.to_owned()), name));
        is_name(name).then(|| Self { kind: Some("Pod".into()), namespace, name: Some(name.into()), ..Self::default() })
    }
}

impl<'a> Reader<'a, '_> {
    /// Sets a field that the text itself left out.
    pub fn supply(&self, node: &mut Node<'a>, path: &'static str, text: Option<&str>) {
        if let Some(text) = text.filter(|_| node.at(path).is_null()) {
            node.set(path, NodeBuilder::new(self.paste.body, node.cite).owned(text.to_owned()));
        }
    }

    pub fn asked_namespace(&self, kind: Option<&str>) -> Option<&str> {
        let command = self.setting.command.as_ref().filter(|command| !command.all_namespaces)?;
        command.namespace.as_deref().filter(|_| !kind.is_some_and(is_cluster_wide))
    }

    /// Output that the last command does not print belongs to one that is not shown.
    fn expect_verb(&mut self, verbs: &[&str]) {
        self.flush();
        if self.setting.command.as_ref().is_some_and(|command| !verbs.contains(&command.verb.as_str())) {
            self.start_command(None, Vec::new());
        }
    }

    fn list(&mut self, kind: String, namespace: Option<&str>, has_namespaces: bool) {
        let command = self.setting.command.as_ref();
        if command.is_none_or(|command| !command.filtered) {
            let all_namespaces = has_namespaces || command.is_some_and(|command| command.all_namespaces);
            let namespace = namespace.or(self.asked_namespace(Some(&kind))).map(str::to_owned);
            self.emit(Item::Listing { kind, namespace, all_namespaces });
        }
    }

    pub fn list_asked_kinds(&mut self, namespace: Option<&str>) {
        for kind in std::mem::take(&mut self.output.kinds) {
            self.list(kind, namespace, false);
        }
    }

    pub fn table(&mut self, word: Token<'a>, is_fresh: bool) -> Option<usize> {
        if let Some((namespace, end)) = table::nothing_found_at(word) {
            self.expect_verb(&["get", "describe"]);
            let span = Span::new(word.start, end);
            self.list_asked_kinds(namespace);
            self.emit(Item::Loose(span));
            return Some(end);
        }
        let asked = self.asked("get").and_then(|command| command.kind.as_deref()).filter(|_| !self.output.has_started);
        let most = self.budget.most_rows();
        let table = table::read(word, asked, most).or_else(|| table::read_bare(word, is_fresh, most))?;
        self.expect_verb(&["get"]);
        if !self.output.kinds.is_empty()
            && !self.output.kinds.iter().any(|kind| *kind == table.kind)
            && self.output.has_started
        {
            self.end_command();
        }
        self.setting.capture += 1;
        self.subject = None;
        self.events = events::Table::default();
        for row in table.rows {
            let mut row = row.into_object(self.paste.body, &table.kind, self.hints.keeps_cells);
            self.supply(&mut row, "kind", Some(&table.kind));
            self.supply(&mut row, "metadata.namespace", self.asked_namespace(Some(&table.kind)));
            self.emit(Item::Object(row, Form::Table));
        }
        if table.is_whole {
            self.list(table.kind.into(), None, table.has_namespaces);
        }
        table.strays.into_iter().for_each(|stray| self.emit(Item::Loose(stray)));
        let Some(cut) = table.cut_row else { return Some(table.end) };
        self.emit(Item::Loose(cut));
        self.emit(Item::Unread(cut, "the table is cut off within a row; save it again".into()));
        Some(cut.end as usize)
    }

    pub fn description(&mut self, word: Token<'a>) -> Option<usize> {
        if word.start < self.undescribed_until.max(self.host_until) || !describe::starts_at(word) {
            return None;
        }
        let cut_before = self.subject.as_ref().filter(|subject| !subject.has_events && word.text != "Name:");
        let asked = self.asked("describe").and_then(|command| command.kind.as_deref());
        let kind = asked.or(cut_before.and_then(|subject| subject.kind.as_deref()));
        let found = self.paste.up_to(self.reach(word), || describe::read(word, kind));
        let Some(mut object) = found.object else {
            self.undescribed_until = found.end;
            return None;
        };
        self.expect_verb(&["describe"]);
        if self.setting.command.is_none()
            && !self.output.has_descriptions
            && self.subject.as_ref().is_none_or(|subject| subject.has_events)
        {
            self.setting.capture += 1;
        }
        self.name_fragment(&mut object);
        let label = self.paste.token_at(found.end).and_then(|next| Some((next, events::label(next)?)));
        if let Some((next, (is_empty, end))) = label {
            let has_rows = !is_empty && self.paste.token_at(end).is_some_and(|row| events::starts_at(row));
            let verdict = if is_empty {
                "false"
            } else if has_rows {
                "true"
            } else {
                ""
            };
            object
                .set("printed.hasEvents", NodeBuilder::new(self.paste.body, Span::new(next.start, end)).value(verdict));
        }
        let text = |path| object.at(path).text().map(str::to_owned);
        let (kind, namespace, name) = (text("kind"), text("metadata.namespace"), text("metadata.name"));
        let prints_events =
            !matches!(kind.as_deref(), Some("Namespace" | "ResourceQuota" | "LimitRange" | "Secret" | "NetworkPolicy"));
        self.output.is_cut |= found.is_cut || name.is_none() || (prints_events && label.is_none());
        self.output.has_descriptions = true;
        self.subject = Some(Subject { kind, namespace, name, is_adjacent: label.is_some(), has_events: false });
        self.events = events::Table::default();
        self.emit(Item::Object(object, Form::Describe));
        found.strays.into_iter().for_each(|stray| self.emit(Item::Loose(stray)));
        Some(found.end)
    }

    /// Gives a fragment the name of the object that was asked for, or whose description was cut just before.
    fn name_fragment(&self, object: &mut Node<'a>) {
        let kind = object.get("kind").text().map(str::to_owned);
        let earlier = self.subject.as_ref().filter(|subject| !subject.has_events);
        let is_restart = !object.at("status.phase").is_null() && self.setting.command.is_none();
        if let Some(subject) =
            earlier.filter(|subject| subject.kind == kind && !is_restart && object.at("metadata.name").is_null())
        {
            self.supply(object, "metadata.name", subject.name.as_deref());
            self.supply(object, "metadata.namespace", subject.namespace.as_deref());
        }
        // A namespace's description holds its quotas.
        if let Some(namespace) = earlier
            .filter(|subject| subject.kind.as_deref() == Some("Namespace") && kind.as_deref() == Some("ResourceQuota"))
        {
            self.supply(object, "metadata.namespace", namespace.name.as_deref());
        }
        self.supply(object, "metadata.namespace", self.asked_namespace(kind.as_deref()));
    }

    /// Rows that come later are another object's.
    pub fn end_event_table(&mut self) {
        self.subject.take_if(|subject| subject.has_events);
        self.events = events::Table::default();
    }

    pub fn event(&mut self, word: Token<'a>, is_fresh: bool) -> Option<usize> {
        if let Some((is_empty, end)) = events::label(word).filter(|_| is_fresh || word.runs_on()) {
            self.expect_verb(&["describe"]);
            self.end_event_table();
            self.subject.iter_mut().for_each(|subject| subject.has_events = is_empty);
            return Some(end);
        }
        if let Some((header, end)) = events::header(word) {
            self.expect_verb(&["describe", "get", "events"]);
            self.end_event_table();
            word.mark_record();
            self.setting.capture += u32::from(self.subject.is_none());
            if self.subject.as_ref().is_none_or(|subject| subject.name.is_none())
                && !header.iter().any(|column| matches!(column, Column::Object | Column::Name | Column::Kind))
            {
                self.subject = Subject::scheduled_in(&self.paste.body[end..]).or(self.subject.take());
            }
            self.events = events::Table::under(header);
            return Some(end);
        }
        let mut event = self.events.row(word, is_fresh)?;
        self.expect_verb(&["describe", "get", "events"]);
        if event.at("involvedObject.name").is_null() {
            self.attribute(&mut event);
        }
        let kind = event.at("involvedObject.kind").text();
        let namespace = self.asked_namespace(kind);
        self.supply(&mut event, "involvedObject.namespace", namespace);
        let end = event.cite.end as usize;
        self.emit(Item::Object(event, Form::Table));
        Some(end)
    }

    fn attribute(&mut self, event: &mut Node<'a>) {
        let usual =
            event.at("involvedObject.kind").text().or_else(|| events::kind_reporting(event.get("reason").text()?));
        let fits = |subject: &Subject| {
            subject.is_adjacent || usual.is_none() || subject.kind.is_none() || subject.kind.as_deref() == usual
        };
        let Some(subject) = self.subject.take_if(|subject| fits(subject)) else { return };
        self.supply(event, "involvedObject.kind", subject.kind.as_deref());
        self.supply(event, "involvedObject.namespace", subject.namespace.as_deref());
        self.supply(event, "involvedObject.name", subject.name.as_deref());
        self.subject = Some(Subject { has_events: true, ..subject });
    }
}
