//! What changed shortly before an incident began. It looks only at the incident's own objects, so it is cheap.

use std::collections::BTreeSet;

use super::sources::{self, GATEKEEPERS, ROLLOUT_REASONS};
use super::{Happening, fold, place};
use crate::Incident;
use crate::inquiry::involved;
use crate::inquiry::template::{describe_changes, revisions};
use crate::model::{Actor, Event, Key, World};
use crate::time::When;
use crate::wire::Entry;

const SHORTLY_SECONDS: i64 = 10 * 60;
const MOST_OBJECTS: usize = 12;
const MOST_CHANGES: usize = 3;
/// Events that tell of something done to an object, as opposed to something that went wrong with it.
const CHANGE_REASONS: [&str; 9] = [
    "NodeNotSchedulable",
    "Rebooted",
    "Reboot",
    "Drain",
    "OSUpdateStarted",
    "ConfigMapUpdated",
    "SecretUpdated",
    "ObservedConfigChanged",
    "OperatorVersionChanged",
];

/// The latest few, oldest first. Nearness in time is all that it claims.
pub fn changed_before(world: &World, incident: &Incident) -> Vec<Entry> {
    let Some(onset) = incident.onset.as_ref().map(|onset| onset.when()).filter(|onset| onset.is_known()) else {
        return Vec::new();
    };
    let is_shortly_before = |when: When| {
        let ((scale, from), (_, to)) = (place(world, when), place(world, onset));
        scale == 0 && to - from <= SHORTLY_SECONDS && !world.precedes(onset, when)
    };
    let mut changes = candidates(world, incident, &is_shortly_before);
    changes.retain_mut(|each| {
        let when = [each.last, each.first].into_iter().find(|&when| is_shortly_before(when));
        when.inspect(|&when| (each.first, each.last, each.count) = (when, when, 1)).is_some()
    });
    fold::fold(world, &mut changes);
    // The scaling of a set that was just created adds nothing to its creation.
    let created: Vec<_> =
        changes.iter().filter(|each| each.reason == "NewRevision").map(|each| each.subject.name.clone()).collect();
    changes.retain(|each| {
        each.reason != "ScalingReplicaSet" || !created.iter().any(|set| each.text.contains(set.as_str()))
    });
    changes.sort_by_key(|each| (place(world, each.first), each.quote));
    changes[changes.len().saturating_sub(MOST_CHANGES)..].iter().map(|each| each.entry(world)).collect()
}

fn candidates<'w>(world: &'w World, incident: &Incident, is_near: &impl Fn(When) -> bool) -> Vec<Happening<'w>> {
    let around = |key: Key| [Some(world.workload_of(&key)), world.node_of(&key).map(|node| Key::node(&node))];
    let subjects: BTreeSet<_> = involved(incident).take(MOST_OBJECTS).flat_map(around).flatten().collect();
    let namespaces: BTreeSet<_> = subjects.iter().map(|key| key.namespace.as_str()).chain([""]).collect();
    let is_change = |event: &&Event| {
        let is_kubelet_start = || event.reason == "Starting" && event.quote.text.contains("Starting kubelet");
        (is_near(event.first) || is_near(event.last))
            && (ROLLOUT_REASONS.iter().chain(&CHANGE_REASONS).any(|reason| event.reason == *reason)
                || is_kubelet_start())
    };
    let mut found = Vec::new();
    for subject in &subjects {
        found.extend(world.events_of(subject).filter(is_change).map(|event| with_template_change(world, event)));
        let by_others = world.changes_of(subject).iter().filter(|change| change.actor != Actor::Platform);
        found.extend(by_others.filter(|change| is_near(change.when())).map(sources::change));
        let sets = revisions(world, subject).into_iter().filter(|set| is_near(set.created));
        found.extend(sets.filter_map(|set| sources::new_revision(world, set)));
    }
    for (kind, namespace) in GATEKEEPERS.iter().flat_map(|kind| namespaces.iter().map(move |each| (kind, each))) {
        found.extend(world.all_in(kind, namespace).iter().filter_map(sources::gatekeeper));
    }
    found.extend(world.all("ClusterVersion").flat_map(sources::upgrades));
    found
}

/// describe gives a ReplicaSet no creation time, so the scaling that began its rollout says what it changed.
fn with_template_change<'w>(world: &'w World, event: &'w Event) -> Happening<'w> {
    let happening = sources::event(event);
    let sets = if event.reason == "ScalingReplicaSet" { revisions(world, &event.subject) } else { Vec::new() };
    let message = event.quote.plain();
    let changes = match sets.as_slice() {
        [.., old, new] if message.starts_with(&format!("Scaled up replica set {} from 0", new.key.name)) => {
            describe_changes(old, new)
        }
        _ => Vec::new(),
    };
    if changes.is_empty() { happening } else { happening.saying(format!("{message}: {}", changes.join("; "))) }
}
