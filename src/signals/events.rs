//! What events say. The repeats of a message are one signal.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::reader::{Reader, Statement, topic};
use super::{Occurrences, Signal, Source};
use crate::model::{Event, Stage};
use crate::rules::Place;
use crate::rules::words::says;

pub fn read<'w>(reader: &Reader<'w>, signals: &mut Vec<Signal<'w>>) {
    let world = reader.world;
    let has_operators = world.all("ClusterOperator").next().is_some();
    let mut places = FxHashMap::<_, usize>::default();
    for (index, event) in world.events.iter().enumerate() {
        // An operator's event quotes its former message beside the new one; the operator itself has the latest.
        if event.passed().is_some()
            || event.reason == "Created"
            || (has_operators && event.reason == "OperatorStatusChanged")
        {
            continue;
        }
        let statement = Statement::new(Source::Event(event, index), &event.quote, Place::Event, Some(&event.subject));
        let statement = Statement { reason: &event.reason, writer: &event.source, ..statement };
        let mut found = reader.read(&statement);
        let is_well = || world.find(&event.subject).is_some_and(|object| object.health.is_healthy());
        let is_routine = || says(&event.quote.plain(), "routine");
        if found.is_empty() && event.is_warning && !is_only_a_symptom(event) && !is_well() && !is_routine() {
            found.push(reader.unknown(&statement, event.stuck_at().unwrap_or_default()));
        }
        for mut signal in found {
            signal.seen = Occurrences { first: event.first, last: event.last, count: event.count, recent: 0 };
            if signal.container.is_empty() {
                signal.container = event.container.clone();
            }
            if signal.node.is_none() && !event.host.is_empty() && event.source == "kubelet" {
                signal.node = Some(event.host.clone());
            }
            let is_unknown = signal.matched.is_none() && signal.verdict.is_none();
            let listing = event.subject.name.is_empty().then(|| event.capture());
            match places.entry((topic(&signal), listing, is_unknown.then_some(&event.reason))) {
                Entry::Occupied(kept) => fold(&mut signals[*kept.get()], signal),
                Entry::Vacant(place) => {
                    place.insert(signals.len());
                    signals.push(signal);
                }
            }
        }
    }
}

/// Keeps the most telling of two signals, and the span of time of both. Of verdicts only the latest whole one counts.
fn fold<'w>(kept: &mut Signal<'w>, mut next: Signal<'w>) {
    let strength = |signal: &Signal<'_>| match &signal.verdict {
        Some(verdict) => (!verdict.is_cut, None),
        None => (true, signal.matched.map(|matched| (matched.precedence, matched.confidence, signal.values.len()))),
    };
    if (strength(&next), !next.seen.last.is_before(kept.seen.last)) > (strength(kept), false) {
        std::mem::swap(kept, &mut next);
    }
    if kept.verdict.as_ref().map(|verdict| &verdict.reasons) != next.verdict.as_ref().map(|verdict| &verdict.reasons) {
        return;
    }
    kept.seen.count = kept.seen.count.saturating_add(next.seen.count);
    if next.seen.first.is_before(kept.seen.first) {
        kept.seen.first = next.seen.first;
    }
    if let (Source::Event(one, _), Source::Event(other, _), None) = (kept.source, next.source, &kept.echo) {
        kept.echo = (one.reason != other.reason).then_some(next.quote);
    }
    if kept.seen.last.is_before(next.seen.last) {
        (kept.seen.last, kept.source) = (next.seen.last, next.source);
    }
    kept.values.add_missing(&next.values);
}

fn is_only_a_symptom(event: &Event) -> bool {
    matches!(event.reason.as_str(), "BackOff" | "FailedSync")
        || ["Error: ErrImagePull", "Error: ImagePullBackOff"].contains(&&*event.quote.text)
}

impl Signal<'_> {
    /// The step at which its subject was stuck. An event's reason tells that better than its words.
    pub fn stuck_at(&self) -> Stage {
        match self.source {
            Source::Event(event, _) if event.reason == "Failed" && self.stage == Stage::Run => Stage::Start,
            Source::Event(event, _) => event.stuck_at().unwrap_or(self.stage),
            _ => self.stage,
        }
    }
}
