//! Puts the judgement into words. English is made last, from the hypotheses that won.

mod asked;
mod explain;
mod extent;
mod focus;
mod header;
mod incident;
mod texts;

use std::collections::BTreeMap;

use crate::ObjectName;
use crate::checks::{CHECKS, Check};
use crate::cite::{Quote, shorten};
use crate::graph::Graph;
use crate::judge::{Judgement, Reason, judge};
use crate::model::{CaptureSource, Key, World};
use crate::options::Options;
use crate::rules::{Catalogue, MetCondition};
use crate::signals::{Origin, Signals, Source};
use crate::time::Moments;
use crate::wire::{Advisory, Coverage, Evidence, Report, SCHEMA_VERSION, Unmatched};

const MOST_UNMATCHED: usize = 10;
const MOST_ADVISORIES_OF_A_CAUSE: usize = 3;
const LONGEST_UNMATCHED: usize = 300;

pub fn diagnose(
    world: &World,
    catalogue: &Catalogue,
    conditions: Vec<MetCondition>,
    options: &Options,
    coverage: Coverage,
) -> Report {
    with_checks(world, catalogue, conditions, options, coverage, CHECKS)
}

pub fn with_checks(
    world: &World,
    catalogue: &Catalogue,
    conditions: Vec<MetCondition>,
    options: &Options,
    coverage: Coverage,
    checks: &[Check],
) -> Report {
    let graph = Graph::new(world);
    let signals = Signals::read(&graph, catalogue, conditions);
    let mut judgement = judge(&graph, &signals, catalogue, checks);
    let mut report = Report {
        schema_version: SCHEMA_VERSION,
        cluster: header::cluster(world, &coverage),
        coverage,
        ..Report::default()
    };
    focus::apply(world, options, &mut judgement, &mut report);
    let (all, platform) = (&judgement.all, texts::platform_of(world));
    for draft in &judgement.incidents {
        let describer = incident::Describer { world, signals: &signals, all, draft, platform };
        match all[draft.own[0]].rule {
            Some(rule) => report.incidents.extend(describer.incident(rule)),
            None => report.unexplained.extend(all[draft.own[0]].is_live().then(|| describer.unexplained(catalogue))),
        }
    }
    incident::set_aside_the_recovered(&judgement, &mut report.incidents);
    report.advisories = advisories(&judgement, &report, options);
    report.unmatched = unmatched(&signals);
    if options.with_decisions {
        report.decisions = explain::decisions(&judgement);
    }
    if !judgement.incidents.is_empty() && report.coverage.understood.is_empty() {
        report.coverage.understood.insert("messages".into(), judgement.incidents.len() as u64);
    }
    report
}

/// Times of the report count from a capture time only where one was given or recorded.
pub fn moments(world: &World) -> Moments {
    Moments::new(world.captured.filter(|captured| captured.source != CaptureSource::Newest).map(|captured| captured.at))
}

pub fn object_name(key: &Key) -> ObjectName {
    let namespace = Some(key.namespace.to_string()).filter(|namespace| !namespace.is_empty());
    ObjectName { kind: key.kind.to_string(), namespace, name: key.name.to_string() }
}

/// `None` for a quote with too few letters to prove anything.
pub fn evidence(quote: &Quote) -> Option<Evidence> {
    const FEWEST_LETTERS: usize = 4;
    let quote = quote.around(0..0);
    quote.text.chars().filter(|letter| letter.is_alphanumeric()).nth(FEWEST_LETTERS - 1).map(|_| Evidence {
        file: quote.file.to_string(),
        line: quote.line,
        column: quote.column,
        end_line: Some(quote.end_line()).filter(|&end| end > quote.line),
        text: quote.spaced(),
    })
}

fn advisories(judgement: &Judgement<'_, '_>, report: &Report, options: &Options) -> Vec<Advisory> {
    let mut advisories: Vec<Advisory> = Vec::new();
    let mut counts = BTreeMap::<_, usize>::new();
    for judged in judgement.all.iter().filter(|judged| judged.decision.reason == Reason::OnlyARisk) {
        let (Some(rule), risk) = (judged.rule, &judged.hypothesis) else { continue };
        let (object, summary) =
            (risk.subject.as_ref().map(object_name), risk.text.summary.clone().unwrap_or(rule.title.clone()));
        let count = counts.entry(risk.cause).or_default();
        let is_wanted = focus::has_namespace(options, risk.subject.iter())
            && !options.ignored_causes.iter().any(|cause| rule.is_named_by(cause));
        let is_told = || {
            report.incidents.iter().any(|each| rule.is_named_by(&each.cause) && each.object == object)
                || advisories.iter().any(|kept| kept.summary == summary)
        };
        if is_wanted && *count < MOST_ADVISORIES_OF_A_CAUSE && !is_told() {
            *count += 1;
            let evidence = risk.steps.iter().filter_map(|step| evidence(step.quote.as_ref()?)).collect();
            let fix = risk.text.fix.clone().or(rule.fix.last().cloned()).unwrap_or_default();
            advisories.push(Advisory { cause: rule.cause.clone(), summary, object, evidence, fix });
        }
    }
    advisories
}

fn unmatched(signals: &Signals<'_>) -> Vec<Unmatched> {
    let known: rustc_hash::FxHashSet<_> = signals
        .iter()
        .filter(|signal| signal.matched.is_some())
        .map(|signal| (&signal.quote.file, signal.quote.line))
        .collect();
    let unknown = signals
        .iter()
        .filter(|signal| signal.verdict.is_none() && !known.contains(&(&signal.quote.file, signal.quote.line)));
    let mut counts = BTreeMap::<String, u32>::new();
    for signal in unknown.filter(|signal| signal.origin == Origin::Picked || !matches!(signal.source, Source::Line(..)))
    {
        *counts.entry(shorten(&signal.quote.plain(), LONGEST_UNMATCHED)).or_default() += 1;
    }
    let mut unmatched: Vec<_> = counts.into_iter().map(|(text, count)| Unmatched { text, count }).collect();
    unmatched.sort_by_key(|each| std::cmp::Reverse(each.count));
    unmatched.truncate(MOST_UNMATCHED);
    unmatched
}
