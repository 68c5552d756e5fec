//! Keeps text from the input from steering a terminal or the direction of writing.

use std::borrow::Cow;
use std::fmt::Write;

/// Control characters, and the invisible ones that reorder or hide text.
fn is_active(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(letter, '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// One line, in which every active character is spelled out.
pub fn line(text: &str) -> Cow<'_, str> {
    spell_out(text, ' ')
}

/// As `line`, but keeps line breaks.
pub fn lines(text: &str) -> Cow<'_, str> {
    spell_out(text, '\n')
}

/// As `line`, for a CSV cell: a spreadsheet will not take it for a formula.
pub fn cell(text: &str) -> String {
    let text = line(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into_owned() }
}

fn spell_out(text: &str, line_break: char) -> Cow<'_, str> {
    // Without an early end, this is done many bytes at a time.
    let is_printable_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_printable_ascii || !text.contains(is_active) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\n' => out.push(line_break),
            '\t' => out.push(' '),
            '\r' => {}
            _ if is_active(letter) => _ = write!(out, "<U+{:04X}>", u32::from(letter)),
            _ => out.push(letter),
        }
    }
    out.into()
}

/// The same JSON, with the active characters that serde leaves raw written as escapes.
pub fn json(text: String) -> String {
    if text.is_ascii() && memchr::memchr(0x7f, text.as_bytes()).is_none() {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter != '\n' && is_active(letter) {
            letter.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04x}"));
        } else {
            out.push(letter);
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEERING: &str = "a\u{1b}[2J\u{9b}b\u{202e}c\r\nd\u{e0041}";

    #[test]
    fn escapes_and_direction_marks_are_spelled_out() {
        assert_eq!(line(STEERING), "a<U+001B>[2J<U+009B>b<U+202E>c d<U+E0041>");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let written = json(serde_json::to_string(STEERING).unwrap());
        assert!(written.is_ascii());
        assert_eq!(serde_json::from_str::<String>(&written).unwrap(), STEERING);
    }
}
