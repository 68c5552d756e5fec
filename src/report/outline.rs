//! What a report for people says, and in which order, whatever its markup.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::words::{readable, size};
use crate::prose::{count, distinct, number, some_of};
use crate::wire::{Basis, Cluster, Coverage, Entry, Fact, FileNote, Outcome};
use crate::{Evidence, Incident, ObjectName, Report};

/// What to send when nothing was recognised.
pub const READABLE: [&str; 5] = [
    "`kubectl describe`, `kubectl get` (tables, `-o yaml`, `-o json`) and `kubectl get events`, or the same from `oc`",
    "container logs, `journalctl` and `dmesg`",
    "errors from `kubectl`, `oc` and `helm`",
    "kubelet arguments and configuration, `docker info`, `df` and `free`",
    "a must-gather, support bundle or `kubectl cluster-info dump`, as a folder or an archive",
];

/// What to send beside errors that no rule knows.
const OVERVIEW: [&str; 2] = ["kubectl get pods -A -o wide", "kubectl get events -A --sort-by=.lastTimestamp"];

#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// Nothing is folded or cut short.
    pub all: bool,
    /// A time window was asked for, so what recovered within it is wanted.
    pub windowed: bool,
}

pub struct Outline<'r> {
    pub report: &'r Report,
    pub detail: Detail,
    /// Told in full.
    pub leading: Vec<&'r Incident>,
    /// One line each.
    pub further: Vec<&'r Incident>,
    /// Recovered, and beside the point.
    pub earlier: Vec<&'r Incident>,
}

/// A link of the chain with its evidence, or evidence that no link cites.
pub struct Step<'r> {
    pub inferred: bool,
    /// Empty where the quote says the same.
    pub text: &'r str,
    pub evidence: Option<&'r Evidence>,
}

impl<'r> Outline<'r> {
    pub fn new(report: &'r Report, detail: Detail, most_leading: usize) -> Self {
        let mut outline = Self { report, detail, leading: Vec::new(), further: Vec::new(), earlier: Vec::new() };
        // Every bundle has a history, and nobody picked it out.
        let only_history = outline.live() == 0 && report.unexplained.is_empty() && report.cluster.layouts.is_empty();
        let folds = !(detail.all || detail.windowed || only_history);
        (outline.earlier, outline.leading) = report.incidents.iter().partition(|incident| folds && !incident.is_live());
        let most = outline.most(if only_history && !detail.windowed { 1 } else { most_leading });
        outline.further = outline.leading.split_off(most.min(outline.leading.len()));
        // One more sighting of a cause that names no new object, and has the same fix, tells nothing new in full.
        let mut told = FxHashSet::default();
        let is_repeat = |each: &mut &'r Incident| {
            !told.insert((&each.cause, &each.fix))
                && each.object.iter().all(|object| object.kind == "Node" && each.fix.contains(&object.name))
                && each.affected.is_empty()
                && !detail.all
        };
        let repeats: Vec<_> = outline.leading.extract_if(.., is_repeat).collect();
        outline.further.splice(..0, repeats);
        outline
    }

    /// The limit on a list's length.
    pub fn most(&self, usual: usize) -> usize {
        if self.detail.all { usize::MAX } else { usual }
    }

    pub fn live(&self) -> usize {
        self.report.incidents.iter().filter(|incident| incident.is_live()).count()
    }

    /// How much there is to read, where that is more than meets the eye.
    pub fn tally(&self) -> Option<String> {
        let (live, open) = (self.live(), self.report.unexplained.len());
        let over = self.report.incidents.len() - live;
        let rest = [(open, "unexplained"), (over, "recovered")].into_iter().filter(|(found, _)| *found > 0);
        let rest: String = rest.map(|(found, sort)| format!(", {found} {sort}")).collect();
        (live > 1).then(|| format!("{}{rest}", count(live as u64, "root cause")))
    }

    pub fn recognised_nothing(&self) -> bool {
        let Report { coverage, incidents, unexplained, advisories, .. } = self.report;
        coverage.understood.is_empty() && incidents.is_empty() && unexplained.is_empty() && advisories.is_empty()
    }

    /// A heading and a sentence for a report that names no live cause. None of them claims health.
    pub fn verdict(&self) -> Option<(&'static str, &'static str)> {
        let report = self.report;
        Some(match () {
            _ if self.live() > 0 => return None,
            _ if self.recognised_nothing() && report.coverage.bytes_read == 0 => {
                ("Nothing to read", "The input holds no text, so it says nothing about the cluster.")
            }
            _ if self.recognised_nothing() => (
                "Nothing recognised",
                "No part of the input is in a known format, so it says nothing about the cluster.",
            ),
            _ if !report.unexplained.is_empty() => {
                ("No cause proved", "Something is wrong, but the input does not show why.")
            }
            _ if !report.ignored.is_empty() || report.coverage.out_of_focus > 0 => {
                ("Nothing ongoing in focus", "The options left out some incidents; none of the rest is ongoing.")
            }
            _ if report.is_partly_read() => {
                ("Not all was read", "The part that was read names no ongoing cause. The cause may be in the rest.")
            }
            _ if report.has_unknown_errors() && report.incidents.is_empty() => {
                ("No known cause", "The input holds warnings or errors that no rule knows, so they may be the cause.")
            }
            _ if !report.incidents.is_empty() => {
                ("Nothing ongoing", "The trouble that this input shows was over by the time it was saved.")
            }
            _ if !report.unmatched.is_empty() => (
                "No cause found",
                "No rule knows some of the warnings and errors, and nothing that was read shows them to do harm.",
            ),
            _ => ("No cause found", "What was read shows no known failure. That says nothing of what the input lacks."),
        })
    }

    /// What `--ignore` and the focus options left out.
    pub fn left_out(&self) -> Vec<String> {
        let ignored = self.report.ignored.iter();
        let ignored =
            ignored.map(|each| format!("{} of {}, by `--ignore`", count(each.incidents, "incident"), each.cause));
        let outside = Some(self.report.coverage.out_of_focus).filter(|&incidents| incidents > 0);
        let outside =
            outside.map(|incidents| format!("{} outside the chosen time or namespace", count(incidents, "incident")));
        ignored.chain(outside).collect()
    }

    /// Every command worth asking for, once.
    pub fn requests(&self) -> Vec<&'r str> {
        let confirming = self.leading.iter().flat_map(|incident| &incident.ask_for);
        let asked = confirming.chain(self.report.unexplained.iter().flat_map(|harm| &harm.ask_for));
        let is_open =
            self.report.has_unknown_errors() && self.report.incidents.is_empty() && self.report.unexplained.is_empty();
        let all = distinct(asked.map(String::as_str).chain(OVERVIEW.into_iter().filter(|_| is_open)));
        // `describe pod <pod>` adds nothing to the same command with a name.
        let is_spelled_out = |command: &str| {
            let Some((start, _)) = command.split_once(" <").filter(|(start, _)| start.matches(' ').count() >= 2) else {
                return false;
            };
            all.iter().any(|other| other.starts_with(start) && !other.contains(" <"))
        };
        all.iter().copied().filter(|command| !is_spelled_out(command)).collect()
    }
}

