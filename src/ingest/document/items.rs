//! Puts each item that the parsers hand on into the model.

use super::Lowering;
use crate::cite::{Span, Text};
use crate::ingest::logs::Author;
use crate::model::{
    Capture, Change, CommandLine, Environment, Event, Field, HostRecord, Key, ListedContainer, Listing, LooseMessage,
    Object, Scope, Tree,
};
use crate::parse::containers::ContainerRow;
use crate::parse::host::{HostFact, kubelet_config};
use crate::parse::item::{Command, FOREIGN_DATA, Form, Item, Section, Setting};
use crate::parse::log::LogLine;
use crate::parse::structured::qualified_kind;
use crate::parse::tree::Node;
use crate::source::Role;
use crate::wire::Outcome;

const MOST_NOTES: usize = 3;
/// Loose text is matched in pieces of about this size.
const LONGEST_LOOSE_MESSAGE: usize = 8 * 1024;

impl Lowering<'_> {
    pub(super) fn take(&mut self, text: &Text<'_>, setting: &Setting, item: Item<'_>) {
        self.follows_log = matches!(item, Item::Log(_));
        if !self.follows_log || self.log_capture != Some(setting.capture) {
            self.logs.pause(text);
        }
        let command = setting.command.as_ref();
        if let Some(command) = command.filter(|command| self.last_command.replace(command.span) != Some(command.span)) {
            let typed = CommandLine {
                verb: command.verb.as_str().into(),
                about: named_by(command),
                quote: text.quote(command.span),
            };
            self.document.observed.commands.push(typed);
        }
        // A flaw comes right after the object that it is in.
        let objects = &mut self.document.observed.objects;
        if std::mem::take(&mut self.follows_object)
            && matches!(&item, Item::Unread(_, reason) if reason != FOREIGN_DATA)
        {
            objects.last_mut().into_iter().for_each(|object| object.is_damaged = true);
        }
        match item {
            Item::Object(tree, form) => self.take_object(text, setting, &tree, form),
            Item::Listing { kind, namespace, all_namespaces } => {
                let scope = match namespace.as_deref().or(self.namespace(setting)) {
                    _ if all_namespaces || Key::new(&kind, "", "").is_cluster_wide() => Scope::Everywhere,
                    Some(namespace) => Scope::Namespace(namespace.into()),
                    None => Scope::Unstated,
                };
                // An Insights archive holds only some of each kind.
                if self.origin.layout.is_none() || self.origin.role == Role::Listing {
                    let listing = Listing { kind: kind.into(), scope, capture: self.capture(setting) };
                    self.listings.push(listing);
                }
            }
            Item::Host(fact) => self.take_host_fact(text, setting, fact),
            Item::Log(line) => self.take_log_line(text, setting, &line),
            Item::Container(row, span) => self.take_container(text, setting, &row, span),
            Item::CommandError(span) => self.take_loose_message(text, setting, span, true),
            Item::Loose(span) => self.take_loose_message(text, setting, span, false),
            Item::Environment(tree) => {
                let variables = Field { text, node: &tree }
                    .entries()
                    .filter_map(|(name, value)| Some((name.into(), value.cited()?)));
                self.document
                    .observed
                    .environments
                    .push(Environment { pod: command.and_then(named_by), variables: variables.collect() });
            }
            Item::Unread(span, reason) if self.notes.len() < MOST_NOTES => {
                let is_needless = reason == FOREIGN_DATA && self.origin.kind.is_none();
                self.notes.push((
                    if is_needless { Outcome::Needless } else { Outcome::NotUnderstood },
                    format!("line {}: {reason}", text.position(span.start as usize).0),
                ));
            }
            Item::Unread(..) => {}
        }
    }

    fn take_object(&mut self, text: &Text<'_>, setting: &Setting, tree: &Node<'_>, form: Form) {
        let root = Field { text, node: tree };
        let namespace = self.namespace(setting).unwrap_or_default().to_owned();
        let facts = if matches!(root.get("kind").str(), "" | "KubeletConfiguration") {
            kubelet_config(tree)
        } else {
            Vec::new()
        };
        if !facts.is_empty() {
            return facts.into_iter().for_each(|fact| self.take_host_fact(text, setting, fact));
        }
        let is_kept = self.reading.whole_kinds.as_ref().is_some_and(|is_kept| is_kept(root.get("kind").str()));
        if qualified_kind(tree) == "Event" {
            let event = Event::lower(root, setting.capture, &namespace);
            self.document.observed.trees.extend(is_kept.then(|| Tree::of_event(root, form, &event)));
            return self.document.observed.events.push(event);
        }
        let object = Object::lower(root, form, self.capture(setting), &namespace);
        self.document.observed.trees.extend(is_kept.then(|| Tree::of_object(root, &object, self.reading.is_brief)));
        self.document.observed.changes.extend(Change::managed(root, &object));
        let met = self.catalogue.conditions.met_by(tree).into_iter();
        self.document.conditions.extend(met.map(|met| met.by(&object)));
        self.document.observed.objects.push(object);
        self.follows_object = true;
    }

    fn take_host_fact(&mut self, text: &Text<'_>, setting: &Setting, fact: HostFact) {
        let command = setting.command.as_ref();
        let record = HostRecord {
            says: fact.says,
            quote: text.quote(fact.span),
            host: setting.host.clone().or_else(|| self.origin.node.clone()),
            command: command.map(|command| command.verb.clone()),
            about: command.and_then(named_by),
            capture: self.capture(setting),
        };
        self.document.observed.hosts.push(record);
    }

    fn take_loose_message(&mut self, text: &Text<'_>, setting: &Setting, span: Span, is_command_error: bool) {
        // A bundle's other files are configuration and command output of every sort, in which a phrase proves nothing.
        if self.origin.layout.is_some() && self.origin.node.is_none() {
            return;
        }
        let mut rest = text.slice(span);
        while !rest.is_empty() {
            let head = &rest[..rest.floor_char_boundary(LONGEST_LOOSE_MESSAGE)];
            let end =
                if head.len() == rest.len() { None } else { head.rfind('\n').or(head.rfind(". ")).or(head.rfind(' ')) };
            let (piece, after) = rest.split_at(end.map_or(head.len(), |end| end + 1));
            rest = after;
            self.document.observed.loose_messages.push(LooseMessage {
                quote: text.quote(Span::of(&text.body, piece)),
                is_command_error,
                is_from_exec: setting.command.as_ref().is_some_and(|command| matches!(&*command.verb, "exec" | "rsh")),
                about: setting.command.as_ref().and_then(named_by),
                program: setting.program.as_deref().unwrap_or_default().into(),
                host: setting.host.as_deref().or(self.origin.node.as_deref()).unwrap_or_default().into(),
                writer: self.origin.pod.is_some().then(|| Author::of_file(self.origin).writer),
            });
        }
    }

    fn take_log_line(&mut self, text: &Text<'_>, setting: &Setting, line: &LogLine<'_>) {
        let hosts = self.document.observed.hosts.iter_mut().rev();
        for record in hosts.take_while(|record| {
            line.host.is_some() && record.host.is_none() && record.capture.number == setting.capture
        }) {
            record.host = line.host.map(str::to_owned);
        }
        self.start_logs(setting);
        self.logs.take_line(text, line);
    }

    pub(super) fn start_logs(&mut self, setting: &Setting) {
        if self.log_capture.replace(setting.capture) != Some(setting.capture) {
            self.logs.start(Author::under(setting, self.origin));
            if let Some(Section::Minikube { title, .. }) = &setting.section {
                self.minikube_titles.push(title.clone());
            }
        }
    }

    fn take_container(&mut self, text: &Text<'_>, setting: &Setting, row: &ContainerRow<'_>, span: Span) {
        // It only holds the pod's network.
        if row.name == "POD" {
            return;
        }
        let container = ListedContainer {
            id: row.id.into(),
            name: row.name.into(),
            pod: Key::new("Pod", row.namespace, row.pod),
            node: self.origin.node.as_deref().or(setting.host.as_deref()).unwrap_or_default().into(),
            attempt: row.attempt,
            state: row.state,
            exit_code: row.exit_code,
            created: row.created,
            finished: row.finished,
            quote: text.quote(span),
            capture: self.capture(setting),
        };
        self.document.observed.containers.push(container);
    }

    fn namespace<'s>(&'s self, setting: &'s Setting) -> Option<&'s str> {
        setting.command.as_ref().and_then(|command| command.namespace.as_deref()).or(self.origin.namespace.as_deref())
    }

    fn capture(&self, setting: &Setting) -> Capture {
        Capture { file: self.document.file.clone(), number: setting.capture }
    }
}

pub fn named_by(command: &Command) -> Option<Key> {
    let implied = match command.verb.as_str() {
        "logs" | "exec" | "attach" | "rsh" | "port-forward" => Some("Pod"),
        "drain" | "cordon" | "uncordon" => Some("Node"),
        _ => None,
    };
    let namespace = command.namespace.as_deref().unwrap_or_default();
    Some(Key::new(command.kind.as_deref().or(implied)?, namespace, command.name.as_deref()?))
}
