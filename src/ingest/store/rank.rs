//! Which items are given up first when memory runs short, and about how much each takes.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::cite::Quote;
use crate::model::kinds::{Container, ContainerStatus, Node, Pod, PodSpec};
use crate::model::{
    CommandLine, Condition, Environment, Event, Health, HostRecord, ListedContainer, Log, LogEntry, LooseMessage,
    Object, Tree,
};

/// Within a class each step drops half of what is left, and the last the rest.
pub const STEPS: usize = 8;
pub const RANKS: usize = CLASSES.len() * STEPS;
/// In the order in which they are dropped.
pub const CLASSES: [Class; 6] =
    [Class::NormalEvent, Class::QuietLog, Class::UnharmedObject, Class::Log, Class::Message, Class::Object];
/// A name and a value with its quote: a label, a variable, an argument or a field.
const SMALL_VALUE_BYTES: usize = 140;
/// What the allocator and a reference count add to a text.
const TEXT_OVERHEAD: usize = 32;

#[derive(Clone, Copy)]
pub enum Class {
    NormalEvent,
    QuietLog,
    UnharmedObject,
    Log,
    Message,
    Object,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::NormalEvent => "Normal events",
            Self::QuietLog => "logs without an error",
            Self::UnharmedObject => "objects that show no harm",
            Self::Log => "logs with errors",
            Self::Message => "warnings and messages",
            Self::Object => "nodes and other objects",
        }
    }

    pub fn holds_objects(self) -> bool {
        matches!(self, Self::UnharmedObject | Self::Object)
    }

    fn rank(self, identity: impl Hash) -> usize {
        let mixed = FxBuildHasher.hash_one(identity).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self as usize * STEPS + (mixed.leading_ones() as usize).min(STEPS - 1)
    }
}

pub trait Ranked {
    fn rank(&self) -> usize;
    fn heap_bytes(&self) -> usize;
}

impl Ranked for Object {
    fn rank(&self) -> usize {
        let is_needed = self.node().is_some() || Health::of(self).harm().is_some();
        if is_needed { Class::Object } else { Class::UnharmedObject }.rank(&self.key)
    }

    fn heap_bytes(&self) -> usize {
        let condition = |each: &Condition| size_of::<Condition>() + text_bytes(&each.quote) + text_bytes(each.words());
        let status_bytes = size_of::<ContainerStatus>() + SMALL_VALUE_BYTES;
        let values = self.labels.as_ref().map_or(0, Vec::len) + self.annotations.len() + self.all_fields().len();
        self.conditions.iter().map(condition).sum::<usize>()
            + self.message.as_ref().map_or(0, text_bytes)
            + self.pod().map_or(0, |pod| pod.statuses.len() * status_bytes)
            + self.pod_spec().map_or(0, spec_bytes)
            + self
                .node()
                .map_or(0, |node| size_of::<Node>() + node.pods.as_ref().map_or(0, Vec::len) * 2 * SMALL_VALUE_BYTES)
            + (values + 1) * SMALL_VALUE_BYTES
    }
}

fn spec_bytes(spec: &PodSpec) -> usize {
    let values =
        |each: &Container| each.words.len() + each.env.len() + each.ports.len() + each.probes.len() + each.mounts.len();
    let own = spec.references.len() + spec.claims.len() + spec.tolerations.as_ref().map_or(0, Vec::len);
    size_of::<Pod>()
        + spec.containers.len() * size_of::<Container>()
        + (spec.containers.iter().map(values).sum::<usize>() + own) * SMALL_VALUE_BYTES
}

impl Ranked for Event {
    fn rank(&self) -> usize {
        if self.is_warning { Class::Message } else { Class::NormalEvent }.rank(&self.subject)
    }

    fn heap_bytes(&self) -> usize {
        text_bytes(&self.quote)
    }
}

impl Ranked for Log {
    fn rank(&self) -> usize {
        let has_error = self.entries.iter().rev().any(|entry| entry.repeats.is_some() || entry.is_error());
        if has_error { Class::Log } else { Class::QuietLog }.rank(&self.writer)
    }

    fn heap_bytes(&self) -> usize {
        let errors = self.errors.iter().flatten().map(|error| &error.first);
        self.entries.iter().chain(errors).map(|entry| size_of::<LogEntry>() + text_bytes(&entry.quote)).sum()
    }
}

impl Ranked for Environment {
    fn rank(&self) -> usize {
        Class::Message.rank(self.variables.first().map(|(_, value)| &value.quote))
    }

    fn heap_bytes(&self) -> usize {
        self.variables.iter().map(|(_, value)| SMALL_VALUE_BYTES + 2 * value.len()).sum()
    }
}

impl Ranked for Tree {
    fn rank(&self) -> usize {
        Class::Object.rank(&self.key)
    }

    fn heap_bytes(&self) -> usize {
        self.json.len()
    }
}

macro_rules! ranked_by_quote {
    ($($item:ty),*) => {$(
        impl Ranked for $item {
            fn rank(&self) -> usize {
                Class::Message.rank((&self.quote.file, self.quote.line))
            }

            fn heap_bytes(&self) -> usize {
                text_bytes(&self.quote)
            }
        }
    )*};
}

ranked_by_quote!(LooseMessage, HostRecord, ListedContainer, CommandLine);

fn text_bytes(quote: &Quote) -> usize {
    quote.text.len() + TEXT_OVERHEAD
}
