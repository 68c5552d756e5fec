//! Whether an object is well, by what it says of itself.

use super::kinds::{ContainerStatus, Pod, Row, State, StateKind, Workload};
use super::{Body, Condition, Object, Stage};
use crate::cite::Quote;

#[derive(Debug, Clone, Default)]
pub enum Health {
    #[default]
    Unknown,
    Healthy(Quote),
    Harmed(Harm),
}

#[derive(Debug, Clone)]
pub struct Harm {
    pub stage: Stage,
    /// What follows the object's name in a sentence: `is Pending`.
    pub text: String,
    pub quote: Quote,
}

impl Health {
    pub fn harm(&self) -> Option<&Harm> {
        if let Self::Harmed(harm) = self { Some(harm) } else { None }
    }

    pub fn is_healthy(&self) -> bool {
        matches!(self, Self::Healthy(_))
    }

    pub fn of(object: &Object) -> Self {
        let by_phase = |good: &[&str], bad: &[&str], stage| match &object.phase {
            Some(phase) if bad.contains(&&**phase) => harmed(stage, format!("is {}", &**phase), &phase.quote),
            Some(phase) if good.contains(&&**phase) => Self::Healthy(phase.quote.clone()),
            _ => Self::Unknown,
        };
        match (&object.body, object.key.kind.as_str()) {
            (Body::Pod(pod), _) => of_pod(object, pod).worst(pod.row.as_ref().map_or(Self::Unknown, of_row)),
            (Body::Workload(workload), kind) => of_workload(object, workload, kind),
            (Body::Node(_), _) => by_conditions(object, Stage::Node),
            (Body::Claim(_), _) => by_phase(&["Bound"], &["Pending", "Lost"], Stage::Schedule),
            (Body::Service(service), _) if service.has_balancer => Self::Healthy(object.quote.clone()),
            (Body::Autoscaler(autoscaler), _) if object.conditions.is_empty() => {
                autoscaler.known_metrics.clone().map_or(Self::Unknown, Self::Healthy)
            }
            (_, "Namespace") => by_phase(&["Active"], &["Terminating"], Stage::Object),
            // A budget that allows nothing does harm only during a drain.
            (_, "PodDisruptionBudget") => Self::Unknown,
            // Whether it is stuck depends on how long it has taken.
            (_, "Machine") if matches!(object.phase(), "Provisioning" | "Provisioned" | "Deleting") => Self::Unknown,
            // A cluster-wide operator's status is repeated in every namespace.
            (_, "ClusterServiceVersion") if object.reason.as_deref() == Some("Copied") => Self::Unknown,
            _ => by_phase(&["Succeeded", "Complete", "Running", "Bound"], &["Failed"], Stage::Object)
                .worst(by_conditions(object, Stage::Object)),
        }
    }

    fn worst(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Unknown, _) | (Self::Healthy(_), Self::Harmed(_)) => other,
            _ => self,
        }
    }
}

fn harmed(stage: Stage, text: String, quote: &Quote) -> Health {
    Health::Harmed(Harm { stage, text, quote: quote.clone() })
}

fn by_conditions(object: &Object, stage: Stage) -> Health {
    // A CSV's conditions are its history, and have a phase instead of a type.
    let mut conditions = object.conditions.iter().filter(|condition| !condition.kind.is_empty());
    let worst = conditions
        .clone()
        .filter(|each| each.is_bad())
        .min_by_key(|each| each.kind != "Ready" && each.kind != "Available");
    match (worst, conditions.next()) {
        (Some(bad), _) if bad.kind == "ReplicaFailure" => {
            harmed(Stage::Create, format!("is {}", bad.describe()), &bad.quote)
        }
        (Some(bad), _) => harmed(stage, format!("is {}", bad.describe()), &bad.quote),
        (None, _) if object.condition("Ready").is_none() && object.conditions.iter().any(Condition::is_doubtful) => {
            Health::Unknown
        }
        (None, Some(first)) if object.key.kind != "Node" => Health::Healthy(first.quote.clone()),
        (None, _) => object.condition("Ready").map_or(Health::Unknown, |ready| Health::Healthy(ready.quote.clone())),
    }
}

