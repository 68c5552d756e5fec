//! The small phrases that every format shares.

use std::fmt::{self, Display, Formatter};

use crate::prose::{count, short_list, some_of};
use crate::wire::{Duration, Moment, Outcome, Question};
use crate::{Confidence, Evidence, Incident, ObjectName, Status};

impl Display for ObjectName {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(formatter, "{} {namespace}/{}", self.kind, self.name),
            None => write!(formatter, "{} {}", self.kind, self.name),
        }
    }
}

impl Display for Confidence {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Possible => "possible",
            Self::Likely => "likely",
            Self::Confirmed => "confirmed",
        })
    }
}

impl Display for Status {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Ongoing => "ongoing",
            Self::Unknown => "unknown",
            Self::Recovered => "recovered",
        })
    }
}

impl Display for Outcome {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Skipped => "skipped",
            Self::Cut => "cut",
            Self::NotUnderstood => "not understood",
            Self::Needless => "needless",
        })
    }
}

/// `confirmed, ongoing`. An unknown status goes without saying.
pub fn standing(incident: &Incident) -> String {
    match incident.status {
        Status::Unknown => incident.confidence.to_string(),
        status => format!("{}, {status}", incident.confidence),
    }
}

/// The cause in general words.
pub fn title(incident: &Incident) -> &str {
    if incident.title.is_empty() { &incident.cause } else { &incident.title }
}

/// Rules speak in the present tense, so what is over is marked as such wherever its sentence stands.
pub fn summary(incident: &Incident) -> String {
    format!("{}{}", if incident.is_live() { "" } else { "At the time: " }, readable(&incident.summary))
}

/// A sentence with its digests shortened and its durations rounded. The evidence and JSON keep them whole.
pub fn readable(sentence: &str) -> String {
    let mut out = String::with_capacity(sentence.len());
    for (index, part) in sentence.trim_end_matches([':', ' ']).split_inclusive('`').enumerate() {
        let is_command = index % 2 == 1;
        for piece in part.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '.') {
            let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            out += &if is_command { None } else { in_short(word) }.unwrap_or_else(|| word.to_owned());
            out += &piece[word.len()..];
        }
    }
    out
}

fn in_short(word: &str) -> Option<String> {
    if word.len() >= 56 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Some(format!("{}…", &word[..12]));
    }
    // Go prints nanoseconds: 1.601739893s, 2m0.000914s.
    let (whole, rest) =
        word.split_once('.').filter(|(whole, _)| whole.starts_with(|first: char| first.is_ascii_digit()))?;
    let unit = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (larger, units) = whole.split_at(whole.trim_end_matches(|letter: char| letter.is_ascii_digit()).len());
    let value: f64 = format!("{units}.{}", &rest[..rest.len() - unit.len()]).parse().ok()?;
    let decimals = if value >= 10.0 || !larger.is_empty() {
        0
    } else if value >= 1.0 {
        1
    } else {
        3
    };
    (matches!(unit, "s" | "ms" | "µs") && rest.len() - unit.len() > 3)
        .then(|| format!("{larger}{value:.decimals$}{unit}"))
}

/// `Pods a, b and 3 more in shop`, where they are of one kind and namespace.
pub fn objects(objects: &[&ObjectName], most: usize) -> String {
    match objects {
        [first, rest @ ..]
            if !rest.is_empty()
                && rest.iter().all(|each| (&each.kind, &each.namespace) == (&first.kind, &first.namespace))
                && !first.kind.ends_with(['s', 'y']) =>
        {
            let names: Vec<_> = objects.iter().map(|object| &object.name).collect();
            let place = first.namespace.as_ref().map(|namespace| format!(" in {namespace}")).unwrap_or_default();
            format!("{}s {}{place}", first.kind, short_list(&names, most))
        }
        _ => some_of(objects, most),
    }
}

/// What is over needs no mending.
pub fn fix(incident: &Incident) -> &str {
    if incident.is_live() { &incident.fix } else { "" }
}

pub fn meaning(confidence: Confidence) -> &'static str {
    match confidence {
        Confidence::Confirmed => "A component said so, or the numbers prove it.",
        Confidence::Likely => "It rests on a stated assumption.",
        Confidence::Possible => "It fits the evidence, as other causes would.",
    }
}

