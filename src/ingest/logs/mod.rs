//! Gathers the lines of a file into one log for each writer.

mod digest;
mod errors;
mod templates;
mod writer;

use std::ops::RangeInclusive;
use std::sync::Arc;

use memchr::memchr;
use rustc_hash::FxHashMap;

pub use digest::fold_rotated;
pub use errors::MOST_ERRORS;
pub use writer::{Author, fetch_error};

use super::as_text;
use crate::cite::{Span, Text, count_breaks};
use crate::model::{Log, LogEntry};
use crate::parse::log::{self, LogLine, PodName};
use crate::rules::matching::Wordings;
use crate::source::Reading;
use crate::time::When;
use digest::Digest;
use errors::Errors;

/// A log with more entries than this is digested.
const ENTRIES_OF_A_SHORT_LOG: usize = 500;
/// Of the pods whose lines one command mixes. Lines of further pods have no writer.
const MOST_WRITERS: usize = 2000;

pub struct Logs<'i> {
    file: Arc<str>,
    wordings: &'i Wordings,
    /// Of the lines that name no pod.
    author: Author,
    open: Vec<OpenLog<'i>>,
    by_pod: FxHashMap<[String; 3], usize>,
    /// The log of the last line, which a line without a prefix continues.
    last: usize,
    /// Neighbouring lines of the last log, which wait to be digested together.
    waiting: Option<Span>,
    closed: Vec<Log>,
    reading: &'i Reading,
}

struct OpenLog<'i> {
    author: Author,
    entries: Vec<LogEntry>,
    digest: Option<Digest<'i>>,
    errors: Option<Errors>,
    sections: Vec<RangeInclusive<u64>>,
}

impl<'i> Logs<'i> {
    pub fn new(file: Arc<str>, wordings: &'i Wordings, reading: &'i Reading) -> Self {
        let (author, open, by_pod, closed) = Default::default();
        Self { file, wordings, author, open, by_pod, last: 0, waiting: None, closed, reading }
    }

    /// The lines that follow are another command's. `pause` comes first.
    pub fn start(&mut self, author: Author) {
        self.by_pod.clear();
        self.closed.extend(self.open.drain(..).filter_map(OpenLog::close));
        self.author = author;
    }

    pub fn take_line(&mut self, text: &Text<'_>, line: &LogLine<'_>) {
        let place = self.place_of(line.pod);
        if place != self.last {
            self.pause(text);
        }
        if self.reading.keeps_sections {
            let line_at = |offset: u32| u64::from(text.position(offset as usize).0);
            // A blank line is no entry, but it belongs to the log around it.
            self.open[place]
                .add_section(line_at(line.span.start)..=line_at(line.span.end), u64::from(place == self.last));
        }
        self.last = place;
        let log = &mut self.open[place];
        if log.digest.is_none() && log.entries.len() < ENTRIES_OF_A_SHORT_LOG && !log.author.is_collected {
            return log.entries.push(digest::entry(text.quote(line.span), line));
        }
        self.waiting = Some(self.waiting.map_or(line.span, |waiting| waiting.through(line.span)));
        // Where line breaks were restored, lines cannot be counted from the first.
        if !text.layers.is_empty() {
            self.pause(text);
        }
    }

    /// Something other than a log's line comes next, or the text ends.
    pub fn pause(&mut self, text: &Text<'_>) {
        if let Some(span) = self.waiting.take() {
            self.feed(self.last, text.position(span.start as usize).0.into(), text.slice(span).as_bytes());
        }
    }

    /// Takes lines that were not parsed. They are parted by pod only if the first names one.
    pub fn take_lines(&mut self, first_line: u64, lines: &[u8]) {
        let head = || as_text(&lines[..memchr(b'\n', lines).unwrap_or(lines.len())]);
        if lines.is_empty() {
            return;
        }
        if self.author.is_collected || (self.by_pod.is_empty() && pod_of(&head(), false).is_none()) {
            self.last = self.place_of(None);
            return self.feed_unparsed(first_line, lines);
        }
        for (line, number) in lines.split_inclusive(|&byte| byte == b'\n').zip(first_line..) {
            self.last = self.place_of(pod_of(&as_text(line), true));
            self.feed_unparsed(number, line);
        }
    }

