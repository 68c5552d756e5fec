//! The only place that decides: whether a signal is over, whether it does harm, what explains what, and what comes first.

mod decision;
mod harm;
mod incidents;
mod liveness;
mod needs;
mod rank;
mod roots;
#[cfg(test)]
mod tests;
mod unexplained;

use rustc_hash::{FxHashMap, FxHashSet};

pub use decision::{Decision, Reason};
pub use incidents::IncidentDraft;

use crate::checks::{Check, Facts, Hypothesis, Need, Support, Weight};
use crate::graph::{Graph, State};
use crate::model::{Key, Stage, World};
use crate::rules::catalogue::fill;
use crate::rules::{Catalogue, Class, Role, Rule};
use crate::signals::{Origin, Signal, Signals};
use crate::{Confidence, Status};

/// A hypothesis, what it is linked by, and the decision on it.
pub struct Judged<'j, 'w> {
    pub hypothesis: Hypothesis<'w>,
    /// `None` for harm whose cause is not known.
    pub rule: Option<&'w Rule>,
    pub signal: Option<&'j Signal<'w>>,
    pub origin: Origin,
    pub family: Option<Key>,
    pub blamed: Option<Key>,
    pub decision: Decision,
    needs: Vec<Need>,
}

pub struct Judgement<'j, 'w> {
    /// Every hypothesis, the strongest first.
    pub all: Vec<Judged<'j, 'w>>,
    /// The most important first.
    pub incidents: Vec<IncidentDraft<'w>>,
}

pub fn judge<'j, 'w>(
    graph: &Graph<'w>,
    signals: &'j Signals<'w>,
    catalogue: &'w Catalogue,
    checks: &[Check],
) -> Judgement<'j, 'w> {
    let decisions: Vec<_> =
        signals.iter().map(|signal| harm::weigh(graph, signal, liveness::of(graph, signals, signal))).collect();
    let weights: Vec<_> = decisions.iter().map(Decision::live_weight).collect();
    let facts = Facts { world: graph.world, graph, signals, weights: &weights };
    let hypotheses: Vec<_> = checks.iter().flat_map(|check| check(&facts)).collect();
    let restated: FxHashSet<_> = hypotheses.iter().filter_map(|hypothesis| hypothesis.signal).collect();
    let stated = signals.iter().filter(|signal| signal.matched.is_some() && !restated.contains(&signal.id));
    let met = signals.conditions.iter().filter_map(|met| crate::checks::met_condition(graph.world, catalogue, met));
    let mut ruled_out: FxHashMap<_, _> =
        hypotheses.iter().flat_map(|hypothesis| hypothesis.rules_out.clone()).collect();
    for excluded in hypotheses.iter().filter_map(|hypothesis| hypothesis.excludes) {
        let said = signals.iter().filter(|signal| signal.rule().is_some_and(|rule| rule.is_named_by(excluded)));
        ruled_out.extend(said.map(|signal| (signal.id, "the objects show otherwise".to_owned())));
    }
    // Each is large, and a list that grows leaves its earlier copies behind.
    let mut all = Vec::with_capacity(hypotheses.len() + signals.len() + signals.conditions.len());
    all.extend(hypotheses.into_iter().chain(stated.map(Hypothesis::of)).chain(met).map(|hypothesis| {
        let signal = hypothesis.signal.map(|id| signals.get(id));
        let of_signal = signal.map(|signal| match ruled_out.get(&signal.id) {
            Some(why) => Decision::dismissed(Reason::RuledOut(why.clone())),
            None => decisions[signal.id.0].clone(),
        });
        Judged::new(&facts, catalogue, hypothesis, signal, of_signal)
    }));
    harm::corroborate(&mut all);
    all.sort_by_cached_key(|judged| rank::of_hypothesis(graph, judged));
    roots::link(graph, &mut all);
    let mut incidents = incidents::gather(graph.world, &mut all);
    unexplained::assign_harm(&facts, catalogue, &mut all, &mut incidents);
    rank::sort(graph, &all, &mut incidents);
    Judgement { all, incidents }
}

