//! Turns text into UTF-8 as it streams by.

use std::io::{Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::source::{Origin, Role};

/// How much of a person's file tells its encoding.
const SAMPLE_BYTES: u64 = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Charset {
    /// Written by a program, and passed on untouched.
    Utf8,
    /// Saved by a person, perhaps in the code page of their Windows.
    Unstated,
    Utf16(&'static Encoding),
}

impl Charset {
    pub(super) fn of(head: &[u8], origin: &Origin) -> Self {
        let is_a_persons = origin.role == Role::Unknown && origin.layout.is_none();
        utf16(head).map_or(
            if is_a_persons && Encoding::for_bom(head).is_none() { Self::Unstated } else { Self::Utf8 },
            Self::Utf16,
        )
    }

    /// `bytes` must not fail.
    pub fn decode(self, bytes: &mut dyn Read) -> impl Read {
        let mut sample = Vec::new();
        let encoding = match self {
            Self::Utf8 => None,
            Self::Utf16(encoding) => Some(encoding),
            Self::Unstated => {
                _ = bytes.take(SAMPLE_BYTES).read_to_end(&mut sample);
                code_page(&sample)
            }
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(Cursor::new(sample).chain(bytes))
    }
}

/// `None` for UTF-8, also with some damage.
fn code_page(sample: &[u8]) -> Option<&'static Encoding> {
    str::from_utf8(sample).err()?.error_len()?;
    let letters = sample.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|letter| !letter.is_ascii());
    (letters.count() < sample.utf8_chunks().count() - 1).then_some(())?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    Some(detector.guess(None, Utf8Detection::Deny))
}

/// By the byte order mark, or else by ASCII characters with a NUL on one side.
pub(super) fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(head) {
        return Some(encoding).filter(|&encoding| encoding != UTF_8);
    }
    memchr::memchr(0, head)?;
    let pairs = head.as_chunks::<2>().0;
    let is_ascii = |low: u8, high: u8| high == 0 && matches!(low, b'\t' | b'\n' | b'\r' | b' '..=b'~');
    let mostly = |low: usize| pairs.iter().filter(|pair| is_ascii(pair[low], pair[1 - low])).count() * 2 > pairs.len();
    [(0, UTF_16LE), (1, UTF_16BE)].into_iter().find(|&(low, _)| mostly(low)).map(|(_, encoding)| encoding)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, WINDOWS_1252};

    use super::*;

    fn decoded(mut bytes: &[u8], role: Role) -> Vec<u8> {
        let mut text = Vec::new();
        Charset::of(bytes, &Origin { role, ..Origin::default() }).decode(&mut bytes).read_to_end(&mut text).unwrap();
        text
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "Warning: “café” isn’t ready – 5 €\r\n";
        for marked in [text.to_owned(), format!("\u{feff}{text}")] {
            let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [little, big, marked.into_bytes(), WINDOWS_1252.encode(text).0.into_owned()] {
                assert_eq!(decoded(&bytes, Role::Unknown), text.as_bytes());
            }
        }
        let chinese = "节点的状态一直是 NotReady，日志如下：\n";
        assert_eq!(decoded(&GBK.encode(chinese).0, Role::Unknown), chinese.as_bytes());
    }

    #[test]
    fn a_log_keeps_its_bytes() {
        let log = b"read \xe9\x93 failed\0\0\n";
        assert_eq!(decoded(log, Role::Log(Default::default())), log);
    }
}
