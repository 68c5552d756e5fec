//! The report.

use indexmap::IndexMap;

use super::page::{ALARM, BOLD, CAUTION, DIM, GOOD, PLAIN, Screen};
use super::sheet::{Brief, FEW, Sheet};
use crate::prose::some_of;
use crate::report::outline::{self, Detail, Outline, READABLE, Step};
use crate::report::words;
use crate::wire::{Decision, Ruling, Unexplained};
use crate::{Confidence, Incident, ObjectName, Report, Status};

const LEADING: usize = 2;
/// With more live incidents than this, one is told in full and the rest are an index.
const CROWD: usize = 8;
const CAUSES_IN_INDEX: usize = 40;
const STEPS: usize = 7;

pub fn render(report: &Report, detail: Detail, screen: Screen) -> String {
    let is_crowded = report.incidents.iter().filter(|each| each.is_live()).count() > CROWD;
    let outline = &Outline::new(report, detail, if is_crowded { 1 } else { LEADING });
    let mut sheet = Sheet::new(screen, detail.all);
    opening(&mut sheet, outline);
    let (live, history): (Vec<&Incident>, _) = outline.leading.iter().partition(|each| each.is_live());
    let (first, last) = if detail.windowed { (outline.leading.clone(), Vec::new()) } else { (live, history) };
    first.into_iter().for_each(|each| incident(&mut sheet, each));
    if is_crowded {
        index(&mut sheet, &outline.further);
    } else if outline.live() > 0 || detail.windowed {
        let row = |incident: &&Incident| match incident.status {
            Status::Recovered => brief(incident),
            _ => Brief { remark: words::standing(incident), ..brief(incident) },
        };
        sheet.briefs("Also", outline.further.iter().map(row).collect(), CROWD);
    }
    unexplained(&mut sheet, outline);
    last.into_iter().for_each(|each| incident(&mut sheet, each));
    let only_history = outline.live() == 0 && !detail.windowed && !outline.further.is_empty();
    let earlier = if only_history { &outline.further } else { &outline.earlier };
    sheet.briefs("Earlier", earlier.iter().copied().map(brief).collect(), FEW);
    advisories(&mut sheet, outline);
    decisions(&mut sheet, &report.decisions);
    closing(&mut sheet, outline);
    sheet.page.finish()
}

pub fn brief(incident: &Incident) -> Brief {
    let remark = match &incident.last_seen {
        Some(end) if !incident.is_live() => format!("last seen {}", end.shown),
        _ => whereabouts(incident),
    };
    Brief { name: incident.cause.clone(), remark, text: words::summary(incident) }
}

/// The thing to change, and any doubt.
fn whereabouts(incident: &Incident) -> String {
    let place = match incident.object.as_ref().or(incident.affected.first()) {
        Some(ObjectName { namespace: Some(namespace), name, .. }) => format!("{namespace}/{name}"),
        Some(object) => object.to_string(),
        None => return incident.confidence.to_string(),
    };
    if incident.confidence == Confidence::Confirmed { place } else { format!("({}) {place}", incident.confidence) }
}

/// A line for each cause, with the things to change.
fn index(sheet: &mut Sheet<'_>, incidents: &[&Incident]) {
    let mut causes = IndexMap::<&str, Vec<String>>::new();
    for incident in incidents {
        let is_named = incident.object.is_some() || !incident.affected.is_empty();
        let place =
            if is_named { whereabouts(incident) } else { format!("({}) {}", incident.confidence, incident.title) };
        causes.entry(&incident.cause).or_default().push(if incident.is_live() {
            place
        } else {
            format!("{place} (recovered)")
        });
    }
    let row = |(cause, places): (&str, Vec<String>)| Brief {
        name: cause.into(),
        remark: String::new(),
        text: some_of(&places, FEW),
    };
    sheet.briefs("Also", causes.into_iter().map(row).collect(), CAUSES_IN_INDEX);
    if !incidents.is_empty() {
        sheet.page.paragraph(2, "--namespace NAME or --all tells these in full.", DIM);
    }
}

fn opening(sheet: &mut Sheet<'_>, outline: &Outline<'_>) {
    sheet.header(&outline.report.cluster);
    outline.tally().iter().for_each(|tally| sheet.page.paragraph(0, tally, BOLD));
    if let Some((heading, sentence)) = outline.verdict() {
        sheet.page.gap();
        sheet.page.paragraph(0, &heading.to_uppercase(), BOLD);
        sheet.page.paragraph(2, sentence, PLAIN);
    }
    if outline.recognised_nothing() {
        sheet.page.gap();
        sheet.page.list("Can read", BOLD, &READABLE);
    }
}

