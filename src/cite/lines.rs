//! Finds the line around an offset, without a visit to each line of the text.

use memchr::memrchr;

const BLOCK_BYTES: usize = 512;

/// For the start of each block, the index of its line and where that line starts.
#[derive(Debug)]
pub struct LineIndex(Vec<(u32, u32)>);

impl LineIndex {
    pub fn new(text: &[u8]) -> Self {
        let mut blocks = Vec::with_capacity(text.len() / BLOCK_BYTES + 1);
        blocks.push((0, 0));
        for (number, block) in text.chunks_exact(BLOCK_BYTES).enumerate() {
            blocks.push(advance(blocks[number], number * BLOCK_BYTES, block));
        }
        Self(blocks)
    }

    /// The line's index, from 0, and its start.
    pub fn line_at(&self, text: &[u8], offset: usize) -> (u32, usize) {
        let offset = offset.min(text.len());
        let from = offset - offset % BLOCK_BYTES;
        let (line, start) = advance(self.0[offset / BLOCK_BYTES], from, &text[from..offset]);
        (line, start as usize)
    }
}

pub fn count_breaks(text: &[u8]) -> usize {
    bytecount::count(text, b'\n')
}

fn advance((line, start): (u32, u32), from: usize, passed: &[u8]) -> (u32, u32) {
    let last_break = memrchr(b'\n', passed);
    (line + count_breaks(passed) as u32, last_break.map_or(start, |end| (from + end + 1) as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_is_on_its_line() {
        let text: String = [0, 510, 0, 3, 1500, 40, 0, 502].map(|length| "x".repeat(length) + "\n").concat();
        let index = LineIndex::new(text.as_bytes());
        for offset in 0..=text.len() {
            let before = &text[..offset];
            let wanted = (before.matches('\n').count() as u32, before.rfind('\n').map_or(0, |end| end + 1));
            assert_eq!(index.line_at(text.as_bytes(), offset), wanted);
        }
    }
}
