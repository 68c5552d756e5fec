//! Which hypothesis explains which. What nothing explains is a root.

use rustc_hash::FxHashMap;

use super::{Judged, Reason};
use crate::Confidence;
use crate::checks::{Need, Weight};
use crate::graph::{Graph, role_of};
use crate::model::{Key, Stage, World};
use crate::rules::{Role, Via};
use crate::signals::{Origin, Source};
use crate::thresholds::{FAR_HEAD_START, HEAD_START, REPEATS_OF_A_COMPLAINT};
use crate::time::When;

/// Gives each hypothesis the strongest that explains it. Never a cycle.
pub fn link<'w>(graph: &Graph<'w>, all: &mut [Judged<'_, 'w>]) {
    let candidates = Candidates::new(graph.world, all);
    // The weakest choose first, so that of two causes that explain each other the stronger is the root.
    for index in (0..all.len()).rev() {
        let symptom = &all[index];
        if symptom.decision.weight == Weight::None || (!symptom.is_live() && symptom.origin == Origin::Collected) {
            continue;
        }
        let descends =
            |other: usize| std::iter::successors(Some(other), |&at| all[at].decision.parent()).any(|at| at == index);
        let claims =
            symptom.hypothesis.subject.as_ref().map(|subject| graph.world.claims_of(subject)).unwrap_or_default();
        let mut others = candidates.of(graph.world, symptom, &claims).into_iter().filter(|&other| !descends(other));
        if let Some((parent, is_assumed)) =
            others.find_map(|other| Some((other, explains(graph, &all[other], symptom, &claims)?)))
        {
            all[index].decision.reason = Reason::ExplainedBy { parent, is_assumed };
        }
    }
}

/// Keeps linking linear: a cause can only explain what shares a name with it, unless it reaches far.
#[derive(Default)]
struct Candidates {
    anywhere: Vec<usize>,
    all: Vec<usize>,
    /// By the name of a workload, an object, a node or a namespace.
    by_name: FxHashMap<crate::model::Name, Vec<usize>>,
}

impl Candidates {
    /// Past these many, hypotheses only repeat each other.
    const MOST: usize = 200;
    const MOST_ALIKE: usize = 4;

    fn new(world: &World, all: &[Judged<'_, '_>]) -> Self {
        let (mut candidates, mut counts) = (Self::default(), FxHashMap::default());
        let add = |list: &mut Vec<usize>, index| list.extend((list.len() < Self::MOST).then_some(index));
        for (index, judged) in all.iter().enumerate().filter(|(_, judged)| judged.decision.live_weight() > Weight::None)
        {
            let Some((rule, hypothesis)) = judged.rule.map(|rule| (rule, &judged.hypothesis)) else { continue };
            let reaches_far = judged.family.is_none()
                || hypothesis.breaks.is_some()
                || hypothesis.subject.as_ref().is_some_and(|subject| role_of(subject).is_some())
                || rule.stage == Stage::Node
                || rule.explains.iter().any(|link| link.via == Via::Cluster);
            // The hundreds of pods on a lost node must not crowd out the other causes.
            let alike = counts.entry((hypothesis.cause, &hypothesis.node)).or_insert(0);
            *alike += 1;
            if reaches_far && *alike <= Self::MOST_ALIKE && judged.decision.weight >= Weight::Weak {
                add(&mut candidates.anywhere, index);
            }
            add(&mut candidates.all, index);
            let named = hypothesis
                .affected
                .iter()
                .chain(&hypothesis.removes)
                .chain(&judged.blamed)
                .map(|key| world.family_of(key).name);
            let own = judged.family.iter().flat_map(|family| [family.name.clone(), family.namespace.clone()]);
            let node = hypothesis
                .node
                .clone()
                .filter(|_| rule.explains.iter().any(|link| link.via == Via::Node) || rule.stage == Stage::Node);
            named.chain(own).chain(node).for_each(|name| add(candidates.by_name.entry(name).or_default(), index));
        }
        candidates
    }

