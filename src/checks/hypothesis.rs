//! What a check hands to the judge.

use crate::Confidence;
use crate::cite::{Quote, shorten};
use crate::model::{Key, Name, Stage};
use crate::rules::{MessageRule, Precedence, Role, Values};
use crate::signals::{Occurrences, Signal, SignalId};

/// A cause that may hold at one subject. Whether it does, and whether it is a root, is for the judge to say.
#[derive(Debug, Clone, Default)]
pub struct Hypothesis<'w> {
    /// Empty for harm whose cause is not known.
    pub cause: &'w str,
    pub support: Support,
    /// The signal that it puts in other words, and in whose place it stands.
    pub signal: Option<SignalId>,
    /// The wording that gave it, which may have texts of its own.
    pub message: Option<&'w MessageRule>,
    /// Signals that it shows to be beside the point, and why.
    pub rules_out: Vec<(SignalId, String)>,
    /// A cause that cannot hold beside it, whatever a message says.
    pub excludes: Option<&'static str>,
    /// Where it was seen; `None` if the input does not say.
    pub subject: Option<Key>,
    pub container: Name,
    /// Defaults to the subject's node.
    pub node: Option<Name>,
    /// The thing to change. Defaults to what the rule blames.
    pub blamed: Option<Key>,
    /// What suffers, besides the subject.
    pub affected: Vec<Key>,
    /// What it takes away. Whatever fails for want of these is its symptom.
    pub removes: Vec<Key>,
    /// Edges that only the check knows of. It is a symptom if the other end has a fault.
    pub needs: Vec<Need>,
    /// Hypotheses of one cause with the same group are one incident, whatever they blame.
    pub group: Option<String>,
    /// These default to the rule's.
    pub stage: Option<Stage>,
    pub breaks: Option<Role>,
    pub confidence: Confidence,
    pub precedence: Precedence,
    pub seen: Occurrences,
    pub values: Values,
    /// From the cause towards the symptom.
    pub steps: Vec<Step>,
    pub text: Text,
}

/// What a check has to say besides, or in place of, the rule's texts.
#[derive(Debug, Clone, Default)]
pub struct Text {
    pub summary: Option<String>,
    pub fix: Option<String>,
    pub notes: Vec<String>,
    pub assumptions: Vec<String>,
    /// Causes, and why each is not the root.
    pub set_aside: Vec<(&'static str, String)>,
    pub ask: Vec<String>,
    /// For harm whose cause is not known.
    pub candidates: Vec<&'static str>,
}

/// What it takes for a hypothesis to become an incident.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Support {
    /// Nothing more: the check has seen the harm.
    #[default]
    Proved,
    /// Whatever its signal takes.
    Stated,
    /// It is the best guess only where no harm has a cause.
    Weak,
    /// It adds to another hypothesis of its cause, and is nothing alone.
    Detail,
    /// The same, but alone it is a risk.
    Risk,
    /// The same, and it never speaks for the incident.
    Alert,
    /// A risk that has done no harm.
    Advice,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Need {
    /// This object, its workload or its node.
    Object(Key),
    /// The same for a server, whose own complaints count because its client is harmed.
    Server(Key),
    /// Anything in a namespace.
    Namespace(Name),
    /// The same cause, told first-hand in a namespace.
    Source(Name),
    /// Any node with a bad condition.
    AnyNode,
    /// Any pod or Service.
    AnyWorkload,
    /// A part of the platform.
    Platform(Role),
    /// The pods that play that part.
    Pods(Role),
}

/// A link of the chain: seen if it has a quote, inferred if not.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub text: String,
    pub quote: Option<Quote>,
}

impl Step {
    pub fn seen(text: impl Into<String>, quote: &Quote) -> Self {
        Self { text: text.into(), quote: Some(quote.clone()) }
    }

    /// A step that is its own words.
    pub fn quoting(quote: &Quote) -> Self {
        Self::seen(shorten(&quote.plain(), 240), quote)
    }
}

impl<'w> Hypothesis<'w> {
    /// Confirmed, until said otherwise. A subject without a name is no subject.
    pub fn new(cause: &'w str, subject: Option<&Key>) -> Self {
        let subject = subject.filter(|subject| !subject.name.is_empty()).cloned();
        let seen = Occurrences { count: 1, ..Occurrences::default() };
        Self { cause, subject, seen, confidence: Confidence::Confirmed, ..Self::default() }
    }

