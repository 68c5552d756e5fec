//! Secrets that are known by the name in front of them, in YAML, JSON, flags, options, variables and messages.

use std::ops::Range;

use super::names::{Telling, is_harmless};
use super::settings;
use super::values::{OPENINGS, is_object_name, is_placeholder, is_random, looks_made_up};
use crate::report::mask::lists::{List, MESSAGES, Words};
use crate::report::mask::words::{Word, head, run, tail};

static CONNECTIVES: List = List::new(|| Words::under("[connectives]", MESSAGES));

/// A value is judged by its start.
pub const JUDGED: usize = 200;

pub fn secret(word: Word<'_>) -> Option<Range<usize>> {
    let is_flag = word.text.starts_with('-') && word.text.len() > 4;
    let is_spaced = word.after.starts_with(' ') && word.after.trim_start_matches(' ').starts_with(['=', ':'])
        || word.after.starts_with(" -> ");
    let is_tag = tail(word.before, 12)
        .trim_end_matches(|letter: char| letter == ':' || letter.is_ascii_alphanumeric())
        .ends_with('<')
        && word.before.ends_with(['<', ':']);
    if !is_flag
        && !is_spaced
        && !is_tag
        && !word.after.starts_with([':', '=', '"', '\'', '\\', '>', ']', '%', '&', '*'])
    {
        return None;
    }
    let name = Telling::of(word.text)?;
    // MySQL says whether a password was sent.
    if word.before.ends_with("(using ") && [": YES)", ": NO)"].iter().any(|answer| word.after.starts_with(answer)) {
        return None;
    }
    if is_tag && word.after.starts_with(['>', ' ']) {
        let rest =
            word.after[run(head(word.after, JUDGED), |letter| !"<>\n".contains(letter)).len()..].strip_prefix('>')?;
        let content = run(rest, |letter| letter != '<' && letter != '\n');
        let is_closed = rest[content.len()..].starts_with("</");
        return (is_closed && name.fits(content)).then(|| word.place_of(content));
    }
    match Assignment::after(word) {
        Some(assignment) => assignment.header().or_else(|| assignment.secret(name)),
        // Python prints a map's items as pairs.
        None if name == Telling::Password && word.before.ends_with("('") && word.after.starts_with("', '") => {
            Assignment::after_flag(word)?.secret(name)
        }
        None if is_flag => Assignment::after_flag(word)?.secret(name),
        None => None,
    }
}

/// A made-up value in `NAME=value`, as a log or a shell prints a variable, unless the name makes it harmless.
pub fn variable(word: Word<'_>) -> Option<Range<usize>> {
    let is_variable = word.after.starts_with('=')
        && word.text.contains('_')
        && !word.text.bytes().any(|byte| byte.is_ascii_lowercase());
    let assignment = Assignment::field(Some(word).filter(|_| is_variable && !is_harmless(word.text))?)?;
    let value = &assignment.rest[..assignment.length(head(assignment.rest, JUDGED))];
    let is_secret = !is_placeholder(value) && settings::made_up_words(value) == [value];
    is_secret.then(|| word.place_of(value))
}

pub struct Assignment<'t> {
    key: Word<'t>,
    /// From the start of the value, inside any quote.
    pub rest: &'t str,
    /// The opening quote, with the backslashes that escape it.
    quote: &'t str,
    by_colon: bool,
    /// No sentence is written like this.
    certain: bool,
}

impl<'t> Assignment<'t> {
    fn after(key: Word<'t>) -> Option<Self> {
        let is_go_field = key.text.starts_with(|letter: char| letter.is_ascii_uppercase()) || key.text == "password";
        Self::of(key, is_go_field || tail(key.before, JUDGED).contains("map["))
    }

    /// Under a key that no sentence has.
    pub fn field(key: Word<'t>) -> Option<Self> {
        Some(Self { certain: true, ..Self::of(key, true)? })
    }

