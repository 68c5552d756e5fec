//! The questions that follow a diagnosis: what happened when, one object's story, and what differs between two captures.

mod diff;
mod state;
mod target;
mod template;
mod timeline;
mod who;
mod why;

use crate::cite::Quote;
use crate::diagnose::evidence;
use crate::model::{Key, World};
use crate::options::Options;
use crate::{Evidence, Incident, ObjectName, Report};
pub use diff::diff;
pub use target::Target;
pub use timeline::{Entries, Focus};
pub use why::why;

/// Of a timeline that is shown in part, so many are worded for the page or the text to choose from.
pub const MOST_ENTRIES: usize = 20_000;

/// Adds who and what changed something before each incident and how it ended, and the timeline if it is wanted.
pub fn annotate(world: &World, options: &Options, report: &mut Report) {
    for incident in &mut report.incidents {
        incident.changed_before = timeline::changed_before(world, incident);
        who::add_first_link(world, incident);
        timeline::add_recovery(world, incident);
    }
    if options.with_timeline {
        let entries = Entries::new(world, &report.incidents, &Focus::of(options));
        report.timeline = entries.most_telling(MOST_ENTRIES);
        report.timeline_left_out = entries.len() - report.timeline.len();
    }
}

fn key_of(name: &ObjectName) -> Key {
    Key::new(&name.kind, name.namespace.as_deref().unwrap_or_default(), &name.name)
}

/// What an incident blames, then what suffers from it.
fn involved(incident: &Incident) -> impl Iterator<Item = Key> + Clone {
    incident.object.iter().chain(&incident.affected).map(key_of)
}

/// Unlike a proof, a pointer may rest on a word or a number.
fn cite(quote: &Quote) -> Evidence {
    evidence(quote).unwrap_or_else(|| Evidence {
        file: quote.file.to_string(),
        line: quote.line,
        column: quote.column,
        end_line: None,
        text: quote.plain(),
    })
}
