//! Cuts a table, or a JSON or YAML list, between two items, so that both sides read as lists.

use memchr::{memmem, memrchr_iter};
use serde::de::IgnoredAny;

/// Before its items a list has only a kind, a version and some metadata.
const LONGEST_HEAD: usize = 4096;

pub struct ListCut {
    /// Where the last whole item ends.
    pub end: usize,
    /// What closes the list there.
    pub closing: &'static str,
    /// Where the rest starts.
    pub resume: usize,
    /// What opens the list again before the rest.
    pub opening: Vec<u8>,
}

/// The last cut in a list that is still open at the end of the text.
pub fn cut(text: &[u8]) -> Option<ListCut> {
    let mut outermost = outermost_lines(text);
    let last = outermost.next()?;
    if matches!(text[last], b'{' | b'[') {
        return json(text, last);
    }
    let is_item = |&start: &usize| text[start..].starts_with(b"- ");
    let key = std::iter::once(last).chain(outermost).find(|start| !is_item(start))?;
    let first_item = key + memchr::memchr(b'\n', &text[key..])? + 1;
    (text[key..first_item].trim_ascii_end() == b"items:").then(|| yaml(text, first_item))?
}

/// The starts of the lines that are not indented, the last first. The test of a block compiles to vector instructions.
fn outermost_lines(text: &[u8]) -> impl Iterator<Item = usize> {
    const BLOCK: usize = 64;
    let (before, from) = (&text[..text.len().saturating_sub(1)], text.get(1..).unwrap_or_default());
    let ((before, rest), (from, _)) = (before.as_chunks::<BLOCK>(), from.as_chunks::<BLOCK>());
    let may_have_one = |before: &[u8; BLOCK], from: &[u8; BLOCK]| {
        before.iter().zip(from).fold(0, |any, (&before, &first)| any | u8::from((before == b'\n') & (first != b' ')))
            != 0
    };
    let blocks = (0..from.len()).rev().filter(move |&index| may_have_one(&before[index], &from[index]));
    let places = blocks.flat_map(|index| (index * BLOCK + 1..(index + 1) * BLOCK + 1).rev());
    let is_start = |&at: &usize| {
        (at == 0 || text[at - 1] == b'\n') && text.get(at).is_some_and(|first| !first.is_ascii_whitespace())
    };
    (text.len() - rest.len()..text.len()).rev().chain(places).chain([0]).filter(is_start)
}

/// The last cut in the table whose header may start at `header`.
pub fn table(text: &[u8], header: usize) -> Option<ListCut> {
    let opening = text[header..header + memchr::memchr(b'\n', &text[header..])?].to_vec();
    let is_header = ["NAME ", "NAMESPACE ", "LAST SEEN "].iter().any(|title| opening.starts_with(title.as_bytes()));
    // A row must be left, for a table without one is no listing.
    let end =
        memrchr_iter(b'\n', text).nth(1).filter(|&end| is_header && end > header + opening.len() + LONGEST_HEAD)?;
    Some(ListCut { end, closing: "\n", resume: end, opening })
}

fn yaml(text: &[u8], first_item: usize) -> Option<ListCut> {
    let items = &text[first_item..];
    let indent = &items[..items.iter().position(|&byte| byte != b' ')?];
    let opening = [b"\n", indent, b"- "].concat();
    let end = first_item + memmem::find_iter(items, &opening).last()?;
    Some(ListCut { end, closing: "\nkind: List\n", resume: end, opening: b"apiVersion: v1\nitems:".to_vec() })
}

fn json(text: &[u8], start: usize) -> Option<ListCut> {
    let head = &text[start..text.len().min(start + LONGEST_HEAD)];
    let head = &head[..=memchr::memchr(b'[', head)?];
    let opening: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let is_wrapped = opening.ends_with(b"\"items\":[") || opening.ends_with(b"\"Items\":[");
    let closing = if is_wrapped { "],\"kind\":\"List\"}\n" } else { "]\n" };
    serde_json::from_slice::<IgnoredAny>(&[&opening, closing.as_bytes()].concat()).ok()?;
    let items = &text[start + head.len()..];
    let gap = &items[..items.len() - items.trim_ascii_start().len()];
    let length = match memchr::memrchr(b'\n', gap) {
        // Indentation shows where an item ends.
        Some(line_end) if line_end + 1 < gap.len() => {
            memmem::rfind(items, &[&gap[line_end..], b"},"].concat())? + gap.len() - line_end + 1
        }
        _ => whole_items(items)?,
    };
    let end = start + head.len() + length;
    Some(ListCut { end, closing, resume: end + 1, opening })
}

/// The length of the items up to the last that a comma follows.
fn whole_items(items: &[u8]) -> Option<usize> {
    let mut length = None;
    loop {
        let start = length.map_or(0, |comma| comma + 1);
        let mut values = serde_json::Deserializer::from_slice(&items[start..]).into_iter::<IgnoredAny>();
        if !matches!(values.next(), Some(Ok(_))) || items.get(start + values.byte_offset()) != Some(&b',') {
            return length;
        }
        length = Some(start + values.byte_offset());
    }
}
