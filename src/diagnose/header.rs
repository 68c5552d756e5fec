//! What the input says about the cluster as a whole.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::cite::shorten;
use crate::model::{CaptureSource, Key, Object, World};
use crate::time::{When, rfc3339, show_duration};
use crate::wire::{Cluster, Coverage, FileNote, Outcome};

pub fn cluster(world: &World, coverage: &Coverage) -> Cluster {
    let nodes = || world.all("Node").filter(|node| !node.key.name.is_empty());
    let is_ready = |node: &&Object| node.condition("Ready").is_some_and(|ready| ready.is_true());
    let has_nodes =
        nodes().next().is_some() && (nodes().any(|node| world.is_collected(node)) || world.has_listing("Node", ""));
    Cluster {
        version: openshift_version(world).or_else(|| kubernetes_version(world)),
        platform: platform(world),
        nodes: has_nodes.then(|| nodes().count() as u32),
        nodes_ready: has_nodes.then(|| nodes().filter(is_ready).count() as u32),
        captured_at: world.captured.and_then(|captured| rfc3339(captured.at)),
        captured_at_source: world.captured.map(|captured| match captured.source {
            CaptureSource::Given => "--captured-at".into(),
            CaptureSource::Recorded => "recorded in the bundle".into(),
            CaptureSource::Newest => "the newest time in the input".into(),
        }),
        captured_at_is_estimate: world.captured.is_some_and(|captured| captured.source == CaptureSource::Newest),
        upgrade: upgrade(world),
        layouts: world.layouts.iter().map(ToString::to_string).collect(),
        missing: has_nodes
            .then(|| unlisted_nodes(world))
            .flatten()
            .into_iter()
            .chain(missing(world, coverage))
            .collect(),
        hosts: hosts(world),
    }
}

fn openshift_version(world: &World) -> Option<String> {
    let cluster = world.all("ClusterVersion").next()?;
    let mut history = cluster.fields("status.history.version").zip(cluster.fields("status.history.state"));
    let completed = history.find(|(_, state)| &***state == "Completed").map(|(version, _)| version);
    Some(format!("OpenShift {}", &**completed.or(cluster.field("status.desired.version"))?))
}

fn kubernetes_version(world: &World) -> Option<String> {
    let server = world.all("VersionInfo").find_map(|info| info.all_fields().first()).map(|(_, version)| &**version);
    let kubelets = world
        .all("Node")
        .filter_map(Object::node)
        .map(|node| node.version.as_str())
        .filter(|version| !version.is_empty());
    Some(format!("Kubernetes {}", server.or(kubelets.max())?.trim_start_matches('v')))
}

fn platform(world: &World) -> Option<String> {
    let stated = world
        .all("Infrastructure")
        .find_map(|each| each.all_fields().first())
        .map(|(_, platform)| platform.value.as_str());
    let provider = world
        .all("Node")
        .filter_map(Object::node)
        .map(|node| node.provider.as_str())
        .find(|provider| !provider.is_empty());
    let name = stated.or(provider).filter(|&name| name != "None")?;
    let known =
        [("aws", "AWS"), ("azure", "Azure"), ("gce", "GCP"), ("vsphere", "VSphere"), ("openstack", "OpenStack")];
    Some(known.iter().find(|(scheme, _)| *scheme == name).map_or(name, |(_, shown)| shown).to_owned())
}

