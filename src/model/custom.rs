//! The conditions of a custom resource, read by the conventions that operators share.

use super::Condition;
use super::lower::Field;

/// Words that tell of a failure in a condition's type or reason, or in a state.
#[rustfmt::skip]
const FAILURES: [&str; 25] = [
    "abort", "aborted", "broken", "conflicted", "degraded", "denied", "err", "error", "errored", "errors", "fail",
    "failed", "failing", "failure", "fatal", "faulted", "forbidden", "invalid", "orphan", "rejected", "stalled",
    "stuck", "timeout", "unhealthy", "violations",
];
/// A state is a summary, so a lesser word counts there too.
const POOR_STATES: [&str; 5] = ["critical", "red", "unavailable", "warn", "warning"];
const STATE_KEYS: [&str; 5] = ["phase", "state", "status", "health", "result"];
const MESSAGE_KEYS: [&str; 6] = ["failureMessage", "errorMessage", "error", "message", "reason", "description"];
/// Levels of maps under `status`. Lists are history, or parts that may fail while the whole is well.
const DEPTH: usize = 2;

pub fn conditions(root: Field<'_>) -> Vec<Condition> {
    let status = root.get("status");
    // The Gateway API keeps a list for each listener of a Gateway, and for each parent of a route or a policy.
    let parts = status.get("listeners").or(status.get("parents")).or(status.get("ancestors")).items();
    let all = std::iter::once(status).chain(parts).flat_map(|part| part.get("conditions").items());
    let generation = |field: Field<'_>| field.get("observedGeneration").number();
    let is_outdated = |field: Field<'_>| {
        let is_alike = |other: &Field<'_>| other.get("type").str() == field.get("type").str();
        generation(field).is_some() && all.clone().filter(is_alike).any(|other| generation(other) > generation(field))
    };
    let mut conditions: Vec<_> = all.clone().filter(|&field| !is_outdated(field)).map(Condition::lower).collect();
    conditions.iter_mut().for_each(|condition| condition.is_failure = is_failure(condition));
    let is_settled = matches!(status.get("phase").str(), "Succeeded" | "Completed" | "Complete" | "Failed");
    if !is_settled && !conditions.iter().any(Condition::is_bad) {
        conditions.extend(failing_state(status, DEPTH));
    }
    conditions.shrink_to_fit();
    conditions
}

/// `InvalidSpec=True`, or `Synced=False` for a reason such as `ReconcileError`.
fn is_failure(condition: &Condition) -> bool {
    let kind = words(&condition.kind);
    let is_negated = kind.len() > 1 && matches!(&*kind[0], "not" | "partially") && kind[1] == "ready";
    match condition.status.as_str() {
        "True" => is_negated || tells_of(&kind, &FAILURES) || condition.kind == "NonStructuralSchema",
        "False" if is_negated || kind.iter().any(|word| FAILURES.contains(&&**word)) => false,
        "False" => condition.kind == "Valid" || tells_of(&words(&condition.reason), &FAILURES),
        // Argo CD lists a condition only while it holds.
        "" => kind.last().is_some_and(|last| last == "error"),
        _ => false,
    }
}

/// A field such as `state: ConfigError` or `healthy: false`, as a condition.
fn failing_state(status: Field<'_>, depth: usize) -> Option<Condition> {
    let message = MESSAGE_KEYS.into_iter().map(|key| status.get(key)).find(|field| field.str().contains(' '));
    let is_failing = |&(key, value): &(&str, Field<'_>)| {
        let (is_state, text) = (STATE_KEYS.iter().any(|word| ends_with_word(key, word)), value.str());
        match key {
            "healthy" => value.flag() == Some(false),
            "failureMessage" | "errorMessage" | "error" => text.contains(' '),
            // A number says nothing, but a state that is well needs no reason.
            _ if is_state && value.number().is_some() => status.get("reason").str().contains(' '),
            _ if is_state && !text.contains(' ') => {
                tells_of(&words(text), &FAILURES) || tells_of(&words(text), &POOR_STATES)
            }
            _ => false,
        }
    };
    let present = || status.entries().filter(|(key, _)| !["last", "previous"].iter().any(|old| key.starts_with(old)));
    let Some((key, value)) = present().filter(is_failing).min_by_key(|(key, _)| MESSAGE_KEYS.contains(key)) else {
        return present().filter(|_| depth > 0).find_map(|(_, part)| failing_state(part, depth - 1));
    };
    Some(Condition {
        kind: key.into(),
        status: if MESSAGE_KEYS.contains(&key) { "set".into() } else { value.name() },
        message: message.and_then(Field::message),
        is_failure: true,
        ..Condition::lower(value)
    })
}