/// A label and a sentence.
pub fn question(question: Question) -> (&'static str, &'static str) {
    match question {
        Question::Removal => ("Removal", "What removed or moved a pod?"),
        Question::Restarts => ("Restarts", "Why does it stay on its node?"),
        Question::Owner => ("Owner", "Who recreates it, and how is it stopped?"),
        Question::Count => ("Count", "Why this many pods?"),
        Question::Rollout => ("Rollout", "Does a change roll out?"),
        Question::Service => ("Service", "Who is behind the same Service?"),
        Question::Changes => ("Changes", "Who changed it?"),
        Question::ScaleDown => ("Scale-down", "Which pod goes first?"),
    }
}

/// `at 2025-03-01T10:00:00Z`, or `5m before capture`.
pub fn at(moment: &Moment) -> String {
    format!("{}{}", if moment.shown.contains(':') { "at " } else { "" }, moment.shown)
}

/// `at least 3 h 12 min`.
pub fn duration(duration: &Duration) -> String {
    let seconds = duration.seconds;
    let units = [(seconds / 86400, "d"), (seconds / 3600 % 24, "h"), (seconds / 60 % 60, "min"), (seconds % 60, "s")];
    let parts = units.into_iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
    let parts: Vec<_> = parts.map(|(count, unit)| format!("{count} {unit}")).collect();
    format!("{}{}", if duration.at_least { "at least " } else { "" }, parts.join(" "))
}

/// When an incident was seen, and when it was over.
pub fn period(incident: &Incident) -> Option<String> {
    let length = incident.duration.as_ref().map(|length| format!(", after {}", duration(length)));
    let end = incident.recovered_at.as_ref().map(|end| format!("; over {}{}", at(end), length.unwrap_or_default()));
    Some(sightings(incident)? + &end.unwrap_or_default())
}

fn sightings(incident: &Incident) -> Option<String> {
    match (&incident.onset, &incident.last_seen) {
        (Some(first), Some(last)) if first.shown != last.shown => {
            const AGE: &str = " before capture";
            let shared = [AGE, " (no zone)"].into_iter().filter(|end| last.shown.ends_with(end));
            let from = shared.filter_map(|end| first.shown.strip_suffix(end)).next().unwrap_or(&first.shown);
            let day =
                first.shown.split_inclusive(['T', ' ']).next().filter(|day| day.contains('-')).unwrap_or_default();
            Some(format!("from {from} to {}", last.shown.strip_prefix(day).unwrap_or(&last.shown)))
        }
        (Some(first), None) => Some(format!("from {}", first.shown)),
        (_, Some(last)) => Some(last.shown.clone()),
        (None, None) => None,
    }
}

pub fn file_name(file: &str) -> &str {
    if file == "-" { "stdin" } else { file }
}

/// `ticket.txt:12`
pub fn place(evidence: &Evidence) -> String {
    format!("{}:{}", file_name(&evidence.file), evidence.line)
}

/// The last part of a path, also inside an archive.
pub fn base_name(file: &str) -> &str {
    file_name(file).rsplit(['/', '!', '\\']).next().unwrap_or(file)
}

pub fn size(bytes: u64) -> String {
    match unit_prefix::NumberPrefix::decimal(bytes as f64) {
        unit_prefix::NumberPrefix::Standalone(_) => count(bytes, "byte"),
        unit_prefix::NumberPrefix::Prefixed(prefix, number) => format!("{number:.2} {prefix}B"),
    }
}

/// The parts of a sentence, and whether each stood between backticks. An unpaired backtick is text.
pub fn spans(text: &str) -> Vec<(&str, bool)> {
    let (mut parts, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        parts.extend([(before, false), (code, true)]);
        rest = after;
    }
    parts.push((rest, false));
    parts.retain(|(part, _)| !part.is_empty());
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_rounded_and_digests_shortened_outside_commands() {
        let digest = "0a1b2c3d4e5f6071".repeat(4);
        assert_eq!(
            readable(&format!(
                "a@sha256:{digest} took 1.601739893s, 2m0.000914s, 712.1623ms and 1.25s. v1.30.1234s `rm {digest}`:"
            )),
            format!("a@sha256:0a1b2c3d4e5f… took 1.6s, 2m0s, 712ms and 1.25s. v1.30.1234s `rm {digest}`")
        );
    }
}
