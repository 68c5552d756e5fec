//! A program's own failure, told by how its log ends, also where the input shows no state of its pod.

use crate::checks::{Facts, Hypothesis, Support, Weight};
use crate::graph::{State, is_back_off};
use crate::model::{Key, Stage};
use crate::parse::log::Level;
use crate::rules::Precedence;
use crate::rules::wording::{gist, target};
use crate::signals::{Failure, LastError, Signal, Source};
use crate::source::Run;
use crate::thresholds::REPEATS_OF_A_COMPLAINT;

pub const APP_ERROR: &str = "container.app-error";

pub fn check<'w>(facts: &Facts<'_, 'w>) -> Vec<Hypothesis<'w>> {
    let has_no_state = |signal: &&Signal<'w>| {
        signal
            .about
            .as_ref()
            .is_none_or(|key| key.kind == "Node" || matches!(facts.graph.state_of(key), State::Unknown))
    };
    let mut found: Vec<_> =
        facts.graph.backing_off.iter().map(|(pod, back_off)| crash_loop(facts, pod).quoting([*back_off])).collect();
    let is_told = |signal: &Signal<'_>| found.iter().any(|crash| crash.signal == Some(signal.id));
    let last_errors =
        facts.live().filter(|signal| signal.last_error.is_some() && !is_told(signal)).filter(has_no_state);
    let bare: Vec<_> = last_errors.filter_map(|words| without_a_state(facts, words)).collect();
    found.extend(bare);
    found
}

/// The error with which a container's log ends. The run that died says more than the one that has just begun.
pub fn last_error<'f, 'w>(facts: &'f Facts<'_, 'w>, pod: &'f Key, container: &str) -> Option<&'f Signal<'w>> {
    let own = facts.live_about(pod).filter(|signal| {
        signal.last_error.is_some()
            && (signal.is_of_a_program() || matches!(signal.source, Source::Loose(_)))
            && !is_back_off(&signal.text)
    });
    let own = own.filter(|signal| container.is_empty() || signal.container.is_empty() || signal.container == container);
    let best = own.min_by_key(|signal| {
        (
            !matches!(signal.source, Source::Line(log, _) if log.run == Run::Previous),
            signal.last_error != Some(LastError::Fatal),
        )
    });
    // A lone `Error: ...` line in a paste, under no command.
    let is_quoted = |signal: &&Signal<'w>| {
        matches!(signal.source, Source::Loose(message) if message.about.is_none() && message.program.is_empty())
            && signal.matched.is_none()
            && signal.text.starts_with("Error: ")
            && !signal.text.contains("FAILED:")
    };
    best.or_else(|| crate::model::only(facts.live().filter(is_quoted)).filter(|_| !facts.world.is_collected_key(pod)))
}

/// A rule that knows a trace has the texts for it, and the innermost error has the words.
pub fn with_last_error<'w>(
    traced: Option<&Signal<'w>>,
    words: Option<&Signal<'w>>,
    exit: &str,
) -> Option<Hypothesis<'w>> {
    let has_own_words =
        |traced: &Signal<'_>| traced.matched.is_some_and(|it| !it.rule.fallback || !it.message.summary.is_empty());
    let words = match (traced, words) {
        (Some(traced), Some(words)) if words.last_error == Some(LastError::Plain) || has_own_words(traced) => traced,
        _ => words.or(traced)?,
    };
    let mut hypothesis = traced.map_or(Hypothesis { cause: APP_ERROR, ..Hypothesis::of(words) }, Hypothesis::of);
    if traced.is_some_and(|traced| traced.id != words.id) {
        hypothesis = hypothesis.because(gist(&words.text), &words.quote);
    }
    Some(if has_own_words(words) { hypothesis } else { hypothesis.summary(format!("{exit}: {}", gist(&words.text))) })
}

