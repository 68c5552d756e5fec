//! The part of the timeline that was asked for.

use rustc_hash::FxHashSet;

use super::Happening;
use crate::diagnose::moments;
use crate::model::{Key, Name, World};
use crate::options::Options;
use crate::time::{When, Window};

#[derive(Debug, Clone, Default)]
pub struct Focus {
    pub since: Option<When>,
    pub until: Option<When>,
    /// The same two, for clocks of no known zone.
    pub window: Window,
    pub namespaces: Vec<String>,
    pub node: Option<Name>,
    /// With all that it owns.
    pub object: Option<Key>,
}

impl Focus {
    pub fn of(options: &Options) -> Self {
        Self { since: options.since, until: options.until, namespaces: options.namespaces.clone(), ..Self::default() }
    }

    /// Ages count from the capture, or where there is nothing but logs, from their last line.
    pub fn in_world(&self, world: &World) -> Self {
        let clocks = world.logs.iter().filter_map(|log| match log.ended {
            When::Clock { seconds, has_year } => Some((has_year, seconds)),
            _ => None,
        });
        let last_line = || Some(clocks.max().filter(|_| world.events.is_empty() && world.objects.is_empty())?.1);
        let now = world.captured.map(|captured| captured.at).or_else(last_line);
        Self { window: Window::between(self.since, self.until, now), ..self.clone() }
    }

    pub(super) fn keep_subjects(&self, world: &World, happenings: &mut Vec<Happening<'_>>) {
        // What befalls a node concerns the namespaces that run pods on it.
        let pods = self.namespaces.iter().flat_map(|namespace| world.all_in("Pod", namespace));
        let hosts: FxHashSet<_> = pods.filter_map(|pod| world.node_of(&pod.key)).collect();
        happenings.retain(|each| {
            let is_host = each.subject.kind == "Node" && hosts.contains(&each.subject.name);
            (is_host || self.has_namespace(&each.subject))
                && self.has_object(world, &each.subject)
                && self.has_node(|| each.node(world))
        });
    }

    pub(super) fn has_any(&self, world: &World, mut keys: impl Iterator<Item = Key>) -> bool {
        (self.object.is_none() && self.node.is_none())
            || keys.any(|key| self.has_object(world, &key) && self.has_node(|| world.node_of(&key)))
    }

    /// An unknown namespace may be any.
    fn has_namespace(&self, subject: &Key) -> bool {
        let namespace = if subject.kind == "Namespace" { &subject.name } else { &subject.namespace };
        self.namespaces.is_empty() || subject.is_unplaced() || self.namespaces.iter().any(|wanted| wanted == namespace)
    }

    fn has_object(&self, world: &World, subject: &Key) -> bool {
        self.object.as_ref().is_none_or(|object| {
            subject.shares_namespace(object) && world.lineage(subject).any(|key| key.may_be(object))
        })
    }

    fn has_node(&self, node: impl FnOnce() -> Option<Name>) -> bool {
        // A journal gives the short host name.
        let is_short_for = |short: &str, long: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('.'));
        self.node.as_ref().is_none_or(|wanted| {
            node().is_some_and(|node| node == *wanted || is_short_for(&node, wanted) || is_short_for(wanted, &node))
        })
    }

    /// Whether a time can be compared with the window.
    pub(super) fn can_place(&self, world: &World, when: When) -> bool {
        if matches!(when, When::Clock { .. }) && !self.window.is_open() {
            return self.window.holds(when).is_some();
        }
        let is_placed = matches!(when, When::At(_) | When::Ago { .. });
        let mut bounds = self.since.iter().chain(&self.until);
        bounds.all(|&bound| is_placed && (world.captured.is_some() || bound.until(when).is_some()))
    }

    pub(super) fn overlaps(&self, world: &World, first: When, last: When) -> bool {
        if let (When::Clock { .. }, Some(overlaps)) = (first, self.window.overlaps(first, last)) {
            return overlaps;
        }
        !self.since.is_some_and(|since| world.precedes(last, since))
            && !self.until.is_some_and(|until| world.precedes(until, first))
    }

    /// Whether it may have happened in the window. Of a repeated event only the two ends are known, so where one alone
    /// lies inside, that one is told.
    pub(super) fn narrow(&self, world: &World, happening: &mut Happening<'_>) -> bool {
        let Happening { first, last, count, .. } = *happening;
        let (when, end, other) = match [first, last].map(|when| self.overlaps(world, when, when)) {
            [true, true] => return true,
            [false, false] => return count > 2 && self.overlaps(world, first, last),
            [true, false] => (first, format!("first of {count}, until"), last),
            [false, true] => (last, format!("last of {count}, since"), first),
        };
        let other = moments(world).of(other).map(|moment| moment.shown).unwrap_or_default();
        happening.text = format!("(the {end} {other}) {}", happening.text).into();
        (happening.first, happening.last, happening.count) = (when, when, 1);
        true
    }
}
