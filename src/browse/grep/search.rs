//! Finds the matching lines of one file, and puts them aside with their context, masked.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use regex::bytes::Regex;

use crate::Error;
use crate::browse::scan::{self, Block};
use crate::report::mask::Masker;
use crate::source::{Member, Origin, Spool, Spooled};
use crate::time::{When, Window};

/// How far back the line with the time may be, as above a stack trace.
const LONGEST_ENTRY: usize = 300;

/// The lines found in one file, each as `12:hit` or `13-context`.
pub struct Hits {
    pub file: Arc<str>,
    pub origin: Origin,
    pub lines: Vec<Spooled>,
}

#[derive(Default)]
pub struct Searcher {
    buffer: Vec<u8>,
    spool: Spool,
    /// A copy for each thread, so that they do not wait for its cache.
    pattern: Option<Regex>,
    pub found: Vec<Hits>,
    pub undated: u64,
    /// Hits that the mask hides.
    pub masked: u64,
    pub failure: Option<Error>,
}

impl Searcher {
    pub fn file(&mut self, member: Member<'_>, pattern: &Regex, window: Window, context: usize, redacts: bool) {
        let pattern = &*self.pattern.get_or_insert_with(|| pattern.clone());
        let (mut lines, mut last_written, mut masker) = (Vec::new(), 0, Masker::new(redacts, false));
        scan::blocks(member.reader, &member.origin, context, &mut self.buffer, |block| {
            let (mut ranges, mut raw_hits) = (Vec::new(), 0_usize);
            for hit in hits(block, pattern) {
                let is_within = if window.is_open() { Some(true) } else { window.holds(time_of(block, hit.start)) };
                self.undated += u64::from(is_within.is_none());
                if is_within == Some(true) {
                    raw_hits += 1;
                    scan::add_range(
                        &mut ranges,
                        scan::back(block.bytes, hit.start, 0, context)..scan::forward(block.bytes, hit.end, 0, context),
                    );
                }
            }
            let mut excerpts = Vec::new();
            // Only what is shown can match, or a search would test guesses at a masked secret.
            block.excerpts(&ranges, &mut masker, |number, line| {
                excerpts.push((number, pattern.is_match(line.as_bytes()), line.to_owned()))
            });
            let shown: Vec<_> = excerpts.iter().filter(|(_, is_hit, _)| *is_hit).map(|(number, ..)| *number).collect();
            self.masked += raw_hits.saturating_sub(shown.len()) as u64;
            let mut text = Vec::new();
            for (number, is_hit, line) in excerpts {
                let nearest = shown.get(shown.partition_point(|hit| hit + (context as u64) < number));
                if number > last_written && nearest.is_some_and(|hit| hit.abs_diff(number) <= context as u64) {
                    _ = writeln!(text, "{number}{}{line}", if is_hit { ':' } else { '-' });
                    last_written = number;
                }
            }
            if !text.is_empty() {
                lines.extend(
                    self.spool.append(|spool| spool.write_all(&text)).map_err(|error| self.failure = Some(error)),
                );
            }
            self.failure.is_none()
        });
        if !lines.is_empty() {
            self.found.push(Hits { file: member.path, origin: member.origin, lines });
        }
    }
}

/// The block's own lines that match. The whole block is searched at once, and a match must then lie within a line.
fn hits<'h>(block: &'h Block<'_>, pattern: &'h Regex) -> impl Iterator<Item = Range<usize>> + 'h {
    let (bytes, mut at) = (&block.bytes[..block.own.end], block.own.start);
    std::iter::from_fn(move || {
        loop {
            let found = pattern.find_at(bytes, at).filter(|found| found.start() < bytes.len())?;
            let line = scan::line_start(bytes, found.start()).max(at)..scan::line_end(bytes, found.start());
            at = line.end;
            if found.end() < line.end
                || pattern.is_match(bytes[line.clone()].strip_suffix(b"\n").unwrap_or(&bytes[line.clone()]))
            {
                return Some(line);
            }
        }
    })
}

fn time_of(block: &Block<'_>, line_start: usize) -> When {
    let lines =
        block.bytes[..scan::line_end(block.bytes, line_start)].rsplit(|&byte| byte == b'\n').take(LONGEST_ENTRY);
    lines
        .filter_map(|line| scan::prefix_of(line, |prefix| prefix.when))
        .find(|when| when.is_known())
        .unwrap_or_default()
}
