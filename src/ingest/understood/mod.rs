//! What the parsers made of the input, as JSON.

mod spool;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};

pub use spool::Spool;

use super::as_text;
use super::document::{hints, prepare};
use super::parts::{Ending, Part, Parts, Sink};
use crate::cite::{Span, Text};
use crate::model::Field;
use crate::parse::containers::ContainerRow;
use crate::parse::item::{Item, Setting};
use crate::parse::log::{LogLine, prefix_at};
use crate::segment::Carried;
use crate::source::{self, Member, Origin, Reading};
use crate::time::Moments;
use crate::{Error, Input, segment};

pub const SORTS: [&str; 7] =
    ["objects", "events", "host_facts", "log_lines", "errors", "environments", "not_understood"];
/// The values of Secrets, which are for the mask to learn and are never printed.
pub const SECRET_DATA: &str = "secret_data";
const ITEMS_IN_A_BATCH: usize = 200;

/// The items of each sort, in the order of the input. Prose is left out.
pub fn understood(inputs: &[Input], reading: &Reading) -> Result<Spool, Error> {
    let spool = Mutex::default();
    let (_, tally) = source::visit(inputs, reading, &|buffer: &mut Vec<u8>, Member { path, origin, reader }| {
        let batches = Batches { path, spool: &spool, open: BTreeMap::new(), is_in_pem: false };
        let mut file = File { origin, reading, carried: Carried::default(), items: batches };
        for reason in Parts::new(reader, buffer, &reading.limits).read(&mut file) {
            file.items.note(reason);
        }
        SORTS.into_iter().chain([SECRET_DATA]).for_each(|sort| file.items.flush(sort));
    })?;
    let mut spool: Spool = spool.into_inner().unwrap_or_else(PoisonError::into_inner);
    for gap in tally.gaps {
        spool.add("not_understood", None, vec![json!({ "file": gap.file, "reason": gap.reason })]);
    }
    spool
        .finish()
        .map_err(|error| Error::at(std::env::temp_dir(), format!("{error}. Set TMPDIR to a folder with room.")))
}

struct File<'f> {
    origin: Origin,
    reading: &'f Reading,
    carried: Carried,
    items: Batches<'f>,
}

struct Batches<'b> {
    path: Arc<str>,
    spool: &'b Mutex<Spool>,
    open: BTreeMap<&'static str, Vec<Value>>,
    /// A key that a log prints is masked only if its lines stay together.
    is_in_pem: bool,
}

impl Batches<'_> {
    fn add(&mut self, item: Option<(&'static str, Value)>) {
        let Some((sort, item)) = item else { return };
        if let Some(message) = item["message"].as_str().filter(|message| message.contains("-----")) {
            self.is_in_pem = message.rfind("-----BEGIN") > message.rfind("-----END");
        }
        let open = self.open.entry(sort).or_default();
        open.push(item);
        if open.len() >= if self.is_in_pem { 10 * ITEMS_IN_A_BATCH } else { ITEMS_IN_A_BATCH } {
            self.flush(sort);
        }
    }

    fn note(&mut self, reason: String) {
        self.add(Some(("not_understood", json!({ "file": &*self.path, "reason": reason }))));
    }

    fn flush(&mut self, sort: &'static str) {
        if let Some(items) = self.open.remove(sort) {
            self.spool.lock().unwrap_or_else(PoisonError::into_inner).add(sort, Some(self.path.clone()), items);
        }
    }
}

impl Sink for File<'_> {
    fn text(&mut self, part: &Part<'_>) -> Ending {
        let (raw, every_kind) = (as_text(part.bytes), ["*".to_owned()]);
        let text = prepare(&self.items.path, &raw, part, &self.origin);
        let hints = hints(&self.origin, &self.reading.limits, &every_kind);
        self.carried.has_sequel = !part.is_last;
        let stop = segment::read(&text.body, &hints, self.reading, &mut self.carried, &mut |setting, item| {
            self.items.add(secret_data(&text, &item));
            self.items.add(as_json(&text, setting, item));
        });
        let Some(stop) = stop else { return Ending::Other };
        self.items.note(stop.reason);
        Ending::Stop
    }

    fn log(&mut self, first_line: u64, lines: &[u8]) {
        let mut text = Text::new(self.items.path.clone(), as_text(lines));
        text.lines_before = (first_line - 1).try_into().unwrap_or(u32::MAX);
        for line in text.body.lines().filter(|line| !line.trim().is_empty()) {
            let span = Span::of(&text.body, line);
            let bare = || LogLine { message_start: span.start, ..LogLine::default() };
            let entry = LogLine {
                span,
                ..prefix_at(&text.body[..span.end as usize], span.start as usize).unwrap_or_else(bare)
            };
            self.items.add(as_json(&text, &self.carried.setting, Item::Log(entry)));
        }
    }
}

fn secret_data(text: &Text<'_>, item: &Item<'_>) -> Option<(&'static str, Value)> {
    let Item::Object(node, _) = item else { return None };
    let data = || Field { text, node }.secret_data().collect::<BTreeMap<_, _>>();
    (node.get("kind").text() == Some("Secret")).then(|| (SECRET_DATA, json!({ "stringData": data() })))
}

fn as_json(text: &Text<'_>, setting: &Setting, item: Item<'_>) -> Option<(&'static str, Value)> {
    let words = |span: Span| text.slice(span).trim();
    let (sort, span, mut fields) = match item {
        Item::Object(tree, form) => {
            let sort = if tree.get("kind").text() == Some("Event") { "events" } else { "objects" };
            let span =
                [tree.cite, tree.at("metadata.name").cite].into_iter().find(|span| span.end > 0).unwrap_or_default();
            (sort, span, json!({ "form": form, "object": tree.to_json() }))
        }
        Item::Host(fact) => ("host_facts", fact.span, json!({ "host": setting.host, "fact": fact.says })),
        Item::Log(line) => {
            let message = words(Span { start: line.message_start, ..line.span });
            let time = Moments::new(None).of(line.when).map(|moment| moment.shown);
            (
                "log_lines",
                line.span,
                json!({ "time": time, "level": line.level, "host": line.host, "unit": line.unit, "message": message }),
            )
        }
        Item::Container(row, span) => {
            let ContainerRow { name, pod, namespace, attempt, state, exit_code, .. } = row;
            let fact = json!({ "container": {
                "name": name, "pod": pod, "namespace": namespace, "attempt": attempt, "state": state, "exit_code": exit_code,
            } });
            ("host_facts", span, json!({ "host": setting.host, "fact": fact }))
        }
        Item::CommandError(span) => ("errors", span, json!({ "message": words(span) })),
        Item::Environment(tree) => ("environments", tree.cite, json!({ "variables": tree.to_json() })),
        Item::Unread(span, reason) => ("not_understood", span, json!({ "reason": reason })),
        Item::Listing { .. } | Item::Loose(_) => return None,
    };
    let mut item = json!({ "file": &*text.file, "line": text.position(span.start as usize).0 });
    item.as_object_mut()?.append(fields.as_object_mut()?);
    Some((sort, item))
}
