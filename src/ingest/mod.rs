//! Takes each file through the parsers and into the model, on the thread that read it.

mod audit;
mod document;
mod lists;
mod logs;
mod member;
mod minikube;
mod parts;
mod store;
#[cfg(feature = "files")]
mod understood;

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub use logs::Author;
#[cfg(feature = "files")]
pub use understood::{SECRET_DATA, SORTS, Spool, understood};

use crate::model::Observed;
use crate::parse::item::FOREIGN_DATA;
use crate::rules::{Catalogue, MetCondition};
use crate::source::{self, Reading};
use crate::wire::{Coverage, FileNote, Outcome};
use crate::{Error, Input};
use audit::Audit;
use member::Worker;
use store::{Store, Stored};

pub struct Ingested {
    pub observed: Observed,
    /// From rules with a condition over an object, which need the tree that the model does not keep.
    pub conditions: Vec<MetCondition>,
    pub coverage: Coverage,
}

pub fn ingest(inputs: &[Input], reading: &Reading, catalogue: &Catalogue) -> Result<Ingested, Error> {
    let store = Store::new(reading.limits.memory_bytes);
    let (workers, tally) = source::visit(inputs, reading, &|(worker, audit): &mut (Worker, Audit), member| {
        audit.read(member, |member| worker.read(member, reading, catalogue, &store));
    })?;
    let cut_files: FxHashSet<_> = tally.gaps.iter().filter(|gap| gap.cut).map(|gap| gap.file.clone()).collect();
    let gaps = tally.gaps.into_iter().map(|gap| (if gap.cut { Outcome::Cut } else { Outcome::Skipped }, gap));
    let gaps = gaps.chain(tally.needless.into_iter().map(|gap| (Outcome::Needless, gap)));
    let mut notes: Vec<_> =
        gaps.map(|(outcome, gap)| FileNote { file: gap.file, outcome, reason: gap.reason }).collect();
    let (mut rotated, mut audit) = (BTreeMap::new(), Audit::default());
    for (worker, its_audit) in workers {
        audit.add(its_audit);
        notes.extend(worker.notes);
        worker.rotated.into_values().for_each(|log| logs::fold_rotated(&mut rotated, log));
    }
    let Stored { mut observed, documents, left_out, lacks_objects } = store.finish();
    for objects in observed.objects.chunk_by_mut(|left, right| left.capture.file == right.capture.file) {
        let last = objects.last_mut().filter(|last| cut_files.contains(&*last.capture.file));
        last.into_iter().for_each(|object| object.is_damaged = true);
    }
    let mut conditions = Vec::new();
    for mut document in documents {
        if cut_files.contains(&*document.file) {
            document.observed.logs.last_mut().into_iter().for_each(|log| log.is_cut = true);
        }
        observed.append(document.observed);
        conditions.extend(document.conditions);
    }
    let audit_records = audit.records;
    let (changes, note) = audit.finish();
    observed.changes.extend(changes);
    notes.extend(note);
    observed.logs.extend(rotated.into_values());
    if observed.layouts.is_empty() {
        // Outside a bundle, someone chose to send that data.
        let foreign = notes.iter_mut().filter(|note| note.reason.ends_with(FOREIGN_DATA));
        foreign.for_each(|note| note.outcome = Outcome::NotUnderstood);
    }
    notes.sort();
    notes.dedup();
    // What is missing from a file that was cut may well exist.
    let flaws = notes.iter().filter(|note| note.outcome != Outcome::Needless);
    observed.cut_files = flaws.map(|note| note.file.clone()).collect();
    if lacks_objects {
        let files = observed
            .objects
            .iter()
            .map(|object| &object.capture)
            .chain(observed.listings.iter().map(|each| &each.capture));
        observed.cut_files.extend(files.map(|capture| capture.file.to_string()));
    }
    notes.splice(..0, left_out.map(|reason| FileNote { file: "the input".into(), outcome: Outcome::Cut, reason }));
    observed.listings.retain(|listing| !observed.cut_files.contains(&*listing.capture.file));
    let counts = [
        ("objects", observed.objects.len() as u64),
        ("events", observed.events.len() as u64),
        ("log lines", observed.logs.iter().map(|log| log.lines).sum()),
        ("containers", observed.containers.len() as u64),
        ("audit records", audit_records),
        ("host facts", observed.hosts.len() as u64),
        ("messages", observed.loose_messages.iter().filter(|message| message.is_command_error).count() as u64),
    ];
    let coverage = Coverage {
        bytes_read: tally.bytes_read,
        files_read: tally.files_read,
        understood: counts
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(sort, count)| (sort.to_owned(), count))
            .collect(),
        files: notes,
        ..Coverage::default()
    };
    Ok(Ingested { observed, conditions, coverage })
}

fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}
