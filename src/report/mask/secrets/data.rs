//! The data of a Secret, whose `kind` may stand before it, after it or out of sight.

use std::cell::OnceCell;

use super::values::is_encoded_text;
use super::{Places, settings};
use crate::report::mask::words::{Word, head, run};

/// Whose `data` it is.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Owner {
    Unknown,
    ConfigMap,
    Secret,
}

/// The place of each `kind` in a text.
pub struct Kinds<'t> {
    text: &'t str,
    places: OnceCell<Vec<(usize, Owner)>>,
}

impl<'t> Kinds<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, places: OnceCell::new() }
    }

    /// Of the key at this place, if it holds data. kubectl prints `kind` after `data` and people write it before.
    pub fn owner(&self, key: &str, at: usize) -> Option<Owner> {
        match key {
            "stringData" => return Some(Owner::Secret),
            "data" | "binaryData" => {}
            _ => return None,
        }
        let places = self.places.get_or_init(|| {
            let kind = |(start, _): (usize, &str)| {
                let value =
                    head(&self.text[start + 3..], 32).trim_start_matches(['"', '\\']).strip_prefix([':', '='])?;
                let owner = match Word::next(value, 0)?.text {
                    "Secret" | "SecretList" => Owner::Secret,
                    "ConfigMap" => Owner::ConfigMap,
                    _ => Owner::Unknown,
                };
                Some((start, owner))
            };
            self.text.match_indices("ind").filter_map(kind).collect()
        });
        let next = places.partition_point(|&(start, _)| start < at);
        let neighbours = places[next.saturating_sub(1)..].iter().take(if next == 0 { 1 } else { 2 });
        Some(neighbours.fold(Owner::Unknown, |most, &(_, owner)| if owner > most { owner } else { most }))
    }
}

impl Owner {
    /// Programs log `data` too, and a sentence there is no secret.
    pub fn hidden<'v>(self, key: &str, value: &'v str) -> Vec<&'v str> {
        match self {
            Self::Secret => vec![value],
            Self::ConfigMap => settings::made_up_words(value),
            Self::Unknown if value.contains(' ') => settings::made_up_words(value),
            Self::Unknown if is_encoded_text(value) => vec![value],
            Self::Unknown => settings::hidden(key, value),
        }
    }
}

/// `"data": {"key": "value", …}` or Go's `data:map[key:value …]`. Returns where it ends.
pub fn flow(word: Word<'_>, kinds: &Kinds<'_>, places: &mut Places) -> usize {
    if !word.text.ends_with("ata") {
        return 0;
    }
    let Some(body) = word.after.trim_start_matches(['"', '\\']).strip_prefix(':') else { return 0 };
    let Some(owner) = kinds.owner(word.text, word.start()) else { return 0 };
    let body = body.trim_start_matches(' ');
    let (mut rest, ends): (_, &[char]) = match (body.strip_prefix('{'), body.strip_prefix("map[")) {
        (Some(fields), _) => (fields, &[',', '}', '\n']),
        (_, Some(fields)) => (fields, &[' ', ']', '\n']),
        _ => return 0,
    };
    while let Some(colon) = rest.find([':', ends[1]]).filter(|&at| rest[at..].starts_with(':')) {
        let key = rest[..colon].trim_matches(|letter: char| letter.is_whitespace() || ",\\\"'".contains(letter));
        let after = &rest[colon + 1..];
        let value = after.trim_start_matches([' ', '\\']);
        let quote = value.chars().next().filter(|first| "\"'".contains(*first));
        let value = &value[quote.map_or(0, char::len_utf8)..];
        let inside = run(value, |letter| quote.map_or(!ends.contains(&letter), |quote| letter != quote));
        places.extend(owner.hidden(key, inside.trim_end_matches('\\')).into_iter().map(|part| word.place_of(part)));
        rest = &value[inside.len()..];
    }
    word.offset_of(rest)
}
