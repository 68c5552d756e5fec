//! Secrets that a line above announces: a label, a command that prints one, or the title of a column.

use super::Places;
use super::accounts::is_weak;
use super::names::Telling;
use super::values::{is_ordinary, is_placeholder, looks_made_up};
use crate::report::mask::lists::{List, MESSAGES, Words};
use crate::report::mask::words::{Word, head, tail};

static PRINTERS: List = List::new(|| Words::under("[printers]", MESSAGES));

const LONGEST_LINE: usize = 300;
const MOST_ROWS: usize = 50;

pub fn find(text: &str, places: &mut Places) {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes());
    for (start, end) in ends.scan(0, |start, end| Some((std::mem::replace(start, end + 1), end))) {
        let (line, below) = (text[start..end].trim(), &text[end + 1..]);
        if line.len() > LONGEST_LINE {
            continue;
        }
        let found = lone_word(below).filter(|word| is_label_of(line, word) || prints_secret(line));
        let found = found.into_iter().chain(in_column(line, below)).filter(|value| !is_placeholder(value));
        places.extend(found.map(|value| super::place_of(text, value)));
    }
}

/// What stands alone on the next line, past an empty one or a fence. Without a line break, a prompt runs into it.
fn lone_word(below: &str) -> Option<&str> {
    let is_frame = |line: &&str| line.is_empty() || line.starts_with("```") || matches!(*line, "{code}" | "{noformat}");
    let line = head(below, 2 * LONGEST_LINE).lines().map(str::trim).take(3).find(|line| !is_frame(line))?;
    let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_alone = rest.is_empty() || word.ends_with(['$', '%']) && word.len() > 6;
    (is_alone && word.len() >= 4 && !word.ends_with([':', ',', '{', '[']) && !word.starts_with(['-', '"', '#']))
        .then_some(word)
}

fn announces(name: &str) -> bool {
    matches!(Telling::of(name), Some(Telling::Password | Telling::Token))
}

/// `Password:` or `the API key is:`.
fn is_label_of(line: &str, value: &str) -> bool {
    let Some(label) = line.trim_end_matches('*').strip_suffix(':').or(line.strip_suffix(" is")) else { return false };
    let names: Vec<_> = Word::all(tail(label, 60)).filter_map(|word| Telling::of(word.text)).collect();
    let is_last =
        Word::all(tail(label, 60)).filter(|word| word.text != "is").last().is_some_and(|word| announces(word.text));
    is_last && !is_ordinary(value) && !value.contains('=')
        || !names.is_empty() && label.contains(' ') && (is_weak(value) || looks_made_up(value))
}

/// `kubectl get secret … | base64 -d`, `echo $DB_PASSWORD` and `cat /run/secrets/…`.
fn prints_secret(line: &str) -> bool {
    let names_secret = |word: Word<'_>| Telling::of(word.text).is_some_and(|name| name != Telling::Hint);
    let is_field = ["/namespace", ".metadata.", ".type}"].iter().any(|field| line.contains(field));
    ["base64", "whoami -t", "create token", "/secrets/", "rand -", "pwgen"].iter().any(|sign| line.contains(sign))
        && !is_field
        && !line.contains(": ")
        || Word::all(line).any(|word| PRINTERS.has(word.text)) && Word::all(line).any(names_secret) && !is_field
}

/// The cells under a title such as `Password`, or the one beside it.
fn in_column<'t>(line: &'t str, below: &'t str) -> Vec<&'t str> {
    let Some(separator) = ["|", "\t", ",", "  "].into_iter().find(|separator| line.contains(separator)) else {
        return Vec::new();
    };
    let cells = |line: &'t str| {
        let cells = line.trim().trim_matches('|').split(separator);
        let cells = cells.filter(move |cell| !cell.is_empty() || separator == ",");
        cells.map(|cell| cell.trim_matches([' ', '*', '`', '"']))
    };
    let is_title =
        |cell: &str| cell.len() <= 32 && cell.bytes().all(|byte| byte.is_ascii_alphabetic() || b" _-".contains(&byte));
    let Some(column) = cells(line).take_while(|cell| is_title(cell)).position(announces) else { return Vec::new() };
    let width = cells(line).count();
    if column == 0 && width == 2 && separator == "|" {
        return cells(line).skip(1).filter(|cell| !is_ordinary(cell)).collect();
    }
    if width < 2 || !cells(line).all(is_title) {
        return Vec::new();
    }
    let rows =
        below.lines().take(MOST_ROWS).filter(|row| !row.bytes().all(|byte| b"-+|: ".contains(&byte)) || row.is_empty());
    rows.take_while(|row| row.len() <= LONGEST_LINE && cells(row).count() == width)
        .filter_map(|row| cells(row).nth(column))
        .collect()
}
