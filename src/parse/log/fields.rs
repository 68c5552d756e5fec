//! Lines of keys and values: logfmt and JSON.

use memchr::memchr3;

use super::stamp::epoch;
use super::{Layer, Level, PodName, level, skip_blanks};
use crate::cite::Span;
use crate::time::{When, date};

/// These keep the work for one line bounded, whatever follows it.
const LONGEST_JSON_LINE: usize = 16 * 1024;
const DEEPEST_JSON: usize = 8;
const MOST_LEADING_FIELDS: usize = 6;

#[derive(PartialEq)]
enum Meaning {
    Time,
    Level,
    Origin,
    Other,
}

fn classify(key: &str) -> Meaning {
    match key {
        "time" | "ts" | "t" | "timestamp" | "@timestamp" | "@t" | "asctime" => Meaning::Time,
        "level" | "lvl" | "severity" | "log.level" | "levelname" | "@l" => Meaning::Level,
        "caller" | "logger" | "source" => Meaning::Origin,
        _ => Meaning::Other,
    }
}

fn time(value: &str) -> When {
    date(value).map(|(_, when)| when).ok().or_else(|| epoch(value.parse().ok()?)).unwrap_or_default()
}

/// `time="…" level=error`. The message is every field after those.
pub fn logfmt(input: &str) -> Option<Layer<'_>> {
    if !input.starts_with(['t', 'l']) {
        return None;
    }
    let mut layer = Layer { rest: input, is_last: true, ..Layer::default() };
    for _ in 0..MOST_LEADING_FIELDS {
        let Some((key, value, rest)) = logfmt_field(layer.rest) else { break };
        match key {
            Meaning::Time => layer.when = time(value),
            Meaning::Level => layer.level = level::named(value),
            _ => {}
        }
        layer.rest = skip_blanks(rest);
    }
    layer.is_weak = layer.level.is_none();
    (layer.when.is_known() || layer.level.is_some()).then_some(layer)
}

fn logfmt_field(input: &str) -> Option<(Meaning, &str, &str)> {
    let length = input.bytes().take(10).position(|byte| byte == b'=' || byte == b' ')?;
    let key = Some(classify(&input[..length])).filter(|key| *key != Meaning::Other)?;
    let value = input[length..].strip_prefix('=')?;
    let (value, rest) = string(value).unwrap_or_else(|| value.split_at(value.find([' ', '\n']).unwrap_or(value.len())));
    Some((key, value, rest))
}

/// One JSON object on a line, perhaps cut short. The message starts at its first field that is no part of a header.
pub fn json(input: &str) -> Option<Layer<'_>> {
    let window = &input[..input.floor_char_boundary(LONGEST_JSON_LINE)];
    let mut layer = Layer { is_last: true, ..Layer::default() };
    let (mut message_start, mut has_text, mut has_error, mut has_verbosity) = (None, false, false, false);
    let (mut rest, mut wrapped) = (&window[1..], input.strip_prefix("{\"log\":\""));
    while let Some((key, value, after)) = json_field(rest) {
        match (classify(key), key) {
            (Meaning::Time, _) => layer.when = layer.when.or(time(value)),
            (Meaning::Level, _) => layer.level = level::named(value).or_else(|| numbered_level(value)),
            (Meaning::Origin, _) => {}
            (_, "kind" | "apiVersion" | "metadata") if message_start.is_none() => return None,
            (_, "labels" | "kubernetes") if value.starts_with('{') => layer.pod = layer.pod.or(pod_in(value)),
            (_, other) => {
                // Loki's envelope around the line as it was written.
                if other == "line" && layer.pod.is_some() {
                    wrapped = input.get(Span::of(input, value).start as usize..).filter(|_| !value.is_empty());
                }
                has_text |= wrapped.is_some() || matches!(other, "msg" | "message" | "log" | "@m");
                has_error |= other == "err";
                has_verbosity |= other == "v";
                message_start.get_or_insert(window.len() - rest.len());
            }
        }
        let Some(more) = after.strip_prefix(',') else { break };
        rest = skip_blanks(more);
    }
    if u8::from(layer.when.is_known()) + u8::from(layer.level.is_some()) + u8::from(has_text) < 2 {
        return None;
    }
    // klog's JSON states no level: its errors are the entries without a verbosity.
    layer.level = layer.level.or(has_verbosity.then_some(Level::Info)).or(has_error.then_some(Level::Error));
    layer.rest = &input[message_start.unwrap_or(1)..];
    if let Some(wrapped) = wrapped {
        (layer.rest, layer.is_last) = (wrapped, false);
    }
    Some(layer)
}

fn pod_in(labels: &str) -> Option<PodName<'_>> {
    let (mut pod, mut rest) = (PodName::default(), labels);
    while let Some((label, value, after)) = rest.strip_prefix(['{', ',']).and_then(|more| json_field(skip_blanks(more)))
    {
        pod.set(label, value);
        rest = after;
    }
    pod.if_named()
}

/// As pino and bunyan write them.
fn numbered_level(value: &str) -> Option<Level> {
    match value {
        "10" | "20" | "30" => Some(Level::Info),
        "40" => Some(Level::Warning),
        "50" => Some(Level::Error),
        "60" => Some(Level::Fatal),
        _ => None,
    }
}

fn json_field(input: &str) -> Option<(&str, &str, &str)> {
    let (key, rest) = string(input)?;
    let value = skip_blanks(rest.strip_prefix(':')?);
    let (value, rest) = string(value).or_else(|| unquoted(value)).unwrap_or_default();
    Some((key, value, rest))
}

/// The raw content of a quoted string that closes on its line, and what follows.
fn string(input: &str) -> Option<(&str, &str)> {
    let content = input.strip_prefix('"')?;
    let mut at = 0;
    loop {
        at += memchr3(b'"', b'\\', b'\n', content.as_bytes().get(at..)?)?;
        match content.as_bytes()[at] {
            b'"' => return Some((&content[..at], &content[at + 1..])),
            b'\\' => at += 2,
            _ => return None,
        }
    }
}

/// A number, a literal, or a whole nested value.
fn unquoted(input: &str) -> Option<(&str, &str)> {
    let (mut at, mut depth) = (0, 0);
    loop {
        match input.as_bytes().get(at)? {
            b',' | b'}' | b']' if depth == 0 => return Some(input.split_at(at)),
            b'{' | b'[' if depth < DEEPEST_JSON => depth += 1,
            b'{' | b'[' | b'\n' => return None,
            b'}' | b']' => depth -= 1,
            b'"' => at += string(&input[at..])?.0.len() + 1,
            _ => {}
        }
        at += 1;
    }
}
