//! Rows for a spreadsheet.

use super::escape;
use crate::wire::Entry;

#[rustfmt::skip]
const COLUMNS: [&str; 19] = [
    "first", "earliest", "latest", "uncertain", "last", "count", "source", "warning", "onset_of", "kind", "namespace",
    "name", "workload", "node", "reason", "text", "file", "line", "column",
];

pub fn timeline_heading() -> String {
    COLUMNS.join(",") + "\n"
}

pub fn timeline_rows(entries: &[Entry]) -> String {
    table(COLUMNS, entries.iter().map(row)).split_off(timeline_heading().len())
}

/// Every row must have one cell for each column.
pub fn table<Row: IntoIterator<Item = String>>(
    columns: impl IntoIterator<Item = impl AsRef<[u8]>>,
    rows: impl Iterator<Item = Row>,
) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing equal rows to memory cannot fail.
    _ = writer.write_record(columns);
    for row in rows {
        _ = writer.write_record(row.into_iter().map(|cell| escape::cell(&cell)));
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

fn row(entry: &Entry) -> [String; COLUMNS.len()] {
    let first = entry.first.clone().unwrap_or_default();
    let object = entry.object.clone().unwrap_or_default();
    [
        first.shown,
        first.earliest.unwrap_or_default(),
        first.latest.unwrap_or_default(),
        (first.uncertain || entry.first.is_none()).to_string(),
        entry.last.as_ref().map(|last| last.shown.clone()).unwrap_or_default(),
        entry.count.to_string(),
        entry.source.clone(),
        entry.warning.to_string(),
        entry.onset_of.clone().unwrap_or_default(),
        object.kind,
        object.namespace.unwrap_or_default(),
        object.name,
        entry.workload.as_ref().map(|workload| workload.name.clone()).unwrap_or_default(),
        entry.node.clone().unwrap_or_default(),
        entry.reason.clone(),
        entry.text.clone(),
        super::words::file_name(&entry.evidence.file).to_owned(),
        entry.evidence.line.to_string(),
        entry.evidence.column.to_string(),
    ]
}