/// Whether it has one of these words, and no `NoErrors` or `IgnoreFailure`.
fn tells_of(words: &[String], list: &[&str]) -> bool {
    let is_denied = |word: &String| matches!(word.as_str(), "no" | "not" | "without" | "ignore");
    words.iter().take_while(|word| !is_denied(word)).any(|word| list.contains(&word.as_str()))
}

/// As `phase`, `syncPhase` and `sync_phase` do.
fn ends_with_word(name: &str, word: &str) -> bool {
    let end = name.len().checked_sub(word.len()).and_then(|start| name.get(start..));
    end.is_some_and(|end| end.eq_ignore_ascii_case(word)) && words(name).last().is_some_and(|last| last == word)
}

fn words(name: &str) -> Vec<String> {
    heck::ToSnakeCase::to_snake_case(name).split('_').map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Analyzer, Input};

    fn harm(status: &str) -> Option<String> {
        let text = format!(
            "apiVersion: db.example.com/v1\nkind: Shard\nmetadata: {{name: a, namespace: shop}}\nstatus: {status}\n"
        );
        let report =
            Analyzer::new().analyze(&[Input::Bytes { name: "t".into(), content: text.as_bytes().into() }]).unwrap();
        let causes = report.incidents.into_iter().map(|incident| incident.summary);
        causes.chain(report.unexplained.into_iter().map(|harm| harm.summary)).next()
    }

    #[test]
    fn a_failure_is_read_in_each_convention() {
        for (status, words) in [
            ("{conditions: [{type: InvalidSpec, status: 'True', message: two leaders are named}]}", "two leaders"),
            (
                "{conditions: [{type: Ready, status: 'True'}, {type: Synced, status: 'False', reason: ApplyError}]}",
                "Synced=False",
            ),
            ("{state: ConfigError, message: the tier is unknown}", "the tier is unknown"),
            ("{phase: Ready, store: {health: HEALTH_ERR}}", "HEALTH_ERR"),
            ("{conditions: [{type: SyncError, message: the tier is locked}]}", "the tier is locked"),
            ("{healthy: false}", "healthy=false"),
            ("{ancestors: [{conditions: [{type: Accepted, status: 'False'}]}]}", "Accepted=False"),
        ] {
            assert!(harm(status).is_some_and(|summary| summary.contains(words)), "{status}: {:?}", harm(status));
        }
    }

    #[test]
    fn what_only_sounds_like_one_is_none() {
        for status in [
            "{conditions: [{type: ErrorOccurred, status: 'False', reason: PastError}]}",
            "{conditions: [{type: NoErrors, status: 'True'}, {type: Paused, status: 'False', reason: NoFailure}]}",
            "{conditions: [{type: SharedResourceWarning, message: two owners are named}]}",
            "{phase: Succeeded, steps: {first: {phase: Failed}}}",
            "{state: Running, lastBackup: {state: Failed}}",
            "{parents: [{conditions: [{type: Accepted, status: 'False', observedGeneration: 1}]}, \
              {conditions: [{type: Accepted, status: 'True', observedGeneration: 2}]}]}",
        ] {
            assert_eq!(harm(status), None, "{status}");
        }
    }
}
