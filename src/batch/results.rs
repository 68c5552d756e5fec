//! Rows read back from results folders and merged.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

use super::folder::Folder;
use super::replaced;
use super::row::{self, Row};
use super::shard::Shard;
use crate::Error;

const SHARDS_NAMED: usize = 20;

#[derive(Default)]
pub struct Results {
    /// Sorted by id.
    pub rows: Vec<Row>,
    /// Why the rows may not be the whole story.
    pub warnings: Vec<String>,
}

/// By its name, the file is one that `batch` writes rows to.
pub fn holds_rows(path: &Path) -> bool {
    path.file_name().and_then(|name| Shard::of_rows_file(name.to_str()?)).is_some() || is_replaced(path)
}

/// Whether `old` is a file of rows, and `new` lacks one of them.
pub fn loses_rows(old: &Path, new: &Path) -> io::Result<bool> {
    const LONGEST_ROW: u64 = 1 << 20;
    let open = |path| File::open(path).map(BufReader::new);
    let mut first = Vec::new();
    // A file that may be replaced need not be readable.
    _ = open(old).and_then(|file| file.take(LONGEST_ROW).read_until(b'\n', &mut first));
    if serde_json::from_slice::<Row>(&first).is_err() {
        return Ok(false);
    }
    let digests = |path| -> io::Result<BTreeSet<u128>> {
        open(path)?.split(b'\n').map(|line| Ok(xxh3_128(line?.trim_ascii()))).collect()
    };
    Ok(!digests(old)?.is_subset(&digests(new)?))
}

fn is_replaced(path: &Path) -> bool {
    path.ends_with(Path::new(replaced::FOLDER).join(replaced::FILE))
}

impl Results {
    /// Each path is a results folder, or a file of rows.
    pub fn load(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut results = Self::default();
        // Whether each shard was finished in some folder.
        let mut shards = BTreeMap::<Shard, bool>::new();
        for path in paths {
            if is_replaced(&path.join(replaced::FILE)) && path.join(replaced::FILE).is_file() {
                results.read(&path.join(replaced::FILE), true)?;
                continue;
            }
            if !path.is_dir() {
                results.read(path, true)?;
                continue;
            }
            let folder = Folder(path);
            let (count, mut found) = (folder.shard_count(), folder.shards()?);
            if found.is_empty() {
                return Err(Error::at(path, "holds no batch results. Give the folder that `batch --out` wrote."));
            }
            found.retain(|shard| count.is_none_or(|count| shard.count == count));
            if found.is_empty() {
                results.warnings.push(format!("The latest run in {} has written no rows yet.", path.display()));
            }
            for shard in found {
                let finished = !folder.is_unfinished(shard);
                *shards.entry(shard).or_default() |= finished;
                results.read(&folder.rows(shard), finished)?;
            }
        }
        results.note_shards(&shards);
        results.merge()?;
        Ok(results)
    }

    /// The files of rows at a path.
    pub fn files(path: &Path) -> Vec<PathBuf> {
        let folder = Folder(path);
        folder
            .shards()
            .map_or_else(|_| vec![path.into()], |all| all.into_iter().map(|shard| folder.rows(shard)).collect())
    }

    fn read(&mut self, path: &Path, finished: bool) -> Result<(), Error> {
        let mut reader = BufReader::new(File::open(path).map_err(|cause| Error::at(path, cause))?);
        let (mut rows, mut damaged, mut line) = (Vec::new(), Vec::new(), Vec::new());
        for number in 1usize.. {
            line.clear();
            if reader.read_until(b'\n', &mut line).map_err(|cause| Error::at(path, cause))? == 0 {
                break;
            }
            match serde_json::from_slice::<Row>(&line) {
                Ok(row) if row.format_version == row::FORMAT_VERSION => rows.push(row),
                // A run that was killed, or is still going, leaves half a line.
                _ if line.trim_ascii().is_empty() || !(finished || line.ends_with(b"\n")) => {}
                _ => match row::newer_format(&line) {
                    Some(advice) => return Err(Error::at(path, advice)),
                    None => damaged.push(number),
                },
            }
        }
        let is_shard = holds_rows(path);
        if let Some(first) = damaged.first() {
            if rows.is_empty() && !is_shard {
                return Err(Error::at(path, "holds no batch results. Give the folder that `batch --out` wrote."));
            }
            let (path, count) = (path.display(), damaged.len());
            let advice = "Run that batch again to restore them.";
            self.warnings.push(format!("{path}: {count} damaged line(s) left out, from line {first}. {advice}"));
        }
        if is_shard {
            // The last row for an id counts.
            rows.reverse();
            rows.sort_by(|a, b| a.id.cmp(&b.id));
            rows.dedup_by(|a, b| a.id == b.id);
        }
        self.rows.append(&mut rows);
        Ok(())
    }

    fn note_shards(&mut self, shards: &BTreeMap<Shard, bool>) {
        let counts: BTreeSet<u32> = shards.keys().map(|shard| shard.count).collect();
        let expected = counts.iter().flat_map(|&count| (0..count).map(move |index| Shard { count, index }));
        for (state, label) in [(None, "Missing shards"), (Some(&false), "Unfinished shards")] {
            let found: Vec<_> = expected.clone().filter(|shard| shards.get(shard) == state).collect();
            let mut names: Vec<_> = found.iter().take(SHARDS_NAMED).map(Shard::to_string).collect();
            if found.len() > SHARDS_NAMED {
                names.push(format!("and {} more", found.len() - SHARDS_NAMED));
            }
            if !found.is_empty() {
                self.warnings.push(format!("{label}: {}. The results are incomplete.", names.join(", ")));
            }
        }
    }

    /// Two archives may use one id for different incidents; one incident may not have two verdicts.
    fn merge(&mut self) -> Result<(), Error> {
        let key = |a: &Row, b: &Row| (&a.id, &a.input_digest, &a.error).cmp(&(&b.id, &b.input_digest, &b.error));
        self.rows.sort_by(key);
        self.rows.dedup();
        let mut shared_ids = 0;
        for [first, second] in self.rows.array_windows().filter(|[first, second]| first.id == second.id) {
            if key(first, second).is_eq() {
                return Err(Error::new(format!(
                    "{} has two results, made with different rules or options. \
                     Summarise one folder, or compare the two with --against.",
                    first.id
                )));
            }
            shared_ids += 1;
        }
        if shared_ids > 0 {
            self.warnings.push(format!("{shared_ids} row(s) share an id with another but differ from it; all count."));
        }
        let recipes: BTreeSet<_> = self.rows.iter().map(|row| (&row.rules_digest, &row.options_digest)).collect();
        if recipes.len() > 1 {
            self.warnings
                .push(format!("The rows were made with {} different sets of rules or options.", recipes.len()));
        }
        Ok(())
    }
}
