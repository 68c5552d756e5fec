//! What logs say, and of whom. All the lines of one log with one cause and subject are one signal.

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::last_error::{self, Line};
use super::reader::{Reader, Statement, topic};
use super::{Occurrences, Signal, Source};
use crate::graph::{Graph, State, logged_pod};
use crate::model::{Key, Log, LogEntry, RATE_WINDOW, Stage};
use crate::rules::Place;
use crate::rules::words::says;
use crate::source::Run;

pub fn read<'w>(reader: &Reader<'w>, graph: &Graph<'w>, signals: &mut Vec<Signal<'w>>) {
    let world = reader.world;
    for log in &world.logs {
        let Some(first) = log.entries.first() else { continue };
        let is_failing = graph.is_failing(&log.writer.pod, &log.writer.container) && log.run != Run::Rotated;
        let is_on_a_down_node = log.writer.pod.name.is_empty() && !graph.down_nodes.is_empty();
        let is_collected = world.is_in_bundle(&first.quote) || world.is_collected_key(&log.writer.pod);
        // Nothing long past in a healthy part of a bundle can matter, and a bundle has thousands of such lines.
        let may_matter = |entry: &&LogEntry| {
            !is_collected
                || is_failing
                || is_on_a_down_node
                || (!graph.has_pod_events && log.writer.unit == "kubelet")
                || (log.run != Run::Previous && world.silence(log, entry).is_none_or(|gap| gap <= RATE_WINDOW))
        };
        let mut folded = IndexMap::<_, Signal<'w>, rustc_hash::FxBuildHasher>::default();
        // Of a pod that is well, the lines in which the scan found a wording are enough.
        let is_well = is_collected && log.is_digest && matches!(graph.state_of(&log.writer.pod), State::Healthy);
        let may_match = |entry: &&LogEntry| !is_well || entry.holds_a_literal();
        for entry in log.entries.iter().rev().filter(may_match).filter(may_matter) {
            for signal in read_line(reader, log, entry, |statement| reader.read(statement)) {
                match folded
                    .entry((topic(&signal), signal.matched.and_then(|it| it.message.per_minute).map(f64::to_bits)))
                {
                    Entry::Occupied(kept) => fold(kept.into_mut(), signal, entry),
                    Entry::Vacant(place) => _ = place.insert(signal),
                }
            }
        }
        signals.extend(folded.into_values());
        if log.entries.last().filter(may_matter).is_some()
            && (is_failing || !is_collected || !log.writer.pod.is_platform())
        {
            signals.extend(last_error(reader, log));
        }
    }
}

fn last_error<'w>(reader: &Reader<'w>, log: &'w Log) -> Option<Signal<'w>> {
    const MOST_ENTRIES: usize = 200;
    // Of a long log only the end is kept without gaps.
    let entries = log.entries.iter().rev().take(MOST_ENTRIES);
    let tail = &log.entries[log.entries.len()
        - entries.zip(0..).take_while(|(entry, place)| entry.lines_after <= 2 * place + 2).count()..];
    let (mut lines, mut owners) = (Vec::new(), Vec::new());
    for entry in tail
        .iter()
        .filter(|entry| !says(entry.quote.text.get(..entry.message_start as usize).unwrap_or_default(), "of-kubectl"))
    {
        for (text, is_first) in entry.message().lines().zip(std::iter::once(true).chain(std::iter::repeat(false))) {
            lines.push(Line {
                text,
                level: entry.level.filter(|_| is_first),
                is_error: is_first && entry.is_error(),
                is_continued: !is_first,
            });
            owners.push(entry);
        }
    }
    let (index, sort) = last_error::find(&lines)?;
    let entry = owners[index];
    let quote = lines[index].is_continued.then(|| last_error::quote(&entry.quote, &lines[index..]));
    let read = |statement: &Statement<'_, 'w>| match &quote {
        Some(quote) => vec![reader.unknown(&Statement { quote, start: 0, ..*statement }, Stage::Run)],
        None => vec![reader.unknown(statement, Stage::Run)],
    };
    let mut signal = read_line(reader, log, entry, read).pop()?;
    let start = |entry: &'w LogEntry| entry.message().split(|letter: char| letter.is_ascii_digit()).next();
    signal.seen.count = signal
        .seen
        .count
        .max(tail.iter().filter(|other| other.level == entry.level && start(other) == start(entry)).count() as u32);
    Some(Signal { last_error: Some(sort), ..signal })
}

