//! Why does a pod with a thousand restarts stay on its node?

use super::{Subject, is_active, is_ready, seen};
use crate::model::Object;
use crate::prose::count;
use crate::rules::catalogue::shell_word;
use crate::rules::wording::target;
use crate::wire::{Answer, Fact, Question};

pub fn answer(subject: &Subject<'_>) -> Option<Answer> {
    let asked = if subject.key.kind == "Pod" { subject.object.into_iter().collect() } else { subject.pods.clone() };
    let pod =
        asked.into_iter().filter(|pod| is_active(pod) && restarts(pod) > 0).rev().max_by_key(|pod| restarts(pod))?;
    let node = subject.world.node_of(&pod.key);
    let text = format!(
        "{} has restarted {} on {}. The kubelet restarts a container in place, and a pod keeps its node for life: \
         no number of crashes or failed probes moves it.",
        pod.key,
        count(restarts(pod).unsigned_abs(), "time"),
        node.as_deref().unwrap_or("its node"),
    );
    let mut answer = Answer::new(Question::Restarts, text).with(record(pod));
    let is_well_elsewhere = |other: &&Object| {
        let elsewhere =
            subject.world.node_of(&other.key).zip(node.as_ref()).is_some_and(|(theirs, own)| theirs != *own);
        elsewhere
            && is_ready(other)
            && restarts(other) == 0
            && subject.world.owner_of(&other.key) == subject.world.owner_of(&pod.key)
    };
    let sibling = subject.active_pods().into_iter().find(is_well_elsewhere).filter(|_| !is_ready(pod));
    answer.facts.extend(sibling.map(|other| {
        seen(format!("{} is well on another node, so this node may be at fault", other.key), &other.quote)
    }));
    if is_ready(pod) {
        return Some(answer);
    }
    let (delete, node) = (target(&pod.key), node.map_or("<node>".into(), |node| shell_word(&node)));
    Some(answer.advising(match subject.workload.kind.as_str() {
        "DaemonSet" => "A DaemonSet's pod belongs to its node, and its replacement would start there too.".into(),
        "Pod" => "Only a new pod can run elsewhere, and the input shows no controller that would make one.".into(),
        _ => format!(
            "To try another node: `kubectl cordon {node}`, `kubectl delete {delete}`, and then `kubectl uncordon {node}`."
        ),
    }))
}

fn restarts(pod: &Object) -> i64 {
    pod.pod().map_or(0, |pod| pod.restarts())
}

fn record(object: &Object) -> Vec<Fact> {
    let Some(pod) = object.pod() else { return Vec::new() };
    let worst = pod.statuses.iter().max_by_key(|status| status.restarts);
    let counted = worst.and_then(|status| {
        Some(seen(
            format!("{} of container {}", count(status.restarts.unsigned_abs(), "restart"), status.name),
            status.restarts_quote.as_ref()?,
        ))
    });
    let listed = || pod.row.as_ref().map(|row| seen(count(row.restarts.unsigned_abs(), "restart"), &row.status.quote));
    let end = worst.and_then(|status| status.last_end());
    let ended = end.and_then(|end| Some(seen(format!("its last run ended with code {}", end.code()?), end.quote()?)));
    let bound = pod.spec.node.as_ref().map(|node| seen(format!("it is bound to {}", &**node), &node.quote));
    [counted.or_else(listed), ended, bound].into_iter().flatten().collect()
}
