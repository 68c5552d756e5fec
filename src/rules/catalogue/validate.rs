//! What a rule file can get wrong beyond its syntax.

use std::collections::{BTreeMap, BTreeSet};

use super::fill::holes;
use super::format::{Rule, RuleSet};
use crate::rules::matching::Template;

/// Each as `file:line: reason`.
pub fn faults(rule: &Rule, set: &RuleSet) -> Vec<String> {
    let mut faults = Vec::new();
    let mut fault = |near: &str, reason: String| faults.push(format!("{}: {reason}", place(rule, near)));
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if !rule.cause.contains('.') || !rule.cause.split('.').all(is_word) {
        fault(&rule.cause, "a cause id has the form family.cause, in lower case".into());
    }
    if let Some(twin) = set.rules.iter().find(|other| other.cause == rule.cause && other.file < rule.file) {
        fault(&rule.cause, format!("{} is also defined in {}", rule.cause, twin.file.display()));
    }
    for named in rule.refines.iter().chain(rule.explains.iter().map(|link| &link.cause)) {
        if !set.rules.iter().any(|other| other.cause != rule.cause && other.is_named_by(named)) {
            fault(named, format!("there is no other cause {named}"));
        }
    }
    for blame in &rule.blames {
        if !["workload", "subject", "node", "cluster"].contains(&blame.as_str()) && !blame.contains('/') {
            fault(blame, format!("cannot blame {blame:?}: use workload, subject, node, cluster or Kind/{{hole}}"));
        }
    }
    for message in &rule.message {
        for text in message.templates.iter().chain(&message.with).chain(&message.unless) {
            let templates = match text.strip_prefix('@') {
                None => std::slice::from_ref(text),
                Some(name) => set.phrases.get(name).map(Vec::as_slice).unwrap_or_default(),
            };
            if templates.is_empty() {
                fault(text, format!("no phrases.toml defines {text}"));
            }
            for template in templates.iter().filter(|template| !template.starts_with('@')) {
                if let Err(reason) = Template::parse(template) {
                    fault(text, format!("template {template:?}: {reason}"));
                }
            }
        }
        match &message.regex {
            Some(regex) if message.with.is_empty() => fault(regex, "a regex needs `with`".into()),
            Some(regex) => _ = regex::Regex::new(regex).map_err(|error| fault(regex, error.to_string())),
            None if message.templates.is_empty() && message.reason.is_empty() => {
                fault("[[message]]", "a message needs `match`, `reason` or `regex`".into());
            }
            None => {}
        }
    }
    for expression in rule.object.iter().flat_map(|object| object.holes.values().chain([&object.when])) {
        if let Err(reason) = super::condition::check(expression) {
            fault(expression, format!("condition {expression:?}: {reason}"));
        }
    }
    faults
}

/// The holes in a rule's texts that neither its wordings nor the engine fill. A rule with no wordings is a check's.
pub fn unfilled_holes(rule: &Rule, phrases: &BTreeMap<String, Vec<String>>) -> BTreeSet<String> {
    const OF_THE_ENGINE: [&str; 13] = [
        "subject",
        "pod",
        "claim",
        "operator",
        "workload",
        "rollout",
        "caller",
        "container",
        "namespace",
        "node",
        "image",
        "message",
        "count",
    ];
    if rule.message.is_empty() && rule.object.is_empty() {
        return BTreeSet::new();
    }
    let written = rule.message.iter().flat_map(|each| each.templates.iter().chain(&each.with).chain(&each.regex));
    let phrase = |text: &String| phrases.get(text.strip_prefix('@')?);
    let wordings: Vec<_> = written.clone().chain(written.filter_map(phrase).flatten()).collect();
    let is_filled = |hole: &String| {
        let forms = [format!("{{{hole}}}"), format!("{{{hole}:"), format!("<{hole}>")];
        OF_THE_ENGINE.contains(&hole.as_str())
            || wordings.iter().any(|wording| forms.iter().any(|form| wording.contains(form)))
            || rule.message.iter().any(|message| message.set.contains_key(hole))
            || rule.object.iter().any(|object| object.holes.contains_key(hole))
    };
    // A hole in `ask` may be meant for the reader to fill.
    let texts = [&rule.summary, &rule.fix, &rule.notes, &rule.blames, &rule.ended_by].into_iter();
    let of_messages =
        rule.message.iter().flat_map(|each| [&each.summary, &each.fix, &each.last_resort, &each.ended_by]);
    let platforms = rule.platform.values().chain(rule.message.iter().flat_map(|each| each.platform.values()));
    let of_platforms = platforms.flat_map(|each| [&each.summary, &each.fix, &each.last_resort]);
    let texts = texts.chain([&rule.last_resort]).chain(of_messages).chain(of_platforms).flatten();
    texts.flat_map(|text| holes(text)).filter(|hole| !is_filled(hole)).collect()
}

/// `file:line` of the first line that holds the start of `near`.
pub fn place(rule: &Rule, near: &str) -> String {
    let text = std::fs::read_to_string(&rule.file).unwrap_or_default();
    let first_line = near.trim().lines().next().unwrap_or_default();
    // The file may escape what follows a quote mark or a backslash.
    let plain_start = first_line.split(['"', '\\']).next().unwrap_or_default();
    let find = |needle: &str| text.lines().position(|line| line.contains(needle));
    format!("{}:{}", rule.file.display(), find(first_line).or_else(|| find(plain_start)).unwrap_or(0) + 1)
}
