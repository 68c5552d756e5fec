//! A secret that an error quotes: `invalid value "…" for flag -password`.

use std::ops::Range;

use super::names::{Telling, is_harmless};
use super::values::{is_object_name, is_placeholder, looks_made_up};
use crate::report::mask::lists::{List, MESSAGES, Words};
use crate::report::mask::words::{Word, first_line, head, tail};

static REFUSALS: List = List::new(|| Words::under("[refusals]", MESSAGES));

/// How far from the value its name may stand.
const REACH: usize = 80;

pub fn secret(word: Word<'_>) -> Option<Range<usize>> {
    if !REFUSALS.has(word.text) || !word.before.ends_with(' ') || word.indent().is_some() {
        return None;
    }
    let opened = word.after.strip_prefix(':').unwrap_or(word.after).strip_prefix(' ')?.trim_start_matches('\\');
    let quote = opened.chars().next().filter(|first| "\"'`".contains(*first))?;
    let (value, after) = first_line(&opened[1..], 512).split_once(quote)?;
    let value = value.trim_end_matches('\\');
    let before = tail(word.before, REACH).rsplit('\n').next()?;
    let names = || names(before).chain(names(head(after, REACH)));
    let is_name = Telling::of(value).is_some() && !looks_made_up(value) || value.starts_with('-');
    let is_announced = |name: &str| Telling::of(name).is_some_and(|telling| telling.fits(value));
    let is_made_up = || {
        // The API server quotes names and labels after `Invalid value:`.
        let is_refused = before.ends_with("invalid ") || before.ends_with("].value: Invalid ");
        is_refused && looks_made_up(value) && !is_object_name(value) && !names().any(is_harmless_option)
    };
    let is_secret = !is_name && !is_placeholder(value) && (names().any(is_announced) || is_made_up());
    is_secret.then(|| word.place_of(value))
}

/// The words that may name the value. `secret` and `token` alone are the subject of too many sentences.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |word: &Word<'_>| {
        let is_noun =
            ["secret", "secrets", "credentials", "token"].iter().any(|noun| word.text.eq_ignore_ascii_case(noun));
        !word.before.ends_with('/') && (!is_noun || word.before.ends_with("for ") || word.before.ends_with("field "))
    };
    Word::all(text).filter(is_name).map(|word| word.text)
}

fn is_harmless_option(name: &str) -> bool {
    (name.starts_with('-') || name.contains('_')) && is_harmless(name)
}
