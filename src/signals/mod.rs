//! One signal for each error-like message, whether a rule knows it or not: who said it, of whom, when and how often.
//! Nothing here decides whether it matters, and nothing changes a signal afterwards.

mod events;
mod last_error;
mod logs;
mod loose;
mod reader;
mod states;
mod unnamed;

use std::ops::Deref;

use rustc_hash::FxHashMap;

use crate::Confidence;
use crate::cite::Quote;
use crate::graph::{Address, Graph, State};
use crate::model::{Event, Key, Log, LogEntry, LooseMessage, Name, Stage};
use crate::parse::scheduler::Verdict;
use crate::rules::{Catalogue, Class, MessageRule, MetCondition, Precedence, Role, Rule, Values, words};
use crate::time::When;
use reader::Reader;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SignalId(pub usize);

#[derive(Debug, Clone)]
pub struct Signal<'w> {
    pub id: SignalId,
    pub source: Source<'w>,
    pub quote: Quote,
    /// The message on one line, without a log's prefix.
    pub text: String,
    /// Another component's words for the same thing.
    pub echo: Option<Quote>,
    pub about: Option<Key>,
    pub container: Name,
    pub node: Option<Name>,
    /// The other objects that it names, or is taken to be about.
    pub names: Vec<Key>,
    /// Where the message does not say what it is about.
    pub assumption: Option<String>,
    pub origin: Origin,
    pub seen: Occurrences,
    /// What it stops.
    pub stage: Stage,
    pub matched: Option<Matched<'w>>,
    pub values: Values,
    pub verdict: Option<Verdict<String>>,
    /// The innermost error with which a log ends.
    pub last_error: Option<LastError>,
}

