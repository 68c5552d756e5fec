//! Gives a paste back the lines that its program printed, where a ticket system or a terminal changed them.

mod ansible;
mod blocks;
mod columns;
mod html;
mod json_strings;
mod lines;
mod prefixes;
mod tabs;
mod typing;
mod wraps;

use std::borrow::Cow;

use crate::cite::{Rewrite, SourceMap};

/// No ticket is longer, and each replacement costs memory.
const LONGEST_TICKET: usize = 8 << 20;

type Layer = fn(&str) -> Option<(String, SourceMap)>;

/// Outermost first: a ticket's JSON may hold HTML, and that a CI job's log with Ansible's results in it.
const LAYERS: [(Layer, Try); 12] = [
    (json_strings::unpack, Try::Always),
    (html::strip_tags, Try::Always),
    (carriage_returns, Try::Always),
    (typing::undo_backspaces, Try::Always),
    (prefixes::strip, Try::Always),
    (ansible::unpack, Try::Always),
    (prefixes::strip, Try::IfChanged),
    (json_strings::unpack, Try::IfChanged),
    (columns::from_csv, Try::Always),
    (tabs::expand, Try::Always),
    (wraps::join, Try::Always),
    (blocks::fence, Try::Always),
];

#[derive(PartialEq)]
enum Try {
    Always,
    /// It was tried on the raw text, and would find no more in that now.
    IfChanged,
}

/// The text, and each layer that was taken off it.
pub fn restore(raw: &str) -> (Cow<'_, str>, Vec<SourceMap>) {
    let (mut text, mut layers) = (Cow::Borrowed(raw), Vec::new());
    for (layer, when) in LAYERS.iter().filter(|_| raw.len() <= LONGEST_TICKET) {
        if (*when == Try::Always || !layers.is_empty())
            && let Some((inner, source_map)) = layer(&text)
        {
            text = Cow::Owned(inner);
            layers.push(source_map);
        }
    }
    (text, layers)
}

/// Lines that end in a carriage return alone.
fn carriage_returns(text: &str) -> Option<(String, SourceMap)> {
    let lines = Some(text.trim_ascii_end()).filter(|lines| !lines.contains('\n'))?;
    let mut rewrite = Rewrite::new(text);
    memchr::memchr_iter(b'\r', lines.as_bytes()).for_each(|at| rewrite.replace(at..at + 1, "\n"));
    rewrite.finish()
}
