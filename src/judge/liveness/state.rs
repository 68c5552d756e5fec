//! What the latest state of a signal's subject says of it.

use super::{Reason, retry};
use crate::Status::{self, Ongoing, Recovered, Unknown};
use crate::graph::{Graph, State};
use crate::model::kinds::StateKind;
use crate::model::{Event, Harm, Health, Key, Lookup, Object, Stage, World};
use crate::parse::item::Form;
use crate::rules::Role;
use crate::signals::{Origin, Signal, Source};
use crate::thresholds::*;

type Liveness = (Status, Reason);

pub fn of<'w>(graph: &Graph<'w>, signal: &Signal<'w>, state: State<'w>) -> Liveness {
    let (world, stage) = (graph.world, signal.stuck_at());
    let node = signal.node.as_ref().filter(|_| stage == Stage::Node).and_then(|node| world.node_called(node));
    let is_rated =
        signal.matched.is_some_and(|matched| matched.message.per_minute.is_some()) && !signal.is_of_a_program();
    match (signal.source, node.and_then(|node| of_node(node, signal))) {
        (Source::Status, _) => return (Ongoing, Reason::Current),
        // An evicted pod stays listed long after its node has recovered, and someone may ask why.
        (Source::Outcome, Some((Recovered, reason))) => {
            return (if signal.origin == Origin::Picked { Unknown } else { Recovered }, reason);
        }
        (Source::Outcome, _) => return (Ongoing, Reason::Current),
        // It takes a running pod to try something in it.
        (Source::Loose(message), _)
            if (message.is_command_error && !signal.is_of_a_program())
                || (message.is_from_exec && stage == Stage::Run) =>
        {
            return (Ongoing, Reason::Current);
        }
        // A node is ready without a certificate to serve with, and while its etcd is slow.
        (Source::Line(..), _) if signal.breaks(Role::Approver) || (is_rated && stage == Stage::Cluster) => {
            return (Unknown, Reason::NothingLater);
        }
        (_, Some(liveness)) => return liveness,
        _ => {}
    }
    let Some(subject) = signal.subject() else { return unless_quiet(world, signal) };
    let Some(object) = world.find(subject) else { return of_unseen(world, signal, subject) };
    let is_own_line = matches!(signal.source, Source::Line(..)) && signal.is_of_a_program();
    match state {
        _ if is_own_line && graph.is_failing(subject, &signal.container) => (Ongoing, Reason::Current),
        _ if is_own_line => (Unknown, Reason::NothingLater),
        State::Harmed(harm) | State::Starting(harm) if has_passed(world, object, harm, stage) => {
            (Recovered, Reason::PassedStage(harm.quote.clone()))
        }
        State::Harmed(harm) if harm.stage == Stage::Removal && (Stage::Mount..=Stage::Run).contains(&stage) => {
            (Unknown, Reason::NothingLater)
        }
        State::Harmed(harm) | State::Starting(harm) => (Ongoing, Reason::StillHarmed(harm.quote.clone())),
        State::Restarting if stage == Stage::Run => (Ongoing, Reason::Restarting),
        State::Healthy if stage == Stage::Command => unless_quiet(world, signal),
        // A node that cannot be drained is ready all the same.
        State::Healthy if subject.kind == "Node" && stage == Stage::Object && signal.origin == Origin::Picked => {
            unless_quiet(world, signal)
        }
        State::Healthy if still_fails_to_mount(world, signal, object) => (Ongoing, Reason::Repeated),
        State::Unknown if (Stage::Create..=Stage::Start).contains(&stage) && is_listed_as_running(object) => {
            (Recovered, Reason::PassedStage(object.quote.clone()))
        }
        State::Unknown if lacks_an_address(object) => (Ongoing, Reason::StillHarmed(object.quote.clone())),
        _ => match &object.health {
            Health::Healthy(quote) => (Recovered, Reason::LaterHealthy(quote.clone())),
            _ => unless_quiet(world, signal),
        },
    }
}