pub fn is_journal(log: &Log, entry: &LogEntry) -> bool {
    let writer = &log.writer;
    writer.pod.name.is_empty() && (!entry.unit.is_empty() || !writer.unit.is_empty() || !writer.node.is_empty())
}

fn read_line<'w>(
    reader: &Reader<'w>,
    log: &'w Log,
    entry: &'w LogEntry,
    read: impl Fn(&Statement<'_, 'w>) -> Vec<Signal<'w>>,
) -> Vec<Signal<'w>> {
    let (world, writer) = (reader.world, &log.writer);
    let (is_pod, is_journal) = (!writer.pod.name.is_empty(), is_journal(log, entry));
    let host = [&entry.host, &writer.node].into_iter().find(|host| is_journal && !host.is_empty());
    let node = host.map(|host| world.node_called(host).map_or_else(|| Key::node(host), |node| node.key.clone()));
    // A distribution in one binary logs for the kubelet, the API server and etcd alike.
    let unit = Some(if entry.unit.is_empty() { &writer.unit } else { &entry.unit });
    let unit = unit.filter(|unit| {
        !["k3s", "rke2", "k0s", "microk8s", "hyperkube", "kubenswrapper", "bash"].iter().any(|all| unit.contains(all))
    });
    let names = if is_pod {
        format!("{} {} {}", writer.pod.namespace, writer.pod.name, writer.container)
    } else {
        unit.map_or("", |unit| unit).to_owned()
    };
    let place = if is_journal { Place::Journal } else { Place::Log };
    let mut found = read(&Statement {
        start: entry.message_start as usize,
        // The kubelet ends a line with the keys that say whom it is about.
        end: entry.quote.text.rfind("\" pod=\"").filter(|_| {
            !is_pod
                && entry.quote.text.contains(" err=\"")
                && entry.quote.text.rfind(" err=\"") < entry.quote.text.rfind(" pod=\"")
        }),
        is_stray: (!is_pod && !is_journal) || writer.is_collector(),
        reason: logged_reason(entry.message()).unwrap_or_default(),
        writer: &names,
        ..Statement::new(Source::Line(log, entry), &entry.quote, place, node.as_ref().or(is_pod.then_some(&writer.pod)))
    });
    for signal in &mut found {
        let is_recent = entry.when.until(log.ended).is_none_or(|gap| gap <= RATE_WINDOW);
        signal.seen = match entry.repeats {
            Some(repeats) => {
                Occurrences { first: repeats.first, last: entry.when, count: repeats.count, recent: repeats.recent }
            }
            None => Occurrences { first: entry.when, last: entry.when, count: 1, recent: u32::from(is_recent) },
        };
        let is_of_its_work =
            matches!(signal.stage, Stage::Create | Stage::Object) && signal.values.get("user").is_none();
        if writer.is_controller_manager() && is_of_its_work && signal.matched.is_some() {
            signal.about = signal.names.first().cloned();
        } else if is_pod {
            signal.container = writer.container.clone();
        } else if let Some(pod) = logged_pod(entry.message()).filter(|_| signal.stage < Stage::Node) {
            signal.about = Some(world.resolve(&pod));
        }
    }
    found
}

/// The reason of an event that its controller also wrote to its log.
fn logged_reason(message: &str) -> Option<&str> {
    let opening = if message.contains("\"Event occurred\"") { " reason=\"" } else { "' reason: '" };
    message.split_once(opening)?.1.split(['"', '\'']).next()
}

/// Entries come newest first. A long log's lines come with the count of all their like.
fn fold<'w>(kept: &mut Signal<'w>, mut older: Signal<'w>, entry: &LogEntry) {
    let strength = |signal: &Signal<'_>| {
        let matched = signal.matched.map(|matched| (matched.precedence, matched.confidence));
        (matched, signal.values.len())
    };
    let (seen, source) = (kept.seen, kept.source);
    let is_counted = entry.repeats.is_some() || matches!(source, Source::Line(_, newest) if newest.repeats.is_some());
    let add = |own: u32, more: u32| if is_counted { own.max(more) } else { own + more };
    let (count, recent) = (add(seen.count, older.seen.count), add(seen.recent, older.seen.recent));
    let first = older.seen.first.or(seen.first);
    if older.verdict.is_none() && strength(&older) > strength(kept) {
        std::mem::swap(kept, &mut older);
    }
    kept.values.add_missing(&older.values);
    (kept.seen, kept.source) = (Occurrences { first, count, recent, ..seen }, source);
}