    pub fn take_closed(&mut self) -> Vec<Log> {
        std::mem::take(&mut self.closed)
    }

    fn place_of(&mut self, pod: Option<PodName<'_>>) -> usize {
        let Some(pod) = pod else {
            return if self.open.is_empty() { self.add(self.author.clone()) } else { self.last };
        };
        let is_known = self.by_pod.len() < MOST_WRITERS || self.by_pod.contains_key(&names(pod));
        let pod = if is_known { pod } else { PodName::default() };
        if let Some(&place) = self.by_pod.get(&names(pod)) {
            return place;
        }
        let place = self.add(self.author.of_pod(pod));
        self.by_pod.insert(names(pod), place);
        place
    }

    fn add(&mut self, author: Author) -> usize {
        self.open.push(OpenLog { author, entries: Vec::new(), digest: None, errors: None, sections: Vec::new() });
        self.open.len() - 1
    }

    fn feed_unparsed(&mut self, first_line: u64, lines: &[u8]) {
        if self.reading.keeps_sections {
            let breaks = count_breaks(&lines[..lines.len() - 1]) as u64;
            self.open[self.last].add_section(first_line..=first_line + breaks, 0);
        }
        self.feed(self.last, first_line, lines);
    }

    fn feed(&mut self, place: usize, first_line: u64, lines: &[u8]) {
        let OpenLog { author, entries, digest, errors, .. } = &mut self.open[place];
        if let (None, Some(window)) = (&errors, self.reading.counts_errors) {
            *errors = Some(Errors::new(self.file.clone(), window));
        }
        let digest =
            digest.get_or_insert_with(|| Digest::new(self.file.clone(), self.wordings.log_index(), author.run));
        let mut feed = |first_line, lines: &[u8]| {
            digest.feed(first_line, lines);
            errors.iter_mut().for_each(|errors| errors.feed(first_line, lines));
        };
        for entry in entries.drain(..) {
            feed(entry.quote.line.into(), entry.quote.text.as_bytes());
        }
        feed(first_line, lines);
    }
}

impl OpenLog<'_> {
    fn add_section(&mut self, lines: RangeInclusive<u64>, widest_gap: u64) {
        match self.sections.last_mut() {
            Some(last) if *lines.start() <= last.end() + 1 + widest_gap => *last = *last.start()..=*lines.end(),
            _ => self.sections.push(lines),
        }
    }

    fn close(self) -> Option<Log> {
        let Self { author: Author { writer, run, .. }, mut entries, digest, errors, sections } = self;
        if let Some(digest) = digest {
            return digest.finish(writer).map(|log| Log { sections, errors: errors.map(Errors::finish), ..log });
        }
        entries.iter_mut().rev().zip(0..).for_each(|(entry, after)| entry.lines_after = after);
        // `dmesg -H` states the time only once a minute.
        let mut minute = When::Unknown;
        for entry in entries.iter_mut().filter(|entry| entry.unit == "kernel") {
            entry.when = entry.when.or(minute);
            minute = entry.when;
        }
        let ended = entries.iter().rev().map(|entry| entry.when).find(|when| when.is_known()).unwrap_or_default();
        Some(Log {
            lines: entries.len() as u64,
            writer,
            run,
            entries,
            ended,
            is_digest: false,
            is_cut: false,
            sections,
            errors: None,
        })
    }
}

fn names(pod: PodName<'_>) -> [String; 3] {
    [pod.namespace, pod.pod, pod.container].map(str::to_owned)
}

/// Among lines that name their pods, stern's prefix needs no second sign.
fn pod_of(line: &str, is_among_others: bool) -> Option<PodName<'_>> {
    let named = log::prefix_at(line, 0).and_then(|prefix| prefix.pod);
    named.or_else(|| Some(log::stern(line).filter(|_| is_among_others)?.0))
}