fn upgrade(world: &World) -> Option<String> {
    /// Trouble this soon after an installation or upgrade is most often part of it.
    const LATELY_SECONDS: i64 = 24 * 3600;
    let cluster = world.all("ClusterVersion").next()?;
    let ago = |path| Some(world.captured?.at - When::parse(cluster.field(path)?).instant()?).filter(|&age| age >= 0);
    let versions: Vec<_> = cluster.fields("status.history.version").map(|version| &**version).collect();
    let progressing = cluster.condition("Progressing").filter(|condition| condition.is_true());
    if progressing.is_none() && cluster.field("status.history.state").is_none_or(|state| &**state == "Completed") {
        let wanted = cluster.field("spec.desiredUpdate.version").filter(|wanted| versions.first() != Some(&&***wanted));
        if let Some(wanted) = wanted.filter(|_| !versions.is_empty()) {
            return Some(format!("to {} was asked for, and has not started", &**wanted));
        }
        let since = show_duration(ago("status.history.completionTime").filter(|&age| age < LATELY_SECONDS)?);
        return Some(match versions.get(1) {
            Some(before) => format!("from {before} finished {since} before the capture"),
            None => format!("none; the installation finished {since} before the capture"),
        });
    }
    let route = match versions[..] {
        [to, from, ..] => format!("from {from} to {to} under way"),
        [to] => format!("none; the installation of {to} is under way"),
        [] => "under way".into(),
    };
    let length = ago("status.history.startedTime").map(|age| format!(" for {}", show_duration(age)));
    let message = progressing.and_then(|condition| condition.message.as_ref());
    let message = message.map(|message| format!(": {}", shorten(&message.plain(), 160)));
    Some([Some(route), length, message].into_iter().flatten().collect())
}

/// Says that the count of nodes is too low, where it is or may be.
fn unlisted_nodes(world: &World) -> Option<String> {
    if world.has_listing("Node", "") {
        return None;
    }
    let of_pods = world.all("Pod").filter(|pod| !matches!(pod.phase(), "Failed" | "Succeeded"));
    let named: BTreeSet<_> = of_pods.filter_map(|pod| pod.pod_spec()?.node.as_deref()).collect();
    match named.into_iter().filter(|node| world.find(&Key::node(node)).is_none()).count() {
        0 => {
            world.all("Node").any(|node| node.is_damaged).then(|| "the rest of the node list, which is partial".into())
        }
        1 => Some("1 node that pods run on (the node list is partial)".into()),
        count => Some(format!("{count} nodes that pods run on (the node list is partial)")),
    }
}

fn missing(world: &World, coverage: &Coverage) -> Vec<String> {
    if world.layouts.is_empty() {
        return Vec::new();
    }
    let has = |kind| world.all(kind).next().is_some();
    let is_must_gather = world.layouts.contains(&"must-gather");
    let is_openshift = is_must_gather || world.layouts.contains(&"insights");
    let parts = [
        ("nodes", has("Node")),
        ("pods", has("Pod")),
        ("events", !world.events.is_empty()),
        ("container logs", world.logs.iter().any(|log| !log.writer.pod.name.is_empty())),
        ("cluster operators", !is_openshift || has("ClusterOperator")),
        ("node journals", !is_must_gather || world.logs.iter().any(|log| log.writer.pod.name.is_empty())),
        ("etcd's health", !is_must_gather || has("EtcdEndpointHealth")),
        ("whatever followed the point where it was cut short", !coverage.files.iter().any(is_cut_short)),
    ];
    parts.into_iter().filter(|(_, is_there)| !is_there).map(|(part, _)| part.to_owned()).collect()
}

fn is_cut_short(note: &FileNote) -> bool {
    note.outcome == Outcome::Cut && note.reason.contains("cut short")
}

fn hosts(world: &World) -> Vec<String> {
    let nodes = world.all("Node").map(|node| node.key.name.as_str());
    let of_pods = world.all("Pod").filter_map(|pod| pod.pod_spec()?.node.as_deref());
    let of_events = world
        .events
        .iter()
        .map(|event| if event.subject.kind == "Node" { event.subject.name.as_str() } else { event.host.as_str() });
    let of_logs = world
        .logs
        .iter()
        .flat_map(|log| log.entries.iter().map(|entry| entry.host.as_str()).chain([log.writer.node.as_str()]));
    let of_prompts = world
        .hosts
        .iter()
        .filter_map(|record| record.host.as_deref())
        .chain(world.loose_messages.iter().map(|message| message.host.as_str()));
    let named = nodes.chain(of_pods).chain(of_events).chain(of_logs).chain(of_prompts).filter(|host| !host.is_empty());
    let mut hosts: BTreeSet<String> = named.collect::<FxHashSet<_>>().into_iter().map(str::to_owned).collect();
    hosts.extend(
        world
            .events
            .iter()
            .filter(|event| !world.is_in_bundle(&event.quote))
            .filter_map(|event| Some(event.assignment()?.1.into())),
    );
    hosts.into_iter().collect()
}
