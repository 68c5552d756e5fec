//! Chooses the container and the run, and puts each log's parts in order.

use std::collections::{BTreeMap, BTreeSet};

use super::Query;
use super::parts::Part;
use super::target::Target;
use crate::Error;
use crate::browse::Printer;
use crate::model::{Name, Object, World};
use crate::prose::list;
use crate::source::Run;

/// The parts of one log, oldest first.
pub type Parts = Vec<Part>;

fn grouped<K: Ord>(parts: Vec<Part>, key: impl Fn(&Part) -> K) -> BTreeMap<K, Parts> {
    let mut groups = BTreeMap::<K, Parts>::new();
    parts.into_iter().for_each(|part| groups.entry(key(&part)).or_default().push(part));
    groups
}

/// One log for each unit, and for each file with its rotations: `messages`, `messages.1`, `messages-20250301`.
pub fn of_node(parts: Vec<Part>) -> Vec<Parts> {
    let unrotated = |part: &Part| {
        part.file
            .trim_end_matches(".gz")
            .trim_end_matches(|last: char| last.is_ascii_digit() || ".-".contains(last))
            .to_owned()
    };
    let mut logs: Vec<_> = grouped(parts, |part| (part.writer.unit.clone(), unrotated(part))).into_values().collect();
    logs.iter_mut().for_each(|log| log.sort_by_cached_key(Part::began));
    logs
}

pub fn of_pods(
    parts: Vec<Part>,
    world: &World,
    target: &Target,
    query: &Query,
    printer: &mut Printer<'_>,
) -> Result<Vec<Parts>, Error> {
    let pods = grouped(parts, |part| world.resolve(&part.writer.pod));
    let homes: BTreeSet<_> = pods.keys().map(|pod| &pod.namespace).filter(|home| !home.is_empty()).collect();
    if homes.len() > 1 && !matches!(target, Target::Labelled(_)) {
        let homes = list(&homes.into_iter().collect::<Vec<_>>());
        return Err(Error::new(format!("that name is in several namespaces: {homes}. Choose one with --namespace.")));
    }
    let (mut logs, mut passed_over) = (Vec::new(), BTreeSet::new());
    for (key, parts) in pods {
        let pod = world.find(&key);
        let of_run = |(name, parts): (Name, Parts)| Some((one_run(parts, restarts(pod, &name), query.previous)?, name));
        let mut containers: Vec<_> =
            grouped(parts, |part| part.writer.container.clone()).into_iter().filter_map(of_run).collect();
        containers.sort_by_key(|(parts, name)| (parts.iter().all(|part| part.text.is_empty()), rank(pod, name)));
        let only = pod
            .and_then(Object::pod_spec)
            .filter(|spec| spec.containers.len() == 1)
            .map(|spec| &spec.containers[0].name);
        for (index, (parts, name)) in containers.into_iter().enumerate() {
            let is_asked_for =
                |asked: &String| name == *asked || (name.is_empty() && only.is_some_and(|only| only == asked));
            if query.container.as_ref().map_or(index == 0 || query.all_containers, is_asked_for) {
                logs.push(parts);
            } else {
                passed_over.insert(if name.is_empty() { "one that is not named".into() } else { name });
            }
        }
    }
    let others = list(&passed_over.iter().collect::<Vec<_>>());
    match (logs.first(), &query.container) {
        (None, Some(asked)) if !passed_over.is_empty() => {
            return Err(Error::new(format!("no such log of container {asked} was collected, only of: {others}.")));
        }
        (Some(first), None) if !passed_over.is_empty() => {
            printer.note(format!(
                "Defaulted to container {}. There are also logs of: {others}.",
                first[0].writer.container
            ));
        }
        _ => {}
    }
    Ok(logs)
}

fn restarts(pod: Option<&Object>, container: &str) -> Option<i64> {
    Some(pod?.pod()?.statuses.iter().find(|status| status.name == container)?.restarts)
}

/// The annotated default comes first, then the order of the spec, then the init containers.
fn rank(pod: Option<&Object>, container: &str) -> (bool, bool, Option<usize>) {
    let default = pod.and_then(|pod| pod.annotation("default-container").or(pod.annotation("default-logs-container")));
    let is_init = pod
        .and_then(Object::pod)
        .is_some_and(|pod| pod.statuses.iter().any(|each| each.is_init && each.name == container));
    let place =
        pod.and_then(Object::pod_spec).and_then(|spec| spec.containers.iter().position(|each| each.name == container));
    (default.is_none_or(|default| **default != *container), is_init, place)
}

/// A container's current or previous run, with the rotated parts that belong to it.
fn one_run(parts: Parts, restarts: Option<i64>, is_previous: bool) -> Option<Parts> {
    let numbered = |is_rotated| {
        parts.iter().filter(|part| (part.run == Run::Rotated) == is_rotated).filter_map(Part::restarts).max()
    };
    let newest = numbered(false).or(restarts.max(numbered(true)));
    let is_of_run = |part: &Part| match part.restarts().zip(newest) {
        Some((own, newest)) => own == newest - i64::from(is_previous),
        None => (part.run == Run::Previous) == is_previous,
    };
    let (mut rotated, copies): (Parts, Parts) =
        parts.into_iter().filter(is_of_run).partition(|part| part.run == Run::Rotated);
    rotated.sort_by_cached_key(Part::began);
    // A collector may save one log twice, as `previous.log` and `previous.insecure.log`.
    let size = |part: &Part| {
        (
            part.sections.is_empty().then(|| part.text.len()),
            part.sections.iter().map(|lines| lines.end() - lines.start()).sum::<u64>(),
        )
    };
    rotated.extend(copies.into_iter().max_by_key(size).filter(|part| !is_previous || !part.text.is_empty()));
    Some(rotated).filter(|parts| !parts.is_empty())
}
