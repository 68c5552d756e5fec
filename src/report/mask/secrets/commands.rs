//! Secrets among the arguments of a known program, on a command line or as the items of a list.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::names::is_harmless;
use super::values::{OPENINGS, is_ordinary, is_placeholder};
use super::{Places, settings};
use crate::parse::scan::ByteSet;
use crate::report::mask::lists::{COMMANDS, List, Words};
use crate::report::mask::words::{Word, first_line, head, run, tail};

/// The options of each program, as `commands.txt` explains them.
static PROGRAMS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let lines = COMMANDS.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "));
    lines.flat_map(|(programs, options)| programs.split(' ').map(move |program| (program, options))).collect()
});

static NAMES: List = List::new(|| Words::of(PROGRAMS.keys().copied().chain(["echo", "printf"]).collect()));

const MOST_ARGUMENTS: usize = 24;
const LONGEST_COMMAND: usize = 1024;

pub fn find(word: Word<'_>, places: &mut Places) {
    if !word.after.starts_with([' ', '\n', '"', '\'', '\\', ',']) || !NAMES.has(word.text) {
        return;
    }
    let arguments = || arguments(head(word.after, LONGEST_COMMAND)).take(MOST_ARGUMENTS).collect::<Vec<_>>();
    let found = match word.text {
        "echo" | "printf" => piped(word).into_iter().collect(),
        program => {
            let Some(options) = PROGRAMS.get(program) else { return };
            let arguments = arguments();
            options.split(' ').flat_map(|option| secrets(option, &arguments)).collect::<Vec<_>>()
        }
    };
    places.extend(found.into_iter().filter(|secret| !is_placeholder(secret)).map(|secret| word.place_of(secret)));
}

/// A container's arguments on one line: `args: [a, b]`.
pub fn listed(word: Word<'_>, places: &mut Places) {
    if !matches!(word.text, "args" | "Args" | "command" | "Command") {
        return;
    }
    let list = word.after.trim_start_matches(['\\', '"']).strip_prefix(':').map(|rest| rest.trim_start_matches(' '));
    let Some(list) = list.and_then(|list| head(list.strip_prefix('[')?, LONGEST_COMMAND).lines().next()) else {
        return;
    };
    let items = list.split(']').next().unwrap_or_default();
    let separator = if items.contains(',') && items.contains(['"', '\'']) || items.contains(", ") { ',' } else { ' ' };
    let is_after_command = word.text.ends_with("rgs") && has_command(word);
    let mut previous = if is_after_command { "command" } else { "" };
    // Go prints a script's words like any others.
    for item in
        items.split(separator).map(|item| item.trim_matches([' ', '\\', '"', '\''])).filter(|item| !item.is_empty())
    {
        if previous == "-c" && separator == ' ' {
            break;
        }
        let hidden = settings::hidden_in_argument(std::mem::replace(&mut previous, item), item);
        places.extend(hidden.into_iter().map(|part| word.place_of(part)));
    }
}

/// Without a `command` beside them, the first of the `args` is the program.
pub fn has_command(args: Word<'_>) -> bool {
    let is_in = |text: &str| ["ommand:", "ommand\":", "ommand\\\":"].iter().any(|key| text.contains(key));
    is_in(tail(args.before, LONGEST_COMMAND)) || is_in(head(args.after, LONGEST_COMMAND))
}

