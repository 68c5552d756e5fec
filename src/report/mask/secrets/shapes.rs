//! Secrets that are known by their own look.

use std::ops::Range;

use super::Places;
use super::values::{is_random, is_scrambled};
use crate::parse::scan::ByteSet;
use crate::report::mask::lists::{List, TOKENS, Words};
use crate::report::mask::words::{Word, head, run, tail};

static PREFIXES: List = List::new(|| Words::under("[prefixes]", TOKENS));
static HASHES: List = List::new(|| Words::under("[hashes]", TOKENS));

pub const SHORTEST_TOKEN: usize = 20;
const SHORTEST_BASE64: usize = 40;
const SHORTEST_IN_SMALL_LETTERS: usize = 36;
const SHORTEST_KEY_IN_HEX: usize = 32;

pub fn secret(word: Word<'_>) -> Option<Range<usize>> {
    match word.text {
        "-----BEGIN" => pem_body(word),
        "-----END" => pem_end(word),
        "Private-Lines" => putty_key(word),
        "sha256" if word.after.starts_with('~') => Some(run(&word.after[1..], is_token))
            .filter(|token| token.len() >= SHORTEST_TOKEN)
            .map(|token| word.place_of(token)),
        "SHA" | "SSHA" | "MD5" | "CRYPT" if word.before.ends_with('{') => {
            Some(word.place_of(run(word.after.strip_prefix('}')?, is_base64)))
        }
        _ if word.before.ends_with('$') && word.after.starts_with('$') && HASHES.has(word.text) => {
            let hash = run(&word.after[1..], |letter| is_token(letter) || "$,".contains(letter));
            (hash.len() >= 12).then(|| word.place_of(hash))
        }
        "SCRAM-SHA-256" if word.after.starts_with('$') => {
            Some(word.place_of(run(&word.after[1..], |letter| is_base64(letter) || "$:".contains(letter))))
        }
        // PostgreSQL's older hash.
        hash if hash.len() == 35 && hash.starts_with("md5") => Some(word.place_of(hash)),
        _ => token(word),
    }
}

/// SSH prints a public key's hash so, and the fix is to compare it.
pub fn end_of_fingerprint(word: Word<'_>) -> Option<usize> {
    const LENGTH: usize = 43;
    let hash = run(word.after.strip_prefix(':').filter(|_| word.text == "SHA256")?, is_base64);
    (hash.len() == LENGTH).then(|| word.place_of(hash).end)
}

/// The runs of a word that no person would write.
pub fn scrambled(word: Word<'_>, places: &mut Places) {
    let has_both_cases = || {
        let seen = |(upper, lower): (bool, bool), byte: u8| {
            (upper | byte.is_ascii_uppercase(), lower | byte.is_ascii_lowercase())
        };
        word.text.bytes().fold((false, false), seen) == (true, true)
    };
    if word.text.len() >= SHORTEST_IN_SMALL_LETTERS {
        places.extend(
            word.text.split(['-', '_', '.']).filter(|run| is_long_and_random(run)).map(|run| word.place_of(run)),
        );
    }
    if word.text.len() >= 10 && has_both_cases() && word.text.split(['-', '_', '.']).any(is_scrambled) {
        let dotted = word.text.split('.').filter(|part| part.split(['-', '_']).any(is_scrambled));
        places.extend(dotted.map(|part| word.place_of(part.trim_start_matches('-'))));
    }
}

/// Ids and digests of such a length are in hex, and names do not keep changing between letters and digits.
fn is_long_and_random(run: &str) -> bool {
    let changes = run.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    run.len() >= SHORTEST_IN_SMALL_LETTERS
        && changes.count() >= 6
        && run.bytes().filter(|byte| *byte > b'f').count() >= 10
}

pub fn is_base64(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '+' | '/' | '=')
}

fn is_token(letter: char) -> bool {
    is_base64(letter) || matches!(letter, '_' | '-' | '.')
}

