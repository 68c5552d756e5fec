//! Harm that is routine: an object that is starting, in a rollout, or left over.

use rustc_hash::FxHashMap;

use super::{State, operators};
use crate::model::kinds::{ContainerStatus, StateKind, Workload};
use crate::model::{Condition, Key, Object, Stage, World, stem};
use crate::thresholds::*;
use crate::time::When;

pub(super) fn states(world: &World) -> FxHashMap<&Key, State<'_>> {
    let harmed = world.objects.iter().filter_map(|object| Some((object, object.health.harm()?)));
    let mut successors = Successors::default();
    if harmed.clone().any(|(object, _)| has_failed(object)) {
        for object in world.all("Pod").chain(world.all("Job")).filter(|each| each.created.is_known()) {
            let kept = successors.entry(lineage(world, object)).or_insert(object);
            if kept.created.is_before(object.created) {
                *kept = object;
            }
        }
    }
    let state = |(object, harm)| match () {
        _ if is_left_over(world, object, &successors)
            || is_superseded(world, object)
            || is_overruled(world, object) =>
        {
            Some(State::LeftOver)
        }
        _ if is_rolling(world, object) => Some(State::Rolling),
        _ => is_starting(world, object).then_some(State::Starting(harm)),
    };
    harmed.filter_map(|each| Some((&each.0.key, state(each)?))).collect()
}

/// The youngest of each line of pods or Jobs.
type Successors<'w> = FxHashMap<(&'w str, &'w str, &'w str), &'w Object>;

fn lineage<'w>(world: &'w World, object: &'w Object) -> (&'w str, &'w str, &'w str) {
    let job = object.owner.as_ref().and_then(|owner| world.find(owner)).filter(|owner| owner.key.kind == "Job");
    let schedule = job.unwrap_or(object).owner.as_ref().filter(|owner| owner.kind == "CronJob");
    (&object.key.namespace, &object.key.kind, schedule.map_or(stem(&object.key.name), |owner| &owner.name))
}

/// For good: nothing will start it again.
fn has_failed(object: &Object) -> bool {
    let row = object.pod().and_then(|pod| pod.row.as_ref());
    object.phase() == "Failed"
        || object.condition("Failed").is_some_and(Condition::is_true)
        || row.is_some_and(|row| matches!(&*row.status, "Evicted" | "Error") && row.restarts == 0)
}

fn has_completed(object: &Object) -> bool {
    object.phase() == "Succeeded"
        || object.condition("Complete").is_some_and(Condition::is_true)
        || object.pod().and_then(|pod| pod.row.as_ref()).is_some_and(|row| &*row.status == "Completed")
}

fn is_left_over(world: &World, object: &Object, successors: &Successors<'_>) -> bool {
    let is_run = matches!(object.key.kind.as_str(), "Pod" | "Job" | "Build");
    if !is_run || !has_failed(object) {
        return world.replaced.contains(&object.key);
    }
    let (is_collected, owner) = (world.is_collected(object), object.owner.as_ref().and_then(|owner| world.find(owner)));
    let successor = successors.get(&lineage(world, object));
    let successor =
        successor.filter(|successor| successor.health.is_healthy() && object.created.is_before(successor.created));
    // One pod of a parallel Job may succeed after another has failed it.
    let successor = successor
        .filter(|successor| successor.owner != object.owner || owner.is_none_or(|owner| owner.health.harm().is_none()));
    let node = world.node_of(&object.key).and_then(|name| world.node_called(&name));
    let is_replaced = successor.is_some_and(|successor| {
        is_collected || has_completed(successor) || world.is_older(successor.created, OLD_FAILURE)
    });
    let is_scheduled = world.workload_of(&object.key).kind == "CronJob";
    let ended = object.newest_instant().map(When::At).unwrap_or_default();
    let is_history = world.is_older(ended, if is_scheduled { OLD_SCHEDULED_FAILURE } else { OLD_FAILURE });
    let is_done_without = owner.is_some_and(|owner| owner.workload().is_some() && owner.health.is_healthy());
    world.replaced.contains(&object.key)
        || node.is_none_or(|node| node.health.harm().is_none())
            && (is_replaced || is_collected && (is_history || is_done_without || is_operator_well(world, &object.key)))
}

