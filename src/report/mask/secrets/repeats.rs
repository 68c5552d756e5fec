//! What is hidden in one place is hidden where it recurs, since a message may repeat it without the words that gave it away.

use base64::Engine;
use rustc_hash::FxHashSet;

use super::names::{Telling, is_harmless};
use super::values::{is_object_name, is_ordinary, is_placeholder, looks_made_up};
use super::{Secrets, settings};
use crate::model::{Object, World};
use crate::report::mask::MARK;
use crate::report::mask::dictionary::Dictionary;
use crate::report::mask::words::Word;

/// Bounds the memory that a stream of lines can take.
const MOST_REMEMBERED: usize = 100_000;
const SHORTEST: usize = 6;

/// Where a repetition is hidden. Each overrides those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    /// Between quotes or brackets, or after `=`. In a sentence it is more likely a word of that sentence.
    AsValue,
    /// As a word of its own, but not as part of a name.
    Alone,
    /// It names something too, and masking it there would give it away.
    Nowhere,
    Anywhere,
}

#[derive(Default)]
pub struct Repeats {
    known: Dictionary<Reach>,
    /// The values of harmless settings, such as a user's name.
    shown: FxHashSet<String>,
}

impl Repeats {
    pub fn any(&self) -> bool {
        !self.known.is_empty()
    }

    pub fn redact(&self, text: &mut String) {
        self.known.replace_with(text, |word, reach| {
            let is_hidden = match reach {
                Reach::Anywhere => true,
                Reach::Nowhere => false,
                _ if self.shown.contains(word.text) => false,
                Reach::Alone => stands_alone(word),
                Reach::AsValue => stands_alone(word) && stands_as_value(word),
            };
            is_hidden.then_some(MARK)
        });
    }

    /// Something that is known to be a secret.
    pub fn secret(&mut self, secret: &str) {
        let is_word = secret.bytes().all(|byte| byte.is_ascii_alphabetic());
        match () {
            _ if secret.contains('\n') || is_word && is_ordinary(secret) => {}
            _ if is_word && secret.len() < 12 => self.add(secret, Reach::Alone),
            _ if is_object_name(secret) && secret.contains(['-', '.']) => {}
            _ => self.add(secret, Reach::Anywhere),
        }
    }

    /// A variable, an option or an annotation.
    pub fn setting(&mut self, name: &str, value: &str) {
        match Telling::of(name).filter(|telling| telling.fits(value)) {
            Some(Telling::Password) if value.len() >= 12 && !is_ordinary(value) => {
                value.lines().for_each(|line| self.add(line.trim(), Reach::Anywhere));
            }
            Some(Telling::Password) if is_object_name(value) && value.contains(['-', '.']) => {
                self.add(value, Reach::Alone);
            }
            Some(_) => self.secret(value),
            None if settings::is_private(name, value) => self.private(value),
            None if value.len() < 64 && self.shown.len() < MOST_REMEMBERED => _ = self.shown.insert(value.to_owned()),
            None => {}
        }
    }

    /// Something that is hidden only because it is not plainly harmless. Names and figures are what errors are about.
    pub fn private(&mut self, value: &str) {
        let is_name = is_object_name(value) && value.contains(['-', '.', '/']);
        if looks_made_up(value) && !is_object_name(value) {
            self.secret(value);
        } else if !is_name && !is_ordinary(value) && !value.contains('\n') && value.parse::<f64>().is_err() {
            self.add(value, Reach::AsValue);
        }
    }

    /// A value of a Secret as it is written, and decoded if that is base64.
    fn data(&mut self, key: &str, written: &str, decoded: Option<&str>) {
        let decoded = decoded.map(str::trim_end).filter(|text| !text.is_empty() && !text.contains(char::is_control));
        if decoded.is_some() {
            self.add(written, Reach::Anywhere);
        }
        let value = decoded.unwrap_or(written);
        if is_harmless(key) || !settings::is_private(key, value) {
            return;
        }
        self.setting("password", value);
    }

    /// Shows a word that is also the name of an object or an image, or part of one.
    fn name(&mut self, name: &str) {
        for part in name.split(['-', '.', '/', ':']).chain([name]) {
            if self.known.entry(part).is_some() {
                self.add(part, Reach::Nowhere);
            }
        }
    }

    fn add(&mut self, secret: &str, reach: Reach) {
        let is_wanted = secret.len() >= SHORTEST && !secret.starts_with("-----") && !is_placeholder(secret);
        if is_wanted && self.known.len() < MOST_REMEMBERED && self.known.entry(secret).is_none_or(|had| *had < reach) {
            self.known.insert(secret, reach);
        }
    }
}

impl Secrets {
    pub fn learn(&mut self, world: &World) {
        let containers = || world.objects.iter().filter_map(Object::pod_spec).flat_map(|spec| &spec.containers);
        let printed = world.environments.iter().flat_map(|environment| &environment.variables);
        let variables = containers().flat_map(|container| &container.env).chain(printed);
        let variables: FxHashSet<(&str, &str)> = variables.map(|(name, value)| (name.as_str(), &**value)).collect();
        for (name, value) in variables {
            self.repeats.setting(name, value);
            self.learn_text(value);
        }
        let lines = containers().map(|container| container.words.iter().map(|word| &**word).collect::<Vec<&str>>());
        for words in lines.collect::<FxHashSet<_>>() {
            self.learn_text(&words.join("\n"));
            words.windows(2).for_each(|pair| self.learn_argument(pair[0], pair[1]));
        }
        let data: FxHashSet<_> = world.secret_data.iter().collect();
        data.into_iter().for_each(|(key, value)| self.learn_data(key, value));
        if self.repeats.any() {
            let objects = world.objects.iter().flat_map(|object| [&*object.key.name, &*object.key.namespace]);
            let images = containers().flat_map(|each| [&*each.name, each.image.as_deref().unwrap_or_default()]);
            objects.chain(images).collect::<FxHashSet<_>>().into_iter().for_each(|name| self.repeats.name(name));
        }
    }

    pub(super) fn learn_argument(&mut self, previous: &str, argument: &str) {
        match settings::option_of(previous, argument) {
            _ if argument.contains(char::is_whitespace) => {}
            Some((name, value)) => self.repeats.setting(name, value),
            None if settings::is_private_argument(argument) => self.repeats.private(argument),
            None => {}
        }
    }

    pub(super) fn learn_data(&mut self, key: &str, written: &str) {
        let bytes = base64::engine::general_purpose::STANDARD.decode(written).ok();
        let decoded = bytes.as_deref().and_then(|bytes| str::from_utf8(bytes).ok());
        self.repeats.data(key, written, decoded);
        self.learn_text(decoded.unwrap_or(written));
    }
}

fn stands_alone(word: Word<'_>) -> bool {
    let joins = |mut side: std::str::Chars<'_>| {
        side.next().is_some_and(|sign| "-._/".contains(sign)) && side.next().is_some_and(char::is_alphanumeric)
    };
    !word.before.ends_with(['-', '.', '_', '/']) && !joins(word.after.chars())
}

fn stands_as_value(word: Word<'_>) -> bool {
    let after = word.after.trim_start_matches('\\');
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('(', ')'), ('[', ']'), ('<', '>')];
    word.before.ends_with('=')
        || pairs.iter().any(|&(open, close)| word.before.ends_with(open) && after.starts_with(close))
}
