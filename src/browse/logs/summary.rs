//! `logs --summary`: the errors of many logs, by template and writer.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Query;
use super::errors::{ByWriter, Counter, Repeats, keep_fuller, merge};
use super::target::{Target, Writers};
use crate::browse::writers::{Sections, label};
use crate::browse::{Bundle, Printer};
use crate::model::{Health, Key, Name, World, Writer};
use crate::prose::{count, number};
use crate::source::{self, Member, Role, Run};
use crate::time::{Moments, When, instant_near};
use crate::{Error, Incident, Report};

const USUAL_ROWS: usize = 40;
/// How far from an incident's onset an error may begin, in seconds, and still begin with it.
const NEAR_ONSET: Range<i64> = -120..180;

/// One template, of one container of a workload or of one unit.
struct Row<'r> {
    repeats: Repeats,
    writers: Vec<&'r Writer>,
    marks: Vec<String>,
}

pub fn summarize(
    bundle: &Bundle<'_>,
    query: &Query,
    world: &World,
    report: &Report,
    printer: &mut Printer<'_>,
) -> Result<(), Error> {
    let chosen = Target::of(query)?.map(|target| Writers::of(&target, query, world));
    printer.masker.learn(world);
    let sections = Sections::of(world);
    let counter = Counter {
        sections: &sections,
        query,
        chosen: chosen.as_ref(),
        window: query.window(bundle)?,
        redacts: printer.redacts(),
    };
    let with_sections: BTreeSet<_> = sections.0.keys().cloned().collect();
    let reading =
        bundle.reading_only(move |path, origin| matches!(origin.role, Role::Log(_)) || with_sections.contains(path));
    let count_in =
        |(buffer, all, previous): &mut (Vec<u8>, ByWriter, ByWriter), member: Member<'_>| match member.origin.role {
            Role::Log(Run::Previous) => keep_fuller(previous, counter.file(member, buffer)),
            _ => merge(all, counter.file(member, buffer)),
        };
    let (states, tally) = source::visit(bundle.inputs, &reading, &count_in)?;
    printer.source_gaps(tally.gaps.iter().filter(|gap| gap.cut));
    let (mut all, mut previous) = (ByWriter::new(), ByWriter::new());
    for (_, more, more_previous) in states {
        merge(&mut all, more);
        keep_fuller(&mut previous, more_previous);
    }
    merge(&mut all, previous);
    if !all.keys().any(|writer| counter.includes(writer)) {
        return Err(Error::new("no such log was collected"));
    }

    let mut rows = rows(world, report, &all);
    rows.sort_by(|left, right| {
        let order = |row: &Row<'_>| (Reverse(row.marks.len()), Reverse(row.repeats.count), row.repeats.example.clone());
        order(left).cmp(&order(right))
    });
    let most = query.tail.map_or(USUAL_ROWS, |tail| usize::try_from(tail).unwrap_or(usize::MAX));
    let more = rows.split_off(most.min(rows.len())).len();
    match rows.is_empty() && more == 0 {
        true => printer.note("The logs hold no errors.".into()),
        false => print(&rows, world, query.cite, printer),
    }
    if more > 0 {
        printer.note(format!("Left out: {}. --tail -1 shows all.", count(more as u64, "rarer template")));
    }
    Ok(())
}

/// Equal for the same container of each replica, and for the same unit on each node.
fn role_of(world: &World, writer: &Writer) -> (Key, Name) {
    match writer.pod.name.is_empty() {
        true => (Key::default(), writer.unit.clone()),
        false => (world.family_of(&writer.pod), writer.container.clone()),
    }
}

