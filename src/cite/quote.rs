//! Words of the input, exactly as they stand there.

use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use memchr::{memchr2_iter, memrchr2_iter};

use super::{BREAK, CUT, Position, WRAP};

const MOST_LINES: usize = 12;
const MOST_BYTES: usize = 700;
const LEAD_IN: usize = 220;

/// Ordered by place, which makes every tie in the engine independent of the order of reading.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quote {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    /// Raw: with the line breaks and escapes of the source.
    pub text: EcoString,
}

/// The same as `EcoString::from`, which copies a long text byte by byte.
pub fn copy(text: &str) -> EcoString {
    let mut copy = EcoString::with_capacity(text.len());
    copy.push_str(text);
    copy
}

impl Quote {
    pub fn end_line(&self) -> u32 {
        self.line.saturating_add(super::count_breaks(self.text.as_bytes()) as u32)
    }

    pub fn position(&self) -> Position {
        (self.line, self.column)
    }

    /// The words on one line, without escapes.
    pub fn plain(&self) -> String {
        super::plain(&self.text)
    }

    /// The words on one line, as they are written, with `…` where the file has markup between them.
    pub fn spaced(&self) -> String {
        let unwrapped = self.text.contains(['\r', CUT]).then(|| self.text.as_str().replace(WRAP, "").replace(CUT, "…"));
        let mut spaced = String::with_capacity(self.text.len());
        for part in unwrapped.as_deref().unwrap_or(&self.text).split(char::from(BREAK)) {
            for (index, word) in part.split_whitespace().enumerate() {
                let gap = if spaced.is_empty() {
                    ""
                } else if index == 0 {
                    " … "
                } else {
                    " "
                };
                spaced.extend([gap, word]);
            }
        }
        spaced
    }

    /// Only the lines that `range` touches.
    pub fn lines_at(&self, range: Range<usize>) -> (Self, Range<usize>) {
        let text = &*self.text;
        let (from, to) = (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
        let bytes = text.as_bytes();
        let is_no_wrap = |&at: &usize| !bytes[..=at].ends_with(WRAP.as_bytes());
        let opening = memrchr2_iter(b'\n', BREAK, &bytes[..from]).find(is_no_wrap).map_or(0, |end| end + 1);
        let start = from - text[opening..from].trim_start().len();
        let end = memchr2_iter(b'\n', BREAK, &bytes[to..]).map(|end| to + end).find(is_no_wrap).unwrap_or(text.len());
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let lines = Self {
            file: self.file.clone(),
            line: self.line + text[..start].matches('\n').count() as u32,
            column: text[line_start..start].chars().count() as u32 + if line_start == 0 { self.column } else { 1 },
            text: copy(text[start..end].trim_end()),
        };
        (lines, from - start..to - start)
    }

    /// What stands between quote marks on the first line, from this byte on.
    pub fn quoted_at(&self, start: usize) -> Option<Self> {
        let (before, rest) = self.text.split_at_checked(start).filter(|(before, _)| !before.contains('\n'))?;
        let mark = before.chars().next_back().filter(|mark| matches!(mark, '"' | '`'))?;
        let column = self.column.saturating_add(before.chars().count() as u32);
        Some(Self { text: rest.split_once(mark)?.0.into(), column, ..self.clone() })
    }

    /// A quote short enough to print that keeps the start of `focus`, with `…` where it was cut.
    pub fn around(&self, focus: Range<usize>) -> Self {
        let text = &*self.text;
        if text.len() <= MOST_BYTES && (self.end_line() - self.line) < MOST_LINES as u32 {
            return self.clone();
        }
        let focus_start = text.floor_char_boundary(focus.start);
        let line_start = text[..focus_start].rfind('\n').map_or(0, |end| end + 1);
        let start = if focus_start - line_start <= LEAD_IN {
            line_start
        } else {
            let from = text.ceil_char_boundary(focus_start - LEAD_IN);
            text[from..focus_start].find(' ').map_or(focus_start, |gap| from + gap + 1)
        };
        let rest = &text[start..];
        let by_lines = rest.match_indices('\n').nth(MOST_LINES - 1).map_or(rest.len(), |(end, _)| end);
        let mut end = by_lines;
        if end > MOST_BYTES {
            end = rest.floor_char_boundary(MOST_BYTES);
            // Cutting between words never splits an escape.
            end = rest[..end].rfind([' ', '\n', '\\']).filter(|&gap| gap > focus_start - start).unwrap_or(end);
        }
        let lead = if start > line_start { "…" } else { "" };
        let tail = if end < by_lines { "…" } else { "" };
        let left = text[line_start..start].chars().count() as u32;
        Self {
            file: self.file.clone(),
            line: self.line + text[..start].matches('\n').count() as u32,
            column: left + if line_start == 0 { self.column } else { 1 },
            text: copy(&[lead, rest[..end].trim_end(), tail].concat()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_quote_is_cut_around_its_focus() {
        let text = format!("first\n{}needle {}", "hay ".repeat(200), "hay ".repeat(400));
        let focus = text.find("needle").unwrap();
        let cut = Quote { file: "t".into(), line: 7, column: 3, text: text.into() }.around(focus..focus + 6);
        assert_eq!((cut.line, cut.end_line()), (8, 8));
        assert!(cut.text.starts_with("…hay") && cut.text.ends_with("hay…") && cut.text.contains("needle"));
    }
}
