//! Each object's state at the capture: its own health, read together with its age, its successors and its operator.

use rustc_hash::FxHashMap;

use super::{Graph, operators};
use crate::cite::Quote;
use crate::model::kinds::{ContainerStatus, Pod, StateKind};
use crate::model::{Condition, Harm, Health, Key, Object, Stage, World, stem};
use crate::rules::words::says;
use crate::thresholds::*;
use crate::time::When;

#[derive(Debug, Clone, Copy)]
pub enum State<'w> {
    Unknown,
    Healthy,
    /// Ready at this moment, between two restarts.
    Restarting,
    Harmed(&'w Harm),
    /// Too young to be ready, or not needed yet.
    Starting(&'w Harm),
    /// In a rollout: shutting down, or waiting for the pod that is.
    Rolling,
    /// It failed for good, and long ago or before another did its work.
    LeftOver,
}

impl<'w> Graph<'w> {
    pub fn state(&self, object: &'w Object) -> State<'w> {
        match &object.health {
            Health::Unknown => State::Unknown,
            Health::Harmed(harm) => self.excused.get(&object.key).copied().unwrap_or(State::Harmed(harm)),
            Health::Healthy(_) if is_restarting(self.world, object) => State::Restarting,
            Health::Healthy(_) => State::Healthy,
        }
    }

    pub fn state_of(&self, key: &Key) -> State<'w> {
        self.world.find(key).map_or(State::Unknown, |object| self.state(object))
    }

    pub fn down_node(&self, name: &str) -> Option<&'w Condition> {
        let at = self.down_nodes.binary_search_by(|(node, _)| node.key.name.as_str().cmp(name));
        at.ok().map(|at| self.down_nodes[at].1)
    }

    /// Whether a pod's container does not stay up or turn ready. An empty name stands for any container.
    pub fn is_failing(&self, key: &Key, container: &str) -> bool {
        let is_backing_off = || self.backing_off.iter().any(|(pod, _)| pod.may_be(key));
        let Some((object, pod)) = self.world.find(key).and_then(|object| Some((object, object.pod()?))) else {
            return is_backing_off();
        };
        let own = pod.statuses.iter().find(|status| status.name == container);
        let is_cut_off =
            || pod.spec.node.as_ref().and_then(|node| self.down_node(node)).is_some_and(|it| it.status == "Unknown");
        match self.state(object) {
            State::Restarting => own.is_none_or(|own| own.restarts > 0),
            State::Harmed(_) if own.is_some_and(|own| own.is_ready() || (own.is_init && own.has_completed())) => false,
            State::Harmed(harm) if harm.stage == Stage::Ready => !is_cut_off(),
            // A row such as `Init:0/1` does not say that the init container runs. Its log does.
            State::Harmed(harm) => {
                matches!(harm.stage, Stage::Start | Stage::Run)
                    || pod.row.as_ref().is_some_and(|row| row.status.contains('/'))
            }
            State::Unknown => is_backing_off(),
            _ => false,
        }
    }
}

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

fn is_restarting(world: &World, object: &Object) -> bool {
    let Some(pod) = object.pod().filter(|pod| pod.restarts() > 0 && object.phase() != "Succeeded") else {
        return false;
    };
    let mut restarted = pod.statuses.iter().filter(|status| !status.is_init && status.last_state.is_some());
    if world.is_collected(object) {
        return restarted.any(|status| {
            status.restarts >= RESTARTS_OF_A_LOOP
                && is_in_a_loop(world, status)
                && !restarted_with_its_node(world, pod, status)
        });
    }
    let printed = pod.row.as_ref().map(|row| row.last_restart).filter(|when| when.is_known());
    let starts = world.events_of(&object.key).filter(|event| event.reason == "Started" && event.count > 1);
    let ends = restarted.clone().filter_map(ContainerStatus::last_end).map(|end| end.finished);
    let last_restart = printed.or(starts.map(|event| event.last).min()).or(ends.max()).unwrap_or_default();
    let was_done = |status: &ContainerStatus| {
        status.last_end().is_some_and(|end| end.code() == Some(0) && end.lasted() >= Some(STEADY_RUN))
    };
    !world.is_older(last_restart, steady_seconds(pod))
        && (restarted.clone().next().is_none() || !restarted.all(was_done))
}

