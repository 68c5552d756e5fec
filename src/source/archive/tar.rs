//! Steps through a tar stream. The tar crate reads the headers; its own iterator is not used, because that holds a
//! long name of any size in memory and fills in the holes of sparse files.

use std::io::{self, Read};

use tar::{EntryType, GnuExtSparseHeader, GnuHeader, Header, PaxExtensions};

use super::member_name;
use crate::source::Gap;
use crate::source::inputs::{NOT_A_FILE, REPEAT};
use crate::source::unpack::{Layers, Unpacker};

const BLOCK: usize = 512;
const CHECKSUM: std::ops::Range<usize> = 148..156;
const LONGEST_EXTENSION: u64 = 1 << 20;

pub fn is_tar_header(bytes: &[u8]) -> bool {
    let Some(block) = bytes.get(..BLOCK) else { return false };
    if !block[CHECKSUM].iter().all(|byte| matches!(byte, 0 | b' ' | b'0'..=b'7')) || !block.contains(&0) {
        return false;
    }
    let sum = |bytes: &[u8]| bytes.iter().copied().map(u32::from).sum::<u32>();
    Header::from_byte_slice(block).cksum().ok() == Some(sum(block) - sum(&block[CHECKSUM]) + sum(&[b' '; 8]))
}

/// What extension entries say about the entry after them.
#[derive(Default)]
struct Extension {
    path: Option<Vec<u8>>,
    link: Option<Vec<u8>>,
    size: Option<u64>,
    has_sparse_map: bool,
}

impl Extension {
    fn read(&mut self, kind: EntryType, data: &mut dyn Read) -> io::Result<()> {
        let mut bytes = Vec::new();
        data.take(LONGEST_EXTENSION).read_to_end(&mut bytes)?;
        let name = || bytes.split(|&byte| byte == 0).next().map(<[u8]>::to_vec);
        match kind {
            EntryType::GNULongName => self.path = name(),
            EntryType::GNULongLink => self.link = name(),
            _ => {
                for record in PaxExtensions::new(&bytes).map_while(Result::ok) {
                    let value = || Some(record.value_bytes().to_vec());
                    match record.key_bytes() {
                        b"path" if !self.has_sparse_map => self.path = value(),
                        b"GNU.sparse.name" => self.path = value(),
                        b"GNU.sparse.major" => self.has_sparse_map = true,
                        b"linkpath" => self.link = value(),
                        b"size" => self.size = record.value().ok().and_then(|size| size.parse().ok()),
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}

/// Of a sparse file only the stored parts are read. Holes hold no line ends, so line numbers stay right.
pub fn read_tar(
    unpacker: &mut Unpacker<'_, '_>,
    archive: &str,
    stream: &mut dyn Read,
    layers: Layers,
) -> io::Result<()> {
    let mut extension = Extension::default();
    while let Some(header) = next_header(stream)? {
        let kind = header.entry_type();
        let is_extension = matches!(kind, EntryType::GNULongName | EntryType::GNULongLink | EntryType::XHeader);
        let size = match extension.size {
            _ if kind.is_dir() => 0,
            Some(size) if !is_extension => size,
            _ => header.entry_size().map_err(|_| damaged())?,
        };
        if kind.is_gnu_sparse() && header.as_gnu().is_some_and(GnuHeader::is_extended) {
            skip_sparse_headers(stream)?;
        }
        let mut data = Exactly(stream.take(size));
        if is_extension {
            extension.read(kind, &mut data)?;
        } else if kind.is_dir() || kind.is_pax_global_extensions() {
            extension = Extension::default();
        } else if unpacker.admit_entry() {
            let Extension { path, link, has_sparse_map, .. } = std::mem::take(&mut extension);
            let path = path.map_or_else(|| header.path_bytes(), Into::into);
            let name = member_name(archive, &path);
            let target = link.map(Into::into).or_else(|| header.link_name_bytes()).unwrap_or_default();
            match kind {
                EntryType::Symlink if leaves_archive(&path, &target) => {
                    unpacker.gap(Gap::skipped(&name, "it is a link out of the archive, which is not followed"));
                }
                EntryType::Symlink | EntryType::Link => unpacker.needless(Gap::skipped(&name, REPEAT)),
                EntryType::Char | EntryType::Block | EntryType::Fifo => unpacker.gap(Gap::skipped(&name, NOT_A_FILE)),
                _ => {
                    if has_sparse_map {
                        skip_sparse_map(&mut data)?;
                    }
                    let size = data.0.limit();
                    unpacker.member(&name, &mut data, Some(size), layers);
                }
            }
        } else {
            return Ok(());
        }
        io::copy(&mut data, &mut io::sink())?;
        stream.read_exact(&mut [0; BLOCK][..(size.wrapping_neg() % BLOCK as u64) as usize])?;
    }
    Ok(())
}

fn damaged() -> io::Error {
    io::Error::other("a tar header in it is damaged, and the files after that were not read; fetch it again")
}

/// Reads on past the end marker: archives may be joined, and a compressor's checksum comes last.
fn next_header(stream: &mut dyn Read) -> io::Result<Option<Header>> {
    let mut header = Header::new_old();
    let mut has_ended = false;
    loop {
        let block = header.as_mut_bytes();
        let count = stream.read(block)?;
        if count == 0 && has_ended {
            return Ok(None);
        }
        match stream.read_exact(&mut block[count..]) {
            Err(error) if has_ended && error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            result => result?,
        }
        if *block != [0; BLOCK] {
            return if is_tar_header(block) { Ok(Some(header)) } else { Err(damaged()) };
        }
        has_ended = true;
    }
}

fn skip_sparse_headers(stream: &mut dyn Read) -> io::Result<()> {
    let mut header = GnuExtSparseHeader::new();
    loop {
        stream.read_exact(header.as_mut_bytes())?;
        if !header.is_extended() {
            return Ok(());
        }
    }
}

/// The map is a count of parts, then two lines for each, padded to a whole block.
fn skip_sparse_map(data: &mut dyn Read) -> io::Result<()> {
    let mut block = [0; BLOCK];
    data.read_exact(&mut block)?;
    let parts = String::from_utf8_lossy(&block).lines().next().and_then(|line| line.parse::<u32>().ok());
    let mut lines = 1 + 2 * u64::from(parts.ok_or_else(damaged)?);
    loop {
        lines = lines.saturating_sub(crate::cite::count_breaks(&block) as u64);
        if lines == 0 {
            return Ok(());
        }
        data.read_exact(&mut block)?;
    }
}

fn leaves_archive(link: &[u8], target: &[u8]) -> bool {
    let steps = |path| <[u8]>::split(path, |&byte| byte == b'/').filter(|step| !matches!(*step, b"" | b"."));
    let folders = steps(link).count().saturating_sub(1);
    let follow = |depth: usize, step: &[u8]| if step == b".." { depth.checked_sub(1) } else { Some(depth + 1) };
    target.starts_with(b"/") || steps(target).try_fold(folders, follow).is_none()
}

/// Fails if the stream ends before the stated length.
struct Exactly<R>(io::Take<R>);

impl<R: Read> Read for Exactly<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if self.0.limit() > 0 && !buffer.is_empty() => Err(io::ErrorKind::UnexpectedEof.into()),
            count => Ok(count),
        }
    }
}
