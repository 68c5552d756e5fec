//! One observation of an API object.

use std::sync::Arc;

use super::kinds::{
    Autoscaler, Claim, Endpoints, Ingress, Node, Pod, PodSpec, Policy, Quota, Service, Volume, Workload, fields,
};
use super::lower::{Cited, Field, Labels, fitted};
use super::{Condition, Health, Key, Name};
use crate::cite::Quote;
use crate::parse::item::Form;
use crate::parse::structured::{is_modelled, qualified_kind};
use crate::time::When;

/// Annotations that some check reads, by the end of their names.
const KEPT_ANNOTATIONS: [&str; 12] = [
    "default-container",
    "default-logs-container",
    "deployment.kubernetes.io/revision",
    "kubernetes.io/change-cause",
    "pod-deletion-cost",
    "is-default-class",
    "provisioned-by",
    "kubernetes.io/ingress.class",
    "machineconfiguration.openshift.io/state",
    "machineconfiguration.openshift.io/reason",
    "machineconfiguration.openshift.io/currentConfig",
    "machineconfiguration.openshift.io/desiredConfig",
];

/// Of a ready pod these are not kept.
const IMPLIED_BY_READY: [&str; 4] = ["PodScheduled", "PodReadyToStartContainers", "Initialized", "ContainersReady"];

/// autoscaling/v1 has no field for them.
const CONDITIONS_OF_AN_OLD_AUTOSCALER: &str = "autoscaling.alpha.kubernetes.io/conditions";

/// The output of one command. Ages within it share their "now".
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Capture {
    pub file: Arc<str>,
    pub number: u32,
}

#[derive(Debug, Clone)]
pub struct Object {
    pub key: Key,
    /// The line that names it.
    pub quote: Quote,
    pub form: Form,
    pub capture: Capture,
    pub uid: Name,
    /// `None` where the form does not show them.
    pub labels: Option<Labels>,
    pub annotations: Vec<(Name, Cited)>,
    pub owner: Option<Key>,
    pub owner_quote: Option<Quote>,
    pub created: When,
    pub deleting: Option<Cited<When>>,
    pub finalizers: Vec<Cited>,
    pub conditions: Vec<Condition>,
    pub phase: Option<Cited>,
    pub reason: Option<Cited>,
    pub message: Option<Quote>,
    /// Whether describe printed events for it.
    pub has_events: Option<bool>,
    /// Part of it was cut off or unreadable, so a missing field proves nothing.
    pub is_damaged: bool,
    pub body: Body,
    /// Settled when the world is put together.
    pub health: Health,
    /// A row that shows this harmed object well, and is not provably later.
    pub healthy_twin: Option<Box<Object>>,
}

#[derive(Debug, Clone)]
pub enum Body {
    Pod(Box<Pod>),
    Workload(Box<Workload>),
    Node(Box<Node>),
    Service(Box<Service>),
    Endpoints(Endpoints),
    Ingress(Box<Ingress>),
    Policy(Box<Policy>),
    Claim(Box<Claim>),
    Volume(Box<Volume>),
    Quota(Quota),
    Autoscaler(Box<Autoscaler>),
    /// Its keys and their values as written, until they move to `World::secret_data`.
    Secret(Vec<(Name, Name)>),
    /// A few values by their paths, for kinds that need no more.
    Fields(Vec<(Name, Cited)>),
}

macro_rules! bodies {
    ($($method:ident: $kind:ident),*) => {
        $(pub fn $method(&self) -> Option<&$kind> {
            if let Body::$kind(body) = &self.body { Some(body) } else { None }
        })*
    };
}

impl Object {
    pub fn lower(root: Field<'_>, form: Form, capture: Capture, namespace_hint: &str) -> Self {
        let kind = qualified_kind(root.node);
        let (kind, metadata, status) = (&*kind, root.get("metadata"), root.get("status"));
        let namespace = metadata.get("namespace").node.text().unwrap_or(namespace_hint);
        let key = root.key(kind, namespace, metadata.get("name").str());
        let owners = metadata.get("ownerReferences");
        let owner = owners.items().find(|owner| owner.get("controller").flag() == Some(true)).or(owners.items().next());
        let is_kept = |name: &str| KEPT_ANNOTATIONS.iter().any(|kept| name.ends_with(kept));
        let annotations = metadata.get("annotations").entries().filter(|(name, _)| is_kept(name));
        Self {
            quote: metadata.get("name").or(status).or(root).quote(),
            uid: metadata.get("uid").str().into(),
            labels: metadata.get("labels").present().map(Field::labels).or((form != Form::Table).then(Vec::new)),
            annotations: fitted(annotations.filter_map(|(name, value)| Some((root.text.shared(name), value.cited()?)))),
            owner: owner.map(|owner| root.key(owner.get("kind").str(), &key.namespace, owner.get("name").str())),
            owner_quote: owner.map(|owner| owner.get("name").quote()),
            created: metadata.get("creationTimestamp").when(),
            deleting: metadata.get("deletionTimestamp").present().map(|time| time.with(time.when())),
            finalizers: (metadata.get("finalizers").or(root.at("spec.finalizers")).items())
                .filter_map(Field::cited)
                .collect(),
            conditions: if is_modelled(kind) { conditions(kind, status) } else { super::custom::conditions(root) },
            phase: status.get("phase").cited(),
            reason: status.get("reason").or(status.get("errorReason")).cited(),
            message: (status.get("message").or(status.get("errorMessage")).or(root.get("message")))
                .or(metadata.get("annotations").get(CONDITIONS_OF_AN_OLD_AUTOSCALER))
                .message()
                .or_else(|| fields::failed_step(kind, status)),
            has_events: root.at("printed.hasEvents").flag(),
            is_damaged: false,
            body: Body::lower(kind, root, form),
            health: Health::Unknown,
            healthy_twin: None,
            key,
            form,
            capture,
        }
    }

