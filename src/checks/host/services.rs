//! Node services that systemd shows stopped, failed or restarting.

use super::Machine;
use super::kubelet_start::{START_FAILURES, kubelet_failure};
use crate::checks::Hypothesis;
use crate::model::host::runtime_named;
use crate::model::{HostRecord, Stage};
use crate::parse::host::{HostData, Runtime, Unit, UnitState};
use crate::rules::Role;

const RUNTIME_DOWN: &str = "node.runtime-down";
const RUNTIME_UNITS: [&str; 5] = ["containerd", "crio", "cri-o", "docker", "cri-docker"];

pub fn check(machine: &Machine<'_, '_>) -> Vec<Hypothesis<'static>> {
    let mut found: Vec<_> = runtime(machine).into_iter().collect();
    for (unit, record) in down_units(machine) {
        let (cause, effect) = match component(unit) {
            "kubelet" if unit.state == UnitState::Stopped => {
                ("node.unreachable", "the node stops reporting and starts no pods")
            }
            "kubelet" => {
                found.push(exiting_kubelet(machine, unit, record));
                continue;
            }
            // Left over where the component now runs as a pod.
            _ if !unit.is_enabled && unit.state == UnitState::Stopped => continue,
            "kube-proxy" => ("network.kube-proxy-down", "Service rules on the node are no longer kept up"),
            "kube-scheduler" => ("scheduling.no-scheduler", "new pods are given no node"),
            "kube-apiserver" => ("control-plane.apiserver-unreachable", "nothing serves the API there"),
            "etcd" => ("control-plane.etcd-member-down", "the API server loses this member of its store"),
            _ => continue,
        };
        // A node that reports Ready has a kubelet, perhaps inside k3s or RKE2.
        if unit.is_enabled || !machine.object.is_some_and(|node| node.health.is_healthy()) {
            // The pods that wait for the default scheduler are in this group too.
            found.push(stopped(machine, cause, unit, record).inferred(effect).grouped("default"));
        }
    }
    found
}

/// Distributions run the kubelet inside a unit of their own.
fn component(unit: &Unit) -> &str {
    match unit.name.as_str() {
        "atomic-openshift-node" | "origin-node" | "snap.microk8s.daemon-kubelet" => "kubelet",
        name => name,
    }
}

/// A unit that is also seen running is left out: the input shows it before and after a restart.
fn down_units<'w>(machine: &Machine<'_, 'w>) -> Vec<(&'w Unit, &'w HostRecord)> {
    let mut units: Vec<_> = machine.host.units().collect();
    units.sort_by_key(|(unit, _)| (&unit.name, unit.state != UnitState::Running));
    units.dedup_by_key(|(unit, _)| &unit.name);
    units.retain(|(unit, _)| matches!(unit.state, UnitState::Stopped | UnitState::Failed | UnitState::Restarting));
    units
}

fn describe(machine: &Machine<'_, '_>, unit: &Unit) -> String {
    let state = match unit.state {
        UnitState::Failed => "has failed",
        UnitState::Restarting => "keeps exiting",
        _ => "is stopped",
    };
    let since = unit.since.as_ref().filter(|_| unit.state != UnitState::Restarting);
    let details: Vec<_> = unit.result.iter().chain(since).map(String::as_str).collect();
    let details = if details.is_empty() { String::new() } else { format!(" ({})", details.join(", ")) };
    format!("The {} service{} {state}{details}.", unit.name, machine.on_node())
}

fn stopped(machine: &Machine<'_, '_>, cause: &'static str, unit: &Unit, record: &HostRecord) -> Hypothesis<'static> {
    let name = &unit.name;
    let fix = format!(
        "On {}, read why it stopped with `journalctl -u {name} -n 100`, then run `sudo systemctl enable --now {name}`.",
        machine.node.as_ref().map_or("the node", |node| &node.name)
    );
    machine.hypothesis(cause, &[record]).summary(describe(machine, unit)).fix(fix)
}

/// Its exit code is the same for every reason, so without a message nothing is claimed.
fn exiting_kubelet(machine: &Machine<'_, '_>, unit: &Unit, record: &HostRecord) -> Hypothesis<'static> {
    let hypothesis =
        Hypothesis::unexplained(machine.node.as_ref(), Stage::Node, describe(machine, unit), &START_FAILURES);
    let commands = ["journalctl -u kubelet -n 100 --no-pager", "systemctl cat kubelet", "swapon --show"];
    let commands = commands.map(|command| format!("{command} # on the node"));
    commands.into_iter().fold(hypothesis.quoting([&record.quote]), Hypothesis::asking)
}

fn runtime(machine: &Machine<'_, '_>) -> Option<Hypothesis<'static>> {
    let used = machine.host.runtime();
    let is_harmed = kubelet_failure(machine).is_some()
        || machine.harmed_nodes().next().is_some()
        || machine.has_lost(Role::Runtime);
    let is_needed = |runtime: Runtime, is_enabled: bool| match used {
        Some(Runtime::Docker) if runtime == Runtime::Containerd => !machine.host.runs("docker"),
        Some(used) => used == runtime,
        None => {
            let other_runs =
                RUNTIME_UNITS.iter().any(|name| machine.host.runs(name) && runtime_named(name) != Some(runtime));
            // Docker runs on containerd, so a running containerd does not show that Docker is unused.
            let may_be_used = !other_runs || runtime == Runtime::Docker && is_enabled && is_harmed;
            let is_ready = machine.object.is_some_and(|node| node.health.is_healthy());
            may_be_used && (is_harmed || is_enabled && !(is_ready && runtime == Runtime::Docker))
        }
    };
    let down = down_units(machine).into_iter().filter(|(unit, _)| {
        RUNTIME_UNITS.contains(&&*unit.name)
            && runtime_named(&unit.name).is_some_and(|runtime| is_needed(runtime, unit.is_enabled))
    });
    let unreachable = machine.host.records.iter().find(|record| matches!(record.says, HostData::DockerUnreachable {}));
    let (hypothesis, is_docker) = match (down.min_by_key(|(unit, _)| !unit.is_enabled), unreachable) {
        (Some((unit, record)), _) => (stopped(machine, RUNTIME_DOWN, unit, record), unit.name == "docker"),
        (None, Some(record)) if is_needed(Runtime::Docker, true) && !machine.host.runs("docker") => {
            let summary = format!("The Docker daemon{} does not answer.", machine.on_node());
            (machine.hypothesis(RUNTIME_DOWN, &[record]).summary(summary), true)
        }
        _ => return None,
    };
    let hypothesis = hypothesis.inferred("the kubelet can neither start nor watch containers");
    Some(hypothesis.assuming_if(is_docker && used.is_none(), "The kubelet's runtime is Docker."))
}
