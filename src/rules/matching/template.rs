//! Literals and typed holes, mirroring an upstream format string.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::pieces::{Piece, SHORTEST_ANCHOR, anchor_of, piece, squeeze_literal};
use super::squeezed::Squeezed;
use crate::cite::{plain, shorten};
use crate::rules::Values;

const LONGEST_HOLE: usize = 300;
/// Bounds the backtracking for one occurrence.
const MOST_STEPS: u32 = 5000;

#[derive(Debug)]
pub struct Template {
    parts: Vec<Part>,
    /// The longest literal, from which a match grows both ways.
    anchor: usize,
}

#[derive(Debug)]
enum Part {
    /// `spaced` tells, for its start and its end, whether the template has white space there.
    Literal {
        bytes: Vec<u8>,
        spaced: [bool; 2],
    },
    Hole {
        name: String,
        sort: Sort,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Sort {
    Text,
    Token,
    Name,
    Number,
}

impl Template {
    pub fn parse(source: &str) -> Result<Self, String> {
        let (mut parts, mut rest, mut anchor) = (Vec::new(), source, (0, 0));
        while !rest.is_empty() {
            let (after, piece) = piece(rest).map_err(|_| "a brace opens no hole; write {{ or }} for a brace")?;
            parts.push(match piece {
                Piece::Literal(text) => {
                    anchor = anchor.max((text.trim().len(), parts.len()));
                    Part::Literal { bytes: squeeze_literal(text), spaced: [text.starts_with(' '), text.ends_with(' ')] }
                }
                Piece::Hole(name, sort) => Part::Hole { name: name.to_owned(), sort: Sort::named(sort)? },
            });
            rest = after;
        }
        if anchor_of(source).len() < SHORTEST_ANCHOR {
            return Err(format!("needs a run of {SHORTEST_ANCHOR} literal characters, not counting spaces"));
        }
        Ok(Self { parts, anchor: anchor.1 })
    }

    /// How much literal text a match proves.
    pub fn weight(&self) -> usize {
        self.parts.iter().map(|part| if let Part::Literal { bytes, .. } = part { bytes.len() } else { 0 }).sum()
    }

    /// Matches with the anchor starting at `at`. The range is in the squeezed text.
    pub fn match_at(&self, text: &Squeezed<'_>, at: usize) -> Option<(Range<usize>, Values)> {
        let mut walk = Walk { template: self, text, holes: Vec::new(), steps: 0 };
        let end = walk.from(self.anchor as isize, at, Way::Forward)?;
        let start = walk.from(self.anchor as isize - 1, at, Way::Backward)?;
        let mut values = Values::default();
        for (name, range) in walk.holes.into_iter().filter(|(name, _)| *name != "_") {
            let (is_cut, value) = (range.len() == LONGEST_HOLE, plain(&text.original[text.original_range(range)]));
            values.set(name, if is_cut { shorten(&value, value.len().saturating_sub(1)) } else { value });
        }
        Some((start..end, values))
    }
}

impl Sort {
    fn named(name: Option<&str>) -> Result<Self, String> {
        match name {
            None => Ok(Self::Text),
            Some("token") => Ok(Self::Token),
            Some("name") => Ok(Self::Name),
            Some("number") => Ok(Self::Number),
            Some(other) => Err(format!("there is no hole type {other}: use token, name or number")),
        }
    }

    fn takes(self, byte: u8) -> bool {
        match self {
            Self::Text => true,
            Self::Token => byte != b'"',
            Self::Name => byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_'),
            Self::Number => byte.is_ascii_digit() || byte == b'.',
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Forward = 1,
    Backward = -1,
}

struct Walk<'w> {
    template: &'w Template,
    text: &'w Squeezed<'w>,
    holes: Vec<(&'w str, Range<usize>)>,
    steps: u32,
}

impl<'w> Walk<'w> {
    fn part(&self, index: isize) -> Option<&'w Part> {
        self.template.parts.get(usize::try_from(index).ok()?)
    }

    /// Matches the parts from `index` outwards, starting at the edge `at`. Returns the far edge.
    fn from(&mut self, index: isize, at: usize, way: Way) -> Option<usize> {
        self.steps += 1;
        let next = index + way as isize;
        match self.part(index) {
            _ if self.steps > MOST_STEPS => None,
            None => self.text.is_word_edge(at).then_some(at),
            Some(Part::Literal { bytes, spaced }) => {
                let start = if way == Way::Forward { at } else { at.checked_sub(bytes.len())? };
                let end = start + bytes.len();
                // Spaces beside punctuation come and go, but only its space tells a lone colon from the one in `web:1.4`.
                let fits = |wanted: bool, edge: usize, byte: Option<&u8>| {
                    let may_touch = || byte.is_some_and(|byte| !byte.is_ascii_alphanumeric()) && bytes != b":";
                    !wanted || self.text.has_gap_before(edge) || may_touch()
                };
                let found = self.text.bytes.get(start..end)? == bytes.as_slice()
                    && fits(spaced[0], start, bytes.first())
                    && fits(spaced[1], end, bytes.last());
                self.from(next, found.then_some(if way == Way::Forward { end } else { start })?, way)
            }
            Some(Part::Hole { name, sort }) => {
                let is_last = self.part(next).is_none();
                let awaited = match self.part(next) {
                    Some(Part::Literal { bytes, .. }) if way == Way::Forward => bytes.first(),
                    Some(Part::Literal { bytes, .. }) => bytes.last(),
                    _ => None,
                };
                let mut edge = at;
                while let Some(wider) = self.widen(at, edge, *sort, way, is_last) {
                    edge = awaited
                        .filter(|_| *sort == Sort::Text)
                        .map_or(wider, |&byte| self.skip_to(byte, at, wider, way));
                    let beyond = self.text.bytes.get(if way == Way::Forward { edge } else { edge.wrapping_sub(1) });
                    if is_last || awaited.is_some_and(|awaited| beyond != Some(awaited)) {
                        self.steps += u32::from(!is_last);
                    } else if let Some(far) = self.from(next, edge, way) {
                        self.holes.push((name, at.min(edge)..at.max(edge)));
                        return Some(far);
                    }
                }
                let range = self.without_punctuation(at.min(edge)..at.max(edge), way);
                (is_last && !range.is_empty()).then(|| self.holes.push((name, range))).map(|()| edge)
            }
        }
    }

    /// A hole of any text grows in one stride, to the next place where its literal could follow.
    fn skip_to(&mut self, awaited: u8, inner: usize, edge: usize, way: Way) -> usize {
        let bytes = &self.text.bytes;
        let far = if way == Way::Forward {
            let limit = bytes.len().min(inner + LONGEST_HOLE);
            memchr(awaited, &bytes[edge..limit]).map_or(limit, |at| edge + at)
        } else {
            let limit = inner.saturating_sub(LONGEST_HOLE);
            memrchr(awaited, &bytes[limit..edge]).map_or(limit, |at| limit + at + 1)
        };
        self.steps += far.abs_diff(edge) as u32;
        far
    }

    /// The hole's outer edge, one byte further, if its sort allows.
    fn widen(&self, inner: usize, edge: usize, sort: Sort, way: Way, is_last: bool) -> Option<usize> {
        let wider = edge.checked_add_signed(way as isize)?;
        let byte = *self.text.bytes.get(edge.min(wider))?;
        let stops = edge != inner
            && self.text.has_gap_before(edge)
            && (sort != Sort::Text || (is_last && self.text.starts_line(edge)));
        (sort.takes(byte) && !stops && inner.abs_diff(wider) <= LONGEST_HOLE).then_some(wider)
    }

    /// Drops the sentence's punctuation from the open end of a hole, but no bracket that the hole itself opened.
    fn without_punctuation(&self, mut range: Range<usize>, way: Way) -> Range<usize> {
        loop {
            let inside = &self.text.bytes[range.clone()];
            let count = |mark: u8| inside.iter().filter(|&&byte| byte == mark).count();
            match (way, inside.first(), inside.last()) {
                (Way::Forward, _, Some(b'.' | b',' | b';' | b':')) => range.end -= 1,
                (Way::Forward, _, Some(b')')) if count(b')') > count(b'(') => range.end -= 1,
                (Way::Forward, _, Some(b']')) if count(b']') > count(b'[') => range.end -= 1,
                (Way::Forward, _, Some(b'}')) if count(b'}') > count(b'{') => range.end -= 1,
                (Way::Forward, _, Some(b'"')) if count(b'"') % 2 == 1 => range.end -= 1,
                (Way::Backward, Some(b'('), _) if count(b'(') > count(b')') => range.start += 1,
                (Way::Backward, Some(b'['), _) if count(b'[') > count(b']') => range.start += 1,
                _ => return range,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holes(template: &str, message: &str) -> Option<Values> {
        let (text, anchor) = (Squeezed::new(message), anchor_of(template));
        let template = Template::parse(template).unwrap();
        memchr::memmem::find_iter(&text.bytes, &anchor).find_map(|at| template.match_at(&text, at)).map(|found| found.1)
    }

    #[test]
    fn wraps_escapes_and_case_do_not_matter() {
        let found = holes("secret \"{name:name}\" not found", "err=\"Secret \\\\\\\"db-Login\\\" not fo\nund\"");
        assert_eq!(found.unwrap().get("name"), Some("db-Login"));
    }

    #[test]
    fn a_literal_does_not_cut_a_word() {
        let found =
            holes("lookup {host:name} on {server:token}", "(lookup api.monitoring.svc on 10.0.0.10:53).").unwrap();
        assert_eq!((found.get("host"), found.get("server")), (Some("api.monitoring.svc"), Some("10.0.0.10:53")));
        assert_eq!(holes("not allowed", "cannot allowed"), None);
    }

    #[test]
    fn holes_before_the_anchor_take_the_nearest_text() {
        let found =
            holes("{tool:token}: {path}: Permission denied", "x: y\nmkdir: /var/my data: permission denied").unwrap();
        assert_eq!((found.get("tool"), found.get("path")), (Some("mkdir"), Some("/var/my data")));
    }

    #[test]
    fn a_quoted_hole_needs_its_quote_marks() {
        assert_eq!(holes("secret \"{name}\" not found", "the secret was not found"), None);
    }

    #[test]
    fn faults_are_named() {
        for (template, reason) in [("a {b", "brace"), ("{a:float} is wrong", "float"), ("ab {c} de", "run of 6")] {
            assert!(Template::parse(template).unwrap_err().contains(reason), "{template}");
        }
    }
}
