//! One object's story, as answers to the questions that people ask of it.

mod changes;
mod count;
mod owner;
mod removal;
mod restarts;
mod rollout;
mod scale_down;
mod service;

use super::state::{inferred, is_active, is_finished, is_ready, is_terminating, pods, seen, state};
use super::{Focus, involved, timeline};
use crate::Report;
use crate::diagnose::object_name;
use crate::model::{Cited, Key, Object, World};
use crate::rules::wording::in_namespace;
use crate::wire::{Answer, Fact, Question, Story};
pub use removal::pod_named_by;

/// The kinds whose pods are counted by `spec.replicas`.
const SCALABLE: [&str; 5] = ["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "DeploymentConfig"];

/// The object that was asked about, and its nearest relatives.
struct Subject<'w> {
    world: &'w World,
    key: &'w Key,
    object: Option<&'w Object>,
    /// The key itself if nothing owns it.
    workload: Key,
    controller: Option<&'w Object>,
    /// The workload's, in any state.
    pods: Vec<&'w Object>,
    incidents: &'w [crate::Incident],
}

pub fn why(world: &World, mut report: Report, key: &Key, focus: Focus) -> Story {
    let workload = world.workload_of(key);
    let is_part =
        |other: Key| world.lineage(&other).any(|each| each == *key) || (key.kind == "Node" && other.may_be(key));
    report.incidents.retain(|incident| involved(incident).any(is_part));
    for incident in report.incidents.iter_mut().filter(|incident| tells_of_another(incident, key)) {
        incident.summary = format!("{key} suffers from the same as another: {}", incident.summary);
    }
    let subject = Subject {
        world,
        key,
        object: world.find(key),
        controller: world.find(&workload).filter(|object| object.workload().is_some()),
        pods: world.pods_of(&workload).collect(),
        workload,
        incidents: &report.incidents,
    };
    let questions = [
        removal::answer,
        changes::answer,
        restarts::answer,
        owner::answer,
        count::answer,
        rollout::answer,
        service::answer,
        scale_down::answer,
    ];
    Story {
        schema_version: report.schema_version,
        object: object_name(key),
        state: state(world, key),
        answers: questions.iter().filter_map(|answer| answer(&subject)).collect(),
        timeline: timeline::Entries::new(world, &report.incidents, &Focus { object: Some(key.clone()), ..focus })
            .most_telling(usize::MAX),
        incidents: report.incidents,
        cluster: report.cluster,
        coverage: report.coverage,
    }
}

/// An incident's sentence names one of the objects that it affects, which need not be this one.
fn tells_of_another(incident: &crate::Incident, key: &Key) -> bool {
    let words = || incident.summary.split([' ', ',', ':']).map(|word| word.trim_end_matches('.'));
    let is_named = |key: &Key| words().any(|word| word == key.to_string() || key.kind == "Node" && word == key.name);
    !is_named(key) && involved(incident).any(|other| other.kind == key.kind && is_named(&other))
}

impl Subject<'_> {
    fn is_scalable(&self) -> bool {
        SCALABLE.contains(&self.workload.kind.as_str())
    }

    fn runs_pods(&self) -> bool {
        self.is_scalable() || matches!(self.workload.kind.as_str(), "Pod" | "DaemonSet" | "Job" | "CronJob")
    }

    /// Only then is there a reason to stop it or to move it.
    fn is_failing(&self) -> bool {
        let pods = self.pods.iter().copied().filter(|pod| self.key.kind != "Pod" && is_active(pod));
        self.object.into_iter().chain(pods).any(|object| object.health.harm().is_some())
    }

    /// The pods that a controller counts.
    fn active_pods(&self) -> Vec<&Object> {
        self.pods.iter().copied().filter(|pod| is_active(pod)).collect()
    }

    /// The workload's autoscalers, each with its words that name the workload.
    fn autoscalers(&self) -> impl Iterator<Item = (&Object, &Cited)> {
        self.world.all("HorizontalPodAutoscaler").filter_map(|object| {
            let autoscaler = object.autoscaler()?;
            let named = autoscaler.target.as_ref()?;
            object.key.beside(&autoscaler.target_kind, named).may_be(&self.workload).then_some((object, named))
        })
    }

    fn has_all_pods(&self) -> bool {
        self.world.has_listing("Pod", &self.key.namespace)
            || self.controller.and_then(|each| each.workload()?.created) == Some(self.active_pods().len() as i64)
    }

    /// The command that saves some kinds from the subject's namespace.
    fn get(&self, kinds: &str) -> String {
        format!("kubectl get {kinds}{} -o yaml", in_namespace(self.key))
    }
}

impl Answer {
    fn new(question: Question, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { question, known: true, text, facts: vec![], advice: vec![], assumptions: vec![], ask_for: vec![] }
    }

    fn unknown(question: Question, text: impl Into<String>, command: String) -> Self {
        Self { known: false, ask_for: vec![command], ..Self::new(question, text) }
    }

    fn with(mut self, facts: impl IntoIterator<Item = Fact>) -> Self {
        self.facts.extend(facts);
        self
    }

    fn advising(mut self, advice: impl Into<String>) -> Self {
        self.advice.push(advice.into());
        self
    }
}
