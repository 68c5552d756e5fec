//! Cuts a file of any size into parts that fit in memory: texts to parse, and the stretches of long logs between them.

mod lists;
mod marks;

use std::io::Read;

use memchr::{memchr, memchr_iter, memmem, memrchr};

use crate::cite::count_breaks;
use crate::source::Limits;
use lists::ListCut;

/// A file that ends within this is parsed whole, whatever it holds.
const HEAD_BYTES: usize = 512 << 10;
/// So is one that ends within this, but for its long logs.
const PART_BYTES: usize = 8 << 20;
/// Fits the second-level cache, so that each scan after the first costs no trip to memory.
const WINDOW_BYTES: usize = 128 << 10;

pub struct Part<'p> {
    pub bytes: &'p [u8],
    pub lines_before: u32,
    /// On its first line.
    pub columns_before: u32,
    pub is_last: bool,
    /// It opens with the rest of a list, under a copy of the list's head.
    pub resumes_list: bool,
    /// It ends within a list, and closing words were added.
    pub suspends_list: bool,
}

/// What a text ended in.
pub enum Ending {
    Log,
    Other,
    /// Parsing was given up at this line of the file, and the rest is taken for a log.
    LogFrom(u32),
    /// A limit was reached.
    Stop,
}

pub trait Sink {
    fn text(&mut self, part: &Part<'_>) -> Ending;
    /// Whole lines that go on from the last.
    fn log(&mut self, first_line: u64, lines: &[u8]);
}

pub struct Parts<'p> {
    reader: &'p mut dyn Read,
    limits: &'p Limits,
    /// Kept from file to file. Only `filled` bytes of it count.
    buffer: &'p mut Vec<u8>,
    filled: usize,
    is_at_end: bool,
    is_list: bool,
    lines_before: u64,
    columns_before: usize,
    resumes_list: bool,
    cut_lines: u64,
    /// Why some of the file was not read.
    gaps: Vec<String>,
}

impl<'p> Parts<'p> {
    pub fn new(reader: &'p mut dyn Read, buffer: &'p mut Vec<u8>, limits: &'p Limits) -> Self {
        Self {
            reader,
            limits,
            buffer,
            filled: 0,
            is_at_end: false,
            is_list: false,
            lines_before: 0,
            columns_before: 0,
            resumes_list: false,
            cut_lines: 0,
            gaps: Vec::new(),
        }
    }

    /// Reads a file that is known to be one log. Returns why some of it was not read.
    pub fn read_log(mut self, sink: &mut dyn Sink) -> Vec<String> {
        self.stream_log(sink, |_| None);
        self.into_gaps()
    }

    /// Reads a file that is known to be one list. Small parts stay in the processor's cache from one pass to the next.
    pub fn read_list(self, sink: &mut dyn Sink) -> Vec<String> {
        Self { is_list: true, ..self }.read(sink)
    }

    /// Reads a file of any content. Returns why some of it was not read.
    pub fn read(mut self, sink: &mut dyn Sink) -> Vec<String> {
        self.fill(self.first_bytes());
        let mut ending = if !self.is_at_end && marks::is_only_log(self.held()) { Ending::Log } else { Ending::Other };
        loop {
            match ending {
                Ending::Log => self.stream_log(sink, marks::next_output),
                Ending::LogFrom(_) => self.stream_log(sink, |_| None),
                Ending::Stop => break,
                Ending::Other => {}
            }
            if self.is_at_end && self.filled == 0 {
                break;
            }
            ending = self.parse_part(sink);
        }
        self.into_gaps()
    }

    fn first_bytes(&self) -> usize {
        if self.is_list { WINDOW_BYTES } else { HEAD_BYTES }
    }

    fn into_gaps(mut self) -> Vec<String> {
        let (count, most) = (self.cut_lines, self.limits.line_bytes);
        if count > 0 {
            self.gaps.push(format!("{count} lines are longer than {most} bytes; --max-line-size raises the limit"));
        }
        // One large document need not weigh on the rest of the run.
        self.buffer.truncate(PART_BYTES);
        self.buffer.shrink_to(PART_BYTES);
        self.gaps
    }

    fn parse_part(&mut self, sink: &mut dyn Sink) -> Ending {
        // Positions in a text are 31 bits wide, and replacing invalid bytes can triple it.
        let most = self.limits.document_bytes.min(i32::MAX as usize / 3);
        let mut size = self.first_bytes();
        loop {
            self.fill(size.min(most + 1));
            if self.is_at_end && self.filled <= most {
                return self.hand_on(sink, self.filled, None);
            }
            let held = &self.held()[..self.filled.min(most)];
            let is_full = size >= PART_BYTES || held.len() == most;
            if let Some(cut) = self.is_list.then(|| lists::cut(held)).flatten() {
                return self.hand_on(sink, cut.end, Some(cut));
            }
            if let Some(end) = marks::within_log(held) {
                return self.hand_on(sink, end, None);
            }
            if let Some(cut) =
                is_full.then(|| lists::cut(held).or_else(|| lists::table(held, marks::last_output(held)?))).flatten()
            {
                return self.hand_on(sink, cut.end, Some(cut));
            }
            if let Some(end) = is_full.then(|| marks::between_records(held)).flatten() {
                return self.hand_on(sink, end, None);
            }
            if held.len() == most {
                (self.filled, self.is_at_end) = (most, true);
                self.gaps.push(format!(
                    "one document in it is larger than {most} bytes, and the rest was not read; \
                     --max-document-size raises the limit"
                ));
            }
            size = if size < HEAD_BYTES { HEAD_BYTES } else { (size * 2).max(PART_BYTES) };
        }
    }

