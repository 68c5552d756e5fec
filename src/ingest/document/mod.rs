//! Takes one file through the parsers, part by part.

mod items;

use std::sync::Arc;

pub use items::named_by;

use super::lists::Listings;
use super::logs::{Author, Logs, MOST_ERRORS, fetch_error};
use super::parts::{Ending, Part, Sink};
use super::store::{Counted, Store};
use super::{as_text, minikube};
use crate::cite::{RecentQuotes, Span, Text, shorten};
use crate::model::{Capture, Listing, Observed, Scope};
use crate::parse::structured::Hints;
use crate::rules::{Catalogue, MetCondition};
use crate::segment::{self, Carried};
use crate::source::{Limits, Origin, Reading, Role};
use crate::time::When;
use crate::wire::Outcome;

const DUMP: &str = "cluster-info dump";

pub struct Document {
    pub file: Arc<str>,
    pub observed: Observed,
    pub conditions: Vec<MetCondition>,
}

pub struct Lowering<'l> {
    document: Document,
    origin: &'l Origin,
    reading: &'l Reading,
    catalogue: &'l Catalogue,
    store: &'l Store,
    counted: Counted,
    quotes: &'l mut RecentQuotes,
    carried: Carried,
    notes: Vec<(Outcome, String)>,
    listings: Listings,
    logs: Logs<'l>,
    /// The capture of the logs that are open.
    log_capture: Option<u32>,
    /// How many logs the collector could not fetch, and its first error.
    unfetched: Option<(usize, String)>,
    last_command: Option<Span>,
    follows_object: bool,
    follows_log: bool,
    has_text: bool,
    minikube_titles: Vec<String>,
}

pub fn hints<'h>(origin: &Origin, limits: &Limits, whole_kinds: &'h [String]) -> Hints<'h> {
    Hints {
        kind: origin.kind,
        whole_kinds,
        keeps_cells: false,
        depth: limits.depth,
        values: limits.values,
        alias_bytes: limits.alias_bytes,
    }
}

/// The part as its programs printed it, with the way back to the positions in the file.
pub fn prepare<'t>(file: &Arc<str>, raw: &'t str, part: &Part<'_>, origin: &Origin) -> Text<'t> {
    let is_untouched = origin.layout.is_some() || part.resumes_list || part.suspends_list;
    let source = if is_untouched { segment::Source::Collector } else { segment::Source::Person };
    let mut text = segment::prepare(file.clone(), raw, source);
    (text.lines_before, text.columns_before) = (part.lines_before, part.columns_before);
    text
}

impl Document {
    pub fn new(file: Arc<str>, origin: &Origin) -> Self {
        let observed = Observed {
            layouts: origin.layout.into_iter().collect(),
            stamps: origin.captured_at.into_iter().collect(),
            ..Observed::default()
        };
        Self { file, observed, conditions: Vec::new() }
    }
}

impl Sink for Lowering<'_> {
    fn text(&mut self, part: &Part<'_>) -> Ending {
        let raw = as_text(part.bytes);
        let text = prepare(&self.document.file, &raw, part, self.origin);
        text.swap_recent_quotes(self.quotes);
        self.has_text |= !raw.trim().is_empty();
        if part.lines_before == 0 && self.origin.layout.is_none() && opens_dump(&text.body, !part.is_last) {
            self.document.observed.layouts.push(DUMP);
        }
        let every_kind = self.reading.whole_kinds.as_ref().map(|_| ["*".to_owned()]);
        let whole_kinds = every_kind.as_ref().map_or(&self.catalogue.conditions.kinds[..], |every| every);
        let hints =
            Hints { keeps_cells: every_kind.is_some(), ..hints(self.origin, &self.reading.limits, whole_kinds) };
        let mut carried = std::mem::take(&mut self.carried);
        carried.has_sequel = !part.is_last;
        let reading = self.reading;
        let stop = segment::read(&text.body, &hints, reading, &mut carried, &mut |setting, item| {
            self.take(&text, setting, item);
        });
        self.logs.pause(&text);
        self.listings.end_part(part, carried.setting.capture);
        self.carried = carried;
        text.swap_recent_quotes(self.quotes);
        if !part.is_last {
            self.take_closed_logs();
            self.store.count(&mut self.document.observed, &mut self.counted);
        }
        let Some(stop) = stop else { return if self.follows_log { Ending::Log } else { Ending::Other } };
        self.notes.push((Outcome::Cut, stop.reason));
        if stop.is_log { Ending::LogFrom(text.position(stop.at).0) } else { Ending::Stop }
    }

    fn log(&mut self, first_line: u64, lines: &[u8]) {
        self.start_logs(&self.carried.setting.clone());
        self.logs.take_lines(first_line, lines);
    }
}

