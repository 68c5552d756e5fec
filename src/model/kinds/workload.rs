//! Controllers, and the objects that bound them.

use super::PodSpec;
use crate::cite::Quote;
use crate::model::lower::{Cited, Field, Labels};
use crate::model::{Name, Selector};
use crate::parse::item::Form;
use crate::parse::quantity::quantity;

/// Counts are `None` where the form does not show them.
#[derive(Debug, Clone)]
pub struct Workload {
    pub desired: Option<Cited<i64>>,
    pub created: Option<i64>,
    pub ready: Option<i64>,
    pub updated: Option<i64>,
    pub updated_quote: Option<Quote>,
    pub paused: Option<Quote>,
    /// `RollingUpdate`, `Recreate` or `OnDelete`.
    pub strategy: Option<Cited>,
    pub max_surge: Option<Cited>,
    pub partition: Option<Cited<i64>>,
    /// The generation that the controller last saw, where that is not the latest.
    pub stale_generation: Option<Cited<i64>>,
    pub selector: Option<Cited<Selector>>,
    pub template_labels: Option<Labels>,
    pub template: PodSpec,
}

#[derive(Debug, Clone)]
pub struct Autoscaler {
    pub target_kind: Name,
    pub target: Option<Cited>,
    pub min: Option<Cited<i64>>,
    pub max: Option<i64>,
    /// The TARGETS cell, if it shows a metric without a value.
    pub unknown_metric: Option<Quote>,
    /// The same cell, if every metric has one.
    pub known_metrics: Option<Quote>,
}

#[derive(Debug, Clone)]
pub struct Quota {
    pub lines: Vec<QuotaLine>,
    /// It counts only the pods that are in all of these.
    pub scopes: Vec<Name>,
}

#[derive(Debug, Clone)]
pub struct QuotaLine {
    pub resource: Name,
    pub hard: f64,
    pub used: Cited<f64>,
}

impl Workload {
    pub fn lower(kind: &str, root: Field<'_>, form: Form) -> Self {
        let (spec, status) = (root.get("spec"), root.get("status"));
        // The API leaves a zero out. A client's dry run prints an empty status, for an object that was never created.
        let is_created = status.entries().next().is_some() || !root.at("metadata.creationTimestamp").node.is_null();
        let omitted = (form > Form::Describe && !status.node.is_null() && is_created).then_some(0);
        let count = |keys: &[&str]| keys.iter().find_map(|key| status.get(key).number()).or(omitted);
        let ready = count(&["readyReplicas", "availableReplicas", "numberReady", "numberAvailable", "succeeded"]);
        let desired = match kind {
            "DaemonSet" => status.get("desiredNumberScheduled"),
            "Job" => spec.get("completions"),
            _ => spec.get("replicas"),
        };
        let strategy = spec.get("strategy").or(spec.get("updateStrategy"));
        let observed = status.get("observedGeneration");
        let is_stale =
            observed.number().zip(root.at("metadata.generation").number()).is_some_and(|(seen, latest)| seen < latest);
        Self {
            desired: desired.cited_number(),
            created: count(&["replicas", "currentNumberScheduled"])
                .filter(|&created| ready.is_none_or(|ready| ready <= created)),
            ready: ready.or(root.at("printed.running").number().filter(|&running| running == 0)),
            updated: count(&["updatedReplicas", "updatedNumberScheduled"]),
            updated_quote: status
                .get("updatedReplicas")
                .or(status.get("updatedNumberScheduled"))
                .present()
                .map(Field::quote),
            paused: Some(spec.get("paused")).filter(|field| field.flag() == Some(true)).map(Field::quote),
            strategy: strategy.get("type").cited(),
            max_surge: strategy.at("rollingUpdate.maxSurge").cited(),
            partition: strategy.at("rollingUpdate.partition").cited_number(),
            stale_generation: is_stale.then(|| observed.cited_number()).flatten(),
            selector: spec.get("selector").present().map(|selector| selector.with(Selector::lower(selector))),
            template_labels: spec.at("template.metadata.labels").present().map(Field::labels),
            template: PodSpec::lower(spec.at("template.spec"), form),
        }
    }

    pub fn desired(&self) -> Option<i64> {
        self.desired.as_ref().map(|desired| desired.value)
    }
}

impl Autoscaler {
    pub fn lower(root: Field<'_>) -> Self {
        let (spec, targets) = (root.get("spec"), root.at("printed.targets"));
        let has_values = targets.str().contains('/') && !targets.str().contains('<');
        Self {
            target_kind: spec.at("scaleTargetRef.kind").name(),
            target: spec.at("scaleTargetRef.name").cited(),
            min: spec.get("minReplicas").cited_number(),
            max: spec.get("maxReplicas").number(),
            unknown_metric: targets.str().contains("<unknown>").then(|| targets.quote()),
            known_metrics: has_values.then(|| targets.quote()),
        }
    }
}

impl Quota {
    pub fn lower(root: Field<'_>) -> Self {
        let hard = root.at("status.hard").or(root.at("spec.hard"));
        let line = |(resource, used): (&str, Field<'_>)| {
            Some(QuotaLine {
                resource: resource.into(),
                hard: quantity(hard.get(resource).str())?,
                used: used.with(quantity(used.str())?),
            })
        };
        let selected = root.at("spec.scopeSelector.matchExpressions").items().map(|each| each.get("scopeName").name());
        let scopes = root.at("spec.scopes").names().into_iter().chain(selected).collect();
        Self { lines: root.at("status.used").entries().filter_map(line).collect(), scopes }
    }
}
