//! A look at the start of a stream that takes nothing from it.

use std::io::{self, Read};

use super::{Charset, LONGEST_HOLE};
use crate::source::Origin;

const HEAD_BYTES: usize = 4096;

pub struct Head<'r> {
    buffer: [u8; HEAD_BYTES],
    start: usize,
    end: usize,
    rest: &'r mut dyn Read,
    /// How `rest` ended, if it has. A terminal must not be asked again.
    ending: Option<io::Result<()>>,
}

impl<'r> Head<'r> {
    pub fn read(rest: &'r mut dyn Read) -> Self {
        let mut head = Self { buffer: [0; HEAD_BYTES], start: 0, end: 0, rest, ending: None };
        head.fill();
        head
    }

    fn fill(&mut self) {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < HEAD_BYTES && self.ending.is_none() {
            match self.rest.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.ending = Some(Ok(())),
                Ok(count) => self.end += count,
                Err(error) => self.ending = Some(Err(error)),
            }
        }
    }

    pub fn peek(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// The stream failed before its first byte.
    pub fn is_lost(&self) -> bool {
        self.end == 0 && matches!(self.ending, Some(Err(_)))
    }

    /// Drops the first `count` of `peek()`.
    pub fn skip(&mut self, count: usize) {
        self.start += count;
    }

    /// Drops leading NUL bytes. False if they do not end.
    pub fn skip_hole(&mut self) -> bool {
        for _ in 0..LONGEST_HOLE / HEAD_BYTES as u64 {
            if self.peek() != [0; HEAD_BYTES] {
                self.skip(self.peek().iter().take_while(|&&byte| byte == 0).count());
                self.fill();
                return true;
            }
            self.skip(HEAD_BYTES);
            self.fill();
        }
        false
    }

    pub fn charset(&self, origin: &Origin) -> Charset {
        Charset::of(self.peek(), origin)
    }
}

impl Read for Head<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.start < self.end {
            let count = self.peek().read(buffer)?;
            self.start += count;
            return Ok(count);
        }
        match &self.ending {
            None => self.rest.read(buffer),
            Some(Ok(())) => Ok(0),
            Some(Err(error)) => Err(io::Error::new(error.kind(), error.to_string())),
        }
    }
}
