//! Markdown and Jira's wiki markup. Whatever goes through `prose`, `code` or `block` stays text.

use std::fmt::Write;
use std::ops::Range;

use crate::cite::{Span, shorten};
use crate::report::escape;
use crate::report::words::spans;

const LONGEST_PROSE: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Markup {
    Markdown,
    Jira,
}

impl Markup {
    pub fn heading(self, level: usize, marked: &str) -> String {
        match self {
            Self::Markdown => format!("{} {marked}", "#".repeat(level)),
            Self::Jira => format!("h{level}. {marked}"),
        }
    }

    pub fn bold(self, marked: &str) -> String {
        match self {
            Self::Markdown => format!("**{marked}**"),
            Self::Jira => format!("*{marked}*"),
        }
    }

    pub fn bullet(self, marked: &str) -> String {
        match self {
            Self::Markdown => format!("- {marked}"),
            Self::Jira => format!("* {marked}"),
        }
    }

    /// A sentence, with its commands between backticks.
    pub fn prose(self, text: &str) -> String {
        let text = shorten(escape::line(text).trim(), LONGEST_PROSE);
        let mut out = String::new();
        for (part, is_code) in spans(&text) {
            let marked = match self {
                _ if is_code => self.code(part),
                Self::Markdown => markdown_words(part),
                Self::Jira => jira_text(part),
            };
            // Two code spans that touch would read as a longer fence.
            if out.ends_with('`') && marked.starts_with('`') {
                out.push(' ');
            }
            out += &marked;
        }
        out
    }

    pub fn code(self, text: &str) -> String {
        let text = escape::line(text);
        match (self, text.trim()) {
            (_, "") => " ".to_owned(),
            (Self::Markdown, text) if text.contains('`') => format!("{0} {text} {0}", fence(text, 2)),
            (Self::Markdown, text) => format!("`{text}`"),
            (Self::Jira, text) => format!("{{{{{}}}}}", jira_text(text)),
        }
    }

    pub fn block(self, text: &str) -> String {
        let text = escape::lines(text);
        match self {
            Self::Markdown => format!("{0}text\n{text}\n{0}", fence(&text, 3)),
            Self::Jira => {
                // Nothing can be escaped in here, so the one tag that would end the block is taken apart.
                let lower = text.to_ascii_lowercase();
                let mut text = text.into_owned();
                lower.rmatch_indices("{noformat").for_each(|(start, _)| text.insert(start + 1, ' '));
                format!("{{noformat}}\n{text}\n{{noformat}}")
            }
        }
    }
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

/// A backslash stops no mention, reference or bare link, so each word that could be one becomes code.
fn markdown_words(text: &str) -> String {
    let mut code: Vec<Range<usize>> = Vec::new();
    for (index, word) in text.split(' ').enumerate() {
        let core =
            word.trim_start_matches(['(', '"', '\'']).trim_end_matches(['.', ',', ';', ':', ')', '"', '\'', '?']);
        // A bracket that the word opens closes within it.
        let start = Span::of(word, core).range();
        let core = if core.contains('(') && word[start.end..].starts_with(')') {
            &word[start.start..=start.end]
        } else {
            core
        };
        let is_number = core.bytes().all(|byte| byte.is_ascii_digit() || b".,%".contains(&byte));
        let is_time = core.bytes().all(|byte| byte.is_ascii_digit() || b"-:TZ".contains(&byte))
            && core.split(':').nth(1).is_some_and(|minutes| minutes.len() == 2)
            && core.starts_with(|first: char| first.is_ascii_digit());
        let has_dot = core.split_once('.').is_some_and(|(_, rest)| rest.starts_with(char::is_alphabetic));
        let has_sign =
            core.contains(|letter: char| letter.is_ascii_punctuation() && !".,;'\"()%/-=+?".contains(letter));
        // At the start of a line these open a list, a rule or a quick action.
        let opens_block =
            index == 0 && (core.starts_with(['-', '+', '=', '/']) || is_number && word.ends_with(['.', ')']));
        if !core.is_empty() && (has_dot || has_sign && !is_time || opens_block) {
            let place = Span::of(text, core).range();
            // Words in a row are one piece of a message.
            match code.last_mut().filter(|last| &text[last.end..place.start] == " ") {
                Some(last) => last.end = place.end,
                None => code.push(place),
            }
        }
    }
    let (mut out, mut copied) = (String::new(), 0);
    for place in code {
        out.extend([&text[copied..place.start], &Markup::Markdown.code(&text[place.clone()])]);
        copied = place.end;
    }
    out + &text[copied..]
}

/// A character reference is the one escape that Jira honours everywhere, in links and emoticons too.
fn jira_text(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let mut out = String::with_capacity(text.len());
    for (index, &letter) in letters.iter().enumerate() {
        let near = |offset| index.checked_add_signed(offset).and_then(|at| letters.get(at)).copied().unwrap_or(' ');
        let is_active = match letter {
            '{' | '}' | '[' | ']' | '*' | '_' | '|' | '!' | '^' | '~' | '+' | '#' | '\\' | '&' | '<' | '>' | '@' => {
                true
            }
            // PROJECT-12 would link to a ticket.
            '-' => !(near(-1).is_alphanumeric() && near(1).is_alphanumeric()) || near(-1).is_uppercase(),
            '?' => near(1) == '?',
            ':' | ';' => near(1) != ' ' && !near(1).is_ascii_digit(),
            '(' => (2..=8).any(|offset| near(offset) == ')') && !near(1).is_ascii_digit(),
            // `h1.` and `bq.` open a block.
            '.' => index == 2 || near(-1) == 'w' && near(-2) == 'w',
            _ => false,
        };
        if is_active { _ = write!(out, "&#{};", u32::from(letter)) } else { out.push(letter) }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_leaves_words_alone_and_makes_code_of_markup() {
        assert_eq!(
            Markup::Markdown.prose("- Ask @ops (see #12, www.a.test): 17.5% of <b>web-0</b> is `kubectl top`[x](y) `"),
            "`-` Ask `@ops` (see `#12`, `www.a.test`): 17.5% of `<b>web-0</b>` is `kubectl top` `` [x](y) ` ``"
        );
    }

    #[test]
    fn a_block_cannot_be_closed_from_within() {
        assert_eq!(Markup::Markdown.block("a\n````\nb"), "`````text\na\n````\nb\n`````");
        assert_eq!(Markup::Jira.block("a {NoFormat} b"), "{noformat}\na { NoFormat} b\n{noformat}");
    }

    #[test]
    fn jira_markup_becomes_character_references() {
        assert_eq!(
            Markup::Jira.prose("h1. [~jo] web-0 (x) http://a `get -A`"),
            "h1&#46; &#91;&#126;jo&#93; web-0 &#40;x) http&#58;//a {{get &#45;A}}"
        );
    }
}
