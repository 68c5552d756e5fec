//! Who did it: words for a recorded change, and the change that an incident began with.

use super::timeline::GATEKEEPERS;
use super::{cite, involved, key_of};
use crate::Incident;
use crate::model::{Action, Actor, Change, Key, World};
use crate::parse::resource::kind_named;
use crate::time::{When, rfc3339, show_duration};
use crate::wire::{Basis, Link};

/// An edit further back than this is not linked to what failed.
const SHORTLY_SECONDS: i64 = 10 * 60;

/// `dana`, or for `managedFields` `someone using kubectl-edit`.
pub fn doer(change: &Change) -> String {
    match (change.user.is_empty(), change.actor) {
        (false, _) => change.user.to_string(),
        (true, Actor::Person) => format!("someone using {}", change.program),
        (true, _) => change.program.to_string(),
    }
}

/// `dana deleted configmap/settings`
pub fn deed(change: &Change) -> String {
    let (doer, it) = (doer(change), &change.subject);
    match &change.action {
        Action::Delete if it.name.is_empty() => format!("{doer} deleted objects of the kind {} in bulk", it.kind),
        Action::Create => format!("{doer} created {it}"),
        Action::Edit(fields) if !fields.is_empty() => format!("{doer} last edited {it}, in {fields}"),
        Action::Edit(_) if !change.program.is_empty() => format!("{doer} edited {it} with {}", change.program),
        Action::Edit(_) => format!("{doer} edited {it}"),
        Action::Scale(Some(replicas)) => format!("{doer} scaled {it} to {replicas}"),
        Action::Scale(None) => format!("{doer} scaled {it}"),
        Action::Cordon => format!("{doer} cordoned {it}"),
        Action::Uncordon => format!("{doer} uncordoned {it}"),
        Action::CordonOrUncordon => format!("{doer} cordoned or uncordoned {it}"),
        Action::Evict => format!("{doer} evicted {it}"),
        Action::Delete => format!("{doer} deleted {it}"),
        Action::DeleteWithoutEffect => {
            format!("{doer} asked to remove {it}, which still exists: a dry run, or it was saved before that")
        }
    }
}

pub fn dated_deed(change: &Change) -> String {
    format!("at {}, {}", time_of(change), deed(change))
}

pub fn time_of(change: &Change) -> String {
    rfc3339(change.at).unwrap_or_default()
}

/// The reason in a timeline.
pub fn reason(change: &Change) -> &'static str {
    match change.action {
        Action::Create => "Created",
        Action::Edit(_) | Action::CordonOrUncordon => "Edited",
        Action::Scale(_) => "Scaled",
        Action::Cordon => "Cordoned",
        Action::Uncordon => "Uncordoned",
        Action::Evict => "Evicted",
        Action::Delete => "Deleted",
        Action::DeleteWithoutEffect => "DeletionAsked",
    }
}

/// Opens the chain with the change that fits the incident. The link claims only what was done, and when.
pub fn add_first_link(world: &World, incident: &mut Incident) {
    let Some(change) = trigger(world, incident) else { return };
    let text = match onset(world, incident).map(|(earliest, _)| earliest - change.at) {
        Some(gap) if gap > 0 => format!("{}, {} before this was first seen", deed(change), show_duration(gap)),
        _ => format!("{} at {}", deed(change), time_of(change)),
    };
    incident.chain.insert(0, Link { basis: Basis::Seen, text, evidence: Some(incident.evidence.len()) });
    incident.evidence.push(cite(&change.quote));
}

/// The earliest and the latest that it can have been.
fn onset(world: &World, incident: &Incident) -> Option<(i64, i64)> {
    match incident.onset.as_ref()?.when() {
        When::Ago { min, step } => {
            world.captured.map(|captured| (captured.at - min - i64::from(step), captured.at - min))
        }
        when => when.instant().map(|instant| (instant, instant)),
    }
}