fn rows<'r>(world: &World, report: &Report, all: &'r ByWriter) -> Vec<Row<'r>> {
    let is = |writer: &Writer, test: fn(&Health) -> bool| world.find(&writer.pod).is_some_and(|pod| test(&pod.health));
    let has_healthy: BTreeSet<_> = all
        .keys()
        .filter(|writer| is(writer, |health| health.is_healthy()))
        .map(|writer| role_of(world, writer))
        .collect();
    let mut rows = BTreeMap::<_, Row<'r>>::new();
    for (writer, errors) in all {
        let role = role_of(world, writer);
        for (template, repeats) in &errors.templates {
            let row = rows.entry((role.clone(), template)).and_modify(|row| row.repeats.add(repeats.clone()));
            row.or_insert_with(|| Row { repeats: repeats.clone(), writers: vec![], marks: vec![] })
                .writers
                .push(writer);
        }
    }
    for ((role, _), row) in &mut rows {
        let began = row.writers.iter().filter_map(|writer| all[*writer].began).min().unwrap_or_default();
        let mut live = report.incidents.iter().filter(|incident| incident.is_live());
        row.marks.extend(
            live.find(|incident| began_with(world, incident, row, began))
                .map(|incident| format!("began with {}", incident.cause)),
        );
        if has_healthy.contains(role) && row.writers.iter().all(|writer| is(writer, |health| health.harm().is_some())) {
            row.marks.push("only in failing replicas".into());
        }
    }
    rows.into_values().collect()
}

/// Every error of a log that starts at the onset begins there, which tells something only of the incident's own pods.
fn began_with(world: &World, incident: &Incident, row: &Row<'_>, log_began: When) -> bool {
    let onset = incident.onset.as_ref().map(|onset| onset.when()).unwrap_or_default();
    let by_age = || Some(world.captured?.at - onset.age(None)?);
    let Some(onset) = onset.instant().or_else(by_age) else { return false };
    let offset = |when| instant_near(when, onset).map(|instant| instant - onset);
    let is_affected = |writer: &&Writer| {
        let pod = &writer.pod;
        let mut involved = incident.object.iter().chain(&incident.affected);
        involved.any(|each| Key::new(&each.kind, each.namespace.as_deref().unwrap_or_default(), &each.name).may_be(pod))
    };
    offset(row.repeats.first).is_some_and(|offset| NEAR_ONSET.contains(&offset))
        && (offset(log_began).is_some_and(|offset| offset < NEAR_ONSET.start) || row.writers.iter().any(is_affected))
}

fn print(rows: &[Row<'_>], world: &World, cites: bool, printer: &mut Printer<'_>) {
    let folder_length = if cites { printer.common_folder(rows.iter().map(|row| &*row.repeats.example.0)) } else { 0 };
    let has_marks = rows.iter().any(|row| !row.marks.is_empty());
    let columns = |cells: [String; 6]| {
        let is_shown = [true, true, true, has_marks, cites, true];
        cells.into_iter().zip(is_shown).filter_map(|(cell, is_shown)| is_shown.then_some(cell)).collect()
    };
    let cells = |Row { repeats, writers, marks }: &Row<'_>| {
        let (file, line, template) = &repeats.example;
        let writer = shown_writer(world, writers);
        columns([
            number(repeats.count),
            Moments::new(None)
                .of(repeats.first)
                .map_or("<unknown>".into(), |moment| moment.shown.replace(" (no zone)", "")),
            if writer.is_empty() { file.rsplit(['/', '!']).next().unwrap_or_default().into() } else { writer },
            marks.join(", "),
            format!("{}:{line}", &file[folder_length..]),
            template.clone(),
        ])
    };
    let titles = columns(["COUNT", "FIRST", "WRITER", "MARK", "SAVED IN", "TEMPLATE"].map(String::from));
    printer.table([titles].into_iter().chain(rows.iter().map(cells)).collect(), true);
}

/// A workload's name is shorter than its pod's, and most containers are named after it.
fn shown_writer(world: &World, writers: &[&Writer]) -> String {
    let (family, container) = role_of(world, writers[0]);
    let container = if family.name.contains(&*container) { Name::default() } else { container };
    match (writers, family.name.is_empty()) {
        ([only], true) => label(only, Run::Current),
        (several, true) => format!("{} ({} nodes)", several[0].unit, several.len()),
        (pods, false) => {
            let name = label(&Writer { pod: family, container, ..Writer::default() }, Run::Current);
            if pods.len() > 1 { format!("{name} ({} pods)", pods.len()) } else { name }
        }
    }
}
