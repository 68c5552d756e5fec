//! Ages as kubectl prints them. They are truncated, so each stands for an interval.

use nom::character::complete::{one_of, u32 as number};
use nom::combinator::opt;
use nom::{IResult, Parser};

use super::When;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const YEAR: i64 = 365 * DAY;

/// `5m`, `3h12m`, `2y1d`. A lone unit gets that unit as its step, which is right for old and new kubectl alike.
pub fn age(input: &str) -> IResult<&str, When> {
    let (rest, ((count, unit), smaller)) = (part, opt(part)).parse(input)?;
    let (more, step) = smaller.unwrap_or((0, unit));
    let min = count * unit + more * step;
    Ok((rest, When::ago(min, min + step)))
}

fn part(input: &str) -> IResult<&str, (i64, i64)> {
    let seconds = |unit| match unit {
        's' => 1,
        'm' => MINUTE,
        'h' => HOUR,
        'd' => DAY,
        _ => YEAR,
    };
    (number.map(i64::from), one_of("smhdy").map(seconds)).parse(input)
}

pub fn show_duration(seconds: i64) -> String {
    match seconds.max(0) {
        short if short < 2 * MINUTE => format!("{short}s"),
        minutes if minutes < 3 * HOUR => format!("{}m", minutes / MINUTE),
        hours if hours < 2 * DAY => format!("{}h", hours / HOUR),
        days => format!("{}d", days / DAY),
    }
}
