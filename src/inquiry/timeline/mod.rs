//! What happened, from every source, in one order.

mod changes;
mod entries;
mod focus;
mod fold;
mod onsets;
mod recovery;
mod sources;

use std::borrow::Cow;

use crate::cite::{Quote, both_ends, plain};
use crate::diagnose::{moments, object_name};
use crate::model::{Key, Name, World};
use crate::time::When;
use crate::wire::Entry;
pub use changes::changed_before;
pub use entries::Entries;
pub use focus::Focus;
pub use recovery::add_recovery;
pub use sources::GATEKEEPERS;

const LONGEST_TEXT: usize = 400;

/// An entry before it is folded and worded.
#[derive(Clone)]
struct Happening<'w> {
    subject: Cow<'w, Key>,
    /// Empty where the source does not say.
    node: &'w str,
    source: &'static str,
    warning: bool,
    reason: Name,
    /// Raw, as in a quote.
    text: Cow<'w, str>,
    quote: &'w Quote,
    first: When,
    last: When,
    count: u32,
    /// The command within the quote's file that printed it.
    capture: u32,
}

/// A scale and a position on it. Instants and ages share one; a clock of unknown zone cannot join them.
fn place(world: &World, when: When) -> (u8, i64) {
    match when {
        When::At(seconds) => (0, seconds),
        When::Ago { min, .. } => (0, world.captured.map_or(0, |captured| captured.at) - min),
        When::Clock { seconds, has_year } => (if has_year { 1 } else { 2 }, seconds),
        When::Uptime(seconds) => (3, seconds),
        When::Unknown => (4, 0),
    }
}

impl<'w> Happening<'w> {
    fn new(subject: &'w Key, source: &'static str, reason: &str, quote: &'w Quote, when: When) -> Self {
        Self {
            subject: Cow::Borrowed(subject),
            node: "",
            source,
            warning: false,
            reason: reason.into(),
            text: Cow::Borrowed(&quote.text),
            quote,
            first: when,
            last: when,
            count: 1,
            capture: 0,
        }
    }

    fn saying(self, text: String) -> Self {
        Self { text: Cow::Owned(text), ..self }
    }

    fn node(&self, world: &World) -> Option<Name> {
        if self.node.is_empty() { world.node_of(&self.subject) } else { Some(self.node.into()) }
    }

    fn entry(&self, world: &World) -> Entry {
        let moments = moments(world);
        let subject = Some(&*self.subject).filter(|subject| !subject.name.is_empty());
        let workload = subject.map(|subject| world.workload_of(subject)).filter(|owner| !owner.may_be(&self.subject));
        Entry {
            first: moments.of(self.first),
            last: moments.of(self.last),
            count: self.count,
            source: self.source.into(),
            warning: self.warning,
            object: subject.map(object_name),
            workload: workload.as_ref().map(object_name),
            node: self.node(world).map(Into::into),
            reason: self.reason.to_string(),
            text: both_ends(&plain(&self.text), LONGEST_TEXT),
            evidence: super::cite(self.quote),
            onset_of: None,
        }
    }
}
