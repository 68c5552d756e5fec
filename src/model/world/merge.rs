//! Makes one object of several observations. Health never overwrites harm unless it is provably later.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::kinds::Pod;
use crate::model::{Body, CommandLine, Health, Key, Name, Object};
use crate::parse::item::Form;

/// Gives an observation without a namespace that of its only namesake, and of its fellows in the same listing.
pub fn adopt_namespaces(objects: &mut [Object]) {
    let unplaced = objects.iter().map(|object| &object.key).filter(|key| key.is_unplaced());
    let unplaced: FxHashSet<_> = unplaced.map(|key| &key.kind).collect();
    if unplaced.is_empty() {
        return;
    }
    let mut homes = FxHashMap::<(Name, Name), Option<Name>>::default();
    for object in
        objects.iter().filter(|object| !object.key.namespace.is_empty() && unplaced.contains(&object.key.kind))
    {
        agree(homes.entry((object.key.kind.clone(), object.key.name.clone())), &object.key.namespace);
    }
    let mut capture_homes = FxHashMap::default();
    for object in objects.iter().filter(|object| object.key.is_unplaced()) {
        if let Some(Some(home)) = homes.get(&(object.key.kind.clone(), object.key.name.clone())) {
            agree(capture_homes.entry(object.capture.clone()), home);
        }
    }
    for object in objects.iter_mut().filter(|object| object.key.is_unplaced()) {
        let own = homes.get(&(object.key.kind.clone(), object.key.name.clone())).cloned().flatten();
        let shared = capture_homes.get(&object.capture).cloned().flatten().filter(|_| object.form == Form::Table);
        move_to(object, own.or(shared).unwrap_or_default());
    }
}

/// A command without `-n` that printed a namespace shows the one that the others without it were about.
pub fn adopt_the_context(objects: &mut [Object], commands: &[CommandLine]) {
    if commands.is_empty() {
        return;
    }
    let asked = commands.iter().filter_map(|command| command.about.as_ref()).filter(|key| key.namespace.is_empty());
    let asked: FxHashSet<_> = asked.map(|key| (&key.kind, &key.name)).collect();
    // Only the namespace `default` has this Service.
    let is_the_api = |key: &Key| key.name == "kubernetes" && key.kind == "Service" && key.namespace.is_empty();
    for paste in objects.chunk_by_mut(|left, right| left.capture.file == right.capture.file) {
        let mut placed = paste.iter().map(|object| &object.key).filter(|key| !key.namespace.is_empty());
        let shown = placed.clone().find(|key| asked.contains(&(&key.kind, &key.name)));
        let implied = || paste.iter().any(|object| is_the_api(&object.key)).then(|| "default".into());
        let home = shown
            .map(|key| key.namespace.clone())
            .or_else(implied)
            .filter(|home| placed.all(|key| key.namespace == *home));
        let Some(home) = home else { continue };
        for object in paste.iter_mut().filter(|object| object.key.is_unplaced() && !object.key.name.is_empty()) {
            move_to(object, home.clone());
        }
    }
}

fn move_to(object: &mut Object, namespace: Name) {
    object.key.namespace = namespace;
    if let Some(owner) = &mut object.owner {
        *owner = object.key.beside(&owner.kind, &owner.name);
    }
}

/// Keeps a namespace only as long as everything seen agrees on it.
pub fn agree<K>(entry: std::collections::hash_map::Entry<'_, K, Option<Name>>, namespace: &Name) {
    let known = entry.or_insert_with(|| Some(namespace.clone()));
    known.take_if(|known| known != namespace);
}

