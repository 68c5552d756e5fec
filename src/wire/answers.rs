//! What `timeline`, `why` and `diff` print as JSON. As in the report, fields may be added and none changes its meaning.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Cluster, Coverage, Entry, Evidence, Incident, ObjectName, Unexplained};

/// What happened in one set of inputs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Timeline {
    pub schema_version: u32,
    pub cluster: Cluster,
    /// Oldest first. After the instants and ages come clocks of unknown zone, uptimes, and entries with no time.
    pub entries: Vec<Entry>,
    /// How many more there are. JSON has them all.
    #[serde(skip)]
    pub left_out: usize,
    /// Entries left out because their time cannot be compared with `--since`, `--until` or `--around`.
    pub undated: u32,
    pub coverage: Coverage,
}

/// One object's story.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Story {
    pub schema_version: u32,
    pub cluster: Cluster,
    pub object: ObjectName,
    /// How the object is at the capture.
    pub state: Fact,
    /// The incidents that blame or touch it.
    pub incidents: Vec<Incident>,
    /// One for each question that applies to it.
    pub answers: Vec<Answer>,
    /// What happened to it and to what it owns, oldest first.
    pub timeline: Vec<Entry>,
    pub coverage: Coverage,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Answer {
    pub question: Question,
    /// False where the input cannot tell.
    pub known: bool,
    pub text: String,
    pub facts: Vec<Fact>,
    /// What to do about it. Commands stand between backticks.
    pub advice: Vec<String>,
    /// What was taken for granted.
    pub assumptions: Vec<String>,
    /// Commands whose output would settle it.
    pub ask_for: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    Removal,
    Restarts,
    Owner,
    Count,
    Rollout,
    Service,
    ScaleDown,
    Changes,
}

/// A statement and the line that shows it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Fact {
    /// Empty where the line speaks for itself.
    pub text: String,
    /// None for what is inferred.
    pub evidence: Option<Evidence>,
}

/// What differs between two captures.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Difference {
    pub schema_version: u32,
    pub before: Side,
    pub after: Side,
    /// Live only in the second capture.
    pub new: Vec<Incident>,
    /// Live in both, as the second has them.
    pub unchanged: Vec<Incident>,
    /// Live in the first, and the second shows that they are over.
    pub fixed: Vec<Gone>,
    /// Live in the first, and the second shows neither them nor their end.
    pub unproved: Vec<Gone>,
    /// Harm with no known cause in the second capture.
    pub unexplained: Vec<Unexplained>,
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Side {
    pub cluster: Cluster,
    pub coverage: Coverage,
}

/// An incident of the first capture that is not live in the second.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Gone {
    pub incident: Incident,
    /// What the second capture says of its objects. Empty if it says nothing.
    pub now: Fact,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    /// None for the cluster as a whole.
    pub object: Option<ObjectName>,
    /// `version`, `presence`, `state`, `image`, `replicas`, `template` or `node`.
    pub aspect: &'static str,
    /// The change in words, such as `2 → 5 replicas`.
    pub text: String,
    pub before: Option<Evidence>,
    pub after: Option<Evidence>,
}
