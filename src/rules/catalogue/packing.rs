//! The rules as the binary holds them. The build script includes this file too.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::format::{Rule, RuleSet};
use crate::model::Stage;
use crate::rules::packed::Packed;

/// The rules, and what must be known of all before any is unpacked.
#[derive(Serialize, Deserialize)]
pub struct PackedRules<'a> {
    #[serde(borrow)]
    pub rules: Packed<'a, Rule>,
    pub causes: Vec<String>,
    pub with_conditions: Vec<usize>,
    /// Those that refine no other. The causes with most wordings are the ones most often met, and come first.
    pub by_stage: BTreeMap<Stage, Vec<usize>>,
    pub phrases: BTreeMap<String, Vec<String>>,
}

impl PackedRules<'_> {
    /// The set is settled.
    pub fn new(RuleSet { rules, phrases }: &RuleSet) -> Self {
        let mut widest: Vec<_> = (0..rules.len()).filter(|&index| rules[index].refines.is_none()).collect();
        widest
            .sort_by_key(|&index| Reverse(rules[index].message.iter().map(|each| each.templates.len()).sum::<usize>()));
        let mut by_stage = BTreeMap::<_, Vec<_>>::new();
        widest.into_iter().for_each(|index| by_stage.entry(rules[index].stage).or_default().push(index));
        Self {
            rules: Packed::new(rules),
            causes: rules.iter().map(|rule| rule.cause.clone()).collect(),
            with_conditions: (0..rules.len()).filter(|&index| !rules[index].object.is_empty()).collect(),
            by_stage,
            phrases: phrases.clone(),
        }
    }
}

impl RuleSet {
    /// Sorts the rules by id, and completes each from the one that it refines.
    pub fn settle(&mut self) {
        self.rules.sort_by(|left, right| left.cause.cmp(&right.cause));
        for index in 0..self.rules.len() {
            let place_of = |id: &String| self.rules.binary_search_by_key(&id, |rule| &rule.cause).ok();
            let wider = self.rules[index].refines.as_ref().and_then(place_of);
            if let Some(Ok([rule, wider])) = wider.map(|wider| self.rules.get_disjoint_mut([index, wider])) {
                rule.inherit(wider);
            }
        }
    }
}

impl Rule {
    /// Takes each trait that it leaves out from the cause that it refines.
    fn inherit(&mut self, wider: &Self) {
        fn or_clone<T: Clone>(own: &mut Vec<T>, wider: &[T]) {
            if own.is_empty() {
                own.extend_from_slice(wider);
            }
        }
        if self.stage == Stage::default() {
            self.stage = wider.stage;
        }
        self.class = self.class.or(wider.class);
        self.breaks = self.breaks.or(wider.breaks);
        self.retry_seconds = self.retry_seconds.or(wider.retry_seconds);
        self.probe = self.probe.take().or_else(|| wider.probe.clone());
        self.condition = self.condition.take().or_else(|| wider.condition.clone());
        or_clone(&mut self.blames, &wider.blames);
        or_clone(&mut self.explains, &wider.explains);
        or_clone(&mut self.ended_by, &wider.ended_by);
        or_clone(&mut self.outlived_by, &wider.outlived_by);
    }
}
