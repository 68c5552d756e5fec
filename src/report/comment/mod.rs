//! The report as a comment on a ticket: the cause, the evidence, the fix, and what to send next.

pub mod answers;
mod blocks;
mod markup;
pub mod postmortem;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::outline::{self, Detail, Outline, READABLE, Step};
use super::words;
use crate::prose::{short_list, some_of};
use crate::signature::template;
use crate::wire::{Unexplained, Unmatched};
use crate::{Incident, Report};
use blocks::Blocks;
pub use markup::Markup;

/// Jira takes 32,767 characters in a comment, and GitHub twice that.
const LONGEST: usize = 30_000;
const LEADING: usize = 3;
const STEPS: usize = 8;
const LIST: usize = 10;
const TELLING_WORDS: usize = 8;

pub fn render(report: &Report, detail: Detail, markup: Markup) -> String {
    let outline = &Outline::new(report, detail, LEADING);
    let (mut out, mut closing) = (Blocks::new(markup, detail.all), Blocks::new(markup, detail.all));
    findings(&mut out, outline);
    closing.requests(3, outline.requests());
    closing.labelled("Left out", &outline.left_out().join("; "));
    closing.sources(&report.cluster, &report.coverage);
    let mut room = out.most(LONGEST).saturating_sub(closing.blocks.iter().map(String::len).sum());
    let fits = |block: &&String| room.checked_sub(block.len() + 2).inspect(|left| room = *left).is_some();
    let kept = out.blocks.iter().take_while(fits).count();
    if kept < out.blocks.len() {
        out.blocks.truncate(kept);
        out.sentence("The rest does not fit in a comment; `--all` shows it.");
    }
    out.blocks.append(&mut closing.blocks);
    out.finish()
}

fn findings(out: &mut Blocks, outline: &Outline<'_>) {
    let (markup, report) = (out.markup, outline.report);
    out.blocks.extend(outline.tally().map(|tally| markup.bold(&tally)));
    if let Some((heading, sentence)) = outline.verdict() {
        out.heading(3, heading);
        out.sentence(sentence);
    }
    if outline.recognised_nothing() {
        out.list("Please send us any of these", READABLE.map(|item| markup.prose(item)), LIST);
    }
    outline.leading.iter().for_each(|each| incident(out, each));
    out.list("Also found", outline.further.iter().map(|each| brief(markup, each)), LIST);
    unexplained(out, &report.unexplained);
    if outline.leading.is_empty() {
        // Lines that begin alike are one error about several objects.
        let (mut seen, length) = (FxHashSet::default(), out.most(TELLING_WORDS));
        let is_new = |line: &&Unmatched| seen.insert(template(&line.text).split(' ').take(length).collect::<String>());
        let errors = report.unmatched.iter().filter(is_new).map(|line| markup.code(&line.text));
        out.list("Warnings and errors that no rule knows", errors, LEADING);
    }
    out.list("Earlier", outline.earlier.iter().map(|each| brief(markup, each)), LEADING);
    let risks = report.advisories.iter().map(|risk| markup.prose(&format!("{} {}", risk.summary, risk.fix)));
    out.list("Risks that have done no harm yet", risks, LEADING);
}

/// Objects of one kind that fail in the same words are told once.
fn unexplained(out: &mut Blocks, harms: &[Unexplained]) {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for harm in harms {
        let (object, words) = harm.summary.split_once(' ').unwrap_or_default();
        let likeness = object.split_once('/').map_or((object, words), |(kind, _)| (kind, words));
        groups.entry(likeness).or_default().push((object, harm));
    }
    let sentence = |group: &[(&str, &Unexplained)]| {
        let (first, others) = (words::readable(&group[0].1.summary), group[1..].iter().map(|(object, _)| object));
        match short_list(&others.collect::<Vec<_>>(), LEADING) {
            others if others.is_empty() => first,
            others => format!("{}. The same holds for {others}.", first.trim_end_matches('.')),
        }
    };
    let (markup, most) = (out.markup, out.most(LEADING));
    for group in groups.values().take(most) {
        let harm = group[0].1;
        out.labelled("Unexplained", &sentence(group));
        out.steps(&harm.evidence.iter().map(Step::of).collect::<Vec<_>>(), 2);
        out.labelled("Could be", &some_of(&harm.candidates, LIST));
    }
    out.list("Also unexplained", groups.values().skip(most).map(|group| markup.prose(&sentence(group))), LIST);
}

fn brief(markup: Markup, incident: &Incident) -> String {
    format!(
        "{} ({}): {}",
        markup.code(&incident.cause),
        words::standing(incident),
        markup.prose(&words::summary(incident))
    )
}

fn incident(out: &mut Blocks, incident: &Incident) {
    let markup = out.markup;
    let label = if incident.is_live() { "Root cause" } else { "Recovered" };
    out.heading(3, &format!("{label}: {}", words::title(incident)));
    if incident.summary.trim_end_matches('.') != incident.title {
        out.sentence(&words::summary(incident));
    }
    let seen = words::period(incident).map(|period| format!("; {}", markup.prose(&format!("seen {period}"))));
    out.blocks.push(format!(
        "{}: {}{}",
        markup.code(&incident.cause),
        words::standing(incident),
        seen.unwrap_or_default()
    ));
    out.labelled("Affects", &words::objects(&outline::sufferers(incident), out.most(5)));
    out.blocks.push(markup.bold("Evidence"));
    out.steps(&outline::steps(incident), STEPS);
    out.labelled("Fix", words::fix(incident));
    // The evidence has just shown the symptoms, and what is over has a list of its own.
    for (label, items) in outline::remarks(incident, !out.shows_all()) {
        out.remarks(label, &items);
    }
}