/// The kubelet says that it keeps restarting a pod, of which the input has no state.
fn crash_loop<'w>(facts: &Facts<'_, 'w>, pod: &Key) -> Hypothesis<'w> {
    let unnamed = Key::default();
    let own = || facts.live_about(pod).chain(facts.live_about(&unnamed));
    let any = || crate::model::only(facts.live().filter(|signal| pod.name.is_empty() && signal.last_error.is_some()));
    let words = last_error(facts, pod, "")
        .or_else(|| last_error(facts, &unnamed, ""))
        .or_else(any)
        .map(|words| facts.signals.get(words.id));
    let traced = own().find(|signal| signal.matched.is_some() && signal.precedence() == Precedence::Trace);
    // A readiness probe restarts nothing. If nothing listens in a container that keeps restarting, it has died.
    let refused = own().filter(|signal| signal.stage == Stage::Ready && signal.failure() == Some(Failure::Refused));
    let hypothesis = match with_last_error(traced, words, "The container exits") {
        Some(crash) => crash.assuming("The last error in the log is why the container exits."),
        None => {
            // The runtime and systemd undo each other's cgroups, and the kubelet replaces the sandbox each time.
            let is_replaced = facts
                .world
                .events
                .iter()
                .any(|event| event.subject == *pod && event.reason == "SandboxChanged" && event.count > 1);
            let candidates =
                ["node.cgroup-driver-mismatch", APP_ERROR, "container.oom-killed", "container.exits-immediately"];
            let (who, it) = if pod.name.is_empty() {
                ("A container".into(), "pod/<name>".into())
            } else {
                (pod.to_string(), target(pod))
            };
            let summary = format!("{who} keeps restarting, and the input does not say why.");
            Hypothesis::unexplained(Some(pod), Stage::Run, summary, &candidates[usize::from(!is_replaced)..])
                .asking(format!("kubectl describe {it}"))
                .asking(format!("kubectl logs {it} --previous"))
                .with(if pod.name.is_empty() { Support::Weak } else { Support::Proved })
        }
    };
    let why = "the container keeps restarting, which is why nothing listens";
    Hypothesis { rules_out: refused.map(|signal| (signal.id, why.to_owned())).collect(), ..hypothesis }
}

/// A log that someone picked, and that ends in an error. Only a fatal one shows that the program gave up.
fn without_a_state<'w>(facts: &Facts<'_, 'w>, words: &Signal<'w>) -> Option<Hypothesis<'w>> {
    let about = words.about.clone().unwrap_or_default();
    let beside =
        || facts.live_about(&about).filter(|signal| signal.matched.is_some() && signal.quote.file == words.quote.file);
    let traced = beside().find(|signal| signal.precedence() == Precedence::Trace);
    let is_of_a_host = words.is_of_a_host();
    if traced.is_some() || (words.last_error == Some(LastError::Fatal) && !is_of_a_host) {
        let crash = with_last_error(traced, Some(words), "The program fails")?;
        return Some(crash.assuming("The program runs in a container, and this error stops it.").with(Support::Weak));
    }
    let is_an_error = matches!(words.source, Source::Line(_, entry) if entry.level >= Some(Level::Error));
    let is_known = facts
        .signals
        .about(&about)
        .any(|signal| signal.matched.is_some() && signal.quote.position() == words.quote.position());
    (is_an_error && !is_known && facts.weight(words) == Weight::Harmful && beside().next().is_none()).then(|| {
        if words.about.is_some() && !is_of_a_host && words.seen.count >= REPEATS_OF_A_COMPLAINT {
            let failure =
                Hypothesis { cause: APP_ERROR, confidence: crate::Confidence::Possible, ..Hypothesis::of(words) }
                    .with(Support::Weak);
            return failure
                .summary(format!("The program keeps failing: {}", gist(&words.text)))
                .assuming("This error is why the program does not do its work.");
        }
        let summary = format!("The log ends in an error that no rule knows: {}", gist(&words.text));
        Hypothesis::of(words).summary(summary).with(Support::Weak)
    })
}
