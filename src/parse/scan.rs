//! Runs of bytes that are too short for a call to `memchr` to pay.

use nom::IResult;
use nom::error::{Error, ErrorKind};

/// A table, because a chain of comparisons is mispredicted wherever the sort of byte changes.
pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const LOWER: Self = Self::of(b"abcdefghijklmnopqrstuvwxyz");
    pub const LETTERS: Self = Self::LOWER.and(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    pub const ALPHANUMERIC: Self = Self::LETTERS.and(b"0123456789");

    pub const fn of(bytes: &[u8]) -> Self {
        Self([false; 256]).and(bytes)
    }

    pub const fn and(mut self, mut bytes: &[u8]) -> Self {
        while let [first, rest @ ..] = bytes {
            self.0[*first as usize] = true;
            bytes = rest;
        }
        self
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// How many bytes at the start are in the set.
    #[inline]
    pub fn run(&self, bytes: &[u8]) -> usize {
        bytes.iter().position(|&byte| !self.has(byte)).unwrap_or(bytes.len())
    }

    /// A parser for one to `most` bytes of the set, which holds only ASCII.
    pub fn word<'a>(&'static self, most: usize) -> impl Fn(&'a str) -> IResult<&'a str, &'a str> {
        move |input| match self.run(&input.as_bytes()[..input.len().min(most)]) {
            0 => Err(nom::Err::Error(Error::new(input, ErrorKind::TakeWhileMN))),
            length => Ok((&input[length..], &input[..length])),
        }
    }

    #[inline]
    pub fn spells(&self, text: &str) -> bool {
        text.bytes().all(|byte| self.has(byte))
    }
}

#[inline]
pub fn count_spaces(bytes: &[u8], start: usize) -> usize {
    let mut at = start;
    while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return at - start + others.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at - start + bytes.get(at..).unwrap_or_default().iter().take_while(|&&byte| byte == b' ').count()
}

/// The bytes before the first that is less than `least`, which must be ASCII.
#[inline]
pub fn count_at_least(bytes: &[u8], least: u8) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let (eights, rest) = bytes.as_chunks::<8>();
    for (index, eight) in eights.iter().map(|&eight| u64::from_le_bytes(eight)).enumerate() {
        // A byte's high bit turns on if it is less; a borrow can mislead only after the first such byte.
        let lesser = eight.wrapping_sub(ONES * u64::from(least)) & !eight & (ONES << 7);
        if lesser != 0 {
            return index * 8 + lesser.trailing_zeros() as usize / 8;
        }
    }
    eights.len() * 8 + rest.iter().take_while(|&&byte| byte >= least).count()
}
