//! The paragraphs, lists and quotes that Markdown and Jira documents are made of.

use super::{LIST, Markup};
use crate::cite::{both_ends, plain, shorten};
use crate::report::outline::Step;
use crate::report::words::{self, file_name};
use crate::rules::framing::without_stack;
use crate::wire::{Cluster, Coverage};

const LONGEST_QUOTE: usize = 500;
const SHORTEST_REPEAT: usize = 60;
const GAPS: usize = 3;

pub struct Blocks {
    pub markup: Markup,
    /// Nothing is cut short.
    all: bool,
    pub blocks: Vec<String>,
}

impl Blocks {
    pub fn new(markup: Markup, all: bool) -> Self {
        Self { markup, all, blocks: Vec::new() }
    }

    pub fn finish(self) -> String {
        self.blocks.join("\n\n") + "\n"
    }

    pub fn shows_all(&self) -> bool {
        self.all
    }

    /// The limit on a list's length.
    pub fn most(&self, usual: usize) -> usize {
        if self.all { usize::MAX } else { usual }
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.blocks.push(self.markup.heading(level, &self.markup.prose(text)));
    }

    pub fn sentence(&mut self, text: &str) {
        self.blocks.push(self.markup.prose(text));
    }

    pub fn labelled(&mut self, label: &str, text: &str) {
        if !text.is_empty() {
            self.blocks.push(format!("{} {}", self.markup.bold(&format!("{label}:")), self.markup.prose(text)));
        }
    }

    /// One sentence beside the label, or several under it.
    pub fn remarks(&mut self, label: &str, sentences: &[String]) {
        let markup = self.markup;
        match sentences {
            [only] => self.labelled(label, only),
            _ => self.list(label, sentences.iter().map(|sentence| markup.prose(sentence)), LIST),
        }
    }

    pub fn list(&mut self, label: &str, marked: impl IntoIterator<Item = String>, most: usize) {
        let mut items: Vec<_> = marked.into_iter().collect();
        let more = items.split_off(items.len().min(self.most(most))).len();
        items.extend((more > 0).then(|| format!("and {more} more")));
        if !items.is_empty() {
            let label = (!label.is_empty()).then(|| self.markup.bold(label));
            let lines: Vec<_> = label.into_iter().chain(items.iter().map(|item| self.markup.bullet(item))).collect();
            self.blocks.push(lines.join("\n"));
        }
    }

    /// One block, so that the quotes stay as they are and the whole stays short.
    pub fn steps(&mut self, steps: &[Step<'_>], most: usize) {
        let mut quoted: Vec<String> = Vec::new();
        let describe = |step: &Step<'_>| {
            let text = Some(shorten(&words::readable(step.text), LONGEST_QUOTE)).filter(|text| !text.is_empty());
            let mut quote = step.evidence.map(|evidence| plain(&evidence.text));
            if let Some(words) = quote.as_mut().filter(|_| !self.all) {
                words.truncate(without_stack(words).len());
                // A status and an event often hold the same message.
                let repeats = |earlier: &String| {
                    earlier.len().min(words.len()) >= SHORTEST_REPEAT
                        && (earlier.contains(&*words)
                            || words.ends_with(earlier)
                            || words.contains("message: ") && words.contains(earlier))
                };
                if quoted.iter().any(repeats) {
                    text.as_ref()?;
                    quote = None;
                }
            }
            quoted.extend(quote.clone());
            let quote = quote.map(|quote| both_ends(&quote, self.most(LONGEST_QUOTE)));
            let quote = quote.map(|quote| if text.is_some() { format!("> {quote}") } else { quote });
            let place = step.evidence.map(|evidence| format!("at {}", words::place(evidence)));
            let lines: Vec<_> = [text, quote, place].into_iter().flatten().collect();
            Some(format!("{:10}{}", step.basis(), lines.join("\n          ")))
        };
        let lines: Vec<_> = steps.iter().filter_map(describe).take(self.most(most)).collect();
        if !lines.is_empty() {
            self.blocks.push(self.markup.block(&lines.join("\n")));
        }
    }

    pub fn requests(&mut self, level: usize, mut commands: Vec<&str>) {
        commands.truncate(self.most(LIST));
        if !commands.is_empty() {
            self.heading(level, "Please send us");
            self.blocks.extend(["The output of:".to_owned(), self.markup.block(&commands.join("\n"))]);
        }
    }

    /// What was not read, and what was.
    pub fn sources(&mut self, cluster: &Cluster, coverage: &Coverage) {
        let markup = self.markup;
        let notes = coverage.unread().map(|note| {
            format!(
                "{}: {}",
                markup.code(file_name(&note.file)),
                markup.prose(&format!("{} ({})", note.outcome, note.reason))
            )
        });
        self.list(&coverage.gaps().unwrap_or_default(), notes, GAPS);
        let facts = cluster.header().into_iter().chain([format!("kubemortem read {}", coverage.summary())]);
        self.sentence(&(facts.collect::<Vec<_>>().join(". ") + "."));
    }
}
