//! Is it over? A signal against the history of its subject, on the capture's clock. Silence alone is unknown.

mod events;
mod lines;
mod loose;
mod state;

pub use loose::is_typo;

use super::Reason;
use crate::Status;
use crate::graph::{Graph, State};
use crate::model::kinds::ContainerStatus;
use crate::model::{Key, Object, Stage, World};
use crate::rules::catalogue::fill;
use crate::rules::{Precedence, Role};
use crate::signals::{Origin, Signal, Signals, Source};
use crate::thresholds::*;
use crate::time::When;

pub fn of<'w>(graph: &Graph<'w>, signals: &Signals<'w>, signal: &Signal<'w>) -> (Status, Reason) {
    let state = signal.state(graph);
    let ended = match signal.source {
        _ if matches!(state, State::LeftOver) => Some(Reason::LeftOver),
        Source::Status | Source::Outcome => None,
        Source::Event(event, index) => events::end(graph.world, signal, event, index),
        Source::Line(log, entry) => lines::end(graph, signal, log, entry),
        Source::Loose(message) => loose::end(graph.world, signal, message),
    };
    match ended
        .or_else(|| replacement(signals, signal))
        .or_else(|| before_the_harm(graph.world, signal))
        .or_else(|| original(graph, signals, signal))
    {
        Some(reason) => (Status::Recovered, reason),
        None => state::of(graph, signal, state),
    }
}

/// The texts that, said later, show a signal to be over.
fn end_signs(signal: &Signal<'_>) -> Vec<String> {
    let signs = signal.matched.iter().flat_map(|matched| matched.message.ended_by.iter().chain(&matched.rule.ended_by));
    signs.filter_map(|sign| fill(sign, &signal.values)).collect()
}

/// How soon it would be said again if it still held.
fn retry(signal: &Signal<'_>) -> i64 {
    let usual = if matches!(signal.source, Source::Line(..)) { LOG_RETRY } else { EVENT_RETRY };
    signal.rule().and_then(|rule| rule.retry_seconds).map_or(usual, |seconds| usual.max(2 * seconds))
}

/// Whoever retries is told only the first thing that is wrong. A failure that stopped for good when another began,
/// at the same step, was mended.
fn replacement(signals: &Signals<'_>, old: &Signal<'_>) -> Option<Reason> {
    const MOST_COMPARED: usize = 100;
    let is_kubelet_exit =
        |signal: &Signal<'_>| signal.breaks(Role::Kubelet) && matches!(signal.source, Source::Line(..));
    let is_retried = |signal: &Signal<'_>| match signal.source {
        Source::Event(..) => matches!(signal.stuck_at(), Stage::Create | Stage::Mount | Stage::Pull | Stage::Start),
        _ => is_kubelet_exit(signal),
    };
    let replaces = |new: &&Signal<'_>| {
        let is_same_try = (new.stuck_at(), &new.container, new.values.get("image"))
            == (old.stuck_at(), &old.container, old.values.get("image"));
        let gap = old.seen.last.until(new.seen.last).filter(|&gap| gap > 0 && is_same_try && is_retried(new));
        let began_after = !new.seen.first.is_before(old.seen.last) && new.precedence() >= Precedence::Specific;
        gap.is_some_and(|gap| match old.stuck_at() {
            Stage::Create => new.matched.is_some() && (old.about.is_some() || began_after),
            _ if is_kubelet_exit(old) => began_after && gap > 2 * BURST,
            // Each volume is tried by itself, so only long silence tells.
            Stage::Mount => is_past_its_volumes(old, new) || (began_after && gap > retry(old)),
            // The registry has answered since.
            Stage::Pull
                if old.failure().is_some() && new.failure().is_none() && new.precedence() >= Precedence::Specific =>
            {
                true
            }
            _ => {
                began_after
                    && old.precedence() >= Precedence::Specific
                    && new.seen.count >= old.seen.count.clamp(2, RETRIES_THAT_SETTLE_IT)
            }
        })
    };
    let subject = is_retried(old).then(|| old.about.clone().unwrap_or_default())?;
    signals.about(&subject).take(MOST_COMPARED).find(replaces).map(|new| Reason::Replaced(new.quote.clone()))
}

/// The kubelet makes a pod's sandbox only once its volumes are mounted.
fn is_past_its_volumes(old: &Signal<'_>, new: &Signal<'_>) -> bool {
    let (Source::Event(mount, _), Source::Event(sandbox, _)) = (old.source, new.source) else { return false };
    matches!(mount.reason.as_str(), "FailedMount" | "FailedAttachVolume")
        && sandbox.reason == "FailedCreatePodSandBox"
        && !new.seen.first.is_before(old.seen.last)
}

/// People quote the line that worries them, and then paste the output that it came from, which tells whether it holds.
fn original<'w>(graph: &Graph<'w>, signals: &Signals<'w>, copy: &Signal<'w>) -> Option<Reason> {
    // A copy may have lost or gained the columns in front of it.
    const LAST_BYTES: usize = 60;
    const SIGNALS_OF_A_TICKET: usize = 500;
    let may_be_a_copy = |signal: &Signal<'_>| {
        signal.about.is_none() || signal.assumption.is_some() || matches!(signal.source, Source::Loose(_))
    };
    let words = (may_be_a_copy(copy) && signals.len() <= SIGNALS_OF_A_TICKET).then_some(&copy.text)?;
    let words = &words[words.floor_char_boundary(words.len().saturating_sub(LAST_BYTES))..];
    let originals = signals.iter().filter(|other| !may_be_a_copy(other) && other.text.ends_with(words));
    let ends: Option<Vec<_>> = originals
        .map(|other| of(graph, signals, other))
        .map(|(status, reason)| (status == Status::Recovered).then_some(reason))
        .collect();
    ends?.pop()
}

/// New harm does not revive old complaints. A pod that fails today still has the warnings of its first start.
fn before_the_harm(world: &World, signal: &Signal<'_>) -> Option<Reason> {
    let last = Some(signal.seen.last).filter(|last| signal.origin == Origin::Collected && last.instant().is_some())?;
    let node = signal.node.as_deref().filter(|_| signal.stage == Stage::Node).map(Key::node);
    let subject = node.or(signal.about.clone())?;
    let object = world.find(&subject).or_else(|| world.find(&world.workload_of(&subject)))?;
    // Each restart resets a pod's conditions, and the kubelet may not repeat an event for many of them.
    let mut ends = object.pod().into_iter().flat_map(|pod| &pod.statuses).filter_map(ContainerStatus::last_end);
    let onset = match object.key.kind.as_str() {
        _ if (Stage::Start..=Stage::Ready).contains(&signal.stage)
            && ends.any(|end| !world.is_older(end.finished, EVENT_RETRY)) =>
        {
            None
        }
        "Pod" | "Node" => harmed_since(object),
        // A controller's conditions turn bad long after it first fails to create a pod.
        _ if signal.stage == Stage::Create => None,
        _ => world.pods_of(&world.workload_of(&object.key)).filter_map(harmed_since).min(),
    };
    (last.until(onset?)? > EVENT_RETRY).then_some(Reason::BeforeTheHarm)
}

fn harmed_since(object: &Object) -> Option<When> {
    object.health.harm().and(object.bad_since())
}
