//! Decides between the rules that match one message.

use std::cmp::Reverse;
use std::ops::Range;

use regex::Regex;

use super::squeezed::Squeezed;
use super::wordings::Occurrence;
use crate::Confidence;
use crate::model::Stage;
use crate::rules::catalogue::{Catalogue, MessageRule, Place, Precedence, Rule, Values};

/// Loose text may hold many messages. Matches further apart than this, in squeezed bytes, belong to different ones.
const REACH_IN_LOOSE_TEXT: usize = 500;
const WEIGHT_OF_A_REASON: usize = 12;

#[derive(Hash)]
pub struct Message<'m> {
    pub text: &'m str,
    pub place: Place,
    /// A log line of unknown origin, which may have stood anywhere outside an object.
    pub is_stray: bool,
    /// Empty if unknown, as is `kind`.
    pub reason: &'m str,
    pub kind: &'m str,
    /// The names of whoever wrote it: a pod, its container, a unit or an event's source.
    pub writer: &'m str,
}

#[derive(Clone)]
pub struct Match<'c> {
    pub rule: &'c Rule,
    pub stage: Stage,
    pub precedence: Precedence,
    pub confidence: Confidence,
    pub values: Values,
    /// In the message's text.
    pub range: Range<usize>,
    /// Which of the rule's messages matched.
    pub reached: Vec<usize>,
    weight: usize,
}

impl Catalogue {
    /// The causes that a message states: one, unless loose text holds several messages.
    pub fn matches(&self, message: &Message<'_>) -> Vec<Match<'_>> {
        let mut text = Squeezed::new(message.text);
        text.may_be_folded = matches!(message.place, Place::Event | Place::Status);
        let found = self.wordings.occurrences(&text);
        let reach = if message.place == Place::Loose { REACH_IN_LOOSE_TEXT } else { usize::MAX };
        let selection = Selection { catalogue: self, message, found: &found, reach };
        let by_template = found
            .iter()
            .flat_map(|each| self.wordings.triggered_by(each).iter().map(move |&number| (number, Some(each))));
        let by_reason = self.wordings.with_reason(message.reason).iter().map(|&number| (number, None));
        let mut candidates: Vec<_> =
            by_template.chain(by_reason).filter_map(|(number, lead)| selection.candidate(number, lead)).collect();
        candidates
            .sort_by_key(|each| (Reverse(each.precedence), Reverse(each.weight), each.range.start, &each.rule.cause));
        let mut winners: Vec<Match<'_>> = Vec::new();
        for candidate in candidates {
            match winners.iter_mut().find(|winner| selection.is_near(&winner.range, &candidate.range)) {
                Some(winner) if winner.rule.cause == candidate.rule.cause => {
                    winner.values.add_missing(&candidate.values);
                    winner.reached.extend(candidate.reached);
                    winner.confidence = winner.confidence.max(candidate.confidence);
                }
                Some(_) => {}
                None => winners.push(candidate),
            }
        }
        for winner in &mut winners {
            winner.range = text.original_range(winner.range.clone());
        }
        winners
    }
}

struct Selection<'c, 'm> {
    catalogue: &'c Catalogue,
    message: &'m Message<'m>,
    found: &'m [Occurrence],
    reach: usize,
}

impl<'c> Selection<'c, '_> {
    fn candidate(&self, number: u32, lead: Option<&Occurrence>) -> Option<Match<'c>> {
        let wording = self.catalogue.wordings.get(number);
        let rule = self.catalogue.rule(wording.rule);
        let written = Some(&rule.message[wording.message]).filter(|written| self.admits(written))?;
        let range = lead.map_or(0..0, |lead| lead.range.clone());
        let nearby = self.found.iter().filter(|other| self.is_near(&range, &other.range));
        if nearby.clone().any(|other| wording.unless.contains(&other.pattern)) {
            return None;
        }
        let mut support: Vec<_> = nearby.filter(|other| wording.with.contains(&other.pattern)).collect();
        if support.is_empty() && !wording.with.is_empty() {
            return None;
        }
        support.sort_by_key(|other| Reverse(other.weight));
        let mut values = match &written.regex {
            Some(source) => captures(self.catalogue.wordings.regex(number, source)?, self.message.text)?,
            None => Values::default(),
        };
        for occurrence in lead.into_iter().chain(support.iter().copied()) {
            values.add_missing(&occurrence.values);
        }
        for (name, value) in &written.set {
            values.set(name, value.as_str());
        }
        let literal_weight: usize = lead.into_iter().chain(support.first().copied()).map(|each| each.weight).sum();
        Some(Match {
            rule,
            stage: written.stage.unwrap_or(rule.stage),
            precedence: written.precedence.unwrap_or(if rule.fallback {
                Precedence::Wrapper
            } else {
                Precedence::Specific
            }),
            confidence: written.confidence(),
            values,
            range,
            reached: vec![wording.message],
            weight: literal_weight + if written.reason.is_empty() { 0 } else { WEIGHT_OF_A_REASON },
        })
    }

    fn admits(&self, written: &MessageRule) -> bool {
        let Message { place, is_stray, reason, kind, writer, .. } = *self.message;
        (written.places.is_empty()
            || written.places.iter().any(|&each| each == place || (is_stray && each >= Place::Cli)))
            && (written.reason.is_empty() || written.reason.iter().any(|each| each == reason))
            && (written.kind.is_empty() || kind.is_empty() || written.kind.iter().any(|each| each == kind))
            && (written.from.is_empty() || writer.is_empty() || written.from.iter().any(|each| writer.contains(each)))
    }

    fn is_near(&self, left: &Range<usize>, right: &Range<usize>) -> bool {
        left.start.max(right.start).saturating_sub(left.end.min(right.end)) <= self.reach
    }
}

fn captures(regex: &Regex, text: &str) -> Option<Values> {
    let plain = crate::cite::plain(text);
    let found = regex.captures(&plain)?;
    let mut values = Values::default();
    for name in regex.capture_names().flatten() {
        values.set(name, found.name(name).map_or("", |group| group.as_str()));
    }
    Some(values)
}
