//! Log entries: those with a prefix, and every line under a command that prints a container's log.

use super::reader::Reader;
use crate::cite::Span;
use crate::parse::error_chain::{TraceLine, trace_line};
use crate::parse::item::Item;
use crate::parse::log::{self, Level, LogLine};
use crate::parse::tokens::{Gap, Token};
use crate::parse::{boundary, failure, message};

/// No terminal or mail is narrower, so a shorter line was not wrapped.
const NARROWEST_TERMINAL: usize = 72;
/// No one wraps a text by hand at more columns.
const WIDEST_PAGE: usize = 132;

impl<'a> Reader<'a, '_> {
    pub fn log(&mut self, word: Token<'a>, is_fresh: bool) -> Option<usize> {
        if !is_fresh && !boundary::log_starts(word) {
            return None;
        }
        let mut entry = log::prefix_at(self.paste.body, word.start)?;
        let paste = self.paste;
        let from = (entry.span.end as usize).max(word.end());
        let is_brief = entry.level.is_none_or(|level| level == Level::Info) && !word.runs_on() && {
            let line = word.rest_of_line();
            line.len() < NARROWEST_TERMINAL && !line.ends_with([':', ',', '{', '[', '(', '<', '\\'])
        };
        let is_whole_record = word.text.starts_with("{\"") && word.rest_of_line().ends_with('}');
        // Entries that stand behind some prefix of their own do so on every line.
        let is_prefixed = |next: Token<'a>| {
            !word.starts_line() && next.starts_line() && next.line().take(4).any(|at| boundary::log_starts(at))
        };
        let is_next = |next: Token<'a>| {
            self.is_like(word, next)
                || is_prefixed(next)
                || ((is_brief || is_whole_record) && next.starts_line() && !next.is_indented())
        };
        let end = message::message_end(paste.at(from), is_next);
        let end = self.next_of_journal(word, &entry, end).unwrap_or(end);
        entry.span = Span::new(word.start, end);
        entry.message_start = entry.message_start.min(end as u32);
        self.budget.count_log(end - word.start);
        self.emit(Item::Log(entry));
        Some(end)
    }

    /// The end of a journal's entry whose line holds the next entry of the same host too.
    fn next_of_journal(&self, first: Token, entry: &LogLine<'_>, end: usize) -> Option<usize> {
        let (body, from) = (self.paste.body, entry.span.end as usize);
        let message = body.get(from..end).filter(|message| entry.host.is_some_and(|host| message.contains(host)))?;
        let opening = format!(" {} ", first.text);
        let mut gaps = message.match_indices(&opening).map(|(at, _)| from + at);
        let gap = gaps.find(|gap| log::prefix_at(body, gap + 1).is_some_and(|next| next.host == entry.host))?;
        Some(body[..gap].trim_end().len())
    }

    /// Whether the next entry of the same log starts at `next`. With line breaks lost, it must open as the last did.
    fn is_like(&self, first: Token, next: Token) -> bool {
        let class = |byte: u8| if byte.is_ascii_digit() { b'0' } else { byte };
        let has_same_form = first.text.bytes().take(11).map(class).eq(next.text.bytes().take(11).map(class));
        (next.starts_line() || (has_same_form && !next.follows_colon()))
            && log::prefix_at(self.paste.body, next.start).is_some()
    }

    pub fn container_log(&mut self, word: Token<'a>) -> Option<usize> {
        self.asked("logs")?;
        let paste = self.paste;
        let is_other = |next: Token| next.opens_kubectl_output() || failure::is_from_server(next);
        if is_other(word) || (word.gap == Gap::Paragraph && message::is_prose(word)) {
            return None;
        }
        let mut end = word.stride_end().max(self.entry(word.start, paste.line_end(word.start)).message_start as usize);
        while let Some(next) = paste.token_on_line(end).filter(|&next| next.runs_on()) {
            if is_other(next) || boundary::log_starts(next) || self.is_like(word, next) {
                break;
            }
            end = next.end();
        }
        let lines = std::iter::successors(Some(end), |&end| self.wrapped_line_after(end));
        let end = lines.take(message::MOST_LINES).last().unwrap_or(end);
        let entry = self.entry(word.start, end);
        self.budget.count_log(end - word.start);
        self.emit(Item::Log(entry));
        Some(end)
    }

    /// The end of the next line, if a sentence was wrapped into it by hand: this line is full, and that is indented.
    fn wrapped_line_after(&self, end: usize) -> Option<usize> {
        let body = self.paste.body;
        let next = self.paste.token_at(end).filter(|next| next.starts_line() && next.gap != Gap::Paragraph)?;
        let near = &body[body.ceil_char_boundary(end.saturating_sub(WIDEST_PAGE + 1))..end];
        let is_within_sentence = next.initial().is_ascii_lowercase() || next.initial() == b'(';
        let line = near.rsplit('\n').next().filter(|_| next.is_indented() && is_within_sentence)?;
        let is_full = (NARROWEST_TERMINAL..=WIDEST_PAGE).contains(&line.len())
            && !line.starts_with(['\t', '{'])
            && !line.ends_with(['.', ':']);
        let is_sentence = |line: &str| trace_line(line) != Some(TraceLine::Frame) && !line.contains("  ");
        let goes_on = is_full && is_sentence(line.trim()) && is_sentence(next.rest_of_line().trim());
        (goes_on && log::prefix_at(body, next.start).is_none())
            .then(|| next.start + next.rest_of_line().trim_end().len())
    }

    /// The text from `start` to `end` as one entry, with or without a prefix.
    pub fn entry(&self, start: usize, end: usize) -> LogLine<'a> {
        let bare = || LogLine { message_start: start as u32, ..LogLine::default() };
        let entry = log::prefix_at(self.paste.body, start).unwrap_or_else(bare);
        LogLine { span: Span::new(start, end), message_start: entry.message_start.min(end as u32), ..entry }
    }
}
