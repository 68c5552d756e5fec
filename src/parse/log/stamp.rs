//! Prefixes that open with a time.

use chrono::NaiveDate;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::character::complete::{alpha1, char, digit1, i64 as whole, one_of, space0, space1};
use nom::combinator::{map_opt, opt, recognize, verify};
use nom::error::Error;
use nom::number::complete::double;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::{Layer, Level, PodName, journal, level, skip_blanks};
use crate::parse::scan::ByteSet;
use crate::time::{When, clock, date, digits};

type Clock = (u32, u32, u32);

/// `E0102 15:04:05.123456    1234 file.go:56]`
pub fn klog(input: &str) -> Option<Layer<'_>> {
    const SOURCE: ByteSet = ByteSet::ALPHANUMERIC.and(b" \t-._:/<>@+~()");
    let source = SOURCE.word(160);
    let mut header = (one_of("IWEF"), digits(2, 2), digits(2, 2), space1, clock, opt((space1, source, char(']'))));
    let (rest, (letter, month, day, _, time, _)) = header.parse(input).ok()?;
    let when = wall_clock(None, month, day, time)?;
    Some(Layer { rest, when, level: level::of_letter(letter), is_last: true, ..Layer::default() })
}

/// `[pod/P/C]`, dmesg's `[  12.345678]` and `[Mon Jan  2 15:04:05 2006]`, and a date in brackets.
pub fn bracketed(input: &str) -> Option<Layer<'_>> {
    const NAME: ByteSet = ByteSet::ALPHANUMERIC.and(b"-.");
    let name = || NAME.word(253);
    let pod: IResult<_, _> = delimited(tag("[pod/"), (name(), preceded(char('/'), name())), char(']')).parse(input);
    if let Ok((rest, (pod, container))) = pod {
        return Some(Layer { rest, pod: Some(PodName { namespace: "", pod, container }), ..Layer::default() });
    }
    let uptime = terminated(preceded(space0, whole), (char('.'), digits(6, 6))).map(When::Uptime);
    if let Ok((rest, when)) = delimited(char('['), alt((uptime, ctime, human)), char(']')).parse(input) {
        // Apache's error log has the same time, and then `[module:level]`.
        let tag = rest.strip_prefix(" [").and_then(|rest| rest.split_once(']'));
        if let Some((level, rest)) = tag.and_then(|(tag, rest)| Some((level::named(tag.rsplit(':').next()?)?, rest))) {
            return Some(Layer { rest, when, level: Some(level), is_last: true, ..Layer::default() });
        }
        let of_kernel = Layer { rest, when, source: (None, Some("kernel")), ..Layer::default() };
        return Some(journal::tagged_with_process(rest, when).unwrap_or(of_kernel));
    }
    let (rest, when) = delimited(char('['), alt((date, day_first)), char(']')).parse(input).ok()?;
    Some(Layer { rest, when, ..Layer::default() })
}

/// `dmesg -H` prints `Jan 2 15:04` once a minute, and otherwise the seconds since the line before.
fn human(input: &str) -> IResult<&str, When> {
    let name = map_opt(take_while_m_n(3, 3, char::is_alphabetic), journal::month_number);
    let minute = (name, space0, digits(1, 2), space1, digits(2, 2), char(':'), digits(2, 2));
    let minute = map_opt(minute, |(month, _, day, _, hour, _, minute)| wall_clock(None, month, day, (hour, minute, 0)));
    let gap = (space0, one_of("+-"), digit1, char('.'), digits(6, 6)).map(|_| When::Unknown);
    alt((minute, gap)).parse(input)
}

/// `kern:  notice: [2006-01-02T15:04:05.123Z]:`. Talos writes all its own messages as warnings of `user`.
pub fn talos_kernel(input: &str) -> Option<Layer<'_>> {
    let facility = alt((tag("kern:"), tag("user:"), tag("daemon:")));
    let (rest, (facility, _, priority, _, when, _)) =
        (facility, space1, alpha1, tag(": ["), date, tag("]:")).parse(input).ok()?;
    let is_kernel = facility == "kern:";
    let level = level::named(priority).filter(|_| is_kernel);
    Some(Layer { rest, when, level, source: (None, is_kernel.then_some("kernel")), is_last: true, ..Layer::default() })
}

/// Every form whose first byte is a digit, but for a journal line whose month is a number.
pub fn numeric(input: &str) -> Option<Layer<'_>> {
    let length = input.bytes().take(11).take_while(u8::is_ascii_digit).count();
    match (length, input.as_bytes().get(length)?) {
        (4, b'-' | b'/') => dated(input),
        (1 | 10, b'.') => since_epoch(input),
        (2, b'-') => day_first(input).ok().map(|(rest, when)| Layer { rest, when, ..Layer::default() }),
        (_, b':') => redis(input).or_else(|| time_of_day(input)),
        _ => None,
    }
}

/// Logback's default form, which has no date.
fn time_of_day(input: &str) -> Option<Layer<'_>> {
    let layer = level::marked(skip_blanks(clock(input).ok()?.0), true)?;
    Some(Layer { is_weak: false, ..layer })
}