/// Its last run was short, and this one has not outlasted it. After a reboot the last run was long.
fn is_in_a_loop(world: &World, status: &ContainerStatus) -> bool {
    let (Some(now), Some(last)) = (&status.state, &status.last_state) else { return false };
    let lasted = last.lasted().filter(|&lasted| lasted < STEADY_RUN && last.reason() != "Unknown");
    match lasted {
        _ if last.reason() == "OOMKilled" => !world.is_older(now.started, STEADY_RUN),
        Some(lasted) => !world.is_older(now.started, 2 * lasted + KILL_DELAY),
        None => false,
    }
}

fn restarted_with_its_node(world: &World, pod: &Pod, status: &ContainerStatus) -> bool {
    let (Some(node), Some(now)) = (&pod.spec.node, &status.state) else { return false };
    let is_alike = |other: &ContainerStatus| {
        let gap = other.state.as_ref().and_then(|state| state.started.until(now.started));
        gap.is_some_and(|gap| gap.abs() <= NODE_START) && other.is(StateKind::Running)
    };
    let running = world.pods_on(node).filter(|other| other.phase() == "Running").filter_map(Object::pod);
    // A graceful shutdown has its pods replaced, and only those of DaemonSets restarted.
    let alike = running.clone().filter(|other| other.statuses.iter().any(is_alike));
    alike.clone().filter(|other| other.restarts() > 0).count() >= PODS_OF_A_REBOOT
        && 3 * alike.count() > 2 * running.count()
}

/// Memory that grows runs out after about the same time in each run.
fn steady_seconds(pod: &Pod) -> i64 {
    let ends = pod.statuses.iter().filter_map(|status| status.last_state.as_ref());
    let killed = ends.filter(|end| end.reason() == "OOMKilled" && pod.restarts() > 1);
    killed.filter_map(|end| end.lasted()).fold(STEADY_RUN, i64::max)
}

pub(super) fn excuses(world: &World) -> FxHashMap<&Key, State<'_>> {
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
    let excuse = |(object, harm)| match () {
        _ if is_left_over(world, object, &successors) || is_overruled(world, object) => Some(State::LeftOver),
        _ if is_rolling(world, object) => Some(State::Rolling),
        _ => is_starting(world, object).then_some(State::Starting(harm)),
    };
    harmed.filter_map(|each| Some((&each.0.key, excuse(each)?))).collect()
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
    let heir = successors.get(&lineage(world, object));
    let heir = heir.filter(|heir| heir.health.is_healthy() && object.created.is_before(heir.created));
    // One pod of a parallel Job may succeed after another has failed it.
    let heir =
        heir.filter(|heir| heir.owner != object.owner || owner.is_none_or(|owner| owner.health.harm().is_none()));
    let node = world.node_of(&object.key).and_then(|name| world.node_called(&name));
    let is_replaced =
        heir.is_some_and(|heir| is_collected || has_completed(heir) || world.is_older(heir.created, OLD_FAILURE));
    let is_scheduled = world.workload_of(&object.key).kind == "CronJob";
    let ended = object.newest_instant().map(When::At).unwrap_or_default();
    let is_history = world.is_older(ended, if is_scheduled { OLD_SCHEDULED_FAILURE } else { OLD_FAILURE });
    let is_done_without = owner.is_some_and(|owner| owner.workload().is_some() && owner.health.is_healthy());
    world.replaced.contains(&object.key)
        || node.is_none_or(|node| node.health.harm().is_none())
            && (is_replaced || is_collected && (is_history || is_done_without || is_operator_well(world, &object.key)))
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
