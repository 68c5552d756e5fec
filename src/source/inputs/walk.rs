//! Walks a folder on disk. One thread walks, in name order, so that limits always fall on the same files.

use std::path::Path;
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use super::{JUNK_FILE, NOT_A_FILE, REPEAT, Walk, is_junk_file, name_of, size_of_file};
use crate::source::Gap;
use crate::source::tally::cause;

impl Walk<'_, '_> {
    pub(super) fn tree(&mut self, root: &Path, is_last: bool) -> io::Result<()> {
        let reading = self.worker.reading;
        let root_name = root.to_string_lossy();
        // Within a folder, whole paths are in the order of their names, and need no parsing.
        let by_name = |left: &DirEntry, right: &DirEntry| left.path().as_os_str().cmp(right.path().as_os_str());
        let mut entries = WalkDir::new(root).min_depth(1).sort_by(by_name).into_iter();
        let mut files = 0;
        while let Some(entry) = entries.next().filter(|_| !reading.is_late()) {
            let tally = &mut self.worker.tally;
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if error.depth() == 0 => return Err(error.into()),
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_string_lossy().into_owned();
                    tally.gaps.push(Gap::skipped(&path, cause(&error.into())));
                    continue;
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            files += u64::from(!kind.is_dir());
            if files > reading.limits.files {
                tally.gaps.push(Gap::cut(&root_name, reading.limits.too_many_files()));
                break;
            }
            let gap = |reason: &str| Gap::skipped(&path.to_string_lossy(), reason);
            if entry.file_name().to_str().is_some_and(is_junk_file) {
                tally.needless.push(gap(JUNK_FILE));
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            } else if kind.is_dir() {
                if !reading.leads_to_wanted(&name_of(path)) {
                    entries.skip_current_dir();
                }
            } else if kind.is_symlink() {
                match link_trouble(path, root) {
                    Some(trouble) => tally.gaps.push(gap(trouble)),
                    None => tally.needless.push(gap(REPEAT)),
                }
            } else if !kind.is_file() {
                tally.gaps.push(gap(NOT_A_FILE));
            } else if !self.inodes.insert(inode(&entry)) && is_hard_link(path, root) {
                tally.needless.push(gap(REPEAT));
            } else if !reading.passes_over(&name_of(path), root_name.len()) {
                if reading.progress.is_some() {
                    self.count(size_of_file(path), false);
                }
                self.hold(entry.into_path(), root_name.len());
            }
        }
        self.count(0, is_last);
        Ok(())
    }
}

/// Why a symbolic link is more than a repeat of something in the tree.
fn link_trouble(link: &Path, root: &Path) -> Option<&'static str> {
    let real = |path: &Path| fs::canonicalize(path).ok();
    let Some(target) = real(link) else { return Some("it is a link that is broken or loops") };
    if !real(root).is_some_and(|root| target.starts_with(root)) {
        return Some("it is a link out of the folder, which is not followed; name it as an input to have it read");
    }
    link.parent().and_then(real)?.starts_with(target).then_some("it is a link that loops back to a folder above it")
}

#[cfg(unix)]
fn inode(entry: &DirEntry) -> u64 {
    walkdir::DirEntryExt::ino(entry)
}

/// Inode numbers also repeat across file systems, so a repeat is confirmed before it is believed.
#[cfg(unix)]
fn is_hard_link(path: &Path, root: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path)
        .is_ok_and(|file| file.nlink() > 1 && fs::metadata(root).is_ok_and(|root| root.dev() == file.dev()))
}

#[cfg(not(unix))]
fn inode(_: &DirEntry) -> u64 {
    0
}

#[cfg(not(unix))]
fn is_hard_link(_: &Path, _: &Path) -> bool {
    false
}
