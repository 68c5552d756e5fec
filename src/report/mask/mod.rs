//! Hides secrets, and on request whatever identifies the cluster.

mod dictionary;
mod identities;
mod lists;
mod paths;
mod secrets;
mod strings;
#[cfg(test)]
mod tests;
mod words;

use serde_json::Value;

use crate::model::World;
use identities::StandIns;
pub use paths::hide_folders;
pub use secrets::Parents;
use secrets::Secrets;
pub use strings::{Sort, Strings};

const MARK: &str = "[redacted]";

/// One masker serves one output, so that its stand-ins agree. The default masks secrets only.
pub struct Masker {
    secrets: Option<Secrets>,
    stand_ins: Option<StandIns>,
}

impl Default for Masker {
    fn default() -> Self {
        Self::new(true, false)
    }
}

impl Masker {
    pub fn new(redact: bool, anonymize: bool) -> Self {
        Self { secrets: redact.then(Secrets::default), stand_ins: anonymize.then(StandIns::default) }
    }

    /// Whether it redacts, and whether it anonymizes.
    pub fn settings(&self) -> (bool, bool) {
        (self.secrets.is_some(), self.stand_ins.is_some())
    }

    pub fn is_on(&self) -> bool {
        self.settings() != (false, false)
    }

    /// Takes note of the Secrets' data and the pods' variables and arguments, to hide them wherever they are repeated.
    pub fn learn(&mut self, world: &World) -> &mut Self {
        self.secrets.iter_mut().for_each(|secrets| secrets.learn(world));
        self
    }

    /// An object tree. Also goes by the keys: variables, arguments, annotations and the `data` of a Secret.
    pub fn value(&mut self, value: &mut Value) {
        self.secrets.iter_mut().for_each(|secrets| secrets.redact_tree(value));
        self.all(value);
    }

    /// A line or several. Keeps their number, and follows a PEM block from one call to the next.
    pub fn text(&mut self, text: &mut String) {
        self.secrets.iter_mut().for_each(|secrets| secrets.follow_pem(text));
        self.all(text);
    }

    /// What is recognised in one of the strings is hidden in all of them.
    pub fn all(&mut self, strings: &mut impl Strings) {
        if let Some(secrets) = &mut self.secrets {
            strings.each(&mut |text, sort| secrets.redact(text, sort));
            if secrets.repeats.any() {
                strings.each(&mut |text, sort| {
                    if sort == Sort::Words {
                        secrets.repeats.redact(text);
                    }
                });
            }
        }
        if let Some(stand_ins) = &mut self.stand_ins {
            // Hosts come first, or one with dots in its name would be taken for a domain.
            strings.each(&mut |text, sort| {
                if sort == Sort::Host {
                    stand_ins.learn_host(text);
                }
            });
            strings.each(&mut |text, _| stand_ins.learn(text));
            strings.each(&mut |text, _| stand_ins.replace(text));
        }
    }

    /// For a text that another masker has seen: hides only what this one knows besides.
    pub fn again(&mut self, text: &mut String) {
        match (&self.secrets, &self.stand_ins) {
            (_, Some(_)) => self.all(text),
            (Some(secrets), None) if secrets.repeats.any() => secrets.repeats.redact(text),
            _ => {}
        }
    }

    /// Each stand-in and what it stands for.
    pub fn key(&self) -> Value {
        self.stand_ins.iter().flat_map(StandIns::key).collect()
    }
}