fn of_workload(object: &Object, workload: &Workload, kind: &str) -> Health {
    if kind == "Job" {
        return by_conditions(object, Stage::Run);
    }
    // The API leaves a zero out, and so does damage.
    let Some(desired) = workload.desired.as_ref().filter(|_| !object.is_damaged) else {
        return by_conditions(object, Stage::Ready);
    };
    let short = |count: Option<i64>| count.filter(|&count| count < desired.value);
    let stuck = object.conditions.iter().find(|each| each.is_bad() && each.kind != "Available");
    match (short(workload.created), short(workload.ready), stuck) {
        (Some(created), ..) => {
            harmed(Stage::Create, format!("has {created} of {} pods", desired.value), &desired.quote)
        }
        (_, Some(ready), _) => {
            harmed(Stage::Ready, format!("has {ready} of {} pods ready", desired.value), &desired.quote)
        }
        (.., Some(bad)) => {
            let stage = if bad.kind == "ReplicaFailure" { Stage::Create } else { Stage::Ready };
            harmed(stage, format!("is {}", bad.describe()), &bad.quote)
        }
        _ if kind == "Deployment" && short(workload.updated).is_some() => Health::Unknown,
        _ if workload.ready.or(workload.created).is_some() => Health::Healthy(desired.quote.clone()),
        _ => Health::Unknown,
    }
}

/// The stage that a pod's or a container's reason names.
fn stage_of_reason(reason: &str) -> Option<Stage> {
    let reason = reason.strip_prefix("Init:").unwrap_or(reason);
    Some(match reason {
        "Pending" | "SchedulingGated" | "Unschedulable" => Stage::Schedule,
        "ContainerCreating" | "PodInitializing" => Stage::Mount,
        "ErrImagePull"
        | "ImagePullBackOff"
        | "ErrImageNeverPull"
        | "InvalidImageName"
        | "ImageInspectError"
        | "RegistryUnavailable"
        | "SignatureValidationFailed" => Stage::Pull,
        "CreateContainerConfigError"
        | "CreateContainerError"
        | "RunContainerError"
        | "StartError"
        | "ContainerCannotRun"
        | "PostStartHookError" => Stage::Start,
        "CrashLoopBackOff" | "Error" | "OOMKilled" | "Failed" => Stage::Run,
        "NotReady" => Stage::Ready,
        "Running" | "Completed" | "Succeeded" => return None,
        _ if reason.starts_with("ExitCode:") || reason.starts_with("Signal:") => Stage::Run,
        _ if reason.contains('/') => Stage::Mount,
        _ => Stage::Removal,
    })
}

fn of_row(row: &Row) -> Health {
    let status = &row.status;
    let restarts = if row.restarts > 1 { format!(" after {} restarts", row.restarts) } else { String::new() };
    match (stage_of_reason(status), row.ready) {
        (Some(stage), _) => harmed(stage, format!("is {}{restarts}", shown_state(status)), &status.quote),
        (None, _) if &**status == "Completed" && row.restarts > 1 => {
            harmed(Stage::Run, format!("has exited{restarts}"), &status.quote)
        }
        (None, Some((ready, all))) if &**status == "Running" && ready < all => {
            harmed(Stage::Ready, format!("runs with {ready} of {all} containers ready{restarts}"), &status.quote)
        }
        _ => Health::Healthy(status.quote.clone()),
    }
}

fn shown_state(reason: &str) -> String {
    let is_adjective = ["Pending", "Evicted", "Terminating", "Failed", "OOMKilled", "Unknown"].contains(&reason);
    format!("{}{reason}", if is_adjective { "" } else { "in " })
}

