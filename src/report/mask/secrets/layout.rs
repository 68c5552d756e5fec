//! Follows the indentation of YAML, JSON and describe text, to know which lines are variables, arguments or data.

use super::data::{Kinds, Owner};
use super::names::Telling;
use super::values::is_placeholder;
use super::{Places, commands, place_of, settings};
use crate::report::mask::words::{Word, head, run};

/// What the lines under a key are.
#[derive(Clone, Copy, PartialEq)]
enum Inside {
    Other,
    /// Variables or annotations.
    Settings,
    Arguments,
    Data(Owner),
    /// The rest of a value that is hidden.
    Hidden,
    /// The rest of a value that is shown, but for its made-up words.
    Shown,
    /// What stands under a name such as `password`: the secret, or keys that say where it is.
    Secret,
}

struct Line<'t> {
    /// A list's dash counts as indentation, since YAML lets it stand level with its key.
    depth: usize,
    key: Option<&'t str>,
    /// Where the key starts.
    key_depth: usize,
    /// Key and value.
    whole: &'t str,
    value: &'t str,
}

impl<'t> Line<'t> {
    fn read(line: &'t str) -> Option<Self> {
        let indent = run(line, |letter| matches!(letter, ' ' | '\t' | '>')).len();
        let item = line[indent..].strip_prefix("- ").map(str::trim_start);
        let whole = item.unwrap_or(&line[indent..]);
        let (depth, key_depth) = (indent + usize::from(item.is_some()), line.len() - whole.len());
        let whole = whole.trim_end();
        let pair = whole
            .split_once(": ")
            .or_else(|| whole.split_once(":\t"))
            .or_else(|| Some((whole.strip_suffix(':')?, &whole[whole.len()..])));
        let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte));
        let (key, value) = match pair.map(|(key, value)| (unquoted(key), value)).filter(|(key, _)| is_key(key)) {
            Some((key, value)) => (Some(key), value.trim_start()),
            None => (None, whole),
        };
        (!whole.is_empty()).then(|| Self { depth, key, key_depth, whole, value: unquoted(value) })
    }

    fn opens_block(&self) -> bool {
        matches!(self.value, "|" | "|-" | "|+" | ">" | ">-" | ">+")
    }

    fn has_no_value(&self) -> bool {
        matches!(self.value, "" | "{" | "[" | "}" | "]" | "}," | "],")
    }
}

fn unquoted(text: &str) -> &str {
    let bare = text.strip_suffix(',').unwrap_or(text);
    ['"', '\''].iter().find_map(|&quote| bare.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

pub fn find(text: &str, places: &mut Places) {
    let kinds = Kinds::new(text);
    let mut parents: Vec<(usize, Inside)> = Vec::new();
    // The variable whose `value` follows, or the option whose argument does.
    let mut previous = "";
    for line in text.lines().filter_map(Line::read) {
        parents.truncate(parents.partition_point(|&(depth, _)| depth < line.depth));
        let inside = parents.last().map_or(Inside::Other, |&(_, inside)| inside);
        let (hidden, below) = match (inside, line.key) {
            (Inside::Hidden, _) | (Inside::Secret, None) if !is_placeholder(line.whole) => (vec![line.whole], inside),
            (Inside::Hidden, _) => (Vec::new(), inside),
            (Inside::Shown, _) => (settings::made_up_words(line.whole), inside),
            (_, None) if line.has_no_value() => (Vec::new(), inside),
            (Inside::Arguments, _) => {
                let argument = unquoted(line.whole);
                (settings::hidden_in_argument(std::mem::replace(&mut previous, argument), argument), Inside::Shown)
            }
            (Inside::Settings, Some("name")) => {
                previous = line.value;
                parents.push((line.depth, Inside::Settings));
                (Vec::new(), Inside::Other)
            }
            (Inside::Settings, Some("value")) => setting(std::mem::take(&mut previous), &line),
            (Inside::Settings, Some(name)) => setting(name, &line),
            (Inside::Settings, None) => (settings::hidden_in_argument("", line.value), Inside::Shown),
            (Inside::Data(Owner::ConfigMap), _) if line.opens_block() => (Vec::new(), Inside::Other),
            (Inside::Data(_), _) if line.opens_block() => (Vec::new(), Inside::Hidden),
            (Inside::Data(owner), key) => {
                let below = if owner == Owner::Secret { Inside::Hidden } else { inside };
                (owner.hidden(key.unwrap_or_default(), line.value), below)
            }
            (_, Some(key)) => {
                let word = Word::within(text, place_of(text, key).start, key.len());
                previous = if matches!(key, "args" | "Args") && commands::has_command(word) { "command" } else { "" };
                under_key(key, &line, kinds.owner(key, place_of(text, key).start))
            }
            (_, None) => (Vec::new(), Inside::Other),
        };
        places.extend(hidden.into_iter().map(|part| place_of(text, part)));
        parents.push((if line.key.is_some() { line.key_depth } else { line.depth }, below));
    }
}

fn setting<'t>(name: &str, line: &Line<'t>) -> (Vec<&'t str>, Inside) {
    let rest = if settings::is_private(name, "several lines") { Inside::Hidden } else { Inside::Shown };
    match () {
        _ if line.opens_block() => (Vec::new(), rest),
        _ if name == "valueFrom" => (Vec::new(), Inside::Other),
        // describe prints a long annotation under its name.
        _ if line.has_no_value() => (Vec::new(), if rest == Inside::Hidden { Inside::Secret } else { Inside::Shown }),
        _ => (settings::hidden(name, line.value), if is_placeholder(line.value) { Inside::Other } else { rest }),
    }
}

fn under_key<'t>(key: &str, line: &Line<'t>, owner: Option<Owner>) -> (Vec<&'t str>, Inside) {
    let is_password = || Telling::of(key).is_some_and(|name| matches!(name, Telling::Password | Telling::Token));
    let below = match key {
        // describe prints the first one beside the heading.
        "Annotations" => {
            let first = line.value.split_once(": ").or_else(|| line.value.split_once('='));
            return (first.map_or(Vec::new(), |(name, value)| settings::hidden(name, value.trim())), Inside::Settings);
        }
        _ if line.opens_block() && Telling::of(key).is_some_and(|name| name != Telling::Hint) => Inside::Hidden,
        _ if !line.has_no_value() && is_password() && !is_placeholder(line.value) => Inside::Secret,
        _ if !line.has_no_value() => Inside::Other,
        "env" | "Environment" | "environment" | "Env" | "extraEnv" | "extraEnvVars" | "annotations" => Inside::Settings,
        "args" | "Args" | "command" | "Command" | "extraArgs" => Inside::Arguments,
        _ if is_password() => Inside::Secret,
        _ => owner.map_or(Inside::Other, Inside::Data),
    };
    (Vec::new(), below)
}

/// The lines under which the next line of a file stands. Put before an excerpt, they tell what its lines are.
#[derive(Default)]
pub struct Parents(Vec<(usize, String)>);

impl Parents {
    /// How much of a line they need.
    pub const BYTES: usize = 200;
    const MOST: usize = 64;

    pub fn pass(&mut self, line: &str) {
        let Some(read) = Line::read(line) else { return };
        self.0.truncate(self.0.partition_point(|&(depth, _)| depth < read.depth));
        if self.0.len() < Self::MOST && (read.key.is_some() || read.has_no_value()) {
            self.0.push((read.depth, head(line.trim_end(), Self::BYTES).to_owned()));
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, line)| line.as_str())
    }
}
