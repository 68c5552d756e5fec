//! Flags the entry at which each incident began.

use rustc_hash::FxHashMap;

use super::{Focus, Happening, place};
use crate::Incident;
use crate::cite::Quote;
use crate::diagnose::moments;
use crate::inquiry::involved;
use crate::model::{Key, World};
use crate::time::When;
use crate::wire::Entry;

#[derive(Default)]
pub struct Onsets {
    /// The cause that began at each of these happenings.
    pub causes: FxHashMap<usize, String>,
    /// Those that no happening shows.
    pub own: Vec<(Entry, When)>,
}

/// `quotes` are those of every repeat, each with the index of its happening.
pub fn find(
    world: &World,
    incidents: &[Incident],
    happenings: &[Happening<'_>],
    quotes: Vec<(&Quote, usize)>,
    focus: &Focus,
) -> Onsets {
    let (index, moments, mut onsets) = (Index::new(happenings, quotes), moments(world), Onsets::default());
    for incident in incidents {
        let is_free = |at: &usize| !onsets.causes.contains_key(at);
        let cited = || index.cited_by(incident).filter(is_free);
        let found = match &incident.onset {
            Some(onset) => {
                let warnings = involved(incident).flat_map(|key| index.warnings_of(&key)).filter(is_free);
                cited().chain(warnings).find(|&at| moments.of(happenings[at].first).as_ref() == Some(onset))
            }
            None => cited().filter(|&at| happenings[at].warning).min_by_key(|&at| place(world, happenings[at].first)),
        };
        match found {
            Some(at) => _ = onsets.causes.insert(at, incident.cause.clone()),
            None if focus.has_any(world, involved(incident).take(1)) => onsets.own.extend(own_entry(world, incident)),
            None => {}
        }
    }
    onsets
}

fn own_entry(world: &World, incident: &Incident) -> Option<(Entry, When)> {
    let onset = incident.onset.as_ref()?;
    let subject = involved(incident).next();
    let entry = Entry {
        first: Some(onset.clone()),
        last: Some(onset.clone()),
        count: 1,
        source: "incident".into(),
        warning: true,
        object: incident.object.as_ref().or(incident.affected.first()).cloned(),
        workload: None,
        node: subject.and_then(|subject| world.node_of(&subject)).map(Into::into),
        reason: "FirstSeen".into(),
        text: incident.summary.clone(),
        evidence: incident.evidence.first()?.clone(),
        onset_of: Some(incident.cause.clone()),
    };
    Some((entry, onset.when())).filter(|(_, when)| *when != When::Unknown)
}

struct Index<'f> {
    by_file: FxHashMap<&'f str, Vec<(&'f Quote, usize)>>,
    warnings: FxHashMap<&'f Key, Vec<usize>>,
}

impl<'f> Index<'f> {
    fn new(happenings: &'f [Happening<'_>], quotes: Vec<(&'f Quote, usize)>) -> Self {
        let mut index = Self { by_file: FxHashMap::default(), warnings: FxHashMap::default() };
        quotes.into_iter().for_each(|(quote, at)| index.by_file.entry(&quote.file).or_default().push((quote, at)));
        for (at, happening) in happenings.iter().enumerate() {
            if happening.warning {
                index.warnings.entry(&happening.subject).or_default().push(at);
            }
        }
        index.by_file.values_mut().for_each(|quotes| quotes.sort_by_key(|(quote, at)| (quote.line, quote.column, *at)));
        index
    }

    fn cited_by(&self, incident: &Incident) -> impl Iterator<Item = usize> {
        incident.evidence.iter().filter_map(|evidence| {
            let quotes = self.by_file.get(evidence.file.as_str())?;
            let begun =
                quotes.partition_point(|(quote, _)| (quote.line, quote.column) <= (evidence.line, evidence.column));
            let (quote, at) = quotes[..begun].last()?;
            (quote.end_line() >= evidence.line).then_some(*at)
        })
    }

    fn warnings_of(&self, subject: &Key) -> Vec<usize> {
        self.warnings.get(subject).cloned().unwrap_or_default()
    }
}