pub fn steps(incident: &Incident) -> Vec<Step<'_>> {
    let linked = incident.chain.iter().map(|link| {
        let evidence = link.evidence.and_then(|index| incident.evidence.get(index));
        let start = link.text.trim_end_matches('…');
        let repeats = evidence.is_some_and(|evidence| crate::cite::plain(&evidence.text).contains(start));
        Step { inferred: link.basis == Basis::Inferred, text: if repeats { "" } else { &link.text }, evidence }
    });
    let is_loose = |(index, _): &(usize, _)| !incident.chain.iter().any(|link| link.evidence == Some(*index));
    linked
        .chain(incident.evidence.iter().enumerate().filter(is_loose).map(|(_, evidence)| Step::of(evidence)))
        .collect()
}

impl<'r> Step<'r> {
    pub fn of(evidence: &'r Evidence) -> Self {
        Self { inferred: false, text: "", evidence: Some(evidence) }
    }

    pub fn of_fact(fact: &'r Fact) -> Self {
        Self { inferred: fact.evidence.is_none(), text: &fact.text, evidence: fact.evidence.as_ref() }
    }

    pub fn basis(&self) -> &'static str {
        if self.inferred { "inferred" } else { "seen" }
    }
}

/// A ReplicaSet between a Deployment and its pods tells a reader nothing.
pub fn sufferers(incident: &Incident) -> Vec<&ObjectName> {
    let has_deployment = incident.object.iter().chain(&incident.affected).any(|object| object.kind == "Deployment");
    incident.affected.iter().filter(|object| !has_deployment || object.kind != "ReplicaSet").collect()
}

