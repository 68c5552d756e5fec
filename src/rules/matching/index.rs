//! Which templates the catalogue has, and the literals that find them. `build.rs` makes it for the built-in rules.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::pieces::{SHORTEST_ANCHOR, anchor_of, literals};
use super::prefilter::Prefilter;
use crate::rules::catalogue::{MessageRule, Place, Rule};
use crate::rules::packed::Packed;

const DEEPEST_PHRASE: usize = 4;

pub type MessageFilter<'a> = Prefilter<'a, SHORTEST_ANCHOR, 1>;
pub type LogFilter<'a> = Prefilter<'a, 8, 4>;

#[derive(Serialize, Deserialize)]
pub struct Index<'a> {
    #[serde(borrow)]
    pub patterns: Packed<'a, Pattern>,
    #[serde(borrow)]
    pub wordings: Packed<'a, Wording>,
    /// The wordings that need no template, by their reason.
    pub by_reason: BTreeMap<String, Vec<u32>>,
    /// With one literal for each pattern.
    #[serde(borrow)]
    pub in_messages: MessageFilter<'a>,
    #[serde(borrow)]
    pub in_logs: LogIndex<'a>,
}

/// Picks the lines of a long log that are worth matching.
#[derive(Serialize, Deserialize)]
pub struct LogIndex<'a> {
    #[serde(borrow)]
    pub filter: LogFilter<'a>,
    /// The literals that some rule judges by their rate, in order.
    with_rate: Vec<u32>,
}

impl LogIndex<'_> {
    pub fn has_rate(&self, literal: u32) -> bool {
        self.with_rate.binary_search(&literal).is_ok()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Pattern {
    pub source: String,
    /// The wordings that are worth trying once this pattern has matched.
    pub triggers: Vec<u32>,
}

/// One `[[message]]`, with its phrases spelt out.
#[derive(Serialize, Deserialize)]
pub struct Wording {
    pub rule: usize,
    pub message: usize,
    pub with: Vec<u32>,
    pub unless: Vec<u32>,
}

impl Index<'static> {
    pub fn new(rules: &[Rule], phrases: &BTreeMap<String, Vec<String>>) -> Self {
        let mut interner = Interner { phrases, numbers: HashMap::new(), patterns: Vec::new() };
        let (mut wordings, mut by_reason) = (Vec::new(), BTreeMap::<String, Vec<u32>>::new());
        for (rule_index, rule) in rules.iter().enumerate() {
            for (index, message) in rule.message.iter().enumerate() {
                let number = wordings.len() as u32;
                let with = interner.all(&message.with, 0);
                let leading = if message.regex.is_some() { with.clone() } else { interner.all(&message.templates, 0) };
                for &pattern in &leading {
                    interner.patterns[pattern as usize].triggers.push(number);
                }
                for reason in message.reason.iter().filter(|_| leading.is_empty()) {
                    by_reason.entry(reason.clone()).or_default().push(number);
                }
                wordings.push(Wording {
                    rule: rule_index,
                    message: index,
                    with,
                    unless: interner.all(&message.unless, 0),
                });
            }
        }
        let patterns = interner.patterns;
        let anchors: Vec<_> = patterns.iter().map(|pattern| anchor_of(&pattern.source)).collect();
        let written = |&number: &u32| &rules[wordings[number as usize].rule].message[wordings[number as usize].message];
        let (in_logs, has_rate): (Vec<_>, Vec<_>) = log_anchors(&patterns, written).into_iter().unzip();
        let with_rate = (0..).zip(has_rate).filter_map(|(literal, has_rate)| has_rate.then_some(literal)).collect();
        Self {
            patterns: Packed::new(&patterns),
            wordings: Packed::new(&wordings),
            by_reason,
            in_messages: MessageFilter::new(&anchors),
            in_logs: LogIndex { filter: LogFilter::new(&in_logs), with_rate },
        }
    }
}

/// The literals by which a raw line of a log is picked, and whether some rule judges each by its rate.
fn log_anchors<'r>(patterns: &[Pattern], written: impl Fn(&u32) -> &'r MessageRule) -> BTreeMap<Vec<u8>, bool> {
    let mut anchors = BTreeMap::new();
    for pattern in patterns {
        let users = || pattern.triggers.iter().map(&written);
        // Quote marks may be escaped in a raw line.
        let runs = literals(&pattern.source).flat_map(|literal| literal.split(['"', '\'', '`', '\\', '{', '}']));
        if let Some(run) = runs.max_by_key(|run| run.len()).filter(|_| users().any(is_for_logs)) {
            let run = Some(run.trim()).filter(|trimmed| trimmed.len() >= LogFilter::SHORTEST).unwrap_or(run);
            *anchors.entry(run.to_ascii_lowercase().into_bytes()).or_default() |=
                users().any(|user| user.per_minute.is_some());
        }
    }
    anchors
}

fn is_for_logs(message: &MessageRule) -> bool {
    let is_log = |place: &Place| matches!(place, Place::Log | Place::Journal);
    message.reason.is_empty() && (message.places.is_empty() || message.places.iter().any(is_log))
}

struct Interner<'r> {
    phrases: &'r BTreeMap<String, Vec<String>>,
    numbers: HashMap<&'r str, u32>,
    patterns: Vec<Pattern>,
}

impl<'r> Interner<'r> {
    fn all(&mut self, texts: &'r [String], depth: usize) -> Vec<u32> {
        let mut numbers = Vec::new();
        for text in texts {
            match text.strip_prefix('@').and_then(|name| self.phrases.get(name)) {
                Some(phrase) if depth < DEEPEST_PHRASE => numbers.extend(self.all(phrase, depth + 1)),
                Some(_) => {}
                None => numbers.push(*self.numbers.entry(text).or_insert_with(|| {
                    self.patterns.push(Pattern { source: text.clone(), triggers: Vec::new() });
                    self.patterns.len() as u32 - 1
                })),
            }
        }
        numbers
    }
}
