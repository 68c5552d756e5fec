//! Holds the times of log lines against `--since` and `--until`.

use chrono::{DateTime, Datelike};

use super::When;

/// In seconds since 1970.
#[derive(Debug, Clone, Copy, Default)]
pub struct Window {
    pub since: Option<i64>,
    pub until: Option<i64>,
}

impl Window {
    /// An age counts back from `now`. Without that, the window is open at that end.
    pub fn between(since: Option<When>, until: Option<When>, now: Option<i64>) -> Self {
        let [since, until] = [since, until].map(|bound| bound?.instant().or_else(|| Some(now? - bound?.age(None)?)));
        Self { since, until }
    }

    pub fn is_open(self) -> bool {
        self.since.is_none() && self.until.is_none()
    }

    /// `None` for a time that cannot be placed.
    pub fn holds(self, when: When) -> Option<bool> {
        self.overlaps(when, when)
    }

    pub fn overlaps(self, first: When, last: When) -> Option<bool> {
        let Some(bound) = self.since.or(self.until) else { return Some(true) };
        let (first, last) = (instant_near(first, bound)?, instant_near(last, bound)?);
        Some(self.since.is_none_or(|since| since <= last) && self.until.is_none_or(|until| first <= until))
    }
}

/// A clock with no zone is taken for UTC, and one with no year gets the year that puts it nearest to `reference`.
pub fn instant_near(when: When, reference: i64) -> Option<i64> {
    match when {
        When::At(seconds) | When::Clock { seconds, has_year: true } => Some(seconds),
        When::Clock { seconds, .. } => {
            let (clock, year) = (DateTime::from_timestamp(seconds, 0)?, DateTime::from_timestamp(reference, 0)?.year());
            let readings = (year - 1..=year + 1).filter_map(|year| Some(clock.with_year(year)?.timestamp()));
            readings.min_by_key(|reading| reading.abs_diff(reference))
        }
        _ => None,
    }
}