    /// Harm with no known cause. It joins an incident that explains it, or is reported as unexplained.
    pub fn unexplained(subject: Option<&Key>, stage: Stage, summary: String, candidates: &[&'static str]) -> Self {
        let mut hypothesis = Self { stage: Some(stage), ..Self::new("", subject).summary(summary) };
        hypothesis.text.candidates = candidates.to_vec();
        hypothesis
    }

    /// Just what a signal says.
    pub fn of(signal: &Signal<'w>) -> Self {
        let mut hypothesis = Self::new(signal.rule().map_or("", |rule| &rule.cause), signal.about.as_ref());
        hypothesis.text.assumptions.extend(signal.assumption.clone());
        let hypothesis = Self {
            support: Support::Stated,
            signal: Some(signal.id),
            message: signal.matched.map(|matched| matched.message),
            container: signal.container.clone(),
            node: signal.node.clone(),
            affected: signal.names.clone(),
            stage: Some(signal.stage),
            confidence: signal.matched.map_or(Confidence::Confirmed, |matched| matched.confidence),
            precedence: signal.precedence(),
            seen: signal.seen,
            values: signal.values.clone(),
            ..hypothesis
        };
        hypothesis.saying(signal).quoting(&signal.echo)
    }

    pub fn saying(self, signal: &Signal<'_>) -> Self {
        self.seen(shorten(&signal.text, 440), &signal.quote)
    }

    pub fn seen(mut self, text: impl Into<String>, quote: &Quote) -> Self {
        // Most have one step, and a large cluster has many thousands of them.
        self.steps.reserve_exact(1);
        self.steps.push(Step::seen(text, quote));
        self
    }

    /// A step before all the others.
    pub fn because(mut self, text: impl Into<String>, quote: &Quote) -> Self {
        self.steps.insert(0, Step::seen(text, quote));
        self
    }

    pub fn quoting<'q>(mut self, quotes: impl IntoIterator<Item = &'q Quote>) -> Self {
        self.steps.extend(quotes.into_iter().map(Step::quoting));
        self
    }

    pub fn inferred(mut self, text: impl Into<String>) -> Self {
        self.steps.push(Step { text: text.into(), quote: None });
        self
    }

    pub fn summary(mut self, summary: String) -> Self {
        self.text.summary = Some(summary);
        self
    }

    pub fn fix(mut self, fix: impl Into<String>) -> Self {
        self.text.fix = Some(fix.into());
        self
    }

    pub fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.text.notes.extend(notes);
        self
    }

    pub fn asking(mut self, command: impl Into<String>) -> Self {
        self.text.ask.push(command.into());
        self
    }

    /// Makes it no more than likely.
    pub fn assuming(mut self, assumption: impl Into<String>) -> Self {
        self.text.assumptions.push(assumption.into());
        Self { confidence: self.confidence.min(Confidence::Likely), ..self }
    }

    pub fn assuming_if(self, is_needed: bool, assumption: impl Into<String>) -> Self {
        if is_needed { self.assuming(assumption) } else { self }
    }

    pub fn with(self, support: Support) -> Self {
        Self { support, ..self }
    }

    pub fn blaming(self, blamed: &Key) -> Self {
        Self { blamed: Some(blamed.clone()), ..self }
    }

    pub fn grouped(self, group: impl Into<String>) -> Self {
        Self { group: Some(group.into()), ..self }
    }

    pub fn since(mut self, first: crate::time::When) -> Self {
        self.seen.first = first;
        self
    }

    pub fn affecting<'k>(mut self, keys: impl IntoIterator<Item = &'k Key>) -> Self {
        self.affected.extend(keys.into_iter().cloned());
        self
    }

    pub fn removing<'k>(mut self, keys: impl IntoIterator<Item = &'k Key>) -> Self {
        self.removes.extend(keys.into_iter().cloned());
        self
    }

    pub fn needing(mut self, needs: impl IntoIterator<Item = Need>) -> Self {
        self.needs.extend(needs);
        self
    }

    pub fn ruling_out<'s>(mut self, signals: impl IntoIterator<Item = &'s Signal<'s>>, why: &str) -> Self {
        self.rules_out.extend(signals.into_iter().map(|signal| (signal.id, why.to_owned())));
        self
    }

    pub fn value(mut self, name: &str, value: impl Into<Name>) -> Self {
        self.values.set(name, value);
        self
    }

    pub fn stage(&self) -> Stage {
        self.stage.unwrap_or_default()
    }

    pub fn is_about(&self, key: &Key) -> bool {
        self.subject.as_ref().is_some_and(|subject| subject.may_be(key))
    }

    pub fn quote(&self) -> Option<&Quote> {
        self.steps.iter().find_map(|step| step.quote.as_ref())
    }
}
