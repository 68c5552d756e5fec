//! `--fail-on`: whether a report fails, passes, or rests on too little to pass.

use std::process::ExitCode;

use crate::model::{Health, Object, World};
use crate::parse::item::Form;
use crate::wire::Outcome;
use crate::{Confidence, Error, Input, Report};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Threshold {
    Confirmed,
    Likely,
    Possible,
}

impl Threshold {
    fn is_met(self, report: &Report) -> bool {
        let least = match self {
            Self::Confirmed => Confidence::Confirmed,
            Self::Likely => Confidence::Likely,
            Self::Possible => Confidence::Possible,
        };
        // Harm is no less real for its cause being unknown, or only guessed at.
        let has_harm = !report.unexplained.is_empty()
            || report
                .incidents
                .iter()
                .any(|incident| incident.status == crate::Status::Ongoing && !incident.affected.is_empty());
        report.incidents.iter().any(|incident| incident.is_live() && incident.confidence >= least)
            || has_harm && least < Confidence::Confirmed
    }

    pub fn judge(
        self,
        report: &Report,
        world: &World,
        inputs: &[Input],
        namespaces: &[String],
    ) -> Result<ExitCode, Error> {
        if self.is_met(report) {
            return Ok(ExitCode::FAILURE);
        }
        let lacking = || {
            let namespace = namespaces.iter().find(|namespace| !may_show(world, namespace))?;
            Some(format!("it holds nothing of namespace {namespace}"))
        };
        match unread(report, inputs).or_else(lacking).or_else(|| without_status(world)) {
            Some(reason) => Err(Error::new(format!("the input cannot pass --fail-on, because {reason}."))),
            None => Ok(ExitCode::SUCCESS),
        }
    }
}

fn unread(report: &Report, inputs: &[Input]) -> Option<String> {
    let coverage = &report.coverage;
    let is_input =
        |file: &str| inputs.iter().any(|input| matches!(input, Input::Path(path) if path.as_os_str() == file));
    let gap = coverage.files.iter().find(|note| match note.outcome {
        Outcome::Cut => true,
        // Every bundle holds files that are of no use here.
        Outcome::Skipped => report.cluster.layouts.is_empty() || is_input(&note.file),
        Outcome::NotUnderstood => is_input(&note.file) || note.file == "-" || note.is_cut(),
        Outcome::Needless => false,
    });
    match gap {
        None if coverage.bytes_read == 0 => Some("it is empty".into()),
        _ if coverage.understood.is_empty() && coverage.bytes_read > 0 => Some("nothing in it was recognised".into()),
        Some(note) => Some(format!("{} was {} ({})", note.file, note.outcome, note.reason)),
        None => None,
    }
}

/// Text that ends at the end of a line shows no other sign of a cut.
fn without_status(world: &World) -> Option<String> {
    let is_silent = |pod: &&Object| {
        pod.form != Form::Table
            && (pod.phase.is_none() || pod.form == Form::Describe && pod.has_events.is_none())
            && matches!(pod.health, Health::Unknown)
            && !world.is_in_bundle(&pod.quote)
    };
    Some(format!("it is cut short before the status of {}", world.all("Pod").find(is_silent)?.key))
}

/// An input that names no namespace at all may be of any.
fn may_show(world: &World, namespace: &str) -> bool {
    let objects = world.objects.iter().map(|object| &object.key);
    let keys = objects
        .chain(world.events.iter().map(|event| &event.subject))
        .chain(world.logs.iter().map(|log| &log.writer.pod));
    let mut namespaced = keys.filter(|key| !key.is_cluster_wide()).peekable();
    let is_any = namespaced.peek().is_some();
    let mut named = namespaced.map(|key| &key.namespace).filter(|name| !name.is_empty()).peekable();
    is_any && named.peek().is_none() || named.any(|name| name == namespace)
}
