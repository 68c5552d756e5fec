//! Counts each of a long log's errors, for the timeline. The digest keeps only the last lines of the latest ones.

use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_128;

use super::digest::{LONGEST_KEPT_LINE, entry};
use crate::cite::{Quote, copy, plain};
use crate::ingest::as_text;
use crate::model::{LogEntry, LoggedError};
use crate::parse::log::{prefix_at, stable_words};
use crate::time::Window;

pub const MOST_ERRORS: usize = 2000;

pub struct Errors {
    file: Arc<str>,
    window: Window,
    found: IndexMap<u128, LoggedError, FxBuildHasher>,
}

impl Errors {
    pub fn new(file: Arc<str>, window: Window) -> Self {
        Self { file, window, found: IndexMap::default() }
    }

    pub fn feed(&mut self, first_line: u64, lines: &[u8]) {
        for (text, number) in as_text(lines).lines().zip(first_line..) {
            self.take(number, text[..text.floor_char_boundary(LONGEST_KEPT_LINE)].trim_end());
        }
    }

    fn take(&mut self, number: u64, text: &str) {
        let prefix = prefix_at(text, 0).unwrap_or_default();
        let message = &text[prefix.message_start as usize..];
        if self.window.holds(prefix.when) == Some(false) || !LogEntry::tells_of_an_error(prefix.level, message) {
            return;
        }
        let words = stable_words(&plain(message));
        let identity = [prefix.host.unwrap_or_default(), prefix.unit.unwrap_or_default(), &words].join("\n");
        let (identity, has_room) = (xxh3_128(identity.as_bytes()), self.found.len() < MOST_ERRORS);
        match self.found.entry(identity) {
            Entry::Occupied(known) => {
                let known = known.into_mut();
                (known.last, known.count) = (prefix.when.or(known.last), known.count.saturating_add(1));
            }
            Entry::Vacant(place) if has_room => {
                let line = number.try_into().unwrap_or(u32::MAX);
                let quote = Quote { file: self.file.clone(), line, column: 1, text: copy(text) };
                place.insert(LoggedError { identity, first: entry(quote, &prefix), last: prefix.when, count: 1 });
            }
            Entry::Vacant(_) => {}
        }
    }

    pub fn finish(self) -> Vec<LoggedError> {
        self.found.into_values().collect()
    }
}

/// Adds those of another file of the same container. The order of adding does not matter.
pub fn add(all: &mut Vec<LoggedError>, more: Vec<LoggedError>) {
    all.extend(more);
    all.sort_unstable_by(|left, right| {
        (left.identity, left.first.when, &left.first.quote).cmp(&(right.identity, right.first.when, &right.first.quote))
    });
    all.dedup_by(|later, earlier| {
        let is_same = later.identity == earlier.identity;
        if is_same {
            (earlier.last, earlier.count) = (earlier.last.max(later.last), earlier.count.saturating_add(later.count));
        }
        is_same
    });
}
