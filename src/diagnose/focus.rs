//! `--ignore`, `--namespace`, `--since` and `--until`.

use crate::judge::{IncidentDraft, Judged, Judgement};
use crate::model::{Key, World};
use crate::options::Options;
use crate::time::When;
use crate::wire::{Ignored, Report};

pub fn apply(
    world: &World,
    options: &Options,
    Judgement { all, incidents }: &mut Judgement<'_, '_>,
    report: &mut Report,
) {
    for pattern in &options.ignored_causes {
        let count = incidents
            .extract_if(.., |draft| all[draft.own[0]].rule.is_some_and(|rule| rule.is_named_by(pattern)))
            .count();
        report.ignored.extend((count > 0).then(|| Ignored { cause: pattern.clone(), incidents: count as u32 }));
    }
    let is_out = |draft: &mut IncidentDraft<'_>| {
        !has_namespace(options, draft.sufferers(all).chain(&all[draft.own[0]].blamed))
            || !draft.members().any(|at| overlaps(world, options, &all[at]))
    };
    report.coverage.out_of_focus = incidents.extract_if(.., is_out).count() as u32;
    if options.since.is_some() || options.until.is_some() {
        // Whoever names a window asks what happened then, and not what is merely still going on.
        let began_within =
            |at: usize| is_within(world, options, all[at].hypothesis.seen.first.or(all[at].hypothesis.seen.last));
        incidents.sort_by_key(|draft| !draft.members().any(began_within));
    }
}

/// What names no namespace may concern any, so it stays.
pub fn has_namespace<'k>(options: &Options, keys: impl Iterator<Item = &'k Key> + Clone) -> bool {
    let namespace = |key: &'k Key| if key.kind == "Namespace" { key.name.as_str() } else { key.namespace.as_str() };
    let mut named = keys.map(namespace).filter(|namespace| !namespace.is_empty()).peekable();
    options.namespaces.is_empty()
        || named.peek().is_none()
        || named.any(|namespace| options.namespaces.iter().any(|wanted| wanted == namespace))
}

fn overlaps(world: &World, options: &Options, judged: &Judged<'_, '_>) -> bool {
    let seen = judged.hypothesis.seen;
    let began_after = options.until.is_some_and(|until| world.precedes(until, seen.first.or(seen.last)));
    let ended_before = !judged.is_live() && options.since.is_some_and(|since| world.precedes(seen.last, since));
    !began_after && !ended_before
}

fn is_within(world: &World, options: &Options, when: When) -> bool {
    when.is_known()
        && !options.since.is_some_and(|since| world.precedes(when, since))
        && !options.until.is_some_and(|until| world.precedes(until, when))
}
