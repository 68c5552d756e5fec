//! A log service's export, as the logs of its pods.

use super::reader::Reader;
use crate::parse::export;
use crate::parse::item::Item;
use crate::parse::log::{Level, LogLine};
use crate::parse::tokens::Token;

/// Records lie apart and often newest first, so they cannot be digested as a long log is.
const LAST_LINES: usize = 400;
const EARLIER_ERRORS: usize = 100;
/// After a false start, which may have been read far.
const SKIPPED_BYTES: usize = 64 << 10;

impl<'a> Reader<'a, '_> {
    pub fn export(&mut self, word: Token<'a>) -> Option<usize> {
        let is_likely = matches!(word.initial(), b'[' | b'{')
            || export::opens_with(word)
            || (word.text.contains(',') && !self.output.has_started);
        if !is_likely || !word.starts_line() || word.start < self.unexported_until {
            return None;
        }
        let body = self.paste.body;
        let Some(mut export) = export::may_start(&body[word.start..]).then(|| export::read(body, word.start))? else {
            self.unexported_until = word.start + SKIPPED_BYTES;
            return None;
        };
        self.start_command(None, Vec::new());
        for start in export.events {
            self.paste.token_at(start).and_then(|event| self.document(event, true));
        }
        if export.lines.first().zip(export.lines.last()).is_some_and(|(first, last)| last.when.is_before(first.when)) {
            export.lines.reverse();
        }
        let writer =
            |line: &LogLine<'a>| (line.pod.map(|pod| (pod.namespace, pod.pod, pod.container)), line.host, line.unit);
        export.lines.sort_by_key(|line| (writer(line), line.when));
        for log in export.lines.chunk_by(|above, below| writer(above) == writer(below)) {
            self.emit_log(log);
        }
        self.start_command(None, Vec::new());
        Some(export.end)
    }

    fn emit_log(&mut self, log: &[LogLine<'a>]) {
        self.start_command(None, Vec::new());
        let (earlier, last) = log.split_at(log.len().saturating_sub(LAST_LINES));
        let errors: Vec<_> = earlier.iter().filter(|line| line.level > Some(Level::Info)).collect();
        let errors = &errors[errors.len().saturating_sub(EARLIER_ERRORS)..];
        for line in errors.iter().copied().chain(last) {
            self.emit(Item::Log(LogLine { pod: line.pod.filter(|pod| !pod.pod.is_empty()), ..line.clone() }));
        }
        if let Some(first) = earlier.first().filter(|_| earlier.len() > errors.len()) {
            let reason = format!(
                "of {} exported lines of one log, only the last {LAST_LINES} and the errors just before were read; \
                 send it as plain text to have all scanned",
                log.len()
            );
            self.emit(Item::Unread(first.span, reason));
        }
    }
}
