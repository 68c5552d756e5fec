//! Whether a failing probe is the cause, or only the messenger.

use super::Case;
use super::crashes::{APP_ERROR, last_error};
use super::exit::CODES_OF_A_KILL;
use crate::checks::{Hypothesis, Step, Support};
use crate::cite::Quote;
use crate::graph::Address;
use crate::model::kinds::{Container, ContainerStatus, Probe, State, StateKind};
use crate::model::{Event, Object, Stage, World};
use crate::rules::Precedence;
use crate::rules::wording::target;
use crate::rules::words::says;
use crate::signals::Failure;
use crate::thresholds::{KILL_DELAY, POD_START};

pub fn weigh(case: &mut Case<'_, '_>) {
    let (facts, pod) = (case.facts, case.pod);
    let containers = pod.pod_spec().map(|spec| spec.containers.as_slice()).unwrap_or_default();
    let statuses = || pod.pod().into_iter().flat_map(|pod| &pod.statuses);
    let mut is_probe_at_fault = false;
    for claim in &mut case.claims {
        let (Some(purpose), hypothesis) = (claim.probe(), &mut claim.hypothesis) else { continue };
        let mut probed =
            containers.iter().filter(|each| hypothesis.container.is_empty() || each.name == hypothesis.container);
        let Some((container, probe)) = probed.find_map(|each| Some((each, each.probe(purpose)?))) else { continue };
        let stray = stray_port(container, probe);
        let text = stray.clone().unwrap_or_else(|| format!("container {} has a {purpose} probe", container.name));
        hypothesis.container = container.name.clone();
        hypothesis.steps.insert(0, Step::seen(text, &probe.quote));
        hypothesis.steps.extend(
            last_error(facts, &pod.key, &container.name)
                .filter(|_| stray.is_none())
                .map(|words| Step::quoting(&words.quote)),
        );
        is_probe_at_fault |= stray.is_some();
        if let Some(redirected) = redirect_to_https(facts.world, pod, container, probe) {
            hypothesis
                .steps
                .insert(0, Step::seen("the probe asks for HTTP, and its request ends up at HTTPS", redirected));
            hypothesis.text.summary = Some(format!(
                "The {purpose} probe of container {} is redirected from HTTP to HTTPS, where it gets no answer.",
                container.name
            ));
            hypothesis.text.fix = Some("Exempt the probe's path from the application's redirect to HTTPS.".into());
            hypothesis.support = Support::Proved;
            continue;
        }
        // In a bundle some container is always young, and not listening yet.
        let started = statuses().find(|status| status.name == container.name).and_then(|status| status.state.as_ref());
        let is_young =
            started.and_then(|state| facts.world.age(state.started)).is_some_and(|age| age < 2 * probe.patience);
        match (stray, purpose) {
            (Some(stray), _) => {
                hypothesis.text.notes.push(format!("Note that {stray}."));
                hypothesis.support = Support::Proved;
            }
            // No time to warm up mends that.
            (None, _) if says(&claim.signal.text, "wrong-protocol") => hypothesis.support = Support::Proved,
            (None, "readiness")
                if is_young && facts.world.is_collected(pod) && claim.signal.failure() == Some(Failure::Refused) =>
            {
                hypothesis.support = Support::Weak;
            }
            (None, "readiness") => {}
            _ => hypothesis
                .text
                .notes
                .push(format!("The {purpose} probe gives the container about {}s to answer.", probe.patience)),
        }
    }
    let mut codes = statuses().filter(|status| !status.is_ready()).filter_map(|status| status.last_end()?.code());
    if is_probe_at_fault {
        case.rule_out("the probe would fail whatever the application did", |claim| {
            claim.is_from_log() && claim.signal.precedence() < Precedence::Specific
        });
    } else if case.has(|claim| claim.probe().is_some()) && codes.all(|code| CODES_OF_A_KILL.contains(&code)) {
        // One stray complaint does not explain a probe that keeps failing.
        case.rule_out("logged only in passing", |claim| {
            let (signal, names_nothing) =
                (claim.signal, claim.signal.target().is_none() && claim.signal.values.get("url").is_none());
            claim.is_from_log() && signal.precedence() == Precedence::Generic && signal.seen.count < 2 && names_nothing
        });
    }
}

