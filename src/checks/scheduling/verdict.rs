//! Finds the blocker in a verdict: discard the nodes excluded on purpose, then take the reason that covers the rest.

use super::fit::{Trial, try_nodes};
use super::refusal::{Bearing, Refusal};
use crate::checks::{Facts, Hypothesis, Need, Support};
use crate::graph::operators;
use crate::model::kinds::PodSpec;
use crate::model::{Key, Object, Stage, World, only};
use crate::parse::quantity::show_amount;
use crate::prose::list;
use crate::rules::Precedence;
use crate::rules::words::says;
use crate::signals::Signal;

const MOST_NODES_DESCRIBED: usize = 6;

pub fn check<'w>(facts: &Facts<'_, 'w>) -> Vec<Hypothesis<'w>> {
    let mut found: Vec<_> = facts.signals.iter().filter_map(|signal| weigh(facts.world, signal)).collect();
    // An autoscaler says why new nodes would not do. The scheduler's own verdict is the better witness.
    let hints = facts.live().filter(|signal| {
        signal.stage == Stage::Schedule && signal.verdict.is_none() && signal.precedence() == Precedence::Generic
    });
    let is_live = |verdict: &&mut Hypothesis<'w>| {
        verdict.signal.is_some_and(|id| facts.weight(facts.signals.get(id)) > crate::checks::Weight::None)
    };
    if let Some(verdict) = found.iter_mut().find(is_live) {
        verdict.rules_out.extend(hints.map(|hint| (hint.id, "the scheduler's own verdict says more".to_owned())));
    }
    found
}

/// `None` for a verdict whose blocker, such as a missing claim, is the catalogue's to name.
fn weigh<'w>(world: &World, signal: &Signal<'w>) -> Option<Hypothesis<'w>> {
    let verdict = signal.verdict.as_ref()?;
    let mut refusals: Vec<_> = verdict
        .reasons
        .iter()
        .filter_map(|(nodes, reason)| Some(Refusal::read(nodes.or(verdict.nodes)?, reason)))
        .collect();
    // A cut may fall in the middle of the last reason.
    refusals.pop_if(|last| last.is("unknown") && (verdict.is_cut || last.detail.ends_with('…')));
    if signal.matched.is_some()
        && refusals.iter().all(|refusal| refusal.is("unknown") || refusal.sort.bearing == Bearing::Elsewhere)
        && refusals.iter().any(|refusal| refusal.is("unknown"))
    {
        return None;
    }
    // An operator repeats the verdict on one of its pods, whose namespace it leaves out.
    let home = signal
        .about
        .as_ref()
        .filter(|about| about.kind == "ClusterOperator")
        .and_then(|it| operators::namespaces(&it.name).into_iter().next());
    let named = signal.names.iter().find(|key| key.kind == "Pod").map(|pod| match &home {
        Some(home) => world.resolve(&Key::new("Pod", home, &pod.name)),
        None => pod.clone(),
    });
    let subject = named.as_ref().or(signal.about.as_ref());
    // A description may have been cut above its name.
    let unnamed = || only(world.all("Pod")).filter(|pod| pod.key.name.is_empty());
    let pod = subject.map_or_else(unnamed, |pod| world.find(pod));
    let spec = pod.and_then(Object::pod_spec);
    let trials = if pod.is_some_and(|pod| pod.health.is_healthy()) { Vec::new() } else { try_nodes(world, spec) };
    let (blocker, barred_node) = by_trials(&refusals, &trials, verdict.nodes)
        .or_else(|| Some((by_counts(&refusals, verdict.nodes)?.clone(), None)))?;
    // The nodes that a cut verdict leaves out may be the ones that the pod was meant for.
    let is_guess = verdict.is_cut && blocker.sort.bearing <= Bearing::Barred;
    if is_guess && blocker.sort.bearing == Bearing::Elsewhere {
        return None;
    }
    let counted = |some: u32| match verdict.nodes.unwrap_or(some) {
        1 => "1 node".to_owned(),
        all if verdict.nodes.is_some() => format!("{some} of {all} nodes"),
        _ => format!("{some} nodes"),
    };
    let told =
        format!("{} {} {}", counted(blocker.nodes), if blocker.nodes == 1 { "is" } else { "are" }, blocker.describe());
    let is_obscure = blocker.is("unknown") && !says(&blocker.detail, "shortage");
    let mut hypothesis = Hypothesis {
        signal: Some(signal.id),
        seen: signal.seen,
        stage: Some(Stage::Schedule),
        ..Hypothesis::new(if is_obscure { "" } else { blocker.sort.cause }, subject)
    }
    .with(Support::Stated)
    .affecting(signal.about.iter().filter(|_| named.is_some()))
    .value("message", signal.text.as_str())
    .saying(signal);
    hypothesis.text.assumptions.extend(signal.assumption.clone());
    if let Some((trial, (_, quote))) = barred_node.and_then(|trial| Some((trial, trial.bar.as_ref()?))) {
        hypothesis = hypothesis.because(format!("{} is {}", trial.node.key.name, blocker.describe()), quote);
        hypothesis.node = Some(trial.node.key.name.clone());
        hypothesis.needs.push(Need::Object(trial.node.key.clone()));
    }
    let is_origin_unknown = blocker.is("taint") && blocker.detail.is_empty();
    if barred_node.is_none() && (blocker.sort.bearing == Bearing::NodeTrouble || is_origin_unknown) {
        hypothesis.needs.push(Need::AnyNode);
    }
    if blocker.sort.bearing == Bearing::NodeTrouble || blocker.is("unknown") {
        hypothesis.text.summary = Some(format!(
            "No node can take {}: {told}.",
            hypothesis.subject.as_ref().map_or("the pod".into(), Key::to_string)
        ));
        hypothesis.text.ask.push("kubectl describe nodes".into());
    }
    if blocker.sort.bearing == Bearing::NodeTrouble {
        hypothesis.text.candidates = ["network.cni-not-ready", "node.runtime-down", "node.pleg-unhealthy"].into();
    }
    let mut hypothesis = with_particulars(hypothesis, &blocker, spec);
    let others: Vec<_> = refusals.iter().filter(|other| other.sort != blocker.sort).collect();
    let is_rival =
        |other: &&Refusal| other.sort.bearing >= Bearing::Selector && blocker.sort.bearing <= Bearing::Barred;
    if is_origin_unknown && barred_node.is_none() {
        hypothesis = hypothesis.assuming("The taint, which the scheduler does not name, was set on purpose. A node that is not ready or under pressure is tainted too.");
    } else if trials.is_empty() && others.iter().any(is_rival) {
        hypothesis = hypothesis.assuming(format!(
            "The pod is meant for the nodes that are {}; the input shows no nodes.",
            blocker.describe()
        ));
    }
    if is_guess {
        hypothesis =
            hypothesis.assuming("The rest of the scheduler's message, which is cut off, names no other reason.");
        hypothesis.confidence = crate::Confidence::Possible;
    }
    hypothesis.text.notes.extend(overlap(&refusals, verdict.nodes));
    hypothesis.text.notes.extend(node_by_node(world, &trials, spec, &refusals));
    // A taint that the verdict does not name may be the very one that the blocker's node has.
    let is_decoy = |other: &&&Refusal| {
        let may_be_the_blocker = barred_node.is_some() && other.is("taint") && other.detail.is_empty();
        !other.sort.cause.is_empty() && !may_be_the_blocker
    };
    for other in others.iter().filter(is_decoy) {
        let aside = if other.sort.bearing < Bearing::Tied {
            "the pod is not meant for them"
        } else {
            "mending that alone may not place the pod"
        };
        hypothesis
            .text
            .set_aside
            .push((other.sort.cause, format!("{}: {}; {aside}", counted(other.nodes), other.describe())));
    }
    hypothesis.group = hypothesis.subject.as_ref().filter(|_| blocker.resource().is_some()).map(|subject| {
        // Any pod finds a node at its pod limit full, and the platform's pods have one owner.
        let is_shared = blocker.is("pods") || subject.is_platform();
        format!("{} {told}", if is_shared { "" } else { &subject.namespace })
    });
    Some(hypothesis.value("verdict", told))
}

