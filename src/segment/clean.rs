//! Removes what terminals, mail and trackers add to a paste. Every line stays where it was.

use std::borrow::Cow;
use std::iter::once;
use std::ops::{BitOr, Range};
use std::sync::Arc;

use memchr::{memchr, memchr3_iter, memmem, memrchr};

use crate::cite::{BREAK, CUT, Escape, Shift, Span, Text, entity_at};

/// A table copied from a dashboard has bars only between its cells.
const RULED_EVENTS: [&str; 3] = ["Type | ", "Normal | ", "Warning | "];

/// Removes decoration, keeping the way back to the original positions.
pub fn clean(file: Arc<str>, raw: &str) -> Text<'_> {
    let start = raw.trim_start_matches('\u{feff}').trim_ascii_start();
    let is_paste = !is_document(start) || is_escaped_for_html(start) || has_only_curly_quotes(start);
    let is_joined_quote = memchr(b'\n', start.trim_ascii_end().as_bytes()).is_none()
        && memmem::find_iter(raw.as_bytes(), " > ").nth(2).is_some();
    let mut cleaner = Cleaner { is_paste, is_joined_quote, ..Cleaner::default() };
    let mut copied = 0;
    for mark in marks(raw, &cleaner) {
        if mark < copied {
            continue;
        }
        let start = memrchr(b'\n', &raw.as_bytes()[copied..mark]).map_or(copied, |end| copied + end + 1);
        let end = memchr(b'\n', &raw.as_bytes()[mark..]).map_or(raw.len(), |length| mark + length);
        cleaner.body.push_str(&raw[copied..start]);
        cleaner.line(&raw[start..end]);
        copied = end;
    }
    if copied == 0 {
        return Text::new(file, raw);
    }
    cleaner.body.push_str(&raw[copied..]);
    let mut text = Text::new(file, Cow::Owned(cleaner.body));
    (text.shifts, text.escapes) = (cleaner.shifts, cleaner.escapes);
    text
}

/// In a document that a program wrote, quote marks and stars are data.
pub fn is_document(text: &str) -> bool {
    ["{\n", "{\r", "{\"", "apiVersion:", "---"].iter().any(|opening| text.starts_with(opening))
}

fn is_escaped_for_html(text: &str) -> bool {
    let has = |byte| memchr(byte, text.as_bytes()).is_some();
    !has(b'"')
        && memchr::memchr_iter(b'&', text.as_bytes())
            .any(|at| entity_at(&text[at..]).is_some_and(|(letter, _)| letter != '&'))
}

/// A word processor turns every quote mark, and a program writes some that are straight.
fn has_only_curly_quotes(text: &str) -> bool {
    let has = |mark: &str| memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    !has("\"") && !has("'") && ["“", "”", "’"].into_iter().any(has)
}

/// An offset in each line that may hold decoration, in order.
fn marks(raw: &str, cleaner: &Cleaner) -> Vec<usize> {
    let bytes = raw.as_bytes();
    let line_starts = || once(0).chain(memchr::memchr_iter(b'\n', bytes).map(|end| end + 1));
    if cleaner.is_joined_quote {
        return line_starts().filter(|&start| bytes.get(start).is_some_and(|&first| first != b'\n')).collect();
    }
    let is_decoration = |&at: &usize| cleaner.letter(&raw[at..], true).is_some();
    let is_mark = |&at: &usize| match bytes[at] {
        0xc2 | 0xe2 | 0xef => is_decoration(&at),
        control => [0x1b, b'\r', BREAK, CUT as u8].contains(&control),
    };
    let mut marks: Vec<usize> = unprintable_blocks(bytes).flatten().filter(is_mark).collect();
    if cleaner.is_paste {
        marks.extend(memchr3_iter(b'>', b'`', b'&', bytes).filter(|&at| match bytes[at] {
            b'>' => at == 0 || bytes[at - 1] == b'\n',
            b'`' => !bytes[at..].starts_with(b"``") && !bytes[..at].ends_with(b"``"),
            _ => is_decoration(&at),
        }));
        marks.extend(memchr::memchr2_iter(b'*', b'|', bytes).filter(|&at| match bytes[at] {
            b'|' if at == 0 || bytes[at - 1] == b'\n' => true,
            b'|' => RULED_EVENTS.iter().any(|opening| bytes[..bytes.len().min(at + 2)].ends_with(opening.as_bytes())),
            _ => raw[at..].starts_with("**"),
        }));
    }
    marks.sort_unstable();
    marks
}

