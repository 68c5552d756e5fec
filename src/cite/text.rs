//! The text of one file as the parsers see it, with the way back to the original positions.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use rustc_hash::FxBuildHasher;

use super::lines::LineIndex;
use super::source_map::{BREAK, Position, SourceMap, WRAP};
use super::{Quote, copy};

const LONGEST_QUOTE: usize = 16 * 1024;
/// Past this, columns are counted in bytes, so that a file on one line stays linear.
const LONGEST_COUNTED_COLUMN: usize = 4096;
/// A text remembers one quote for so many of its bytes.
const BYTES_FOR_A_RECENT_QUOTE: usize = 128;
const MOST_RECENT_QUOTES: usize = 16 * 1024;

/// A range of bytes in `Text::body`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The span of `part`, which must be a slice of `whole`.
    pub fn of(whole: &str, part: &str) -> Self {
        let start = (part.as_ptr() as usize).saturating_sub(whole.as_ptr() as usize);
        Self::new(start, start + part.len())
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn through(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// From `offset` to the end of its line, the original has `removed` more characters to the left.
#[derive(Debug, Clone, Copy)]
pub struct Shift {
    pub offset: u32,
    pub removed: u32,
}

/// The original has `written`, an HTML entity or a cut, for these bytes of the body.
#[derive(Debug, Clone)]
pub struct Escape {
    pub span: Span,
    pub written: EcoString,
}

/// By their hash. Replicas and events repeat the same words, which are then stored once.
#[derive(Debug, Default)]
pub struct RecentQuotes(Vec<EcoString>);

/// `body` is the original less its decoration (colour, quote marks, CI prefixes). It keeps every line break,
/// but for those that `layers` accounts for.
#[derive(Debug)]
pub struct Text<'a> {
    pub file: Arc<str>,
    pub body: Cow<'a, str>,
    /// What was taken off before the decoration, outermost first.
    pub layers: Vec<SourceMap>,
    /// Sorted by offset.
    pub shifts: Vec<Shift>,
    /// Sorted by offset.
    pub escapes: Vec<Escape>,
    /// Letters or digits went from between its lines, so a quote of several has cuts.
    pub has_cuts: bool,
    /// The file's lines before this part of it.
    pub lines_before: u32,
    /// The same for the columns of its first line.
    pub columns_before: u32,
    lines: OnceCell<LineIndex>,
    recent_quotes: RefCell<RecentQuotes>,
}

impl<'a> Text<'a> {
    pub fn new(file: Arc<str>, body: impl Into<Cow<'a, str>>) -> Self {
        Self {
            file,
            body: body.into(),
            layers: Vec::new(),
            has_cuts: false,
            lines_before: 0,
            columns_before: 0,
            shifts: Vec::new(),
            escapes: Vec::new(),
            lines: OnceCell::new(),
            recent_quotes: RefCell::default(),
        }
    }

    /// This text, as made from a file by these layers.
    pub fn source_map<'any>(self, layers: Vec<SourceMap>) -> Text<'any> {
        let has_cuts = self.has_cuts || layers.iter().any(|layer| layer.drops_markup);
        Text {
            layers,
            has_cuts,
            shifts: self.shifts,
            escapes: self.escapes,
            ..Text::new(self.file, self.body.into_owned())
        }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.body.get(span.range()).unwrap_or_default()
    }

    pub fn quote(&self, span: Span) -> Quote {
        let whole = self.slice(span);
        let start = span.start as usize + (whole.len() - whole.trim_start().len());
        let said = whole.trim();
        let (line, column) = self.position(start);
        let said = &said[..said.floor_char_boundary(LONGEST_QUOTE)];
        let text = match (self.layers.is_empty() && !self.has_cuts, self.escapes.is_empty()) {
            (true, true) => self.shared(said),
            (true, false) => self.with_escapes(start..start + said.len()).into(),
            (false, _) => self.with_breaks(start, said).into(),
        };
        Quote { file: self.file.clone(), line, column, text }
    }

    /// A part of the body with its escapes back, because a quote says what the file says.
    fn with_escapes(&self, range: Range<usize>) -> String {
        // A cut at either end is outside.
        let first = self.escapes.partition_point(|escape| escape.span.end as usize <= range.start);
        let (mut written, mut copied) = (String::new(), range.start);
        for escape in self.escapes[first..].iter().take_while(|escape| (escape.span.start as usize) < range.end) {
            written.extend([&self.body[copied..copied.max(escape.span.start as usize)], &escape.written]);
            copied = range.end.min(escape.span.end as usize);
        }
        written + &self.body[copied..range.end]
    }

    /// The same with a line feed for each that the file has, so that a quote's lines can be counted.
    fn with_breaks(&self, start: usize, said: &str) -> String {
        let line_at = |offset: usize| self.position(offset).0;
        let (mut written, mut line) = (String::new(), line_at(start));
        for (index, piece) in said.split('\n').enumerate() {
            let Range { start: mut from, end } = Span::of(&self.body, piece).range();
            let feeds = line_at(from).saturating_sub(line);
            written.extend((0..feeds).map(|_| '\n'));
            written.extend((index > 0 && (feeds == 0 || self.has_cuts)).then_some(char::from(BREAK)));
            line += feeds;
            let letters: Vec<_> = piece.char_indices().map(|(at, _)| from + at).collect();
            let mut later = letters.as_slice();
            while let [wrap, ref rest @ ..] = later[later.partition_point(|&at| line_at(at) <= line)..] {
                written += &self.with_escapes(from..wrap);
                written.extend((line..line_at(wrap)).map(|_| WRAP));
                (from, line, later) = (wrap, line_at(wrap), rest);
            }
            written += &self.with_escapes(from..end);
        }
        written
    }

    /// Lets the texts of one thread share their words.
    pub fn swap_recent_quotes(&self, other: &mut RecentQuotes) {
        std::mem::swap(&mut *self.recent_quotes.borrow_mut(), other);
    }

    /// These words, stored once if they were met lately.
    pub fn shared(&self, said: &str) -> EcoString {
        if let Some(short) = EcoString::try_inline(said) {
            return short;
        }
        let slots = (self.body.len() / BYTES_FOR_A_RECENT_QUOTE).next_power_of_two().min(MOST_RECENT_QUOTES);
        let recent = &mut self.recent_quotes.borrow_mut().0;
        let slots = slots.max(recent.len());
        recent.resize(slots, EcoString::new());
        let slot = &mut recent[FxBuildHasher.hash_one(said) as usize & (slots - 1)];
        if slot != said {
            *slot = copy(said);
        }
        slot.clone()
    }

    /// The line and column in the original file, both from 1.
    pub fn position(&self, offset: usize) -> Position {
        let bytes = self.body.as_bytes();
        let (index, line_start) = self.lines.get_or_init(|| LineIndex::new(bytes)).line_at(bytes, offset);
        let width = match self.body.get(line_start..offset) {
            Some(left) if left.len() <= LONGEST_COUNTED_COLUMN && !left.is_ascii() => left.chars().count(),
            _ => offset - line_start,
        };
        let shifts = &self.shifts[..self.shifts.partition_point(|shift| shift.offset as usize <= offset)];
        let removed =
            shifts.last().filter(|shift| shift.offset as usize >= line_start).map_or(0, |shift| shift.removed);
        let in_body = (index + 1, width as u32 + removed + 1);
        let (line, column) = self.layers.iter().rfold(in_body, |position, layer| layer.in_source(position));
        (line.saturating_add(self.lines_before), column.saturating_add(if line == 1 { self.columns_before } else { 0 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_points_past_removed_decoration() {
        let mut text = Text::new("t".into(), "one\n  twö three\nfour");
        text.shifts.push(Shift { offset: 4, removed: 2 });
        let quote = text.quote(Span::new(10, 16));
        assert_eq!((quote.line, quote.column, &*quote.text), (2, 9, "three"));
        assert_eq!(text.position(17), (3, 1));
    }
}
