//! Events, condition changes, restarts, rollouts and notable log lines, each as a happening.

use std::borrow::Cow;

use super::Happening;
use crate::inquiry::template::{describe_changes, revisions};
use crate::inquiry::who;
use crate::model::kinds::{ContainerStatus, StateKind};
use crate::model::{Change, Condition, Event, Key, Log, LogEntry, Object, World};
use crate::prose::{count, number};
use crate::time::When;

pub const ROLLOUT_REASONS: [&str; 6] = [
    "ScalingReplicaSet",
    "SuccessfulRescale",
    "DeploymentRollback",
    "DeploymentCreated",
    "DeploymentUpdated",
    "ReplicationControllerScaled",
];
/// Objects that change what others may do merely by coming to exist.
pub const GATEKEEPERS: [&str; 5] =
    ["NetworkPolicy", "ResourceQuota", "LimitRange", "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"];
/// The conditions whose good news is worth a line.
const MAIN_CONDITIONS: [&str; 6] = ["Ready", "Available", "Progressing", "Degraded", "Complete", "Updating"];
/// A condition first set this soon after its object's creation never changed.
const SETTLING_SECONDS: i64 = 120;

/// A long log keeps this many of the lines that hold the same words.
const KEPT_OF_A_KIND: usize = 3;

pub fn all(world: &World) -> Vec<Happening<'_>> {
    // A list of a million events is made once, at its final length.
    let others = other_than_events(world);
    world.events.iter().map(event).chain(others).collect()
}

fn other_than_events(world: &World) -> Vec<Happening<'_>> {
    let mut all = Vec::new();
    for object in &world.objects {
        all.extend(object.conditions.iter().filter_map(|each| condition(object, each)));
        all.extend(restarts(object));
        all.extend(new_revision(world, object));
        all.extend(upgrades(object));
        all.extend(gatekeeper(object));
    }
    all.extend(world.changes.iter().map(change));
    for log in &world.logs {
        let told = |line| is_notable(world, log, line).then(|| log_line(log, line));
        match &log.errors {
            Some(errors) => {
                all.extend(errors.iter().filter_map(|error| {
                    Some(Happening { last: error.last, count: error.count, ..told(&error.first)? })
                }))
            }
            None => all.extend(log.entries.iter().filter_map(told)),
        }
    }
    all
}

pub fn event(event: &Event) -> Happening<'_> {
    let source = if ROLLOUT_REASONS.contains(&event.reason.as_str()) { "rollout" } else { "event" };
    Happening {
        node: if event.source == "kubelet" { &event.host } else { "" },
        warning: event.is_warning,
        // An event without a message is quoted whole.
        text: Cow::Borrowed(if event.quote.text.contains("involvedObject") { "" } else { &event.quote.text }),
        last: event.last,
        count: event.count,
        capture: event.capture,
        ..Happening::new(&event.subject, source, &event.reason, &event.quote, event.first)
    }
}

pub fn change(change: &Change) -> Happening<'_> {
    Happening::new(&change.subject, "change", who::reason(change), &change.quote, change.when())
        .saying(who::deed(change))
}

fn condition<'w>(object: &'w Object, condition: &'w Condition) -> Option<Happening<'w>> {
    let has_changed = object.created.until(condition.since).is_none_or(|gap| gap > SETTLING_SECONDS);
    let is_told = match condition.kind.as_str() {
        // Ready says the same.
        "" | "ContainersReady" => false,
        _ if condition.is_bad() => true,
        _ if condition.status == "Unknown" => false,
        "Ready" | "Available" => condition.reason != "PodCompleted",
        kind => has_changed && (object.node().is_some() || MAIN_CONDITIONS.contains(&kind)),
    };
    (is_told && condition.since.is_known()).then(|| {
        let reason = format!("{}={}", condition.kind, condition.status);
        let message = condition.message.as_ref().filter(|message| !message.text.is_empty());
        Happening {
            warning: condition.is_bad(),
            text: Cow::Borrowed(message.map_or(condition.reason.as_str(), |message| &message.text)),
            ..Happening::new(&object.key, "condition", &reason, &condition.quote, condition.since)
        }
    })
}

/// A pod keeps the times of its last two runs only.
fn restarts(object: &Object) -> Vec<Happening<'_>> {
    let Some(pod) = object.pod() else { return Vec::new() };
    let mut ends: Vec<_> = pod.statuses.iter().flat_map(|status| ends(&object.key, status)).collect();
    if let Some(row) = pod.row.as_ref().filter(|row| ends.is_empty() && row.last_restart.is_known()) {
        let restart = Happening::new(&object.key, "restart", "Restarted", &row.status.quote, row.last_restart);
        let text = format!("the latest of {}", count(row.restarts.unsigned_abs(), "restart"));
        ends.push(Happening { warning: true, ..restart.saying(text) });
    }
    ends
}

