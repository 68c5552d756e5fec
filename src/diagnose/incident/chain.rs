//! The links from an incident's cause to its harm, and the objects that suffer.

use rustc_hash::FxHashSet;

use super::{Describer, MOST_REPEATS_SHOWN};
use crate::ObjectName;
use crate::checks::Step;
use crate::diagnose::{evidence, extent, object_name};
use crate::judge::Judged;
use crate::model::Key;
use crate::signals::Source;
use crate::wire::{Basis, Evidence, Link};

const MOST_SYMPTOMS_SHOWN: usize = 4;
const MOST_HARM_SHOWN: usize = 2;
const MOST_AFFECTED: usize = 500;
const MOST_AFFECTED_WHEN_OVER: usize = 50;

impl<'t, 'j, 'w> Describer<'t, 'j, 'w> {
    /// A wide incident shows each cause once, and leaves its harm to the count in its notes.
    pub(super) fn chain(self, is_wide: bool) -> (Vec<Link>, Vec<Evidence>) {
        let mut told = FxHashSet::default();
        let is_new = |judged: &&'t Judged<'j, 'w>| {
            let source = judged.signal.filter(|_| !is_wide).map(|signal| std::mem::discriminant(&signal.source));
            told.insert((source, judged.hypothesis.stage, judged.hypothesis.values.get("name")))
        };
        // Beside a program's own output, the same words in loose text are someone's retelling.
        let is_loose = |judged: &Judged<'_, '_>| {
            judged
                .signal
                .is_some_and(|signal| matches!(signal.source, Source::Loose(message) if !message.is_command_error))
        };
        let own = self
            .own()
            .filter(|judged| !is_loose(judged) || is_loose(self.root()))
            .filter(is_new)
            .take(1 + MOST_REPEATS_SHOWN)
            .flat_map(|judged| judged.hypothesis.steps.clone());
        let mut causes = FxHashSet::default();
        let symptoms = self
            .symptoms()
            .filter(|judged| {
                causes.insert((
                    judged.hypothesis.cause,
                    judged.family.as_ref().is_some_and(|key| key.kind == "ClusterVersion"),
                ))
            })
            .take(MOST_SYMPTOMS_SHOWN + usize::from(is_wide));
        let symptoms = symptoms.flat_map(|judged| {
            if is_wide {
                extent::in_brief(&judged.hypothesis).into_iter().collect()
            } else {
                judged.hypothesis.steps.clone()
            }
        });
        let (harmed, mut kinds) = (&self.draft.harm, FxHashSet::default());
        let harm =
            harmed.iter().filter(|(object, _)| object.key.kind != "ReplicaSet" && (!is_wide || object.pod().is_some()));
        let harm =
            harm.filter(|(object, _)| kinds.insert(&object.key.kind)).take(MOST_HARM_SHOWN).map(|(object, harm)| {
                let others = harmed.iter().filter(|(other, _)| other.key.kind == object.key.kind).count() - 1;
                let more = if others > 0 { format!("; {others} more like it") } else { String::new() };
                Step::seen(format!("{} {}{more}", object.key, harm.text), &harm.quote)
            });
        let (mut links, mut cited) = (Vec::<Link>::new(), Vec::<Evidence>::new());
        for Step { text, quote } in own.chain(symptoms).chain(harm) {
            let found = quote.as_ref().and_then(evidence);
            let is_repeat = found.as_ref().is_some_and(|found| {
                cited.iter().any(|each| {
                    each.file == found.file
                        && each.line == found.line
                        && (each.column == found.column || found.text.contains(&each.text))
                })
            });
            if !is_repeat && links.iter().all(|link| link.text != text) {
                let basis = if found.is_some() { Basis::Seen } else { Basis::Inferred };
                links.push(Link { basis, text, evidence: found.is_some().then_some(cited.len()) });
                cited.extend(found);
            }
        }
        (links, cited)
    }

    pub(super) fn affected(self, object: Option<&Key>) -> Vec<ObjectName> {
        let most = if self.root().is_live() { MOST_AFFECTED } else { MOST_AFFECTED_WHEN_OVER };
        let (mut seen, sufferers) = (FxHashSet::from_iter(object.cloned()), self.draft.sufferers(self.all));
        let blamed_too = self.own().skip(1).filter_map(|judged| judged.blamed.clone());
        let operators = sufferers.clone().filter(|key| key.kind == "ClusterOperator");
        let with_workloads = operators.chain(sufferers).flat_map(|key| [key.clone(), self.world.workload_of(key)]);
        let keys: Vec<_> = blamed_too.chain(with_workloads).filter(|key| seen.insert(key.clone())).take(most).collect();
        // One line may give an object's namespace where another does not.
        let is_told_in_full =
            |key: &Key| key.is_unplaced() && keys.iter().any(|other| other != key && other.may_be(key));
        keys.iter().filter(|key| !is_told_in_full(key)).map(object_name).collect()
    }
}
