//! Secrets in a sentence, a statement or a header: `the password is …`, `IDENTIFIED BY '…'`, `Bearer …`.

use std::ops::Range;

use super::accounts::is_weak;
use super::names::{PASSWORDS, Telling, split};
use super::values::{
    OPENINGS, has_letters_and_digits, is_object_name, is_ordinary, is_placeholder, is_random, looks_made_up,
};
use super::{Places, place_of};
use crate::parse::scan::ByteSet;
use crate::report::mask::lists::{List, MESSAGES, Words};
use crate::report::mask::words::{Word, first_line, run, tail};

static FILLERS: List = List::new(|| Words::under("[fillers]", MESSAGES));
static TRANSLATIONS: List = List::new(|| Words::under("[translations]", MESSAGES));

/// How many words may stand between `password` and something made up.
const REACH: usize = 6;

pub fn secret(word: Word<'_>) -> Option<Range<usize>> {
    if !word.after.starts_with([' ', '\t', '(', ']']) || word.text.starts_with('-') {
        return None;
    }
    let line = || first_line(word.after, 400);
    let next = || terms(line()).next().map(|term| term.text);
    let found = match word.text {
        "Bearer" | "bearer" | "Basic" | "Negotiate" | "NTLM" => {
            next().filter(|value| is_random(value) || looks_made_up(value))
        }
        "BY" | "by" if tail(word.before, 48).to_ascii_lowercase().contains("identified ") => terms(line())
            .next()
            .filter(|term| term.is_quoted || word.text == "BY" && term.text != "PASSWORD")
            .map(|term| term.text),
        "requirepass" | "masterauth" | "rootpw" | "bindpw" | "auth_pass" => next().filter(|value| !OPENINGS.has(value)),
        "AUTH" => terms(line()).take(2).map(|term| term.text).find(|value| looks_made_up(value)),
        "auth" if word.before.ends_with("stats ") => next().and_then(|account| Some(account.split_once(':')?.1)),
        _ if is_worth_a_look(word.text) || PASSWORDS.has(word.text) => after_name(word, line()),
        _ => None,
    };
    found.filter(|value| !is_placeholder(value)).map(|value| word.place_of(value))
}

/// Sentences use only these of the names.
fn is_worth_a_look(word: &str) -> bool {
    let (bytes, stems) = (word.as_bytes(), ["pass", "pw", "token", "key", "secret", "cred"]);
    const INITIALS: ByteSet = ByteSet::of(b"ptkscPTKSC");
    let starts_with = |at: usize, stem: &str| {
        bytes.get(at..at + stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem.as_bytes()))
    };
    (0..bytes.len()).any(|at| INITIALS.has(bytes[at]) && stems.iter().any(|stem| starts_with(at, stem)))
}

fn after_name<'t>(word: Word<'_>, line: &'t str) -> Option<&'t str> {
    // As in `license key` and `API key`.
    let in_two_words = || {
        let first = tail(word.before, 16).strip_suffix(' ')?.rsplit(' ').next()?;
        Telling::of(&format!("{first}{}", word.text)).filter(|name| *name == Telling::Password)
    };
    let name = Telling::of(word.text).filter(|_| !word.before.ends_with('/'))?;
    let name = if word.text.eq_ignore_ascii_case("key") && in_two_words().is_some() { Telling::Token } else { name };
    let is_short_form = matches!(word.text, "pwd" | "pw") && tail(word.before, 8).ends_with(' ');
    let is_password = name == Telling::Password && !word.text.contains('-') || is_short_form;
    if is_password && let Some(value) = directive(word, line).or_else(|| old_and_new(line)) {
        return Some(value);
    }
    let may_be_name = |value: &str| {
        name == Telling::Reference
            && !value.contains(|letter: char| letter.is_ascii_uppercase())
            && value.contains(|letter: char| letter > 'f')
    };
    let is_made_up = |value: &str| looks_made_up(value) && !is_object_name(value) && !may_be_name(value);
    let (mut previous, mut is_adjacent, mut is_of_someone) = ("", true, false);
    for term in terms(line).take(REACH) {
        let is_dashed_name = is_object_name(term.text) && term.text.contains(['-', '.', '/']);
        let is_word = OPENINGS.has(term.text) || term.text.ends_with("ed") || term.text.ends_with("ing");
        let is_named =
            ["user", "username", "role", "secret", "id"].iter().any(|noun| previous.eq_ignore_ascii_case(noun))
                || term.text.contains("ID:");
        let ends_line = line.trim_end().trim_end_matches('.').ends_with(term.text);
        // As in `the password for app is …`.
        let is_its_value = is_adjacent || is_of_someone && matches!(previous, "is" | "was" | "to");
        let is_secret = match () {
            _ if is_named || FILLERS.has(term.text) => false,
            _ if is_password && is_its_value && previous != "of" && is_unusual(term.text, previous) => true,
            _ if is_password && previous == "=" => term.is_quoted,
            _ if is_adjacent && is_password && !is_dashed_name => {
                let is_stated = previous == "is" || previous.is_empty() && tail(word.before, 48).contains("login ");
                term.is_quoted && Telling::of(term.text).is_none()
                    || term.text.len() >= 6 && has_letters_and_digits(term.text) && !term.text.contains([':', '='])
                    || is_made_up(term.text)
                    || is_stated && ends_line && !is_word && term.text.len() >= 6
            }
            _ if is_adjacent && name == Telling::Token => looks_made_up(term.text) || is_serial(term.text),
            _ => (is_adjacent || matches!(name, Telling::Password | Telling::Token)) && is_made_up(term.text),
        };
        if is_secret && !term.text.trim_end_matches('=').contains('=') {
            return Some(term.text);
        }
        if term.ends_clause {
            break;
        }
        is_of_someone |= is_adjacent && matches!(term.text, "for" | "of" | "on");
        (previous, is_adjacent) = (term.text, is_adjacent && (term.text.len() <= 1 || FILLERS.has(term.text)));
    }
    None
}

