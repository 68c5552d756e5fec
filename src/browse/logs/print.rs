//! Prints the chosen lines of each log, a block at a time.

use std::fmt::Write;
use std::ops::Range;

use super::Query;
use super::choose::Parts;
use super::parts::Part;
use super::target::Writers;
use crate::browse::Printer;
use crate::browse::scan::{self, Block};
use crate::browse::window::note_undated;
use crate::browse::writers::label;
use crate::report::mask::Masker;
use crate::source::{Origin, Role};
use crate::time::Window;

/// A dump puts this on the last line of a log that has no final line break.
const END_OF_A_DUMPED_LOG: &str = "==== END logs for container ";

/// Returns whether there was any line.
pub fn logs(logs: &[Parts], writers: &Writers, window: Window, query: &Query, printer: &mut Printer<'_>) -> bool {
    let (mut has_lines, mut undated) = (false, 0);
    for parts in logs {
        let tail = query.tail.and_then(|tail| u64::try_from(tail).ok());
        let mut to_skip = tail.map_or(0, |tail| count_lines(parts, writers, window).saturating_sub(tail));
        let mut is_first = true;
        for part in parts {
            let name = label(&part.writer, part.run);
            let is_named = !name.is_empty() && (!part.writer.pod.name.is_empty() || !part.writer.unit.is_empty());
            let file = if query.cite || !is_named { &*part.file } else { "" };
            let mut needs_heading = query.cite || (logs.len() > 1 && (is_first || !is_named));
            undated += select(part, writers, window, |block, lines| {
                let skipped = lines.len().min(usize::try_from(to_skip).unwrap_or(usize::MAX));
                to_skip -= skipped as u64;
                let text = excerpt(part, block, &lines[skipped..], query.cite, printer.masker);
                if !text.is_empty() {
                    if std::mem::take(&mut needs_heading) {
                        printer.heading(&name, file);
                    }
                    printer.lines(&text);
                    (has_lines, is_first) = (true, false);
                }
                !printer.is_full()
            });
        }
    }
    note_undated(printer, undated);
    has_lines
}

fn count_lines(parts: &Parts, writers: &Writers, window: Window) -> u64 {
    let mut count = 0;
    for part in parts {
        select(part, writers, window, |_, lines| {
            count += lines.len() as u64;
            true
        });
    }
    count
}

/// Calls `each` with every block's chosen lines. Returns how many had no time to hold against the window.
fn select(
    part: &Part,
    writers: &Writers,
    window: Window,
    mut each: impl FnMut(&Block<'_>, &[Range<usize>]) -> bool,
) -> u64 {
    let by_line = writers.goes_by_line(&part.writer);
    // A line without a prefix goes with the one before it.
    let (mut is_own, mut is_within, mut undated) = (!by_line, window.is_open().then_some(true), 0);
    let mut sections = part.sections.iter().peekable();
    let origin = Origin { role: Role::Log(part.run), ..Origin::default() };
    scan::blocks(&mut part.text.clone(), &origin, 0, &mut Vec::new(), |block| {
        let is_chosen = |(number, line): &(u64, Range<usize>)| {
            while sections.next_if(|section| section.end() < number).is_some() {}
            if !part.sections.is_empty() && !sections.peek().is_some_and(|section| section.contains(number)) {
                return false;
            }
            if by_line || !window.is_open() {
                scan::prefix_of(&block.bytes[line.clone()], |prefix| {
                    is_within = window.holds(prefix.when).or(is_within);
                    is_own = writers.includes_line(&part.writer, prefix);
                });
            }
            undated += u64::from(is_own && is_within.is_none());
            is_own && is_within == Some(true)
        };
        let lines: Vec<_> = block.lines().filter(is_chosen).map(|(_, line)| line).collect();
        each(block, &lines)
    });
    undated
}

fn excerpt(part: &Part, block: &Block<'_>, lines: &[Range<usize>], is_numbered: bool, masker: &mut Masker) -> String {
    let (mut ranges, mut text) = (Vec::new(), String::new());
    lines.iter().for_each(|line| scan::add_range(&mut ranges, line.clone()));
    block.excerpts(&ranges, masker, |number, line| {
        if is_numbered {
            _ = write!(text, "{}: ", part.numbers.get(number as usize - 1).unwrap_or(&number));
        }
        let end = if part.sections.is_empty() { None } else { line.find(END_OF_A_DUMPED_LOG) };
        text.extend([&line[..end.unwrap_or(line.len())], "\n"]);
    });
    text
}