fn of_pod(object: &Object, pod: &Pod) -> Health {
    if let Some(reason) = object.reason.as_ref().filter(|reason| stage_of_reason(reason) == Some(Stage::Removal)) {
        return harmed(Stage::Removal, format!("has failed ({})", &**reason), &reason.quote);
    }
    if let Some(phase) = object.phase.as_ref().filter(|phase| &***phase == "Succeeded") {
        return Health::Healthy(phase.quote.clone());
    }
    if let Some(deleting) = &object.deleting {
        return harmed(Stage::Removal, "is Terminating".into(), &deleting.quote);
    }
    let is_ready = object.condition("Ready").is_some_and(Condition::is_true)
        || pod.row.as_ref().is_some_and(|row| of_row(row).is_healthy());
    let is_history = |status: &ContainerStatus| status.state.is_none() && (is_ready || status.is_ready());
    // While an init container is stuck, the others only wait for it.
    let stuck = |is_init| {
        pod.statuses
            .iter()
            .filter(move |status| status.is_init == is_init && !is_history(status))
            .filter_map(of_container)
    };
    let worst = |is_init| stuck(is_init).min_by_key(|harm: &Harm| (harm.stage == Stage::Mount, harm.stage));
    if let Some(harm) = worst(true).or_else(|| worst(false)) {
        return Health::Harmed(harm);
    }
    let bad = |kind| object.condition(kind).filter(|condition| condition.is_bad());
    let is_placed = pod.spec.node.is_some() && bad("PodScheduled").is_none();
    match (&object.phase, bad("PodScheduled"), bad("Ready")) {
        (Some(phase), ..) if &**phase == "Pending" => {
            harmed(if is_placed { Stage::Mount } else { Stage::Schedule }, "is Pending".into(), &phase.quote)
        }
        (_, Some(unplaced), _) => harmed(Stage::Schedule, "is not scheduled".into(), &unplaced.quote),
        (Some(phase), ..) if matches!(&**phase, "Failed" | "Unknown") => {
            harmed(Stage::Removal, format!("is {}", &**phase), &phase.quote)
        }
        (.., Some(unready)) => harmed(Stage::Ready, "is not ready".into(), &unready.quote),
        _ => {
            let ready = object.condition("Ready").map(|ready| &ready.quote);
            let all_ready = pod.statuses.iter().all(|status| status.is_init || status.is_ready());
            let last = pod.statuses.last().and_then(|status| status.ready.as_ref()).filter(|_| all_ready);
            ready.or(last.map(|ready| &ready.quote)).cloned().map_or(Health::Unknown, Health::Healthy)
        }
    }
}

fn of_container(status: &ContainerStatus) -> Option<Harm> {
    let state = status.state.as_ref().or(status.last_state.as_ref())?;
    let restarts = if status.restarts > 1 { format!(" after {} restarts", status.restarts) } else { String::new() };
    let harm = |stage, text, quote: &Quote| Some(Harm { stage, text, quote: quote.clone() });
    let never_ran = status.last_end().is_some_and(|end| end.never_ran());
    match state.kind {
        StateKind::Waiting => {
            let stage =
                stage_of_reason(state.reason()).filter(|&stage| stage != Stage::Removal).unwrap_or(Stage::Start);
            harm(
                if never_ran { Stage::Start } else { stage },
                format!("is in {}{restarts}", state.reason()),
                state.quote()?,
            )
        }
        StateKind::Terminated if state.code().is_none() && state.reason() == State::EXITED => {
            harm(Stage::Run, format!("has exited{restarts}"), state.quote()?)
        }
        StateKind::Terminated if state.code().unwrap_or(0) == 0 && state.reason() != "OOMKilled" => (!status.is_init
            && status.restarts > 1)
            .then(|| harm(Stage::Run, format!("has exited{restarts}"), state.quote()?))?,
        StateKind::Terminated => {
            let stage = if never_ran { Stage::Start } else { Stage::Run };
            harm(stage, format!("has exited with code {}{restarts}", state.code().unwrap_or(0)), state.quote()?)
        }
        StateKind::Running => {
            let ready = status.ready.as_ref().filter(|ready| !ready.value)?;
            let doing = if status.is_init { "is still initialising" } else { "runs but is not ready" };
            harm(Stage::Ready, format!("{doing}{restarts}"), &ready.quote)
        }
    }
}
