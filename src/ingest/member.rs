//! Reads one file as its role asks: as a log, for its times, or part by part.

use std::collections::BTreeMap;
use std::io::Read;

use super::document::{Document, Lowering};
use super::parts::Parts;
use super::store::{Counted, Store};
use super::{as_text, logs};
use crate::cite::RecentQuotes;
use crate::model::{Log, Writer};
use crate::parse::host::utc_clock;
use crate::rules::Catalogue;
use crate::source::{Member, Reading, Role, Run};
use crate::time::When;
use crate::wire::{FileNote, Outcome};

/// A collector's log of its own run is the longest file that is read for its times.
const LONGEST_TIMESTAMPS: u64 = 4 << 20;

#[derive(Default)]
pub struct Worker {
    /// Folded as they come, so that memory follows the number of containers and not of files.
    pub rotated: BTreeMap<Writer, Log>,
    pub notes: Vec<FileNote>,
    buffer: Vec<u8>,
    quotes: RecentQuotes,
}

impl Worker {
    pub fn read(&mut self, member: Member<'_>, reading: &Reading, catalogue: &Catalogue, store: &Store) {
        let Member { path, origin, reader, .. } = member;
        let mut note = |outcome, reason: String| self.notes.push(FileNote { file: path.to_string(), outcome, reason });
        if origin.role == Role::Collector {
            _ = std::io::copy(reader, &mut std::io::sink());
            return note(Outcome::Needless, "the collector's own output, or a repeat of other files".into());
        }
        if origin.role == Role::Timestamp {
            let (mut document, mut bytes) = (Document::new(path.clone(), &origin), Vec::new());
            _ = reader.take(LONGEST_TIMESTAMPS).read_to_end(&mut bytes);
            let stamp = |line| When::parse(line).instant().or(utc_clock(line));
            document.observed.stamps.extend(as_text(&bytes).lines().filter_map(stamp));
            return store.add(document, Counted::default());
        }
        let mut lowering = Lowering::new(path.clone(), &origin, reading, catalogue, store, &mut self.quotes);
        let parts = Parts::new(reader, &mut self.buffer, &reading.limits);
        let gaps = match origin.role {
            Role::Log(_) => parts.read_log(&mut lowering),
            Role::Listing => parts.read_list(&mut lowering),
            _ => parts.read(&mut lowering),
        };
        let (document, counted, notes) = lowering.finish();
        notes.into_iter().for_each(|(outcome, reason)| note(outcome, reason));
        gaps.into_iter().for_each(|reason| note(Outcome::Cut, reason));
        match origin.role {
            Role::Log(Run::Rotated) => {
                document.observed.logs.into_iter().for_each(|log| logs::fold_rotated(&mut self.rotated, log));
            }
            Role::Log(_) if document.observed.logs.is_empty() => {}
            _ => store.add(document, counted),
        }
    }
}
