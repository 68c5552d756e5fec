//! Which parts of an object are worth a node. Most bytes of a bundle are read by nobody.

use super::Hints;
use crate::cite::Span;
use crate::parse::tree::{Node, Value};

const LONGEST_DATA: u16 = 256;
const LONGEST_ANNOTATION: u16 = 4096;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keep {
    Nothing,
    /// The key, with a null value.
    Key,
    /// A scalar longer than this becomes null.
    AtMost(u16),
    All,
    /// A document: an object, or a list of them.
    Root(Class),
    /// A list whose objects are handed on one by one.
    Items,
    Object(Class),
    Metadata {
        annotation_limit: u16,
    },
    /// Of the metadata, only what names the object.
    Identity,
    Annotations(u16),
    /// `managedFields`, or one of them.
    Managers,
    /// The fields that a manager owns, to this depth.
    Owned(u8),
    SecretData,
    ConfigData,
    Status,
    /// With this many levels of maps below it, and no lists but those of conditions.
    ForeignStatus(u8),
    Plan,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    /// The kind has not been read yet: kubectl sorts `data` before `kind`.
    Undecided,
    Modelled,
    Event,
    Secret,
    ConfigMap,
    Foreign,
    Whole,
}

impl Class {
    pub fn of(kind: Option<&str>, hints: &Hints<'_>) -> Self {
        match kind {
            None if hints.whole_kinds.is_empty() => Self::Undecided,
            None => Self::Whole,
            Some("Secret") => Self::Secret,
            Some(kind) if hints.whole_kinds.iter().any(|whole| whole == kind || whole == "*") => Self::Whole,
            Some("Event") => Self::Event,
            Some("ConfigMap") => Self::ConfigMap,
            Some(kind) if is_modelled(kind) => Self::Modelled,
            Some(_) => Self::Foreign,
        }
    }

    fn field(self, key: &str) -> Keep {
        match (self, key) {
            (Self::Whole, _) => Keep::All,
            (Self::Secret, "metadata") => Keep::Metadata { annotation_limit: LONGEST_DATA },
            (Self::Event, "metadata") => Keep::Identity,
            (_, "metadata") => Keep::Metadata { annotation_limit: LONGEST_ANNOTATION },
            (Self::Secret, "data" | "stringData") => Keep::SecretData,
            (Self::ConfigMap | Self::Undecided, "data" | "binaryData") => Keep::ConfigData,
            (Self::Foreign, "status") => Keep::ForeignStatus(3),
            // A `name` beside `kind` tells a reference from an object.
            (Self::Foreign, "apiVersion" | "kind" | "name") => Keep::All,
            (Self::Foreign, _) => Keep::Nothing,
            (_, "status") => Keep::Status,
            _ => Keep::All,
        }
    }
}

impl Keep {
    pub fn field(self, key: &str) -> Self {
        match (self, key) {
            (Self::Root(_), "items" | "Items") => Self::Items,
            (Self::Root(class) | Self::Object(class), _) => class.field(key),
            (Self::Metadata { .. }, "managedFields") => Self::Managers,
            (Self::Identity, "name" | "namespace" | "selfLink") => Self::All,
            (Self::Identity, _) => Self::Nothing,
            (Self::Managers, "fieldsV1") => Self::Owned(2),
            (Self::Managers, "manager" | "time") => Self::All,
            (Self::Managers, _) | (Self::Owned(2), "f:status") => Self::Nothing,
            (Self::Owned(1), _) => Self::Key,
            (Self::Owned(depth), _) => Self::Owned(depth - 1),
            (Self::Metadata { annotation_limit }, "annotations") => Self::Annotations(annotation_limit),
            (Self::Annotations(_), "kubectl.kubernetes.io/last-applied-configuration") => Self::Key,
            (Self::Annotations(limit), _) => Self::AtMost(limit),
            (Self::SecretData, _) => Self::Key,
            (Self::ConfigData, _) => Self::AtMost(LONGEST_DATA),
            (Self::Status, "images" | "relatedObjects") | (Self::Plan, "manifest") => Self::Nothing,
            (Self::Status, "plan") | (Self::Plan, _) => Self::Plan,
            (Self::ForeignStatus(3), "conditions" | "listeners" | "parents" | "ancestors") => Self::All,
            (Self::ForeignStatus(0), _) => Self::Nothing,
            (Self::ForeignStatus(depth), _) => Self::ForeignStatus(depth - 1),
            _ => Self::All,
        }
    }

    pub fn element(self) -> Self {
        match self {
            Self::Plan | Self::Managers => self,
            Self::ForeignStatus(_) => Self::ForeignStatus(0),
            _ => Self::All,
        }
    }

    /// Whether a scalar written in this many bytes may be short enough once decoded.
    pub fn may_hold(self, raw_length: usize) -> bool {
        !matches!(self, Self::AtMost(limit) if raw_length > usize::from(limit) * 8)
    }

    /// Cuts a tree down to what would have been built, had its kind been known from the start.
    pub fn trim(self, node: &mut Node<'_>) {
        match (self, &mut node.value) {
            (Self::All, _) => {}
            (Self::Key, _) | (Self::SecretData, Value::Text(_) | Value::List(_)) => blank(node),
            (Self::AtMost(limit), Value::Text(text)) if text.len() > usize::from(limit) => blank(node),
            (_, Value::List(items)) => items.iter_mut().for_each(|item| self.element().trim(item)),
            (_, Value::Map(entries)) => entries.retain_mut(|(key, child)| {
                let keep = self.field(key);
                keep != Self::Nothing && {
                    keep.trim(child);
                    true
                }
            }),
            _ => {}
        }
    }
}

/// The citation shrinks to the key, so that no quote shows the value.
fn blank(node: &mut Node<'_>) {
    let start = node.span.start;
    *node = Node {
        span: Span { start, end: start },
        cite: Span { start: node.cite.start, end: start },
        value: Value::Null,
    };
}

#[rustfmt::skip]
pub fn is_modelled(kind: &str) -> bool {
    matches!(
        kind,
        "Event" | "Pod" | "Node" | "Namespace" | "Deployment" | "DeploymentConfig" | "ReplicaSet"
        | "ReplicationController" | "StatefulSet" | "DaemonSet" | "Job" | "CronJob" | "ServiceAccount"
        | "PersistentVolume" | "PersistentVolumeClaim" | "StorageClass" | "VolumeAttachment" | "CSIDriver" | "CSINode"
        | "Service" | "Endpoints" | "EndpointSlice" | "Ingress" | "IngressClass" | "NetworkPolicy" | "Route"
        | "ResourceQuota" | "LimitRange" | "PodDisruptionBudget" | "PriorityClass" | "RuntimeClass"
        | "HorizontalPodAutoscaler" | "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration"
        | "APIService" | "CertificateSigningRequest" | "Lease" | "ComponentStatus"
        | "ClusterOperator" | "ClusterVersion" | "Infrastructure" | "MachineConfigPool" | "Machine" | "MachineSet"
        | "Subscription" | "InstallPlan" | "KubeletConfiguration" | "Status" | "VersionInfo" | "Alert"
        | "EtcdEndpointHealth" | "EtcdEndpointStatus" | "EtcdMemberList" | "EtcdAlarmList"
    )
}
