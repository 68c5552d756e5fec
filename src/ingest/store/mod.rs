//! What all threads have read, within one bound on memory.
//!
//! Each item has a fixed rank. The floor is the lowest rank from which everything fits, and whatever is beneath it is
//! dropped. It follows from sums alone, so the same items are kept in whatever order they are read.

mod rank;

use std::mem::{swap, take};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::document::Document;
use crate::model::Observed;
use crate::prose;
use crate::source::Size;
use rank::{CLASSES, RANKS, Ranked, STEPS};

pub struct Store {
    most_bytes: u64,
    inner: Mutex<Inner>,
}

struct Inner {
    /// The objects, events and listings of all files. Joining a list for each at the end would hold everything twice.
    shared: Observed,
    files: Vec<Arc<str>>,
    /// Of the files that hold anything else.
    documents: Vec<Document>,
    totals: Totals,
    floor: usize,
}

/// The number and the bytes of all items of each rank, kept or not.
type Totals = [(u64, u64); RANKS];

/// How far the store has been told of one file's items.
#[derive(Default)]
pub struct Counted {
    lengths: [usize; 9],
    floor: usize,
}

pub struct Stored {
    /// Objects, events and listings in the order of their files, and what the files' paths tell.
    pub observed: Observed,
    /// With all else, in the same order.
    pub documents: Vec<Document>,
    /// What was dropped, in words.
    pub left_out: Option<String>,
    pub lacks_objects: bool,
}

impl Store {
    pub fn new(most_bytes: u64) -> Self {
        let (shared, files, documents) = Default::default();
        let inner = Inner { shared, files, documents, totals: [(0, 0); RANKS], floor: 0 };
        Self { most_bytes, inner: Mutex::new(inner) }
    }

    /// Counts what a file has added since the last call, and drops from it what no longer fits.
    pub fn count(&self, observed: &mut Observed, counted: &mut Counted) {
        drop(self.count_and_lock(observed, counted));
    }

    pub fn add(&self, mut document: Document, mut counted: Counted) {
        let mut inner = self.count_and_lock(&mut document.observed, &mut counted);
        inner.files.push(document.file.clone());
        let (own, shared) = (&mut document.observed, &mut inner.shared);
        shared.bundle_files.extend((!own.layouts.is_empty()).then(|| document.file.clone()));
        shared.layouts.extend(take(&mut own.layouts));
        shared.layouts.dedup();
        join(&mut shared.stamps, take(&mut own.stamps));
        join(&mut shared.objects, take(&mut own.objects));
        join(&mut shared.events, take(&mut own.events));
        join(&mut shared.listings, take(&mut own.listings));
        own.logs.shrink_to_fit();
        own.changes.shrink_to_fit();
        if !own.changes.is_empty() || !document.conditions.is_empty() || lists(own).iter().any(|list| list.has_any()) {
            inner.documents.push(document);
        }
    }

    pub fn finish(self) -> Stored {
        let Inner { shared: mut observed, mut files, mut documents, totals, floor } =
            self.inner.into_inner().unwrap_or_else(PoisonError::into_inner);
        files.sort_unstable();
        let places: FxHashMap<_, _> = files.iter().map(|file| &**file).zip(0_u32..).collect();
        sort_by_file(&mut documents, &places, |document| &document.file);
        sort_by_file(&mut observed.listings, &places, |listing| &listing.capture.file);
        sort_by_file(&mut observed.objects, &places, |object| &object.capture.file);
        sort_by_file(&mut observed.events, &places, |event| &event.quote.file);
        let dropped = totals[..floor].chunks(STEPS).map(|class| class.iter().map(|(count, _)| count).sum::<u64>());
        let dropped: Vec<_> = dropped.zip(CLASSES).filter(|(count, _)| *count > 0).collect();
        let words: Vec<_> =
            dropped.iter().map(|(count, class)| format!("{} {}", prose::number(*count), class.name())).collect();
        let left_out = (!words.is_empty()).then(|| {
            let (most, words) = (Size(self.most_bytes), prose::list(&words));
            format!("to stay within {most}, {words} were left out; --max-memory raises the limit")
        });
        let lacks_objects = dropped.iter().any(|(_, class)| class.holds_objects());
        Stored { observed, documents, left_out, lacks_objects }
    }