fn secrets<'t>(option: &str, arguments: &[&'t str]) -> Vec<&'t str> {
    let unquoted = |rest: &'t str| rest.trim_start_matches('=').trim_matches(['"', '\'', '\\']);
    let value = |index: usize, option: &str| match after_option(arguments[index], option)? {
        "" => arguments.get(index + 1).copied().filter(|next| !next.starts_with('-')),
        rest if option.len() == 2 && !arguments[index].starts_with("-pass") || rest.starts_with('=') => {
            Some(unquoted(rest))
        }
        _ => None,
    };
    let places = 0..arguments.len();
    match (option.split_at(1), option.parse::<usize>()) {
        (_, Ok(number)) => {
            let plain = arguments.iter().copied().filter(|word| !word.starts_with('-'));
            let plain = plain.take_while(|word| !OPENINGS.has(word) && !word.ends_with(':'));
            plain.skip(number - 1).take(1).filter(|word| !is_ordinary(word)).collect()
        }
        (("+", letter), _) => {
            arguments.iter().filter_map(|word| word.strip_prefix('-')?.strip_prefix(letter)).map(unquoted).collect()
        }
        ((":", option), _) => {
            let accounts = places.filter_map(|index| value(index, option)?.split_once([':', '%', ',']));
            let is_group = |(user, rest): &(&str, &str)| {
                user == rest || *user == "system" || rest.len() < 6 && rest.parse::<u32>().is_ok()
            };
            accounts.filter(|account| !is_group(account)).map(|(_, password)| password).collect()
        }
        _ => places.filter_map(|index| value(index, option)).take(1).collect(),
    }
}

/// The rest of an argument that has this option, also as the last of several letters: `-fsu`.
fn after_option<'t>(argument: &'t str, option: &str) -> Option<&'t str> {
    let letters = argument.strip_prefix('-').filter(|letters| letters.len() <= 5 && ByteSet::LETTERS.spells(letters));
    let is_last = option.len() == 2 && letters.is_some_and(|letters| letters.ends_with(&option[1..]));
    argument.strip_prefix(option).or(is_last.then_some(""))
}

/// `create secret generic db --from-literal=KEY=SECRET`, whatever the key.
pub fn literal(word: Word<'_>) -> Option<Range<usize>> {
    let is_of_a_secret =
        || tail(word.before, LONGEST_COMMAND).rsplit("create ").next().is_some_and(|rest| rest.starts_with("secret "));
    let pair = (word.text == "--from-literal" && is_of_a_secret())
        .then(|| arguments(head(word.after.get(1..)?, LONGEST_COMMAND)).next())??;
    let (key, value) = pair.split_once('=')?;
    let value = value.trim_matches(['"', '\'', '\\']);
    (!is_harmless(key) && !is_placeholder(value)).then(|| word.place_of(value))
}

/// `echo SECRET | docker login --password-stdin`.
fn piped(word: Word<'_>) -> Option<&str> {
    let (given, reader) = first_line(word.after, 300).split_once('|')?;
    let takes_secret = ["password-stdin", "passwd", "base64", "sudo -S", "kinit", "with-token"]
        .iter()
        .any(|sign| reader.contains(sign));
    arguments(given).filter(|word| !word.starts_with('-')).last().filter(|_| takes_secret)
}

/// The words up to the end of the command, without quotes or the punctuation of a list.
fn arguments(mut rest: &str) -> impl Iterator<Item = &str> {
    // The quote that closes the program's own name.
    rest = rest.trim_start_matches(['\\', '"', '\'']);
    std::iter::from_fn(move || {
        loop {
            rest = rest
                .trim_start_matches(|letter: char| letter.is_whitespace() || ",[".contains(letter) || letter == '\\');
            let quote = rest.chars().next().filter(|first| "\"'".contains(*first));
            let quoted = quote
                .and_then(|quote| rest[1..].split_once(quote))
                .filter(|(inside, _)| !inside.contains('\n') && !inside.starts_with([' ', ',']));
            let (word, after) =
                quoted.unwrap_or_else(|| rest.split_at(run(rest, |letter| !letter.is_whitespace()).len()));
            rest = after;
            match word {
                "" if quoted.is_none() => return None,
                "&&" | "||" | "|" | ";" => return None,
                "-" | "args:" | "Args:" | "args" | ":" | "]" | "]," => {}
                _ if quoted.is_some() => return Some(word.trim_end_matches('\\')),
                _ if word.ends_with(';') => {
                    rest = "";
                    return Some(word.trim_end_matches(';'));
                }
                _ => return Some(word.trim_end_matches([',', ']', '"', '\'', '\\', '`'])),
            }
        }
    })
}
