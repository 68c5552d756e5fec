//! The cluster as the input shows it: one object for each name, and the ways between them.

mod assemble;
mod changes;
mod indexes;
mod listed_pods;
mod merge;
mod origin;
mod relations;
mod replays;
mod writers;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Change, CommandLine, Environment, Event, HostRecord, Key, Log, LogEntry, LooseMessage, Name, Object, Scope,
};
use crate::time::When;

#[derive(Debug, Default)]
pub struct World {
    /// Sorted by key.
    pub objects: Vec<Object>,
    /// In the order of the input.
    pub events: Vec<Event>,
    pub logs: Vec<Log>,
    pub loose_messages: Vec<LooseMessage>,
    pub hosts: Vec<HostRecord>,
    pub environments: Vec<Environment>,
    /// The keys and values of every observation of a Secret, for the mask alone.
    pub secret_data: Vec<(Name, Name)>,
    pub commands: Vec<CommandLine>,
    /// Sorted by subject, then by time.
    pub changes: Vec<Change>,
    /// Failing pods that a later listing in the same paste shows to be gone.
    pub replaced: FxHashSet<Key>,
    pub layouts: Vec<&'static str>,
    pub captured: Option<Captured>,
    collected: origin::Collected,
    /// The newest time in a bundle's logs that have neither zone nor year.
    newest_clock: When,
    /// How long before the capture time the first file may have been written.
    gathering_seconds: i64,
    listed: FxHashSet<(Name, Scope)>,
    cut_files: FxHashSet<String>,
    by_name: FxHashMap<Name, Vec<u32>>,
    by_kind: FxHashMap<Name, Vec<u32>>,
    events_by_subject: FxHashMap<Key, Vec<u32>>,
    logs_by_pod: FxHashMap<Key, Vec<u32>>,
    members: FxHashMap<Key, Vec<u32>>,
    indexes: indexes::Indexes,
}

#[derive(Debug, Clone, Copy)]
pub struct Captured {
    pub at: i64,
    pub source: CaptureSource,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CaptureSource {
    Given,
    Recorded,
    /// The newest time in the input: the capture was no earlier.
    Newest,
}

/// Absent is not unknown: it takes a complete listing.
#[derive(Debug, Clone, Copy)]
pub enum Lookup<'w> {
    Found(&'w Object),
    Absent,
    Unknown,
}

impl World {
    pub fn find(&self, key: &Key) -> Option<&Object> {
        if key.name.is_empty() {
            return None;
        }
        let namesakes = self.by_name.get(&key.name)?;
        let in_namespace = |namespace: &str| {
            let order = |&index: &u32| {
                let other = &self.objects[index as usize].key;
                (other.namespace.as_str(), other.kind.as_str()).cmp(&(namespace, key.kind.as_str()))
            };
            namesakes.binary_search_by(order).ok().map(|at| &self.objects[namesakes[at] as usize])
        };
        in_namespace(&key.namespace).or_else(|| {
            if !key.namespace.is_empty() && !key.kind.is_empty() {
                return in_namespace("");
            }
            only(
                self.named(&key.name).filter(|each| {
                    (key.kind.is_empty() || each.key.kind == key.kind) && each.key.shares_namespace(key)
                }),
            )
        })
    }

    pub fn look_up(&self, key: &Key) -> Lookup<'_> {
        match self.find(key) {
            Some(object) => Lookup::Found(object),
            None if !key.name.is_empty() && self.has_listing(&key.kind, &key.namespace) => Lookup::Absent,
            None => Lookup::Unknown,
        }
    }

    /// The key as the input has it in full.
    pub fn resolve(&self, key: &Key) -> Key {
        self.find(key)
            .map(|object| &object.key)
            .filter(|found| key.namespace.is_empty() || !found.namespace.is_empty())
            .unwrap_or(key)
            .clone()
    }

    pub fn has_listing(&self, kind: &str, namespace: &str) -> bool {
        [Scope::Everywhere, Scope::Namespace(namespace.into())]
            .into_iter()
            .any(|scope| self.listed.contains(&(kind.into(), scope)))
    }

    /// Others like it may have been in the part of its file that was not read.
    pub fn is_from_cut_file(&self, object: &Object) -> bool {
        self.cut_files.contains(&*object.capture.file)
    }

    /// Where a kind is listed in full, in order. The empty name stands for everywhere, or for a namespace not stated.
    pub fn listed_namespaces(&self, kind: &str) -> Vec<&str> {
        let scopes = self.listed.iter().filter(|(listed, _)| listed == kind).map(|(_, scope)| scope);
        let mut names: Vec<_> =
            scopes.map(|scope| if let Scope::Namespace(name) = scope { name } else { "" }).collect();
        names.sort_unstable();
        names
    }

    pub fn all(&self, kind: &str) -> impl Iterator<Item = &Object> + Clone + use<'_> {
        self.indexed(self.by_kind.get(kind))
    }

    /// The objects of a kind in exactly this namespace.
    pub fn all_in(&self, kind: &str, namespace: &str) -> &[Object] {
        let order = |object: &Object| (object.key.namespace.as_str(), object.key.kind.as_str()).cmp(&(namespace, kind));
        let start = self.objects.partition_point(|object| order(object).is_lt());
        &self.objects[start..self.objects.partition_point(|object| order(object).is_le())]
    }

    /// Whether the input shows anything in this namespace.
    pub fn has_namespace(&self, namespace: &str) -> bool {
        self.objects.binary_search_by(|object| object.key.namespace.as_str().cmp(namespace)).is_ok()
    }

    pub fn events_of(&self, subject: &Key) -> impl Iterator<Item = &Event> + Clone + use<'_> {
        self.events_by_subject.get(subject).into_iter().flatten().map(|&index| &self.events[index as usize])
    }

    pub fn logs_of(&self, pod: &Key) -> impl Iterator<Item = &Log> + Clone + use<'_> {
        self.logs_by_pod.get(pod).into_iter().flatten().map(|&index| &self.logs[index as usize])
    }

    /// The least number of seconds before the capture.
    pub fn age(&self, when: When) -> Option<i64> {
        when.age(self.captured.map(|captured| captured.at - self.gathering_seconds))
    }

    /// The seconds from a line to the end of its log or, in a bundle, to the capture.
    pub fn silence(&self, log: &Log, entry: &LogEntry) -> Option<i64> {
        let to_the_capture = self.age(entry.when).or(entry.when.until(self.newest_clock));
        entry.when.until(log.ended).max(to_the_capture.filter(|_| self.is_in_bundle(&entry.quote)))
    }

    /// Provably earlier, also where one is an age and the other a date.
    pub fn precedes(&self, left: When, right: When) -> bool {
        let placed = |when: When| match (when, self.captured) {
            (When::At(seconds), Some(captured)) => When::Ago { min: captured.at - seconds, step: 1 },
            _ => when,
        };
        placed(left).is_before(placed(right))
    }

    pub fn is_older(&self, when: When, seconds: i64) -> bool {
        self.age(when).is_some_and(|age| age > seconds)
    }

    fn indexed<'w>(&'w self, indices: Option<&'w Vec<u32>>) -> impl Iterator<Item = &'w Object> + Clone + use<'w> {
        indices.into_iter().flatten().map(|&index| &self.objects[index as usize])
    }
}

/// The item, if there is exactly one.
pub fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
