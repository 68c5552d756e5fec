//! Each object's state at the capture: its own health, read together with its age, its successors and its operator.

use super::Graph;
use crate::model::kinds::{ContainerStatus, Pod, StateKind};
use crate::model::{Condition, Harm, Health, Key, Object, Stage, World};
use crate::thresholds::*;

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
            Health::Harmed(harm) => self.routine.get(&object.key).copied().unwrap_or(State::Harmed(harm)),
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
