//! Files, folders, standard input and archives: the only input I/O.
//!
//! `inputs` finds files, `unpack` peels off their layers as `content` tells them apart, and `worker` hands each text
//! to the caller, on this thread or through `queue` on another.

mod archive;
mod content;
mod handover;
mod inputs;
mod limits;
mod metered;
mod origin;
mod queue;
#[cfg(feature = "cli")]
mod snapshot;
#[cfg(feature = "cli")]
mod spool;
pub mod stdin;
mod tally;
#[cfg(test)]
mod tests;
mod unpack;
mod worker;

use std::collections::BTreeSet;
use std::io::Read;
use std::num::NonZero;
use std::ops::Bound;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

pub use limits::{Limits, Size};
pub use origin::{Origin, Role, Run};
#[cfg(feature = "cli")]
pub use snapshot::Snapshot;
#[cfg(feature = "cli")]
pub use spool::{Spool, Spooled};
pub use tally::{Gap, Tally};

use crate::Error;
use crate::time::Window;
use queue::Queue;
use worker::Worker;

/// As much as a main thread has, so that the depth a parser survives does not depend on its thread.
const STACK_BYTES: usize = 8 << 20;

/// Something to read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Input {
    /// A file, a folder or an archive.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// Content in memory, with the name under which it is cited.
    Bytes { name: String, content: Arc<[u8]> },
    /// A folder in memory: its name, and each file with its path below it, such as `logs/app.log`.
    Folder { name: String, files: Arc<[(String, Arc<[u8]>)]> },
}

/// One text file, decompressed and in UTF-8 (but for stray invalid bytes), without a byte order mark.
pub struct Member<'r> {
    /// As it is cited: the path as given, `a.tar.gz!inner/path` inside an archive.
    pub path: Arc<str>,
    pub origin: Origin,
    /// Never fails: a read error ends the text and is noted in the coverage.
    pub reader: &'r mut dyn Read,
}

/// Called with the number of bytes read since the last call, and the total if it has become known.
/// Both count bytes as they are stored, before inflating.
pub type Progress = Arc<dyn Fn(u64, Option<u64>) + Send + Sync>;

/// Tells by a file's path and origin whether to read it.
pub type FileFilter = Arc<dyn Fn(&str, &Origin) -> bool + Send + Sync>;
pub type KindFilter = Arc<dyn Fn(&str) -> bool + Send + Sync>;

#[derive(Clone, Default)]
pub struct Reading {
    pub limits: Limits,
    /// Threads to use; 0 is every core.
    pub jobs: usize,
    pub progress: Option<Progress>,
    /// Reading stops with an error at this moment.
    pub deadline: Option<Instant>,
    /// Other files are passed over without a note.
    pub only_files: Option<FileFilter>,
    /// The same by their paths, which also spares the folders and inner archives that hold none of them.
    pub only_paths: Option<Arc<BTreeSet<String>>>,
    /// The kinds whose objects are also kept with all their fields.
    pub whole_kinds: Option<KindFilter>,
    /// Those objects are only for a table, so their bulky parts are left out.
    pub is_brief: bool,
    /// Whether each log records which lines of its file are its own.
    pub keeps_sections: bool,
    /// Whether each long log also counts its errors one by one, and within which window.
    pub counts_errors: Option<Window>,
    /// Stands in for the inputs.
    #[cfg(feature = "cli")]
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Reading {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn wants(&self, path: &str, origin: &Origin) -> bool {
        self.only_paths.as_ref().is_none_or(|paths| paths.contains(path))
            && self.only_files.as_ref().is_none_or(|wants| wants(path, origin))
    }

    fn leads_to_wanted(&self, start: &str) -> bool {
        self.only_paths.as_ref().is_none_or(|paths| {
            let mut later = paths.range::<str, _>((Bound::Included(start), Bound::Unbounded));
            later.next().is_some_and(|path| path.starts_with(start))
        })
    }

    /// Whether the path alone shows that a file is not wanted, so that it need not be opened or inflated.
    fn passes_over(&self, path: &str, given: usize) -> bool {
        !self.leads_to_wanted(path)
            || self.only_files.is_some() && {
                let origin = Origin::of(path, given, &[]);
                let is_sure = origin.role != Role::Unknown || origin.kind.is_some() || origin.resource.is_some();
                is_sure && origin.layout.is_some() && !self.wants(path, &origin)
            }
    }

    fn threads(&self) -> usize {
        match self.jobs {
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            jobs => jobs,
        }
    }
}

/// Calls `each` on every member, in no fixed order, with one state for each thread.
/// Fails only if no input could be opened, or at the deadline.
pub fn visit<State: Default + Send>(
    inputs: &[Input],
    reading: &Reading,
    each: &(dyn Fn(&mut State, Member<'_>) + Sync),
) -> Result<(Vec<State>, Tally), Error> {
    #[cfg(feature = "cli")]
    if let Some(snapshot) = &reading.snapshot {
        return Ok(snapshot.visit(reading, each));
    }
    let (queue, producer) = Queue::new();
    let finished = std::cell::OnceCell::new();
    let help = || {
        let mut state = State::default();
        let tally = Worker::new(reading, &queue, &mut |member| each(&mut state, member)).finish();
        (state, tally)
    };
    let mut state = State::default();
    let (unopened, mut tally) = thread::scope(|scope| {
        let start_helpers = || {
            let (sender, receiver) = mpsc::channel();
            finished.get_or_init(|| receiver);
            let start = |_: &usize| {
                let sender = sender.clone();
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                builder.spawn_scoped(scope, move || drop(sender.send(help()))).is_ok()
            };
            (1..reading.threads()).take_while(start).count() > 0
        };
        let mut each = |member: Member<'_>| each(&mut state, member);
        let mut worker = Worker::new(reading, &queue, &mut each).leading(producer, &start_helpers);
        (inputs::read_inputs(&mut worker, inputs), worker.finish())
    });
    if reading.is_late() {
        return Err(Error::new("reading took longer than the time allowed"));
    }
    if unopened.len() == inputs.len() {
        let causes: Vec<_> = unopened.iter().map(|gap| format!("{}: {}", gap.file, gap.reason)).collect();
        return Err(Error::new(if causes.is_empty() { "no input was given".to_owned() } else { causes.join("; ") }));
    }
    let mut states = vec![state];
    for (state, theirs) in finished.into_inner().into_iter().flatten() {
        states.push(state);
        tally.add(theirs);
    }
    tally.gaps.extend(unopened);
    tally.sort();
    Ok((states, tally))
}
