//! Gives each harmed object to the incident that reaches it. What none reaches is unexplained.

use rustc_hash::FxHashMap;

use super::{IncidentDraft, Judged};
use crate::checks::{Facts, Hypothesis};
use crate::graph::{State, operators};
use crate::model::{Harm, Key, Name, Object, Stage};
use crate::rules::catalogue::shell_word;
use crate::rules::wording::in_namespace;
use crate::rules::{Catalogue, Role};
use crate::signals::Origin;
use crate::thresholds::HEAD_START;

pub fn assign_harm<'w>(
    facts: &Facts<'_, 'w>,
    catalogue: &'w Catalogue,
    all: &mut Vec<Judged<'_, 'w>>,
    drafts: &mut Vec<IncidentDraft<'w>>,
) {
    let (world, graph) = (facts.world, facts.graph);
    let (mut by_family, mut by_node) = (FxHashMap::<Key, usize>::default(), FxHashMap::<Name, usize>::default());
    let (mut by_stage, mut outage) = (FxHashMap::default(), None);
    let mut order: Vec<_> = (0..drafts.len()).filter(|&index| all[drafts[index].own[0]].is_live()).collect();
    order.sort_by_key(|&index| drafts[index].own[0]);
    for index in order {
        for key in drafts[index].sufferers(all).chain(&all[drafts[index].own[0]].blamed) {
            by_family.entry(world.family_of(key)).or_insert(index);
        }
        for judged in drafts[index].members().map(|at| &all[at]) {
            let node =
                judged.hypothesis.node.as_ref().filter(|_| judged.rule.is_some() && judged.own_stage() == Stage::Node);
            if let Some(node) = node.map(|node| world.node_called(node).map_or(node, |node| &node.key.name)) {
                by_node.entry(node.clone()).or_insert(index);
            }
            if judged.hypothesis.subject.is_none() || judged.origin == Origin::Picked {
                by_stage.entry(judged.hypothesis.stage()).or_insert(index);
            }
            let is_lost_node = node.is_some_and(|node| graph.down_node(node).is_some());
            outage = outage.or((judged.breaks(Role::Etcd) || judged.breaks(Role::Certificates) || is_lost_node)
                .then_some((index, is_lost_node)));
        }
    }
    let harmed = world.objects.iter().filter_map(|object| Some((object, object.health.harm()?)));
    let (pods, others): (Vec<_>, Vec<_>) = harmed
        .filter(|(object, _)| !matches!(graph.state(object), State::LeftOver))
        .partition(|(object, _)| object.pod().is_some());
    let onset = graph
        .down_nodes
        .iter()
        .map(|(_, ready)| ready.since)
        .chain(operators::all_harmed(world).into_iter().filter_map(Object::bad_since))
        .max();
    let of_each_node: Option<Vec<_>> =
        world.all("Node").map(|node| by_node.get(&node.key.name).filter(|_| node.health.harm().is_some())).collect();
    let of_every_node = of_each_node.and_then(|causes| causes.first().copied());
    let mut unclaimed = Vec::new();
    // Pods first: a controller is explained by whatever explains its pods.
    for (object, harm) in pods.into_iter().chain(others) {
        let (key, family) = (&object.key, world.family_of(&object.key));
        let on_node = || by_node.get(&world.node_of(key)?);
        let by_claim = || world.claims_of(key).iter().find_map(|claim| by_family.get(claim));
        let by_owned = || graph.owned_by(key).find_map(|owned| by_family.get(&world.family_of(&owned.key)));
        let alike = || by_stage.get(&harm.stage).filter(|_| key.name.is_empty());
        let evicted =
            || by_stage.get(&Stage::Node).filter(|_| harm.stage == Stage::Removal && world.node_of(key).is_none());
        // The platform fails everywhere in an outage. A lost node only leaves controllers short of their pods.
        let in_outage = || {
            let is_older = object
                .bad_since()
                .zip(onset)
                .and_then(|(since, onset)| since.until(onset))
                .is_some_and(|gap| gap > HEAD_START);
            let is_short = || {
                object.pod().is_none() && world.pods_of(&world.workload_of(key)).all(|pod| pod.health.harm().is_none())
            };
            let (index, is_lost_node) = outage.as_ref()?;
            (operators::is_platform(world, key) && !is_older && (!is_lost_node || is_short())).then_some(index)
        };
        match by_family
            .get(&family)
            .or_else(on_node)
            .or_else(by_claim)
            .or_else(by_owned)
            .or_else(alike)
            .or_else(evicted)
            .or_else(in_outage)
            .or(of_every_node.filter(|_| object.workload().is_some()))
            .copied()
        {
            Some(index) => {
                by_family.entry(family).or_insert(index);
                drafts[index].harm.push((object, harm));
            }
            None => unclaimed.push((family, object, harm)),
        }
    }
    for (family, object, harm) in unclaimed {
        // A large cluster always has something that has ended.
        let has_ended = object.phase() == "Failed" && (object.pod().is_some() || object.key.kind == "Build");
        if !by_family.contains_key(&family)
            && matches!(graph.state(object), State::Harmed(_))
            && !(has_ended && world.is_collected(object))
        {
            by_family.insert(family.clone(), drafts.len());
            drafts.push(IncidentDraft { own: vec![all.len()], ..IncidentDraft::default() });
            all.push(Judged::new(facts, catalogue, question(object, harm), None, None));
        }
        by_family.get(&family).into_iter().for_each(|&index| drafts[index].harm.push((object, harm)));
    }
}

fn question<'w>(object: &Object, harm: &Harm) -> Hypothesis<'w> {
    let key = &object.key;
    let namespace = in_namespace(key);
    let kind = if key.kind.is_empty() { "<kind>".into() } else { key.kind.to_lowercase() };
    let target = if key.name.is_empty() { format!("{kind}/<name>") } else { shell_word(&key.to_string()) };
    let (describe, events) =
        (format!("kubectl describe {target}{namespace}"), format!("kubectl get events{namespace}"));
    let ask = match harm.stage {
        Stage::Create => vec![format!("kubectl describe replicasets{namespace}"), events],
        Stage::Run if object.pod().is_some() => {
            vec![describe, format!("kubectl logs {target}{namespace} --all-containers --previous")]
        }
        Stage::Ready if object.pod().is_some() => {
            vec![describe, format!("kubectl logs {target}{namespace} --all-containers")]
        }
        Stage::Run | Stage::Ready => vec![format!("kubectl describe pods{namespace}")],
        Stage::Schedule if object.pod().is_some() => vec![describe, "kubectl describe nodes".into()],
        Stage::Node => vec![describe, "journalctl -u kubelet -n 200 --no-pager # on the node".into()],
        _ => vec![describe, events],
    };
    let summary = format!("{key} {}, and the input does not say why.", harm.text);
    ask.into_iter().fold(Hypothesis::unexplained(Some(key), harm.stage, summary, &[]), Hypothesis::asking)
}
