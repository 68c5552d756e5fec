//! Runs the examples of rule files.

use std::collections::BTreeSet;
use std::path::Path;

use super::format::{Example, Rule};
use super::validate::{place, unfilled_holes};
use super::{Catalogue, Values};
use crate::Error;
use crate::parse::item::Item;
use crate::parse::structured::{self, Hints};
use crate::rules::matching::Message;

pub struct TestResults {
    pub rules: usize,
    pub examples: usize,
    /// Each as `file:line: reason`.
    pub failures: Vec<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Message(usize),
    Object(usize),
}

/// The examples compete with the built-in rules, as real messages will.
pub fn test_folder(folder: &Path) -> Result<TestResults, Error> {
    let built_in = Catalogue::built_in();
    let catalogue = built_in.with_folder(folder)?;
    let mut outcome = TestResults { rules: 0, examples: 0, failures: Vec::new() };
    for rule in catalogue.rules().filter(|rule| rule.file.starts_with(folder)) {
        outcome.rules += 1;
        outcome.examples += rule.example.len();
        let mut reached = BTreeSet::new();
        let mut fail = |near: &str, reason: String| outcome.failures.push(format!("{}: {reason}", place(rule, near)));
        // A check may fill any hole of a built-in cause.
        if built_in.get(&rule.cause).is_none() {
            for hole in unfilled_holes(rule, &catalogue.packed.phrases) {
                fail(&format!("{{{hole}}}"), format!("nothing fills the hole {{{hole}}}"));
            }
        }
        for example in &rule.example {
            if let Err(reason) = run(&catalogue, rule, example, &mut reached) {
                fail(&example.input, reason);
            }
        }
        for (index, message) in rule.message.iter().enumerate() {
            let near = message.templates.first().or(message.reason.first()).or(message.regex.as_ref());
            if let Some(near) = near.filter(|_| !reached.contains(&Part::Message(index))) {
                fail(near, format!("no example reaches the message {near:?}"));
            }
        }
        for (_, object) in rule.object.iter().enumerate().filter(|(index, _)| !reached.contains(&Part::Object(*index)))
        {
            fail(&object.when, "no example meets this condition".into());
        }
    }
    Ok(outcome)
}

fn run(catalogue: &Catalogue, rule: &Rule, example: &Example, reached: &mut BTreeSet<Part>) -> Result<(), String> {
    let (reason, kind) = (example.reason.as_deref().unwrap_or_default(), example.kind.as_deref().unwrap_or_default());
    let message = Message {
        text: &example.input,
        place: example.place,
        is_stray: false,
        reason,
        kind,
        writer: example.from.as_deref().unwrap_or_default(),
    };
    let mut winners: Vec<(String, Values, Vec<Part>)> = Vec::new();
    for found in catalogue.matches(&message) {
        winners.push((found.rule.cause.clone(), found.values, found.reached.into_iter().map(Part::Message).collect()));
    }
    let hints = Hints { kind: example.kind.as_deref(), whole_kinds: &catalogue.conditions.kinds, ..Hints::default() };
    if !rule.object.is_empty() {
        structured::read_at(example.input.trim_start(), 0, &hints, &mut |item| {
            if let Item::Object(tree, _) = item {
                let met = catalogue.conditions.met_by(&tree).into_iter();
                winners.extend(met.map(|met| (met.cause, met.values, vec![Part::Object(met.index)])));
            }
        });
    }
    let others: Vec<_> = winners.iter().map(|(cause, ..)| cause.clone()).collect();
    let mut values = Values::default();
    let mut fired = false;
    for (_, captured, parts) in winners.into_iter().filter(|(cause, ..)| *cause == rule.cause) {
        fired = true;
        values.add_missing(&captured);
        reached.extend(parts);
    }
    match (example.fires.unwrap_or(true), fired) {
        (false, true) => return Err("the example fires, and must not".into()),
        (true, false) if others.is_empty() => return Err("the example does not fire".into()),
        (true, false) => return Err(format!("the example is taken by {}", others.join(", "))),
        _ => {}
    }
    match example.holes.iter().find(|(name, wanted)| values.get(name) != Some(wanted)) {
        Some((name, wanted)) => {
            Err(format!("hole {name} is {:?}, not {wanted:?}", values.get(name).unwrap_or_default()))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_file_can_be_tested_and_its_misspelt_hole_is_found() {
        let folder = tempfile::tempdir().unwrap();
        let rule = r#"format = 1
cause = "volume.lease-expired"
title = "A lease has expired"
summary = "The lease of {pod} on {shar} has expired."
fix = "Renew {share}."
message = [{ match = "@lease" }]
example = [{ input = "lease for share data-7 expired" }]"#;
        let file = folder.path().join("lease.toml");
        std::fs::write(&file, rule).unwrap();
        std::fs::write(folder.path().join("phrases.toml"), r#"lease = ["lease for share {share:name} expired"]"#)
            .unwrap();
        assert_eq!(
            test_folder(&file).unwrap().failures,
            [format!("{}:4: nothing fills the hole {{shar}}", file.display())]
        );
    }

    #[test]
    fn the_built_in_examples_hold() {
        let outcome = test_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("grammars/causes")).unwrap();
        assert_eq!(outcome.failures, Vec::<String>::new());
        assert_eq!(outcome.rules, Catalogue::built_in().rules().count());
    }
}
