//! Status conditions, and which of them are bad news.

use super::Name;
use super::lower::Field;
use crate::cite::Quote;
use crate::time::When;

const BAD_WHEN_FALSE: [&str; 14] = [
    "Ready",
    "Available",
    "PodScheduled",
    "ContainersReady",
    "Initialized",
    "AbleToScale",
    "ScalingActive",
    "Established",
    "Admitted",
    "Accepted",
    "ResolvedRefs",
    "ReleaseAccepted",
    "Installed",
    "Healthy",
];
const BAD_WHEN_TRUE_ENDINGS: [&str; 17] = [
    "Pressure",
    "Degraded",
    "Failed",
    "Failure",
    "Failing",
    "Unavailable",
    "Remaining",
    "Unhealthy",
    "Error",
    "Missing",
    "Problem",
    "Deadlock",
    "OutOfDisk",
    "ReadonlyFilesystem",
    "DisruptionTarget",
    "FailureTarget",
    "Terminating",
];
const CLOSED_PORTS: [&str; 2] = [":10251: connect: connection refused", ":10252: connect: connection refused"];

#[derive(Debug, Clone)]
pub struct Condition {
    pub kind: Name,
    pub status: Name,
    pub reason: Name,
    pub message: Option<Quote>,
    pub since: When,
    pub heartbeat: When,
    pub quote: Quote,
    /// Bad by the conventions of custom resources, whatever its type.
    pub is_failure: bool,
}

impl Condition {
    pub fn lower(field: Field<'_>) -> Self {
        Self {
            kind: field.get("type").name(),
            status: field.get("status").name(),
            reason: field.get("reason").name(),
            message: field.get("message").message(),
            since: field.get("lastTransitionTime").when(),
            heartbeat: field.get("lastHeartbeatTime").when(),
            quote: field.quote(),
            is_failure: false,
        }
    }

    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    /// The message, or failing that the condition itself.
    pub fn words(&self) -> &Quote {
        self.message.as_ref().unwrap_or(&self.quote)
    }

    pub fn is_bad(&self) -> bool {
        match self.kind.as_str() {
            _ if self.is_failure => true,
            "Progressing" => self.reason == "ProgressDeadlineExceeded",
            // `get componentstatuses` asks at ports that are closed by default since 1.19.
            "Healthy" if CLOSED_PORTS.iter().any(|port| self.words().text.contains(port)) => false,
            "InstanceExists" => self.reason == "ErrorCheckingProvider",
            "Ready" => !self.is_true() && !self.status.is_empty() && self.reason != "PodCompleted",
            kind if BAD_WHEN_FALSE.contains(&kind) => {
                self.status == "False" && !matches!(self.reason.as_str(), "PodCompleted" | "ScalingDisabled")
            }
            kind => self.is_true() && BAD_WHEN_TRUE_ENDINGS.iter().any(|ending| kind.ends_with(ending)),
        }
    }

    /// A custom resource's own word for one part of being ready, such as `ContainerHealthy`, is false.
    pub fn is_doubtful(&self) -> bool {
        const ENDINGS: [&str; 8] =
            ["Ready", "Healthy", "Succeeded", "Synced", "Reconciled", "Provisioned", "Programmed", "Released"];
        self.status == "False" && self.message.is_some() && ENDINGS.iter().any(|end| self.kind.ends_with(end))
    }

    /// `Ready is False (KubeletNotReady)`.
    pub fn describe(&self) -> String {
        let state = match self.status.as_str() {
            "NotReady" => "not ready".into(),
            "" => self.kind.to_string(),
            status => format!("{}={status}", self.kind),
        };
        if self.reason.is_empty() || self.reason.contains(' ') { state } else { format!("{state} ({})", self.reason) }
    }
}
