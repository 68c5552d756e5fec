//! Finds thousands of literals at once, whatever their case.
//!
//! It hashes `WIDTH` bytes at every `STRIDE`th position. Each literal enters `STRIDE` neighbouring windows, so one of
//! them always lands on a sampled position. An automaton would look at every byte.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

const SLOT_BITS: u32 = 16;
/// A sparser table of bits turns most positions away without leaving the processor's caches.
const SIEVE_BITS: u32 = 19;
const MASK_BITS: u32 = 10;
const USE_BITS: u32 = 16;
const FOLD_CASE: u64 = 0x2020_2020_2020_2020;
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
const BLOCK: usize = 16;
const CANDIDATES: usize = 64;

/// Its tables are little-endian bytes, so that they are used where they lie in the binary.
#[derive(Serialize, Deserialize)]
pub struct Prefilter<'a, const WIDTH: usize, const STRIDE: usize> {
    #[serde(borrow)]
    literals: Cow<'a, [u8]>,
    #[serde(borrow)]
    sieve: Cow<'a, [u8]>,
    /// For each slot, where its windows start.
    #[serde(borrow)]
    slots: Cow<'a, [u8]>,
    #[serde(borrow)]
    windows: Cow<'a, [u8]>,
}

type Sieve = [[u8; 8]; 1 << (SIEVE_BITS - 6)];

#[derive(Clone, Copy)]
struct Window {
    key: u64,
    /// The keys of the literal's two ends, which turn most candidates away without a look at the literal.
    ends: [u64; 2],
    literal: u32,
    /// Of the literal, among the bytes of all.
    start: u32,
    length: u32,
    offset: u32,
}

impl Window {
    fn pack(self) -> [[u8; 8]; 5] {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let Self { key, ends: [first, last], literal, start, length, offset } = self;
        [key, first, last, pair(literal, start), pair(length, offset)].map(u64::to_le_bytes)
    }

    #[inline]
    fn unpack(packed: &[[u8; 8]; 5]) -> Self {
        let [key, first, last, literal, length] = packed.map(u64::from_le_bytes);
        let (start, offset) = ((literal >> 32) as u32, (length >> 32) as u32);
        Self { key, ends: [first, last], literal: literal as u32, start, length: length as u32, offset }
    }
}

