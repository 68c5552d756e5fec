//! The ways in which later events show that an event's complaint is over.

use rustc_hash::FxHashSet;

use super::{Reason, end_signs};
use crate::Confidence;
use crate::model::{Event, Health, Stage, World};
use crate::parse::item::Form;
use crate::rules::Role;
use crate::signals::{Failure, Signal};
use crate::thresholds::*;

/// Bounds the search for a later event among rows that name no object.
const NEAREST_ROWS: usize = 200;

pub fn end(world: &World, signal: &Signal<'_>, event: &Event, index: usize) -> Option<Reason> {
    let near = &world.events[index.saturating_sub(NEAREST_ROWS)..world.events.len().min(index + NEAREST_ROWS)];
    let unnamed = if event.subject.name.is_empty() { near } else { &[] };
    let unnamed = unnamed.iter().filter(|other| other.subject == event.subject && other.capture() == event.capture());
    let others = world.events_of(&event.subject).chain(unnamed);
    let (stage, health) = (signal.stuck_at(), world.find(&event.subject).map(|object| &object.health));
    // A row may be older than the events beside it, and an image that was pulled is there.
    let is_a_row = stage == Stage::Pull && world.find(&event.subject).is_some_and(|pod| pod.form == Form::Table);
    let is_stuck_there =
        !is_a_row && health.and_then(Health::harm).is_some_and(|harm| harm.stage == stage && stage != Stage::Node);
    if let Some(later) = others.clone().find(|other| !is_stuck_there && supersedes(other, event, signal, stage)) {
        return Some(Reason::PassedStage(later.quote.clone()));
    }
    if let Some(start) = signal.breaks(Role::Runtime).then(|| later_start(signal, event, near)).flatten() {
        return Some(Reason::EndedBy(start.quote.clone()));
    }
    let signs = end_signs(signal);
    let ends =
        |other: &&Event| event.last.is_before(other.last) && signs.iter().any(|sign| other.quote.text.contains(sign));
    match others.clone().find(ends) {
        Some(later) => Some(Reason::EndedBy(later.quote.clone())),
        // The kubelet reports a reboot once it is back.
        None if event.reason == "Rebooted" => Some(Reason::LaterHealthy(event.quote.clone())),
        None if event.reason == "Unhealthy" && matches!(health, None | Some(Health::Unknown)) => {
            end_of_probe(world, signal, event, others)
        }
        None => None,
    }
}

/// A node on which a container has started since has a runtime that answers.
fn later_start<'e>(signal: &Signal<'_>, failure: &Event, near: &'e [Event]) -> Option<&'e Event> {
    let listing =
        near.iter().filter(|other| other.capture == failure.capture && other.quote.file == failure.quote.file);
    let node_of = |event: &Event| match &event.subject {
        node if node.kind == "Node" => Some(node.name.clone()),
        _ => event.assignment().map(|(_, node)| node).or(Some(event.host.clone()).filter(|host| !host.is_empty())),
    };
    let nodes: FxHashSet<_> = listing.clone().filter_map(node_of).collect();
    let is_there =
        |start: &Event| signal.node.as_ref() == Some(&start.host) || (start.host.is_empty() && nodes.len() == 1);
    listing.rev().find(|start| start.reason == "Started" && failure.last.is_before(start.last) && is_there(start))
}

fn supersedes(other: &Event, event: &Event, signal: &Signal<'_>, stage: Stage) -> bool {
    let condition = signal.rule().and_then(|rule| rule.condition.as_deref());
    let is_same_listing = other.capture == event.capture && other.quote.file == event.quote.file;
    let is_later = (is_same_listing || event.last.instant().is_some()) && event.last.is_before(other.last);
    // Among equal ages the row order decides, but a repeating failure may well have come again since.
    let is_no_earlier = is_same_listing && !other.last.is_before(event.last);
    let is_next = is_no_earlier && other.quote > event.quote;
    let is_possible = signal.matched.is_some_and(|matched| matched.confidence == Confidence::Possible);
    match (other.passed(), stage) {
        (_, Stage::Node) => {
            (is_later || (is_next && event.count == 1)) && condition.is_some() && other.clears() == condition
        }
        (Some(passed), Stage::Schedule) if passed >= stage => {
            is_later || is_next || (is_no_earlier && !event.subject.name.is_empty())
        }
        // What is only a possible cause of a stuck mount is none in a pod that has got past its mounts.
        (Some(passed), Stage::Mount) if passed >= stage => is_later || is_next || is_possible,
        (Some(passed), Stage::Pull) if passed == stage => {
            is_later && signal.values.get("image").is_none_or(|image| other.quote.text.contains(image))
        }
        (Some(passed), Stage::Start) if passed == stage => is_later && other.container == event.container,
        // People cut the Normal rows out. Only what began after the complaint's last time counts.
        (None, Stage::Schedule | Stage::Mount) if other.presupposes() >= Some(stage) => {
            matches!(event.subject.kind.as_str(), "" | "Pod")
                && (is_later || is_next)
                && other.first.is_known()
                && !other.first.is_before(event.last)
        }
        // A quota lets one pod in and goes on refusing the rest.
        (Some(Stage::Create), Stage::Create) => {
            let has_ceased = event.last.until(other.last).is_some_and(|gap| gap > CONTROLLER_RETRY);
            is_later && (event.subject.kind == "Job" || signal.values.get("quota").is_none() || has_ceased)
        }
        _ => false,
    }
}

/// Probes fail for a moment whenever a container starts or stops, so events alone must show more than that.
fn end_of_probe<'e>(
    world: &World,
    signal: &Signal<'_>,
    failure: &Event,
    others: impl Iterator<Item = &'e Event> + Clone,
) -> Option<Reason> {
    let others = others.filter(|other| {
        other.container == failure.container || other.container.is_empty() || failure.container.is_empty()
    });
    let with_reason = |reason: &'static str| others.clone().filter(move |other| other.reason == reason);
    let seen = Some(signal.seen).filter(|seen| seen.first.is_known() && with_reason("BackOff").next().is_none())?;
    // `get events --watch` gives every row the age 0s.
    let is_earlier = |left: &Event, right: &Event| {
        left.last.is_before(right.last)
            || (left.last == right.last && left.last.age(None) == Some(0) && left.quote < right.quote)
    };
    let is_final_stop = |stop: &&Event| {
        stop.count == 1
            && stop.last.is_known()
            && stop.quote.text.starts_with("Stopping container")
            && with_reason("Started").all(|start| is_earlier(start, stop))
            && (!seen.first.is_before(stop.last) || world.is_older(seen.last, PROBE_WARM_UP))
    };
    if let Some(stop) = with_reason("Killing").find(is_final_stop) {
        return Some(Reason::EndedBy(stop.quote.clone()));
    }
    let has_stopped = world.is_older(seen.last, PROBE_WARM_UP);
    let follows = |start: &Event| {
        !seen.last.is_before(start.last) && start.last.until(seen.last).is_some_and(|gap| gap <= PROBE_WARM_UP)
    };
    let is_at_start =
        (has_stopped || signal.failure() == Some(Failure::Refused)) && with_reason("Started").any(follows);
    let is_blip = seen.count <= FAILURES_OF_A_BLIP && (is_at_start || world.is_older(seen.last, EVENT_RETRY));
    // The recorder holds back none of an object's first 25 events, so a probe that went on failing would show.
    let has_warmed_up = is_at_start && has_stopped && seen.count < RETRIES_THAT_SETTLE_IT;
    ((is_blip || has_warmed_up) && with_reason("Killing").next().is_none()).then_some(Reason::Brief)
}
