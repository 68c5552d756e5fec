//! The verb, operands and flags after the word that names kubectl.

use std::mem::take;

use super::{CommandLine, WORDS};
use crate::cite::Span;
use crate::parse::item::Command;
use crate::parse::resource::kind_or_guess;
use crate::parse::tokens::{Token, is_count, is_name};

/// Reads by the grammar of each verb, because the output may follow on the same line.
pub fn read<'a>(program: Token<'a>) -> CommandLine<'a> {
    let (paste, mut command) = (program.paste, Command::default());
    let mut operands: Vec<&str> = Vec::new();
    let mut end = program.end();
    let mut is_continued = false;
    while let Some(word) = paste.token_at(end).filter(|word| take(&mut is_continued) || !word.starts_line()) {
        let text = word.text;
        if text == "\\" {
            end = word.end();
            is_continued = true;
        } else if text.starts_with("$(") {
            operands.push(text);
            end = quoted_end(word);
        } else if text.starts_with(['|', '>']) || text.starts_with("2>") || (text == "--" && !command.verb.is_empty()) {
            command.filtered |= text.starts_with('|');
            end = tail_end(word);
        } else if text.starts_with('-') && !text.starts_with("---") {
            end = flag(word, &mut command);
        } else if command.verb.is_empty() {
            command.verb = match text {
                "adm" => String::new(),
                "log" => "logs".into(),
                verb => verb.into(),
            };
            end = word.end();
        } else if takes_operand(word, &command.verb, &operands) {
            operands.push(text);
            end = word.end();
        } else {
            break;
        }
    }
    command.span = Span::new(program.start, end);
    if command.verb == "project" {
        command.namespace = operands.first().filter(|name| is_name(name)).map(|name| (*name).to_owned());
    }
    let kinds = name_target(&mut command, &operands);
    CommandLine { host: None, command: Some(command), kinds, end }
}

fn takes_operand(word: Token, verb: &str, operands: &[&str]) -> bool {
    let wanted = match verb {
        "apply" | "version" | "events" | "diff" | "replace" | "status" => 0,
        "logs" | "exec" | "rsh" | "drain" | "cordon" | "uncordon" | "run" | "debug" | "cluster-info" => 1,
        "rollout" | "taint" | "label" | "annotate" | "set" | "auth" => 3,
        _ => 2,
    };
    if !word.runs_on() && word.line().take(6).take_while(|next| next.initial() != b'-').count() <= 3 {
        return !matches!(word.text, ";" | "&&" | "#");
    }
    let given = operands.len() + operands.iter().filter(|operand| wanted > 1 && operand.contains('/')).count();
    let is_plain = !word.initial().is_ascii_uppercase() && word.initial() != b'`' && !word.text.ends_with(':');
    given < wanted && word.text != ";" && is_plain && (operands.is_empty() || !word.opens_output())
}

fn flag(word: Token, command: &mut Command) -> usize {
    let is_switch = command.verb == "logs" && matches!(word.text, "-f" | "-p");
    let (name, value, end) = match word.text.split_once('=') {
        _ if WORDS.get(word.text) == Some("flag") && !is_switch => {
            let value = word.following_on_line();
            (word.text, value.map_or("", |value| value.text), quoted_end(value.unwrap_or(word)))
        }
        Some((name, value)) if name.starts_with("--") || name.len() == 2 => (name, value, quoted_end(word)),
        _ if word.text.starts_with("--") => (word.text, "", word.end()),
        _ => word.text.split_at_checked(2).map_or((word.text, "", word.end()), |(name, rest)| (name, rest, word.end())),
    };
    let named = || Some(value.trim_matches(['"', '\''])).filter(|name| is_name(name)).map(str::to_owned);
    match name {
        "-n" | "--namespace" => command.namespace = named(),
        "-c" | "--container" => command.container = named(),
        "-A" | "--all-namespaces" => command.all_namespaces = value != "false",
        "-p" | "--previous" => command.previous = command.verb == "logs" && value != "false",
        "-l" | "--selector" | "--field-selector" | "--for" | "-f" | "--filename" => command.filtered = true,
        _ => {}
    }
    end
}

/// Where the word ends for the shell, which goes on to close a quote or a `$(`.
fn quoted_end(first: Token) -> usize {
    const MOST_WORDS: usize = 40;
    let Some(at) = first.text.find(['\'', '"', '(']) else { return first.end() };
    let close = match first.text.as_bytes()[at] {
        b'(' => ')',
        quote => char::from(quote),
    };
    let closes = |word: &Token| word.text[if word.start == first.start { at + 1 } else { 0 }..].contains(close);
    first.line().take(MOST_WORDS).find(closes).unwrap_or(first).end()
}

/// Past a pipe, a redirection or the command that `exec` runs.
fn tail_end(sign: Token) -> usize {
    if !sign.runs_on() {
        return sign.paste.line_end(sign.start);
    }
    let program = if sign.text.len() <= 2 { sign.following_on_line().unwrap_or(sign) } else { sign };
    let mut wanted = usize::from(["grep", "sed", "awk", "jq", "yq"].iter().any(|name| program.text.ends_with(name)));
    let (mut end, mut is_quoted) = (program.end(), false);
    for word in program.line().skip(1).take(16) {
        let is_option = word.initial() == b'-' || is_count(word.text);
        if !is_quoted && !is_option {
            let Some(left) = wanted.checked_sub(1) else { break };
            wanted = left;
        }
        is_quoted ^= word.text.matches(['"', '\'']).count() % 2 == 1;
        end = word.end();
    }
    end
}

/// Fills in the kind and name, and returns every kind that was asked for.
fn name_target(command: &mut Command, operands: &[&str]) -> Vec<String> {
    let operands = match command.verb.as_str() {
        "rollout" | "set" => operands.get(1..).unwrap_or_default(),
        "config" | "auth" | "cluster-info" | "cp" | "login" | "project" | "apply" | "certificate" => &[],
        _ => operands,
    };
    let implied = match command.verb.as_str() {
        "logs" | "exec" | "rsh" | "attach" | "port-forward" | "run" | "debug" => Some("pod"),
        "drain" | "cordon" | "uncordon" => Some("node"),
        _ => None,
    };
    let Some((&first, mut rest)) = operands.split_first() else { return Vec::new() };
    let (resources, name) = match (first.split_once('/'), implied) {
        (Some((resource, name)), _) => (resource, Some(name)),
        (None, Some(resource)) => (resource, Some(first)),
        (None, None) => (first, rest.split_off_first().copied()),
    };
    let is_one = rest.is_empty() || !matches!(command.verb.as_str(), "get" | "describe");
    command.filtered |= name.is_some();
    command.name = name.filter(|name| is_one && is_name(name) && !name.ends_with('-')).map(str::to_owned);
    if let ("logs", [container]) = (command.verb.as_str(), rest) {
        command.container = Some((*container).to_owned());
    }
    let is_resource = |resource: &&str| *resource != "all" && resource.starts_with(char::is_alphabetic);
    let kinds: Vec<String> = resources.split(',').filter(is_resource).map(|name| kind_or_guess(name).into()).collect();
    command.kind = kinds.first().filter(|_| !resources.contains(',')).cloned();
    kinds
}
