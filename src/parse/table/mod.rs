//! The tables of `kubectl get`, and their rows with no header.

mod cells;
mod layout;
mod object;

use std::borrow::Cow;

use nom::combinator::opt;
use nom::sequence::{delimited, preceded};

use super::message::{is_prose, message_end};
use super::node_builder::NodeBuilder;
use super::resource::{kind_named, kind_or_guess};
use super::scan::ByteSet;
use super::tokens::{Gap, Input, Token, any_word, is_ellipsis, is_name, on_line, one_of_words, phrase};
use super::tree::Node;
use crate::cite::Span;

pub struct Table<'a> {
    pub kind: Cow<'static, str>,
    /// An object takes ten times the memory of its row, so each is made only as it is handed on.
    pub rows: Vec<Row<'a>>,
    pub has_namespaces: bool,
    /// It has its header and shows no cut.
    pub is_whole: bool,
    /// Words in a row that fit no column.
    pub strays: Vec<Span>,
    /// The start of a row, with which the text ends.
    pub cut_row: Option<Span>,
    pub header: Span,
    pub end: usize,
}

#[derive(Clone, Copy)]
struct Layout<'a, 'l> {
    kind: &'l str,
    titles: &'l [&'a str],
    has_namespace: bool,
    /// A mail program broke the header between two words, and so the rows too.
    is_wrapped: bool,
    /// With no header: how many cells must be there. Under one, any may be empty.
    least: Option<usize>,
}

pub struct Row<'a> {
    namespace: &'a str,
    name: &'a str,
    is_default: bool,
    cells: Vec<(&'a str, &'a str)>,
    has_message: bool,
    start: usize,
    end: usize,
}

impl<'a> Row<'a> {
    pub fn into_object(self, body: &'a str, kind: &str, keeps_cells: bool) -> Node<'a> {
        let builder = NodeBuilder::new(body, Span::new(self.start, self.end));
        let mut object = builder.record([("metadata.name", self.name), ("metadata.namespace", self.namespace)]);
        if kind == "StorageClass" {
            object.set("printed.isDefault", builder.text(if self.is_default { "true" } else { "false" }));
        }
        object::fill(&mut object, builder, kind, &self.cells);
        if keeps_cells {
            object
                .set("printed.cells", builder.map(self.cells.iter().map(|&(title, text)| (title, builder.text(text)))));
        }
        object
    }
}

pub fn header_starts_at(word: Token) -> bool {
    layout::header(word).is_some()
}

pub fn bare_row_starts_at(word: Token) -> bool {
    bare_layout(word, word.starts_line()).is_some()
}

/// `No resources found`: the namespace that it names, and where it ends.
pub fn nothing_found_at<'a>(word: Token<'a>) -> Option<(Option<&'a str>, usize)> {
    let found = (phrase("No resources"), one_of_words(&["found", "found."]));
    let namespace = delimited(phrase("in"), on_line(any_word), phrase("namespace."));
    (word.text == "No").then(|| word.input().read(preceded(found, opt(namespace))))?
}

/// Reads the table under the header that starts here. `asked` is the kind that the command names.
pub fn read<'a>(first: Token<'a>, asked: Option<&str>, most_rows: usize) -> Option<Table<'a>> {
    let header = layout::header(first)?;
    let name = first.paste.at(header.end).tokens().nth(usize::from(header.has_namespace));
    let prefix = name.and_then(|name| name.text.split_once('/')).map(|(resource, _)| kind_or_guess(resource));
    let kind = match (prefix, layout::kind_with(&header.titles), asked) {
        (Some(prefix), ..) => prefix,
        (_, Some("ReplicaSet"), Some("ReplicationController")) => "ReplicationController".into(),
        (_, Some(told), Some(asked)) if kind_named(asked).is_none() && told != "Pod" => asked.to_owned().into(),
        (_, Some(told), _) => told.into(),
        (_, None, Some(asked)) if asked != "Pod" && (asked != "Node" || header.titles.contains(&"STATUS")) => {
            asked.to_owned().into()
        }
        _ if header.titles == ["READY", "AGE"] => "StatefulSet".into(),
        _ if header.titles == ["STATUS", "AGE"] => match first.paste.at(header.end).tokens().nth(1)?.text {
            "Active" | "Terminating" => "Namespace".into(),
            status => status.contains("Ready").then_some("Node")?.into(),
        },
        _ => return None,
    };
    let layout = Layout {
        kind: &kind,
        titles: &header.titles,
        has_namespace: header.has_namespace,
        is_wrapped: header.is_wrapped,
        least: None,
    };
    first.mark_record();
    let mut table = rows(first.paste.at(header.end), layout, most_rows);
    table.header = Span::new(first.start, header.end);
    table.is_whole &= !table.rows.is_empty();
    table.kind = kind;
    Some(table)
}

