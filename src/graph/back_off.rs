//! Pods that the kubelet keeps restarting, where only its events or its log say so.

use crate::cite::Quote;
use crate::model::kinds::{ContainerStatus, StateKind};
use crate::model::{Health, Key, Object, World};
use crate::rules::words::says;
use crate::thresholds::*;

pub fn is_back_off(text: &str) -> bool {
    text.contains("estarting") && says(text, "back-off")
}

/// The pod that a line of the kubelet is about: `pod="shop/web-0"`, or before 1.21 `web-0_shop(uid)`.
pub fn logged_pod(message: &str) -> Option<Key> {
    let structured = || message.rsplit_once(" pod=\"")?.1.split_once('"')?.0.split_once('/');
    let older = || {
        let mut words = message.split([' ', '"', '=', '\\']).filter_map(|word| word.split_once('('));
        let (name, namespace) =
            words.find(|(_, uid)| uid.find(')').is_some_and(|length| length >= 32))?.0.split_once('_')?;
        Some((namespace, name))
    };
    let in_json = || {
        let (name, rest) = message.split_once("\"pod\":{\"name\":\"")?.1.split_once("\",\"namespace\":\"")?;
        Some((rest.split('"').next()?, name))
    };
    let of_a_volume = || Some(("", message.split_once(" (UID: ")?.0.rsplit_once(" pod ")?.1.trim_matches(['\\', '"'])));
    structured()
        .or_else(older)
        .or_else(in_json)
        .or_else(of_a_volume)
        .map(|(namespace, name)| Key::new("Pod", namespace, name))
}

pub(super) fn backing_off(world: &World) -> Vec<(Key, &Quote)> {
    const MOST: usize = 200;
    let events = world.events.iter().filter(|event| event.reason == "BackOff" && is_back_off(&event.quote.text));
    let events = events.filter(|event| !world.is_in_bundle(&event.quote) || !world.is_older(event.last, EVENT_RETRY));
    let journals = world.logs.iter().filter(|log| log.writer.pod.name.is_empty());
    let lines = journals.flat_map(|log| {
        let closing =
            log.entries.iter().rev().filter(|entry| world.silence(log, entry).is_none_or(|gap| gap <= LOG_RETRY));
        closing
            .filter(|entry| is_back_off(entry.message()))
            .filter_map(|entry| Some((logged_pod(entry.message())?, &entry.quote)))
    });
    let mut pods: Vec<_> = events.map(|event| (event.subject.clone(), &event.quote)).chain(lines).collect();
    pods.sort_by(|left, right| left.0.cmp(&right.0));
    pods.dedup_by(|left, right| left.0 == right.0);
    pods.retain(|(key, back_off)| match world.find(key) {
        Some(pod) => matches!(pod.health, Health::Unknown) && !has_settled(world, pod, back_off),
        None => !world.has_listing("Pod", &key.namespace),
    });
    pods.truncate(MOST);
    pods
}

/// It runs again, for some time or after only the first of the back-offs.
fn has_settled(world: &World, pod: &Object, back_off: &Quote) -> bool {
    let has_run = |status: &ContainerStatus| {
        let now = status.state.as_ref().filter(|_| status.is(StateKind::Running));
        now.is_some_and(|now| world.is_older(now.started, PROBE_WARM_UP) || says(&back_off.text, "first-back-offs"))
    };
    pod.pod().is_some_and(|pod| {
        !pod.statuses.is_empty() && pod.statuses.iter().all(|status| status.is_init || has_run(status))
    })
}
