//! Peels the layers off one stored file until only texts are left.
//!
//! One thread unpacks a whole file, in order and against one budget, so the thread count cannot move a limit.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::archive::{self, Budget};
use super::content::{Content, ENDLESS_HOLE, Head, Indexed};
use super::handover::hand_over;
use super::inputs::{JUNK_FILE, is_junk_file};
use super::tally::cause;
use super::worker::{Text, Worker, panicked};
use super::{Gap, Limits, Origin, Role, Size};

/// An archive can hold far more names than it takes bytes.
const MOST_GAPS: usize = 10_000;

pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

pub enum Stored<'s> {
    Seekable(&'s mut dyn ReadSeek, u64),
    Stream(&'s mut dyn Read),
}

impl<'s> Stored<'s> {
    /// Files under /proc claim to be empty.
    pub fn file(file: &'s mut File, size: u64) -> Self {
        if size == 0 { Self::Stream(file) } else { Self::Seekable(file, size) }
    }
}

/// Reads one stored file. `given` is the length of the part of `name` that the user gave.
pub fn read(worker: &mut Worker<'_>, name: &str, given: usize, stored: Stored<'_>) {
    let budget = Budget::new(worker.reading);
    let mut unpacker = Unpacker { worker, budget: &budget, given, entries: 0, notes: 0 };
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| unpacker.stored(name, stored))) {
        unpacker.worker.tally.gaps.push(panicked(name, &*panic));
    }
    if unpacker.entries > budget.limits().files {
        unpacker.worker.tally.gaps.push(Gap::cut(name, budget.limits().too_many_files()));
    }
    if unpacker.notes > MOST_GAPS {
        let reason = format!("{} more of its files were skipped or cut, too many to name", unpacker.notes - MOST_GAPS);
        unpacker.worker.tally.gaps.push(Gap::cut(name, reason));
    }
}

/// The layers around a file.
#[derive(Clone, Copy, Default)]
pub struct Layers {
    count: usize,
    /// Those that keep a large window in memory.
    windows: u32,
}

impl Layers {
    /// Each decoder within another gets half the room, which bounds their sum.
    pub fn window(self, limits: &Limits) -> u64 {
        limits.window_bytes.checked_shr(self.windows).unwrap_or(0)
    }

    pub fn with_window(self) -> Self {
        Self { windows: self.windows + 1, ..self }
    }
}

pub struct Unpacker<'a, 'w> {
    worker: &'a mut Worker<'w>,
    pub budget: &'a Budget<'w>,
    given: usize,
    entries: u64,
    notes: usize,
}

impl Unpacker<'_, '_> {
    fn stored(&mut self, name: &str, stored: Stored<'_>) {
        let budget = self.budget;
        match stored {
            Stored::Stream(stream) => self.file(name, &mut budget.stored(stream, u64::MAX), None, Layers::default()),
            Stored::Seekable(file, size) => {
                let mut file = budget.stored(file, size);
                // The length spares the system call that would find the end.
                let mut bytes = (&mut file).take(size);
                let mut head = Head::read(&mut bytes);
                match Content::of(head.peek()) {
                    Content::Indexed(format) => self.indexed(format, name, &mut file, Layers { count: 1, windows: 0 }),
                    content => self.content(name, content, &mut head, Some(size), Layers::default()),
                }
                budget.report(size);
            }
        }
    }

    fn file(&mut self, name: &str, bytes: &mut dyn Read, size: Option<u64>, layers: Layers) {
        let mut head = Head::read(bytes);
        self.content(name, Content::of(head.peek()), &mut head, size, layers);
    }

    fn content(&mut self, name: &str, content: Content, head: &mut Head<'_>, size: Option<u64>, layers: Layers) {
        let limits = self.budget.limits();
        let inner = Layers { count: layers.count + 1, ..layers };
        match content {
            Content::Text | Content::Noise => self.text(name, content, head, size, layers),
            Content::Unreadable(reason) => self.gap(Gap::skipped(name, reason)),
            _ if layers.count >= limits.nesting => {
                let reason = format!("it is packed in more than {} layers; raise --max-nesting", limits.nesting);
                self.gap(Gap::skipped(name, reason));
            }
            Content::Hole => match head.skip_hole() {
                true => self.content(name, Content::of(head.peek()), head, None, inner),
                false => self.gap(Gap::skipped(name, ENDLESS_HOLE)),
            },
            Content::Download { headers } => {
                head.skip(headers);
                self.file(name, head, None, inner);
            }
            Content::Compressed(codec) => {
                let window = layers.window(limits);
                let inner = if codec.has_large_window() { inner.with_window() } else { inner };
                let budget = self.budget;
                budget.inflate(
                    head,
                    |packed| codec.decoder(packed, window),
                    |bytes| self.file(name, bytes, None, inner),
                );
            }
            Content::Tar => {
                if let Err(error) = archive::read_tar(self, name, head, inner) {
                    self.gap(Gap::cut(name, cause(&error)));
                }
            }
            Content::Indexed(format) => self.indexed_stream(format, name, head, inner),
            Content::Mail => archive::read_mail(self, name, head, inner),
        }
    }