    fn hand_on(&mut self, sink: &mut dyn Sink, end: usize, cut: Option<ListCut>) -> Ending {
        if !self.is_list {
            blank_minikube_marks(&mut self.buffer[..end]);
        }
        let closed = cut.as_ref().map(|cut| [&self.buffer[..end], cut.closing.as_bytes()].concat());
        let ending = sink.text(&Part {
            bytes: closed.as_deref().unwrap_or(&self.buffer[..end]),
            lines_before: self.lines_before.try_into().unwrap_or(u32::MAX),
            columns_before: self.columns_before.try_into().unwrap_or(u32::MAX),
            is_last: self.is_at_end && end == self.filled,
            resumes_list: self.resumes_list,
            suspends_list: cut.is_some(),
        });
        self.resumes_list = cut.is_some();
        match (&ending, cut) {
            (&Ending::LogFrom(line), _) => {
                let parsed = u64::from(line).saturating_sub(self.lines_before + 1) as usize;
                self.consume(memchr_iter(b'\n', &self.buffer[..end]).take(parsed).last().map_or(0, |end| end + 1));
            }
            (_, Some(cut)) => self.reopen_list(&cut),
            _ => self.consume(end),
        }
        ending
    }

    /// Puts the list's head in place of the items that were read, and keeps the positions of the rest true.
    fn reopen_list(&mut self, cut: &ListCut) {
        let line_start = memrchr(b'\n', &self.buffer[..cut.resume]).map(|end| end + 1);
        let columns = line_start.map_or(self.columns_before + cut.resume, |start| cut.resume - start);
        self.consume(cut.resume);
        self.buffer.truncate(self.filled);
        self.buffer.splice(..0, cut.opening.iter().copied());
        self.filled += cut.opening.len();
        self.lines_before -= count_breaks(&cut.opening) as u64;
        self.columns_before = columns.saturating_sub(cut.opening.len());
    }

    /// Hands on lines up to the first that `end_of_log` finds, or to the end of the file.
    fn stream_log(&mut self, sink: &mut dyn Sink, end_of_log: fn(&[u8]) -> Option<usize>) {
        let mut size = WINDOW_BYTES;
        while !(self.is_at_end && self.filled == 0) {
            self.fill(size);
            let whole = if self.is_at_end { Some(self.filled) } else { memrchr(b'\n', self.held()).map(|end| end + 1) };
            let Some(whole) = whole else {
                size = if self.filled < self.limits.line_bytes { self.filled * 2 } else { self.cut_line(sink) };
                continue;
            };
            let stop = end_of_log(&self.buffer[..whole]);
            let end = stop.unwrap_or(whole);
            sink.log(self.lines_before + 1, &self.buffer[..end]);
            self.consume(end);
            if stop.is_some() {
                return;
            }
            size = WINDOW_BYTES;
        }
    }

    /// Hands on what is held of an overlong line, and skips the rest. Returns the size of the next window.
    fn cut_line(&mut self, sink: &mut dyn Sink) -> usize {
        sink.log(self.lines_before + 1, self.held());
        self.cut_lines += 1;
        while !self.is_at_end && memchr(b'\n', self.held()).is_none() {
            self.filled = 0;
            self.fill(WINDOW_BYTES);
        }
        self.consume(memchr(b'\n', self.held()).map_or(self.filled, |end| end + 1));
        WINDOW_BYTES
    }

    fn held(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    fn fill(&mut self, size: usize) {
        while self.filled < size && !self.is_at_end {
            if self.filled == self.buffer.len() {
                self.buffer.resize((self.filled + self.filled / 2).max(16 << 10).min(size), 0);
            }
            let room = self.buffer.len().min(size);
            let count = self.reader.read(&mut self.buffer[self.filled..room]).unwrap_or(0);
            self.filled += count;
            self.is_at_end = count == 0;
        }
    }

    fn consume(&mut self, length: usize) {
        // Where nothing follows, the lines need no counting.
        if self.is_at_end && length == self.filled {
            return self.filled = 0;
        }
        self.lines_before += count_breaks(&self.buffer[..length]) as u64;
        self.columns_before = 0;
        self.buffer.copy_within(length..self.filled, 0);
        self.filled -= length;
    }
}

/// Where a terminal has no emoji, `minikube logs` puts `* ` before some lines, and old versions before all.
fn blank_minikube_marks(text: &mut [u8]) {
    if !text.starts_with(b"* ==> ") && memmem::find(text, b"\n* ==> ").is_none() {
        return;
    }
    for line in text.split_mut(|&byte| byte == b'\n') {
        if let [mark @ b'*'] | [mark @ b'*', b' ' | b'\r', ..] = line {
            *mark = b' ';
        }
    }
}
