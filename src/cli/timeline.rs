//! `timeline`: what happened, in one order.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::format;
use super::options::{AnalysisArgs, InputArgs, time_or_age};
use super::output::{Outlet, write_items};
use super::progress;
use crate::Error;
use crate::inquiry::{self, Entries, Focus, Target};
use crate::model::Key;
use crate::report::mask::{Masker, hide_folders};
use crate::report::{self, comment, text};
use crate::time::{self, When, Window};
use crate::wire::Timeline;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub inputs: InputArgs,
    /// Only what happened near this time or age
    #[arg(long, value_name = "TIME", value_parser = time_or_age, conflicts_with_all = ["since", "until"])]
    around: Option<When>,
    /// How near, on either side of --around
    #[arg(long, value_name = "SPAN", value_parser = span, default_value = "5m", requires = "around")]
    within: i64,
    /// Only this node and the pods on it
    #[arg(long, value_name = "NAME", value_parser = node)]
    node: Option<Target>,
    /// Only this object and what it owns
    #[arg(long, value_name = "KIND/NAME")]
    object: Option<Target>,
    /// The form of the timeline [default: by the extension of --output, or text]
    #[arg(short, long)]
    format: Option<Format>,
    /// Write the timeline to this file: .txt, .json, .csv or .md
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show every entry in text too, and cut no message short
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    analysis: AnalysisArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let format = format::choose(args.format, args.output.as_deref())?;
    let mut inputs = args.inputs.inputs();
    let outlet = Outlet::new(args.output.as_deref(), &inputs, &args.analysis.mask)?;
    let mut analyzer = args.analysis.analyzer()?;
    let mut focus = Focus::of(&analyzer.options);
    if let Some(around) = args.around {
        (focus.since, focus.until) = (Some(shifted(around, -args.within)), Some(shifted(around, args.within)));
    }
    // An age counts from the capture, which only a first reading tells.
    let window = if focus.since.iter().chain(&focus.until).any(|bound| bound.instant().is_none()) {
        inputs = crate::source::stdin::make_repeatable(inputs)?;
        focus.in_world(&progress::investigate(&analyzer, &inputs)?.0).window
    } else {
        Window::between(focus.since, focus.until, None)
    };
    analyzer.reading.counts_errors = Some(window);
    let (world, report) = progress::investigate(&analyzer, &inputs)?;

    let find =
        |target: Option<Target>| target.map(|target| target.find(&world, &analyzer.options.namespaces)).transpose();
    focus.node = find(args.node)?.map(|Key { name, .. }| name);
    focus.object = find(args.object)?;
    let entries = Entries::new(&world, &report.incidents, &focus);

    if let Format::Json | Format::Csv = format {
        let frame = entries.timeline(&report, 0);
        outlet.mask_and_stream(|masker, out| write_all(frame, &entries, format, masker.learn(&world), out))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut timeline = entries.timeline(&report, if args.all { usize::MAX } else { inquiry::MOST_ENTRIES });
    if matches!(format, Format::Markdown) {
        hide_folders(&mut timeline, &inputs);
    }
    let destination = outlet.mask(|masker| masker.learn(&world).all(&mut timeline))?;
    destination.write(&match format {
        Format::Markdown => comment::answers::timeline(&timeline, args.all),
        _ => text::timeline(&timeline, args.all, destination.screen()),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// JSON or CSV. `frame` has all but the entries.
fn write_all(
    mut frame: Timeline,
    entries: &Entries<'_>,
    format: Format,
    masker: &mut Masker,
    out: &mut dyn Write,
) -> io::Result<()> {
    const AT_A_TIME: usize = 2000;
    const OPENING: &str = "\n  \"entries\": [";
    // What is recognised late in the timeline is to be hidden early in it too.
    if masker.is_on() {
        for mut chunk in entries.chunks(AT_A_TIME) {
            masker.all(&mut (&mut frame.cluster.clone(), &mut chunk));
        }
    }
    masker.all(&mut frame);
    let mut chunks = entries.chunks(AT_A_TIME).map(|mut chunk| {
        masker.all(&mut chunk);
        chunk
    });
    if let Format::Csv = format {
        out.write_all(report::csv::timeline_heading().as_bytes())?;
        return chunks.try_for_each(|chunk| out.write_all(report::csv::timeline_rows(&chunk).as_bytes()));
    }
    let frame = report::json(&frame);
    let (before, after) = frame.split_once(OPENING).expect("a timeline has entries");
    write!(out, "{before}{OPENING}")?;
    write_items(chunks.map(Ok), out)?;
    out.write_all(after.as_bytes())
}

fn shifted(when: When, seconds: i64) -> When {
    match when {
        When::At(instant) => When::At(instant + seconds),
        When::Ago { min, step } => When::Ago { min: min - seconds, step },
        other => other,
    }
}

fn span(text: &str) -> Result<i64, &'static str> {
    match time::age(text.trim()) {
        Ok(("", When::Ago { min, .. })) => Ok(min),
        _ => Err("write a length of time such as 90s, 10m or 2h"),
    }
}

fn node(name: &str) -> Result<Target, &'static str> {
    format!("node/{}", name.trim_start_matches("node/")).parse().map_err(|_| "give the name of a node")
}
