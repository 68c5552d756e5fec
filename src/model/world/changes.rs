//! Joins the recorded changes to the objects that they were made to.

use super::World;
use crate::model::{Action, Change, Key};

/// A request is received, and its object stamped, within this many seconds.
const SAME_WRITE_SECONDS: u64 = 2;

impl World {
    /// Oldest first.
    pub fn changes_of(&self, subject: &Key) -> &[Change] {
        let start = self.changes.partition_point(|change| change.subject < *subject);
        &self.changes[start..self.changes.partition_point(|change| change.subject <= *subject)]
    }

    pub(super) fn take_changes(&mut self, mut changes: Vec<Change>) {
        for change in &mut changes {
            // The audit log has a custom kind only as a plural in lower case.
            let Key { namespace, kind, name } = &change.subject;
            let is_it = |key: &&Key| key.kind.eq_ignore_ascii_case(kind) && key.namespace == *namespace;
            let known = self.named(name).map(|object| &object.key).find(is_it).cloned();
            change.subject = known.unwrap_or_else(|| self.resolve(&change.subject));
        }
        changes.sort();
        // An object may be saved twice, and a request logged by two servers.
        changes.dedup_by(|later, earlier| Change { quote: earlier.quote.clone(), ..later.clone() } == *earlier);
        let settled = changes.chunk_by(|left, right| left.subject == right.subject).flat_map(|same| self.settled(same));
        self.changes = settled.collect();
    }

    /// One object's changes, held against its state.
    fn settled(&self, changes: &[Change]) -> Vec<Change> {
        let object = self.find(&changes[0].subject);
        let (audited, managed): (Vec<_>, Vec<_>) = changes.iter().partition(|change| !change.user.is_empty());
        let is_audited =
            |change: &&Change| audited.iter().any(|other| other.at.abs_diff(change.at) <= SAME_WRITE_SECONDS);
        let mut kept: Vec<_> =
            managed.into_iter().filter(|change| !is_audited(change)).chain(audited.clone()).cloned().collect();
        kept.sort();
        for change in kept.iter_mut().filter(|change| change.is_removal()) {
            if object.is_some_and(|object| object.deleting.is_none() && object.created.is_before(change.when())) {
                change.action = Action::DeleteWithoutEffect;
            }
        }
        let is_of_cordons = |change: &&mut Change| {
            matches!(change.action, Action::Cordon | Action::Uncordon | Action::CordonOrUncordon)
        };
        if let Some((last, node)) = kept.iter_mut().rfind(is_of_cordons).zip(object.and_then(|object| object.node()))
            && last.action == Action::CordonOrUncordon
            && node.cordon.is_some()
        {
            last.action = Action::Cordon;
        }
        kept
    }
}
