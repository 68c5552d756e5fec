//! Does it do harm? What someone picked is itself the complaint. What was collected needs something that is harmed.

use rustc_hash::FxHashMap;

use super::liveness::is_typo;
use super::{Decision, Judged, Reason};
use crate::Status;
use crate::checks::{Support, Weight};
use crate::graph::{Graph, State};
use crate::model::{Event, Key, Log, LogEntry, RATE_WINDOW, Stage};
use crate::parse::log::Level;
use crate::parse::resource::kind_named;
use crate::rules::Precedence;
use crate::rules::words::says;
use crate::signals::{LastError, Origin, Signal, Source};
use crate::thresholds::*;

pub fn weigh<'w>(graph: &Graph<'w>, signal: &Signal<'w>, (status, reason): (Status, Reason)) -> Decision {
    let state = signal.state(graph);
    let is_picked = signal.origin == Origin::Picked;
    let weight = match signal.source {
        _ if matches!(reason, Reason::RuledOut(_)) => return Decision::dismissed(reason),
        Source::Line(log, _) if log.writer.is_collector() && !tells_why_it_failed(graph, signal, log) => {
            return Decision::dismissed(Reason::OfTheCollector);
        }
        Source::Line(..) | Source::Loose(_)
            if status == Status::Recovered && !is_picked && !stands_for_events(graph, signal) =>
        {
            Weight::None
        }
        _ if status == Status::Recovered => Weight::Harmful,
        Source::Line(log, entry) => match signal.matched.and_then(|matched| matched.message.per_minute) {
            Some(least) if !is_frequent(signal, log, least) => return Decision::dismissed(Reason::BelowRate),
            Some(_) if !is_picked || signal.seen.count > 1 || signal.precedence() > Precedence::Generic => {
                Weight::Harmful
            }
            Some(_) => Weight::Weak,
            None => of_line(graph, signal, state, log, entry),
        },
        Source::Loose(_) if is_typo(signal) || asks_for_a_newer_kind(signal) => Weight::Weak,
        Source::Loose(_) if !is_picked && !matches!(state, State::Harmed(_) | State::Restarting) => Weight::Harmless,
        Source::Event(event, _) if signal.about.is_none() && graph.world.is_in_bundle(&event.quote) => Weight::Harmless,
        // The bundle does not show its pod, and it has not come again.
        Source::Event(event, _) if is_unseen(graph, signal, event) && signal.seen.count < REPEATS_OF_A_COMPLAINT => {
            Weight::Weak
        }
        // It warns of a step that its pod has not come to.
        Source::Event(event, _) if matches!(state, State::Harmed(harm) if event.subject.kind == "Pod" && harm.stage <= Stage::Start && matches!(signal.stuck_at(), Stage::Run | Stage::Ready)) => {
            Weight::Weak
        }
        Source::Event(..) if reason == Reason::Repeated => Weight::Weak,
        _ => Weight::Harmful,
    };
    let is_harmless = weight <= Weight::Harmless && status != Status::Recovered;
    Decision::new(status, weight, if is_harmless { Reason::NoHarm } else { reason })
}

/// A tool that sets a cluster up meets many errors on the way. They count if it gave up, or no cluster came of it.
fn tells_why_it_failed(graph: &Graph<'_>, signal: &Signal<'_>, log: &Log) -> bool {
    let has_no_cluster =
        || graph.world.objects.is_empty() && graph.world.logs.iter().all(|log| log.writer.is_collector());
    let keeps_failing = signal.stage == Stage::Cluster && signal.seen.count >= REPEATS_OF_A_COMPLAINT;
    signal.stage != Stage::Run
        && (log.entries.iter().any(|entry| says(entry.message(), "collector-exit"))
            || (keeps_failing && has_no_cluster()))
}

/// Where a bundle has no events of pods, the kubelet's log is all that tells of one that could not start.
fn stands_for_events(graph: &Graph<'_>, signal: &Signal<'_>) -> bool {
    !graph.has_pod_events
        && matches!(signal.stage, Stage::Pull | Stage::Start)
        && pod_in_journal(signal).is_some_and(|pod| graph.world.find(pod).is_none())
}

/// The pod of which a node's own service says just what is wrong.
fn pod_in_journal<'s>(signal: &'s Signal<'_>) -> Option<&'s Key> {
    let is_specific = signal.precedence() >= Precedence::Specific;
    signal.about.as_ref().filter(|about| about.kind == "Pod" && is_specific && !signal.is_of_a_program())
}

/// A look at a kind that Kubernetes has, and this cluster not yet, is seldom the complaint.
fn asks_for_a_newer_kind(signal: &Signal<'_>) -> bool {
    signal.precedence() == Precedence::Generic && signal.values.get("kind").and_then(kind_named).is_some()
}

fn is_unseen(graph: &Graph<'_>, signal: &Signal<'_>, event: &Event) -> bool {
    let world = graph.world;
    (Stage::Mount..=Stage::Ready).contains(&signal.stage)
        && world.is_in_bundle(&event.quote)
        && world.find(&event.subject).is_none()
}

