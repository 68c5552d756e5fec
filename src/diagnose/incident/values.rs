//! The names and numbers that fill the holes of a rule's texts.

use super::Describer;
use crate::judge::Judged;
use crate::model::Object;
use crate::rules::Values;

impl Describer<'_, '_, '_> {
    /// Its holes, then those of the same object's other hypotheses, then what the world knows of the subject.
    pub(super) fn values(self, judged: &Judged<'_, '_>) -> Values {
        let (root, world) = (&judged.hypothesis, self.world);
        let mut values = root.values.clone();
        let is_same = |other: &&Judged<'_, '_>| {
            other.family.is_none() || judged.family.is_none() || other.may_share_family(judged)
        };
        self.own().filter(is_same).for_each(|other| values.add_missing(&other.hypothesis.values));
        values.set("container", root.container.clone());
        values.set("node", root.node.clone().unwrap_or_default());
        values.set("count", root.seen.count.to_string());
        if let Some(subject) = &root.subject {
            values.set("subject", subject.to_string());
            let workload = world.workload_of(subject);
            values.set("workload", workload.to_string());
            let is_first = world.find(&workload).and_then(Object::revision) == Some(1);
            if matches!(workload.kind.as_str(), "Deployment" | "StatefulSet" | "DaemonSet") && !is_first {
                values.set("rollout", workload.to_string());
            }
            values.set("namespace", subject.namespace.clone());
            // The control plane's own pods do not go through a Service.
            let is_a_client = judged.signal.is_some_and(|signal| signal.is_in_a_programs_words())
                && subject.kind == "Pod"
                && !subject.name.starts_with("kube-");
            values.set(
                "caller",
                if is_a_client && !subject.name.is_empty() { subject.to_string() } else { String::new() },
            );
            for (kind, hole) in [("Pod", "pod"), ("PersistentVolumeClaim", "claim"), ("ClusterOperator", "operator")] {
                values.set(hole, if subject.kind == kind { subject.name.as_str() } else { "" });
            }
            let containers = world
                .find(subject)
                .and_then(|object| object.pod_spec())
                .map(|spec| spec.containers.as_slice())
                .unwrap_or_default();
            let container = containers.iter().find(|each| each.name == root.container || containers.len() == 1);
            values.set("image", container.and_then(|container| container.image.as_deref()).unwrap_or_default());
        }
        values
    }
}
