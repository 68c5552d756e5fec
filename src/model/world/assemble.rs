//! Joins what the files said into one world.

use rustc_hash::{FxHashMap, FxHashSet};

use super::merge::{adopt_namespaces, adopt_the_context, agree, merge};
use super::origin::Collected;
use super::replays::replaced_pods;
use super::{CaptureSource, Captured, World, listed_pods, only, writers};
use crate::model::{Body, Event, Key, Listing, Name, Object, Observed, Scope};
use crate::parse::item::Form;
use crate::thresholds::GATHERING_STEP;
use crate::time::When;

impl World {
    pub fn assemble(mut observed: Observed, captured_at: Option<i64>) -> Self {
        listed_pods::add(&mut observed);
        adopt_namespaces(&mut observed.objects);
        adopt_the_context(&mut observed.objects, &observed.commands);
        let listed = listed(&observed.listings, &observed.objects);
        observed.layouts.sort_unstable();
        observed.layouts.dedup();
        let secrets = observed.objects.iter_mut().filter_map(|object| match &mut object.body {
            Body::Secret(data) => Some(std::mem::take(data)),
            _ => None,
        });
        let mut world = Self {
            secret_data: secrets.flatten().collect(),
            replaced: replaced_pods(&observed.objects, &observed.commands),
            objects: merge(observed.objects),
            hosts: observed.hosts,
            environments: observed.environments,
            commands: observed.commands,
            layouts: observed.layouts,
            listed,
            cut_files: observed.cut_files,
            ..Self::default()
        };
        for (index, object) in world.objects.iter().enumerate() {
            world.by_name.entry(object.key.name.clone()).or_default().push(index as u32);
            world.by_kind.entry(object.key.kind.clone()).or_default().push(index as u32);
        }
        world.take_events(observed.events);
        world.take_changes(observed.changes);
        writers::attribute(&world, &observed.containers, &mut observed.logs, &mut observed.loose_messages);
        (world.logs, world.loose_messages) = (observed.logs, observed.loose_messages);
        world.index_logs();
        let mut members = FxHashMap::<Key, Vec<u32>>::default();
        for &index in world.by_kind.get("Pod").into_iter().flatten() {
            members.entry(world.workload_of(&world.objects[index as usize].key)).or_default().push(index);
        }
        world.members = members;
        world.collected = Collected::of(&world, observed.bundle_files);
        let logs = world.logs.iter().filter(|log| !log.writer.is_collector());
        let clocks = logs.map(|log| log.ended).filter(|when| matches!(when, When::Clock { has_year: false, .. }));
        world.newest_clock = clocks.max().unwrap_or_default();
        world.gathering_seconds = captured_at.map_or_else(|| gathering_seconds(&observed.stamps), |_| 0);
        let dated = |at: Option<i64>, source| at.map(|at| Captured { at, source });
        world.captured = dated(captured_at, CaptureSource::Given)
            .or(dated(observed.stamps.into_iter().max(), CaptureSource::Recorded))
            .or_else(|| dated(world.newest_instant(), CaptureSource::Newest));
        world
    }

    fn newest_instant(&self) -> Option<i64> {
        let events = self.events.iter().filter_map(|event| event.last.instant());
        let logs = self.logs.iter().filter_map(|log| log.ended.instant());
        // A pod's start has a date and its scheduling an age, and the two are one moment.
        let implied = self.all("Pod").filter(|pod| pod.form == Form::Describe).filter_map(|pod| {
            let schedulings = self.events_of(&pod.key).filter(|event| event.reason == "Scheduled");
            Some(pod.pod()?.started.instant()? + schedulings.filter_map(|event| event.last.age(None)).min()?)
        });
        // A kubelet's heartbeat is never old. An application's clock may be wrong; the cluster's own records come first.
        let has_heartbeats = self.all("Node").any(|node| node.newest_instant().is_some());
        let objects = self.objects.iter().filter(|object| !has_heartbeats || !object.conditions.is_empty());
        events.chain(implied).chain(objects.filter_map(Object::newest_instant)).max().or_else(|| logs.max())
    }

    fn take_events(&mut self, mut events: Vec<Event>) {
        for rows in
            events.chunk_by_mut(|left, right| left.capture == right.capture && left.quote.file == right.quote.file)
        {
            name_by_assignment(rows);
            self.place_in_namespace(rows);
        }
        for (index, event) in events.iter().enumerate().filter(|(_, event)| !event.subject.name.is_empty()) {
            match self.events_by_subject.get_mut(&event.subject) {
                Some(list) => list.push(index as u32),
                None => _ = self.events_by_subject.insert(event.subject.clone(), vec![index as u32]),
            }
        }
        self.events = events;
    }

    /// The rows of one listing without a namespace column all share a namespace.
    fn place_in_namespace(&self, rows: &mut [Event]) {
        let mut homes = FxHashMap::default();
        for event in rows.iter_mut().filter(|event| event.subject.is_unplaced()) {
            event.subject = self.resolve(&event.subject);
            let assigned = event.assignment().map(|(pod, _)| pod.namespace);
            if let Some(home) =
                [Some(event.subject.namespace.clone()), assigned].into_iter().flatten().find(|home| !home.is_empty())
            {
                agree(homes.entry(()), &home);
            }
        }
        if let Some(Some(home)) = homes.get(&()) {
            for event in rows.iter_mut().filter(|event| event.subject.is_unplaced()) {
                event.subject = self.resolve(&Key { namespace: home.clone(), ..event.subject.clone() });
            }
        }
    }

    fn index_logs(&mut self) {
        for (index, log) in self.logs.iter().enumerate().filter(|(_, log)| !log.writer.pod.name.is_empty()) {
            self.logs_by_pod.entry(log.writer.pod.clone()).or_default().push(index as u32);
        }
    }
}

/// From the first stamp to the last. A stamp long before the next is another bundle's, such as an archive within this one.
fn gathering_seconds(stamps: &[i64]) -> i64 {
    let mut stamps = stamps.to_vec();
    stamps.sort_unstable();
    stamps.windows(2).rev().map(|pair| pair[1] - pair[0]).take_while(|&gap| gap <= GATHERING_STEP).sum()
}

/// Rows cut from a describe belong to the one pod that their `Scheduled` row names.
fn name_by_assignment(rows: &mut [Event]) {
    if rows.iter().any(|event| !event.subject.name.is_empty()) {
        return;
    }
    let pods: FxHashSet<_> = rows.iter().filter_map(Event::assignment).map(|(pod, _)| pod).collect();
    if let Some(pod) = only(pods.into_iter()) {
        for event in rows.iter_mut().filter(|event| matches!(event.subject.kind.as_str(), "" | "Pod")) {
            event.subject = pod.clone();
        }
    }
}

fn listed(listings: &[Listing], objects: &[Object]) -> FxHashSet<(Name, Scope)> {
    let unstated: FxHashSet<_> = listings
        .iter()
        .filter(|listing| listing.scope == Scope::Unstated)
        .map(|listing| (&listing.capture, &listing.kind))
        .collect();
    let implied = objects
        .iter()
        .filter(|object| !unstated.is_empty() && unstated.contains(&(&object.capture, &object.key.kind)))
        .map(|object| (object.key.kind.clone(), Scope::Namespace(object.key.namespace.clone())));
    listings.iter().map(|listing| (listing.kind.clone(), listing.scope.clone())).chain(implied).collect()
}
