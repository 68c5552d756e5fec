//! `timeline` and `why` in Markdown.

use super::Markup::Markdown;
use super::{Blocks, LIST};
use crate::prose::{distinct, number};
use crate::report::outline::{Step, most_telling};
use crate::report::words;
use crate::wire::{Entry, Story, Timeline};

/// As many as fit in a comment.
const ENTRIES: usize = 60;

pub fn timeline(timeline: &Timeline, all: bool) -> String {
    let mut out = Blocks::new(Markdown, all);
    out.heading(3, "Timeline");
    if timeline.entries.is_empty() {
        out.sentence("No event, condition change, restart, rollout or error line is in focus.");
    }
    out.entries(&timeline.entries, ENTRIES, timeline.left_out);
    if timeline.undated > 0 {
        let undated = number(timeline.undated.into());
        out.labelled("Left out", &format!("{undated} with a time that cannot be compared with the window."));
    }
    out.sources(&timeline.cluster, &timeline.coverage);
    out.finish()
}

pub fn story(story: &Story, all: bool) -> String {
    let mut out = Blocks::new(Markdown, all);
    out.heading(3, &story.object.to_string());
    out.steps(&[Step::of_fact(&story.state)], 1);
    for incident in story.incidents.iter().take(out.most(LIST)) {
        let label = if incident.is_live() { "Root cause" } else { "Recovered" };
        out.labelled(
            label,
            &format!("{} (`{}`, {})", words::summary(incident), incident.cause, words::standing(incident)),
        );
        out.labelled("Fix", words::fix(incident));
    }
    for answer in &story.answers {
        out.heading(4, words::question(answer.question).1);
        out.sentence(&answer.text);
        out.steps(&answer.facts.iter().map(Step::of_fact).collect::<Vec<_>>(), LIST);
        out.remarks("Assumed", &answer.assumptions);
        out.remarks("Do", &answer.advice);
    }
    if !story.timeline.is_empty() {
        out.heading(4, "What happened to it?");
        out.entries(&story.timeline, LIST, 0);
    }
    out.requests(4, distinct(story.answers.iter().flat_map(|answer| &answer.ask_for).map(String::as_str)));
    out.sources(&story.cluster, &story.coverage);
    out.finish()
}

impl Blocks {
    fn entries(&mut self, entries: &[Entry], most: usize, further: usize) {
        let shown = most_telling(entries, self.most(most));
        let left_out = entries.len() + further - shown.len();
        self.list("", shown.into_iter().map(|entry| self::entry(entry, "")), usize::MAX);
        if left_out > 0 {
            self.labelled(
                "Left out",
                &format!("{} more, the routine and the old first. `--all` shows them.", number(left_out as u64)),
            );
        }
    }
}

/// An item of a list: when, what it means if `role` says, to what, in which words, and where.
pub fn entry(entry: &Entry, role: &str) -> String {
    let time = entry.first.as_ref().or(entry.last.as_ref()).map_or("no time given", |moment| &moment.shown);
    let onset =
        entry.onset_of.as_ref().filter(|_| role.is_empty()).map(|cause| format!("Onset of {}. ", Markdown.code(cause)));
    let role = if role.is_empty() { onset.unwrap_or_default() } else { format!("{role}. ") };
    let object = entry.object.as_ref().map(|object| format!("{object}: ")).unwrap_or_default();
    let until = entry
        .last
        .as_ref()
        .filter(|&last| Some(last) != entry.first.as_ref())
        .map(|last| format!(", last {}", last.shown));
    let repeats =
        (entry.count > 1).then(|| format!(" ({} times{})", number(entry.count.into()), until.unwrap_or_default()));
    let what = Markdown.prose(&format!("{object}{}{}", entry.reason, repeats.unwrap_or_default()));
    let text = if entry.text.is_empty() { String::new() } else { format!(", {}", Markdown.code(&entry.text)) };
    // A time is our own text.
    format!("{} {role}{what}{text} ({})", Markdown.bold(time), Markdown.code(&words::place(&entry.evidence)))
}
