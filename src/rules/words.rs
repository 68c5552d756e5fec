//! The lists of grammars/formats/words.txt.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

static LISTS: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!("../../grammars/formats/words.txt").lines().filter(|line| !line.starts_with('#'));
    let mut lists = FxHashMap::<_, Vec<_>>::default();
    for (name, texts) in lines.filter_map(|line| line.split_once(": ")) {
        lists.entry(name).or_default().extend(texts.split(" | "));
    }
    lists
});

/// Whether the text holds any of a list's texts, in either case.
pub fn says(text: &str, list: &str) -> bool {
    holds(&text.to_ascii_lowercase(), list)
}

/// The same for a text in lower case.
pub fn holds(lower: &str, list: &str) -> bool {
    LISTS[list].iter().any(|words| lower.contains(words))
}

/// Whether a cause's id begins with any of a list's texts.
pub fn lists(list: &str, cause: &str) -> bool {
    LISTS[list].iter().any(|start| cause.starts_with(start))
}

/// Where the last of a list's texts stands in a text in lower case.
pub fn last_place(lower: &str, list: &str) -> Option<usize> {
    LISTS[list].iter().filter(|words| lower.contains(**words)).filter_map(|words| lower.rfind(words)).max()
}