    fn count_and_lock(&self, observed: &mut Observed, counted: &mut Counted) -> MutexGuard<'_, Inner> {
        let mut added: Totals = [(0, 0); RANKS];
        for (list, &from) in lists(observed).into_iter().zip(&counted.lengths) {
            list.count(from, &mut added);
        }
        let mut inner = self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        for (total, (count, bytes)) in inner.totals.iter_mut().zip(added) {
            *total = (total.0 + count, total.1 + bytes);
        }
        let fits =
            |&floor: &usize| inner.totals[floor..].iter().map(|(_, bytes)| bytes).sum::<u64>() <= self.most_bytes;
        let floor = (inner.floor..RANKS).find(fits).unwrap_or(RANKS);
        if floor > std::mem::replace(&mut inner.floor, floor) {
            let Inner { shared, documents, .. } = &mut *inner;
            let all = documents.iter_mut().map(|document| &mut document.observed).chain([shared]);
            all.flat_map(lists).for_each(|list| _ = list.drop_beneath(floor, 0));
        }
        let has_risen = floor > std::mem::replace(&mut counted.floor, floor);
        for (list, length) in lists(observed).into_iter().zip(&mut counted.lengths) {
            *length = list.drop_beneath(floor, if has_risen { 0 } else { *length });
        }
        inner
    }
}

/// Each file's items stand together, so its long path is looked up once.
fn sort_by_file<T>(items: &mut [T], places: &FxHashMap<&str, u32>, file_of: fn(&T) -> &Arc<str>) {
    let mut last: Option<(Arc<str>, Option<u32>)> = None;
    items.sort_by_cached_key(|item| {
        let file = file_of(item);
        last.take_if(|(known, _)| !Arc::ptr_eq(known, file));
        last.get_or_insert_with(|| (file.clone(), places.get(&**file).copied())).1
    });
}

/// Moves the shorter list. Each file's items stay together and in order.
fn join<T>(all: &mut Vec<T>, mut more: Vec<T>) {
    if more.len() > all.len() {
        swap(all, &mut more);
    }
    // Growing leaves a copy behind, and room that is never used takes no memory.
    const LARGE: usize = 4 << 20;
    const ROOM: usize = 128 << 20;
    if all.capacity() < all.len() + more.len() && size_of_val(all.as_slice()) > LARGE {
        _ = all.try_reserve(ROOM / size_of::<T>());
    }
    all.extend(more);
}

fn lists(observed: &mut Observed) -> [&mut dyn List; 9] {
    let Observed { objects, events, logs, loose_messages, hosts, containers, environments, commands, trees, .. } =
        observed;
    [objects, events, logs, loose_messages, hosts, containers, environments, commands, trees]
}

trait List {
    fn has_any(&self) -> bool;
    fn count(&self, from: usize, totals: &mut Totals);
    /// Returns the new length.
    fn drop_beneath(&mut self, floor: usize, from: usize) -> usize;
}

impl<T: Ranked> List for Vec<T> {
    fn has_any(&self) -> bool {
        !self.is_empty()
    }

    fn count(&self, from: usize, totals: &mut Totals) {
        for item in &self[from..] {
            let (count, bytes) = &mut totals[item.rank()];
            (*count, *bytes) = (*count + 1, *bytes + (size_of::<T>() + item.heap_bytes()) as u64);
        }
    }

    fn drop_beneath(&mut self, floor: usize, from: usize) -> usize {
        if floor > 0 && self.extract_if(from.., |item| item.rank() < floor).count() > 0 && from == 0 {
            self.shrink_to_fit();
        }
        self.len()
    }
}