/// For a line that a healthy component also logs now and then. A log of little else was picked for that line.
fn is_frequent(signal: &Signal<'_>, log: &Log, least_per_minute: f64) -> bool {
    let is_enough = |lines: u32| f64::from(lines) * 60.0 / RATE_WINDOW as f64 >= least_per_minute;
    match (signal.origin, log.ended.is_known()) {
        (Origin::Picked, _) if log.lines < LINES_OF_PROGRESS => true,
        // Its last lines are not the present.
        (Origin::Collected, _) if log.is_cut => false,
        (_, true) => is_enough(signal.seen.recent),
        // Without times, months of a quiet log look like minutes of trouble.
        (origin, false) => origin == Origin::Picked && is_enough(signal.seen.count),
    }
}

fn of_line(graph: &Graph<'_>, signal: &Signal<'_>, state: State<'_>, log: &Log, entry: &LogEntry) -> Weight {
    let is_burst = signal.seen.first.until(signal.seen.last).is_some_and(|lasted| lasted < BURST);
    let repeats = signal.seen.count >= REPEATS_OF_A_COMPLAINT;
    let is_remark = entry.level == Some(Level::Info)
        && signal.precedence() <= Precedence::Generic
        && signal.last_error != Some(LastError::Fatal);
    let complaint = if repeats && !is_remark { Weight::Harmless } else { Weight::None };
    // A program that runs is past these steps itself, so it speaks of another pod's.
    let is_of_another = signal.origin == Origin::Collected && (Stage::Schedule..=Stage::Pull).contains(&signal.stage);
    if signal.is_of_a_failing_program(graph) && !is_of_another {
        return if is_remark && !repeats && entry.lines_after > 0 { Weight::None } else { Weight::Harmful };
    }
    match (signal.origin, state) {
        (Origin::Picked, State::Unknown) => Weight::Harmful,
        (_, State::Harmed(_) | State::Restarting) if !signal.is_of_a_program() => Weight::Harmful,
        (Origin::Picked, _) if is_remark || signal.precedence() == Precedence::Trace => Weight::None,
        (Origin::Picked, _) if signal.is_of_a_program() => Weight::Weak,
        (Origin::Picked, _) => Weight::Harmful,
        // A collector may keep only a minute of the kubelet's log, and pulls are tried minutes apart.
        (_, State::Unknown | State::Starting(_)) if is_a_refused_pull(signal) => Weight::Harmful,
        // Where a bundle has no state for a pod or a node, the kubelet's word that it keeps failing stands for one.
        (Origin::Collected, State::Unknown) if !signal.is_of_a_program() && !log.writer.is_collector() => {
            let is_of_a_pod =
                signal.about.as_ref().is_some_and(|about| about.kind == "Pod") && signal.stage < Stage::Node;
            let is_of_a_host = matches!(signal.stage, Stage::Node | Stage::Cluster)
                && graph.world.all("Node").all(|node| !node.health.is_healthy());
            let is_last_word = entry.lines_after < LINES_OF_A_SHUTDOWN as u64
                && signal.precedence() >= Precedence::Specific
                && is_of_a_host;
            if (is_of_a_pod || is_of_a_host) && ((repeats && !is_burst) || is_last_word) {
                Weight::Harmful
            } else {
                complaint
            }
        }
        // And a controller's word for the events that it writes beside it.
        (Origin::Collected, _) if repeats && !is_burst && is_a_controllers(graph, signal, log) => Weight::Harmful,
        (Origin::Collected, State::Unknown) if entry.level == Some(Level::Fatal) || log.writer.is_collector() => {
            Weight::Weak
        }
        (Origin::Collected, _) => complaint,
    }
}

fn is_a_refused_pull(signal: &Signal<'_>) -> bool {
    signal.stage == Stage::Pull && pod_in_journal(signal).is_some()
}

fn is_a_controllers(graph: &Graph<'_>, signal: &Signal<'_>, log: &Log) -> bool {
    log.writer.is_controller_manager()
        && signal.about.is_none()
        && signal.precedence() >= Precedence::Specific
        && graph.world.listed_namespaces("Pod").is_empty()
}

/// Dismisses each detail and risk whose cause nothing else shows at its place.
pub fn corroborate(all: &mut [Judged<'_, '_>]) {
    let needs_support =
        |judged: &Judged<'_, '_>| matches!(judged.hypothesis.support, Support::Detail | Support::Risk | Support::Alert);
    let (details, others): (Vec<_>, Vec<_>) = (0..all.len()).partition(|&index| needs_support(&all[index]));
    let mut by_cause = FxHashMap::<_, Vec<_>>::default();
    for index in others.into_iter().filter(|&index| all[index].decision.live_weight() >= Weight::Weak) {
        let causes = all[index].rule.into_iter().flat_map(|rule| rule.refines.iter().chain([&rule.cause]));
        causes.for_each(|cause| by_cause.entry(cause.as_str()).or_default().push(index));
    }
    for index in details {
        let mut same_cause = by_cause.get(all[index].hypothesis.cause).into_iter().flatten();
        if !same_cause.any(|&other| all[other].may_share_node(&all[index])) {
            let is_risk = all[index].hypothesis.support != Support::Detail;
            all[index].decision = Decision::dismissed(if is_risk { Reason::OnlyARisk } else { Reason::Uncorroborated });
        }
    }
}
