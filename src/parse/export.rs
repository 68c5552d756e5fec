//! What a log service exports: records in JSON, YAML, CSV or text, each with a line of a log and the pod that wrote it.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::json_values::value_at;
use super::log::{self, LogLine, PodName};
use super::structured::yaml_at;
use super::tokens::Token;
use super::tree::{Node, Value};
use super::{csv, word_list};
use crate::cite::Span;
use crate::time::When;

const PATHS: &str = include_str!("../../grammars/formats/log-exports.txt");
/// How far into an export one of its signs must stand.
const HEAD_BYTES: usize = 1500;
/// How Grafana's download as text starts.
const COMMON_LABELS: &str = "Common labels: ";

static LAYOUT: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| word_list::items(PATHS).collect());

#[derive(Default)]
pub struct Export<'a> {
    pub lines: Vec<LogLine<'a>>,
    /// Where each Event's JSON starts.
    pub events: Vec<usize>,
    pub end: usize,
}

/// Whether a record or a header starts here, and has a key that only exports have.
pub fn may_start(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let is_json = head.trim_start_matches(['[', ' ', '\n']).starts_with('{');
    let header = || head.lines().next().unwrap_or_default().split(',').map(|title| title.trim_matches('"'));
    let first_word = head.split([' ', '\n']).next().unwrap_or_default();
    match is_json {
        true => head.match_indices("\":").any(|(end, _)| head[..end].rsplit('"').next().is_some_and(is_sign)),
        false if starts_yaml(head) => {
            memchr::memmem::find(head.as_bytes(), b"\ninsertId: ").is_some() || head.starts_with("insertId: ")
        }
        false => head.starts_with(COMMON_LABELS) || first_word.contains(',') && header().any(is_sign),
    }
}

/// Whether an export that is neither JSON nor CSV starts at this word.
pub fn opens_with(word: Token) -> bool {
    let text = &word.paste.body[word.start..];
    starts_yaml(text) || text.starts_with(COMMON_LABELS)
}

/// As `gcloud logging read` prints by default.
fn starts_yaml(text: &str) -> bool {
    let keys = text.strip_prefix("---\n").unwrap_or(text);
    keys.starts_with("insertId: ") || keys.starts_with("httpRequest:")
}

fn is_sign(key: &str) -> bool {
    paths("sign").any(|sign| sign == key)
}

fn paths(part: &str) -> impl Iterator<Item = &'static str> {
    LAYOUT.iter().filter(move |(each, _)| *each == part).map(|(_, path)| *path)
}

/// Reads as many records as follow each other. An export that was cut short gives those that are whole.
pub fn read(body: &str, start: usize) -> Option<Export<'_>> {
    let mut export = Export { end: start, ..Export::default() };
    if body[start..].starts_with(['[', '{']) {
        let next_start = |end: usize| body.len() - body[end..].trim_start_matches(['[', ',', ' ', '\t', '\n']).len();
        while let Some((json, end)) =
            value_at(body, next_start(export.end)).filter(|(json, _)| !json.entries().is_empty())
        {
            let is_entry = !json.get("insertId").is_null();
            if !export.take_all(body, &json) && !is_entry {
                break;
            }
            export.end = end;
        }
        let closed = body[export.end..].trim_ascii_start().strip_prefix(']');
        export.end = closed.map_or(export.end, |rest| body.len() - rest.len());
    } else if starts_yaml(&body[start..]) {
        while let rest = body[export.end..].trim_ascii_start()
            && starts_yaml(rest)
            && let Some((record, end)) = yaml_at(body, body.len() - rest.len())
        {
            export.take(body, &record);
            export.end = end;
        }
    } else if body[start..].starts_with(COMMON_LABELS) {
        export.take_text(body, start);
    } else {
        export.take_rows(body, start);
    }
    (!export.lines.is_empty() || !export.events.is_empty()).then_some(export)
}

impl<'a> Export<'a> {
    /// Takes one record, or all that a wrapper lists. False if it is neither.
    fn take_all(&mut self, body: &'a str, json: &Node<'a>) -> bool {
        match part(json, "records") {
            Some(list) => list.items().iter().filter(|record| self.take(body, record)).count() > 0,
            None => self.take(body, json),
        }
    }

