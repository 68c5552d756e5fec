//! Small helpers for the sentences and commands of checks.

use super::framing::without_framing;
use crate::cite::{plain, shorten};
use crate::model::Key;
use crate::parse::error_chain;
use crate::rules::catalogue::shell_word;

/// `deployment/web -n shop`, safe to paste into a shell.
pub fn target(key: &Key) -> String {
    format!("{}{}", shell_word(&key.to_string()), in_namespace(key))
}

/// ` -n shop`, or nothing.
pub fn in_namespace(key: &Key) -> String {
    if key.namespace.is_empty() { String::new() } else { format!(" -n {}", shell_word(&key.namespace)) }
}

/// A message as it stands in a summary. A long chain of errors keeps its start and its innermost links.
pub fn gist(raw: &str) -> String {
    const LONGEST: usize = 280;
    const LONGEST_START: usize = 70;
    let text = without_framing(&shorten(&plain(raw), 16 * LONGEST));
    if text.len() <= LONGEST {
        return text;
    }
    let links = error_chain::links(&text);
    let start = shorten(links[0], LONGEST_START);
    let fitting =
        (1..links.len()).map(|first| links[first..].join(": ")).find(|end| start.len() + end.len() <= LONGEST);
    match fitting.filter(|end| end.len() > LONGEST_START) {
        Some(end) => format!("{}: … {end}", start.trim_end_matches('…')),
        None => whole_clauses(&text, LONGEST),
    }
}

/// Ends with a sentence or a clause, if one ends in the second half of the room.
fn whole_clauses(text: &str, most: usize) -> String {
    let head = &text[..text.floor_char_boundary(most)];
    let end = |marks: &[&str]| marks.iter().filter_map(|mark| head.rfind(mark)).max().filter(|&end| end > most / 2);
    match (end(&[". ", "., "]), end(&[": ", "; ", ", "])) {
        (Some(end), _) => head[..=end].to_owned(),
        (None, Some(end)) => format!("{}…", &head[..end]),
        (None, None) => shorten(text, most),
    }
}

/// Whether two names differ as a typo would, or by a word added at one end.
pub fn is_near_miss(left: &str, right: &str) -> bool {
    const LONGEST_NAME: usize = 253;
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    if left == right || short.len() < 3 || long.len() > LONGEST_NAME {
        return false;
    }
    let allowed = (short.len() / 5).clamp(1, 3);
    (short.len() >= 4 && (long.starts_with(short) || long.ends_with(short)))
        || (long.len() - short.len() <= allowed && strsim::damerau_levenshtein(left, right) <= allowed)
}
