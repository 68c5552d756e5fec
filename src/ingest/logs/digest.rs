//! Reduces a log of any length to its last lines, and the last few that hold each literal of the catalogue or say
//! each error.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use memchr::{memchr, memrchr, memrchr_iter};
use rustc_hash::FxHashMap;

use super::{errors, templates};
use crate::cite::{Quote, copy, count_breaks};
use crate::ingest::as_text;
use crate::model::{Log, LogEntry, RATE_WINDOW, RepeatStats, TEMPLATE, Writer};
use crate::parse::log::{Level, LogLine, prefix_at};
use crate::rules::matching::LogIndex;
use crate::source::Run;
use crate::time::{When, date};

const TAIL_LINES: usize = 25;
/// The tail reaches back this far for an error, so that it holds a whole stack trace.
const LONGEST_TAIL: usize = 120;
const LINES_FOR_A_LITERAL: usize = 3;
const LINES_FOR_A_TEMPLATE: usize = 2;
/// Of the errors in one log, those that were seen last are kept.
const MOST_TEMPLATES: usize = 32;
const MOST_TEMPLATES_IN_A_CHUNK: usize = 4096;
pub const LONGEST_KEPT_LINE: usize = 4096;
const MOST_RATE_SAMPLES: usize = 10_000;

pub struct Digest<'i> {
    file: Arc<str>,
    index: &'i LogIndex<'i>,
    run: Run,
    /// How many lines it has taken.
    lines: u64,
    /// By the number of the literal, or the hash of the template.
    seen: FxHashMap<u32, Seen>,
    templates: usize,
    tail: VecDeque<KeptLine>,
}

#[derive(Default)]
struct Seen {
    count: u32,
    first: When,
    /// A template whose lines only mention an error.
    is_info: bool,
    lines: VecDeque<KeptLine>,
    /// Where it stands in the chunk under scan.
    fresh: VecDeque<usize>,
    times: VecDeque<When>,
}

#[derive(Clone)]
struct KeptLine {
    /// In its file.
    number: u64,
    /// In its log, from 0.
    place: u64,
    bytes: Vec<u8>,
}

impl<'i> Digest<'i> {
    pub fn new(file: Arc<str>, index: &'i LogIndex<'i>, run: Run) -> Self {
        Self { file, index, run, lines: 0, seen: FxHashMap::default(), templates: 0, tail: VecDeque::new() }
    }

    /// Takes whole lines; the last may lack its line break.
    pub fn feed(&mut self, first_line: u64, chunk: &[u8]) {
        let chunk = match chunk {
            [] => return,
            [lines @ .., b'\n'] | lines => lines,
        };
        let mut touched = self.find_literals(chunk);
        if self.run != Run::Rotated {
            self.find_templates(chunk, &mut touched);
        }
        let mut fresh = Vec::new();
        for key in touched {
            fresh.extend(self.seen.entry(key).or_default().fresh.drain(..).map(|at| (at, key)));
        }
        fresh.sort_unstable();
        let before = self.lines;
        let kept = |index: u64, at| KeptLine::new(first_line + index, before + index, line_around(chunk, at));
        let (mut counted_to, mut index) = (0, 0);
        for (at, key) in fresh {
            index += count_breaks(&chunk[counted_to..at]) as u64;
            counted_to = at;
            let most = self.lines_for(key);
            push_bounded(&mut self.seen.entry(key).or_default().lines, kept(index, at), most);
        }
        let last = index + count_breaks(&chunk[counted_to..]) as u64;
        self.lines += last + 1;
        let tail_lines = if self.run == Run::Rotated { 1 } else { LONGEST_TAIL };
        let mut starts: Vec<_> = memrchr_iter(b'\n', chunk).map(|end| end + 1).chain([0]).take(tail_lines).collect();
        // Before its last lines, a tail needs only what follows an error.
        if starts.len() > TAIL_LINES && (starts.len() == tail_lines || self.tail.is_empty()) {
            let earliest = starts[starts.len() - 1];
            let first_error = templates::first_error(&chunk[earliest..]).map_or(usize::MAX, |at| earliest + at);
            starts.truncate(starts.partition_point(|&start| start >= first_error).max(TAIL_LINES));
            self.tail.clear();
        }
        for (back, &start) in starts.iter().enumerate().rev() {
            push_bounded(&mut self.tail, kept(last - back as u64, start), tail_lines);
        }
        if self.templates > 8 * MOST_TEMPLATES {
            self.keep_latest_templates(4 * MOST_TEMPLATES);
        }
    }

