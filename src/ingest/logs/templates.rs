//! Finds the lines of a long log that look like errors, and tells which of them say the same.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use memchr::{memchr, memrchr};
use regex::bytes::Regex;

use crate::model::TEMPLATE;
use crate::parse::scan::ByteSet;

/// Enough to reach the message behind the prefixes of a runtime, a journal and a logger.
const HASHED_BYTES: usize = 256;

/// Only literals, which the regex crate seeks with vector instructions. The last are klog's error level.
static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("rror|ERRO|atal|FATA|xception|panic|ailed|CRIT|SEVERE|\nE0|\nE1| E0| E1").expect("it is a fixed pattern")
});

/// The start of the first line that has a sign of an error.
pub fn first_error(lines: &[u8]) -> Option<usize> {
    let at = if opens_with_klog_error(lines) { 0 } else { SIGNS.find(lines)?.end() };
    Some(memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1))
}

/// Calls `found` with the template and the start of each line that has a sign of an error.
pub fn scan(lines: &[u8], mut found: impl FnMut(u32, usize)) {
    let next_sign = |from| Some(SIGNS.find_at(lines, from)?.end());
    let mut sign = if opens_with_klog_error(lines) { Some(0) } else { next_sign(0) };
    while let Some(at) = sign {
        let start = memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1);
        let end = memchr(b'\n', &lines[at..]).map_or(lines.len(), |length| at + length);
        found(template(&lines[start..end.min(start + HASHED_BYTES)]), start);
        sign = next_sign(end);
    }
}

fn opens_with_klog_error(line: &[u8]) -> bool {
    matches!(line, [b'E', b'0' | b'1', ..])
}

/// A hash of the words that hold no digit, so that times, addresses and generated names do not count.
fn template(line: &[u8]) -> u32 {
    const WORD_BYTES: ByteSet = ByteSet::ALPHANUMERIC.and(b"-");
    let (mut words, mut count, mut word, mut has_digit) = ([0; HASHED_BYTES], 0, 0_u32, false);
    // No branch here: one would be mispredicted at each end of every word.
    for &byte in line {
        let goes_on = WORD_BYTES.has(byte);
        words[count % HASHED_BYTES] = word;
        count += usize::from(!goes_on & (word != 0) & !has_digit);
        word = select_unpredictable(goes_on, word.wrapping_mul(31).wrapping_add(byte.into()), 0);
        has_digit = goes_on & (has_digit | byte.is_ascii_digit());
    }
    let hash = words[..count].iter().fold(0_u32, |hash, word| (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9));
    // The last word counts unless the limit may have cut it.
    let last = if has_digit || line.len() == HASHED_BYTES { 0 } else { word };
    hash ^ last | TEMPLATE
}
