//! A time as far as the input tells it.

/// All in whole seconds. The derived order only breaks ties; `is_before` is the order of time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum When {
    #[default]
    Unknown,
    /// Since the machine booted, as in dmesg.
    Uptime(i64),
    /// A wall clock of unknown zone, read as if it were UTC. Without a year it counts in the leap year 2000.
    Clock { seconds: i64, has_year: bool },
    /// Before the capture that printed it: at least `min`, and less than `step` more.
    Ago { min: i64, step: u32 },
    /// Since 1970, in UTC.
    At(i64),
}

impl When {
    /// At least `min` before the capture, and less than `max`.
    pub fn ago(min: i64, max: i64) -> Self {
        Self::Ago { min, step: max.saturating_sub(min).clamp(0, u32::MAX.into()) as u32 }
    }

    /// Reads a date or an age. Anything else, such as `<unknown>`, is `Unknown`.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let is_age = text.len() < "2006-01-02T15:04:05".len();
        let date = || super::date(text).or_else(|_| super::age(text));
        if is_age { super::age(text) } else { date() }.map_or(Self::Unknown, |(_, when)| when)
    }

    pub fn is_known(self) -> bool {
        self != Self::Unknown
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_known() { self } else { other }
    }

    pub fn instant(self) -> Option<i64> {
        match self {
            Self::At(seconds) => Some(seconds),
            _ => None,
        }
    }

    /// The least number of seconds by which `later` follows, negative if it may not. Both must be on one scale.
    pub fn until(self, later: Self) -> Option<i64> {
        match (self, later) {
            (Self::At(from), Self::At(to)) | (Self::Uptime(from), Self::Uptime(to)) => Some(to - from),
            (Self::Clock { seconds: from, has_year: dated }, Self::Clock { seconds: to, has_year }) => {
                (dated == has_year).then_some(to - from)
            }
            (Self::Ago { min, .. }, Self::Ago { min: other, step }) => Some(min - (other + i64::from(step)) + 1),
            _ => None,
        }
    }

    /// Provably earlier.
    pub fn is_before(self, other: Self) -> bool {
        self.until(other).is_some_and(|gap| gap > 0)
    }

    /// The least age at the capture, whose time is `captured` if known.
    pub fn age(self, captured: Option<i64>) -> Option<i64> {
        match self {
            Self::Ago { min, .. } => Some(min),
            Self::At(seconds) => captured.map(|now| now - seconds),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_one_instant_agrees() {
        for text in ["2021-08-03T10:11:56Z", "2021-08-03 12:11:56.915 +0200 CEST", "Tue, 03 Aug 2021 05:11:56 -0500"] {
            assert_eq!(When::parse(text), When::At(1_627_985_516), "{text}");
        }
    }

    #[test]
    fn no_zone_or_time_is_invented() {
        assert!(matches!(When::parse("2021-08-03 10:11:56 CST"), When::Clock { .. }));
        for text in ["Mon, 01 Jan 0001 00:00:00 +0000", "<unknown>", "2021-13-45T10:11:56Z"] {
            assert_eq!(When::parse(text), When::Unknown, "{text}");
        }
    }

    #[test]
    fn ages_are_ordered_only_when_their_intervals_are_apart() {
        assert!(When::parse("6m").is_before(When::parse("5m")));
        assert!(!When::parse("5m30s").is_before(When::parse("5m")));
        assert!(!When::parse("5m").is_before(When::parse("5m")));
    }
}