/// Events expire. A run that lasts as long as a probe of the wrong port allows was ended by that probe.
pub fn silent_kill(pod: &Object, status: &ContainerStatus, end: &State) -> Option<Hypothesis<'static>> {
    let container = pod.pod_spec()?.container(&status.name)?;
    let probe = container.probe("liveness").filter(|_| container.probe("startup").is_none())?;
    let lasted = end.lasted().filter(|lasted| (probe.patience / 2..=probe.patience + KILL_DELAY).contains(lasted))?;
    let hypothesis =
        Hypothesis { container: status.name.clone(), ..Hypothesis::new("probe.liveness-failing", Some(&pod.key)) }
            .seen(stray_port(container, probe)?, &probe.quote)
            .inferred(format!("its last run took {lasted}s, and the probe allows about {}s", probe.patience));
    Some(hypothesis.assuming("The process does not listen on the probe's port; no event says that the probe failed."))
}

/// The kubelet follows a redirect to the same host, and its error names the last URL.
fn redirect_to_https<'w>(world: &'w World, pod: &Object, container: &Container, probe: &Probe) -> Option<&'w Quote> {
    let on_its_port = || container.probes.iter().filter(|other| other.port == probe.port);
    let is_redirected = |event: &&Event| {
        let url = event.quote.text.split_once("probe failed: Get ").map(|(_, url)| url.trim_start_matches(['"', '\\']));
        let address = url.filter(|url| url.starts_with("https://")).and_then(Address::find);
        address.is_some_and(|address| address.port.is_some() && address.port == probe.port.parse().ok())
    };
    on_its_port()
        .all(|each| each.is_plain_http)
        .then(|| world.events_of(&pod.key).find(is_redirected))?
        .map(|event| &event.quote)
}

fn stray_port(container: &Container, probe: &Probe) -> Option<String> {
    let number = probe.port.parse::<i64>().ok().filter(|_| !container.ports.is_empty())?;
    let mut settings = container.words.iter().chain(container.env.iter().map(|(_, value)| value));
    let is_mentioned = container.ports.iter().any(|port| port.number == number)
        || settings.any(|word| word.contains(probe.port.as_str()));
    let declared: Vec<_> = container.ports.iter().map(|port| port.number.to_string()).collect();
    let (purpose, name, declared) = (probe.purpose, &container.name, declared.join(", "));
    (!is_mentioned).then(|| format!("the {purpose} probe asks port {number}, but container {name} declares {declared}"))
}

/// Events expire, and JSON of a pod has none. A running container is unready only through its probe.
pub fn explain_silent_unreadiness(case: &mut Case<'_, '_>) {
    let (world, object) = (case.facts.world, case.pod);
    let (Some(pod), Some(harm)) = (object.pod(), object.health.harm()) else { return };
    if harm.stage == Stage::Run {
        return excuse_readiness(case);
    }
    let unready = pod
        .statuses
        .iter()
        .filter(|status| status.is(StateKind::Running) && !status.is_ready() && status.restarts == 0);
    for status in unready.filter(|_| case.claims.is_empty() && harm.stage == Stage::Ready) {
        let started = status.state.as_ref().map(|state| state.started).unwrap_or_default();
        let probe = pod.spec.container(&status.name).and_then(|container| container.probe("readiness"));
        let has_had_time =
            |probe: &&Probe| !world.is_collected(object) || world.is_older(started, POD_START.max(probe.patience));
        if let Some((probe, ready)) = probe.filter(has_had_time).zip(status.ready.as_ref()) {
            let hypothesis = Hypothesis {
                container: status.name.clone(),
                ..Hypothesis::new("probe.readiness-failing", Some(&object.key))
            }
            .quoting(last_error(case.facts, &object.key, &status.name).map(|words| &words.quote))
            .seen(format!("container {} has a readiness probe", status.name), &probe.quote)
            .seen("it runs and is not ready", &ready.quote);
            case.found
                .push(hypothesis.assuming("The container has had time to start; no event says how the probe fails."));
        }
    }
}

/// A readiness probe restarts nothing. If nothing listens in a container that keeps restarting, it has died.
fn excuse_readiness(case: &mut Case<'_, '_>) {
    let is_refused = |claim: &super::Claim<'_, '_>| {
        claim.probe() == Some("readiness") && claim.signal.failure() == Some(Failure::Refused)
    };
    let Some(refusal) = case.claims.iter().find(|claim| is_refused(claim)).map(|claim| claim.signal) else { return };
    let summary = "The container keeps restarting, which is why its readiness probe finds nothing listening.";
    let hypothesis = Hypothesis::unexplained(
        Some(&case.pod.key),
        Stage::Run,
        summary.into(),
        &[APP_ERROR, "container.oom-killed", "probe.liveness-failing"],
    );
    case.found.push(hypothesis.saying(refusal).asking(format!("kubectl logs {} --previous", target(&case.pod.key))));
    case.rule_out("the container keeps restarting, which is why nothing listens", is_refused);
}
