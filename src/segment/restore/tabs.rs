//! YAML whose indentation an editor turned into tabs.

use memchr::{memchr, memmem};

use super::lines::{Line, lines};
use crate::cite::{Rewrite, SourceMap};

pub fn expand(text: &str) -> Option<(String, SourceMap)> {
    memchr(b'\t', text.as_bytes())?;
    memmem::find(text.as_bytes(), b"apiVersion:")?;
    let (mut rewrite, mut lines) = (Rewrite::new(text), lines(text));
    while lines.any(|line| line.text.starts_with("apiVersion:")) {
        let document: Vec<_> = lines.by_ref().take_while(|line| !line.is_blank()).collect();
        // Spaces are left only where they do not fill a tab.
        let most_spaces = document.iter().map(|line| indentation(line).1).max().unwrap_or(0);
        let tab = " ".repeat((most_spaces + 1).next_power_of_two().max(2));
        for line in document.iter().filter(|line| line.text.starts_with('\t') && tab.len() <= 8) {
            let tabs = indentation(line).0;
            rewrite.replace(line.first(tabs), &tab.repeat(tabs));
        }
    }
    rewrite.finish()
}

/// Its tabs, and the spaces after them.
fn indentation(line: &Line<'_>) -> (usize, usize) {
    let after_tabs = line.text.trim_start_matches('\t');
    (line.text.len() - after_tabs.len(), after_tabs.len() - after_tabs.trim_start_matches(' ').len())
}