/// Reads rows with no header. `is_fresh` says that no other text runs up to this word.
pub fn read_bare<'a>(first: Token<'a>, is_fresh: bool, most_rows: usize) -> Option<Table<'a>> {
    let layout = bare_layout(first, is_fresh || first.starts_line())?;
    Some(Table { kind: layout.kind.into(), is_whole: false, ..rows(first.input(), layout, most_rows) })
}

fn bare_layout(first: Token, is_fresh: bool) -> Option<Layout<'static, 'static>> {
    if !is_object_name(first.text) {
        return None;
    }
    let second = first.following_on_line()?;
    let is_namespace =
        is_fresh || matches!(first.text, "default" | "kube-system") || first.text.starts_with("openshift-");
    let fitting = |has_namespace, cell: Token| {
        // An age and two more words tell no kind.
        let is_named_so = |kind: &str| kind != "CertificateSigningRequest" || first.text.contains("csr-");
        let layouts = layout::BARE
            .iter()
            .filter(|(kind, titles, _)| is_named_so(kind) && cells::cell_end(cell, kind, titles).is_some());
        layouts
            .map(|&(kind, titles, least)| Layout { kind, titles, has_namespace, is_wrapped: false, least: Some(least) })
            .find(|&layout| row(first, layout).is_some())
    };
    fitting(false, second).or_else(|| {
        let cell = (is_namespace && is_object_name(second.text)).then(|| second.following_on_line())??;
        fitting(true, cell).filter(|layout| !super::resource::is_cluster_wide(layout.kind))
    })
}

fn rows<'a>(input: Input<'a>, layout: Layout<'a, '_>, most: usize) -> Table<'a> {
    let paste = input.paste;
    let mut table = Table {
        kind: "".into(),
        rows: Vec::new(),
        has_namespaces: layout.has_namespace,
        is_whole: true,
        strays: Vec::new(),
        cut_row: None,
        header: Span::default(),
        end: input.offset(),
    };
    while let Some(first) = paste.token_at(table.end).filter(|_| table.rows.len() < most) {
        if is_ellipsis(first.text) {
            (table.is_whole, table.end) = (false, first.end());
            continue;
        }
        let Some(mut row) = row(first, layout).filter(|_| !first.surely_opens_output()) else {
            // A line that is no row may hide one.
            table.is_whole &= first.gap != Gap::Line || first.opens_output() || is_prose(first);
            table.cut_row = table.rows.last().and_then(|above| cut_row(first, &paste.body[above.start..above.end]));
            break;
        };
        first.mark_record();
        if row.has_message {
            let end = message_end(paste.at(row.end), |word| self::row(word, layout).is_some());
            row.cells.push(("MESSAGE", paste.between(row.end, end)));
            row.end = end;
        } else if let Some(rest) = paste.token_on_line(row.end).filter(|&rest| !rest.runs_on())
            && self::row(rest, layout).is_none()
            && !rest.opens_output()
        {
            row.end = paste.line_end(rest.start);
            table.strays.push(Span::new(rest.start, row.end));
        }
        table.end = row.end;
        table.rows.push(row);
    }
    table
}