    fn of(&self, world: &World, symptom: &Judged<'_, '_>, claims: &[Key]) -> Vec<usize> {
        let needed = symptom.needs.iter().flat_map(|need| match need {
            Need::Object(key) | Need::Server(key) => {
                vec![world.family_of(key).name, world.node_of(key).unwrap_or_default()]
            }
            Need::Namespace(name) | Need::Source(name) => vec![name.clone()],
            _ => Vec::new(),
        });
        let own = symptom
            .family
            .iter()
            .chain(&symptom.blamed)
            .chain(claims)
            .chain(&symptom.hypothesis.affected)
            .map(|key| key.name.clone());
        let names = needed.chain(own).chain(symptom.hypothesis.node.clone()).filter(|name| !name.is_empty());
        let picked = self.all.iter().filter(|_| symptom.origin == Origin::Picked);
        let mut found: Vec<_> = names
            .filter_map(|name| self.by_name.get(&name))
            .flatten()
            .chain(&self.anywhere)
            .chain(picked)
            .copied()
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// `Some(true)` if the link rests on the guess that an unnamed object is the other one.
fn explains<'w>(graph: &Graph<'w>, cause: &Judged<'_, 'w>, symptom: &Judged<'_, 'w>, claims: &[Key]) -> Option<bool> {
    let (world, rule, root, branch) = (graph.world, cause.rule?, &cause.hypothesis, &symptom.hypothesis);
    let is_same_cause = cause.is_of_same_cause(symptom);
    if root.needs.iter().any(|need| matches!(need, Need::Object(key) if branch.is_about(key) && !root.is_about(key))) {
        return None;
    }
    // A node's trouble that was over before the cause began is not its effect.
    if !symptom.is_live() && symptom.own_stage() == Stage::Node && world.precedes(branch.seen.last, root.seen.first) {
        return None;
    }
    let is_heavy_enough = cause.decision.weight >= symptom.decision.weight.max(Weight::Weak);
    // A server that is ready and keeps failing is where the search from its harmed client leads.
    let is_complaint =
        root.seen.count >= REPEATS_OF_A_COMPLAINT && !cause.family.as_ref().is_some_and(Key::is_platform);
    let needed =
        symptom.needs.iter().filter(|need| is_heavy_enough || (is_complaint && matches!(need, Need::Server(_))));
    let mut met =
        needed.filter(|need| (!is_same_cause || cause.family != symptom.family) && meets(world, need, cause, symptom));
    if let Some(need) = met
        .find(|need| matches!(need, Need::Server(_) | Need::Source(_)) || !predates(graph, symptom, cause, HEAD_START))
    {
        return Some(matches!(need, Need::AnyNode | Need::AnyWorkload));
    }
    if !is_heavy_enough {
        return None;
    }
    if is_same_cause {
        let is_its_claim = claims.iter().any(|claim| root.is_about(claim) && !branch.is_about(claim));
        let is_its_whole = cause.blamed.is_some()
            && cause.signal.is_none()
            && symptom.signal.is_some()
            && symptom
                .blamed
                .iter()
                .chain(&branch.subject)
                .any(|whole| whole.kind != "Pod" && root.affected.contains(whole));
        return (is_its_claim || is_its_whole).then_some(false);
    }
    if !symptom.is_fault() && root.removes.iter().any(|key| branch.is_about(key)) {
        return Some(false);
    }
    let may_guess = cause.origin == Origin::Picked && symptom.origin == Origin::Picked;
    let related = |via| match via {
        Via::Same => is_same_object(cause, symptom, claims).filter(|&is_assumed| may_guess || !is_assumed),
        Via::Node if root.node.is_some() && branch.node.is_some() => cause.may_share_node(symptom).then_some(false),
        Via::Node => (may_guess || branch.subject.is_none()).then_some(true),
        Via::Cluster => (!predates(graph, symptom, cause, FAR_HEAD_START)).then_some(false),
    };
    let Some(other) = symptom.rule else {
        return related(if rule.stage == Stage::Node { Via::Node } else { Via::Same }).filter(|&is_assumed| {
            !is_assumed || branch.stage() == root.stage() || rule.stage == Stage::Node || branch.subject.is_none()
        });
    };
    let stated =
        rule.explains.iter().filter(|link| other.is_named_by(&link.cause)).filter_map(|link| related(link.via)).min();
    let is_weaker = (other.fallback && !rule.fallback)
        || (branch.confidence == Confidence::Possible && root.confidence > branch.confidence);
    let yields = is_weaker && (branch.stage() == root.stage() || branch.stage() == Stage::Object);
    let narrows = rule.refines.as_ref().is_some_and(|wider| *wider == other.cause);
    // What was counted for the whole cluster narrows what any one part of it says.
    let via = if narrows && rule.stage == Stage::Cluster && cause.signal.is_none() { Via::Cluster } else { Via::Same };
    stated.or_else(|| related(via).filter(|_| yields || narrows))
}

fn meets(world: &World, need: &Need, cause: &Judged<'_, '_>, symptom: &Judged<'_, '_>) -> bool {
    let (root, is_nodes) = (&cause.hypothesis, cause.own_stage() == Stage::Node);
    let home = || cause.family.as_ref().or(cause.blamed.as_ref()).map(|key| &key.namespace);
    let is_near = |role| {
        !matches!(role, Role::Kubelet | Role::Runtime | Role::PodNetwork | Role::Proxy) || cause.may_share_node(symptom)
    };
    match need {
        Need::Object(key) | Need::Server(key) => {
            let family = world.family_of(key);
            let is_its_own = key.kind != "Node"
                && cause.family.iter().chain(&cause.blamed).any(|own| own.may_be(&family) || own.may_be(key));
            let is_its_nodes =
                is_nodes && root.node.is_some() && world.node_of(key) == root.node && !cause.needs.contains(need);
            let is_own_server = matches!(need, Need::Server(_)) && symptom.family.as_ref() == Some(&family);
            (is_its_own && !is_own_server) || is_its_nodes || root.removes.iter().any(|removed| removed.may_be(key))
        }
        Need::Namespace(namespace) => home() == Some(namespace),
        Need::Source(namespace) => home() == Some(namespace) && cause.is_of_same_cause(symptom),
        Need::AnyNode => {
            is_nodes && cause.rule.is_some_and(|rule| rule.condition.is_some()) && !cause.needs.contains(need)
        }
        Need::AnyWorkload => {
            cause.family.is_some() && !matches!(cause.own_stage(), Stage::Command | Stage::Node | Stage::Cluster)
        }
        Need::Platform(role) => cause.breaks(*role) && is_near(*role),
        Need::Pods(role) => {
            // A failing probe, or an exit with no words, says less than the loss of the role does.
            let says_why =
                cause.rule.is_some_and(|rule| rule.probe.is_none() && (!rule.fallback || cause.signal.is_some()));
            root.subject.as_ref().and_then(role_of).is_some_and(|(own, _)| own == *role)
                && says_why
                && is_near(*role)
                && !cause.needs.contains(need)
        }
    }
}

/// What had been wrong long before the cause began is a fault of its own. Only a condition dates a beginning.
fn predates(graph: &Graph<'_>, symptom: &Judged<'_, '_>, cause: &Judged<'_, '_>, head_start: i64) -> bool {
    let world = graph.world;
    let since = |judged: &Judged<'_, '_>| match judged.signal.map(|signal| signal.source) {
        Some(Source::Status) | None => Some(judged.hypothesis.seen.first).filter(|first| first.is_known()),
        _ => None,
    };
    let onset = match cause.own_stage() {
        Stage::Node => {
            world.all("Node").filter(|node| node.health.harm().is_some()).filter_map(|node| node.bad_since()).min()
        }
        Stage::Cluster => {
            since(cause).or_else(|| world.all("ClusterOperator").filter_map(|operator| operator.bad_since()).min())
        }
        _ => since(cause).filter(|_| head_start == FAR_HEAD_START),
    };
    let began: Option<When> = since(symptom).or_else(|| world.find(symptom.hypothesis.subject.as_ref()?)?.bad_since());
    began
        .or(Some(symptom.hypothesis.seen.first))
        .zip(onset)
        .and_then(|(began, onset)| began.until(onset))
        .is_some_and(|gap| gap > head_start)
}

fn is_same_object(cause: &Judged<'_, '_>, symptom: &Judged<'_, '_>, claims: &[Key]) -> Option<bool> {
    let (Some(left), Some(right)) = (&cause.family, &symptom.family) else { return Some(true) };
    let claim = cause.hypothesis.subject.iter().chain(&cause.blamed).find(|key| key.kind == "PersistentVolumeClaim");
    let names = |named: &Judged<'_, '_>, other: &Judged<'_, '_>| {
        named.hypothesis.affected.iter().any(|key| other.hypothesis.is_about(key))
    };
    if left.may_be(right)
        || names(cause, symptom)
        || claim.is_some_and(|claim| names(symptom, cause) || claims.iter().any(|own| own.may_be(claim)))
    {
        return Some(false);
    }
    let is_a_waiting_pod = symptom.hypothesis.stage() == Stage::Schedule
        && symptom.hypothesis.subject.as_ref().is_some_and(|key| key.kind == "Pod");
    claim.filter(|claim| claims.is_empty() && is_a_waiting_pod && claim.shares_namespace(right)).map(|_| true)
}