/// Among all that a cluster says, what has not been said of a subject for long is over. Logs have their own measure.
fn unless_quiet(world: &World, signal: &Signal<'_>) -> Liveness {
    let Source::Event(event, _) = signal.source else { return (Unknown, Reason::NothingLater) };
    // The recorder holds back a pod's failed pulls while it lets its back-offs through.
    let alike =
        world.events_of(&event.subject).filter(|other| event.subject.kind == "Pod" && other.reason == "BackOff");
    let silence = alike.chain([event]).filter_map(|other| world.age(other.last)).min();
    let longest = retry(signal).max(if signal.stage == Stage::Create { CONTROLLER_RETRY } else { 0 });
    // In a paste, silence tells only of a writer whose pace is known, and only beside a later complaint.
    let is_later = |other: &Event| other.is_warning && other.last.is_known() && !world.is_older(other.last, longest);
    let would_be_heard = signal.origin == Origin::Collected
        || (signal.rule().is_some_and(|rule| rule.retry_seconds.is_some()) && world.events.iter().any(is_later));
    match silence.filter(|&silence| would_be_heard && silence > longest) {
        Some(silence) => (Recovered, Reason::QuietFor(silence)),
        None => (Unknown, Reason::NothingLater),
    }
}

fn of_node(node: &Object, signal: &Signal<'_>) -> Option<Liveness> {
    let condition = signal.rule().and_then(|rule| rule.condition.as_deref()).and_then(|kind| node.condition(kind));
    // A node is ready only while its runtime answers.
    let condition = condition.or(node
        .condition("Ready")
        .filter(|ready| ready.is_true() && signal.breaks(Role::Runtime) && node.conditions.len() > 1));
    let is_down = node.condition("Ready").is_some_and(|ready| ready.is_bad());
    Some(match (condition, &node.health) {
        (Some(condition), _) if condition.is_bad() => (Ongoing, Reason::StillHarmed(condition.quote.clone())),
        // Pressure can take a node down before its condition is posted.
        (Some(condition), _) if condition.status == "Unknown" || is_down => (Unknown, Reason::NothingLater),
        (Some(condition), _) => (Recovered, Reason::LaterHealthy(condition.quote.clone())),
        (None, Health::Harmed(harm)) => (Ongoing, Reason::StillHarmed(harm.quote.clone())),
        // A row of `get nodes` never shows pressure.
        (None, Health::Healthy(quote)) if node.conditions.len() > 1 => (Recovered, Reason::LaterHealthy(quote.clone())),
        (None, _) => return None,
    })
}

/// Whether the object is harmed only at a later step than this one.
fn has_passed(world: &World, object: &Object, harm: &Harm, stage: Stage) -> bool {
    let Some(pod) = object.pod() else {
        // A StatefulSet's row counts only the pods that are ready, and not those that exist.
        let uncounted = object.workload().filter(|workload| workload.created.is_none());
        let shown = || world.pods_of(&world.workload_of(&object.key)).count() as i64;
        let has_its_pods =
            uncounted.is_none_or(|workload| workload.desired().is_some_and(|desired| shown() >= desired));
        return stage == Stage::Create
            && harm.stage != Stage::Create
            && object.workload().is_some()
            && object.key.kind != "Job"
            && has_its_pods;
    };
    let mut unready = pod.statuses.iter().filter(|status| !status.is_ready());
    match (stage, harm.stage) {
        (_, Stage::Removal) => matches!(stage, Stage::Schedule | Stage::Ready),
        // CrashLoopBackOff also covers a container that never started.
        (Stage::Start, Stage::Run) => {
            !pod.statuses.is_empty()
                && unready.all(|status| {
                    status.is(StateKind::Running) || status.last_end().is_some_and(|end| !end.never_ran())
                })
        }
        (Stage::Run, Stage::Ready) => false,
        // A pod that has really been placed has a condition, a container's state or an event to show for it.
        (Stage::Schedule, Stage::Mount) => {
            !object.conditions.is_empty()
                || pod.row.as_ref().is_some_and(|row| &*row.status != "Pending")
                || pod.statuses.iter().any(|status| status.state.is_some())
                || world.events_of(&object.key).any(|event| event.stuck_at() != Some(stage))
        }
        (_, now) => (Stage::Create..now).contains(&stage),
    }
}

