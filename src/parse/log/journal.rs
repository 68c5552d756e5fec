//! journalctl and syslog: a time, a host and a unit.

use nom::character::complete::{char, digit1, space1};
use nom::combinator::opt;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::stamp::{skip_zone_name, wall_clock};
use super::{Layer, skip_blanks};
use crate::parse::scan::ByteSet;
use crate::time::{When, clock, date, digits};

const LONGEST_MONTH: usize = 16;

/// How each month's abbreviation starts in the commoner locales.
const MONTHS: [&[&str]; 12] = [
    &["jan", "ene", "gen", "sty", "янв", "січ", "oca"],
    &["feb", "fév", "fev", "lut", "фев", "лют", "şub"],
    &["mar", "mär", "mrt", "мар", "бер"],
    &["apr", "avr", "abr", "kwi", "апр", "кві", "nis"],
    &["may", "mai", "mag", "maj", "mei", "мая", "май", "тра"],
    &["jun", "juin", "giu", "cze", "июн", "чер", "haz"],
    &["jul", "juil", "lug", "lip", "июл", "лип", "tem"],
    &["aug", "aoû", "ago", "sie", "авг", "сер", "ağu"],
    &["sep", "set", "wrz", "сен", "вер", "eyl"],
    &["oct", "okt", "ott", "out", "paź", "окт", "жов", "eki"],
    &["nov", "lis", "ноя", "лис", "kas"],
    &["dec", "dez", "déc", "dic", "des", "gru", "дек", "гру", "ara"],
];

/// `Jan 02 15:04:05 HOST unit[PID]:` in any locale, and `Mon 2006-01-02 15:04:05 CET HOST unit[PID]:`.
pub fn syslog(input: &str) -> Option<Layer<'_>> {
    let length = input.bytes().take(LONGEST_MONTH).position(|byte| byte <= b' ')?;
    let (name, rest) = (&input[..length], skip_blanks(&input[length..]));
    if !rest.as_bytes().first()?.is_ascii_digit() {
        return None;
    }
    if let Ok((rest, (day, _, time))) = (digits(1, 2), space1, clock).parse(rest) {
        let when = month_number(name).and_then(|month| wall_clock(None, month, day, time));
        let untagged = || Some(Layer { rest, when: when?, is_weak: true, ..Layer::default() });
        return tagged(rest, when.unwrap_or_default()).map(|(layer, _)| layer).or_else(untagged);
    }
    let is_weekday = name.chars().count() <= 3 && name.starts_with(char::is_uppercase);
    let (rest, when) = is_weekday.then(|| date(rest).ok())??;
    tagged_with_process(skip_zone_name(rest), when)
}

/// After a time that other programs write too, `word word:` is a host and a unit only with a process id.
pub fn tagged_with_process(input: &str, when: When) -> Option<Layer<'_>> {
    tagged(input, when).filter(|(_, is_certain)| *is_certain).map(|(layer, _)| layer)
}

fn tagged(input: &str, when: When) -> Option<(Layer<'_>, bool)> {
    const HOST: ByteSet = ByteSet::ALPHANUMERIC.and(b"-._");
    const UNIT: ByteSet = HOST.and(b"@/()");
    let process = opt(delimited(char('['), digit1, char(']')));
    let parsed: IResult<_, _> =
        (preceded(space1, HOST.word(253)), preceded(space1, UNIT.word(253)), process, char(':')).parse(input);
    let (rest, (host, unit, process, _)) = parsed.ok()?;
    let layer = Layer { rest, when, source: (Some(host), Some(unit)), ..Layer::default() };
    Some((layer, process.is_some() || matches!(unit, "kernel" | "kubelet" | "systemd")))
}

pub fn month_number(name: &str) -> Option<u32> {
    if let Some(number) = name.strip_suffix(['月', '월']) {
        return number.parse().ok();
    }
    let english = MONTHS.iter().position(|starts| starts[0].eq_ignore_ascii_case(name));
    let index = english.or_else(|| {
        let lower = name.to_lowercase();
        let opens_with =
            |start: &&str| start.as_bytes().first() == lower.as_bytes().first() && lower.starts_with(start);
        MONTHS.iter().position(|starts| starts.iter().any(opens_with))
    })?;
    Some(index as u32 + 1)
}
