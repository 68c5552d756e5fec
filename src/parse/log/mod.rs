//! The prefixes of log lines: klog, journal, dmesg, CRI, logfmt, JSON and plain time stamps.

mod fields;
mod journal;
mod level;
mod pod;
mod repeats;
mod stamp;
#[cfg(test)]
mod tests;

pub use pod::{PodName, stern};
pub use repeats::stable_words;
pub use stamp::epoch;

use crate::cite::Span;
use crate::time::When;

/// A CI stamp, `--prefix`, `--timestamps`, a journal and klog can all stand before one message.
const MOST_LAYERS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct LogLine<'a> {
    /// The whole entry: prefix, message and continuation lines.
    pub span: Span,
    /// Where the message starts, after every prefix.
    pub message_start: u32,
    pub when: When,
    pub level: Option<Level>,
    /// From a journal or syslog prefix.
    pub host: Option<&'a str>,
    /// From a journal prefix; `kernel` for dmesg.
    pub unit: Option<&'a str>,
    /// From `kubectl logs --prefix`, stern or Loki.
    pub pod: Option<PodName<'a>>,
}

/// One prefix, and the text after it.
#[derive(Default)]
struct Layer<'a> {
    rest: &'a str,
    when: When,
    level: Option<Level>,
    /// Host and unit.
    source: (Option<&'a str>, Option<&'a str>),
    pod: Option<PodName<'a>>,
    /// Sentences and tables hold such text too, so alone it counts only at the start of a line.
    is_weak: bool,
    /// The message follows, and no further prefix.
    is_last: bool,
}

/// Reads the log prefixes that start exactly at `start`. The span ends with them: the caller extends it.
pub fn prefix_at(body: &str, start: usize) -> Option<LogLine<'_>> {
    let input = body.get(start..)?;
    let mut next = Some(layer(input, false)?);
    let mut line = LogLine::default();
    let (mut rest, mut is_weak, mut depth) = (input, true, 0);
    while let Some(found) = next {
        line.when = line.when.or(found.when);
        line.level = found.level.or(line.level);
        line.host = line.host.or(found.source.0);
        line.unit = line.unit.or(found.source.1);
        line.pod = line.pod.or(found.pod);
        is_weak &= found.is_weak && (depth == 0 || found.level.is_none());
        rest = skip_blanks(found.rest);
        depth += 1;
        next = if found.is_last || depth == MOST_LAYERS { None } else { layer(rest, true) };
    }
    if is_weak && !starts_line(body, start) {
        return None;
    }
    line.level = line.level.or_else(|| level::opening_word(rest));
    line.span = Span::new(start, body.len() - rest.len());
    line.message_start = line.span.end;
    Some(line)
}

fn layer(input: &str, is_inner: bool) -> Option<Layer<'_>> {
    let inner_level = || is_inner.then(|| level::marked(input, true))?;
    match input.as_bytes() {
        [b'I' | b'W' | b'E' | b'F', b'0' | b'1', ..] => stamp::klog(input),
        [b'{', b'"', ..] => fields::json(input),
        [b'{', b'a'..=b'z' | b'_', ..] if is_inner => pod::labels(input),
        [b'[', ..] => stamp::bracketed(input).or_else(|| level::marked(input, is_inner)),
        [b'0'..=b'9', ..] => stamp::numeric(input).or_else(|| journal::syslog(input)).or_else(inner_level),
        [b'A'..=b'Z', b'A'..=b'Z', ..] => level::marked(input, is_inner),
        [b'a'..=b'z' | b'A'..=b'Z' | 0x80.., ..] => {
            (fields::logfmt(input).or_else(|| journal::syslog(input)).or_else(|| stamp::talos_kernel(input)))
                .or_else(|| if is_inner { inner_level() } else { behind_stern(input) })
        }
        _ => inner_level(),
    }
}

/// A pod and a container, if another prefix follows them.
fn behind_stern(input: &str) -> Option<Layer<'_>> {
    let (pod, rest) = stern(input)?;
    layer(rest, true).map(|_| Layer { rest, pod: Some(pod), is_weak: true, ..Layer::default() })
}

fn skip_blanks(input: &str) -> &str {
    input.trim_start_matches([' ', '\t'])
}

fn starts_line(body: &str, start: usize) -> bool {
    body.as_bytes()[..start].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|&byte| byte == b'\n')
}
