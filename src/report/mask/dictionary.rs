//! Replaces known strings where they stand as whole words.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::words::{Word, escape_length};
use crate::parse::scan::ByteSet;

/// Unlike an automaton, it costs nothing to add to between two uses.
pub struct Dictionary<T = String> {
    entries: FxHashMap<String, T>,
    lengths_by_first_word: FxHashMap<String, BTreeSet<usize>>,
    /// For each first byte, a bit for each length of a first word. It spares most words the look-up.
    openings: [u32; 256],
}

impl<T> Default for Dictionary<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), lengths_by_first_word: FxHashMap::default(), openings: [0; 256] }
    }
}

impl<T> Dictionary<T> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn entry(&self, original: &str) -> Option<&T> {
        self.entries.get(original)
    }

    pub fn insert(&mut self, original: &str, entry: T) {
        if !original.is_empty() && self.entries.insert(original.to_owned(), entry).is_none() {
            let first = first_word(original);
            self.openings[usize::from(original.as_bytes()[0])] |= length_bit(first);
            self.lengths_by_first_word.entry(first.to_owned()).or_default().insert(original.len());
        }
    }

    /// `replacement` sees each known string among its surroundings, the longest first, and may leave it.
    pub fn replace_with<'d>(&'d self, text: &mut String, replacement: impl Fn(Word<'_>, &'d T) -> Option<&'d str>) {
        let (mut out, mut copied, mut at) = (String::new(), 0, 0);
        while at < text.len() {
            let first = first_word(&text[at..]);
            let may_be_known = self.openings[usize::from(first.as_bytes()[0])] & length_bit(first) != 0;
            let lengths = if may_be_known { self.lengths_by_first_word.get(first) } else { None };
            let replace = |&length: &usize| {
                let (head, tail) = text[at..].split_at_checked(length)?;
                let splits_a_word = head.ends_with(is_letter) && tail.starts_with(is_letter);
                let entry = self.entries.get(head).filter(|_| !splits_a_word)?;
                Some((length, replacement(Word::within(text, at, length), entry)?))
            };
            if let Some((length, replacement)) = lengths.and_then(|lengths| lengths.iter().rev().find_map(replace)) {
                out.extend([&text[copied..at], replacement]);
                at += length;
                copied = at;
            } else {
                at += escape_length(&text.as_bytes()[at..]).unwrap_or(first.len());
            }
        }
        if copied > 0 {
            *text = out + &text[copied..];
        }
    }
}

impl Dictionary {
    pub fn get(&self, original: &str) -> Option<&str> {
        self.entry(original).map(String::as_str)
    }

    /// The first replacement given for a string stays.
    pub fn add(&mut self, original: &str, replacement: &str) {
        if self.get(original).is_none() {
            self.insert(original, replacement.to_owned());
        }
    }

    pub fn replace(&self, text: &mut String) {
        self.replace_with(text, |_, replacement| Some(replacement));
    }
}

fn is_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
}

fn length_bit(word: &str) -> u32 {
    1 << (word.len() % 32)
}

/// A run of letters and digits, or else one character.
#[inline]
fn first_word(text: &str) -> &str {
    &text[..text.ceil_char_boundary(ByteSet::ALPHANUMERIC.run(text.as_bytes()).max(1))]
}