/// The stretches that hold anything but printable ASCII and line feeds. The test compiles to vector instructions.
fn unprintable_blocks(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const BLOCK: usize = 128;
    let is_unprintable = |&byte: &u8| u8::from((byte.cast_signed() < 0x20) & (byte != b'\n'));
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    let found =
        blocks.iter().enumerate().filter(move |(_, block)| block.iter().map(is_unprintable).fold(0, u8::bitor) != 0);
    found.map(|(index, _)| index * BLOCK..(index + 1) * BLOCK).chain(once(bytes.len() - rest.len()..bytes.len()))
}

#[derive(Default)]
struct Cleaner {
    is_paste: bool,
    /// Quoted lines were joined into one, marks and all.
    is_joined_quote: bool,
    body: String,
    shifts: Vec<Shift>,
    escapes: Vec<Escape>,
    /// This line stands in a frame.
    is_boxed: bool,
    /// How many characters have gone from this line so far.
    removed: u32,
}

impl Cleaner {
    fn line(&mut self, line: &str) {
        self.removed = 0;
        let line = line.trim_end_matches('\r');
        let mut rest = line;
        while let Some(length) = self.opening(rest) {
            self.replace(&rest[..length], "");
            rest = &rest[length..];
        }
        self.is_boxed = line[..line.len() - rest.len()].contains('│');
        let mut rest = self.without_closing(rest);
        let may_add_quotes = !rest.contains('"');
        let is_tabular = self.is_paste
            && (rest.starts_with('|') && rest.trim_end().ends_with('|')
                || RULED_EVENTS.iter().any(|opening| rest.starts_with(opening)));
        let unruled;
        if is_tabular {
            unruled = rest.replace('|', " ");
            rest = &unruled;
        }
        let is_special = |byte: u8| {
            matches!(byte, 0x1b | b'\r' | BREAK | b'>' | b'*' | b'&' | 0xc2 | 0xce | 0xe2 | 0xef) || byte == CUT as u8
        };
        while let Some(at) = rest.bytes().position(is_special) {
            self.body.push_str(&rest[..at]);
            rest = &rest[at..];
            let length = if let Some((length, replacement)) = self.letter(rest, may_add_quotes) {
                self.replace(&rest[..length], &replacement);
                length
            } else {
                let length = rest.bytes().take_while(|&star| star == b'*').count().max(rest.ceil_char_boundary(1));
                self.body.push_str(&rest[..length]);
                length
            };
            rest = &rest[length..];
        }
        self.body.push_str(rest);
    }

    fn replace(&mut self, original: &str, replacement: &str) {
        let span = Span::new(self.body.len(), self.body.len() + replacement.len());
        let is_repeat = original.starts_with(CUT) && self.escapes.last().is_some_and(|last| last.span == span);
        if original.starts_with(['&', CUT]) && !is_repeat {
            self.escapes.push(Escape { span, written: original.into() });
        }
        self.body.push_str(replacement);
        let removed = original.chars().count().saturating_sub(replacement.chars().count()) as u32;
        if removed > 0 {
            self.removed += removed;
            self.shifts.push(Shift { offset: self.body.len() as u32, removed: self.removed });
        }
    }