fn ends<'w>(pod: &'w Key, status: &'w ContainerStatus) -> impl Iterator<Item = Happening<'w>> {
    let ended = status.last_state.iter().chain(&status.state).filter(|state| state.kind == StateKind::Terminated);
    ended.filter_map(move |end| {
        let has_failed = end.code().is_some_and(|code| code != 0) || end.reason() == "OOMKilled";
        let quote = end.quote().filter(|_| end.finished.is_known() && (has_failed || status.restarts > 0))?;
        let code = end.code().map(|code| format!(" with code {code}")).unwrap_or_default();
        let restarts = count(status.restarts.unsigned_abs(), "restart");
        let reason = if end.reason() == "OOMKilled" { "OOMKilled" } else { "Exited" };
        let text = format!("container {} exited{code}; {restarts} by the capture", status.name);
        Some(Happening {
            warning: has_failed,
            ..Happening::new(pod, "restart", reason, quote, end.finished).saying(text)
        })
    })
}

pub fn new_revision<'w>(world: &'w World, set: &'w Object) -> Option<Happening<'w>> {
    if !matches!(set.key.kind.as_str(), "ReplicaSet" | "ReplicationController") || !set.created.is_known() {
        return None;
    }
    // By creation, because a rollback renumbers an old set.
    let owner = world.owner_of(&set.key)?;
    let earlier = revisions(world, &owner).into_iter().filter(|each| each.created.is_before(set.created));
    let previous = earlier.max_by_key(|each| super::place(world, each.created));
    let changes = previous.map(|previous| describe_changes(previous, set).join("; ")).unwrap_or_default();
    let news = match set.revision() {
        Some(1) => "was first deployed".into(),
        Some(number) => format!("got revision {number}"),
        None => "got a new revision".into(),
    };
    let text = format!("{owner} {news}{}{changes}", if changes.is_empty() { "" } else { ": " });
    Some(Happening::new(&set.key, "rollout", "NewRevision", &set.quote, set.created).saying(text))
}

pub fn upgrades(cluster: &Object) -> impl Iterator<Item = Happening<'_>> {
    cluster.fields("status.history.version").zip(cluster.fields("status.history.startedTime")).map(
        |(version, started)| {
            Happening::new(&cluster.key, "rollout", "NewVersion", &started.quote, When::parse(started))
                .saying(format!("the cluster began to move to {}", &**version))
        },
    )
}

pub fn gatekeeper(object: &Object) -> Option<Happening<'_>> {
    (GATEKEEPERS.contains(&object.key.kind.as_str()) && object.created.is_known()).then(|| {
        Happening::new(&object.key, "rollout", "Created", &object.quote, object.created).saying("it was created".into())
    })
}

/// Healthy programs use alarming words all day, so in a survey words alone count only for a pod in trouble.
fn is_notable(world: &World, log: &Log, line: &LogEntry) -> bool {
    let is_harmed = || world.find(&log.writer.pod).is_some_and(|pod| pod.health.harm().is_some());
    (line.level.is_some()
        || !(world.is_in_bundle(&line.quote) || world.is_collected_key(&log.writer.pod))
        || is_harmed())
        && line.is_error()
}

fn log_line<'w>(log: &'w Log, line: &'w LogEntry) -> Happening<'w> {
    let writer = &log.writer;
    let node = if line.host.is_empty() { &writer.node } else { &line.host };
    let mut programs = [&writer.container, &line.unit, &writer.unit].into_iter();
    let program = programs.find(|name| !name.is_empty()).map_or("log".into(), |name| format!("{name} log"));
    let own = Happening::new(&writer.pod, "log", &program, &line.quote, line.when);
    Happening {
        subject: if writer.pod.name.is_empty() && !node.is_empty() { Cow::Owned(Key::node(node)) } else { own.subject },
        node,
        warning: true,
        // Those others share some words with this line, but may be other errors, so they are not counted as its repeats.
        text: match line.repeats.filter(|repeats| repeats.count as usize > KEPT_OF_A_KIND) {
            Some(repeats) => {
                Cow::Owned(format!("(among {} lines with like words) {}", number(repeats.count.into()), line.message()))
            }
            None => Cow::Borrowed(line.message()),
        },
        ..own
    }
}
