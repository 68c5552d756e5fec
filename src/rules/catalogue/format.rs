//! Rule files, as docs/rules.md describes them. The build script includes this file too.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

use crate::model::Stage;

#[derive(Debug, Default)]
pub struct RuleSet {
    pub rules: Vec<Rule>,
    pub phrases: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub format: u32,
    pub cause: String,
    pub refines: Option<String>,
    pub title: String,
    #[serde(default)]
    pub explanation: String,
    #[serde(default)]
    pub fallback: bool,
    #[serde(default)]
    pub stage: Stage,
    #[serde(default, deserialize_with = "one_or_many")]
    pub blames: Vec<String>,
    pub condition: Option<String>,
    pub class: Option<Class>,
    pub retry_seconds: Option<i64>,
    pub breaks: Option<Role>,
    pub probe: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub ended_by: Vec<String>,
    #[serde(default)]
    pub explains: Vec<Explains>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub summary: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub fix: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub notes: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub ask: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub last_resort: Vec<String>,
    #[serde(default)]
    pub platform: BTreeMap<Platform, Texts>,
    #[serde(default)]
    pub outlived_by: Vec<String>,
    #[serde(default)]
    pub message: Vec<MessageRule>,
    #[serde(default)]
    pub object: Vec<ObjectRule>,
    #[serde(default)]
    pub example: Vec<Example>,
    /// Empty for a built-in rule.
    #[serde(skip)]
    pub file: PathBuf,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explains {
    pub cause: String,
    pub via: Via,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Same,
    Node,
    Cluster,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MessageRule {
    #[serde(rename = "match", default, deserialize_with = "one_or_many")]
    pub templates: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub with: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub unless: Vec<String>,
    #[serde(rename = "in", default)]
    pub places: Vec<Place>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub reason: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub kind: Vec<String>,
    pub precedence: Option<Precedence>,
    pub confidence: Option<Sureness>,
    pub stage: Option<Stage>,
    #[serde(default)]
    pub set: BTreeMap<String, String>,
    pub per_minute: Option<f64>,
    pub regex: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub from: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub ended_by: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub summary: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub fix: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub ask: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub last_resort: Vec<String>,
    #[serde(default)]
    pub platform: BTreeMap<Platform, Texts>,
}

/// What to say on one platform.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Texts {
    #[serde(default, deserialize_with = "one_or_many")]
    pub summary: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub fix: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub ask: Vec<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub last_resort: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    OpenShift,
    Eks,
    Aks,
    Gke,
    K3s,
    Rke2,
    Talos,
    MicroK8s,
    Minikube,
    Kind,
}

/// A part of the platform that others need.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Etcd,
    ApiServer,
    Scheduler,
    Kubelet,
    Runtime,
    PodNetwork,
    Proxy,
    Dns,
    Metrics,
    /// Those with which the kubelets and the control plane know each other.
    Certificates,
    /// Whatever signs the kubelets' certificate requests.
    Approver,
}

/// Whether the search for a root may stop at a cause.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Something is wrong right here.
    #[default]
    Fault,
    /// A call got no answer, so whatever is wrong at its target comes first.
    Unanswered,
    /// Something stopped waiting, so whatever it waited for comes first.
    GaveUp,
}

/// Where a message stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Status,
    Event,
    Cli,
    Log,
    Journal,
    #[default]
    Loose,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precedence {
    Trace,
    Generic,
    Wrapper,
    #[default]
    Specific,
    Decisive,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sureness {
    Possible,
    Likely,
    Confirmed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ObjectRule {
    pub kind: String,
    pub when: String,
    #[serde(default)]
    pub holes: BTreeMap<String, String>,
    pub confidence: Option<Sureness>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub input: String,
    #[serde(rename = "in", default)]
    pub place: Place,
    pub reason: Option<String>,
    pub kind: Option<String>,
    pub from: Option<String>,
    pub fires: Option<bool>,
    #[serde(default)]
    pub holes: BTreeMap<String, String>,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a string or a list of strings")]
    enum OneOrMany {
        One(String),
        Many(Vec<String>),
    }
    if !deserializer.is_human_readable() {
        return Vec::deserialize(deserializer);
    }
    Ok(match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(text) => vec![text],
        OneOrMany::Many(texts) => texts,
    })
}
