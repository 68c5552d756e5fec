//! What a value looks like: a name, a placeholder, or something made up.

use base64::Engine;

use crate::report::mask::lists::{List, MESSAGES, TOKENS, Words};

/// The words that begin the rest of a message.
pub static OPENINGS: List = List::new(|| Words::under("[openings]", MESSAGES));

static ORDINARY: List = List::new(|| Words::under("[ordinary]", MESSAGES));
static ENDINGS: List = List::new(|| Words::under("[endings]", MESSAGES));
static TERMS: List = List::new(|| Words::under("[terms]", TOKENS));

const NO_VALUES: [&str; 20] = [
    "",
    "true",
    "false",
    "null",
    "nil",
    "none",
    "yes",
    "no",
    "on",
    "off",
    "~",
    "|",
    "…",
    "...",
    "redacted",
    "data+omitted",
    "unset",
    "empty",
    "undefined",
    "required",
];

/// Stands where a secret would: a switch, a reference, a path, a size, or someone else's mask.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['(', '{']) && !name.contains(":-")
            || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    NO_VALUES.iter().any(|word| value.eq_ignore_ascii_case(word))
        || ["<set", "<no", "<nil", "<unset", "[redacted", "***", "{{", "{}", "[]", "&Secret"]
            .iter()
            .any(|start| value.starts_with(start))
        || value.starts_with('<') && value.ends_with('>')
        || matches!(value, "{" | "[")
        || value.strip_suffix(" bytes").is_some_and(|size| size.parse::<u32>().is_ok())
        || is_variable
        || is_path(value)
        || is_qualified_name(value)
}

/// The key of a label, an annotation or a parameter, such as `csi.storage.k8s.io/fsType`.
fn is_qualified_name(value: &str) -> bool {
    value.split_once(".io/").is_some_and(|(domain, name)| {
        is_object_name(domain)
            && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
            && !is_scrambled(name)
    })
}

/// Base64 may start with a slash too.
fn is_path(value: &str) -> bool {
    let is_absolute = value.starts_with('/') || value.get(1..3) == Some(":\\");
    let is_deep = value.matches(['/', '\\']).count() >= 2 && !value.contains(['+', '=', '@']);
    let mut runs = value.split(|letter: char| !letter.is_ascii_alphanumeric());
    is_absolute && (is_object_name(&value.replace('_', "-")) || is_deep && !runs.any(is_scrambled))
}

pub fn has_letters_and_digits(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit()) && value.bytes().any(|byte| byte.is_ascii_alphabetic())
}

/// Letters and digits together, as in no word.
pub fn is_random(value: &str) -> bool {
    value.len() >= 8 && !value.contains(' ') && has_letters_and_digits(value)
}

/// A name that Kubernetes would accept and a person would choose, with or without its namespace.
pub fn is_object_name(value: &str) -> bool {
    value.split(['-', '.', '/']).all(|part| {
        part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
            && (part.len() < 12 || !is_random(part))
    }) && !is_uuid(value)
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// One word that is no dashed name, constant, number or word of a language.
pub fn looks_made_up(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let is_constant = value.contains('_') && !has(u8::is_ascii_lowercase);
    let is_name = value.contains(['-', '.', '/']) && is_object_name(value);
    let is_printed = value.starts_with('{') || value.starts_with("0x") && value.len() <= 18 || is_path(value);
    if value.len() < 6
        || is_printed
        || is_constant
        || is_name
        || value.contains(char::is_whitespace)
        || value.contains("://")
    {
        return false;
    }
    let has_signs = value.trim_end_matches('!').contains(['!', '#', '$', '^', '@']) || value.ends_with('!');
    let mut runs = value.split(|letter: char| !letter.is_ascii_alphanumeric());
    runs.any(|run| is_random(run) || is_scrambled(run))
        || has_letters_and_digits(value)
            && (has_signs || has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && value.len() >= 10)
        || value.ends_with('=') && value.len().is_multiple_of(4)
        || value.len() >= 8 && has(u8::is_ascii_uppercase) && is_encoded_text(value)
        || is_uuid(value)
}

/// A run of letters and digits that changes between capitals, small letters and digits more often than an identifier.
pub fn is_scrambled(run: &str) -> bool {
    let bytes = run.as_bytes();
    let has = |test: fn(&u8) -> bool| bytes.iter().any(test);
    // The seed of one-time codes is in base32.
    if bytes.len() >= 26
        && has(u8::is_ascii_digit)
        && bytes.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7'))
    {
        return true;
    }
    if bytes.len() < 10 || !has(u8::is_ascii_uppercase) || !has(u8::is_ascii_lowercase) {
        return false;
    }
    // `Tr0ub4dor` has five pieces, and `LoadKeyPair` three.
    let is_break = |before: &u8, byte: &u8| {
        before.is_ascii_digit() != byte.is_ascii_digit() || before.is_ascii_lowercase() && byte.is_ascii_uppercase()
    };
    let pieces = || bytes.chunk_by(|before, byte| !is_break(before, byte));
    let word_length = |piece: &[u8]| {
        let small = piece.iter().filter(|byte| byte.is_ascii_lowercase()).count();
        let word = &piece[piece.len().saturating_sub(small + 1)..];
        if word.len() >= 3 && word.iter().any(|byte| b"aeiouyAEIOU".contains(byte)) { word.len() } else { 0 }
    };
    let (count, in_words) = (pieces().count(), pieces().map(word_length).sum::<usize>());
    let is_choppy = count * 100 >= bytes.len() * if bytes.len() < 20 { 45 } else { 36 };
    let is_long_enough = has(u8::is_ascii_digit) || bytes.len() >= 16;
    is_long_enough
        && (is_choppy || count >= 4 && in_words * 2 < bytes.len() || bytes.len() >= 12 && is_encoded_text(run))
        && !is_technical(run)
}

pub fn is_technical(word: &str) -> bool {
    TERMS.iter().any(|term| word.contains(term))
}

/// A word that messages and commands use.
pub fn is_ordinary(word: &str) -> bool {
    let is_listed = |word: &str| ORDINARY.has(word) || OPENINGS.has(word);
    let singular = word.strip_suffix('s').unwrap_or(word);
    is_listed(word)
        || is_listed(singular)
        || word.strip_suffix("es").is_some_and(is_listed)
        || word.strip_suffix("ies").is_some_and(|stem| is_listed(&format!("{stem}y")))
        || word.len() <= 16
            && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
            && [word, singular].iter().any(|form| ENDINGS.has_ending_of(form))
}

/// Base64 of something printable.
pub fn is_encoded_text(value: &str) -> bool {
    let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(value.trim_end_matches('='));
    decoded.is_ok_and(|bytes| bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()))
}
