//! `rules`: list, show and test the catalogue.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use tabled::builder::Builder;
use tabled::settings::Style;

use super::options::with_rules;
use super::output::print;
use crate::Error;
use crate::report::escape;
use crate::rules::catalogue::{describe_rule, reference_page, test_folder};
use crate::rules::{Catalogue, Rule};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Add the rule files in this folder; may be repeated
    #[arg(long = "rules", value_name = "DIR", global = true)]
    rule_folders: Vec<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List every cause
    List {
        /// markdown gives the reference page
        #[arg(short, long, default_value = "text")]
        format: Format,
    },
    /// Show one cause, with its wordings and examples
    Show {
        /// A cause id, such as image.not-found
        id: String,
    },
    /// Run the examples of the rule files in a folder; exits 1 if one fails
    Test {
        /// A folder of rule files, or one file
        dir: PathBuf,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let analyzer = with_rules(&args.rule_folders)?;
    let catalogue = &analyzer.catalogue;
    let (text, passed) = match args.action {
        Action::List { format: Format::Text } => (table(catalogue), true),
        Action::List { format: Format::Json } => {
            (format!("{:#}\n", catalogue.rules().map(as_json).collect::<serde_json::Value>()), true)
        }
        Action::List { format: Format::Markdown } => (reference_page(catalogue), true),
        Action::Show { id } => (describe_rule(catalogue, catalogue.require(&id)?), true),
        Action::Test { dir } => {
            let outcome = test_folder(&dir)?;
            let failures: String = outcome.failures.iter().map(|failure| format!("{failure}\n")).collect();
            let counts =
                format!("{} rules, {} examples, {} failed", outcome.rules, outcome.examples, outcome.failures.len());
            (format!("{failures}{counts}\n"), outcome.failures.is_empty())
        }
    };
    print(&format!("{}\n", escape::lines(text.trim_end())))?;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn table(catalogue: &Catalogue) -> String {
    let mut table = Builder::new();
    table.push_record(["CAUSE", "MEANS"]);
    for rule in catalogue.rules() {
        table.push_record([&rule.cause, &rule.title]);
    }
    table.build().with(Style::blank()).to_string().lines().map(|line| format!("{}\n", line.trim())).collect()
}

fn as_json(rule: &Rule) -> serde_json::Value {
    json!({
        "id": rule.cause,
        "cause": rule.cause,
        "refines": rule.refines,
        "title": rule.title,
        "explanation": rule.explanation.trim(),
        "fix": rule.fix.last(),
        "fallback": rule.fallback,
        "file": Some(rule.file.to_string_lossy()).filter(|file| !file.is_empty()),
    })
}
