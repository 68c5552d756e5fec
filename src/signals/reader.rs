//! From one message to its signals.

use std::ops::Range;

use super::{Matched, Occurrences, Origin, Signal, SignalId, Source};
use crate::cite::{Quote, copy, plain, shorten};
use crate::model::{Key, Name, Stage, World};
use crate::parse::scheduler::verdicts;
use crate::rules::matching::{Match, Message, Recent};
use crate::rules::wording::gist;
use crate::rules::{Catalogue, Place, Precedence, Values};

const LONGEST_TEXT: usize = 1000;
const MOST_VERDICTS: usize = 16;

pub struct Reader<'w> {
    pub world: &'w World,
    catalogue: &'w Catalogue,
    recent: Recent<'w>,
}

/// A message, and what is known of where it stood.
#[derive(Clone, Copy)]
pub struct Statement<'s, 'w> {
    pub source: Source<'w>,
    pub quote: &'s Quote,
    /// Where the message starts and ends in the quote.
    pub start: usize,
    pub end: Option<usize>,
    pub place: Place,
    /// A line of unknown origin, which may have stood anywhere outside an object.
    pub is_stray: bool,
    pub reason: &'s str,
    pub writer: &'s str,
    pub about: Option<&'s Key>,
}

impl<'s, 'w> Statement<'s, 'w> {
    pub fn new(source: Source<'w>, quote: &'s Quote, place: Place, about: Option<&'s Key>) -> Self {
        Self { source, quote, start: 0, end: None, place, is_stray: false, reason: "", writer: "", about }
    }
}

impl<'w> Reader<'w> {
    pub fn new(world: &'w World, catalogue: &'w Catalogue) -> Self {
        Self { world, catalogue, recent: Recent::new(world.events.len()) }
    }