fn token(word: Word<'_>) -> Option<Range<usize>> {
    let is_k3s = word.text.starts_with("K10") && word.after.starts_with("::");
    // Entra ID's client secrets.
    let is_azure = word.text.len() == 5 && word.text.ends_with('Q') && word.after.starts_with('~');
    let found = if is_k3s || is_azure || is_issued(word.text) || is_bootstrap_token(word.text) || is_lone_hex(word) {
        run(word.onward(), |letter| is_token(letter) || letter == '~' || is_k3s && letter == ':').trim_end_matches('.')
    } else if is_random_base64(word) {
        run(word.onward(), is_base64)
    } else {
        return None;
    };
    Some(word.place_of(found))
}

/// A pod may be called sk-something, and a variable secret_something.
fn is_issued(word: &str) -> bool {
    word.len() >= SHORTEST_TOKEN
        && PREFIXES.start_of(word).is_some_and(|prefix| {
            let has_capitals = word.contains(|letter: char| letter.is_ascii_uppercase());
            let is_body =
                |run: &str| run.len() >= 16 && (has_capitals || is_random(run)) || has_capitals && is_random(run);
            word[prefix..].split(['-', '_', '.']).any(is_body)
        })
}

/// kubeadm's six characters, a dot and sixteen more. An event's name has that shape too, but ends in hex.
fn is_bootstrap_token(word: &str) -> bool {
    let is_part = |part: &str| part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    word.len() == 23
        && word.split_once('.').is_some_and(|(id, secret)| {
            let is_hex = secret.bytes().all(|byte| byte.is_ascii_hexdigit());
            id.len() == 6 && is_part(id) && is_part(secret) && is_random(secret) && !is_hex
        })
}

/// A digest or an id has a label. On a line of its own, it may be a key, and it proves nothing.
fn is_lone_hex(word: Word<'_>) -> bool {
    let ends_line = |text: &str| text.is_empty() || text.starts_with(['\n', '\r']);
    word.text.len() >= SHORTEST_KEY_IN_HEX
        && word.text.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.indent().is_some()
        && ends_line(word.after.trim_start_matches(' '))
}

/// Names, paths and digests never mix capitals, small letters and digits so evenly.
fn is_random_base64(word: Word<'_>) -> bool {
    let is_short_word = word.text.len() < SHORTEST_BASE64 && !word.after.starts_with(['+', '/']);
    if is_short_word {
        return false;
    }
    const BASE64: ByteSet = ByteSet::ALPHANUMERIC.and(b"+/");
    let sample = &word.onward()[..BASE64.run(head(word.onward(), 64).as_bytes())];
    let count = |test: fn(&u8) -> bool| sample.bytes().filter(test).count();
    sample.len() >= SHORTEST_BASE64
        && count(u8::is_ascii_uppercase) * 4 >= sample.len()
        && count(u8::is_ascii_lowercase) * 5 >= sample.len()
        && (count(u8::is_ascii_digit) > 0 || count(u8::is_ascii_uppercase) * 3 >= sample.len())
}

/// Up to the END line, or in a block that was cut, as far as it looks like one.
fn pem_body(word: Word<'_>) -> Option<Range<usize>> {
    let body = &word.after[head(word.after, 64).find("-----")? + 5..];
    let block = run(body, |letter| is_base64(letter) || letter.is_whitespace() || letter == '\\');
    if body[block.len()..].starts_with("-----END") {
        return Some(word.place_of(block));
    }
    let lines = block.split_inclusive(char::is_whitespace);
    let length: usize = lines.take_while(|line| line.trim().is_empty() || line.len() > 16).map(str::len).sum();
    Some(word.place_of(&body[..length]))
}

/// The short last line of a block whose start is out of sight, past any prefix of the END line.
fn pem_end(word: Word<'_>) -> Option<Range<usize>> {
    let near = tail(word.before, 300);
    let body = near.rsplit_once('\n').map_or(near, |(lines, _)| lines).trim_end();
    Some(word.place_of(&body[body.trim_end_matches(is_base64).len()..]))
}

/// PuTTY says how many lines its key has.
fn putty_key(word: Word<'_>) -> Option<Range<usize>> {
    let count = word.after.strip_prefix(": ")?;
    let body = count.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let block = run(body, |letter| is_base64(letter) || letter.is_whitespace() || letter == '\\');
    Some(word.place_of(block.strip_suffix("Private").unwrap_or(block)))
}