    bodies!(pod: Pod, workload: Workload, node: Node, service: Service, endpoints: Endpoints, ingress: Ingress);
    bodies!(policy: Policy, claim: Claim, volume: Volume, quota: Quota, autoscaler: Autoscaler);

    /// A pod's own spec, or a workload's template.
    pub fn pod_spec(&self) -> Option<&PodSpec> {
        self.pod().map(|pod| &pod.spec).or(self.workload().map(|workload| &workload.template))
    }

    /// The labels of this pod, or of this workload's pods.
    pub fn pod_labels(&self) -> Option<&Labels> {
        self.workload().map_or(self.labels.as_ref(), |workload| workload.template_labels.as_ref())
    }

    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.kind == kind)
    }

    pub fn annotation(&self, ending: &str) -> Option<&Cited> {
        self.annotations.iter().find(|(name, _)| name.ends_with(ending)).map(|(_, value)| value)
    }

    /// Of a Deployment or one of its ReplicaSets.
    pub fn revision(&self) -> Option<i64> {
        self.annotation("deployment.kubernetes.io/revision")?.parse().ok()
    }

    pub fn phase(&self) -> &str {
        self.phase.as_deref().unwrap_or_default()
    }

    /// The values at a path that `kinds/fields.rs` lists for this kind.
    pub fn fields<'o>(&'o self, path: &'o str) -> impl Iterator<Item = &'o Cited> {
        self.all_fields().iter().filter(move |(each, _)| each == path).map(|(_, value)| value)
    }

    pub fn field(&self, path: &str) -> Option<&Cited> {
        self.all_fields().iter().find(|(each, _)| each == path).map(|(_, value)| value)
    }

    pub fn all_fields(&self) -> &[(Name, Cited)] {
        if let Body::Fields(fields) = &self.body { fields } else { &[] }
    }

    /// When the first of its conditions turned bad.
    pub fn bad_since(&self) -> Option<When> {
        self.conditions.iter().filter(|each| each.is_bad() && each.since.is_known()).map(|each| each.since).min()
    }

    /// The newest instant that the object itself records.
    pub fn newest_instant(&self) -> Option<i64> {
        let conditions = self.conditions.iter().flat_map(|condition| [condition.since, condition.heartbeat]);
        let runs = self.pod().into_iter().flat_map(Pod::times);
        conditions.chain(runs).chain([self.created]).filter_map(When::instant).max()
    }
}

fn conditions(kind: &str, status: Field<'_>) -> Vec<Condition> {
    let all = || status.get("conditions").items();
    let is_true = |field: Field<'_>, kinds: &[&str]| {
        kinds.contains(&field.get("type").str()) && field.get("status").str() == "True"
    };
    let is_ready_pod = kind == "Pod" && all().any(|field| is_true(field, &["Ready"]));
    let telling = all().filter(|&field| !(is_ready_pod && is_true(field, &IMPLIED_BY_READY)));
    fitted(telling.map(Condition::lower))
}

impl Body {
    fn lower(kind: &str, root: Field<'_>, form: Form) -> Self {
        match kind {
            "Pod" => Self::Pod(Box::new(Pod::lower(root, form))),
            "Deployment"
            | "DeploymentConfig"
            | "ReplicaSet"
            | "ReplicationController"
            | "StatefulSet"
            | "DaemonSet"
            | "Job" => Self::Workload(Box::new(Workload::lower(kind, root, form))),
            "Node" => Self::Node(Box::new(Node::lower(root, form))),
            "Service" => Self::Service(Box::new(Service::lower(root))),
            "Endpoints" | "EndpointSlice" => Self::Endpoints(Endpoints::lower(root, form)),
            "Ingress" | "Route" => Self::Ingress(Box::new(Ingress::lower(root))),
            "NetworkPolicy" => Self::Policy(Box::new(Policy::lower(root, form))),
            "PersistentVolumeClaim" => Self::Claim(Box::new(Claim::lower(root))),
            "PersistentVolume" => Self::Volume(Box::new(Volume::lower(root))),
            "ResourceQuota" => Self::Quota(Quota::lower(root)),
            "HorizontalPodAutoscaler" => Self::Autoscaler(Box::new(Autoscaler::lower(root))),
            "Secret" => Self::Secret(root.secret_data().map(|(key, value)| (key.into(), value.into())).collect()),
            _ => Self::Fields(fields::lower(kind, root)),
        }
    }
}
