//! A name and a value under keys of their own, as a container's variable is written.

use std::ops::Range;

use super::assignments::{Assignment, JUDGED};
use super::names::Telling;
use super::{Places, settings};
use crate::report::mask::words::{Word, head, run, tail};

/// How many other keys may stand between the two.
const MOST_KEYS_BETWEEN: usize = 4;

pub fn secret(word: Word<'_>) -> Option<Range<usize>> {
    if let Some((name, value)) = elements(word) {
        return Telling::of(name)?.fits(value).then(|| word.place_of(value));
    }
    let (name, value) = pair(word, true)?;
    // A toleration and a selector have a `key` and a `value` too.
    value.secret(Telling::of(name).filter(|_| is_name(word.text) || !name.contains('/'))?)
}

/// Hides the value unless it is plainly harmless.
pub fn setting(word: Word<'_>, places: &mut Places) {
    if let Some((name, value)) = pair(word, false).filter(|(_, value)| !value.opens_block()) {
        let value = &value.rest[..value.length(head(value.rest, 8192))];
        places.extend(settings::hidden(name, value).into_iter().map(|part| word.place_of(part)));
    }
}

fn is_name(key: &str) -> bool {
    matches!(key, "name" | "Name" | "Property")
}

fn is_key(key: &str) -> bool {
    matches!(key, "key" | "Key" | "ParameterKey")
}

fn is_value(key: &str) -> bool {
    matches!(key, "value" | "Value" | ".value" | "ParameterValue")
}

fn pair(word: Word<'_>, takes_keys: bool) -> Option<(&str, Assignment<'_>)> {
    // Helm's `env[0].name=…`.
    let is_set = word.after.starts_with('=');
    let names = |key: &str| is_name(key) || takes_keys && is_key(key) || is_set && key == ".name";
    let (naming, value) = if names(word.text) {
        (word, later_keys(word).take_while(|key| !names(key.text)).find(|key| is_value(key.text))?)
    } else if is_value(word.text) && word.before.trim_end_matches(' ').ends_with("\n+") {
        // In a diff, the old value stands between the name and the new one.
        let above = tail(word.before, 2 * JUDGED);
        (word.at(word.start() - above.len() + above.rfind(" name:")? + 1, "name".len()), word)
    } else if is_value(word.text) && opens_entry(word) {
        (later_keys(word).take_while(|key| !is_value(key.text)).find(|key| names(key.text))?, word)
    } else {
        return None;
    };
    let name = head(Assignment::field(naming)?.rest, JUDGED);
    Some((run(name, |letter| letter.is_ascii_alphanumeric() || "_.-/".contains(letter)), Assignment::field(value)?))
}

fn opens_entry(word: Word<'_>) -> bool {
    word.before.ends_with("- ") || word.before.trim_end_matches(['"', '\'', '\\']).trim_end().ends_with('{')
}

/// The keys that follow this one in its entry.
fn later_keys(word: Word<'_>) -> impl Iterator<Item = Word<'_>> {
    let next = move |key: &Word<'_>| {
        let value = Assignment::field(*key)?.rest;
        let mut rest = head(value, 2 * JUDGED);
        loop {
            let near = Word::next(rest, 0)?;
            if near.before.contains(['}', '{', '>']) && !near.before.ends_with("> ") || near.text == "-" {
                return None;
            }
            let start = word.place_of(near.text).start;
            let found = word.at(start, near.text.len());
            let is_apart = !found.before.ends_with(['/', ':', '=', '@']) && start > word.offset_of(value);
            if is_apart && Assignment::field(found).is_some() {
                // A key that stands further out belongs to something else.
                let is_outside = found.indent().zip(word.indent()).is_some_and(|(its, own)| its < own);
                return (!is_outside).then_some(found);
            }
            rest = near.after;
        }
    };
    std::iter::successors(Some(word), next).skip(1).take(MOST_KEYS_BETWEEN + 1)
}

/// XML's `<name>…</name><value>…</value>`.
fn elements(word: Word<'_>) -> Option<(&str, &str)> {
    if !(is_name(word.text) || is_key(word.text)) || !word.before.ends_with('<') {
        return None;
    }
    let (name, rest) = head(word.after.strip_prefix('>')?, 2 * JUDGED).split_once("</")?;
    let value = rest.split_once('>')?.1.trim_start().strip_prefix("<value>")?;
    Some((name, run(value, |letter| letter != '<')))
}