    fn lines_for(&self, key: u32) -> usize {
        match self.run {
            Run::Rotated => 1,
            _ if key >= TEMPLATE => LINES_FOR_A_TEMPLATE,
            _ => LINES_FOR_A_LITERAL,
        }
    }

    /// Returns those that the chunk holds.
    fn find_literals(&mut self, chunk: &[u8]) -> Vec<u32> {
        let (mut touched, most) = (Vec::new(), self.lines_for(0));
        self.index.filter.scan(chunk, |literal, at| {
            let seen = self.seen.entry(literal as u32).or_default();
            let has_rate = self.run == Run::Current && self.index.has_rate(literal as u32);
            if seen.count == 0 || has_rate {
                let when = time_of(line_around(chunk, at));
                seen.first = seen.first.or(when);
                push_bounded(&mut seen.times, when, MOST_RATE_SAMPLES);
            }
            seen.count = seen.count.saturating_add(1);
            touched.extend(seen.fresh.is_empty().then_some(literal as u32));
            push_bounded(&mut seen.fresh, at, most);
        });
        touched
    }

    fn find_templates(&mut self, chunk: &[u8], touched: &mut Vec<u32>) {
        templates::scan(chunk, |template, at| {
            if self.templates >= MOST_TEMPLATES_IN_A_CHUNK && !self.seen.contains_key(&template) {
                return;
            }
            let seen = self.seen.entry(template).or_insert_with(|| {
                self.templates += 1;
                let (first, level) = prefix_of(line_around(chunk, at));
                Seen { first, is_info: level == Some(Level::Info), ..Seen::default() }
            });
            if !seen.is_info {
                seen.count = seen.count.saturating_add(1);
                touched.extend(seen.fresh.is_empty().then_some(template));
                push_bounded(&mut seen.fresh, at, LINES_FOR_A_TEMPLATE);
            }
        });
    }

    fn keep_latest_templates(&mut self, most: usize) {
        let last_place = |seen: &Seen| seen.lines.back().map(|line| line.place);
        let templates = self.seen.iter().filter(|(key, _)| **key >= TEMPLATE);
        let mut latest: Vec<_> = templates.map(|(&key, seen)| (Reverse(last_place(seen)), key)).collect();
        latest.sort_unstable();
        latest.iter().skip(most).for_each(|(_, key)| _ = self.seen.remove(key));
        self.templates = latest.len().min(most);
    }

    /// `None` for an empty log.
    pub fn finish(mut self, writer: Writer) -> Option<Log> {
        self.keep_latest_templates(MOST_TEMPLATES);
        let first_error = self.tail.iter().position(|line| templates::first_error(&line.bytes).is_some());
        self.tail.drain(..first_error.unwrap_or(usize::MAX).min(self.tail.len().saturating_sub(TAIL_LINES)));
        let ended =
            self.tail.iter().rev().map(|line| time_of(&line.bytes)).find(|when| when.is_known()).unwrap_or_default();
        let is_recent = |when: &&When| when.until(ended).is_some_and(|gap| gap <= RATE_WINDOW);
        let mut lines: Vec<(&KeptLine, Option<RepeatStats>)> = Vec::new();
        for (&literal, seen) in &self.seen {
            let recent = seen.times.iter().filter(is_recent).count() as u32;
            lines.extend(
                seen.lines
                    .iter()
                    .map(|line| (line, Some(RepeatStats { literal, count: seen.count, first: seen.first, recent }))),
            );
        }
        lines.extend(self.tail.iter().filter(|_| self.run != Run::Rotated).map(|line| (line, None)));
        // Of a line's literals the rarest says most about how often this very message came.
        lines.sort_by_key(|(line, repeats)| {
            let rarity = |repeats: RepeatStats| (repeats.literal >= TEMPLATE, repeats.count, repeats.literal);
            (line.place, repeats.map_or((true, u32::MAX, u32::MAX), rarity))
        });
        let with_rate = |same: &[(&KeptLine, Option<RepeatStats>)]| {
            let rated =
                same.iter().filter_map(|(_, repeats)| *repeats).filter(|repeats| self.index.has_rate(repeats.literal));
            same[0].1.map(|repeats| RepeatStats {
                recent: rated.map(|repeats| repeats.recent).max().unwrap_or(0),
                ..repeats
            })
        };
        let entries = lines.chunk_by(|left, right| left.0.place == right.0.place).filter_map(|same| {
            let (line, text) = (same[0].0, as_text(&same[0].0.bytes));
            let text = Some(text.trim_end()).filter(|text| !text.is_empty())?;
            let quote = Quote {
                file: self.file.clone(),
                line: line.number.try_into().unwrap_or(u32::MAX),
                column: 1,
                text: copy(text),
            };
            let entry = entry(quote, &prefix_at(text, 0).unwrap_or_default());
            Some(LogEntry { lines_after: self.lines - 1 - line.place, repeats: with_rate(same), ..entry })
        });
        let (lines, mut entries) = (self.lines, entries.collect::<Vec<_>>());
        entries.shrink_to_fit();
        (lines > 0).then(|| Log {
            entries,
            writer,
            run: self.run,
            ended,
            lines,
            is_digest: true,
            is_cut: false,
            sections: vec![],
            errors: None,
        })
    }
}

