//! Times as the report gives them.

use chrono::{DateTime, Datelike, SecondsFormat, Timelike};

use super::{When, show_duration};
use crate::wire::Moment;

/// Places times against the capture.
#[derive(Debug, Clone, Copy)]
pub struct Moments {
    /// Only a time that was given or recorded: a guess would invent instants for ages.
    captured_at: Option<i64>,
}

pub fn rfc3339(seconds: i64) -> Option<String> {
    DateTime::from_timestamp(seconds, 0).map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true))
}

impl Moments {
    pub fn new(captured_at: Option<i64>) -> Self {
        Self { captured_at }
    }

    pub fn of(self, when: When) -> Option<Moment> {
        let vague = |shown| Moment { shown, uncertain: true, ..Moment::default() };
        Some(match when {
            When::Unknown => return None,
            When::Uptime(seconds) => vague(format!("{seconds}s after boot")),
            When::Clock { seconds, has_year } => {
                let wall = DateTime::from_timestamp(seconds, 0)?;
                let year = if has_year { format!("{}-", wall.year()) } else { String::new() };
                let clock = format!("{:02}:{:02}:{:02}", wall.hour(), wall.minute(), wall.second());
                vague(format!("{year}{:02}-{:02} {clock} (no zone)", wall.month(), wall.day()))
            }
            When::Ago { min, step } => Moment {
                earliest: self.captured_at.and_then(|now| rfc3339(now - min - i64::from(step))),
                latest: self.captured_at.and_then(|now| rfc3339(now - min)),
                min_age: Some(min),
                max_age: Some(min + i64::from(step)),
                ..vague(format!("{} before capture", show_duration(min)))
            },
            When::At(seconds) => {
                let (time, age) = (rfc3339(seconds), self.captured_at.map(|now| now - seconds));
                Moment {
                    shown: time.clone()?,
                    earliest: time.clone(),
                    latest: time,
                    min_age: age,
                    max_age: age,
                    uncertain: false,
                }
            }
        })
    }
}

impl Moment {
    /// The instant or the age that it was made from. Any other time comes back unknown.
    pub fn when(&self) -> When {
        match (&self.earliest, self.min_age.zip(self.max_age)) {
            (Some(instant), _) if !self.uncertain => When::parse(instant),
            (_, Some((min, max))) => When::ago(min, max),
            _ => When::Unknown,
        }
    }
}