impl<'j, 'w> Judged<'j, 'w> {
    fn new(
        facts: &Facts<'_, 'w>,
        catalogue: &'w Catalogue,
        mut hypothesis: Hypothesis<'w>,
        signal: Option<&'j Signal<'w>>,
        of_signal: Option<Decision>,
    ) -> Self {
        let (world, graph, rule) = (facts.world, facts.graph, catalogue.get(hypothesis.cause));
        hypothesis.stage = hypothesis.stage.or(rule.map(|rule| rule.stage));
        hypothesis.breaks = hypothesis.breaks.or(rule.and_then(|rule| rule.breaks));
        hypothesis.node = hypothesis.node.take().or_else(|| world.node_of(hypothesis.subject.as_ref()?));
        let subject = hypothesis.subject.as_ref();
        let is_collected = subject.is_some_and(|key| world.is_collected_key(key))
            || hypothesis.quote().is_some_and(|quote| world.is_in_bundle(quote));
        let mut judged = Self {
            rule,
            signal,
            origin: signal
                .map_or(if is_collected { Origin::Collected } else { Origin::Picked }, |signal| signal.origin),
            family: subject.map(|subject| world.family_of(subject)),
            blamed: hypothesis.blamed.clone().or_else(|| blame(world, &hypothesis, rule)),
            decision: Decision::new(Status::Ongoing, Weight::Harmful, Reason::Proved),
            needs: Vec::new(),
            hypothesis,
        };
        judged.decision = judged.decide(graph, of_signal);
        if judged.decision.weight == Weight::Weak {
            judged.hypothesis.confidence = judged.hypothesis.confidence.min(Confidence::Likely);
        }
        if judged.decision.live_weight() > Weight::None {
            judged.needs = needs::of(facts, &judged);
        }
        judged
    }

    fn decide(&self, graph: &Graph<'w>, of_signal: Option<Decision>) -> Decision {
        let state = self.hypothesis.subject.as_ref().map_or(State::Unknown, |subject| graph.state_of(subject));
        let weight = match self.hypothesis.support {
            Support::Weak => Weight::Weak,
            Support::Stated => of_signal.as_ref().map_or(Weight::Harmful, |decision| decision.weight),
            _ => Weight::Harmful,
        };
        match (of_signal, state) {
            _ if self.hypothesis.support == Support::Advice => Decision::dismissed(Reason::OnlyARisk),
            (Some(decision), _) if decision.live_weight() == Weight::None => decision,
            (_, State::LeftOver) => Decision::over(Reason::LeftOver),
            (_, State::Rolling) => Decision::dismissed(Reason::Rolling),
            (_, State::Starting(_))
                if !self.is_fault() && (self.hypothesis.support != Support::Proved || self.rule.is_none()) =>
            {
                Decision::dismissed(Reason::Starting)
            }
            (Some(decision), _) if weight <= decision.weight => Decision { weight, ..decision },
            _ => Decision::new(Status::Ongoing, weight, Reason::Proved),
        }
    }

    /// The search for a root stops here. Anything else may be the effect of a fault elsewhere.
    pub fn is_fault(&self) -> bool {
        self.rule.is_some_and(|rule| rule.class() == Class::Fault && !rule.fallback)
    }

    pub fn is_live(&self) -> bool {
        self.decision.status != Status::Recovered
    }

    pub fn is_of_same_cause(&self, other: &Self) -> bool {
        self.rule.map(std::ptr::from_ref) == other.rule.map(std::ptr::from_ref)
    }

    /// One line may give an object's namespace where another does not.
    pub fn may_share_family(&self, other: &Self) -> bool {
        self.family
            .as_ref()
            .zip(other.family.as_ref())
            .map_or(self.family == other.family, |(own, other)| own.may_be(other))
    }

    /// The stage of its cause, where a message may show it at another.
    pub fn own_stage(&self) -> Stage {
        self.rule.map_or(self.hypothesis.stage(), |rule| rule.stage)
    }

    fn breaks(&self, role: Role) -> bool {
        self.hypothesis.breaks == Some(role)
    }

    /// An unknown node may be any. A journal often has the short form of a node's name.
    fn may_share_node(&self, other: &Self) -> bool {
        let nodes = self.hypothesis.node.as_deref().zip(other.hypothesis.node.as_deref());
        nodes.is_none_or(|(own, other)| {
            crate::model::host::short_name(own).eq_ignore_ascii_case(crate::model::host::short_name(other))
        })
    }
}

fn blame(world: &World, hypothesis: &Hypothesis<'_>, rule: Option<&Rule>) -> Option<Key> {
    let (subject, choices) = (hypothesis.subject.as_ref(), rule.map(|rule| rule.blames.as_slice()).unwrap_or_default());
    let workload = || subject.map(|subject| world.workload_of(subject));
    let named = |choice: &String| match choice.split_once('/') {
        Some((kind, name)) => fill(name, &hypothesis.values).map(|name| {
            let namespace = hypothesis.values.get("namespace").or(subject.map(|subject| subject.namespace.as_str()));
            world.resolve(&Key::new(kind, namespace.unwrap_or_default(), &name))
        }),
        None if choice == "node" => hypothesis.node.as_deref().map(Key::node),
        None if choice == "subject" => subject.cloned(),
        None => workload(),
    };
    choices
        .iter()
        .take_while(|choice| *choice != "cluster")
        .find_map(named)
        .or_else(|| choices.is_empty().then(workload)?)
}
