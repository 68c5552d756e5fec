//! The report as it is stored and published. Fields may be added; none may change its meaning.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const SCHEMA_VERSION: u32 = 1;

/// What was found in one set of inputs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub schema_version: u32,
    /// What the input says about the cluster.
    #[serde(default)]
    pub(crate) cluster: Cluster,
    /// Root causes only, the most important first, recovered ones last.
    pub incidents: Vec<Incident>,
    /// Harm with no known cause.
    pub(crate) unexplained: Vec<Unexplained>,
    /// Risks that have done no harm yet.
    pub(crate) advisories: Vec<Advisory>,
    /// Incidents left out by `--ignore`.
    #[serde(default)]
    pub(crate) ignored: Vec<Ignored>,
    /// Warnings and errors that no rule knows, the commonest first.
    #[serde(default)]
    pub(crate) unmatched: Vec<Unmatched>,
    /// What happened, oldest first. Filled for the HTML report and the `timeline` command.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) timeline: Vec<Entry>,
    /// How many more entries there are.
    #[serde(skip)]
    pub(crate) timeline_left_out: usize,
    /// The decision on each hypothesis. Filled for `--explain`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) decisions: Vec<Decision>,
    /// What was read and what was not.
    pub(crate) coverage: Coverage,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cluster {
    /// Such as `OpenShift 4.8.11` or `Kubernetes 1.31.2`.
    pub version: Option<String>,
    pub platform: Option<String>,
    pub nodes: Option<u32>,
    pub nodes_ready: Option<u32>,
    /// RFC 3339, in UTC.
    pub captured_at: Option<String>,
    /// How the capture time is known.
    pub captured_at_source: Option<String>,
    /// The capture was at `captured_at` or later: the input does not record its time.
    pub captured_at_is_estimate: bool,
    /// An upgrade under way, in words.
    pub upgrade: Option<String>,
    /// The bundle layouts recognised.
    pub layouts: Vec<String>,
    /// What such a bundle usually holds and this one lacks.
    pub missing: Vec<String>,
    /// The names of nodes and hosts in the input.
    pub hosts: Vec<String>,
}

/// One root cause and what it did.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Incident {
    /// The cause's id, as `family.cause`.
    pub cause: String,
    /// The wider id that `cause` narrows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refines: Option<String>,
    /// The cause in general words.
    #[serde(default)]
    pub title: String,
    /// How well the evidence supports the cause.
    pub confidence: Confidence,
    /// Whether the trouble held at the capture.
    pub status: Status,
    /// A sentence with this incident's own names and numbers.
    pub summary: String,
    /// The thing to change, if the input names it.
    pub object: Option<ObjectName>,
    /// What suffers.
    pub affected: Vec<ObjectName>,
    /// The lines that prove it.
    pub evidence: Vec<Evidence>,
    /// The links from cause to symptom.
    pub(crate) chain: Vec<Link>,
    /// What to do, the least destructive step first.
    pub fix: String,
    /// What else to know.
    pub notes: Vec<String>,
    /// What was taken for granted to join the evidence.
    #[serde(default)]
    pub(crate) assumptions: Vec<String>,
    /// Other causes that the input suggests, and why they are not the root.
    #[serde(default)]
    pub(crate) set_aside: Vec<SetAside>,
    /// Commands whose output would confirm it.
    #[serde(default)]
    pub(crate) ask_for: Vec<String>,
    /// When it was first seen.
    #[serde(default)]
    pub(crate) onset: Option<Moment>,
    /// When it was last seen.
    #[serde(default)]
    pub(crate) last_seen: Option<Moment>,
    /// When what it harmed was first seen to be well again.
    #[serde(default)]
    pub(crate) recovered_at: Option<Moment>,
    /// The observation that shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) recovery: Option<Entry>,
    /// From the onset to the recovery, or else to the capture or the last sighting.
    #[serde(default)]
    pub(crate) duration: Option<Duration>,
    /// What changed shortly before the onset.
    #[serde(default)]
    pub(crate) changed_before: Vec<Entry>,
    /// The same for the same failure, whatever its names, addresses, numbers and times.
    #[serde(default)]
    pub(crate) signature: String,
    #[serde(skip)]
    pub(crate) likeness: Likeness,
    /// What `--history` found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) history: Option<History>,
}

