//! The timeline.

use textwrap::core::display_width;

use super::page::{ALARM, BOLD, CAUTION, DIM, PLAIN, Screen};
use super::sheet::Sheet;
use crate::prose::number;
use crate::report::outline::most_telling;
use crate::wire::{Entry, Moment, Timeline};

const MOST_ENTRIES: usize = 200;
/// A time, and the mark of a warning.
const MARGIN: usize = 12;

pub fn timeline(timeline: &Timeline, all: bool, screen: Screen) -> String {
    let mut sheet = Sheet::new(screen, all);
    sheet.header(&timeline.cluster);
    sheet.page.gap();
    if timeline.entries.is_empty() {
        sheet.page.paragraph(0, "NO ENTRIES", BOLD);
        sheet.page.paragraph(2, "No event, condition change, restart, rollout or error line is in focus.", PLAIN);
    }
    let left_out = timeline.left_out + entries(&mut sheet, &timeline.entries, MOST_ENTRIES);
    sheet.page.gap();
    let cut =
        format!("{} more, the routine and the old first. Narrow it down, or add `--all`", number(left_out as u64));
    let undated = format!("{} with a time that cannot be compared with the window", number(timeline.undated.into()));
    let notes = [(left_out > 0).then_some(cut), (timeline.undated > 0).then_some(undated)];
    sheet.page.list("Left out", BOLD, &notes.into_iter().flatten().collect::<Vec<_>>());
    sheet.sources(&[&timeline.coverage]);
    sheet.page.finish()
}

/// Returns how many did not fit.
pub fn entries<'r>(sheet: &mut Sheet<'r>, entries: &'r [Entry], most: usize) -> usize {
    let shown = most_telling(entries, sheet.most(most));
    let (mut current, mut has_ages) = (None, false);
    for &entry in &shown {
        let (scale, time) = split(entry.first.as_ref());
        // Ages stand among the dates, so they are introduced once.
        let is_known_age = scale == AGES && std::mem::replace(&mut has_ages, true);
        if !is_known_age && current.as_ref() != Some(&scale) {
            sheet.page.paragraph(0, &scale, BOLD);
            current = Some(scale.clone());
        }
        one(sheet, entry, &scale, &time);
    }
    entries.len() - shown.len()
}

const AGES: &str = "~ is an age at the capture, rounded down";

fn one<'r>(sheet: &mut Sheet<'r>, entry: &'r Entry, scale: &str, time: &str) {
    let room = sheet.page.width() - MARGIN;
    let place = sheet.places.cite(&entry.evidence, sheet.place_width());
    let page = &sheet.page;
    let place = page.paint(&place, DIM);
    let until =
        entry.last.as_ref().filter(|last| Some(*last) != entry.first.as_ref()).map(|last| match split(Some(last)) {
            (same, time) if same == scale => format!(" until {time}"),
            _ => format!(" until {}", last.shown),
        });
    let repeats = if entry.count > 1 { format!("{}×", number(entry.count.into())) } else { String::new() };
    let repeats = Some(repeats + &until.unwrap_or_default()).filter(|repeats| !repeats.is_empty());
    let repeats = repeats.map(|repeats| format!("({}) ", repeats.trim())).unwrap_or_default();

    let object = entry.object.as_ref().map(ToString::to_string).unwrap_or_default();
    let title_room = room.saturating_sub(display_width(&place) + 2).max(12);
    let style = if entry.warning { CAUTION.effects(anstyle::Effects::new()) } else { PLAIN };
    let title = format!("{}  {object}", entry.reason);
    let mut lines = page.fit(&title, style, title_room, usize::MAX);
    if lines.len() > 1 {
        lines = [page.fit(&entry.reason, style, title_room, 1), page.fit(&object, style, room, usize::MAX)].concat();
    }
    lines[0] = format!("{}{:gap$}  {place}", lines[0], "", gap = title_room.saturating_sub(display_width(&lines[0])));
    let text = format!("{repeats}{}", entry.text);
    lines.extend(page.fit(&text, DIM, room, sheet.most(2)).into_iter().filter(|_| !text.is_empty()));
    lines.extend(entry.onset_of.iter().map(|cause| page.paint(&format!("▲ onset of {cause}"), ALARM)));
    let margin = format!("{time:>9} {} ", if entry.warning { page.paint("!", CAUTION) } else { " ".into() });
    sheet.page.hanging(&margin, MARGIN, lines);
}

/// The heading under which a time stands, and the rest of it.
fn split(moment: Option<&Moment>) -> (String, String) {
    let Some(Moment { shown, uncertain, .. }) = moment else { return ("No time given".into(), "?".into()) };
    if let Some(age) = shown.strip_suffix(" before capture") {
        (AGES.into(), format!("~{age}"))
    } else if let Some(seconds) = shown.strip_suffix(" after boot") {
        ("After boot, so not in order with the rest".into(), format!("+{seconds}"))
    } else {
        let (day, time) = shown.split_once(['T', ' ']).unwrap_or_default();
        let time = time.get(..8).unwrap_or(time);
        match uncertain {
            true => (format!("{day} on a clock of unknown zone, so not in order with the rest"), format!("?{time}")),
            false => (format!("{day} UTC"), time.into()),
        }
    }
}
