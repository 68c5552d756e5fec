//! Tells, without parsing, where a log runs and where other output starts.

use memchr::{memchr, memchr_iter, memmem, memrchr};

use crate::ingest::as_text;
use crate::parse::log::prefix_at;

const LINES_SNIFFED: usize = 60;
/// A log that has run for so many bytes is a long one.
const LONG_LOG_BYTES: usize = 128 << 10;
const LONGEST_PREFIX: usize = 400;

/// These are read whole, or cut only between the items of a list.
#[rustfmt::skip]
const DOCUMENTS: &[&str] = &[
    "{\n", "{\r", "[\n", "[\r", "{\"apiVersion\"", "{\"kind\"", "{\"items\"", "{\"metadata\"", "---\n", "---\r",
    "apiVersion: ", "items:", "NAME ", "NAMESPACE ", "LAST SEEN ", "Events:",
];
const RECORDS: &[&str] =
    &["Name: ", "Name:\t", "==== START ", "==> ", "* ==> ", "```", "$ ", "# ", "% ", "oc ", "PS ", "❯ ", "➜ "];

/// The start of the first line that is likely to open something other than a log.
pub fn next_output(lines: &[u8]) -> Option<usize> {
    let first = line_starts(lines).find(|&start| opens_output(&lines[start..]));
    let lines = &lines[..first.unwrap_or(lines.len())];
    let line_start = |at| memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1);
    let typed = memmem::find_iter(lines, "kubectl ").map(line_start).find(|&start| !is_stamped(&lines[start..]));
    let dumped = memmem::find(lines, b" logs for container ").map(line_start);
    [first, typed, dumped].into_iter().flatten().min()
}

/// Whether the head of a file shows a log, and nothing else.
pub fn is_only_log(head: &[u8]) -> bool {
    prefix_at(&as_text(first_line(head.trim_ascii_start())), 0).is_some()
        && is_mostly_stamped(head)
        && next_output(head).is_none()
}

/// The end of the last whole line, if the text ends deep within a log.
pub fn within_log(text: &[u8]) -> Option<usize> {
    let end = memrchr(b'\n', text)? + 1;
    let start = memrchr(b'\n', &text[..end.checked_sub(LONG_LOG_BYTES)?]).map_or(0, |end| end + 1);
    let is_asked_for = || {
        let heading = last_output(&text[..start]).map(|at| first_line(&text[at..]));
        heading.is_some_and(|line| [" logs ", "==> "].iter().any(|sign| memmem::find(line, sign.as_bytes()).is_some()))
    };
    (next_output(&text[start..end]).is_none() && (is_mostly_stamped(&text[start..end]) || is_asked_for()))
        .then_some(end)
}

/// The last place at which the text can be cut without cutting a document, a table or a description.
pub fn between_records(text: &[u8]) -> Option<usize> {
    let end = memrchr(b'\n', text)? + 1;
    let starts = memchr::memrchr_iter(b'\n', &text[..end - 1]).map(|end| end + 1);
    // These stand within a description or a document.
    let is_inner =
        |line: &[u8]| ["Events:", "apiVersion: ", "items:", "# "].iter().any(|key| line.starts_with(key.as_bytes()));
    let mut outputs = starts.filter(|&start| opens_output(&text[start..]) && !is_inner(&text[start..]));
    outputs
        .next()
        .or((!opens_any(text, DOCUMENTS) && last_output(&text[..end]).is_none_or(|at| at == 0)).then_some(end))
}

pub fn last_output(lines: &[u8]) -> Option<usize> {
    let starts = memchr::memrchr_iter(b'\n', lines).map(|end| end + 1).chain([0]);
    let kubectl = memmem::Finder::new("kubectl ");
    starts.filter(|&start| start < lines.len()).find(|&start| {
        let line = first_line(&lines[start..]);
        opens_output(&lines[start..])
            || line.starts_with(b"==== END ")
            || (kubectl.find(line).is_some() && !is_stamped(line))
    })
}

fn opens_output(line: &[u8]) -> bool {
    match line {
        [] | [b'0'..=b'9' | b' ' | b'\t', ..] | [b'I' | b'W' | b'E', b'0' | b'1', ..] => false,
        [b'{', b'"', b'l' | b't', ..] | [b'[', b'0'..=b'9' | b' ', ..] => false,
        _ => opens_any(line, DOCUMENTS) || opens_any(line, RECORDS) || is_prompt(line),
    }
}

fn opens_any(line: &[u8], openings: &[&str]) -> bool {
    openings.iter().any(|opening| line.first() == opening.as_bytes().first() && line.starts_with(opening.as_bytes()))
}

/// `user@host:~$` and `[root@host ~]#`
fn is_prompt(line: &[u8]) -> bool {
    let mut user = line.iter().take(32).take_while(|byte| byte.is_ascii_alphanumeric() || b"[_-.@".contains(byte));
    user.any(|&byte| byte == b'@') && first_line(line).windows(2).any(|pair| matches!(pair, b"$ " | b"# " | b"% "))
}

/// A CI stamp before every line does not make a log of a paste, so a bare time is not enough.
fn is_stamped(line: &[u8]) -> bool {
    prefix_at(&as_text(first_line(line)), 0).is_some_and(|prefix| prefix.level.is_some() || prefix.unit.is_some())
}

fn is_mostly_stamped(text: &[u8]) -> bool {
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty());
    let sniffed = lines.clone().take(LINES_SNIFFED).chain(lines.rev().take(LINES_SNIFFED));
    let (all, stamped) =
        sniffed.fold((0, 0), |(all, stamped), line| (all + 1, stamped + usize::from(is_stamped(line))));
    all > 2 && stamped * 3 > all
}

fn first_line(text: &[u8]) -> &[u8] {
    let head = &text[..text.len().min(LONGEST_PREFIX)];
    &head[..memchr(b'\n', head).unwrap_or(head.len())]
}

fn line_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::once(0).chain(memchr_iter(b'\n', text).map(|end| end + 1))
}
