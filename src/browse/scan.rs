//! Reads a text of any length in blocks of whole lines, and masks chosen lines among their neighbours.

use std::cell::LazyCell;
use std::io::Read;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::FinderRev;
use memchr::{memchr, memchr_iter, memrchr};

use crate::parse::log::{LogLine, prefix_at};
use crate::report::mask::{Masker, Parents};
use crate::source::{Origin, Role};

const LOG_BLOCK_BYTES: usize = 256 << 10;
/// How far from a line the words may stand that show it to be secret, as the first line of a key does.
const REACH_BYTES: usize = 16 << 10;
const REACH_LINES: usize = 3;
/// Only its `kind` shows that an object's data is secret, and the API server stores no larger object.
const LARGEST_OBJECT: usize = 2 << 20;
/// A longer line is split.
const LONGEST_LINE: usize = 32 << 20;
const LONGEST_PREFIX: usize = 400;

static KEY_OPENING: LazyLock<FinderRev<'static>> = LazyLock::new(|| FinderRev::new("-----BEGIN"));

/// Some lines of a text, with those before and after them.
pub struct Block<'b> {
    pub bytes: &'b [u8],
    /// The lines that no other block has as its own.
    pub own: Range<usize>,
    /// The number of the line at the start of `bytes`.
    pub first_line: u64,
    /// The `kind` of the Secrets or ConfigMaps that the file's path says it holds, which need not say so themselves.
    kind: Option<&'static str>,
}

/// Calls `each` until it returns false. A block has at least `context` lines around its own, where the text has.
pub fn blocks(
    reader: &mut dyn Read,
    origin: &Origin,
    context: usize,
    buffer: &mut Vec<u8>,
    mut each: impl FnMut(&Block<'_>) -> bool,
) {
    let is_log = matches!(origin.role, Role::Log(_));
    let (size, margin) = if is_log { (LOG_BLOCK_BYTES, REACH_BYTES) } else { (4 * LARGEST_OBJECT, LARGEST_OBJECT) };
    let kind = match origin.kind {
        Some("Secret") => Some("kind: Secret"),
        Some("ConfigMap") => Some("kind: ConfigMap"),
        _ => None,
    };
    let (mut filled, mut start, mut first_line) = (0, 0, 1);
    loop {
        let wanted = filled + size.max(filled - start);
        filled = fill(reader, buffer, filled, wanted);
        let bytes = &buffer[..filled];
        let is_last = filled < wanted;
        let end = match if is_last { filled } else { back(bytes, filled, margin, context + REACH_LINES) } {
            end if end > start || is_last => end,
            _ if filled - start < LONGEST_LINE => continue,
            _ => memrchr(b'\n', &bytes[start..]).map_or(filled, |last| start + last + 1),
        };
        if !each(&Block { bytes, own: start..end, first_line, kind }) || is_last {
            return;
        }
        let kept = back(bytes, end, margin, context + REACH_LINES).max(end.saturating_sub(LONGEST_LINE));
        first_line += crate::cite::count_breaks(&bytes[..kept]) as u64;
        buffer.copy_within(kept..filled, 0);
        (filled, start) = (filled - kept, end - kept);
    }
}

/// The buffer is reused from file to file, and never cleared.
fn fill(reader: &mut dyn Read, buffer: &mut Vec<u8>, mut filled: usize, wanted: usize) -> usize {
    while filled < wanted {
        if filled == buffer.len() {
            buffer.resize((2 * filled).clamp(LOG_BLOCK_BYTES, wanted), 0);
        }
        let end = buffer.len().min(wanted);
        match reader.read(&mut buffer[filled..end]) {
            Ok(0) | Err(_) => break,
            Ok(count) => filled += count,
        }
    }
    filled
}

pub fn line_start(bytes: &[u8], at: usize) -> usize {
    memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1)
}

/// Past the line break.
pub fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |end| at + end + 1)
}

