//! What is kept of a log: all of a short one; of a long one, its last lines, those that some rule may know, and the
//! last of each error.

use std::ops::RangeInclusive;

use super::{Key, Name};
use crate::cite::Quote;
use crate::parse::log::Level;
use crate::source::Run;
use crate::time::When;

/// Empty parts are unknown.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Writer {
    /// A pod, or the workload that `kubectl logs` was given.
    pub pod: Key,
    pub container: Name,
    /// The runtime's id of the container, or its start.
    pub container_id: Name,
    pub node: Name,
    pub unit: Name,
    /// The pod is only the name of a file.
    pub is_guess: bool,
}

impl Writer {
    pub fn is_controller_manager(&self) -> bool {
        self.pod.name.starts_with("kube-controller-manager")
    }

    /// The tool that made the bundle, whose probes and retries say nothing of the cluster.
    pub fn is_collector(&self) -> bool {
        self.unit == "minikube"
    }
}

#[derive(Debug, Clone)]
pub struct Log {
    pub writer: Writer,
    pub run: Run,
    /// In the order of the log.
    pub entries: Vec<LogEntry>,
    /// The time of its last line.
    pub ended: When,
    pub lines: u64,
    /// It was scanned, and `entries` holds only some of its lines.
    pub is_digest: bool,
    /// Its file ends early, so its last line here need not be recent.
    pub is_cut: bool,
    /// The numbers of its lines in its file, if `Reading::keeps_sections`.
    pub sections: Vec<RangeInclusive<u64>>,
    /// Each of the different errors of a digested log, if `Reading::counts_errors`.
    pub errors: Option<Vec<LoggedError>>,
}

#[derive(Debug, Clone)]
pub struct LoggedError {
    /// The same for its repeats.
    pub identity: u128,
    pub first: LogEntry,
    pub last: When,
    pub count: u32,
}

#[derive(Debug, Clone)]
pub struct LogEntry {
    pub quote: Quote,
    /// Where the message starts in the quote.
    pub message_start: u32,
    pub when: When,
    pub level: Option<Level>,
    pub host: Name,
    pub unit: Name,
    pub lines_after: u64,
    /// The lines of a long log that hold the same literal or error template, this being one of the last.
    pub repeats: Option<RepeatStats>,
}

#[derive(Debug, Clone, Copy)]
pub struct RepeatStats {
    /// The number of a catalogue's literal, or the hash of a template with `TEMPLATE` set.
    pub literal: u32,
    pub count: u32,
    pub first: When,
    /// Within `RATE_WINDOW` of the log's end. Counted only where a rule asks for a rate.
    pub recent: u32,
}

/// In seconds.
pub const RATE_WINDOW: i64 = 600;

/// Sets a template's hash apart from the numbers of the catalogue's literals.
pub const TEMPLATE: u32 = 1 << 31;

impl LogEntry {
    pub fn holds_a_literal(&self) -> bool {
        self.repeats.is_some_and(|repeats| repeats.literal < TEMPLATE)
    }

    pub fn message(&self) -> &str {
        self.quote.text.get(self.message_start as usize..).unwrap_or(&self.quote.text)
    }

    pub fn is_error(&self) -> bool {
        Self::tells_of_an_error(self.level, self.message())
    }

    /// By its level, or failing that by its words.
    pub fn tells_of_an_error(level: Option<Level>, message: &str) -> bool {
        const SIGNS: [&str; 12] = [
            "error",
            "fatal",
            "panic",
            "exception",
            "fail",
            "cannot",
            "can't",
            "unable",
            "denied",
            "invalid",
            "not found",
            "unknown",
        ];
        level.map_or_else(
            || {
                let lower = message.to_ascii_lowercase();
                SIGNS.iter().any(|sign| lower.contains(sign))
            },
            |level| level >= Level::Error,
        )
    }
}
