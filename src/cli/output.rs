//! Where a result goes: standard output, or a file that is written whole or not at all.

use std::fs;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use super::options::MaskArgs;
use crate::batch::results::{holds_rows, loses_rows};
use crate::report::mask::Masker;
use crate::report::text::Screen;
use crate::{Error, Input};

const NARROWEST: usize = 40;
/// Longer lines are hard to read.
const WIDEST: usize = 140;

/// Writes to standard output. A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> Result<(), Error> {
    print_from(&mut text.as_bytes())
}

fn print_from(text: &mut impl Read) -> Result<(), Error> {
    let mut out = io::stdout().lock();
    match io::copy(text, &mut out).and_then(|_| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::at("standard output", error)),
        _ => Ok(()),
    }
}

/// A destination that can only be reached through the mask.
pub struct Outlet {
    destination: Destination,
    masker: Masker,
    key_destination: Option<Destination>,
}

impl Outlet {
    pub fn new(path: Option<&Path>, inputs: &[Input], mask: &MaskArgs) -> Result<Self, Error> {
        let missing = inputs.iter().find_map(|input| match input {
            Input::Path(path) if matches!(path.try_exists(), Ok(false)) => Some(path.clone()),
            _ => None,
        });
        let destination = Destination { missing, ..Destination::new(path, inputs)? };
        let mut key_destination = None;
        if let Some(path) = &mask.anonymize_map {
            let key = Destination { private: true, ..Destination::new(Some(path), inputs)? };
            if key.file == destination.file {
                return Err(Error::at(path, "the key must not go where the report goes. Give it a file of its own."));
            }
            key_destination = Some(key);
        }
        Ok(Self { destination, masker: mask.masker(), key_destination })
    }

    /// Saves the key too, if it was asked for.
    pub fn mask(mut self, apply: impl FnOnce(&mut Masker)) -> Result<Destination, Error> {
        apply(&mut self.masker);
        if let Some(key_destination) = self.key_destination {
            key_destination.write(&crate::report::json(&self.masker.key()))?;
        }
        Ok(self.destination)
    }

    /// For output that is masked piece by piece. Past a few megabytes it waits in a nameless temporary file.
    pub fn mask_and_stream(
        self,
        write: impl FnOnce(&mut Masker, &mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        const MOST_BYTES_HELD: usize = 16 << 20;
        let (mut masked, mut written) = (tempfile::spooled_tempfile(MOST_BYTES_HELD), Ok(()));
        let destination = self.mask(|masker| written = write(masker, &mut masked))?;
        let advice = |error| format!("{error}. Set TMPDIR to a folder with room.");
        written
            .and_then(|()| io::Seek::rewind(&mut masked))
            .map_err(|error| Error::at(std::env::temp_dir(), advice(error)))?;
        destination.copy(&mut masked)
    }
}

/// The inside of a JSON array under a key of the top level. No batch is empty.
pub fn write_items(
    batches: impl Iterator<Item = io::Result<impl serde::Serialize>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut is_empty = true;
    for batch in batches {
        let text = crate::report::json(&batch?);
        let items = text.trim_start_matches('[').trim_end().trim_end_matches(']').trim_end();
        write!(out, "{}{}", if is_empty { "" } else { "," }, items.replace('\n', "\n  "))?;
        is_empty = false;
    }
    out.write_all(if is_empty { b"" } else { b"\n  " })
}

pub struct Destination {
    /// With links resolved. `None` is standard output.
    file: Option<PathBuf>,
    /// Only the owner may read the file.
    private: bool,
    /// An input that does not exist. It is an error, once the answer on the others has been written.
    missing: Option<PathBuf>,
}

impl Destination {
    /// Refuses a place that is an input, before any work is done. No path, or `-`, is standard output.
    pub fn new(path: Option<&Path>, inputs: &[Input]) -> Result<Self, Error> {
        let Some(path) = path.filter(|path| path.as_os_str() != "-") else {
            return Ok(Self { file: None, private: false, missing: None });
        };
        if path.is_dir() {
            return Err(Error::at(path, "is a folder. Name a file to write."));
        }
        let file = resolve(path).map_err(|error| Error::at(path, format!("{error}. Create its folder first.")))?;
        if holds_rows(&file) {
            return Err(Error::at(
                path,
                "is where a batch keeps its rows, which no output replaces. Choose another name.",
            ));
        }
        for input in inputs {
            let read = match input {
                Input::Path(read) => read.canonicalize(),
                Input::Stdin => Path::new("/dev/stdin").canonicalize(),
                Input::Bytes { .. } | Input::Folder { .. } => continue,
            };
            match read {
                Ok(read) if read == file && read.is_file() => {
                    return Err(Error::at(path, "is an input, and inputs are never changed. Choose another name."));
                }
                Ok(read) if read.is_dir() && file.starts_with(&read) => {
                    let advice = "is inside an input folder, where the next run would read it. Write it elsewhere.";
                    return Err(Error::at(path, advice));
                }
                _ => {}
            }
        }
        Ok(Self { file: Some(file), private: false, missing: None })
    }

    /// How text should be laid out here.
    pub fn screen(&self) -> Screen {
        let stdout = io::stdout();
        let is_terminal = self.file.is_none() && stdout.is_terminal();
        let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).filter(|&width| width > 0);
        let measured = || terminal_size::terminal_size().filter(|_| is_terminal).map(|(width, _)| width.0.into());
        Screen {
            width: asked.or_else(measured).unwrap_or(Screen::FILE.width).clamp(NARROWEST, WIDEST),
            colour: is_terminal && anstream::AutoStream::choice(&stdout) != anstream::ColorChoice::Never,
        }
    }

    pub fn write(&self, text: &str) -> Result<(), Error> {
        self.copy(&mut text.as_bytes())
    }

    pub fn copy(&self, text: &mut impl Read) -> Result<(), Error> {
        match &self.file {
            Some(file) => self.replace(file, text).map_err(|error| Error::at(file, format!("not written: {error}")))?,
            None => print_from(text)?,
        }
        let advice = "no such file or folder. The answer is of the other inputs only.";
        self.missing.as_ref().map_or(Ok(()), |path| Err(Error::at(path, advice)))
    }

    fn replace(&self, file: &Path, text: &mut impl Read) -> io::Result<()> {
        let existing = fs::metadata(file).ok();
        // A device or a pipe must not be replaced by a file.
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return io::copy(text, &mut fs::File::create(file)?).map(drop);
        }
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        if !self.private {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut draft = builder.tempfile_in(file.parent().unwrap_or(file))?;
        io::copy(text, draft.as_file_mut())?;
        if loses_rows(file, draft.path())? {
            return Err(io::Error::other(
                "it holds a batch's rows, which would be lost. Remove it, or choose another name.",
            ));
        }
        if let Some(metadata) = existing.filter(|_| !self.private) {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.persist(file).map(drop).map_err(|failure| failure.error)
    }
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        if path.exists() {
            // A pipe, such as /dev/stdout, has no path of its own.
            return Ok(path.to_owned());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(folder.canonicalize()?.join(path.file_name().ok_or(error)?))
    })
}
