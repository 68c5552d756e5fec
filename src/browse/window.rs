//! `--since` and `--until`, held against the times of log lines.

use super::{Bundle, Printer};
use crate::Error;
use crate::prose::count;
use crate::time::{Window, time_or_age};

pub fn window(bundle: &Bundle<'_>, since: Option<&str>, until: Option<&str>) -> Result<Window, Error> {
    let parse = |text: Option<&str>| {
        text.map(|text| time_or_age(text).map_err(|advice| Error::new(format!("'{text}': {advice}")))).transpose()
    };
    let (since, until) = (parse(since)?, parse(until)?);
    let has_age = since.iter().chain(&until).any(|bound| bound.instant().is_none());
    let window = Window::between(since, until, has_age.then(|| capture_time(bundle)).transpose()?);
    if window.since.zip(window.until).is_some_and(|(since, until)| until < since) {
        return Err(Error::new("--until is earlier than --since, so nothing could match. Swap them."));
    }
    Ok(window)
}

pub fn note_undated(printer: &mut Printer<'_>, lines: u64) {
    if lines > 0 {
        printer.note(format!("Left out: {} with no time to hold against --since or --until.", count(lines, "line")));
    }
}

/// Where the objects give no time, the logs do.
fn capture_time(bundle: &Bundle<'_>) -> Result<i64, Error> {
    if let Some((at, _)) = bundle.capture_time(&bundle.world_of(&["Node"])?)? {
        return Ok(at);
    }
    let captured = bundle.extract(|_, _| true)?.world.captured;
    let advice = "the input does not show when it was saved. Give a time instead of an age, or add --captured-at.";
    captured.map(|captured| captured.at).ok_or_else(|| Error::new(advice))
}