impl<const WIDTH: usize, const STRIDE: usize> Prefilter<'_, WIDTH, STRIDE> {
    pub const SHORTEST: usize = WIDTH + STRIDE - 1;

    /// A literal shorter than `SHORTEST` is never found.
    pub fn new(literals: &[Vec<u8>]) -> Self {
        let mut uses = vec![0_u8; 1 << USE_BITS];
        for window in literals.iter().flat_map(|literal| literal.windows(WIDTH)) {
            let count = &mut uses[hash(Self::key(window), USE_BITS)];
            *count = count.saturating_add(1);
        }
        let (mut sieve, mut windows, mut bytes) = (vec![0_u64; 1 << (SIEVE_BITS - 6)], Vec::new(), Vec::new());
        for (text, literal) in literals.iter().zip(0..).filter(|(text, _)| text.len() >= Self::SHORTEST) {
            let (first, ends) = (Self::rarest_part(text, &uses), Self::ends(text));
            for offset in first..first + STRIDE {
                let key = Self::key(&text[offset..]);
                let (word, bits) = place_in_sieve(key);
                sieve[word] |= bits;
                let (start, length) = (bytes.len() as u32, text.len() as u32);
                windows.push(Window { key, ends, literal, start, length, offset: offset as u32 });
            }
            bytes.extend(text.to_ascii_lowercase());
        }
        windows.sort_by_key(|window| hash(window.key, SLOT_BITS));
        let start_of = |slot| windows.partition_point(|window| hash(window.key, SLOT_BITS) < slot) as u32;
        Self {
            literals: bytes.into(),
            sieve: sieve.into_iter().flat_map(u64::to_le_bytes).collect(),
            slots: (0..=1 << SLOT_BITS).map(start_of).flat_map(u32::to_le_bytes).collect(),
            windows: windows.iter().flat_map(|window| window.pack()).flatten().collect(),
        }
    }

    /// Words that many literals share are common in the text too. So are a message's first and last words.
    fn rarest_part(literal: &[u8], uses: &[u8]) -> usize {
        let Some(last) = literal.len().checked_sub(Self::SHORTEST) else { return 0 };
        let uses_at = |offset: usize| usize::from(uses[hash(Self::key(&literal[offset..]), USE_BITS)]);
        let cost = |&first: &usize| ((first..first + STRIDE).map(uses_at).sum::<usize>(), first.abs_diff(last / 2));
        (0..=last).min_by_key(cost).unwrap_or(0)
    }

    /// Calls `found` with the index and the start of every occurrence. Those of one literal come in order.
    pub fn scan(&self, text: &[u8], mut found: impl FnMut(usize, usize)) {
        let sieve: &Sieve = self.sieve.as_chunks().0.try_into().expect("it was made in this size");
        // Candidates are gathered without a branch, which would be mispredicted at each, and verified together.
        let (mut at, mut candidates, mut count) = (0, [0; CANDIDATES], 0);
        // A block of known length needs no bounds checks.
        while let Some(block) = text.get(at..at + BLOCK * STRIDE + 8) {
            for index in 0..BLOCK {
                let eight = block[index * STRIDE..].first_chunk().copied().unwrap_or_default();
                candidates[count % CANDIDATES] = at + index * STRIDE;
                count += usize::from(passes(sieve, Self::key_of(eight)));
            }
            at += BLOCK * STRIDE;
            if count + 2 * BLOCK >= CANDIDATES {
                self.verify_all(text, &candidates[..std::mem::take(&mut count)], &mut found);
            }
        }
        while at + WIDTH <= text.len() {
            candidates[count] = at;
            count += usize::from(passes(sieve, Self::key(&text[at..])));
            at += STRIDE;
        }
        self.verify_all(text, &candidates[..count], &mut found);
    }

    #[inline(never)]
    fn verify_all(&self, text: &[u8], candidates: &[usize], found: &mut impl FnMut(usize, usize)) {
        candidates.iter().for_each(|&at| self.verify(text, at, found));
    }

    fn verify(&self, text: &[u8], at: usize, found: &mut impl FnMut(usize, usize)) {
        let key = Self::key(&text[at..]);
        let start_of = |slot: usize| u32::from_le_bytes(self.slots.as_chunks().0[slot]) as usize;
        let slot = hash(key, SLOT_BITS);
        for window in
            self.windows.as_chunks().0.as_chunks().0[start_of(slot)..start_of(slot + 1)].iter().map(Window::unpack)
        {
            if window.key == key
                && let Some(start) = at.checked_sub(window.offset as usize)
                && let Some(there) = text.get(start..start + window.length as usize)
                && Self::ends(there) == window.ends
                && there.eq_ignore_ascii_case(&self.literals[window.start as usize..][..there.len()])
            {
                found(window.literal as usize, start);
            }
        }
    }

    fn ends(bytes: &[u8]) -> [u64; 2] {
        [Self::key(bytes), Self::key(&bytes[bytes.len() - WIDTH..])]
    }

    fn key(bytes: &[u8]) -> u64 {
        let mut eight = [0; 8];
        eight[..WIDTH].copy_from_slice(&bytes[..WIDTH]);
        Self::key_of(eight)
    }

    fn key_of(eight: [u8; 8]) -> u64 {
        (u64::from_le_bytes(eight) | FOLD_CASE) << (8 * (8 - WIDTH))
    }
}

#[inline(always)]
fn passes(sieve: &Sieve, key: u64) -> bool {
    let (word, bits) = place_in_sieve(key);
    !u64::from_le_bytes(sieve[word]) & bits == 0
}

/// Three bits of one word: a chance hit is many times rarer than with one, for the same trip to memory.
#[inline]
fn place_in_sieve(key: u64) -> (usize, u64) {
    /// Looking them up is quicker than three shifts.
    static MASKS: [u64; 1 << MASK_BITS] = {
        let (mut table, mut index) = ([0; 1 << MASK_BITS], 0);
        while index < table.len() {
            let mixed = (index as u64 + 1).wrapping_mul(MIXER);
            table[index] = 1 << (index & 63) | 1 << (mixed >> 58) | 1 << (mixed >> 40 & 63);
            index += 1;
        }
        table
    };
    let hash = hash(key, SIEVE_BITS - 6 + MASK_BITS);
    (hash >> MASK_BITS, MASKS[hash % MASKS.len()])
}

#[inline]
fn hash(key: u64, bits: u32) -> usize {
    (key.wrapping_mul(MIXER) >> (64 - bits)) as usize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_finds_what_a_plain_search_finds(text in "[abAB]{0,200}", literal in "[ab]{11,13}", at in 0usize..200) {
            let (left, right) = text.split_at(at.min(text.len()));
            let text = format!("{left}{}{right}", literal.to_uppercase());
            let mut found = Vec::new();
            Prefilter::<8, 4>::new(&[literal.clone().into_bytes()]).scan(text.as_bytes(), |_, start| found.push(start));
            let wanted: Vec<_> = (0..text.len()).filter(|&start| text[start..].to_lowercase().starts_with(&literal)).collect();
            prop_assert_eq!(found, wanted);
        }
    }
}