/// The kubelet keeps a running pod's volumes up to date, and says so when what they hold has gone.
fn still_fails_to_mount(world: &World, signal: &Signal<'_>, pod: &Object) -> bool {
    let is_recent =
        matches!(signal.source, Source::Line(..)) || world.age(signal.seen.last).is_some_and(|age| age <= LOG_RETRY);
    let is_after_its_start = pod.condition("Ready").is_some_and(|ready| ready.since.is_before(signal.seen.last));
    signal.values.get("name").is_some()
        && signal.seen.count >= REPEATS_OF_A_COMPLAINT
        && is_recent
        && is_after_its_start
}

/// A runtime's list tells what runs, and nothing of readiness.
fn is_listed_as_running(object: &Object) -> bool {
    let mut main = object.pod().into_iter().flat_map(|pod| &pod.statuses).filter(|status| !status.is_init).peekable();
    main.peek().is_some() && main.all(|status| status.is(StateKind::Running))
}

fn lacks_an_address(object: &Object) -> bool {
    let is_from_a_cluster = object.created.is_known() || object.form <= Form::Describe;
    is_from_a_cluster && object.service().is_some_and(|service| service.sort == "LoadBalancer" && !service.has_balancer)
}

/// The subject is not in the input, so its workload speaks for it.
fn of_unseen(world: &World, signal: &Signal<'_>, subject: &Key) -> Liveness {
    const MOST_ASKED: usize = 100;
    let (stage, workload) = (signal.stuck_at(), world.workload_of(subject));
    let (is_gone, is_collected) =
        (matches!(world.look_up(subject), Lookup::Absent), signal.origin == Origin::Collected);
    let pods = || world.pods_of(&workload).take(MOST_ASKED);
    let successor = world
        .find(&workload)
        .or_else(|| pods().filter(|_| subject.kind == "Pod").min_by_key(|pod| pod.health.is_healthy()));
    let is_old_probe =
        signal.rule().is_some_and(|rule| rule.probe.is_some()) && world.is_older(signal.seen.last, EVENT_RETRY);
    // The kubelet speaks only of pods that it has, whatever a listing says.
    if matches!(signal.source, Source::Line(..)) && is_collected && !signal.is_of_a_program() {
        return (Unknown, Reason::NothingLater);
    }
    match successor.map(|successor| &successor.health) {
        Some(Health::Healthy(quote)) if is_gone || is_collected || stage == Stage::Create || is_old_probe => {
            (Recovered, Reason::LaterHealthy(quote.clone()))
        }
        Some(Health::Harmed(harm)) => {
            let mut stages = pods().filter_map(|pod| Some(pod.health.harm()?.stage)).peekable();
            let have_got_past = stages.peek().is_some() && stages.all(|now| now > stage && now <= Stage::Ready);
            match stage {
                Stage::Schedule | Stage::Mount | Stage::Pull if is_gone && have_got_past => {
                    (Recovered, Reason::PassedStage(harm.quote.clone()))
                }
                Stage::Removal | Stage::Node => (Unknown, Reason::NothingLater),
                _ if is_gone && is_collected && stage != Stage::Create => (Recovered, Reason::Gone),
                _ => unless_quiet(world, signal),
            }
        }
        None if stage == Stage::Create && has_created_since(world, &workload, signal) => (Recovered, Reason::Retried),
        _ if is_gone && is_collected => (Recovered, Reason::Gone),
        _ => unless_quiet(world, signal),
    }
}

/// A controller retries a refused pod for ever, so a refusal that stopped when its pods appeared is over.
fn has_created_since(world: &World, workload: &Key, refusal: &Signal<'_>) -> bool {
    let (mut pods, refused) = (world.pods_named_after(&workload.name), refusal.seen.last);
    world.is_older(refused, 2 * EVENT_RETRY)
        && pods.clone().all(|pod| pod.health.is_healthy())
        && pods.any(|pod| pod.created.age(None).is_some_and(|age| Some(age) <= refused.age(None)))
}