    /// Go prints `Key:value`, without a space.
    fn of(key: Word<'t>, may_be_go: bool) -> Option<Self> {
        let key_quote = quote(key.after);
        let closed = &key.after[key_quote.len()..];
        let closed = closed.strip_prefix(']').or(closed.strip_prefix("**")).unwrap_or(closed);
        let sign = closed.trim_start_matches(' ');
        let signs = ["=>", "->", ":=", ":", "=", "%3D", "%3d"];
        let spaced = signs.iter().find_map(|each| sign.strip_prefix(each))?;
        // Markdown's bold may close after the colon.
        let spaced = spaced.strip_prefix("**").filter(|_| key.before.ends_with("**")).unwrap_or(spaced);
        let by_colon = sign.starts_with(':') && !sign.starts_with(":=");
        let value = if by_colon || sign.len() < closed.len() { spaced.trim_start_matches([' ', '\t']) } else { spaced };
        // The first of a list, and Python's bytes.
        let value = value.strip_prefix(['[', 'b']).filter(|rest| !quote(rest).is_empty()).unwrap_or(value);
        let quote = quote(value);
        let is_identifier = key.text.contains('_') || key.text.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
        let certain = !by_colon
            || !quote.is_empty()
            || is_identifier
            || key.indent().is_some()
            || key.before.ends_with(" de ")
            || may_be_go && value.len() == spaced.len();
        let assignment = Self { key, rest: &value[quote.len()..], quote, by_colon, certain };
        // A file in a list, as in `["/etc/tls.key"]: "localhost"`.
        if by_colon && key.before.ends_with('/') && key.after[key_quote.len()..].starts_with(']') {
            return None;
        }
        if by_colon && quote.is_empty() {
            // As in `volume "db-password": not found`, `vault-token:1.4`, `serviceaccount:ci:api-token:` and `/etc/passwd: …`.
            let ends_a_name = !key_quote.is_empty() && !value.starts_with(|letter: char| letter.is_ascii_digit());
            let is_joined = value.len() == spaced.len() && key_quote.is_empty() && !may_be_go;
            let first = run(head(value, JUDGED), |letter| !letter.is_whitespace() && !",;\"".contains(letter));
            if (ends_a_name || is_joined || key.before.ends_with('/')) && (!looks_made_up(first) || first.contains(':'))
            {
                return None;
            }
        }
        Some(assignment)
    }

    /// `--password x`, also as two items of a list.
    fn after_flag(key: Word<'t>) -> Option<Self> {
        let gap = key.after[quote(key.after).len()..].trim_start_matches(',');
        let value = gap.trim_start();
        let value = value.strip_prefix("- ").unwrap_or(value);
        let quote = quote(value);
        let rest = &value[quote.len()..];
        // As in `for "--token" flag`.
        let is_mention = key.after.starts_with("\" ") && quote.is_empty();
        (!rest.starts_with('-') && !is_mention).then_some(Self { key, rest, quote, by_colon: false, certain: true })
    }

    /// What follows the scheme in `Authorization: Token …`, and all of a `Cookie`.
    fn header(&self) -> Option<Range<usize>> {
        let name = self.key.text.rsplit(['-', '_', '.']).next()?;
        let value = self.rest.trim_start_matches('[');
        let line = run(head(value, 8192), |letter| !"\n\"'\\)]}".contains(letter)).trim_end();
        let secret = if name.eq_ignore_ascii_case("cookie") {
            Some(line).filter(|line| run(line, |letter| letter != ' ').contains('='))?
        } else if name.eq_ignore_ascii_case("authorization") {
            let (scheme, rest) = line.split_once(' ')?;
            let schemes = [
                "bearer",
                "basic",
                "token",
                "apikey",
                "api-key",
                "key",
                "negotiate",
                "ntlm",
                "oauth",
                "splunk",
                "ssws",
                "bot",
            ];
            let credential = run(rest, |letter| !" ,;".contains(letter));
            let is_known = schemes.iter().any(|known| scheme.eq_ignore_ascii_case(known));
            Some(credential)
                .filter(|word| is_known && !OPENINGS.has(word) && *word != "token" || looks_made_up(word))?
        } else {
            return None;
        };
        (!is_placeholder(secret)).then(|| self.key.place_of(secret))
    }

    pub fn opens_block(&self) -> bool {
        self.quote.is_empty()
            && matches!(
                run(head(self.rest, 3), |letter| !letter.is_whitespace()),
                "|" | "|-" | "|+" | ">" | ">-" | ">+"
            )
    }

