//! When an incident ended, and how long it lasted.

use std::collections::BTreeSet;

use super::{Happening, place, sources};
use crate::Incident;
use crate::inquiry::involved;
use crate::model::{Key, Object, World};
use crate::time::When;
use crate::wire::{Duration, Moment, Status};

const MOST_OBJECTS: usize = 12;
/// A failing pod speaks every few minutes, so one that turned ready much later did so for another reason.
const LONGEST_SILENCE: i64 = 3600;
const GOOD_NEWS: [&str; 5] =
    ["Started", "ProvisioningSucceeded", "SuccessfulAttachVolume", "EnsuredLoadBalancer", "Completed"];

pub fn add_recovery(world: &World, incident: &mut Incident) {
    let time = |moment: &Option<Moment>| moment.as_ref().map_or(When::Unknown, Moment::when);
    let (onset, last) = (time(&incident.onset), time(&incident.last_seen).or(time(&incident.onset)));
    let recovery = (!incident.is_live() && last.is_known()).then(|| recovery(world, incident, last)).flatten();
    let seconds = |to: When| (onset.is_known() && to.is_known()).then(|| place(world, to).1 - place(world, onset).1);
    let is_exact = recovery.is_some();
    let length = match (&recovery, incident.status) {
        (Some(recovery), _) => seconds(recovery.last),
        (None, Status::Ongoing) => world.age(onset).max(seconds(last)),
        (None, _) => seconds(last),
    };
    incident.duration = length.filter(|&seconds| seconds > 0).map(|seconds| Duration { seconds, at_least: !is_exact });
    incident.recovery = recovery.map(|recovery| recovery.entry(world));
    incident.recovered_at = incident.recovery.as_ref().and_then(|entry| entry.last.clone());
}

/// Each workload or other object is over it at its first good news, and the incident when the last of them is.
fn recovery<'w>(world: &'w World, incident: &Incident, last: When) -> Option<Happening<'w>> {
    let subjects: Vec<_> = involved(incident).take(MOST_OBJECTS).collect();
    let families: BTreeSet<_> = subjects.iter().map(|key| world.workload_of(key)).collect();
    let first_good_news = |family: &Key| {
        let pods = world.pods_of(family).take(MOST_OBJECTS);
        let objects: Vec<_> = world.find(family).into_iter().chain(pods).collect();
        let named = subjects.iter().filter(|key| world.workload_of(key) == *family);
        let events = named.chain(objects.iter().map(|object| &object.key)).flat_map(|key| world.events_of(key));
        let events = events.filter(|event| event.clears().is_some() || GOOD_NEWS.contains(&event.reason.as_str()));
        let events = events.map(|event| Happening { first: event.last, count: 1, ..sources::event(event) });
        let follows = |each: &Happening<'_>| {
            let ((scale, at), (_, seen)) = (place(world, each.last), place(world, last));
            let is_late = each.subject.kind == "Pod" && at - seen > LONGEST_SILENCE;
            scale == 0 && at >= seen && !world.precedes(each.last, last) && !is_late
        };
        let earliest = |news: &mut dyn Iterator<Item = Happening<'w>>| {
            news.filter(follows).min_by_key(|each| place(world, each.last))
        };
        // A container that has started is not yet ready.
        earliest(&mut objects.iter().flat_map(|object| good_conditions(object))).or_else(|| earliest(&mut { events }))
    };
    families.iter().filter_map(first_good_news).max_by_key(|each| place(world, each.last))
}

fn good_conditions(object: &Object) -> impl Iterator<Item = Happening<'_>> {
    let good = object.conditions.iter().filter(|condition| match condition.kind.as_str() {
        "Ready" | "Available" | "Complete" => condition.is_true(),
        kind => (kind.ends_with("Pressure") || kind == "Degraded") && condition.status == "False",
    });
    good.map(|condition| {
        let reason = format!("{}={}", condition.kind, condition.status);
        Happening::new(&object.key, "condition", &reason, &condition.quote, condition.since)
            .saying(condition.reason.to_string())
    })
}
