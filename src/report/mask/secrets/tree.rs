//! Masking of JSON, where the keys tell what a value is.

use serde_json::{Map, Value};

use super::data::Owner;
use super::names::Telling;
use super::{Secrets, mark, place_of, settings};
use crate::report::mask::{MARK, Sort};

impl Secrets {
    pub fn redact_tree(&mut self, value: &mut Value) {
        self.walk(value, false);
    }

    /// The items of a SecretList do not repeat their kind.
    fn walk(&mut self, value: &mut Value, is_listed_secret: bool) {
        match value {
            Value::Array(items) => {
                let messages = items
                    .iter_mut()
                    .filter_map(|item| if item.get("line").is_some() { item.get_mut("message") } else { Some(item) });
                self.together(messages.filter_map(as_string).collect());
                items.iter_mut().for_each(|item| self.walk(item, is_listed_secret));
            }
            Value::Object(fields) => self.object(fields, is_listed_secret),
            _ => {}
        }
    }

    fn object(&mut self, fields: &mut Map<String, Value>, is_listed_secret: bool) {
        let text = |key| fields.get(key).and_then(Value::as_str).map(str::to_owned);
        let (kind, name) = (text("kind").unwrap_or_default(), text("name"));
        self.arguments(fields);
        for (key, field) in fields {
            match (key.as_str(), field) {
                ("data" | "stringData" | "binaryData", Value::Object(data)) => {
                    let owner = match kind.as_str() {
                        _ if is_listed_secret || key == "stringData" => Owner::Secret,
                        "Secret" => Owner::Secret,
                        "ConfigMap" => Owner::ConfigMap,
                        _ => Owner::Unknown,
                    };
                    for (key, entry) in data {
                        if owner == Owner::Secret {
                            self.learn_data(key, entry.as_str().unwrap_or_default());
                            blank(entry);
                        }
                        self.named(key, entry);
                        as_string(entry).into_iter().for_each(|text| hide_parts(text, |text| owner.hidden(key, text)));
                    }
                }
                ("annotations" | "variables" | "env", Value::Object(settings)) => {
                    settings.iter_mut().for_each(|(name, value)| self.setting(name, value));
                }
                ("value", field) if name.is_some() => self.setting(name.as_deref().unwrap_or_default(), field),
                ("items", field) => self.walk(field, kind == "SecretList"),
                (key, field) => self.named(key, field),
            }
        }
    }

    fn arguments(&mut self, fields: &mut Map<String, Value>) {
        let mut lists: Vec<_> =
            fields.iter_mut().filter(|(key, _)| matches!(key.as_str(), "command" | "args")).collect();
        lists.sort_by_key(|(key, _)| *key != "command");
        let lists = lists.into_iter().filter_map(|(_, list)| list.as_array_mut());
        let mut words: Vec<_> = lists.flatten().filter_map(as_string).collect();
        self.together(words.iter_mut().map(|word| &mut **word).collect());
        let mut previous = String::new();
        for word in words {
            let before = std::mem::replace(&mut previous, word.clone());
            let name =
                Some(&before).filter(|flag| flag.starts_with("--") && !flag.contains('=') && !word.starts_with('-'));
            if name.and_then(|flag| Telling::of(flag)).is_some_and(|name| name.fits(word.trim_start_matches(MARK))) {
                *word = MARK.into();
            }
            if !before.is_empty() {
                self.learn_argument(&before, word);
            }
            hide_parts(word, |word| settings::hidden_in_argument(&before, word));
        }
    }

    /// As the lines of one text, since an option or a PEM block goes on in the next.
    fn together(&mut self, texts: Vec<&mut String>) {
        if texts.len() < 2 {
            return;
        }
        let mut whole = texts.iter().map(|text| text.as_str()).collect::<Vec<_>>().join("\n");
        self.redact(&mut whole, Sort::Words);
        let mut lines = whole.split('\n');
        for text in texts {
            *text = lines.by_ref().take(text.split('\n').count()).collect::<Vec<_>>().join("\n");
        }
    }

    fn setting(&mut self, name: &str, value: &mut Value) {
        if value.is_number() && settings::is_private(name, &value.to_string()) {
            return self.hide(value);
        }
        let Value::String(text) = value else { return self.named(name, value) };
        self.repeats.setting(name, text);
        if settings::is_private(name, text) {
            *text = MARK.into();
        } else {
            self.redact(text, Sort::Words);
            hide_parts(text, |text| settings::hidden(name, text));
        }
    }

    fn named(&mut self, name: &str, value: &mut Value) {
        match (Telling::of(name), &mut *value) {
            (Some(name), Value::String(text)) if name.fits(text) => self.hide(value),
            (Some(Telling::Password), Value::Number(_)) => self.hide(value),
            (Some(_), Value::Array(items)) => items.iter_mut().for_each(|item| self.named(name, item)),
            _ => self.walk(value, false),
        }
    }

    fn hide(&mut self, value: &mut Value) {
        self.repeats.secret(value.as_str().unwrap_or_default());
        blank(value);
    }
}

fn blank(value: &mut Value) {
    if !value.is_null() && value != "" {
        *value = MARK.into();
    }
}

fn as_string(value: &mut Value) -> Option<&mut String> {
    if let Value::String(text) = value { Some(text) } else { None }
}

fn hide_parts(text: &mut String, parts: impl FnOnce(&str) -> Vec<&str>) {
    let places = parts(text).into_iter().map(|part| place_of(text, part)).collect();
    mark(text, places);
}
