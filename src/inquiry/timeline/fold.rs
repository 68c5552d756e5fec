//! Makes one happening of its repeats.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Happening, place};
use crate::cite::{Quote, plain};
use crate::model::World;
use crate::parse::log::stable_words;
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

/// In news other than a warning, such as a scaling, every number is news.
fn gist(happening: &Happening<'_>) -> String {
    let text = plain(&happening.text);
    if !happening.warning || happening.source == "restart" { text } else { stable_words(&text) }
}

fn total(printing: &[&Happening<'_>]) -> u32 {
    printing.iter().map(|each| each.count).fold(0, u32::saturating_add)
}

/// A container's files follow each other and add up, while two copies of one log overlap.
fn count_of_logs<'g, 'w: 'g>(world: &World, files: impl Iterator<Item = &'g [&'g Happening<'w>]>) -> u32 {
    let span = |file: &[&Happening<'_>]| {
        let first = file.iter().map(|each| place(world, each.first)).min();
        (first, file.iter().map(|each| place(world, each.last)).max(), total(file))
    };
    let mut spans: Vec<_> = files.map(span).collect();
    spans.sort_unstable();
    spans.dedup_by(|(first, last, count), (_, end, most)| {
        let overlaps = first <= end;
        if overlaps {
            (*end, *most) = (*last.max(end), *count.max(most));
        }
        overlaps
    });
    spans.into_iter().map(|(.., count)| count).fold(0, u32::saturating_add)
}

fn merge<'w>(world: &World, mut group: Vec<&Happening<'w>>) -> Option<Happening<'w>> {
    // Two commands print the same event, so only the repeats within one add up.
    group.sort_by_key(|each| (&each.quote.file, each.capture));
    let printings =
        group.chunk_by(|left, right| (&left.quote.file, left.capture) == (&right.quote.file, right.capture));
    let count = if group[0].source == "log" { count_of_logs(world, printings) } else { printings.map(total).max()? };
    // An instant says more than the age that another command printed for it.
    let rank = |when: When| (when.instant().is_none(), place(world, when));
    let earliest = group.iter().min_by_key(|each| (rank(each.first), each.quote))?;
    let last = group.iter().map(|each| each.last).min_by_key(|&last| {
        let (is_vague, (scale, position)) = rank(last);
        (is_vague, scale, -position)
    })?;
    Some(Happening { count, last, ..(*earliest).clone() })
}
