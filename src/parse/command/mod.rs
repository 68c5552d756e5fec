//! Command lines: the prompt, and what kubectl or oc was asked for.

mod arguments;
mod k9s;
mod prompt;

use super::item::Command;
use super::tokens::{Token, is_name};
use super::word_list::Index;

static WORDS: Index = Index::of(include_str!("../../../grammars/formats/commands.txt"));

/// A prompt, a command, or both.
pub struct CommandLine<'a> {
    pub host: Option<&'a str>,
    /// `None` after the prompt of any other program, whose words are left unread.
    pub command: Option<Command>,
    /// Every kind that was asked for, as in `get deploy,pods`.
    pub kinds: Vec<String>,
    pub end: usize,
}

pub fn is_prompt(word: Token) -> bool {
    prompt::read(word).is_some() || k9s_view(word).is_some()
}

fn k9s_view(word: Token) -> Option<Command> {
    word.text.starts_with('┌').then(|| k9s::view(word.paste.body, word.rest_of_line()))?
}

/// A command with no prompt before it.
pub fn starts_at(word: Token) -> bool {
    program(word, word.starts_line()).is_some()
}

pub fn read<'a>(first: Token<'a>) -> Option<CommandLine<'a>> {
    let paste = first.paste;
    if let command @ Some(_) = k9s_view(first) {
        return Some(CommandLine { host: None, command, kinds: Vec::new(), end: paste.line_end(first.start) });
    }
    let prompt = prompt::read(first);
    let typed = match &prompt {
        Some(prompt) => paste.token_on_line(prompt.end),
        None => Some(first).filter(|&word| word.may_start_line()),
    };
    let Some(program) = typed.and_then(|word| program(word, prompt.is_some() || word.starts_line())) else {
        let prompt = prompt?;
        let host = typed.and_then(|word| ssh_target(word)).or(prompt.host);
        return Some(CommandLine { host, command: None, kinds: Vec::new(), end: prompt.end });
    };
    first.mark_record();
    let mut line = arguments::read(program);
    line.host = prompt.as_ref().and_then(|prompt| prompt.host);
    let lists = line.command.as_ref().is_some_and(|command| matches!(command.verb.as_str(), "get" | "describe"));
    let is_sentence = |rest: Token<'a>| match program.runs_on() {
        true => lists && is_name(rest.text) && !rest.opens_output(),
        false => rest.line().nth(2).is_some(),
    };
    (prompt.is_some() || !paste.token_on_line(line.end).is_some_and(is_sentence)).then_some(line)
}

fn ssh_target<'a>(ssh: Token<'a>) -> Option<&'a str> {
    let mut words = ssh.line().take(8).map(|word| word.text);
    words.next().filter(|&program| program == "ssh")?;
    while let Some(word) = words.next() {
        match word {
            "-i" | "-p" | "-l" | "-o" | "-J" | "-F" => _ = words.next(),
            _ if word.starts_with('-') => {}
            _ => return word.rsplit('@').next(),
        }
    }
    None
}

/// The word that names kubectl, if a verb follows. People's own short names count only where a command is expected.
fn program<'a>(first: Token<'a>, is_expected: bool) -> Option<Token<'a>> {
    let word = first.line().take(4).find(|word| !(is_expected && WORDS.get(word.text) == Some("wrapper")))?;
    let is_kubectl = matches!(word.text, "oc" | "./oc" | "oc.exe" | "k" | "kubectl" | "kubectl.exe")
        || word.text.ends_with("/kubectl")
        || word.text.ends_with("kubectl.sh")
        || word.text.ends_with(".kubectl");
    let is_alias = is_expected && word.initial() == b'k' && (word.text.len() <= 3 || word.text.ends_with("ctl"));
    if !is_kubectl && !is_alias {
        return None;
    }
    let mut words = word.line().skip(1).take(12).map(|word| word.text);
    while let Some(next) = words.next() {
        match next {
            _ if WORDS.get(next) == Some("flag") => _ = words.next(),
            _ if next.starts_with('-') || next == "adm" => {}
            _ => return (WORDS.get(next) == Some("verb")).then_some(word),
        }
    }
    None
}
