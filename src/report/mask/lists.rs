//! The word lists in `grammars/masking/`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

pub const NAMES: &str = include_str!("../../../grammars/masking/names.txt");
pub const MESSAGES: &str = include_str!("../../../grammars/masking/messages.txt");
pub const TOKENS: &str = include_str!("../../../grammars/masking/tokens.txt");
pub const COMMANDS: &str = include_str!("../../../grammars/masking/commands.txt");
pub const DOMAINS: &str = include_str!("../../../grammars/masking/domains.txt");

/// The words under one `[heading]`, read at their first use.
pub type List = LazyLock<Words>;

pub struct Words {
    all: FxHashSet<&'static str>,
    /// A bit for each length of a word, by its first two bytes and by its last two. They spare most look-ups.
    lengths_by_start: [u64; 256],
    lengths_by_end: [u64; 256],
}

/// Longer than any listed word.
const LONGEST: usize = 63;

/// The same for either case.
fn slot(pair: Option<&[u8; 2]>) -> usize {
    pair.map_or(0, |[first, second]| usize::from((first | 0x20).wrapping_mul(29) ^ (second | 0x20)))
}

/// The places of the bits that are set, the highest first.
fn lengths(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || bits.checked_ilog2().inspect(|highest| bits ^= 1 << highest).map(|at| at as usize))
}

impl Words {
    pub fn under(heading: &str, file: &'static str) -> Self {
        let start = memchr::memmem::find(file.as_bytes(), heading.as_bytes()).expect("the heading is in the file");
        let lines = file[start..].lines().skip(1).take_while(|line| !line.starts_with('['));
        Self::of(lines.filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace).collect())
    }

    pub fn of(words: Vec<&'static str>) -> Self {
        let (mut lengths_by_start, mut lengths_by_end) = ([0; 256], [0; 256]);
        for word in &words {
            lengths_by_start[slot(word.as_bytes().first_chunk())] |= 1 << word.len().min(LONGEST);
            lengths_by_end[slot(word.as_bytes().last_chunk())] |= 1 << word.len().min(LONGEST);
        }
        Self { all: words.into_iter().collect(), lengths_by_start, lengths_by_end }
    }

    /// Whatever its case.
    #[inline]
    pub fn has(&self, word: &str) -> bool {
        let bytes = word.as_bytes();
        let lengths = self.lengths_by_start[slot(bytes.first_chunk())] & self.lengths_by_end[slot(bytes.last_chunk())];
        word.len() < LONGEST && lengths >> word.len() & 1 == 1 && self.has_in_lower_case(word)
    }

    fn has_in_lower_case(&self, word: &str) -> bool {
        let lower = &mut [0; LONGEST][..word.len()];
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        str::from_utf8(lower).is_ok_and(|lower| self.all.contains(lower))
    }

    pub fn has_ending_of(&self, text: &str) -> bool {
        let ending = |length: usize| text.get(text.len().checked_sub(length)?..);
        lengths(self.lengths_by_end[slot(text.as_bytes().last_chunk())]).filter_map(ending).any(|end| self.has(end))
    }

    /// The length of the longest word that `text` starts with, in the same case.
    pub fn start_of(&self, text: &str) -> Option<usize> {
        lengths(self.lengths_by_start[slot(text.as_bytes().first_chunk())])
            .find(|&end| text.get(..end).is_some_and(|start| self.all.contains(start)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> {
        self.all.iter().copied()
    }
}