    fn take(&mut self, body: &'a str, record: &Node<'a>) -> bool {
        let record = part(record, "fields").unwrap_or(record);
        let text = |name| part(record, name).filter(|node| node.text().is_some()).map(|node| &body[node.span.range()]);
        let payload = part(record, "payload");
        if let Some(event) = payload.filter(|payload| !payload.get("involvedObject").is_null()) {
            self.events.push(event.span.start as usize);
            return true;
        }
        let [namespace, pod, container] = ["namespace", "pod", "container"].map(|name| text(name).unwrap_or_default());
        let line = |message: Span, time: Option<&str>| {
            let own = log::prefix_at(&body[..message.end as usize], message.start as usize);
            let own = own.unwrap_or_else(|| LogLine { message_start: message.start, ..LogLine::default() });
            let stated = time.map(|time| time.parse().ok().and_then(log::epoch).unwrap_or_else(|| When::parse(time)));
            LogLine {
                span: message,
                when: stated.unwrap_or_default().or(own.when),
                host: text("host").or(own.host),
                unit: text("unit").or(own.unit),
                pod: Some(PodName { namespace, pod, container }),
                ..own
            }
        };
        let before = self.lines.len();
        // Loki gives the labels once, and then pairs of a time and a line.
        let pairs = record.get("values").items().iter().filter_map(|pair| pair.items().first_chunk());
        self.lines.extend(pairs.map(|[time, message]| line(message.span, time.text())));
        // The other fields of a JSON log line may hold its error.
        let message = part(record, "message")
            .filter(|_| payload.is_none_or(|fields| fields.entries().len() == 1 || text("unit").is_some()));
        let is_record = !pod.is_empty() || text("time").is_some();
        self.lines.extend(message.or(payload).filter(|_| is_record).map(|message| line(message.span, text("time"))));
        self.lines.len() > before
    }

    /// The labels, a few lines about the query, and then a time in two forms before each line.
    fn take_text(&mut self, body: &'a str, start: usize) {
        const LONGEST_HEAD: usize = 8;
        let Some((labels, end)) = value_at(body, start + COMMON_LABELS.len()) else { return };
        let cells = |line: &'a str| {
            let (time, rest) = line.split_once('\t').filter(|(time, _)| time.parse::<u64>().is_ok())?;
            Some((
                time,
                rest.split_once('\t').filter(|(date, _)| When::parse(date).is_known()).map_or(rest, |(_, rest)| rest),
            ))
        };
        let head = body[end..].lines().take(LONGEST_HEAD).take_while(|line| cells(line).is_none()).count();
        for line in body[end..].lines().skip(head).take_while(|line| !line.is_empty()) {
            self.end = Span::of(body, line).end as usize;
            match (cells(line), self.lines.last_mut()) {
                (Some((time, message)), _) => {
                    let fields =
                        [("labels", labels.clone()), ("tsNs", scalar(body, time)), ("line", scalar(body, message))];
                    let record = Value::Map(fields.map(|(key, node)| (key.into(), node)).into());
                    self.take(body, &Node::new(Span::default(), record));
                }
                (None, Some(above)) => above.span.end = self.end as u32,
                (None, None) => return,
            }
        }
    }

    fn take_rows(&mut self, body: &'a str, start: usize) {
        let (mut titles, mut row) = (Vec::new(), Vec::new());
        for cell in csv::cells(&body[start..], b',') {
            row.push(cell.text);
            if !cell.ends_row {
                continue;
            }
            if titles.is_empty() {
                titles = std::mem::take(&mut row);
            } else if row.len() == titles.len() {
                let node = |title: &str, text| if title == "labels" { labels(body, text) } else { scalar(body, text) };
                let cells = titles.iter().zip(row.drain(..)).filter(|(_, text)| !text.is_empty());
                let record =
                    Value::Map(cells.map(|(title, text)| (Cow::Borrowed(*title), node(title, text))).collect());
                self.take(body, &Node::new(Span::default(), record));
            } else {
                break;
            }
            let end = start + cell.start + cell.text.len();
            self.end = end + usize::from(body[end..].starts_with('"'));
        }
    }
}

fn scalar<'a>(body: &'a str, text: &'a str) -> Node<'a> {
    Node::new(Span::of(body, text), Value::Text(text.into()))
}

/// A cell of CSV that holds a flat map in JSON, whose quote marks are doubled.
fn labels<'a>(body: &'a str, cell: &'a str) -> Node<'a> {
    let strings: Vec<_> = cell.split("\"\"").skip(1).step_by(2).collect();
    let pairs = strings.as_chunks().0.iter().map(|&[key, value]| (key.into(), scalar(body, value)));
    Node::new(Span::of(body, cell), Value::Map(pairs.collect()))
}

/// A title of CSV is a whole path, which `at` finds too.
fn part<'n, 'a>(record: &'n Node<'a>, name: &str) -> Option<&'n Node<'a>> {
    paths(name).map(|path| record.at(path)).find(|node| !node.is_null())
}