impl<'l> Lowering<'l> {
    pub fn new(
        file: Arc<str>,
        origin: &'l Origin,
        reading: &'l Reading,
        catalogue: &'l Catalogue,
        store: &'l Store,
        quotes: &'l mut RecentQuotes,
    ) -> Self {
        Self {
            document: Document::new(file.clone(), origin),
            origin,
            reading,
            catalogue,
            store,
            counted: Counted::default(),
            quotes,
            carried: Carried::default(),
            notes: Vec::new(),
            listings: Listings::default(),
            logs: Logs::new(file, &catalogue.wordings, reading),
            log_capture: None,
            unfetched: None,
            last_command: None,
            follows_object: false,
            follows_log: false,
            has_text: false,
            minikube_titles: Vec::new(),
        }
    }

    /// What the file showed, and the notes on it.
    pub fn finish(mut self) -> (Document, Counted, Vec<(Outcome, String)>) {
        self.logs.start(Author::default());
        self.take_closed_logs();
        let Self { mut document, origin, mut notes, .. } = self;
        let observed = &mut document.observed;
        observed.listings = self.listings.finish();
        if let (Role::Listing, Some(kind), true) = (origin.role, origin.kind, notes.is_empty() && self.has_text) {
            let scope = origin.namespace.as_deref().map_or(Scope::Everywhere, |name| Scope::Namespace(name.into()));
            let capture = Capture { file: document.file.clone(), number: 0 };
            observed.listings.push(Listing { kind: kind.into(), scope, capture });
        }
        if let Some((count, error)) = self.unfetched {
            let logs = if count == 1 { "a log".into() } else { format!("{count} logs") };
            notes.push((Outcome::Needless, format!("the collector could not fetch {logs}: {error}")));
        }
        if origin.ends_at_capture {
            observed.stamps.extend(observed.logs.iter().filter_map(|log| match log.ended {
                When::At(seconds) | When::Clock { seconds, has_year: true } => Some(seconds),
                _ => None,
            }));
        }
        if !self.minikube_titles.is_empty() {
            minikube::complete(observed, &self.minikube_titles);
        }
        (document, self.counted, notes)
    }

    fn take_closed_logs(&mut self) {
        let is_collected = !self.document.observed.layouts.is_empty();
        for log in self.logs.take_closed() {
            if log.errors.as_ref().is_some_and(|errors| errors.len() == MOST_ERRORS) {
                let reason = format!(
                    "the timeline has only the first {MOST_ERRORS} different errors of a log; \
                     give --since a time to see later ones"
                );
                self.notes.push((Outcome::Cut, reason));
            }
            match fetch_error(&log).filter(|error| is_collected || error.starts_with("Request log error")) {
                Some(error) => self.unfetched.get_or_insert_with(|| (0, shorten(error, 200).to_string())).0 += 1,
                None => self.document.observed.logs.push(log),
            }
        }
    }
}

/// A dump opens with the nodes and then events, in typed lists, which `kubectl get` never prints.
fn opens_dump(text: &str, is_cut: bool) -> bool {
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    let has_nodes =
        ["\"kind\": \"NodeList\"", "\nkind: NodeList", "\"selfLink\": \"/api/v1/nodes\","].into_iter().any(has);
    has_nodes && (is_cut || ["EventList", "/events\",", "==== START logs"].into_iter().any(has))
}
