//! Text as a row of words, each with a view of its surroundings.

use std::ops::Range;

use crate::parse::scan::ByteSet;

const WORD_BYTES: ByteSet = ByteSet::ALPHANUMERIC.and(b"_.-");

/// A run of letters, digits, `_`, `.` and `-`.
#[derive(Clone, Copy)]
pub struct Word<'t> {
    whole: &'t str,
    pub before: &'t str,
    pub text: &'t str,
    pub after: &'t str,
}

impl<'t> Word<'t> {
    /// The first word that starts at or after `from`.
    #[inline]
    pub fn next(text: &'t str, from: usize) -> Option<Self> {
        let bytes = text.as_bytes();
        let mut start = from;
        while !WORD_BYTES.has(*bytes.get(start)?) {
            start += escape_length(&bytes[start..]).unwrap_or(1);
        }
        let end = start + WORD_BYTES.run(&bytes[start..]);
        Some(Self { whole: text, before: &text[..start], text: &text[start..end], after: &text[end..] })
    }

    pub fn all(whole: &'t str) -> impl Iterator<Item = Self> {
        std::iter::successors(Self::next(whole, 0), move |word| Self::next(whole, word.end()))
    }

    pub fn within(whole: &'t str, start: usize, length: usize) -> Self {
        let (before, onward) = whole.split_at(start);
        Self { whole, before, text: &onward[..length], after: &onward[length..] }
    }

    /// Another word of the same text.
    pub fn at(self, start: usize, length: usize) -> Self {
        Self::within(self.whole, start, length)
    }

    /// The text from the start of the word.
    pub fn onward(self) -> &'t str {
        &self.whole[self.start()..]
    }

    pub fn start(self) -> usize {
        self.before.len()
    }

    pub fn end(self) -> usize {
        self.before.len() + self.text.len()
    }

    /// Where `rest`, an end of the same text, starts.
    pub fn offset_of(self, rest: &str) -> usize {
        self.whole.len() - rest.len()
    }

    /// The place of `part`, a slice of the same text.
    pub fn place_of(self, part: &str) -> Range<usize> {
        crate::cite::Span::of(self.whole, part).range()
    }

    /// The word's column, if only indentation, a list's dash or quoting marks stand before it on its line.
    pub fn indent(self) -> Option<usize> {
        let left = self.before.strip_suffix("export ").unwrap_or(self.before).trim_end_matches([' ', '\t', '-', '>']);
        (left.is_empty() || left.ends_with('\n')).then(|| self.before.len() - left.len())
    }
}

/// The letter of an escaped line break belongs to no word, nor do the digits of a sign in JSON or in a URL.
#[inline]
pub fn escape_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'\\', b'n' | b'r' | b't', ..] => Some(2),
        [b'\\', b'u', b'0', b'0', b'2' | b'3', last, ..] if last.is_ascii_hexdigit() => Some(6),
        [b'%', b'2' | b'3', b'0'..=b'9' | b'A'..=b'F' | b'a' | b'f', ..] | [b'%', b'4', b'0', ..] => Some(3),
        _ => None,
    }
}

/// The start of `text` as far as `keep` holds.
pub fn run(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|letter| !keep(letter)).unwrap_or(text.len())]
}

/// At most `most` bytes. Looking no further keeps the time linear.
pub fn head(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

/// The same, and no more than one line.
pub fn first_line(text: &str, most: usize) -> &str {
    run(head(text, most), |letter| letter != '\n')
}

pub fn tail(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}
