//! Tells an incident as the report has it.

mod chain;
mod values;

use rustc_hash::FxHashSet;

use super::asked::is_answered;
use super::texts::{self, Part, in_own_tool};
use super::{extent, moments, object_name};
use crate::checks::Support;
use crate::judge::{IncidentDraft, Judged, Judgement};
use crate::model::{Key, Stage, World};
use crate::prose::{distinct, short_list, some_of};
use crate::rules::catalogue::{fill, fill_command};
use crate::rules::{Catalogue, Platform, Precedence, Rule};
use crate::signals::{Origin, Signal, Signals};
use crate::time::When;
use crate::wire::{Incident, SetAside, Unexplained};
use crate::{Confidence, Status};

const MOST_REPEATS_SHOWN: usize = 2;
const MOST_CANDIDATES: usize = 6;

#[derive(Clone, Copy)]
pub struct Describer<'t, 'j, 'w> {
    pub world: &'w World,
    pub signals: &'t Signals<'w>,
    pub all: &'t [Judged<'j, 'w>],
    pub draft: &'t IncidentDraft<'w>,
    pub platform: Option<Platform>,
}

impl<'t, 'j, 'w> Describer<'t, 'j, 'w> {
    fn root(self) -> &'t Judged<'j, 'w> {
        &self.all[self.draft.own[0]]
    }

    fn own(self) -> impl Iterator<Item = &'t Judged<'j, 'w>> + Clone {
        self.draft.own.iter().map(|&at| &self.all[at])
    }

    fn symptoms(self) -> impl Iterator<Item = &'t Judged<'j, 'w>> + Clone {
        self.draft.symptoms.iter().map(|&at| &self.all[at])
    }

    /// `None` if nothing can be cited: every claim needs a line of the input.
    pub fn incident(self, rule: &Rule) -> Option<Incident> {
        let (root, world) = (self.root(), self.world);
        let (values, extent) = (self.values(root), extent::of(self.draft));
        let (chain, evidence) = self.chain(extent.is_some());
        let platform = self.platform.or_else(|| evidence.iter().find_map(|cited| texts::platform_in(&cited.text)));
        let mut messages =
            self.own().filter(|judged| judged.family == root.family).filter_map(|judged| judged.hypothesis.message);
        let message =
            messages.clone().find(|each| !each.fix.is_empty() || !each.summary.is_empty()).or(messages.next());
        let lists = |part| texts::lists(rule, message, platform, part);
        let first_filled = |part| lists(part).flatten().find_map(|text| fill(text, &values));
        let confidence = self.confidence();
        let object = self.own().find_map(|judged| judged.blamed.as_ref());
        let is_restated =
            |judged: &&Judged<'_, '_>| root.signal.is_some() && judged.hypothesis.signal == root.hypothesis.signal;
        let fix = [root]
            .into_iter()
            .chain(self.own().filter(is_restated))
            .find_map(|judged| judged.hypothesis.text.fix.clone())
            .or_else(|| first_filled(Part::Fix))
            .or_else(|| Some(fill_command(rule.fix.last()?, &values)));
        let last_resort = first_filled(Part::LastResort).filter(|_| confidence == Confidence::Confirmed);
        let likewise = fix.as_ref().and_then(|fix| self.likewise(fix));
        let fix =
            in_own_tool(fix.into_iter().chain(likewise).chain(last_resort).collect::<Vec<_>>().join(" "), platform);
        let is_settled = confidence == Confidence::Confirmed && !rule.fallback;
        let asked = lists(Part::Ask)
            .next()
            .filter(|_| !is_settled)
            .into_iter()
            .flatten()
            .map(|command| fill_command(command, &values));
        let is_own = |judged: &&Judged<'_, '_>| {
            judged.hypothesis.subject == root.hypothesis.subject || judged.hypothesis.support == Support::Alert
        };
        let notes = self.own().filter(is_own).flat_map(|judged| judged.hypothesis.text.notes.clone());
        let notes = notes
            .chain(rule.notes.iter().filter_map(|note| fill(note, &values)))
            .chain(self.rate())
            .chain(self.twin())
            .chain(self.also_on(object));
        let beginnings = self.own().map(|judged| judged.hypothesis.seen.first.or(judged.hypothesis.seen.last));
        // A pod keeps the times of its latest crash only. The first back-off tells when the loop began.
        let crashing = self.own().filter(|judged| judged.hypothesis.stage() == Stage::Run && judged.is_live());
        let events =
            crashing.filter_map(|judged| judged.hypothesis.subject.as_ref()).flat_map(|pod| world.events_of(pod));
        let back_offs = events.filter(|event| crate::graph::is_back_off(&event.quote.text)).map(|event| event.first);
        let ends = self.own().map(|judged| judged.hypothesis.seen.last);
        (!evidence.is_empty()).then(|| Incident {
            cause: rule.cause.clone(),
            refines: rule.refines.clone(),
            title: rule.title.clone(),
            confidence,
            status: if root.is_live() {
                self.own().map(|judged| judged.decision.status).min().unwrap_or_default()
            } else {
                Status::Recovered
            },
            summary: self.summary(rule, root.hypothesis.text.summary.clone().or_else(|| first_filled(Part::Summary))),
            object: object.map(object_name),
            affected: self.affected(object),
            evidence,
            chain,
            fix: if root.is_live() { fix } else { "None is needed: it was over at the capture.".into() },
            notes: distinct(extent.iter().cloned().chain(notes).map(|note| in_own_tool(note, platform))),
            assumptions: self.assumptions(confidence),
            set_aside: self.set_aside(rule, extent.is_some()),
            ask_for: if root.is_live() { self.ask(asked, platform) } else { Vec::new() },
            onset: moments(world).of(extreme(beginnings.chain(back_offs), |left, right| world.precedes(left, right))),
            last_seen: moments(world).of(extreme(ends, |left, right| world.precedes(right, left))),
            ..Incident::default()
        })
    }

    pub fn unexplained(self, catalogue: &Catalogue) -> Unexplained {
        let root = &self.root().hypothesis;
        // The causes of a container that fails are no guess at what a node's journal tells of.
        let is_of_a_host = self.root().signal.is_some_and(Signal::is_of_a_host) && root.stage() == Stage::Run;
        let is_open =
            root.text.candidates.is_empty() && !matches!(root.stage(), Stage::Object | Stage::Command) && !is_of_a_host;
        let fitting = catalogue.causes_at(root.stage()).filter(|_| is_open).take(MOST_CANDIDATES);
        Unexplained {
            summary: root.text.summary.clone().unwrap_or_default(),
            affected: self.affected(None),
            evidence: self.chain(false).1,
            candidates: root.text.candidates.iter().copied().chain(fitting).map(str::to_owned).collect(),
            ask_for: self.ask(std::iter::empty(), self.platform),
        }
    }

    /// A summary worked out from a node's figures is only as sure as their origin, until the node itself agrees.
    fn confidence(self) -> Confidence {
        let root = self.root();
        let is_worked_out =
            root.own_stage() == Stage::Node && root.signal.is_none() && !root.hypothesis.text.assumptions.is_empty();
        let counts = |judged: &&Judged<'_, '_>| {
            let is_its_nodes =
                judged.hypothesis.subject.is_some() && judged.hypothesis.subject == root.hypothesis.subject;
            judged.hypothesis.support != Support::Alert && (!is_worked_out || is_its_nodes)
        };
        self.own().filter(counts).map(|judged| judged.hypothesis.confidence).fold(root.hypothesis.confidence, Ord::max)
    }

    /// Two things that are missing are each named.
    fn summary(self, rule: &Rule, first: Option<String>) -> String {
        let mut names = FxHashSet::from_iter([self.root().hypothesis.values.get("name"), None]);
        let others = self.own().filter(|judged| names.insert(judged.hypothesis.values.get("name")));
        let others = others.take(2 * MOST_REPEATS_SHOWN).filter_map(|judged| {
            texts::lists(rule, judged.hypothesis.message, self.platform, Part::Summary)
                .flatten()
                .find_map(|text| fill(text, &self.values(judged)))
        });
        distinct([first.unwrap_or_else(|| format!("{}.", rule.title))].into_iter().chain(others)).join(" ")
    }

    /// A fix that names one missing thing names the others too.
    fn likewise(self, fix: &str) -> Option<String> {
        let first = self.root().hypothesis.values.get("name").filter(|name| fix.contains(name))?;
        let names = self.own().filter_map(|judged| judged.hypothesis.values.get("name"));
        let others = distinct(names.filter(|name| *name != first && !fix.contains(name)));
        (!others.is_empty()).then(|| format!("The same goes for {}.", short_list(&others, 2 * MOST_REPEATS_SHOWN)))
    }

    /// Whatever is less than confirmed says why.
    fn assumptions(self, confidence: Confidence) -> Vec<String> {
        let root = self.root();
        let mut assumptions = root.hypothesis.text.assumptions.clone();
        if self.draft.assumes_a_link && assumptions.is_empty() {
            assumptions.push("The pieces of the input that name no object or node are about the same one.".into());
        }
        if confidence < Confidence::Confirmed && assumptions.is_empty() {
            let assumption = match root.signal {
                _ if root.rule.is_some_and(|rule| rule.fallback) => {
                    "No more specific fault lies behind it; the input names none."
                }
                Some(signal) if signal.is_of_a_program() => {
                    "The program needs what fails here, and does not carry on without it."
                }
                _ => "The message has its usual cause here; nothing else in the input confirms that.",
            };
            assumptions.push(assumption.into());
        }
        assumptions
    }

    fn set_aside(self, rule: &Rule, is_wide: bool) -> Vec<SetAside> {
        // In an outage, what was ruled out for each of its symptoms is beside the point.
        let weighed =
            self.draft.members().map(|at| &self.all[at].hypothesis).take(if is_wide { 1 } else { usize::MAX });
        let ruled_out = weighed
            .clone()
            .flat_map(|hypothesis| &hypothesis.rules_out)
            .map(|(id, why)| (self.signals.get(*id), why.as_str()));
        let ruled_out = ruled_out
            .filter(|(signal, _)| signal.precedence() > Precedence::Trace)
            .filter_map(|(signal, why)| Some((signal.rule()?.cause.as_str(), why)));
        let stated =
            weighed.flat_map(|hypothesis| &hypothesis.text.set_aside).map(|(cause, why)| (*cause, why.as_str()));
        // The catch-all of the cause's own family is no rival to it.
        let family = |rule: &Rule| rule.cause.split('.').next().map(str::to_owned);
        let rivals = self
            .symptoms()
            .filter_map(|judged| judged.rule)
            .filter(|other| !other.fallback || family(other) != family(rule));
        let mut told = FxHashSet::from_iter([rule.cause.as_str()]);
        let all = rivals.map(|other| (other.cause.as_str(), SetAside::SYMPTOM)).chain(ruled_out).chain(stated);
        all.filter(|(cause, _)| told.insert(cause))
            .map(|(cause, why)| SetAside { cause: cause.into(), why: why.into() })
            .collect()
    }

    fn ask(self, of_the_rule: impl Iterator<Item = String>, platform: Option<Platform>) -> Vec<String> {
        let all = self.root().hypothesis.text.ask.iter().cloned().chain(of_the_rule);
        distinct(all.filter(|command| !is_answered(self.world, command)).map(|command| in_own_tool(command, platform)))
    }

    fn twin(self) -> Option<String> {
        let (object, twin) =
            self.draft.harm.iter().find_map(|(object, _)| Some((object, object.healthy_twin.as_ref()?)))?;
        Some(format!(
            "Line {} shows {} as healthy. That is taken to be another cluster, or another time.",
            twin.quote.line, object.key
        ))
    }

    fn rate(self) -> Option<String> {
        let root = &self.root().hypothesis;
        let is_rated = root.message.is_some_and(|message| message.per_minute.is_some()) && root.seen.last.is_known();
        (is_rated && root.seen.recent > 1).then(|| {
            format!("{} such lines in the log's last {} minutes.", root.seen.recent, crate::model::RATE_WINDOW / 60)
        })
    }

    fn also_on(self, object: Option<&Key>) -> Option<String> {
        let others = self
            .own()
            .filter_map(|judged| judged.blamed.as_ref())
            .filter(|other| Some(*other) != object && other.kind == "Node");
        let names = distinct(others.map(|node| node.name.as_str()));
        (!names.is_empty()).then(|| format!("The same holds on {}.", some_of(&names, 5)))
    }
}

/// In a paste, the old warnings beside a live cause are the decoys that a reader would fall for.
pub fn set_aside_the_recovered(judgement: &Judgement<'_, '_>, incidents: &mut [Incident]) {
    let Some(first) = incidents.first_mut().filter(|first| first.is_live()) else { return };
    let roots = judgement.incidents.iter().map(|draft| &judgement.all[draft.own[0]]);
    for rule in roots.filter(|root| !root.is_live() && root.origin == Origin::Picked).filter_map(|root| root.rule) {
        if !rule.is_named_by(&first.cause) && first.set_aside.iter().all(|known| !rule.is_named_by(&known.cause)) {
            first.set_aside.push(SetAside { cause: rule.cause.clone(), why: SetAside::OVER.into() });
        }
    }
}

fn extreme(times: impl Iterator<Item = When>, wins: impl Fn(When, When) -> bool) -> When {
    times
        .filter(|when| when.is_known())
        .reduce(|best, next| if wins(next, best) { next } else { best })
        .unwrap_or_default()
}
