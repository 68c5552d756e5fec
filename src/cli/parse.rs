//! `parse`: what was understood, as JSON.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::options::{InputArgs, MaskArgs, ReadingArgs};
use super::output::{Outlet, write_items};
use crate::Error;
use crate::ingest::{self, SECRET_DATA, SORTS, Spool};
use crate::report::mask::Masker;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// Write the JSON to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    mask: MaskArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let inputs = args.inputs.inputs();
    let outlet = Outlet::new(args.output.as_deref(), &inputs, &args.mask)?;
    let understood = ingest::understood(&inputs, &args.reading.reading())?;
    outlet.mask_and_stream(|masker, out| write_masked(&understood, masker, out))?;
    Ok(ExitCode::SUCCESS)
}

fn write_masked(understood: &Spool, masker: &mut Masker, out: &mut dyn Write) -> io::Result<()> {
    // What is recognised late in the input is to be hidden early in it too.
    if masker.is_on() {
        for batch in SORTS.into_iter().chain([SECRET_DATA]).flat_map(|sort| understood.batches(sort)) {
            masker.value(&mut batch?);
        }
    }
    write!(out, "{{\n  \"schema_version\": 1")?;
    for sort in SORTS {
        write!(out, ",\n  \"{sort}\": [")?;
        let masked = |batch: io::Result<_>| {
            let mut batch = batch?;
            masker.value(&mut batch);
            Ok(batch)
        };
        write_items(understood.batches(sort).map(masked), out)?;
        write!(out, "]")?;
    }
    writeln!(out, "\n}}")
}
