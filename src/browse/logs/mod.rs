//! `logs`: what a pod, a workload's pods or a node wrote.

mod choose;
mod errors;
mod parts;
mod print;
mod summary;
mod target;

use schemars::JsonSchema;
use serde::Deserialize;

use super::window::window;
use super::{Bundle, Printer};
use crate::Error;
use crate::time::Window;
pub use summary::summarize;
use target::{Target, Writers};

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// A pod's name, or deploy/NAME, sts/NAME, ds/NAME, job/NAME, svc/NAME or node/NAME
    #[arg(value_name = "POD|KIND/NAME", required_unless_present_any = ["selector", "summary"])]
    #[serde(alias = "target")]
    pub pod: Option<String>,
    /// Only this namespace [default: all of them]
    #[arg(short, long, value_name = "NAME")]
    pub namespace: Option<String>,
    /// The pods with these labels: app=web
    #[arg(short = 'l', long, value_name = "LABELS", conflicts_with = "pod")]
    pub selector: Option<String>,
    /// This container [default: the pod's default one]
    #[arg(short, long, value_name = "NAME")]
    pub container: Option<String>,
    /// Every container of the pod
    #[arg(long, conflicts_with = "container")]
    #[serde(default)]
    pub all_containers: bool,
    /// Of a node, only this systemd unit: kubelet
    #[arg(short, long, value_name = "NAME")]
    pub unit: Option<String>,
    /// The run before the last restart
    #[arg(short, long)]
    #[serde(default)]
    pub previous: bool,
    /// Only lines from this time on: 2025-03-01T10:00:00Z, or an age before the capture such as 30m
    #[arg(long, alias = "since-time", value_name = "TIME")]
    pub since: Option<String>,
    /// Only lines up to this time or age
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
    /// Only the last N lines of each log; with summary, N rows [default: every line; 40 rows]; -1 for all
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub tail: Option<i64>,
    /// Count the errors by template and writer, and mark those that began with an incident or that only a failing
    /// replica has. With no pod, of the whole input
    #[arg(long, conflicts_with = "previous")]
    #[serde(default)]
    pub summary: bool,
    /// Say in which file each line stands, and number the lines
    #[arg(long)]
    #[serde(skip)]
    pub cite: bool,
}

impl Query {
    fn window(&self, bundle: &Bundle<'_>) -> Result<Window, Error> {
        window(bundle, self.since.as_deref(), self.until.as_deref())
    }
}

pub fn run(bundle: &Bundle<'_>, query: &Query, printer: &mut Printer<'_>) -> Result<(), Error> {
    let target =
        Target::of(query)?.ok_or_else(|| Error::new("name a pod, a workload or a node, or give a selector"))?;
    let window = query.window(bundle)?;
    let world = target.read_objects(bundle, query)?;
    printer.masker.learn(&world);
    let writers = Writers::of(&target, query, &world);
    let parts = parts::read(bundle, &world, &writers, printer)?;
    let logs = match &target {
        Target::Node(_) => choose::of_node(parts),
        _ => choose::of_pods(parts, &world, &target, query, printer)?,
    };
    let has_lines = print::logs(&logs, &writers, window, query, printer);
    if logs.is_empty() || (!has_lines && window.is_open() && query.tail != Some(0) && matches!(target, Target::Node(_)))
    {
        return Err(target.no_log(&world, query));
    }
    if !has_lines && query.tail != Some(0) {
        printer.note(if window.is_open() { "The log is empty." } else { "The log has no line in that time." }.into());
    }
    Ok(())
}