/// A deletion of what is missing comes first, then the act that the cause is named after, then a recent edit.
pub fn trigger<'w>(world: &'w World, incident: &Incident) -> Option<&'w Change> {
    if world.changes.is_empty() {
        return None;
    }
    let onset = onset(world, incident);
    let last_of = |key: &Key, fits: &dyn Fn(&Change) -> bool| {
        let is_earlier = |change: &&Change| onset.is_none_or(|(_, latest)| change.at <= latest);
        world.changes_of(key).iter().filter(is_earlier).rfind(|change| fits(change))
    };
    let blamed = blamed(world, incident);
    let deletions = blamed.iter().filter_map(|key| {
        let last = last_of(key, &|change| change.is_removal() || change.action == Action::Create)?;
        let is_back = world
            .find(key)
            .and_then(|object| object.created.instant())
            .is_some_and(|made| made >= last.at && onset.is_none_or(|(earliest, _)| made <= earliest));
        // Pods and their sets come and go.
        (last.is_removal() && !is_back && !matches!(&*key.kind, "Pod" | "ReplicaSet" | "Job")).then_some(last)
    });
    let is = |list| {
        std::iter::once(&incident.cause).chain(&incident.refines).any(|cause| crate::rules::words::lists(list, cause))
    };
    let named_act = || {
        if is("named-after-removal") {
            latest(
                involved(incident).filter_map(|pod| world.changes_of(&pod).iter().find(|change| change.is_removal())),
            )
        } else if is("named-after-cordon") {
            let cordoned = world.all("Node").filter(|object| object.node().is_some_and(|node| node.cordon.is_some()));
            latest(cordoned.filter_map(|node| last_of(&node.key, &|change| change.action == Action::Cordon)))
        } else if is("named-after-scaling") {
            let last = latest(
                blamed.iter().filter_map(|key| last_of(key, &|change| matches!(change.action, Action::Scale(_)))),
            );
            last.filter(|change| matches!(change.action, Action::Scale(None | Some(0))))
        } else {
            None
        }
    };
    let is_recent_edit = |change: &Change| {
        let is_new_rule = change.action == Action::Create && GATEKEEPERS.contains(&&*change.subject.kind);
        (is_new_rule || matches!(change.action, Action::Edit(_) | Action::Scale(_)))
            && change.actor != Actor::Platform
            && change.program != "kubectl-annotate"
            && onset.is_some_and(|(earliest, _)| earliest - change.at <= SHORTLY_SECONDS)
    };
    latest(deletions)
        .or_else(named_act)
        .or_else(|| latest(blamed.iter().filter_map(|key| last_of(key, &is_recent_edit))))
}

fn latest<'w>(changes: impl Iterator<Item = &'w Change>) -> Option<&'w Change> {
    changes.max_by_key(|change| (change.at, &change.quote))
}

/// The thing to change, and the changed objects beside it that the summary names by kind and name.
fn blamed(world: &World, incident: &Incident) -> Vec<Key> {
    let own = incident.object.as_ref().map(key_of);
    let mut keys: Vec<_> = own.iter().flat_map(|key| [world.resolve(key), world.workload_of(key)]).collect();
    let namespace = involved(incident).map(|key| key.namespace).find(|name| !name.is_empty()).unwrap_or_default();
    let words = incident.summary.split(|letter: char| !(letter.is_alphanumeric() || "-.".contains(letter)));
    let words: Vec<_> = words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).collect();
    let suffering: Vec<_> = incident.affected.iter().flat_map(|name| world.lineage(&key_of(name))).collect();
    for pair in words.windows(2) {
        let lower = pair[0].to_ascii_lowercase();
        let kind = if lower == "claim" { Some("PersistentVolumeClaim") } else { kind_named(&lower) };
        keys.extend(kind.map(|kind| Key::new(kind, &namespace, pair[1])).filter(|key| !suffering.contains(key)));
    }
    keys
}
