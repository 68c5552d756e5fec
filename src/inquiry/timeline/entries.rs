//! The happenings in focus, in order. Each is worded only when it is wanted, since that takes five times the memory.

use std::cmp::Reverse;

use super::onsets::{self, Onsets};
use super::{Focus, Happening, fold, place, sources};
use crate::model::World;
use crate::time::When;
use crate::wire::{Entry, Timeline};
use crate::{Incident, Report};

pub struct Entries<'w> {
    world: &'w World,
    happenings: Vec<Happening<'w>>,
    onsets: Onsets,
    /// Oldest first. An index past the happenings is that of an onset's own entry.
    order: Vec<usize>,
    /// How many more have a time that the window cannot be compared with.
    undated: u32,
}

impl<'w> Entries<'w> {
    pub fn new(world: &'w World, incidents: &[Incident], focus: &Focus) -> Self {
        let (mut happenings, focus) = (sources::all(world), &focus.in_world(world));
        focus.keep_subjects(world, &mut happenings);
        // Before folding, so that counts, times and quotes are those within the window.
        let mut undated: Vec<_> = happenings.extract_if(.., |each| !focus.can_place(world, each.first)).collect();
        fold::fold(world, &mut undated);
        happenings.retain_mut(|each| focus.narrow(world, each));
        let quotes = fold::fold(world, &mut happenings);
        let onsets = onsets::find(world, incidents, &happenings, quotes, focus);
        let mut entries = Self { world, happenings, onsets, order: Vec::new(), undated: undated.len() as u32 };
        let is_in_window = |&at: &usize| {
            let (first, last) = entries.times(at);
            focus.can_place(world, first) && focus.overlaps(world, first, last)
        };
        let mut order: Vec<_> = (0..entries.happenings.len() + entries.onsets.own.len()).filter(is_in_window).collect();
        order.sort_by_key(|&at| (place(world, entries.times(at).0), entries.citation(at)));
        entries.order = order;
        entries
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// All of them, so many at a time.
    pub fn chunks(&self, size: usize) -> impl Iterator<Item = Vec<Entry>> {
        self.order.chunks(size).map(|chunk| chunk.iter().map(|&at| self.entry(at)).collect())
    }

    /// In their order. Onsets, then warnings, then the latest are kept.
    pub fn most_telling(&self, most: usize) -> Vec<Entry> {
        let mut places: Vec<_> = (0..self.len()).collect();
        if most < places.len() {
            places.select_nth_unstable_by_key(most, |&place| {
                let at = self.order[place];
                let is_onset = at >= self.happenings.len() || self.onsets.causes.contains_key(&at);
                let is_warning = self.happenings.get(at).is_none_or(|each| each.warning);
                Reverse((is_onset, is_warning, matches!(self.times(at).0, When::At(_) | When::Ago { .. }), place))
            });
            places.truncate(most);
            places.sort_unstable();
        }
        places.into_iter().map(|place| self.entry(self.order[place])).collect()
    }

    /// With at most so many entries.
    pub fn timeline(&self, report: &Report, most: usize) -> Timeline {
        let entries = self.most_telling(most);
        Timeline {
            schema_version: report.schema_version,
            cluster: report.cluster.clone(),
            left_out: self.len() - entries.len(),
            entries,
            undated: self.undated,
            coverage: report.coverage.clone(),
        }
    }

    fn own(&self, at: usize) -> &(Entry, When) {
        &self.onsets.own[at - self.happenings.len()]
    }

    fn times(&self, at: usize) -> (When, When) {
        self.happenings.get(at).map_or_else(|| (self.own(at).1, self.own(at).1), |each| (each.first, each.last))
    }

    fn citation(&self, at: usize) -> (&str, u32, u32) {
        match self.happenings.get(at) {
            Some(Happening { quote, .. }) => (&quote.file, quote.line, quote.column),
            None => {
                let cited = &self.own(at).0.evidence;
                (&cited.file, cited.line, cited.column)
            }
        }
    }

    fn entry(&self, at: usize) -> Entry {
        match self.happenings.get(at) {
            Some(each) => Entry { onset_of: self.onsets.causes.get(&at).cloned(), ..each.entry(self.world) },
            None => self.own(at).0.clone(),
        }
    }
}
