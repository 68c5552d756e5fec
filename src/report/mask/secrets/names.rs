//! Which names announce a secret.

use super::values::{is_object_name, is_placeholder, looks_made_up};
use crate::report::mask::lists::{List, NAMES, Words};
use crate::report::mask::words::tail;

pub static PASSWORDS: List = List::new(|| Words::under("[passwords]", NAMES));
static TOKENS: List = List::new(|| Words::under("[tokens]", NAMES));
static REFERENCES: List = List::new(|| Words::under("[references]", NAMES));
static VAGUE: List = List::new(|| Words::under("[vague]", NAMES));
static INNER: List = List::new(|| Words::under("[inner]", NAMES));
static ABOUT: List = List::new(|| Words::under("[about]", NAMES));
static HARMLESS: List = List::new(|| Words::under("[harmless]", NAMES));
static ENDINGS: List = List::new(|| {
    let lists = [&PASSWORDS, &TOKENS, &REFERENCES, &VAGUE];
    Words::of(lists.into_iter().flat_map(|list| list.iter()).chain(["token", "key"]).collect())
});

const LONGEST_NAME: usize = 80;

/// How much a name tells about its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Telling {
    /// Any value is a secret.
    Password,
    /// So is any value here, but messages use the word too: `failed to fetch token: timeout`.
    Token,
    /// The value may be the name of a Secret: `secret: db-creds`, `webhookSecret: hook-cert`.
    Reference,
    /// Only a value that looks made up is one: `STRIPE_KEY`, but not `SORT_KEY`.
    Vague,
    /// The same, and it may be a name as well: `key: tls2024`.
    Hint,
}

impl Telling {
    pub fn of(name: &str) -> Option<Self> {
        if !may_tell(name) {
            return None;
        }
        let words = split(name);
        let (last, earlier) = words.split_last()?;
        let mut joined = words.concat();
        joined.make_ascii_lowercase();
        let is_variable = name.contains('_') || !name.bytes().any(|byte| byte.is_ascii_lowercase());
        let names_a_secret = ["pullsecret", "tlssecret", "existingsecret"].iter().any(|end| joined.ends_with(end));
        if PASSWORDS.has_ending_of(&joined) {
            Some(Self::Password)
        } else if joined.ends_with("token")
            || TOKENS.has(last)
            || joined.ends_with("secret") && is_variable && !names_a_secret
        {
            Some(Self::Token)
        } else if REFERENCES.has_ending_of(&joined) {
            Some(if joined.ends_with("secrets") { Self::Hint } else { Self::Reference })
        } else if VAGUE.has(last) || joined.ends_with("key") && is_variable {
            Some(Self::Vague)
        } else if last.eq_ignore_ascii_case("key") {
            Some(Self::Hint)
        } else if ABOUT.has(last) {
            None
        } else {
            let inner = earlier.iter().rposition(|word| INNER.has(word))?;
            match Self::of(&earlier[..=inner].join("_")) {
                Some(Self::Password | Self::Token) if is_variable => Some(Self::Token),
                _ => Some(Self::Hint),
            }
        }
    }

    /// Whether `value`, known to be this name's value, is a secret.
    pub fn fits(self, value: &str) -> bool {
        !is_placeholder(value)
            && match self {
                Self::Password | Self::Token => true,
                Self::Reference => !is_object_name(value),
                Self::Vague if is_account(value) => true,
                Self::Vague => looks_made_up(value.split_once(' ').map_or(value, |(_scheme, rest)| rest)),
                Self::Hint => looks_made_up(value) && !is_object_name(value),
            }
    }
}

/// Turns most names away before they are split: each that tells has a listed word at its end, or an inner one.
fn may_tell(name: &str) -> bool {
    let (mut letters, mut count, mut start) = ([0; LONGEST_NAME], 0, 0);
    let bytes = tail(name, LONGEST_NAME).as_bytes();
    let mut has_inner = false;
    for (at, byte) in bytes.iter().enumerate().filter(|(_, byte)| byte.is_ascii_alphabetic()) {
        letters[count] = *byte;
        count += 1;
        let next = bytes.get(at + 1).copied().unwrap_or_default();
        if !next.is_ascii_alphabetic() || byte.is_ascii_lowercase() && next.is_ascii_uppercase() {
            has_inner |=
                count - start >= 2 && INNER.has(&name[name.len() - bytes.len()..][at + 1 - (count - start)..=at]);
            start = count;
        }
    }
    has_inner || count >= 2 && str::from_utf8(&letters[..count]).is_ok_and(|joined| ENDINGS.has_ending_of(joined))
}

/// `user:password`.
fn is_account(value: &str) -> bool {
    let is_part =
        |part: &str| part.starts_with(|first: char| first.is_ascii_alphabetic()) && !part.contains([' ', ':', '/']);
    value.split_once(':').is_some_and(|(user, password)| is_part(user) && is_part(password))
}

/// It names a host, a path, a size or the like.
pub fn is_harmless(name: &str) -> bool {
    split(name).last().is_some_and(|last| HARMLESS.has(last)) || is_of_a_project(name)
}

/// An annotation under a public prefix, such as `kubernetes.io/`.
pub fn is_of_a_project(name: &str) -> bool {
    name.split_once('/').is_some_and(|(prefix, _)| super::super::identities::is_public(prefix))
        && !name.ends_with("last-applied-configuration")
}

/// The words of `DB_PASSWORD_2`, `db.password` or `dbPassword`, without numbers.
pub fn split(name: &str) -> Vec<&str> {
    let mut words = Vec::with_capacity(4);
    for part in tail(name, LONGEST_NAME).split(|letter: char| !letter.is_ascii_alphabetic()) {
        let (bytes, mut start) = (part.as_bytes(), 0);
        for at in 1..=bytes.len() {
            if at == bytes.len() || bytes[at - 1].is_ascii_lowercase() && bytes[at].is_ascii_uppercase() {
                words.push(&part[start..at]);
                start = at;
            }
        }
    }
    words
}