    fn indexed(&mut self, format: Indexed, name: &str, file: &mut dyn ReadSeek, layers: Layers) {
        match format {
            Indexed::Zip => archive::read_zip(self, name, file, layers),
            Indexed::SevenZip => archive::read_7z(self, name, file, layers),
        }
    }

    /// Copies the stream to a file to seek in.
    fn indexed_stream(&mut self, format: Indexed, name: &str, bytes: &mut dyn Read, layers: Layers) {
        let mut bytes = UntilError { bytes, count: 0, error: None };
        #[cfg(feature = "files")]
        let mut file = tempfile::spooled_tempfile(0);
        #[cfg(not(feature = "files"))]
        let mut file = io::Cursor::new(Vec::new());
        let copy = io::copy(&mut (&mut bytes).take(self.budget.limits().unpacked_bytes), &mut file);
        match copy.and_then(|_| file.seek(SeekFrom::Start(0))) {
            Ok(_) => self.indexed(format, name, &mut file, layers),
            Err(error) => {
                let reason = format!("it needs a temporary file ({}); set TMPDIR to a folder with room", cause(&error));
                self.gap(Gap::skipped(name, reason));
            }
        }
        if let Some(error) = bytes.error {
            self.gap(Gap::cut(name, cause(&error)));
        }
    }

    fn text(&mut self, name: &str, content: Content, head: &mut Head<'_>, size: Option<u64>, layers: Layers) {
        let origin = Origin::of(name, self.given, head.peek());
        if !self.worker.reading.wants(name, &origin) {
            return;
        }
        if content == Content::Noise && !matches!(origin.role, Role::Log(_)) {
            return self
                .gap(Gap::skipped(name, "it is binary, which cannot be read; send text, as the command printed it"));
        }
        let charset = head.charset(&origin);
        let text = Text { path: name.into(), origin, charset, size };
        let is_lost = head.is_lost();
        // The limit itself is applied after decoding, which may halve the length.
        let mut head = head.take(self.budget.limits().file_bytes.saturating_add(4).saturating_mul(2));
        let mut bytes = UntilError { bytes: &mut head, count: 0, error: None };
        if layers.count == 0 && !is_lost {
            self.worker.deliver(text, &mut bytes);
        } else {
            if !is_lost {
                hand_over(self.worker, text, &mut bytes);
            }
            // The damage found must not depend on which thread scanned the text, or on how far.
            let _ = io::copy(&mut bytes, &mut io::sink());
        }
        if let Some(error) = bytes.error {
            self.gap(Gap { cut: bytes.count > 0, ..Gap::skipped(name, cause(&error)) });
        }
    }

    /// For a format that cannot be streamed.
    pub fn read_whole(&mut self, name: &str, bytes: &mut dyn Read) -> Vec<u8> {
        let (most, mut whole) = (self.budget.limits().document_bytes as u64, Vec::new());
        match bytes.take(most).read_to_end(&mut whole) {
            Err(error) => self.gap(Gap::cut(name, cause(&error))),
            Ok(count) if count as u64 == most => {
                self.gap(Gap::cut(name, format!("it is longer than {}; raise --max-document-size", Size(most))));
            }
            Ok(_) => {}
        }
        whole
    }

    /// Reads what is known to be text.
    pub fn plain_text(&mut self, name: &str, mut text: &[u8], layers: Layers) {
        let size = text.len() as u64;
        self.text(name, Content::Text, &mut Head::read(&mut text), Some(size), layers);
    }

    /// Counts an entry of an archive. False when no more may be read.
    pub fn admit_entry(&mut self) -> bool {
        self.entries += 1;
        self.entries <= self.budget.limits().files && !self.worker.reading.is_late()
    }

    /// Reads a file in an archive. `name` comes from `member_name`.
    pub fn member(&mut self, name: &str, bytes: &mut dyn Read, size: Option<u64>, layers: Layers) {
        if name.get(self.given..).unwrap_or_default().split(['/', '!']).any(is_junk_file) {
            self.needless(Gap::skipped(name, JUNK_FILE));
        } else if !self.worker.reading.passes_over(name, self.given) {
            self.file(name, bytes, size, layers);
        }
    }

    pub fn gap(&mut self, gap: Gap) {
        self.notes += 1;
        if self.notes <= MOST_GAPS {
            self.worker.tally.gaps.push(gap);
        }
    }

    pub fn needless(&mut self, gap: Gap) {
        self.notes += 1;
        if self.notes <= MOST_GAPS {
            self.worker.tally.needless.push(gap);
        }
    }
}

/// Ends at the first error, and keeps it.
struct UntilError<'r> {
    bytes: &'r mut dyn Read,
    count: u64,
    error: Option<io::Error>,
}

impl Read for UntilError<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.error.is_some() {
            return Ok(0);
        }
        let count = self.bytes.read(buffer).map_err(|error| self.error = Some(error)).unwrap_or(0);
        self.count += count as u64;
        Ok(count)
    }
}