pub fn entry(quote: Quote, prefix: &LogLine<'_>) -> LogEntry {
    LogEntry {
        quote,
        message_start: prefix.message_start.saturating_sub(prefix.span.start),
        when: prefix.when,
        level: prefix.level,
        host: prefix.host.unwrap_or_default().into(),
        unit: prefix.unit.unwrap_or_default().into(),
        lines_after: 0,
        repeats: None,
    }
}

/// Keeps each literal's latest line among a container's rotated logs. The order of folding does not matter.
pub fn fold_rotated(all: &mut BTreeMap<Writer, Log>, log: Log) {
    let Some(kept) = all.get_mut(&log.writer) else {
        all.insert(log.writer.clone(), log);
        return;
    };
    kept.lines += log.lines;
    kept.ended = kept.ended.max(log.ended);
    kept.errors.iter_mut().zip(log.errors).for_each(|(all, more)| errors::add(all, more));
    kept.entries.extend(log.entries);
    let literal = |entry: &LogEntry| entry.repeats.map(|repeats| repeats.literal);
    kept.entries.sort_by(|left, right| {
        (literal(left), right.when, &left.quote).cmp(&(literal(right), left.when, &right.quote))
    });
    kept.entries.dedup_by(|older, newer| {
        let is_same = literal(older) == literal(newer);
        if let (true, Some(older), Some(newer)) = (is_same, older.repeats, &mut newer.repeats) {
            newer.count = newer.count.saturating_add(older.count);
            newer.first = newer.first.min(older.first);
        }
        is_same
    });
}

impl KeptLine {
    fn new(number: u64, place: u64, line: &[u8]) -> Self {
        if line.len() <= LONGEST_KEPT_LINE {
            return Self { number, place, bytes: line.to_vec() };
        }
        // Cutting at a space never splits an escape or a character.
        let end = memrchr(b' ', &line[..LONGEST_KEPT_LINE]).unwrap_or(LONGEST_KEPT_LINE);
        Self { number, place, bytes: [&line[..end], "…".as_bytes()].concat() }
    }
}

fn line_around(chunk: &[u8], at: usize) -> &[u8] {
    let start = memrchr(b'\n', &chunk[..at]).map_or(0, |end| end + 1);
    &chunk[start..memchr(b'\n', &chunk[at..]).map_or(chunk.len(), |end| at + end)]
}

fn prefix_of(line: &[u8]) -> (When, Option<Level>) {
    const LONGEST_PREFIX: usize = 200;
    let head = as_text(&line[..line.len().min(LONGEST_PREFIX)]);
    prefix_at(&head, 0).map(|prefix| (prefix.when, prefix.level)).unwrap_or_default()
}

/// Most collected lines open with the runtime's stamp, and then the other prefixes need not be read.
fn time_of(line: &[u8]) -> When {
    const LONGEST_STAMP: usize = 40;
    match date(&as_text(&line[..line.len().min(LONGEST_STAMP)])) {
        Ok((_, when @ When::At(_))) => when,
        _ => prefix_of(line).0,
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(item);
}