/// Where no node came close, the nodes themselves tell which of them the pod was meant for.
fn by_trials<'t, 'w>(
    refusals: &[Refusal],
    trials: &'t [Trial<'w>],
    nodes: Option<u32>,
) -> Option<(Refusal, Option<&'t Trial<'w>>)> {
    let closest = refusals.iter().map(|refusal| refusal.sort.bearing).max()?;
    let troubled =
        |trial: &&Trial<'_>| trial.bar.as_ref().is_some_and(|(bar, _)| bar.sort.bearing == Bearing::NodeTrouble);
    let meant = trials.iter().filter(|trial| trial.is_selected != Some(false));
    let is_in_verdict = |bar: &Refusal| {
        refusals.iter().any(|refusal| refusal.sort == bar.sort || (refusal.is("taint") && refusal.detail.is_empty()))
    };
    let barring = |trial: &'t Trial<'w>| {
        let (bar, _) = trial.bar.as_ref().filter(|(bar, _)| is_in_verdict(bar))?;
        let alike = trials.iter().filter(|other| other.bar.as_ref().is_some_and(|(other, _)| other == bar));
        Some((Refusal { nodes: alike.count() as u32, ..bar.clone() }, Some(trial)))
    };
    // A node in trouble took its room with it.
    if let Some(found) = meant.clone().filter(troubled).find_map(barring) {
        return Some(found);
    }
    if closest > Bearing::Tied || trials.len() < nodes? as usize {
        return None;
    }
    let unselected = refusals
        .iter()
        .filter(|refusal| refusal.sort.bearing == Bearing::Selector || refusal.sort.bearing == Bearing::Tied);
    let best_bar = meant.filter_map(barring).max_by_key(|(bar, _)| bar.sort.bearing);
    match (best_bar, unselected.max_by_key(|refusal| refusal.sort.bearing)) {
        (Some((bar, trial)), Some(_))
            if bar.is("control-plane") && trial.is_some_and(|trial| trial.is_selected == Some(true)) =>
        {
            Some((bar, trial))
        }
        (Some((bar, trial)), other)
            if other.is_none() || (!bar.is("control-plane") && (closest < Bearing::Tied || bar.is("cordon"))) =>
        {
            Some((bar, trial))
        }
        (_, other) => Some((other?.clone(), None)),
    }
}