    /// The signals of a message that the scheduler's grammar or a rule knows: one, unless loose text holds several.
    pub fn read(&self, statement: &Statement<'_, 'w>) -> Vec<Signal<'w>> {
        let Statement { quote, place, is_stray, reason, writer, about, .. } = *statement;
        let kind = about.map_or("", |about| about.kind.as_str());
        let mut matches = self.recent.matches(
            self.catalogue,
            &Message {
                text: &quote.text[..statement.end.unwrap_or(quote.text.len())],
                place,
                is_stray,
                reason,
                kind,
                writer,
            },
        );
        matches.retain(|each| place != Place::Loose || !super::loose::is_guess(&quote.text, &each.range));
        let mut signals = self.verdicts(statement);
        if let Some(verdict) = signals.first_mut() {
            let mut of_scheduling = matches
                .extract_if(.., |each| each.stage == Stage::Schedule || place != Place::Loose)
                .collect::<Vec<_>>();
            if let Some(found) = of_scheduling.pop() {
                *verdict = Signal {
                    verdict: verdict.verdict.take(),
                    stage: Stage::Schedule,
                    ..self.matched(statement, found)
                };
            }
        }
        signals.extend(matches.into_iter().map(|found| self.matched(statement, found)));
        signals
    }

    /// The signal of a message that nothing knows. Its end is where a chain of errors says most.
    pub fn unknown(&self, statement: &Statement<'_, 'w>, stage: Stage) -> Signal<'w> {
        Signal { stage, ..self.signal(statement, statement.quote.around(statement.start..statement.start)) }
    }

    fn signal(&self, statement: &Statement<'_, 'w>, quote: Quote) -> Signal<'w> {
        let is_whole = quote.position() == statement.quote.position();
        let words = if is_whole && statement.place != Place::Loose {
            statement.quote.text.get(statement.start..)
        } else {
            None
        };
        let about = statement.about.filter(|about| !about.name.is_empty());
        let is_collected = self.world.is_in_bundle(&quote)
            || about.is_some_and(|about| self.world.is_collected_key(about))
            || matches!(statement.source, Source::Event(event, _) if self.world.is_survey(&event.capture()));
        Signal {
            id: SignalId(0),
            source: statement.source,
            text: shorten(&plain(words.unwrap_or(&quote.text)), LONGEST_TEXT),
            quote,
            echo: None,
            about: about.cloned(),
            container: Name::default(),
            node: about.and_then(|about| self.world.node_of(about)),
            names: Vec::new(),
            assumption: None,
            origin: if is_collected { Origin::Collected } else { Origin::Picked },
            seen: Occurrences { count: 1, ..Occurrences::default() },
            stage: Stage::Object,
            matched: None,
            values: Values::default(),
            verdict: None,
            last_error: None,
        }
    }

    fn matched(&self, statement: &Statement<'_, 'w>, found: Match<'w>) -> Signal<'w> {
        let (lines, focus) = match statement.place {
            Place::Loose => statement.quote.lines_at(found.range.clone()),
            _ => (statement.quote.clone(), found.range.clone()),
        };
        let mut signal = self.signal(statement, lines.around(focus));
        let ticked = between_backticks(&statement.quote.text, &found.range).filter(|_| statement.place == Place::Loose);
        let matched_words = statement.quote.text.get(found.range.clone()).map(plain).unwrap_or_default();
        let message = Some(gist(ticked.unwrap_or(&signal.text)))
            .filter(|gist| found.precedence <= Precedence::Wrapper || gist.contains(&matched_words))
            .unwrap_or_else(|| gist(from_clause_with(&signal.text, &matched_words)));
        signal.values = found.values;
        // A status without a message may be quoted by its table row, which is no sentence.
        if !matches!(statement.source, Source::Outcome) || !is_table_row(&message, statement.reason) {
            signal.values.set("message", copy(message.trim()));
        }
        signal.container = signal.values.get("container").unwrap_or_default().into();
        signal.stage = found.stage;
        let Match { rule, precedence, confidence, .. } = found;
        // A general wording may match more text than the one that has the fitting fix.
        let (first, mut reached) = (&rule.message[found.reached[0]], found.reached.iter().map(|&at| &rule.message[at]));
        let message = reached
            .find(|each| !each.fix.is_empty() && each.per_minute == first.per_minute && first.summary.is_empty())
            .unwrap_or(first);
        signal.matched = Some(Matched { rule, message, precedence, confidence });
        self.take_claim_by_path(&mut signal);
        self.take_named_objects(&mut signal);
        signal
    }

    fn verdicts(&self, statement: &Statement<'_, 'w>) -> Vec<Signal<'w>> {
        let quote = statement.quote;
        if !quote.text.contains("available") && !quote.text.contains("failure") {
            return Vec::new();
        }
        let (plain, mut searched_to) = (quote.plain(), 0);
        let found = verdicts(&plain).into_iter().take(MOST_VERDICTS).map(|verdict| {
            let words = &plain[verdict.start..];
            let opening = words.split(' ').next().unwrap_or_default();
            searched_to += quote.text[searched_to..].find(opening).unwrap_or(0);
            let length = opening.len() + verdict.reasons.iter().map(|(_, reason)| reason.len()).sum::<usize>();
            // An object's message may be folded over lines whose indentation the length leaves out.
            let end = if statement.about.is_some() { quote.text.len() } else { searched_to + length };
            let (lines, focus) = quote.lines_at(searched_to..end);
            // Someone's sentence around it is no evidence.
            let in_prose = lines
                .quoted_at(focus.start)
                .filter(|quoted| statement.place == Place::Loose && quoted.text.len() >= length);
            let words = if in_prose.is_some() { words.split(['"', '`']).next().unwrap_or(words) } else { words };
            let mut signal =
                self.signal(statement, in_prose.map_or_else(|| lines.around(focus), |quoted| quoted.around(0..0)));
            let named = verdict.pod.map(|pod| pod.split_once('/').unwrap_or(("", pod)));
            signal.names.extend(named.map(|(namespace, name)| self.world.resolve(&Key::new("Pod", namespace, name))));
            if signal.about.as_ref().is_none_or(|about| about.kind == "Node") && named.is_some() {
                (signal.about, signal.node) = (signal.names.pop(), None);
            }
            let text = shorten(words.split(" preemption:").next().unwrap_or(words), 300);
            Signal { text, stage: Stage::Schedule, verdict: Some(verdict.into_owned()), ..signal }
        });
        found.collect()
    }

    /// A program knows a claim only by the path at which it is mounted.
    fn take_claim_by_path(&self, signal: &mut Signal<'w>) {
        let blames_a_claim = signal.rule().is_some_and(|rule| rule.blames_a("PersistentVolumeClaim"));
        let spec = || self.world.find(signal.about.as_ref()?)?.pod_spec();
        let claim = signal.values.get("path").filter(|_| blames_a_claim).and_then(|path| spec()?.claim_at(path));
        signal.values.set("claim", claim.cloned().unwrap_or_default());
    }

    /// What the message names is what it is about, unless it stands on an object of its own.
    fn take_named_objects(&self, signal: &mut Signal<'w>) {
        const HOLES: [(&str, &str); 4] =
            [("pod", "Pod"), ("claim", "PersistentVolumeClaim"), ("operator", "ClusterOperator"), ("node", "Node")];
        let values = &signal.values;
        let namespace = values.get("namespace").or(signal.about.as_ref().map(|about| about.namespace.as_str()));
        let named = HOLES
            .iter()
            .filter_map(|(hole, kind)| Some(Key::new(kind, namespace.unwrap_or_default(), values.get(hole)?)));
        let mut named: Vec<_> = named.map(|key| self.world.resolve(&key)).collect();
        // A pod that could not be created has only a prefix for a name.
        named.retain(|key| key.kind != "Pod" || signal.stage != Stage::Create || signal.about.is_none());
        signal.node =
            values.get("node").map(Into::into).or(signal.node.take()).or_else(|| self.world.node_of(named.first()?));
        let is_about_pod = signal.stage < Stage::Node && named.first().is_some_and(|key| key.kind == "Pod");
        if !named.is_empty() && signal.about.as_ref().is_none_or(|about| about.kind == "Node" && is_about_pod) {
            signal.about = Some(named.remove(0));
        }
        signal.names.extend(named.into_iter().filter(|key| key.kind != "Node"));
    }
}