/// The start of a line that is at least so many bytes, and so many lines, before `at`.
pub fn back(bytes: &[u8], at: usize, length: usize, lines: usize) -> usize {
    let by_lines = memchr::memrchr_iter(b'\n', &bytes[..at]).nth(lines).map_or(0, |end| end + 1);
    by_lines.min(line_start(bytes, at.saturating_sub(length)))
}

/// The end of a line that is at least so many bytes, and so many lines, after `at`, which is the end of one.
pub fn forward(bytes: &[u8], at: usize, length: usize, lines: usize) -> usize {
    let by_lines = memchr_iter(b'\n', &bytes[at - 1..]).nth(lines).map_or(bytes.len(), |end| at + end);
    by_lines.max(line_end(bytes, (at - 1 + length).min(bytes.len())))
}

/// Calls `with` on a line's log prefix, if it has one.
pub fn prefix_of<T>(line: &[u8], with: impl FnOnce(&LogLine<'_>) -> T) -> Option<T> {
    let head = &line[..line.len().min(LONGEST_PREFIX)];
    let head = str::from_utf8(head).or_else(|error| str::from_utf8(&head[..error.valid_up_to()])).ok()?;
    prefix_at(head, 0).map(|prefix| with(&prefix))
}

/// Adds a range of lines that starts no earlier than the last.
pub fn add_range(ranges: &mut Vec<Range<usize>>, range: Range<usize>) {
    match ranges.last_mut() {
        Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
        _ => ranges.push(range),
    }
}

impl Block<'_> {
    /// Each line of its own, with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u64, Range<usize>)> {
        let next = |start: usize| (start < self.own.end).then(|| start..line_end(&self.bytes[..self.own.end], start));
        let first = self.first_line + crate::cite::count_breaks(&self.bytes[..self.own.start]) as u64;
        (first..).zip(std::iter::successors(next(self.own.start), move |line| next(line.end)))
    }

    /// Calls `each` on the lines in `ranges`, which are in order, with their numbers and masked.
    pub fn excerpts(&self, ranges: &[Range<usize>], masker: &mut Masker, mut each: impl FnMut(u64, &str)) {
        let (reaches, mut ranges) = (self.reaches(ranges), ranges.iter().peekable());
        let (mut parents, mut number, mut at, mut passed) = (Parents::default(), self.first_line, 0, 0);
        for reach in reaches {
            number += crate::cite::count_breaks(&self.bytes[at..reach.start]) as u64;
            at = reach.start;
            self.pass_parents(&mut parents, std::mem::replace(&mut passed, at)..at);
            let above: Vec<_> = self.kind.into_iter().chain(parents.lines()).collect();
            let mut text: String = above.iter().flat_map(|line| [line, "\n"]).collect();
            push_plain(&mut text, &self.bytes[reach.clone()]);
            masker.all(&mut text);
            for (raw, line) in lines_of(&self.bytes[reach]).zip(text.split('\n').skip(above.len())) {
                while ranges.next_if(|range| range.end <= at).is_some() {}
                if ranges.peek().is_some_and(|range| range.start < at + raw.len()) {
                    each(number, line.trim_end_matches('\r'));
                }
                (number, at) = (number + 1, at + raw.len());
            }
        }
    }

    /// The ranges, widened by the lines that can show them to hold a secret.
    fn reaches(&self, ranges: &[Range<usize>]) -> Vec<Range<usize>> {
        let kinds = LazyCell::new(|| kinds(self.bytes));
        let mut reaches: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            // A line with a level of its own opens an entry, so it is not inside a secret of several lines.
            let mut lines = lines_of(&self.bytes[range.clone()]);
            let stands_alone = lines.all(|line| prefix_of(line, |prefix| prefix.level.is_some()) == Some(true));
            let mut reach = range.clone();
            if !stands_alone {
                reach = back(self.bytes, range.start, 0, REACH_LINES)..forward(self.bytes, range.end, 0, REACH_LINES);
                // A table's titles tell what its cells are.
                let is_row =
                    |start: usize| self.bytes[start..].starts_with(b"|") || self.bytes[start..].starts_with(b"+-");
                while reach.start > 0 && range.start - reach.start < REACH_BYTES && is_row(reach.start) {
                    reach.start = line_start(self.bytes, reach.start - 1);
                }
                // An object's kind stands after its data, or before it with perhaps its owner's kind between.
                let next = kinds.partition_point(|(start, _)| *start < range.start);
                let near = &kinds[next.saturating_sub(2)..kinds.len().min(next + 1)];
                for &(start, _) in near.iter().filter(|(_, is_secret)| *is_secret) {
                    reach = reach.start.min(line_start(self.bytes, start))..reach.end.max(line_end(self.bytes, start));
                }
            }
            let before = range
                .start
                .saturating_sub(REACH_BYTES)
                .max(reaches.last().map_or(0, |last| last.start))
                .min(range.start);
            if let Some(opening) = KEY_OPENING.rfind(&self.bytes[before..range.start]) {
                reach.start = reach.start.min(line_start(self.bytes, before + opening));
            }
            while let Some(last) = reaches.pop_if(|last| last.end >= reach.start) {
                reach = last.start.min(reach.start)..last.end.max(reach.end);
            }
            reaches.push(reach);
        }
        reaches
    }

    /// Takes the lines of `range` that the next can stand under: going up, each less indented than the one below.
    fn pass_parents(&self, parents: &mut Parents, range: Range<usize>) {
        let (mut depth, mut above) = (usize::MAX, Vec::new());
        let bytes = &self.bytes[range];
        let starts = memchr::memrchr_iter(b'\n', bytes).map(|end| end + 1).chain([0]);
        let lines = starts.scan(bytes.len(), |end, start| Some(&bytes[start..std::mem::replace(end, start)]));
        for line in lines.filter(|line| !line.trim_ascii().is_empty()) {
            let rest = line.trim_ascii_start();
            let own = line.len() - rest.len() + usize::from(rest.starts_with(b"- "));
            if own < depth {
                depth = own;
                above.push(&line[..line.len().min(Parents::BYTES)]);
            }
            if depth == 0 {
                break;
            }
        }
        above.into_iter().rev().for_each(|line| parents.pass(&String::from_utf8_lossy(line)));
    }
}