    /// The length of the decoration at the start of a line.
    fn opening(&self, line: &str) -> Option<usize> {
        let with_space =
            |mark: &str| line.strip_prefix(mark).map(|rest| mark.len() + usize::from(rest.starts_with(' ')));
        let mark = line.starts_with('\u{feff}').then_some(3);
        if let Some(length) = mark.or_else(|| with_space("│")) {
            return Some(length);
        }
        if !self.is_paste {
            return None;
        }
        let quote_mark = if line.starts_with("&gt;") { "&gt;" } else { ">" };
        let is_quote = line.strip_prefix(quote_mark).is_some_and(|rest| {
            rest.chars().next().is_none_or(|next| next.is_ascii_alphanumeric() || " >&\t\u{a0}".contains(next))
        });
        let is_code = line.starts_with('`')
            && !line.starts_with("``")
            && line[1..].trim_end().find('`').is_none_or(|at| at + 2 == line.trim_end().len());
        if is_quote { with_space(quote_mark) } else { is_code.then_some(1) }
    }

    /// The line without the decoration at its end.
    fn without_closing<'l>(&self, line: &'l str) -> &'l str {
        match line.trim_end() {
            text if self.is_boxed => text.trim_end_matches('│').trim_end(),
            text if self.is_paste && text.ends_with('`') && text.matches('`').count() == 1 => &text[..text.len() - 1],
            _ => line,
        }
    }

    /// Decoration within a line: its length, and what stands in for it.
    fn letter(&self, text: &str, may_add_quotes: bool) -> Option<(usize, Cow<'static, str>)> {
        let first = text.chars().next()?;
        let replacement = match first {
            '\x1b' => return Some((escape_length(text.as_bytes()), "".into())),
            // YAML's readers disagree on these two, and a line is what ends in a line feed.
            '\r' | '\x0c' => " ",
            '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => " ",
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' | CUT => "",
            _ if !self.is_paste => return None,
            '>' if self.is_joined_quote && text.starts_with("> ") && self.body.ends_with(' ') => "",
            '│' => " ",
            '┌' | '├' | '└' | '╭' | '╰' | '╷' | '╵' => return Some((frame_length(text)?, "".into())),
            // k9s marks the column that it sorts by, and each cell that has changed.
            '↑' | '↓' | 'Δ' if self.is_boxed => "",
            '*' => return (text.starts_with("**") && !text.starts_with("***")).then(|| (2, "".into())),
            '&' => {
                let (letter, length) = entity_at(text).filter(|&(letter, _)| may_add_quotes || letter != '"')?;
                let plain = (!letter.is_ascii()).then(|| self.letter(&letter.to_string(), may_add_quotes)).flatten();
                return Some((length, plain.map_or_else(|| letter.to_string().into(), |(_, plain)| plain)));
            }
            '“' | '”' | '„' if may_add_quotes => "\"",
            '‘' | '’' => "'",
            '–' | '—' if text[3..].starts_with(char::is_lowercase) => "--",
            '‐' | '‑' | '–' | '—' => "-",
            _ => return None,
        };
        Some((first.len_utf8(), replacement.into()))
    }
}

/// The length of the rest of a line that only draws a frame.
fn frame_length(text: &str) -> Option<usize> {
    const WIDEST: usize = 2000;
    let line = text[..text.floor_char_boundary(WIDEST)].lines().next()?;
    line.chars().all(|letter| matches!(letter, '─'..='╿' | ' ')).then_some(line.len())
}

/// The length of the terminal's control sequence that starts here.
pub fn escape_length(bytes: &[u8]) -> usize {
    let through = |from: usize, is_inner: fn(&u8) -> bool| {
        let end = from + bytes[from..].iter().take(256).take_while(|byte| is_inner(byte)).count();
        end + usize::from(bytes.get(end).is_some_and(|last| last.is_ascii() && *last != 0x1b))
    };
    match bytes.get(1) {
        Some(b'[') => through(2, |byte| (0x20..0x40).contains(byte)),
        Some(b']') => through(2, |byte| (0x20..0x7f).contains(byte)),
        Some(b'(' | b')') => through(2, |_| false),
        _ => 1,
    }
}
