//! A password that is known by the user's name before it, or by being written as people write passwords.

use std::ops::Range;

use super::Places;
use super::names::{Telling, split};
use super::phrases::{is_unusual, terms};
use super::values::{has_letters_and_digits, is_placeholder, is_technical};
use crate::parse::scan::ByteSet;
use crate::report::mask::lists::{List, MESSAGES, Words};
use crate::report::mask::words::{Word, first_line, head, run, tail};

static LOGINS: List = List::new(|| Words::under("[logins]", MESSAGES));
static CALLS: List = List::new(|| Words::under("[calls]", MESSAGES));

/// How many words after `log in` the account may stand.
const REACH: usize = 10;
const SHORTEST: usize = 6;

pub fn find(word: Word<'_>, places: &mut Places) {
    let found = match word.after.as_bytes() {
        [b'(', ..] | [b'=', b'(', ..] => in_call(word),
        [b' ' | b':', ..] if LOGINS.has(word.text) => in_sentence(word).into_iter().collect(),
        [b' ', b'a', b's', b' ', ..] => named_after(word).into_iter().collect(),
        [b'"', b' ', b'"', ..] => in_user_list(word).into_iter().collect(),
        _ => return,
    };
    places.extend(found.into_iter().filter(|value| !is_placeholder(value)).map(|value| word.place_of(value)));
}

/// Letters and digits, and no name of a host, a file or an object.
pub fn is_weak(word: &str) -> bool {
    let is_name =
        word.contains(['-', '.']) && !word.contains(char::is_uppercase) || word.contains(['/', ':', '=', ' ']);
    word.len() >= SHORTEST && has_letters_and_digits(word) && !is_name && !is_technical(word)
}

/// `credentials admin/…`, `log in with admin / …` and `log in as admin with …`.
fn in_sentence(word: Word<'_>) -> Option<&str> {
    let is_verb = matches!(word.text.to_ascii_lowercase().as_str(), "log" | "logged" | "logging" | "sign" | "signed");
    if is_verb && !word.after.starts_with(" in") && !word.after.starts_with(" on ") {
        return None;
    }
    let mut previous = "";
    for (index, term) in terms(first_line(word.after, 200)).take(REACH).enumerate() {
        let before = std::mem::replace(&mut previous, term.text);
        let pair = term.text.split_once(['/', ':']).filter(|(user, _)| is_user(user));
        match pair.map(|(_, password)| password).or((before == "/").then_some(term.text)) {
            Some(password) if is_weak(password) || index < 3 && !is_verb && is_unusual(password, "") => {
                return Some(password);
            }
            None if is_verb && matches!(before, "with" | "using") && is_weak(term.text) => return Some(term.text),
            _ if term.ends_clause => break,
            _ => {}
        }
    }
    None
}

/// `… as the root password`.
fn named_after(word: Word<'_>) -> Option<&str> {
    let mut after = terms(first_line(word.after, 60)).take(4);
    (is_weak(word.text) && after.any(|term| Telling::of(term.text) == Some(Telling::Password))).then_some(word.text)
}

fn is_user(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.@".contains(&byte))
        && !word.starts_with("sha")
}

/// `connect("db", "app", "…")` and `define('DB_PASSWORD', '…')`, in a line of source or a stack trace.
fn in_call(word: Word<'_>) -> Vec<&str> {
    let mut rest = &head(word.after.trim_start_matches('='), 400)[1..];
    let next = || {
        let opened = rest.trim_start_matches([' ', '\\']);
        let quote = opened.chars().next().filter(|first| "\"'".contains(*first))?;
        let (inside, after) = opened[1..].split_once(quote)?;
        rest = after.trim_start_matches(' ').strip_prefix(',').unwrap_or_default();
        Some(inside.trim_end_matches('\\'))
    };
    let arguments: Vec<_> = std::iter::from_fn(next).collect();
    let logs_in = || split(word.text).into_iter().any(|part| CALLS.has(part)) || word.before.ends_with("PDO->");
    let is_secret = |&(at, pair): &(usize, &[&str])| match Telling::of(pair[0]) {
        Some(name) => at == 0 && name.fits(pair[1]) && Telling::of(pair[1]).is_none_or(|_| is_weak(pair[1])),
        None => {
            is_user(pair[0])
                && (is_weak(pair[1]) || at + 2 == arguments.len() && !pair[1].contains([' ', '/', ':']))
                && logs_in()
        }
    };
    arguments.windows(2).enumerate().filter(is_secret).map(|(_, pair)| pair[1]).collect()
}

/// PgBouncer's `"user" "password"`.
fn in_user_list(word: Word<'_>) -> Option<&str> {
    let (password, after) = head(&word.after[3..], 300).split_once('"')?;
    let starts_line = tail(word.before, 80).strip_suffix('"')?.rsplit('\n').next()?.trim().is_empty();
    (starts_line && (after.is_empty() || after.starts_with(['\n', '\r']))).then_some(password)
}

/// `Summer2024!` and `Admin@123`. Java's `Pool@5f3a9c1` and `Main$1` are not.
pub fn with_signs(word: Word<'_>) -> Option<Range<usize>> {
    const PARTS: ByteSet = ByteSet::ALPHANUMERIC.and(b"!#@$%^&*_");
    if !word.after.starts_with(['!', '#', '@', '$', '*', '^'])
        || !word.text.starts_with(|first: char| first.is_ascii_uppercase())
    {
        return None;
    }
    let (whole, after) = word.onward().split_at(PARTS.run(head(word.onward(), 33).as_bytes()));
    let is_apart = (word.before.is_empty() || word.before.ends_with([' ', '\n', '\t', '"', '\'', '`', '|', '=', '(']))
        && run(after, |letter| !letter.is_whitespace() && !"\"'`|\\".contains(letter)).len() <= 1;
    let is_java =
        whole.rsplit_once('@').is_some_and(|(_, hash)| hash.len() >= 6 && u32::from_str_radix(hash, 16).is_ok())
            || !whole.contains(['!', '#', '@', '*', '^']);
    let digits = whole.bytes().filter(u8::is_ascii_digit).count();
    let is_mixed = whole.contains(char::is_lowercase) && digits > usize::from(!whole.contains(['!', '@']));
    ((8..=32).contains(&whole.len()) && is_apart && is_mixed && !is_java).then(|| word.place_of(whole))
}
