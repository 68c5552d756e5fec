//! Work that waits for a thread. Bounded: whoever finds it full does the work itself.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};

use super::handover::TextStream;
use super::worker::Text;

/// Enough for the walk to finish early on a real bundle, and so to tell the progress bar its total.
const MOST_FILES: usize = 8192;
const MOST_BYTES: usize = 8 << 20;

pub enum Task {
    /// A file on disk, and the length of the part of its name that the user gave.
    File { path: PathBuf, given: usize },
    /// A text that another thread has unpacked, or is unpacking.
    Text(Box<Text>, TextStream),
}

/// The right to add tasks. Each task comes with one, so the queue closes when the last task is done.
#[derive(Clone)]
pub struct Producer(Sender<(Task, Producer)>);

pub struct Queue {
    tasks: Mutex<Receiver<(Task, Producer)>>,
    files: AtomicUsize,
    bytes: AtomicUsize,
    /// Only the holder may wait for another thread, so that threads never wait for each other in a ring.
    pub right_to_wait: Mutex<()>,
}

impl Queue {
    pub fn new() -> (Self, Producer) {
        let (sender, tasks) = mpsc::channel();
        (
            Self { tasks: tasks.into(), files: 0.into(), bytes: 0.into(), right_to_wait: Mutex::default() },
            Producer(sender),
        )
    }

    pub fn has_room_for_file(&self) -> bool {
        self.files.load(Relaxed) < MOST_FILES
    }

    /// While whole files wait, every thread has work, and to hand a text over would only cost a copy.
    pub fn has_files(&self) -> bool {
        self.files.load(Relaxed) > 0
    }

    pub fn has_room_for_text(&self) -> bool {
        self.bytes.load(Relaxed) < MOST_BYTES
    }

    pub fn push(&self, task: Task, producer: &Producer) {
        let (count, weight) = self.weigh(&task);
        count.fetch_add(weight, Relaxed);
        // It fails only without a receiver, which is `self`.
        _ = producer.0.send((task, producer.clone()));
    }

    /// Waits for a task. `None` when there is none, and no thread that could add one.
    pub fn next(&self) -> Option<(Task, Producer)> {
        let (task, producer) = self.tasks.lock().unwrap_or_else(PoisonError::into_inner).recv().ok()?;
        let (count, weight) = self.weigh(&task);
        count.fetch_sub(weight, Relaxed);
        Some((task, producer))
    }

    fn weigh(&self, task: &Task) -> (&AtomicUsize, usize) {
        match task {
            Task::File { .. } => (&self.files, 1),
            Task::Text(_, stream) => (&self.bytes, stream.weight()),
        }
    }
}
