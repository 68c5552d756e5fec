//! Pod templates: the revisions of a workload, and how two templates differ.

use crate::cite::Quote;
use crate::model::kinds::{Container, PodSpec};
use crate::model::{Cited, Key, Object, World};
use crate::prose::some_of;

const MOST_VARIABLES_NAMED: usize = 3;

pub struct ImageChange<'w> {
    pub old: &'w Cited,
    pub new: &'w Cited,
}

/// The ReplicaSets of a Deployment, or the controllers of a DeploymentConfig, by rising revision.
pub fn revisions<'w>(world: &'w World, workload: &Key) -> Vec<&'w Object> {
    let kind = if workload.kind == "DeploymentConfig" { "ReplicationController" } else { "ReplicaSet" };
    let sets = world.all_in(kind, &workload.namespace);
    // Sorted by name, and each is named after its owner.
    let named = sets[sets.partition_point(|set| set.key.name < workload.name)..].iter();
    let named = named.take_while(|set| set.key.name.starts_with(workload.name.as_str()));
    let mut owned: Vec<_> = named.filter(|set| world.owner_of(&set.key).as_ref() == Some(workload)).collect();
    owned.sort_by_key(|set| (set.revision(), world.age(set.created).map(|age| -age)));
    owned
}

pub fn image_changes<'w>(old: &'w PodSpec, new: &'w PodSpec) -> impl Iterator<Item = ImageChange<'w>> {
    pairs(old, new)
        .filter_map(|(old, new)| Some(ImageChange { old: old.image.as_ref()?, new: new.image.as_ref()? }))
        .filter(|change| change.old.value != change.new.value)
}

/// What differs besides images, with a line of the new template where there is one. Both must be of one form.
/// Variables are only named, because their values may be secret.
pub fn other_changes<'w>(old: &'w PodSpec, new: &'w PodSpec) -> Vec<(String, Option<&'w Quote>)> {
    let mut changes = Vec::new();
    for (from, to, verb) in [(old, new, "added"), (new, old, "removed")] {
        let lone =
            to.containers.iter().filter(|each| !from.containers.is_empty() && from.container(&each.name).is_none());
        changes.extend(lone.map(|each| (format!("container {} {verb}", each.name), None)));
    }
    for (old, new) in pairs(old, new) {
        changes.extend(container_changes(old, new));
    }
    let selector = |spec: &'w PodSpec| spec.node_selector.as_ref();
    if selector(old).map(|said| &said.value) != selector(new).map(|said| &said.value) {
        changes.push(("node selector changed".into(), selector(new).map(|said| &said.quote)));
    }
    changes
}

fn container_changes<'w>(old: &'w Container, new: &'w Container) -> Vec<(String, Option<&'w Quote>)> {
    let mut changes = Vec::new();
    let limit = |container: &'w Container| container.memory_limit.as_deref().unwrap_or("none");
    if limit(old) != limit(new) {
        let quote = new.memory_limit.as_ref().map(|limit| &limit.quote);
        changes.push((format!("memory limit {} → {}", limit(old), limit(new)), quote));
    } else if old.requests != new.requests {
        changes.push(("resource requests changed".into(), None));
    }
    let words = |container: &'w Container| container.words.iter().map(|word| &word.value);
    if words(old).ne(words(new)) {
        changes.push(("command changed".into(), new.words.first().map(|word| &word.quote)));
    }
    let value = |container: &'w Container, name: &str| {
        container.env.iter().find(|(each, _)| each == name).map(|(_, value)| &value.value)
    };
    let names = old.env.iter().chain(&new.env).map(|(name, _)| name);
    let mut names: Vec<_> = names.filter(|name| value(old, name) != value(new, name)).collect();
    names.sort();
    names.dedup();
    if !names.is_empty() {
        changes.push((format!("variable {} changed", some_of(&names, MOST_VARIABLES_NAMED)), None));
    }
    for purpose in ["liveness", "readiness", "startup"] {
        let words = |container: &Container| container.probe(purpose).map(|probe| probe.quote.plain());
        if words(old) != words(new) {
            changes.push((format!("{purpose} probe changed"), new.probe(purpose).map(|probe| &probe.quote)));
        }
    }
    changes
}

/// In words, how one revision's template differs from another's.
pub fn describe_changes(old: &Object, new: &Object) -> Vec<String> {
    let Some((before, after)) = old.pod_spec().zip(new.pod_spec()) else { return Vec::new() };
    let images = image_changes(before, after).map(|change| format!("image {} → {}", &**change.old, &**change.new));
    let others = if old.form == new.form { other_changes(before, after) } else { Vec::new() };
    images.chain(others.into_iter().map(|(text, _)| text)).collect()
}

fn pairs<'w>(old: &'w PodSpec, new: &'w PodSpec) -> impl Iterator<Item = (&'w Container, &'w Container)> {
    new.containers.iter().filter_map(|container| Some((old.container(&container.name)?, container)))
}
