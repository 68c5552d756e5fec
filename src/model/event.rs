//! Events of both APIs.

use super::lower::Field;
use super::{Capture, Key, Name, Stage};
use crate::cite::Quote;
use crate::time::When;

#[derive(Debug, Clone)]
pub struct Event {
    /// The name is empty for a row without its surroundings.
    pub subject: Key,
    pub container: Name,
    pub is_warning: bool,
    pub reason: Name,
    /// The message; the row if it was cut before its message.
    pub quote: Quote,
    pub source: Name,
    pub host: Name,
    pub first: When,
    pub last: When,
    pub count: u32,
    pub capture: u32,
}

impl Event {
    pub fn lower(root: Field<'_>, capture: u32, namespace_hint: &str) -> Self {
        let about = root.get("involvedObject").or(root.get("regarding"));
        let namespace = about.get("namespace").or(root.at("metadata.namespace")).or(root.get("namespace"));
        let source = root.get("source").or(root.get("deprecatedSource"));
        let first =
            root.get("eventTime").or(root.get("firstTimestamp")).or(root.get("deprecatedFirstTimestamp")).when();
        let last =
            root.at("series.lastObservedTime").or(root.get("lastTimestamp")).or(root.get("deprecatedLastTimestamp"));
        let count = root.at("series.count").or(root.get("count")).or(root.get("deprecatedCount")).number();
        let field_path = about.get("fieldPath").str();
        Self {
            subject: root.key(
                about.get("kind").str(),
                namespace.node.text().unwrap_or(namespace_hint),
                about.get("name").str(),
            ),
            container: root.text.shared(field_path.split(['{', '}']).nth(1).unwrap_or_default()),
            is_warning: root.get("type").str() != "Normal",
            reason: root.get("reason").name(),
            quote: root.get("message").or(root.get("note")).message().unwrap_or_else(|| root.quote()),
            source: source
                .get("component")
                .or(root.get("reportingComponent"))
                .or(root.get("reportingController"))
                .name(),
            host: source.get("host").name(),
            first: first.or(last.when()),
            last: last.when().or(first),
            count: count.map_or(1, |count| count.max(1) as u32),
            capture,
        }
    }

    pub fn capture(&self) -> Capture {
        Capture { file: self.quote.file.clone(), number: self.capture }
    }

    /// The stage at which the reason says that its object is stuck.
    pub fn stuck_at(&self) -> Option<Stage> {
        Some(match self.reason.as_str() {
            "FailedCreate" => Stage::Create,
            "FailedScheduling" | "NotTriggerScaleUp" => Stage::Schedule,
            "FailedMount" | "FailedAttachVolume" | "FailedMapVolume" | "FailedCreatePodSandBox" | "NetworkNotReady" => {
                Stage::Mount
            }
            "FailedToRetrieveImagePullSecret" | "ErrImageNeverPull" | "InspectFailed" => Stage::Pull,
            _ => return None,
        })
    }

    /// The stage that the reason proves its object to have passed.
    pub fn passed(&self) -> Option<Stage> {
        Some(match self.reason.as_str() {
            "SuccessfulCreate" => Stage::Create,
            "Scheduled" | "ProvisioningSucceeded" => Stage::Schedule,
            "Pulling" => Stage::Mount,
            "Pulled" => Stage::Pull,
            "Started" => Stage::Start,
            _ => return None,
        })
    }

    /// The stage that a pod must have passed for the kubelet to say this, good or bad.
    pub fn presupposes(&self) -> Option<Stage> {
        Some(match self.reason.as_str() {
            "FailedMount"
            | "FailedAttachVolume"
            | "SuccessfulAttachVolume"
            | "SuccessfulMountVolume"
            | "FailedCreatePodSandBox"
            | "NetworkNotReady"
            | "SandboxChanged" => Stage::Schedule,
            "Failed" | "BackOff" | "Created" | "Unhealthy" | "InspectFailed" | "ErrImageNeverPull" => Stage::Mount,
            _ => return None,
        })
    }

    /// The node condition that the reason reports as good again.
    pub fn clears(&self) -> Option<&'static str> {
        Some(match self.reason.as_str() {
            "NodeReady" => "Ready",
            "NodeHasNoDiskPressure" => "DiskPressure",
            "NodeHasSufficientMemory" => "MemoryPressure",
            "NodeHasSufficientPID" => "PIDPressure",
            _ => return None,
        })
    }

    /// The namespace, pod and node of a `Scheduled` event.
    pub fn assignment(&self) -> Option<(Key, Name)> {
        let plain = (self.reason == "Scheduled").then(|| self.quote.plain())?;
        let (pod, node) = plain.split_once("assigned ")?.1.split_once(" to ")?;
        let (namespace, name) = pod.split_once('/').unwrap_or(("", pod));
        Some((Key::new("Pod", namespace, name), node.split(' ').next()?.into()))
    }
}
