//! Counts the error lines of a file, by writer and template.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Query;
use super::target::Writers;
use crate::browse::scan::{self, Block};
use crate::browse::writers::writer_of;
use crate::browse::writers::{Sections, is_mixed};
use crate::model::Writer;
use crate::parse::log::{Level, prefix_at};
use crate::report::mask::Masker;
use crate::signature::template;
use crate::source::Member;
use crate::time::{When, Window};

/// For each file, so that memory does not follow the length of a log.
const MOST_TEMPLATES: usize = 2000;
const THE_REST: &str = "(errors of further templates)";

/// For a line that states no level.
static ERROR_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?i-u)(error|exception)([: ]|$)|\b(fatal|panic|failed|cannot|can't|unable to|denied|refused)\b";
    Regex::new(words).expect("it is valid")
});

#[derive(Clone)]
pub struct Repeats {
    pub count: u64,
    pub first: When,
    /// The earliest line: its file, its number and its masked template.
    pub example: (Arc<str>, u64, String),
}

impl Repeats {
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        let order = |each: &Self| (!each.first.is_known(), each.first, each.example.0.clone(), each.example.1);
        if order(&other) < order(self) {
            (self.first, self.example) = (other.first, other.example);
        }
    }
}

/// The errors of one writer.
#[derive(Default)]
pub struct Errors {
    /// Its first time on any line.
    pub began: Option<When>,
    pub templates: FxHashMap<String, Repeats>,
}

pub type ByWriter = BTreeMap<Writer, Errors>;

pub fn merge(all: &mut ByWriter, more: ByWriter) {
    for (writer, errors) in more {
        let kept = all.entry(writer).or_default();
        kept.began = kept.began.into_iter().chain(errors.began).min();
        for (template, repeats) in errors.templates {
            kept.templates.entry(template).and_modify(|kept| kept.add(repeats.clone())).or_insert(repeats);
        }
    }
}

/// A collector may save one run twice, as `previous.log` and `previous.insecure.log`, so only the fuller one counts.
pub fn keep_fuller(all: &mut ByWriter, more: ByWriter) {
    let fullness = |errors: &Errors| {
        let repeats = errors.templates.values();
        (
            repeats.clone().map(|each| each.count).sum::<u64>(),
            repeats.map(|each| each.example.0.clone()).max(),
            errors.began,
        )
    };
    for (writer, errors) in more {
        let kept = all.entry(writer).or_default();
        if fullness(&errors) > fullness(kept) {
            *kept = errors;
        }
    }
}

pub struct Counter<'c> {
    pub sections: &'c Sections,
    pub query: &'c Query,
    pub chosen: Option<&'c Writers>,
    pub window: Window,
    pub redacts: bool,
}

impl Counter<'_> {
    pub fn file(&self, member: Member<'_>, buffer: &mut Vec<u8>) -> ByWriter {
        let own = (!is_mixed(&member.origin)).then(|| writer_of(&member.origin));
        let (mut counted, mut when) = (ByWriter::new(), When::Unknown);
        scan::blocks(member.reader, &member.origin, 0, buffer, |block| {
            for (number, range) in block.lines() {
                let in_section = || self.sections.at(&member.path, number).map(|section| &*section.writer);
                if let Some(writer) = own.as_ref().or_else(in_section) {
                    self.line(writer, (&member.path, number), block, range, &mut when, &mut counted);
                }
            }
            true
        });
        counted
    }

    fn line(
        &self,
        writer: &Writer,
        place: (&Arc<str>, u64),
        block: &Block<'_>,
        range: Range<usize>,
        when: &mut When,
        counted: &mut ByWriter,
    ) {
        let text = String::from_utf8_lossy(&block.bytes[range.clone()]);
        let prefix = prefix_at(&text, 0).unwrap_or_default();
        *when = prefix.when.or(*when);
        let mut writer = std::borrow::Cow::Borrowed(writer);
        if let Some(host) = prefix.host.filter(|_| writer.pod.name.is_empty()) {
            let own = writer.to_mut();
            own.node = if own.node.is_empty() { host.into() } else { own.node.clone() };
            own.unit = if own.unit.is_empty() { prefix.unit.unwrap_or_default().into() } else { own.unit.clone() };
        }
        if !counted.contains_key(&*writer) {
            counted.insert(writer.clone().into_owned(), Errors::default());
        }
        let Some(errors) = counted.get_mut(&*writer) else { return };
        errors.began = errors.began.or(Some(*when).filter(|when| when.is_known()));
        let message = text[prefix.message_start as usize..].trim_end();
        let is_error =
            prefix.level.map_or_else(|| ERROR_WORDS.is_match(message.as_bytes()), |level| level >= Level::Error);
        if !is_error || self.window.holds(*when) != Some(true) || !self.includes(&writer) {
            return;
        }
        let mut key = template_of(&text);
        if errors.templates.len() >= MOST_TEMPLATES && !errors.templates.contains_key(&key) {
            key = THE_REST.into();
        }
        let first = |key: &String| {
            let mut shown = key.clone();
            if key != THE_REST {
                block.excerpts(&[range], &mut Masker::new(self.redacts, false), |_, masked| {
                    shown = template_of(masked);
                });
            }
            Repeats { count: 0, first: *when, example: (place.0.clone(), place.1, shown) }
        };
        errors.templates.entry(key).or_insert_with_key(first).count += 1;
    }

    pub fn includes(&self, writer: &Writer) -> bool {
        let Query { namespace, container, .. } = self.query;
        let is_named = !writer.pod.name.is_empty() || !writer.node.is_empty();
        namespace.iter().all(|namespace| writer.pod.namespace == *namespace)
            && container.iter().all(|container| writer.container == *container)
            && self.chosen.is_none_or(|chosen| is_named && chosen.may_include(writer))
    }
}

/// Of a JSON record, only the message and the error count: in a template its keys would all be holes.
fn template_of(line: &str) -> String {
    let message = &line[prefix_at(line, 0).map_or(0, |prefix| prefix.message_start as usize)..];
    let json = line.find("{\"").filter(|&start| start <= line.len() - message.len()).map(|start| &line[start..]);
    let record: Value = json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let words: Vec<_> =
        ["msg", "message", "log", "error", "err"].iter().filter_map(|key| record[key].as_str()).collect();
    if words.is_empty() { template(message) } else { template(&words.join(": ")) }
}
