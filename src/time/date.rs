//! Dates with a year: RFC 3339, Go's default form, and the form that describe prints.

use chrono::NaiveDate;
use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_while_m_n};
use nom::character::complete::{char, multispace1, one_of};
use nom::combinator::{map_opt, opt, value};
use nom::error::{Error, ErrorKind};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::When;

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A date with no zone is `When::Clock`. Year 1, which Go prints for an unset time, is `When::Unknown`.
pub fn date(input: &str) -> IResult<&str, When> {
    let parts = (alt((numeric_day, named_day)), clock, opt(zone));
    map_opt(parts, |((year, month, day), (hour, minute, second), offset)| {
        let wall = NaiveDate::from_ymd_opt(year as i32, month, day)?.and_hms_opt(hour, minute, second.min(59))?;
        let seconds = wall.and_utc().timestamp();
        Some(match offset {
            _ if year <= 1 => When::Unknown,
            Some(offset) => When::At(seconds - offset),
            None => When::Clock { seconds, has_year: true },
        })
    })
    .parse(input)
}

/// A number of `least` to `most` digits. Dates are everywhere, and nom's own way to this is several times slower.
pub fn digits<'a>(least: usize, most: usize) -> impl Fn(&'a str) -> IResult<&'a str, u32> {
    move |input| {
        let digits = input.bytes().take(most).take_while(u8::is_ascii_digit);
        match digits.fold((0, 0), |(count, sum), digit| (count + 1, sum * 10 + u32::from(digit - b'0'))) {
            (count, number) if count >= least => Ok((&input[count..], number)),
            _ => Err(nom::Err::Error(Error::new(input, ErrorKind::Digit))),
        }
    }
}

/// One of these ASCII characters, as `one_of` reads it but without decoding.
fn mark<'a>(marks: &'static [u8]) -> impl Fn(&'a str) -> IResult<&'a str, u8> {
    move |input| match input.as_bytes().first() {
        Some(first) if marks.iter().any(|mark| mark == first) => Ok((&input[1..], *first)),
        _ => Err(nom::Err::Error(Error::new(input, ErrorKind::OneOf))),
    }
}

fn numeric_day(input: &str) -> IResult<&str, (u32, u32, u32)> {
    let dash = || mark(b"-/");
    let separator = alt((mark(b"T"), value(0, multispace1)));
    (digits(4, 4), preceded(dash(), digits(2, 2)), terminated(preceded(dash(), digits(2, 2)), separator)).parse(input)
}

fn named_day(input: &str) -> IResult<&str, (u32, u32, u32)> {
    let month = map_opt(take(3usize), |name| MONTHS.iter().position(|month| *month == name));
    let weekday = take_while_m_n(3, 3, |letter: char| letter.is_ascii_alphabetic());
    (weekday, char(','), multispace1, digits(1, 2), multispace1, month, multispace1, digits(4, 4), multispace1)
        .map(|(_, _, _, day, _, month, _, year, _)| (year, month as u32 + 1, day))
        .parse(input)
}

/// Hours, minutes and seconds, past any fraction.
pub fn clock(input: &str) -> IResult<&str, (u32, u32, u32)> {
    let mut time = (digits(2, 2), preceded(mark(b":"), digits(2, 2)), preceded(mark(b":"), digits(2, 2)));
    let (rest, time) = time.parse(input)?;
    let fraction = mark(b".,")(rest).map_or(0, |(digits, _)| digits.bytes().take_while(u8::is_ascii_digit).count());
    Ok((if fraction > 0 { &rest[1 + fraction..] } else { rest }, time))
}

/// Seconds east of UTC. A zone's name alone is ambiguous, so only UTC is taken.
fn zone(input: &str) -> IResult<&str, i64> {
    let offset = (opt(multispace1), one_of("+-"), digits(2, 2), opt(char(':')), digits(2, 2))
        .map(|(_, sign, hours, _, minutes)| i64::from(hours * 3600 + minutes * 60) * if sign == '-' { -1 } else { 1 });
    alt((value(0, mark(b"Z")), offset, value(0, (multispace1, alt((tag("UTC"), tag("GMT"))))))).parse(input)
}
