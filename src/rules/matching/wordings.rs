//! Every template of the catalogue, found by its longest literal and parsed on first use.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

use super::index::{Index, LogIndex, Pattern, Wording};
use super::squeezed::Squeezed;
use super::template::Template;
use crate::rules::catalogue::Values;

const MOST_OCCURRENCES: usize = 256;

pub struct Wordings {
    index: Index<'static>,
    patterns: Vec<OnceLock<Box<Parsed>>>,
    wordings: Vec<OnceLock<Box<Unpacked>>>,
}

struct Parsed {
    template: Option<Template>,
    triggers: Vec<u32>,
}

struct Unpacked {
    wording: Wording,
    regex: OnceLock<Option<Regex>>,
}

pub(super) struct Occurrence {
    pub pattern: u32,
    pub range: Range<usize>,
    pub values: Values,
    pub weight: usize,
}

impl Wordings {
    pub fn new(index: Index<'static>) -> Self {
        Self {
            patterns: (0..index.patterns.len()).map(|_| OnceLock::new()).collect(),
            wordings: (0..index.wordings.len()).map(|_| OnceLock::new()).collect(),
            index,
        }
    }

    pub fn log_index(&self) -> &LogIndex<'static> {
        &self.index.in_logs
    }

    pub(super) fn occurrences(&self, text: &Squeezed<'_>) -> Vec<Occurrence> {
        let mut found = Vec::new();
        self.index.in_messages.scan(&text.bytes, |index, at| {
            if let Some(template) = self.pattern(index).template.as_ref().filter(|_| found.len() < MOST_OCCURRENCES)
                && let Some((range, values)) = template.match_at(text, at)
            {
                found.push(Occurrence { pattern: index as u32, range, values, weight: template.weight() });
            }
        });
        // The order of discovery depends on the other literals.
        found.sort_by_key(|each| (each.range.start, each.pattern));
        found
    }

    pub(super) fn triggered_by(&self, occurrence: &Occurrence) -> &[u32] {
        &self.pattern(occurrence.pattern as usize).triggers
    }

    /// The wordings that need no template.
    pub(super) fn with_reason(&self, reason: &str) -> &[u32] {
        self.index.by_reason.get(reason).map_or(&[], Vec::as_slice)
    }

    pub(super) fn get(&self, number: u32) -> &Wording {
        &self.unpacked(number as usize).wording
    }

    pub(super) fn regex(&self, number: u32, source: &str) -> Option<&Regex> {
        self.unpacked(number as usize).regex.get_or_init(|| Regex::new(source).ok()).as_ref()
    }

    fn pattern(&self, index: usize) -> &Parsed {
        self.patterns[index].get_or_init(|| {
            let Pattern { source, triggers } = self.index.patterns.get(index);
            Box::new(Parsed { template: Template::parse(&source).ok(), triggers })
        })
    }

    fn unpacked(&self, index: usize) -> &Unpacked {
        self.wordings[index]
            .get_or_init(|| Box::new(Unpacked { wording: self.index.wordings.get(index), regex: OnceLock::new() }))
    }
}