impl Incident {
    pub(crate) fn is_live(&self) -> bool {
        self.status != Status::Recovered
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Duration {
    pub seconds: i64,
    /// The input does not show the end.
    pub at_least: bool,
}

/// What an incident is matched by in past results, besides its signature. It is not published.
#[derive(Debug, Clone, Default)]
pub struct Likeness {
    /// Tells apart unrelated failures that share a signature.
    pub fingerprint: String,
    /// The signature under the wider id that the cause narrows, as an earlier release gave it.
    pub wider_signature: Option<String>,
}

/// A report that was saved and read again is the same report.
impl PartialEq for Likeness {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The past incidents that have an incident's signature.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct History {
    /// With duplicates counted once.
    pub matches: usize,
    pub searched: usize,
    /// Up to 20 of the matches, the newest first.
    pub latest: Vec<PastIncident>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PastIncident {
    pub id: String,
    pub captured_at: Option<String>,
    pub cluster_version: Option<String>,
}

/// How well the evidence supports a cause. The order runs from weak to strong.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Fits the evidence, as other causes would.
    #[default]
    Possible,
    /// Rests on a stated assumption.
    Likely,
    /// A component said so, or the numbers prove it.
    Confirmed,
}

/// Whether an incident held at the capture.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It held.
    Ongoing,
    /// The input does not tell.
    #[default]
    Unknown,
    /// A later observation shows health.
    Recovered,
}

/// A Kubernetes object, or a host.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ObjectName {
    /// As the API spells it: `Pod`.
    pub kind: String,
    /// `None` for a cluster-wide object, or where the input does not say.
    pub namespace: Option<String>,
    /// The object's name.
    pub name: String,
}

/// A place in the input and what it says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// The path as given; `a.tar.gz!inner/path` inside an archive.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
    /// The last line, where there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// What those lines say, with `…` for a cut and `[redacted…]` for a mask.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub basis: Basis,
    /// The step, in a few words.
    pub text: String,
    /// An index into the incident's `evidence`; none for an inferred step.
    pub evidence: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Seen,
    Inferred,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetAside {
    pub cause: String,
    pub why: String,
}

impl SetAside {
    pub const SYMPTOM: &str = "a symptom of this cause";
    pub const OVER: &str = "a later line shows that it is over";

    pub fn goes_without_saying(&self) -> bool {
        [Self::SYMPTOM, Self::OVER].contains(&self.why.as_str())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unexplained {
    pub summary: String,
    pub affected: Vec<ObjectName>,
    pub evidence: Vec<Evidence>,
    /// The ids of causes that would fit.
    pub candidates: Vec<String>,
    /// The commands that would settle it.
    pub ask_for: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Advisory {
    /// The cause that this risk could become.
    pub cause: String,
    pub summary: String,
    pub object: Option<ObjectName>,
    pub evidence: Vec<Evidence>,
    pub fix: String,
}

/// What became of one hypothesis, and why.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    /// None for harm with no known cause.
    pub cause: Option<String>,
    pub object: Option<ObjectName>,
    pub ruling: Ruling,
    pub reason: String,
    /// The line that gave the hypothesis, then any line that settled it.
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    Root,
    Symptom,
    Unexplained,
    Recovered,
    Dismissed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ignored {
    pub cause: String,
    pub incidents: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unmatched {
    pub text: String,
    pub count: u32,
}

/// A time as far as the input tells it. An age is an interval.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Moment {
    /// For people: `2021-09-13T10:02:11Z`, `5m before capture`, `Jan 02 15:04:05 (no zone)`.
    pub shown: String,
    /// The bounds in RFC 3339, where they are known.
    pub earliest: Option<String>,
    pub latest: Option<String>,
    /// The bounds in seconds before the capture, where they are known.
    pub min_age: Option<i64>,
    pub max_age: Option<i64>,
    /// An interval, or a clock of unknown zone or year.
    pub uncertain: bool,
}

/// One line of the timeline; repeats are folded into it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Entry {
    pub first: Option<Moment>,
    pub last: Option<Moment>,
    pub count: u32,
    /// `event`, `condition`, `restart`, `rollout`, `change` or `log`; `incident` for an onset that none of those shows.
    pub source: String,
    pub warning: bool,
    pub object: Option<ObjectName>,
    /// The workload that owns `object`.
    pub workload: Option<ObjectName>,
    pub node: Option<String>,
    pub reason: String,
    pub text: String,
    pub evidence: Evidence,
    /// The cause of the incident that began here.
    pub onset_of: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Coverage {
    /// Bytes scanned, after inflating.
    pub bytes_read: u64,
    pub files_read: u64,
    /// How much of each sort was understood: `objects`, `events`, `log lines`, `host facts`, `messages`.
    /// Empty if nothing was recognised.
    pub understood: std::collections::BTreeMap<String, u64>,
    /// Each file skipped, cut or not understood.
    pub files: Vec<FileNote>,
    /// Incidents outside `--since`, `--until` or `--namespace`.
    pub out_of_focus: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct FileNote {
    pub file: String,
    pub outcome: Outcome,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Skipped,
    Cut,
    NotUnderstood,
    // Says nothing of the cluster, or repeats another file.
    Needless,
}