#[derive(Debug, Clone, Copy)]
pub enum Source<'w> {
    /// A condition or a container's state.
    Status,
    /// Why an object ended or was refused, which it keeps for good.
    Outcome,
    /// With its place in `World::events`.
    Event(&'w Event, usize),
    Line(&'w Log, &'w LogEntry),
    Loose(&'w LooseMessage),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A person chose it because it looked wrong, so the error itself is the harm.
    Picked,
    /// It came along with everything else, so it needs harm.
    Collected,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Occurrences {
    pub first: When,
    pub last: When,
    pub count: u32,
    /// In the last `RATE_WINDOW` of a log.
    pub recent: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Matched<'w> {
    pub rule: &'w Rule,
    pub message: &'w MessageRule,
    pub precedence: Precedence,
    pub confidence: Confidence,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LastError {
    /// A stack trace, or a line at a fatal level.
    Fatal,
    Plain,
}

/// How a call failed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Failure {
    Refused,
    TimedOut,
    NoRoute,
    NoSuchHost,
}

impl<'w> Signal<'w> {
    pub fn rule(&self) -> Option<&'w Rule> {
        self.matched.map(|matched| matched.rule)
    }

    /// An unknown message says no more than that something failed.
    pub fn precedence(&self) -> Precedence {
        let unmatched = if self.verdict.is_some() { Precedence::Specific } else { Precedence::Trace };
        self.matched.map_or(unmatched, |matched| matched.precedence)
    }

    pub fn breaks(&self, role: Role) -> bool {
        self.rule().is_some_and(|rule| rule.breaks == Some(role))
    }

    pub fn is_unanswered(&self) -> bool {
        self.rule().is_some_and(|rule| rule.class() == Class::Unanswered && rule.probe.is_none())
    }

    /// Written by a container, as far as the input tells.
    pub fn is_of_a_program(&self) -> bool {
        match self.source {
            Source::Line(log, entry) => !logs::is_journal(log, entry),
            Source::Loose(message) => message.writer.as_ref().is_some_and(|writer| !writer.pod.name.is_empty()),
            _ => false,
        }
    }

    /// A line of a node's journal.
    pub fn is_of_a_host(&self) -> bool {
        matches!(self.source, Source::Line(..)) && !self.is_of_a_program()
    }

    /// Written by a container, or the end of its log as its pod's status holds it.
    pub fn is_in_a_programs_words(&self) -> bool {
        let is_last_message = matches!(self.source, Source::Status)
            && !self.container.is_empty()
            && !(Stage::Create..=Stage::Start).contains(&self.stuck_at());
        is_last_message || self.is_of_a_program()
    }

    /// Written by a container that does not stay up or turn ready.
    pub fn is_of_a_failing_program(&self, graph: &Graph<'_>) -> bool {
        self.is_of_a_program() && self.about.as_ref().is_some_and(|pod| graph.is_failing(pod, &self.container))
    }

    /// The state of what it is about. A node's says nothing of a pod's trouble that its kubelet logs.
    pub fn state(&self, graph: &Graph<'w>) -> State<'w> {
        self.subject().map_or(State::Unknown, |subject| graph.state_of(subject))
    }

    pub fn subject(&self) -> Option<&Key> {
        self.about.as_ref().filter(|about| {
            about.kind != "Node"
                || !matches!(self.source, Source::Line(..))
                || !(Stage::Mount..=Stage::Start).contains(&self.stage)
        })
    }

    pub fn is_about(&self, key: &Key) -> bool {
        self.about.as_ref().is_some_and(|about| about.may_be(key))
    }

    /// The innermost failure that the message tells of.
    pub fn failure(&self) -> Option<Failure> {
        use Failure::*;
        let lower = self.text.to_ascii_lowercase();
        let lists =
            [(Refused, "refused"), (TimedOut, "timed-out"), (NoRoute, "no-route"), (NoSuchHost, "no-such-host")];
        let places = lists.into_iter().filter_map(|(failure, list)| Some((words::last_place(&lower, list)?, failure)));
        places.max_by_key(|(place, _)| *place).map(|(_, failure)| failure)
    }

    /// The address that the failed call went to: as a rule captured it, or else as the message holds it.
    pub fn target(&self) -> Option<Address<'_>> {
        let hole = |name| self.values.get(name).and_then(Address::parse);
        let port = hole("address").and_then(|address| address.port).or_else(|| self.values.get("port")?.parse().ok());
        let captured = hole("host").or(hole("address")).map(|found| Address { port: found.port.or(port), ..found });
        captured.or_else(|| {
            Address::find(&self.text).filter(|_| self.precedence() <= Precedence::Wrapper && self.stage == Stage::Run)
        })
    }

    pub fn is_failed_look_up(&self) -> bool {
        self.breaks(Role::Dns) || self.values.get("lookup").is_some()
    }
}

pub struct Signals<'w> {
    list: Vec<Signal<'w>>,
    by_name: FxHashMap<Name, Vec<SignalId>>,
    /// The objects that met a rule's condition, which takes a tree that the model does not keep.
    pub conditions: Vec<MetCondition>,
}

impl<'w> Signals<'w> {
    pub fn read(graph: &Graph<'w>, catalogue: &'w Catalogue, conditions: Vec<MetCondition>) -> Self {
        let (reader, mut list) = (Reader::new(graph.world, catalogue), Vec::new());
        states::read(&reader, &mut list);
        events::read(&reader, &mut list);
        logs::read(&reader, graph, &mut list);
        loose::read(&reader, &mut list);
        unnamed::place(graph.world, &mut list);
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, signal) in list.iter_mut().enumerate() {
            signal.id = SignalId(index);
            by_name
                .entry(signal.about.as_ref().map(|key| key.name.clone()).unwrap_or_default())
                .or_default()
                .push(signal.id);
        }
        Self { list, by_name, conditions }
    }

    pub fn get(&self, id: SignalId) -> &Signal<'w> {
        &self.list[id.0]
    }

    /// For an object without a name, the signals that name none.
    pub fn about<'s>(&'s self, key: &'s Key) -> impl Iterator<Item = &'s Signal<'w>> + Clone {
        let namesakes = self.by_name.get(&key.name).into_iter().flatten().map(|&id| self.get(id));
        namesakes.filter(|signal| key.name.is_empty() || signal.is_about(key))
    }
}

impl<'w> Deref for Signals<'w> {
    type Target = [Signal<'w>];

    fn deref(&self) -> &Self::Target {
        &self.list
    }
}