fn dated(input: &str) -> Option<Layer<'_>> {
    let (after_date, when) = date(input).ok()?;
    let stamp = &input[..input.len() - after_date.len()];
    let rest = skip_zone_name(after_date);
    if !rest.starts_with([' ', '\t', '\n', '\r', ':']) && !rest.is_empty() {
        return None;
    }
    if let Some(layer) = journal::tagged_with_process(rest, when) {
        return Some(layer);
    }
    let rest = skip_blanks(rest.strip_prefix(':').unwrap_or(rest));
    let fraction = stamp.bytes().position(|byte| matches!(byte, b'.' | b',')).map(|mark| &stamp.as_bytes()[mark..]);
    let is_go_log = stamp.as_bytes()[4] == b'/';
    if !is_go_log && continues_a_table_row(rest, fraction.is_some()) {
        return None;
    }
    let stream: IResult<_, _> = (alt((tag("stdout "), tag("stderr "))), one_of("FP")).parse(rest);
    if let Ok((rest, _)) = stream {
        return Some(Layer { rest, when, ..Layer::default() });
    }
    // The runtime's stamps have nanoseconds, which the API's have not.
    let is_precise = matches!(fraction, Some([b'.', digits @ ..]) if digits.len() > 6) && stamp.contains('T');
    Some(Layer { rest, when, is_weak: !is_go_log && !is_precise, ..Layer::default() })
}

/// Event and condition rows open with a date too, followed by another, a count, a type or a status.
fn continues_a_table_row(rest: &str, has_fraction: bool) -> bool {
    if has_fraction && !rest.starts_with(['N', 'W']) {
        return false;
    }
    let rest = &rest[..rest.floor_char_boundary(160)];
    let mut words = rest.lines().next().unwrap_or_default().split_ascii_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_reason = second.starts_with(char::is_uppercase) && second.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match first {
        "Normal" | "Warning" => is_reason,
        _ if has_fraction => false,
        "" | "True" | "False" | "Unknown" | "<nil>" | "<unknown>" => true,
        _ => first.bytes().all(|byte| byte.is_ascii_digit()) && !second.starts_with('[') || date(rest).is_ok(),
    }
}

/// Skips the `CET` that follows a time in journals, in PostgreSQL's logs and in Go's default form.
pub fn skip_zone_name(input: &str) -> &str {
    const CAPITALS: ByteSet = ByteSet::of(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    let name = alt((verify(CAPITALS.word(4), |name: &str| name.len() >= 3), recognize((one_of("+-"), digits(2, 2)))));
    match preceded(char(' '), name).parse(input) {
        Ok((rest, name)) if rest.starts_with(' ') && (name.ends_with(['T', 'K']) || name == "UTC") => rest,
        Ok((rest, name)) if rest.starts_with(' ') && name.starts_with(['+', '-']) => rest,
        _ => input,
    }
}

/// `journalctl -o short-unix`, and zap's console form.
fn since_epoch(input: &str) -> Option<Layer<'_>> {
    let (rest, number) = double::<_, Error<_>>(input).ok()?;
    let when = epoch(number)?;
    journal::tagged_with_process(rest, when).or_else(|| {
        let level = level::named(skip_blanks(rest).split([' ', '\t']).next()?)?;
        Some(Layer { rest, when, level: Some(level), ..Layer::default() })
    })
}

/// Loggers count seconds, milliseconds, microseconds or nanoseconds; the size tells which.
pub fn epoch(number: f64) -> Option<When> {
    let seconds = [1.0, 1e3, 1e6, 1e9].iter().map(|unit| number / unit).find(|seconds| (1e9..1e10).contains(seconds));
    seconds.map(|seconds| When::At(seconds as i64))
}

/// `1:M 02 Jan 2024 15:04:05.123 # text`
fn redis(input: &str) -> Option<Layer<'_>> {
    let mut prefix = (digit1, char(':'), one_of("MSCX"), space1, day_first, space1, one_of(".-*#"));
    let (rest, (_, _, _, _, when, _, mark)) = prefix.parse(input).ok()?;
    let level = Some(if mark == '#' { Level::Warning } else { Level::Info });
    Some(Layer { rest, when, level, is_last: true, ..Layer::default() })
}

/// `02 Jan 2024 15:04:05` and `02-Jan-2024 15:04:05`
fn day_first(input: &str) -> IResult<&str, When> {
    let parts = (digits(2, 2), one_of(" -"), month, one_of(" -"), digits(4, 4), space1, clock);
    map_opt(parts, |(day, _, month, _, year, _, time)| wall_clock(Some(year), month, day, time)).parse(input)
}

/// `Mon Jan  2 15:04:05 2006`
fn ctime(input: &str) -> IResult<&str, When> {
    let weekday = take_while_m_n(1, 4, char::is_alphabetic);
    let parts = (weekday, space1, month, space1, digits(1, 2), space1, clock, space1, digits(4, 4));
    map_opt(parts, |(_, _, month, _, day, _, time, _, year)| wall_clock(Some(year), month, day, time)).parse(input)
}

fn month(input: &str) -> IResult<&str, u32> {
    map_opt(take_while_m_n(2, 5, char::is_alphanumeric), journal::month_number).parse(input)
}

pub fn wall_clock(year: Option<u32>, month: u32, day: u32, (hour, minute, second): Clock) -> Option<When> {
    let day = NaiveDate::from_ymd_opt(year.unwrap_or(2000) as i32, month, day)?;
    let seconds = day.and_hms_opt(hour, minute, second.min(59))?.and_utc().timestamp();
    Some(When::Clock { seconds, has_year: year.is_some() })
}