/// A line of a configuration file that has only a name and a value: `Proxy_Passwd …`.
fn directive<'t>(name: Word<'_>, line: &'t str) -> Option<&'t str> {
    let value = line.trim().trim_end_matches(';');
    let is_value = value.len() >= 6 && !value.contains([' ', '\t', ':', '=']) && !is_ordinary(value);
    (name.indent().is_some() && is_value).then(|| value.trim_matches(['"', '\'']))
}

/// `… from OLD to NEW`, as one.
fn old_and_new(line: &str) -> Option<&str> {
    let mut onward = terms(line).take(REACH + 3).skip_while(|term| term.text != "from").skip(1);
    let (old, to, new) = (onward.next()?.text, onward.next()?.text, onward.next()?.text);
    let is_password = |value: &str| is_weak(value) || looks_made_up(value) || is_unusual(value, "to");
    (to == "to" && is_password(old) && is_password(new))
        .then(|| &line[place_of(line, old).start..place_of(line, new).end])
}

/// A word that no message would have there, or after a verb a passphrase of several.
pub fn is_unusual(text: &str, previous: &str) -> bool {
    let is_letters = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_phrase = matches!(previous, "is" | "was" | "to") && text.matches('-').count() >= 2;
    let is_unusual = |word: &str| word.len() >= 6 && is_letters(word) && !is_ordinary(word);
    match () {
        _ if Telling::of(text).is_some_and(|name| name != Telling::Password || text.contains('_')) => false,
        _ if is_phrase => {
            text.split('-').all(is_letters) && text.split('-').filter(|word| is_ordinary(word)).count() < 2
        }
        // A reason such as `AuthenticationFailed`.
        _ => {
            is_letters(text)
                && text.len() >= 6
                && (split(text).len() > 1 && !split(text).into_iter().any(is_ordinary)
                    || split(text).into_iter().any(is_unusual))
        }
    }
}

/// After a word for `password` that is not ASCII.
pub fn translated(text: &str, places: &mut Places) {
    for (at, name) in TRANSLATIONS.iter().flat_map(|name| text.match_indices(name)) {
        let line = first_line(&text[at + name.len()..], 120);
        let is_assigned = line.trim_start().starts_with([':', '：', '=']);
        let words = line.split(|letter: char| !letter.is_ascii_graphic() || "\"'`".contains(letter));
        let words = words.map(|word| word.trim_matches([':', '=', ',', '.', ';'])).filter(|word| !word.is_empty());
        let is_secret =
            |&(index, word): &(usize, &str)| is_weak(word) || index == 0 && is_assigned && is_unusual(word, "");
        places.extend(words.take(3).enumerate().find(is_secret).map(|(_, word)| place_of(text, word)));
    }
}

/// `A1B2-C3D4-E5F6-G7H8`.
fn is_serial(value: &str) -> bool {
    let is_group =
        |group: &str| group.len() >= 4 && group.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    value.matches('-').count() >= 2 && value.split('-').all(is_group)
}

pub struct Term<'t> {
    pub text: &'t str,
    is_quoted: bool,
    pub ends_clause: bool,
}

/// The words of a line, and what stands between quotes as one.
pub fn terms(mut rest: &str) -> impl Iterator<Item = Term<'_>> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches([' ', '\t', '(', ']', '\\', ':']);
        let quote = rest.chars().next().filter(|first| "\"'`".contains(*first));
        if let Some((inside, after)) = quote.and_then(|quote| rest[1..].split_once(quote)) {
            rest = after;
            return Some(Term {
                text: inside.trim_end_matches('\\'),
                is_quoted: true,
                ends_clause: after.starts_with([',', ';', '.']),
            });
        }
        let whole = run(rest, |letter| !letter.is_whitespace());
        rest = &rest[whole.len()..];
        let text =
            run(whole, |letter| !"\"\\".contains(letter)).trim_end_matches([',', ';', '.', ':', ')', ']', '}', '\'']);
        (!whole.is_empty()).then(|| Term {
            text,
            is_quoted: false,
            ends_clause: whole.ends_with([',', ';', '.']) || whole.contains('"'),
        })
    })
}