/// Sorted by key. Objects without a name stay apart.
pub fn merge(mut observations: Vec<Object>) -> Vec<Object> {
    observations.iter_mut().for_each(|object| object.health = Health::of(object));
    // In place, since a large cluster's objects are most of the memory.
    observations.sort_by_cached_key(|object| object.key.clone());
    let mut slots: Vec<_> = observations.into_iter().map(Some).collect();
    let is_same = |left: &Option<Object>, right: &Option<Object>| {
        left.as_ref()
            .zip(right.as_ref())
            .is_some_and(|(left, right)| left.key == right.key && !left.key.name.is_empty())
    };
    for group in slots.chunk_by_mut(is_same).filter(|group| group.len() > 1) {
        group[0] = combine(group.iter_mut().filter_map(Option::take).collect());
    }
    #[expect(clippy::filter_map_identity, reason = "unlike flatten, it reuses the allocation")]
    slots.into_iter().filter_map(|slot| slot).collect()
}

fn combine(group: Vec<Object>) -> Option<Object> {
    let (mut rows, mut whole): (Vec<_>, Vec<_>) = group.into_iter().partition(|object| object.form == Form::Table);
    // An object's own age and its restarts only grow, so they order the rows of two listings. An operator's SINCE does not.
    rows.sort_by_key(|row| Reverse((row.created.age(None), row.pod().map(Pod::restarts), row.health.harm().is_some())));
    let last_end = rows.iter().find_map(|row| row.pod()?.row.as_ref()?.last_end.clone());
    if let Some(Body::Pod(pod)) = rows.first_mut().map(|row| &mut row.body)
        && let Some(row) = &mut pod.row
    {
        row.last_end = last_end;
    }
    whole.sort_by_cached_key(|each| {
        Reverse((
            !each.is_damaged,
            !matches!(each.health, Health::Unknown),
            each.newest_instant(),
            each.health.harm().is_some(),
            each.form,
        ))
    });
    let twin = rows.iter().skip(1).find(|row| row.health.is_healthy()).cloned();
    let mut rest = whole.into_iter().chain(rows.into_iter().take(1));
    let mut best = rest.next()?;
    for other in rest {
        fill_from(&mut best, other);
    }
    best.health = Health::of(&best);
    best.healthy_twin = twin.filter(|_| best.health.harm().is_some()).map(Box::new);
    Some(best)
}

fn fill_from(best: &mut Object, other: Object) {
    let is_worse_row = other.form == Form::Table && other.health.harm().is_some() && best.health.harm().is_none();
    if is_worse_row || best.conditions.is_empty() {
        best.conditions.retain(|own| other.condition(&own.kind).is_none());
        best.conditions.extend(other.conditions);
    }
    if is_worse_row && other.phase.is_some() || best.phase.is_none() {
        best.phase = other.phase;
    }
    best.created = best.created.or(other.created);
    best.has_events = best.has_events.or(other.has_events);
    best.owner = best.owner.take().or(other.owner);
    best.owner_quote = best.owner_quote.take().or(other.owner_quote);
    if best.labels.as_ref().is_none_or(Vec::is_empty) && other.labels.is_some() {
        best.labels = other.labels;
    }
    match (&mut best.body, other.body) {
        (Body::Pod(pod), Body::Pod(other)) => {
            pod.row = pod.row.take().or(other.row);
            let node = pod.spec.node.take();
            let other_node = other
                .spec
                .node
                .clone()
                .filter(|_| best.health.harm().is_none_or(|harm| harm.stage != crate::model::Stage::Schedule));
            if pod.spec.containers.is_empty() && !other.spec.containers.is_empty() {
                pod.spec = other.spec;
            }
            pod.spec.node = node.or(other_node);
        }
        (Body::Workload(workload), Body::Workload(other)) => {
            workload.desired = workload.desired.take().or(other.desired);
            workload.created = workload.created.or(other.created);
            workload.ready = workload.ready.or(other.ready);
        }
        (Body::Node(node), Body::Node(other)) => node.cordon = node.cordon.take().or(other.cordon),
        (Body::Service(service), Body::Service(other)) => {
            service.selector = service.selector.take().or(other.selector);
            service.endpoints = service.endpoints.take().or(other.endpoints);
        }
        (Body::Claim(claim), Body::Claim(other)) if claim.used_by.is_empty() => claim.used_by = other.used_by,
        _ => {}
    }
}