/// The heading and the summary.
pub fn verdict(sheet: &mut Sheet<'_>, incident: &Incident) {
    let (label, style) = if incident.is_live() { ("Root cause", ALARM) } else { ("Recovered", GOOD) };
    sheet.page.heading(label, style, &incident.cause, &words::standing(incident));
    sheet.page.prose(2, &words::summary(incident));
}

pub fn incident<'r>(sheet: &mut Sheet<'r>, incident: &'r Incident) {
    verdict(sheet, incident);
    sheet.page.gap();
    sheet.steps(&outline::steps(incident), STEPS);
    sheet.page.gap();
    sheet.page.item("Fix", GOOD, words::fix(incident));
    let affected = some_of(&outline::sufferers(incident), sheet.most(FEW));
    sheet.page.item("Affects", BOLD, &affected);
    sheet.page.list("When", BOLD, words::period(incident).as_slice());
    for (label, items) in outline::remarks(incident, false) {
        sheet.page.list(label, BOLD, &sheet.first(items, FEW + 1));
    }
    sheet.page.verbatim("Ask for", &incident.ask_for, true);
}

fn unexplained<'r>(sheet: &mut Sheet<'r>, outline: &Outline<'r>) {
    let harms = &outline.report.unexplained;
    let most = sheet.most(if outline.live() > 0 { FEW - 1 } else { FEW + 1 });
    for Unexplained { summary, evidence, candidates, ask_for, .. } in harms.iter().take(most) {
        sheet.page.gap();
        sheet.page.list("Unexplained", CAUTION, &[words::readable(summary)]);
        sheet.steps(&evidence.iter().take(sheet.most(2)).map(Step::of).collect::<Vec<_>>(), 2);
        sheet.page.item("Could be", BOLD, &some_of(candidates, sheet.most(6)));
        sheet.page.verbatim("Ask for", ask_for, true);
    }
    sheet.more(harms.len().saturating_sub(most));
}

fn advisories<'r>(sheet: &mut Sheet<'r>, outline: &Outline<'r>) {
    let advisories = &outline.report.advisories;
    if !sheet.all && !outline.leading.is_empty() {
        let rows = advisories.iter().map(|risk| Brief {
            name: risk.cause.clone(),
            remark: String::new(),
            text: risk.summary.clone(),
        });
        return sheet.briefs("Risks", rows.collect(), FEW);
    }
    for risk in advisories.iter().take(sheet.most(FEW)) {
        sheet.page.heading("Risk", CAUTION, &risk.cause, "no harm yet");
        sheet.page.prose(2, &risk.summary);
        sheet.steps(&risk.evidence.iter().take(sheet.most(2)).map(Step::of).collect::<Vec<_>>(), 2);
        sheet.page.item("Fix", GOOD, &risk.fix);
    }
    sheet.more(advisories.len().saturating_sub(sheet.most(FEW)));
}

fn decisions<'r>(sheet: &mut Sheet<'r>, decisions: &'r [Decision]) {
    for decision in decisions {
        let label = match decision.ruling {
            Ruling::Root => "Root",
            Ruling::Symptom => "Symptom",
            Ruling::Unexplained => "Unexplained",
            Ruling::Recovered => "Over",
            Ruling::Dismissed => "Dismissed",
        };
        let object = decision.object.as_ref().map(ToString::to_string).unwrap_or_default();
        sheet.page.heading(label, BOLD, decision.cause.as_deref().unwrap_or("no known cause"), &object);
        sheet.page.prose(2, &format!("Because {}.", decision.reason));
        sheet.steps(&decision.evidence.iter().map(Step::of).collect::<Vec<_>>(), 2);
    }
}

fn closing(sheet: &mut Sheet<'_>, outline: &Outline<'_>) {
    sheet.page.gap();
    if sheet.all || outline.leading.is_empty() {
        let unmatched = outline.report.unmatched.iter().map(|line| format!("{}× {}", line.count, line.text));
        sheet.page.list("No rule for", BOLD, &sheet.first(unmatched.collect(), FEW));
    }
    sheet.page.list("Left out", BOLD, &outline.left_out());
    sheet.sources(&[&outline.report.coverage]);
}