/// Each with its line break.
fn lines_of(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || bytes.split_off(..line_end(bytes, 0)).filter(|line| !line.is_empty()))
}

/// Where each `kind` key stands, in YAML or JSON, and whether it says `Secret`.
fn kinds(bytes: &[u8]) -> Vec<(usize, bool)> {
    let unquoted = |rest: &[u8]| rest.iter().take(3).take_while(|byte| b" \\\"".contains(byte)).count();
    let kind = |start: usize| {
        let rest = &bytes[start + "kind".len()..];
        let value = rest[unquoted(rest)..].strip_prefix(b":")?;
        Some((start, value[unquoted(value)..].starts_with(b"Secret")))
    };
    memchr::memmem::find_iter(bytes, "kind").filter_map(kind).collect()
}

/// Without colours, which could hide a secret from the mask.
fn push_plain(text: &mut String, bytes: &[u8]) {
    let decoded = encoding_rs::UTF_8.decode_without_bom_handling(bytes).0;
    if decoded.contains('\u{1b}') {
        decoded.split('\n').for_each(|line| text.extend(anstream::adapter::strip_str(line).chain(["\n"])));
    } else {
        *text += &decoded;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Run;

    #[test]
    fn every_line_is_in_one_block_under_its_number() {
        let line =
            |number: u64| format!("{number} {}", "x".repeat(if number.is_multiple_of(9000) { 700_000 } else { 30 }));
        let text = (1..=30_000).map(line).collect::<Vec<_>>().join("\n");
        let (origin, mut seen) = (Origin { role: Role::Log(Run::Current), ..Origin::default() }, 0);
        blocks(&mut text.as_bytes(), &origin, 2, &mut Vec::new(), |block| {
            assert_eq!(block.lines().next().unwrap().0, seen + 1);
            block.excerpts(std::slice::from_ref(&block.own), &mut Masker::new(false, false), |number, text| {
                seen += 1;
                assert!(number == seen && text == line(seen));
            });
            true
        });
        assert_eq!(seen, 30_000);
    }
}