fn by_counts(refusals: &[Refusal], nodes: Option<u32>) -> Option<&Refusal> {
    let find = |name| refusals.iter().find(|refusal| refusal.is(name));
    if let Some(selector) = find("selector").filter(|selector| Some(selector.nodes) == nodes) {
        return Some(selector);
    }
    let best = refusals.iter().rev().max_by_key(|refusal| (refusal.sort.bearing, refusal.nodes, refusal.is("pods")))?;
    let trouble =
        refusals.iter().find(|refusal| refusal.sort.bearing == Bearing::NodeTrouble && !refusal.sort.cause.is_empty());
    Some(match (best.sort.bearing, find("selector"), find("cordon")) {
        (Bearing::CameClose(3..), ..) => trouble.unwrap_or(best),
        (Bearing::Tied, _, Some(cordon)) if best.is("volume-place") => cordon,
        // A cordon on fewer nodes than the selector refuses, or a taint that is not named, is most often the control plane's.
        (Bearing::Barred, Some(selector), _) if best.detail.is_empty() && selector.nodes > 2 * best.nodes => selector,
        _ => best,
    })
}

fn with_particulars<'w>(mut hypothesis: Hypothesis<'w>, blocker: &Refusal, spec: Option<&PodSpec>) -> Hypothesis<'w> {
    if blocker.is("taint") || blocker.is("control-plane") {
        hypothesis.values.set("taint", blocker.detail.as_str());
        if blocker.detail.contains("cloudprovider.kubernetes.io/uninitialized") {
            hypothesis.values.set("initialiser", "cloud-controller-manager");
        }
    }
    hypothesis.values.set("resource", blocker.resource().unwrap_or_default());
    let Some(spec) = spec else { return hypothesis };
    if let Some(resource) = blocker.resource().filter(|resource| spec.request(resource) > 0.0) {
        hypothesis.values.set("request", format!("{} {resource}", show_amount(resource, spec.request(resource))));
    }
    if let Some((port, quote)) =
        spec.ports().find_map(|port| Some((port.host_port?, &port.quote))).filter(|_| blocker.is("host-port"))
    {
        hypothesis =
            hypothesis.value("port", port.to_string()).seen(format!("the pod asks for host port {port}"), quote);
    }
    let by_selector = spec.node_selector.as_ref().map(|selector| (selector.value.to_string(), &selector.quote));
    let by_affinity =
        spec.node_affinity.as_ref().and_then(|terms| Some((terms.value.first()?.to_string(), &terms.quote)));
    match by_affinity.filter(|(terms, _)| !terms.is_empty()).or(by_selector).filter(|_| blocker.is("selector")) {
        Some((selector, quote)) => {
            hypothesis.seen(format!("the pod selects nodes with {selector}"), quote).value("selector", selector)
        }
        None => hypothesis,
    }
}

/// A node that is short of two things is counted twice.
fn overlap(refusals: &[Refusal], nodes: Option<u32>) -> Option<String> {
    let (nodes, counted) = (nodes?, refusals.iter().fold(0u32, |sum, refusal| sum.saturating_add(refusal.nodes)));
    let excluded = refusals
        .iter()
        .filter(|refusal| refusal.sort.bearing < Bearing::Tied)
        .map(|refusal| refusal.nodes)
        .max()
        .unwrap_or(0);
    let eligible = nodes.saturating_sub(excluded);
    let short: Vec<_> = refusals
        .iter()
        .filter(|refusal| refusal.resource().is_some())
        .map(|refusal| format!("{} {}", refusal.nodes, refusal.describe()))
        .collect();
    (counted > nodes && !short.is_empty())
        .then(|| format!("The counts add up to {counted} for {nodes} nodes, so they overlap. At most {eligible} nodes are eligible, with {}.", list(&short)))
}

fn node_by_node(world: &World, trials: &[Trial<'_>], spec: Option<&PodSpec>, refusals: &[Refusal]) -> Option<String> {
    let resources: Vec<_> = refusals.iter().filter_map(Refusal::resource).collect();
    let open_first =
        trials.iter().filter(|trial| trial.bar.is_none()).chain(trials.iter().filter(|trial| trial.bar.is_some()));
    let told: Vec<_> =
        open_first.take(MOST_NODES_DESCRIBED).filter_map(|trial| trial.describe(world, spec, &resources)).collect();
    let rest = trials
        .len()
        .checked_sub(MOST_NODES_DESCRIBED)
        .filter(|&rest| rest > 0)
        .map_or(String::new(), |rest| format!("; and {rest} more"));
    (!told.is_empty()).then(|| format!("Node by node: {}{rest}.", told.join("; ")))
}