/// The last line of the text, if it is shorter than the row above and its cells start in the same columns.
fn cut_row(first: Token, above: &str) -> Option<Span> {
    let line = first.rest_of_line().trim_end();
    let end = first.start + line.len();
    if first.gap != Gap::Line || first.paste.token_at(end).is_some() {
        return None;
    }
    let (cells, cells_above) = (cell_starts(line), cell_starts(above));
    let is_half_a_name = first.end() == first.paste.body.len() && first.text.contains('-') && is_object_name(line);
    let is_in_step =
        (!cells.is_empty() || is_half_a_name) && cells.len() < cells_above.len() && cells_above.starts_with(&cells);
    is_in_step.then(|| Span::new(first.start, end))
}

/// But for the first.
fn cell_starts(row: &str) -> Vec<usize> {
    let opens_cell = |(_, three): &(usize, &[u8])| matches!(three, [b' ', b' ', b'!'..=u8::MAX]);
    row.as_bytes().windows(3).enumerate().filter(opens_cell).map(|(at, _)| at).collect()
}

/// Such as `pod/web-0` or `system:node`. Part of a name may be masked, as in `web-<id>`.
fn is_object_name(text: &str) -> bool {
    const INNER: ByteSet = ByteSet::ALPHANUMERIC.and(b"-./:_*<>");
    let first = text.as_bytes()[0];
    let is_masked = first == b'<' && (text.contains(">-") || text.contains("name"));
    (first.is_ascii_lowercase() || first.is_ascii_digit() || is_masked) && !text.ends_with(':') && INNER.spells(text)
}

/// The cells before any message.
fn row<'a>(first: Token<'a>, layout: Layout<'a, '_>) -> Option<Row<'a>> {
    let paste = first.paste;
    let Layout { kind, titles, has_namespace, is_wrapped, least } = layout;
    let name = if has_namespace { first.following_on_line().filter(|_| is_name(first.text))? } else { first };
    if !is_object_name(name.text) {
        return None;
    }
    let default = name.following_on_line().filter(|mark| mark.text == "(default)");
    let mut row = Row {
        namespace: if has_namespace { first.text } else { "" },
        name: name.text.split_once('/').map_or(name.text, |(_, name)| name),
        is_default: default.is_some(),
        cells: Vec::new(),
        has_message: false,
        start: first.start,
        end: default.unwrap_or(name).end(),
    };
    let mut lacks_age = false;
    for (index, &title) in titles.iter().enumerate() {
        let goes_on = |next: &Token| {
            let is_own_line =
                || self::row(*next, Layout { is_wrapped: false, ..layout }).is_some() || next.opens_output();
            !next.starts_line() || (is_wrapped && next.gap == Gap::Line && !is_own_line())
        };
        let Some(word) = paste.token_at(row.end).filter(goes_on) else { break };
        let is_last = index + 1 == titles.len();
        let is_verdict = title == "STATUS" && is_last && (kind == "ClusterVersion" || titles.contains(&"READY"));
        if is_verdict || matches!(titles[index..], ["MESSAGE"] | ["MESSAGE", "ERROR"]) {
            row.has_message = true;
            break;
        } else if let Some(end) = cells::cell_end(word, kind, &titles[index..]) {
            row.cells.push((title, &paste.body[word.start..end]));
            row.end = end;
        } else if least.is_some() {
            break;
        } else if matches!(title, "AGE" | "SINCE") {
            lacks_age = true;
        } else if title == "ENDPOINTS" {
            row.cells.push((title, ""));
        }
    }
    let is_anchored = row.cells.iter().any(|(title, _)| matches!(*title, "AGE" | "SINCE"))
        || row.cells.first().is_some_and(|(title, _)| titles.iter().take(2).any(|first| first == title));
    let is_enough = row.cells.len() >= least.unwrap_or(if kind == "ComponentStatus" { 1 } else { titles.len().min(2) });
    // With no age to vouch for it, a row must fill its line or its columns.
    let is_tidy = !lacks_age
        && (first.runs_on()
            || row.has_message
            || titles.contains(&"AGE")
            || paste.token_on_line(row.end).is_none()
            || row.cells.len() == titles.len());
    (is_enough && (least.is_some() || (is_anchored && is_tidy))).then_some(row)
}