/// The labelled lists that follow an incident's fix.
pub fn remarks(incident: &Incident, is_brief: bool) -> Vec<(&'static str, Vec<String>)> {
    let changes = incident.changed_before.iter().map(|entry| {
        let object = entry.object.as_ref().filter(|_| entry.reason != "NewRevision");
        let object = object.map(|object| format!("{} {}: ", object.kind, object.name));
        let time = entry.first.as_ref().map(|moment| format!(" ({})", moment.shown));
        format!("{}{}{}", object.unwrap_or_default(), entry.text, time.unwrap_or_default())
    });
    let set_aside = || incident.set_aside.iter().filter(|decoy| !is_brief || !decoy.goes_without_saying());
    let decoys = distinct(set_aside().map(|decoy| &decoy.why)).into_iter().map(|why| {
        let causes: Vec<_> = set_aside().filter(|decoy| decoy.why == *why).map(|decoy| &decoy.cause).collect();
        format!("{}: {why}", some_of(&causes, usize::MAX))
    });
    let lists = [
        ("Note", incident.notes.iter().map(|note| readable(note)).collect::<Vec<_>>()),
        ("Changed", changes.collect()),
        ("Assumed", incident.assumptions.clone()),
        ("Set aside", decoys.collect()),
    ];
    lists.into_iter().filter(|(_, items)| !items.is_empty()).collect()
}

impl Cluster {
    /// The cluster in a line or three. Empty for a paste that tells nothing of it.
    pub fn header(&self) -> Vec<String> {
        if self.layouts.is_empty() && self.version.is_none() && self.upgrade.is_none() {
            return Vec::new();
        }
        let nodes = self.nodes.map(|nodes| match self.nodes_ready {
            Some(ready) => format!("{ready} of {} ready", count(nodes, "node")),
            None => count(nodes, "node"),
        });
        let layouts = (!self.layouts.is_empty()).then(|| self.layouts.join(", "));
        let bound = if self.captured_at_is_estimate { " or later" } else { "" };
        let captured = self.captured_at.as_ref().map(|time| format!("captured {time}{bound}"));
        let facts = [self.version.clone(), self.platform.clone(), nodes, layouts, captured];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let upgrade = self.upgrade.as_ref().map(|upgrade| format!("Upgrade: {upgrade}"));
        let missing = (!self.missing.is_empty()).then(|| format!("Not in the bundle: {}", self.missing.join(", ")));
        [Some(facts).filter(|facts| !facts.is_empty()), upgrade, missing].into_iter().flatten().collect()
    }
}

impl FileNote {
    /// Its reading was stopped, or a document in it ends early.
    pub fn is_cut(&self) -> bool {
        self.outcome == Outcome::Cut || self.outcome == Outcome::NotUnderstood && self.reason.contains("cut off")
    }
}

impl Report {
    /// In a bundle, a skipped file is routine and a cut one is not.
    pub(crate) fn is_partly_read(&self) -> bool {
        self.coverage.unread().any(|note| note.is_cut() || self.cluster.layouts.is_empty())
    }

    /// Every bundle holds some, and nobody picked them out.
    pub(crate) fn has_unknown_errors(&self) -> bool {
        !self.unmatched.is_empty() && self.cluster.layouts.is_empty()
    }
}

impl Coverage {
    /// The files that were cut, skipped or not understood, the cut ones first.
    pub fn unread(&self) -> impl Iterator<Item = &FileNote> {
        let outcomes = [Outcome::Cut, Outcome::Skipped, Outcome::NotUnderstood];
        outcomes.into_iter().flat_map(|outcome| self.files.iter().filter(move |note| note.outcome == outcome))
    }

    pub fn summary(&self) -> String {
        let read = format!("{} in {}", size(self.bytes_read), count(self.files_read, "file"));
        let sorts = self.understood.iter().map(|(sort, &found)| count(found, sort.trim_end_matches('s')));
        let sorts = sorts.collect::<Vec<_>>().join(", ");
        if sorts.is_empty() { read } else { format!("{read}: {sorts}") }
    }

    pub fn gaps(&self) -> Option<String> {
        self.gap_counts().map(|counts| format!("Files not read in full: {counts}"))
    }

    /// How many files were cut, skipped or not understood.
    pub fn gap_counts(&self) -> Option<String> {
        let files = &self.files;
        let tally = |outcome: Outcome| {
            let found = files.iter().filter(|note| note.outcome == outcome).count() as u64;
            (found > 0).then(|| format!("{} {outcome}", number(found)))
        };
        let parts: Vec<_> =
            [Outcome::Cut, Outcome::Skipped, Outcome::NotUnderstood].into_iter().filter_map(tally).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}

/// In their order. Onsets, then warnings, then the latest are kept.
pub fn most_telling(entries: &[Entry], most: usize) -> Vec<&Entry> {
    let mut entries: Vec<_> = entries.iter().enumerate().collect();
    // An entry with no instant and no age sorts last, without being the latest.
    let is_placed = |entry: &Entry| entry.first.as_ref().is_some_and(|first| first.when().is_known());
    entries.sort_by_cached_key(|&(index, entry)| {
        Reverse((entry.onset_of.is_some(), entry.warning, is_placed(entry), index))
    });
    entries.truncate(most);
    entries.sort_by_key(|&(index, _)| index);
    entries.into_iter().map(|(_, entry)| entry).collect()
}