    pub fn secret(&self, name: Telling) -> Option<Range<usize>> {
        let near = head(self.rest, JUDGED);
        let value = &near[..self.length(near)];
        let is_call = self.quote.is_empty() && (value.contains("(\"") || value.contains("('"));
        let is_secret = !self.opens_block()
            && !is_call
            && name.fits(value)
            && (!self.quote.is_empty() || !self.is_message(name, value));
        is_secret.then(|| self.key.place_of(&self.rest[..self.length(self.rest)]))
    }

    fn is_message(&self, name: Telling, value: &str) -> bool {
        let first = run(value, |letter| !letter.is_whitespace());
        let following = &self.rest[first.len()..];
        let goes_on = following.starts_with(' ');
        let bare = first.trim_end_matches([',', '.', ';']);
        let is_key_or_size = self.by_colon && first.ends_with(':') || following.starts_with(" bytes");
        let is_opening = OPENINGS.has(bare) && !bare.eq_ignore_ascii_case("correct");
        if is_key_or_size || is_opening && (!self.certain || goes_on && !self.key.after.starts_with('=')) {
            return true;
        }
        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic() || b"'-".contains(&byte))
        };
        let second = run(head(following.trim_start_matches(' '), JUDGED), |letter| !letter.is_whitespace());
        let is_sentence = self.by_colon
            && goes_on
            && is_word(bare)
            && !looks_made_up(bare)
            && is_word(second.trim_end_matches([',', '.']));
        match name {
            // As in `line 4: DB_PASSWORD: unbound variable`.
            _ if self.certain => is_sentence && self.key.before.ends_with(": ") && !CONNECTIVES.has(second),
            Telling::Password => is_sentence && !CONNECTIVES.has(second),
            _ if looks_made_up(bare) => false,
            _ => !is_random(bare) || is_object_name(bare) && bare.contains(['-', '.', '/']) || bare.contains("://"),
        }
    }

    /// Of the value at the start of `text`.
    pub fn length(&self, text: &str) -> usize {
        if !self.quote.is_empty() {
            let is_end = |&at: &usize| {
                text[at..].starts_with('\n') || text[at..].starts_with(self.quote) && !text[..at].ends_with('\\')
            };
            return text
                .match_indices(['\n', '"', '\'', '\\', '&'])
                .map(|(at, _)| at)
                .find(is_end)
                .unwrap_or(text.len());
        }
        // ODBC's braces.
        if let Some(end) =
            text.strip_prefix('{').filter(|_| !self.by_colon).and_then(|rest| head(rest, JUDGED).find('}'))
        {
            return end + 2;
        }
        let starts_line = self.key.indent().is_some();
        let is_end = |&(at, letter): &(usize, char)| {
            let next = &text[at + letter.len_utf8()..];
            let ends_word =
                || next.is_empty() || next.starts_with(|next: char| next.is_whitespace() || ",;)]}\"".contains(next));
            match letter {
                '\n' | '\r' => true,
                ' ' if starts_line && self.by_colon => starts_option(next, ':'),
                _ if starts_line && self.by_colon => false,
                '\\' => next.starts_with(['n', '"', '\\']),
                ',' | ';' | '&' => ends_word() || starts_option(next, '=') || starts_option(next, ':'),
                '"' | '\'' | '`' | ')' | ']' | '}' => ends_word() || next.starts_with(':'),
                _ => letter.is_whitespace(),
            }
        };
        text[..text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at)].trim_end().len()
    }
}

fn starts_option(text: &str, sign: char) -> bool {
    let name = run(head(text, 64), |letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter));
    !name.is_empty() && text[name.len()..].starts_with(sign)
}

/// The quote at the start of `text`, however it is escaped, or nothing.
fn quote(text: &str) -> &str {
    let escapes = run(head(text, 16), |letter| letter == '\\').len();
    let length = ["\"", "'", "&quot;", "&#34;"].iter().find(|quote| text[escapes..].starts_with(**quote));
    length.map_or("", |quote| &text[..escapes + quote.len()])
}
