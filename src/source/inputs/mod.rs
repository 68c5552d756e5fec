//! Opens the inputs, and reads or queues each file.

#[cfg(feature = "files")]
mod walk;

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::queue::Task;
use super::tally::cause;
use super::unpack::{self, Stored};
use super::worker::Worker;
use super::{Gap, Input};

pub const JUNK_FILE: &str = "it is the housekeeping of a file manager or of git";
pub const REPEAT: &str = "it is a link to something read under its own name";
pub const NOT_A_FILE: &str = "it is a pipe, socket or device";

pub fn is_junk_file(name: &str) -> bool {
    matches!(name, ".DS_Store" | "__MACOSX" | "Thumbs.db" | "desktop.ini" | ".git") || name.starts_with("._")
}

/// Reads or queues every file, and returns the inputs that could not be opened.
pub fn read_inputs(worker: &mut Worker<'_>, inputs: &[Input]) -> Vec<Gap> {
    let mut walk = Walk { worker, held: None, total: Some(0), inodes: FxHashSet::default() };
    let mut unopened = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let is_last = index + 1 == inputs.len();
        match input {
            Input::Path(path) => {
                if let Err(error) = walk.argument(path, is_last) {
                    unopened.push(Gap::skipped(&path.to_string_lossy(), cause(&error)));
                }
            }
            Input::Stdin => {
                walk.total = None;
                unpack::read(walk.worker, "-", 1, Stored::Stream(&mut super::stdin::open()));
            }
            Input::Bytes { name, content } => {
                let size = content.len() as u64;
                walk.count(size, is_last);
                unpack::read(walk.worker, name, name.len(), Stored::Seekable(&mut Cursor::new(&**content), size));
            }
            Input::Folder { name, files } => walk.in_memory(name, files, is_last),
        }
    }
    if let Some((path, given)) = walk.held {
        read_found(walk.worker, &path, given);
    }
    unopened
}

/// Reads a file that the walk came upon.
pub fn read_found(worker: &mut Worker<'_>, path: &Path, given: usize) {
    if worker.reading.is_late() {
        return;
    }
    let name = name_of(path);
    match File::open(path).and_then(|file| Ok((file.metadata()?.len(), file))) {
        Ok((size, mut file)) => unpack::read(worker, &name, given, Stored::file(&mut file, size)),
        Err(error) => worker.tally.gaps.push(Gap::skipped(&name, cause(&error))),
    }
}

struct Walk<'a, 'w> {
    worker: &'a mut Worker<'w>,
    /// The file found last. It waits for the next, so that a folder with one file starts no thread.
    held: Option<(PathBuf, usize)>,
    total: Option<u64>,
    inodes: FxHashSet<u64>,
}

impl Walk<'_, '_> {
    fn argument(&mut self, path: &Path, is_last: bool) -> io::Result<()> {
        let mut file = match File::open(path) {
            // Windows does not open a folder as a file.
            Err(_) if path.is_dir() => return self.tree(path, is_last),
            file => file?,
        };
        let metadata = file.metadata()?;
        let name = path.to_string_lossy();
        if metadata.is_dir() {
            return self.tree(path, is_last);
        }
        if !metadata.is_file() {
            self.total = None;
            unpack::read(self.worker, &name, name.len(), Stored::Stream(&mut file));
            return Ok(());
        }
        self.count(metadata.len(), is_last);
        if is_last && self.held.is_none() {
            unpack::read(self.worker, &name, name.len(), Stored::file(&mut file, metadata.len()));
        } else {
            self.hold(path.to_owned(), name.len());
        }
        Ok(())
    }

    fn in_memory(&mut self, root: &str, files: &[(String, Arc<[u8]>)], is_last: bool) {
        self.count(files.iter().map(|(_, content)| content.len() as u64).sum(), is_last);
        let mut files: Vec<_> = files.iter().collect();
        files.sort_by(|left, right| left.0.split('/').cmp(right.0.split('/')));
        for (path, content) in files {
            let name = format!("{root}/{path}");
            if path.split('/').any(is_junk_file) {
                self.worker.tally.needless.push(Gap::skipped(&name, JUNK_FILE));
            } else if !self.worker.reading.passes_over(&name, root.len()) {
                let stored = Stored::Seekable(&mut Cursor::new(&**content), content.len() as u64);
                unpack::read(self.worker, &name, root.len(), stored);
            }
        }
    }

    fn count(&mut self, bytes: u64, is_last: bool) {
        self.total = self.total.map(|total| total.saturating_add(bytes));
        if let (Some(progress), true) = (&self.worker.reading.progress, is_last) {
            progress(0, self.total);
        }
    }

    fn hold(&mut self, path: PathBuf, given: usize) {
        let Some((path, given)) = self.held.replace((path, given)) else { return };
        let size = if self.worker.may_start_helpers() { size_of_file(&path) } else { 0 };
        if self.worker.has_helpers_for(size) && self.worker.queue.has_room_for_file() {
            self.worker.push(Task::File { path, given });
        } else {
            read_found(self.worker, &path, given);
        }
    }

    #[cfg(not(feature = "files"))]
    fn tree(&mut self, _: &Path, _: bool) -> io::Result<()> {
        Err(io::Error::other("it is a folder, and the library was built without its feature `files`"))
    }
}

/// The same as `to_string_lossy`, which looks at each byte in turn.
fn name_of(path: &Path) -> Cow<'_, str> {
    path.to_str().map_or_else(|| path.to_string_lossy(), Cow::Borrowed)
}

fn size_of_file(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}
