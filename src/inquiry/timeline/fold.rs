//! Makes one happening of its repeats.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Happening, place};
use crate::cite::{Quote, plain};
use crate::model::World;
use crate::time::When;

/// Leaves the earliest of each, with the count and the last time of all. A large cluster has a million, so it is done in
/// place. Returns the quote of every repeat, with the index of what it became part of.
pub fn fold<'w>(world: &World, happenings: &mut Vec<Happening<'w>>) -> Vec<(&'w Quote, usize)> {
    let mut groups = FxHashMap::default();
    let number = |(at, each): (usize, &Happening<'_>)| {
        let next = groups.len();
        (*groups.entry(identity(each)).or_insert(next), at)
    };
    let mut members: Vec<(usize, usize)> = happenings.iter().enumerate().map(number).collect();
    let count = std::mem::take(&mut groups).len();
    let quotes = members.iter().map(|&(group, at)| (happenings[at].quote, group)).collect();
    members.sort_unstable();
    // No member of a later group stands at this group's number or before it.
    for group in members.chunk_by(|left, right| left.0 == right.0) {
        let merged = merge(world, group.iter().map(|&(_, at)| &happenings[at]).collect());
        merged.into_iter().for_each(|merged| happenings[group[0].0] = merged);
    }
    happenings.truncate(count);
    quotes
}

fn identity(happening: &Happening<'_>) -> u128 {
    let Happening { subject, source, reason, .. } = happening;
    let mut hasher = Xxh3Default::new();
    for part in [&subject.kind, &subject.namespace, &subject.name, *source, reason, &gist(happening)] as [&str; 6] {
        hasher.update(part.as_bytes());
        hasher.update(&[0xff]);
    }
    hasher.digest128()
}

/// A warning repeats with new ids, times and delays, but with another address or code it is another warning.
/// In other news, such as a scaling, every number is news.
fn gist(happening: &Happening<'_>) -> String {
    let text = plain(&happening.text);
    if !happening.warning || happening.source == "restart" {
        return text;
    }
    let mut previous = "";
    let words =
        text.split(|letter: char| !letter.is_alphanumeric() && !".:-".contains(letter)).filter(|word| !word.is_empty());
    let stable =
        words.map(|word| stable_part(word.trim_end_matches(['.', ':']), std::mem::replace(&mut previous, word)));
    stable.collect::<Vec<_>>().join(" ")
}

/// What is left of a word without what changes from one try to the next.
fn stable_part<'t>(word: &'t str, previous: &str) -> &'t str {
    const COUNTED: [&str; 10] = ["attempt", "retry", "retries", "try", "tries", "pid", "id", "after", "in", "took"];
    const FIRST_EPHEMERAL_PORT: u16 = 32768;
    let is_id = |part: &str| {
        part.len() >= 8 && part.bytes().all(|byte| byte.is_ascii_hexdigit())
            || part.len() >= 6 && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    let starts_with_digit = word.starts_with(|letter: char| letter.is_ascii_digit());
    let is_spelled_with =
        |letters: &str| word.chars().all(|letter| letter.is_ascii_digit() || letters.contains(letter));
    let is_duration = word.ends_with(['s', 'm', 'h']) && is_spelled_with(".hmsnµ");
    let is_time = is_spelled_with("-:.TZ") && (word.matches(':').count() >= 2 || word.matches('-').count() == 2);
    let is_measure = word.matches('.').count() == 1 && is_spelled_with(".");
    let is_count =
        is_spelled_with("") && COUNTED.iter().any(|name| previous.trim_end_matches(':').eq_ignore_ascii_case(name));
    let is_uuid = word.len() == 36 && word.matches('-').count() == 4;
    match word.trim_end_matches('-').rsplit_once(':') {
        _ if is_id(word) || is_uuid || starts_with_digit && (is_duration || is_time || is_measure || is_count) => "",
        Some((host, port)) if port.parse::<u16>().is_ok_and(|port| port >= FIRST_EPHEMERAL_PORT) => host,
        _ => word,
    }
}

fn merge<'w>(world: &World, mut group: Vec<&Happening<'w>>) -> Option<Happening<'w>> {
    // Two commands print the same event, so only the repeats within one add up.
    group.sort_by_key(|each| (&each.quote.file, each.capture));
    let printings =
        group.chunk_by(|left, right| (&left.quote.file, left.capture) == (&right.quote.file, right.capture));
    let total = |printing: &[&Happening<'_>]| printing.iter().map(|each| each.count).fold(0, u32::saturating_add);
    let count = printings.map(total).max()?;
    // An instant says more than the age that another command printed for it.
    let rank = |when: When| (when.instant().is_none(), place(world, when));
    let earliest = group.iter().min_by_key(|each| (rank(each.first), each.quote))?;
    let last = group.iter().map(|each| each.last).min_by_key(|&last| {
        let (is_vague, (scale, position)) = rank(last);
        (is_vague, scale, -position)
    })?;
    Some(Happening { count, last, ..(*earliest).clone() })
}
