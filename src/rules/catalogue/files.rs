//! Reads a folder of rule files. The build script includes this file too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::format::{Rule, RuleSet};

const FORMAT: u32 = 1;
const PHRASES_FILE: &str = "phrases.toml";
const DEEPEST_FOLDER: usize = 8;

impl RuleSet {
    /// Every `.toml` file under a folder, or one file with the phrases beside it. An error names the file, the line and the reason.
    pub fn read(folder: &Path) -> Result<Self, String> {
        let mut files = Vec::new();
        if folder.is_file() {
            files.extend(
                [folder.to_owned(), folder.with_file_name(PHRASES_FILE)].into_iter().filter(|file| file.is_file()),
            );
        } else {
            list(folder, 0, &mut files).map_err(|cause| format!("{}: {cause}", folder.display()))?;
        }
        files.sort();
        let mut set = Self::default();
        for file in files {
            let text = std::fs::read_to_string(&file).map_err(|cause| format!("{}: {cause}", file.display()))?;
            let text = text.trim_start_matches('\u{feff}');
            if file.file_name().is_some_and(|name| name == PHRASES_FILE) {
                set.phrases.extend(decode::<BTreeMap<_, _>>(&file, text)?);
                continue;
            }
            let Versioned { format } = decode(&file, text)?;
            if format != FORMAT {
                let line = text.lines().position(|line| line.starts_with("format")).unwrap_or(0) + 1;
                return Err(format!(
                    "{}:{line}: format {format} is unknown; this release reads {FORMAT}",
                    file.display()
                ));
            }
            set.rules.push(Rule { file: file.clone(), ..decode(&file, text)? });
        }
        Ok(set)
    }
}

/// Read first, so that a newer file is refused for its version and not for its keys.
#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

fn decode<T: serde::de::DeserializeOwned>(file: &Path, text: &str) -> Result<T, String> {
    toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        format!("{}:{}: {}", file.display(), before.matches('\n').count() + 1, error.message())
    })
}

fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        // Hidden entries include the `..data` links of a mounted ConfigMap, which would repeat every rule.
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        }
        if path.is_dir() && depth < DEEPEST_FOLDER {
            list(&path, depth + 1, files)?;
        } else if path.is_file() && path.extension().is_some_and(|extension| extension == "toml") {
            files.push(path);
        }
    }
    Ok(())
}