/// From the start of the clause that holds these words, if that is near.
fn from_clause_with<'t>(text: &'t str, words: &str) -> &'t str {
    const NEAR: usize = 80;
    let at = text.find(words).unwrap_or(0);
    let starts = [": ", ", ", "[", "=\""].into_iter().filter_map(|mark| Some(text[..at].rfind(mark)? + mark.len()));
    &text[starts.max().filter(|start| at - start <= NEAR).unwrap_or(at)..]
}

fn is_table_row(message: &str, reason: &str) -> bool {
    let mut words = message.split(' ');
    let is_readiness = |word: &str| word.split_once('/').is_some_and(|(ready, _)| ready.parse::<u8>().is_ok());
    words.any(is_readiness) && words.next().is_some_and(|status| !reason.is_empty() && status.ends_with(reason))
}

/// The program's message, where a person quotes it within a sentence.
fn between_backticks<'t>(text: &'t str, found: &Range<usize>) -> Option<&'t str> {
    let line = text.get(..found.start)?.rsplit('\n').next()?;
    let start = found.start - line.rsplit_once('`').filter(|_| line.matches('`').count() % 2 == 1)?.1.len();
    text.get(start..)?.split(['`', '\n']).next()
}

/// Equal for the repeats of one message.
pub type Topic = (Option<Key>, Name, Name);

pub fn topic(signal: &Signal<'_>) -> Topic {
    let cause = signal.rule().filter(|_| signal.verdict.is_none()).map_or("", |rule| &rule.cause);
    (signal.about.clone(), cause.into(), signal.values.get("name").unwrap_or_default().into())
}
