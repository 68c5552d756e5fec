//! One thread's share of the reading, and the last step: handing a text to the caller.

use std::any::Any;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::content::Charset;
use super::metered::Metered;
use super::queue::{Producer, Queue, Task};
use super::{Gap, Member, Origin, Reading, Tally, inputs};

/// Less than this is read sooner than threads are started.
const SOLO_BYTES: u64 = 256 << 10;
/// What opening a file costs, in bytes scanned.
const OPENING_BYTES: u64 = 4 << 10;

/// All that is known of a text before it is read.
pub struct Text {
    pub path: Arc<str>,
    pub origin: Origin,
    pub charset: Charset,
    pub size: Option<u64>,
}

#[derive(Clone, Copy)]
enum Helpers<'w> {
    /// `start` tells whether any thread started.
    NotYet {
        start: &'w dyn Fn() -> bool,
        work_seen: u64,
    },
    Running,
    None,
}

pub struct Worker<'w> {
    pub reading: &'w Reading,
    pub queue: &'w Queue,
    /// Held while this thread may still add tasks.
    producer: Option<Producer>,
    pub tally: Tally,
    each: &'w mut dyn FnMut(Member<'_>),
    helpers: Helpers<'w>,
}

impl<'w> Worker<'w> {
    pub fn new(reading: &'w Reading, queue: &'w Queue, each: &'w mut dyn FnMut(Member<'_>)) -> Self {
        Self { reading, queue, producer: None, each, tally: Tally::default(), helpers: Helpers::Running }
    }

    /// Makes this the first thread, which starts the others once there is enough to do.
    pub fn leading(self, producer: Producer, start: &'w dyn Fn() -> bool) -> Self {
        let helpers = if self.reading.jobs == 1 { Helpers::None } else { Helpers::NotYet { start, work_seen: 0 } };
        Self { helpers, producer: Some(producer), ..self }
    }

    pub fn push(&self, task: Task) {
        self.queue.push(task, self.producer.as_ref().expect("only a thread that is reading adds tasks"));
    }

    pub fn may_start_helpers(&self) -> bool {
        matches!(self.helpers, Helpers::NotYet { .. })
    }

    /// Whether other threads could take a file of this size.
    pub fn has_helpers_for(&mut self, bytes: u64) -> bool {
        if let Helpers::NotYet { start, work_seen } = self.helpers {
            self.helpers = match work_seen.saturating_add(bytes).saturating_add(OPENING_BYTES) {
                work_seen if work_seen < SOLO_BYTES => Helpers::NotYet { start, work_seen },
                _ if start() => Helpers::Running,
                _ => Helpers::None,
            };
        }
        matches!(self.helpers, Helpers::Running)
    }

    /// Takes tasks until all threads have none.
    pub fn finish(mut self) -> Tally {
        self.producer = None;
        while let Some((task, producer)) = self.queue.next() {
            self.producer = Some(producer);
            match task {
                Task::File { path, given } => inputs::read_found(&mut self, &path, given),
                Task::Text(text, mut stream) => self.deliver(*text, &mut stream),
            }
            self.producer = None;
        }
        self.tally
    }

    /// Calls the caller. `bytes` must not fail.
    pub fn deliver(&mut self, text: Text, bytes: &mut dyn Read) {
        let Text { path, origin, charset, .. } = text;
        let mut decoded = charset.decode(bytes);
        let mut reader = Metered::new(&mut decoded, self.reading);
        let member = Member { path: Arc::clone(&path), origin, reader: &mut reader };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (self.each)(member))) {
            self.tally.gaps.push(panicked(&path, &*panic));
        }
        self.tally.gaps.extend(reader.cut_because.map(|reason| Gap::cut(&path, reason)));
        self.tally.bytes_read += reader.count;
        self.tally.files_read += 1;
    }
}

pub fn panicked(path: &str, panic: &(dyn Any + Send)) -> Gap {
    let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Gap::cut(
        path,
        format!("a bug in kubemortem stopped its reading ({}); please report it", message.unwrap_or("panic")),
    )
}