/// An old ReplicaSet keeps asking for its refused pods until those of the new one are ready.
fn is_superseded(world: &World, object: &Object) -> bool {
    let is_refused =
        object.key.kind == "ReplicaSet" && object.condition("ReplicaFailure").is_some_and(Condition::is_true);
    let has_its_pods =
        |set: &Workload| set.desired().is_some_and(|desired| desired > 0 && set.created >= Some(desired));
    let is_newer = |other: &Object| {
        other.owner == object.owner
            && other.revision() > object.revision()
            && other.workload().is_some_and(has_its_pods)
    };
    is_refused && object.revision().is_some() && world.near(&object.key).iter().any(is_newer)
}

/// An operator's own resources have dozens of conditions. The operator weighs them, and has found itself well.
fn is_overruled(world: &World, object: &Object) -> bool {
    let key = &object.key;
    let subscriptions = || world.all_in("Subscription", &key.namespace).iter();
    let is_its_plan =
        |each: &Object| each.field("status.installPlanRef.name").is_some_and(|name| name.value == key.name);
    match key.kind.as_str() {
        "InstallPlan" => subscriptions().next().is_some() && !subscriptions().any(is_its_plan),
        "MachineConfigPool" | "APIService" => false,
        _ => key.namespace.is_empty() && is_operator_well(world, key),
    }
}

fn is_operator_well(world: &World, key: &Key) -> bool {
    let operator = operators::owner(world, key).and_then(|name| world.find(&operators::key(name)));
    operator.is_some_and(|operator| operator.health.is_healthy())
}

fn is_starting(world: &World, object: &Object) -> bool {
    let is_younger = |seconds| {
        world
            .age(object.created.or(object.pod().map_or(When::Unknown, |pod| pod.started)))
            .is_some_and(|age| age < seconds)
    };
    if object.claim().is_some() {
        let is_idle = |reason: &str| matches!(reason, "WaitForFirstConsumer" | "WaitForPodScheduled");
        let mut events = world.events_of(&object.key).peekable();
        return events.peek().is_some() && events.all(|event| is_idle(&event.reason));
    }
    match object.pod() {
        _ if !world.is_collected(object) || has_failed(object) => false,
        Some(pod) => {
            let is_waiting = object
                .health
                .harm()
                .is_some_and(|harm| matches!(harm.stage, Stage::Schedule | Stage::Mount | Stage::Ready));
            let has_just_started =
                || pod.statuses.iter().filter(|status| !status.is_ready()).all(|status| is_warming_up(world, status));
            is_waiting
                && (is_younger(POD_START) && pod.restarts() == 0 || !pod.statuses.is_empty() && has_just_started())
        }
        None if object.workload().is_some() => {
            let mut harmed =
                world.pods_of(&world.workload_of(&object.key)).filter(|pod| pod.health.harm().is_some()).peekable();
            harmed.peek().is_some() && harmed.all(|pod| is_starting(world, pod) || is_rolling(world, pod))
        }
        None => is_younger(if object.key.kind == "ClusterServiceVersion" { OPERATOR_INSTALL } else { POD_START }),
    }
}

/// It has just started, and not after a short run.
fn is_warming_up(world: &World, status: &ContainerStatus) -> bool {
    let running = status.state.as_ref().filter(|_| status.is(StateKind::Running));
    running.and_then(|state| world.age(state.started)).is_some_and(|age| age < PROBE_WARM_UP)
        && status
            .last_state
            .as_ref()
            .map_or(status.restarts == 0, |last| last.lasted() > Some(STEADY_RUN) && last.reason() != "OOMKilled")
}

/// A new pod may need the place of an old one that is shutting down.
fn is_rolling(world: &World, pod: &Object) -> bool {
    let is_leaving =
        |pod: &Object| pod.deleting.as_ref().is_some_and(|deleting| !world.is_older(deleting.value, DELETION));
    let is_next = || {
        pod.health.harm().is_some_and(|harm| harm.stage == Stage::Schedule)
            && !world.is_older(pod.created, ROLLOUT_STEP)
            && world.pods_of(&world.workload_of(&pod.key)).any(is_leaving)
    };
    pod.pod().is_some() && world.is_collected(pod) && (is_leaving(pod) || is_next())
}
