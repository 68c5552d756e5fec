//! The causes that are known: the built-in rules and a team's own.

mod condition;
mod examples;
mod files;
mod fill;
mod format;
mod packing;
mod reference;
mod validate;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

pub use condition::{Conditions, MetCondition};
pub use examples::test_folder;
pub use fill::{Values, fill, fill_command, shell_word};
pub use format::{Class, MessageRule, Place, Platform, Precedence, Role, Rule, Via};
use format::{Example, RuleSet, Sureness};
use packing::PackedRules;
pub use reference::{describe_rule, reference_page};

use super::matching::{Index, Wordings};
use super::packed::unpack;
use crate::model::Stage;
use crate::{Confidence, Error};

const PACKED_RULES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));
const PACKED_INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/index.bin"));
const PACKED_EXAMPLES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/examples.bin"));

static BUILT_IN: LazyLock<Arc<Catalogue>> = LazyLock::new(|| {
    let packed: PackedRules<'_> = unpack(PACKED_RULES);
    let rules = packed.causes.iter().map(|_| OnceLock::new()).collect();
    Arc::new(Catalogue::indexed(packed, rules, unpack(PACKED_INDEX)))
});

pub struct Catalogue {
    packed: PackedRules<'static>,
    /// Sorted by id. A built-in rule is unpacked on first use.
    rules: Vec<OnceLock<Box<Rule>>>,
    pub wordings: Wordings,
    pub conditions: Conditions,
}

impl Catalogue {
    pub fn built_in() -> Arc<Self> {
        BUILT_IN.clone()
    }

    fn new(mut set: RuleSet) -> Self {
        set.settle();
        let (packed, index) = (PackedRules::new(&set), Index::new(&set.rules, &set.phrases));
        Self::indexed(packed, set.rules.into_iter().map(|rule| Box::new(rule).into()).collect(), index)
    }

    fn indexed(packed: PackedRules<'static>, rules: Vec<OnceLock<Box<Rule>>>, index: Index<'static>) -> Self {
        let mut catalogue = Self { packed, rules, wordings: Wordings::new(index), conditions: Conditions::default() };
        catalogue.conditions = Conditions::new(catalogue.packed.with_conditions.iter().map(|&at| catalogue.rule(at)));
        catalogue
    }

    /// This catalogue and the rules in a folder, which replace any of the same id.
    pub fn with_folder(&self, folder: &Path) -> Result<Self, Error> {
        let added = RuleSet::read(folder).map_err(Error::new)?;
        if added.rules.is_empty() {
            return Err(Error::at(folder, "holds no rule; a rule is a .toml file, as docs/rules.md describes"));
        }
        let is_kept = |rule: &&Rule| added.rules.iter().all(|new| new.cause != rule.cause);
        let mut set =
            RuleSet { rules: self.rules().filter(is_kept).cloned().collect(), phrases: self.packed.phrases.clone() };
        set.phrases.extend(added.phrases);
        let first_added = set.rules.len();
        set.rules.extend(added.rules);
        let faults: Vec<_> = set.rules[first_added..].iter().flat_map(|rule| validate::faults(rule, &set)).collect();
        if faults.is_empty() { Ok(Self::new(set)) } else { Err(Error::new(faults.join("\n"))) }
    }

    /// Sorted by id.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        (0..self.rules.len()).map(|index| self.rule(index))
    }

    pub(super) fn rule(&self, index: usize) -> &Rule {
        self.rules[index].get_or_init(|| Box::new(self.packed.rules.get(index)))
    }

    pub fn get(&self, cause: &str) -> Option<&Rule> {
        self.packed.causes.binary_search_by(|each| each.as_str().cmp(cause)).ok().map(|index| self.rule(index))
    }

    /// The ids of the causes at a stage that refine no other, those most often met first.
    pub fn causes_at(&self, stage: Stage) -> impl Iterator<Item = &str> {
        self.packed.by_stage.get(&stage).into_iter().flatten().map(|&index| self.packed.causes[index].as_str())
    }

    /// The rule, or an error that suggests the nearest id.
    pub fn require(&self, cause: &str) -> Result<&Rule, Error> {
        self.get(cause).ok_or_else(|| {
            let distance = |rule: &&Rule| strsim::levenshtein(&rule.cause, cause);
            let is_near = |rule: &&Rule| distance(rule) <= cause.len() / 2 || rule.cause.contains(cause);
            let nearest = self.rules().filter(is_near).min_by_key(distance);
            let hint = nearest.map(|rule| format!(" Did you mean {}?", rule.cause)).unwrap_or_default();
            Error::new(format!("there is no cause {cause:?}.{hint} `kubemortem rules list` shows them all"))
        })
    }

    pub fn digest(&self) -> String {
        let packed = postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), &self.packed)).unwrap_or_default();
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&packed))
    }

    /// The built-in examples are unpacked only here, to keep them out of start-up.
    fn examples(&self, rule: &Rule) -> Vec<Example> {
        if !rule.file.as_os_str().is_empty() {
            return rule.example.clone();
        }
        unpack::<BTreeMap<&str, Vec<Example>>>(PACKED_EXAMPLES).remove(rule.cause.as_str()).unwrap_or_default()
    }
}

impl Rule {
    pub fn class(&self) -> Class {
        self.class.unwrap_or_default()
    }

    /// Whether the thing to change may be an object of this kind.
    pub fn blames_a(&self, kind: &str) -> bool {
        self.blames.iter().any(|choice| choice.split_once('/').is_some_and(|(blamed, _)| blamed == kind))
    }

    /// Whether `pattern` (an id, perhaps ending in `*`) names this cause or the one that it refines.
    pub fn is_named_by(&self, pattern: &str) -> bool {
        let names = |id: &str| pattern.strip_suffix('*').map_or(pattern == id, |start| id.starts_with(start));
        names(&self.cause) || self.refines.as_deref().is_some_and(names)
    }
}

impl MessageRule {
    pub fn confidence(&self) -> Confidence {
        confidence(self.confidence)
    }
}

fn confidence(written: Option<Sureness>) -> Confidence {
    match written {
        Some(Sureness::Possible) => Confidence::Possible,
        Some(Sureness::Likely) => Confidence::Likely,
        Some(Sureness::Confirmed) | None => Confidence::Confirmed,
    }
}
