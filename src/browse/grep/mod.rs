//! `grep`: the lines that match, in every file at any depth of archive, each with its writer.

mod print;
mod scope;
mod search;

use std::collections::BTreeSet;

use regex::bytes::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::window::{note_undated, window};
use super::writers::{Sections, is_mixed};
use super::{Bundle, Printer};
use crate::Error;
use crate::model::World;
use crate::prose::count;
use crate::source::{self, Member, Origin, Role};
use print::print;
use scope::Scope;
use search::{Hits, Searcher};

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// A regular expression, in the syntax of ripgrep
    pub pattern: String,
    /// Take the pattern as plain text
    #[arg(short = 'F', long)]
    #[serde(default)]
    pub fixed_strings: bool,
    /// Match upper and lower case alike
    #[arg(short, long)]
    #[serde(default)]
    pub ignore_case: bool,
    /// Also show this many lines before and after each hit
    #[arg(short = 'C', long, value_name = "N", default_value_t = 0)]
    #[serde(default)]
    pub context: u16,
    /// Only the files and logs of this namespace
    #[arg(short, long, value_name = "NAME")]
    pub namespace: Option<String>,
    /// Only the logs of this pod, or of the pods of the workload with this name
    #[arg(long, value_name = "NAME")]
    pub pod: Option<String>,
    /// Only the logs of this node and of the pods on it
    #[arg(long, value_name = "NAME")]
    pub node: Option<String>,
    /// Only log lines from this time on: 2025-03-01T10:00:00Z, or an age before the capture such as 30m
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Only log lines up to this time or age
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
    /// Name each file once, above its hits, and cut long lines [default on a terminal]
    #[arg(long)]
    #[serde(skip)]
    pub heading: bool,
    /// Whether to say how many lines match only where they are masked. Whoever cannot lift the mask must not learn that.
    #[arg(skip)]
    #[serde(skip)]
    pub counts_masked: bool,
}

/// Returns whether anything matched.
pub fn run(bundle: &Bundle<'_>, query: &Query, printer: &mut Printer<'_>) -> Result<bool, Error> {
    let source = if query.fixed_strings { regex::escape(&query.pattern) } else { query.pattern.clone() };
    let pattern = RegexBuilder::new(&source).case_insensitive(query.ignore_case).multi_line(true).crlf(true).build();
    let pattern = pattern.map_err(|error| Error::new(format!("{error}\nTo search for the text as it is, add -F.")))?;
    let window = window(bundle, query.since.as_deref(), query.until.as_deref())?;
    let scope = Scope::of(bundle, query)?;
    let wanted = scope.clone();
    let reads_all = scope.is_open() && window.is_open();
    let is_wanted = move |_: &str, origin: &Origin| {
        let is_log = matches!(origin.role, Role::Log(_)) || is_mixed(origin);
        (is_log || (window.is_open() && wanted.pod.is_none())) && wanted.may_hold(origin)
    };
    let reading = if reads_all { bundle.reading.clone() } else { bundle.full_walk(is_wanted) };
    let redacts = printer.redacts();
    let search = |searcher: &mut Searcher, member: Member<'_>| {
        if reads_all {
            bundle.note_file(&member);
        }
        searcher.file(member, &pattern, window, query.context.into(), redacts)
    };
    let (mut searchers, tally) = source::visit(bundle.inputs, &reading, &search)?;
    if let Some(failure) = searchers.iter_mut().find_map(|searcher| searcher.failure.take()) {
        return Err(failure);
    }
    let undated = searchers.iter().map(|searcher| searcher.undated).sum();
    let mut masked = searchers.iter().map(|searcher| searcher.masked).sum();
    let mut found: Vec<_> = searchers.into_iter().flat_map(|searcher| searcher.found).collect();
    found.sort_by(|left, right| left.file.cmp(&right.file));

    let world = surroundings(bundle, &found, &scope)?;
    printer.masker.learn(&world);
    let sections = Sections::of(&world);
    let has_hits = print(&found, &sections, &scope, &pattern, query, &mut masked, printer);
    if masked > 0 && query.counts_masked {
        printer.note(format!("Left out: {} within masked text. --no-redact shows it.", count(masked, "hit")));
    }
    note_undated(printer, undated);
    printer.source_gaps(tally.gaps.iter());
    if !has_hits {
        printer.note(format!("No line matches, in {}.", count(tally.files_read, "file")));
    }
    Ok(has_hits)
}

/// Whose the lines in a paste or a dump are, and the pods whose logs have hits: those may repeat a pod's secrets.
fn surroundings(bundle: &Bundle<'_>, found: &[Hits], scope: &Scope) -> Result<World, Error> {
    // Unless lines must be told apart, a plain log's name says enough, and a bundle's other files hold no logs.
    let needs_sections = |origin: &Origin| {
        let is_paste = origin.layout.is_none() && origin.pod.is_none();
        is_mixed(origin) && (!scope.is_open() || is_paste || origin.namespace.is_some() || origin.role != Role::Unknown)
    };
    let mixed: BTreeSet<_> =
        found.iter().filter(|hits| needs_sections(&hits.origin)).map(|hits| hits.file.clone()).collect();
    let pod_logs = found.iter().map(|hits| &hits.origin).filter(|origin| origin.pod.is_some());
    let homes: BTreeSet<_> = pod_logs.map(|origin| origin.namespace.clone()).collect();
    if mixed.is_empty() && homes.is_empty() {
        return Ok(World::default());
    }
    let listed = bundle.namespaces_with_a_list_of("Pod");
    let wants = move |path: &str, origin: &Origin| {
        let is_of_pods =
            origin.kind == Some("Pod") && (origin.role == Role::Listing || !listed.contains(&origin.namespace));
        let is_beside_logs =
            homes.contains(&None) && origin.layout.is_none() && origin.pod.is_none() && is_mixed(origin);
        mixed.contains(path)
            || is_beside_logs
            || (is_of_pods && (origin.namespace.is_none() || homes.contains(&origin.namespace)))
    };
    Ok(bundle.extract(wants)?.world)
}
