//! Secrets in an address or a connection string.

use std::ops::Range;

use super::values::{is_placeholder, is_random, looks_made_up};
use crate::report::mask::lists::{List, TOKENS, Words};
use crate::report::mask::words::{Word, head, run, tail};

static HOOKS: List = List::new(|| Words::under("[addresses]", TOKENS));

const SHORTEST_TOKEN: usize = 12;

pub fn secret(word: Word<'_>) -> Option<Range<usize>> {
    let found = match word.after.as_bytes() {
        [b':', b'/', b'/', ..] => in_url(&word.after[3..]),
        [b':', b'\\', b'/', b'\\', b'/', ..] => in_url(&word.after[5..]),
        [b'%', b'3', b'A' | b'a', b'%', b'2', ..] => in_encoded_url(word.after),
        [b':', ..] => in_password_file(word).or_else(|| before_host(word, ':')),
        [b'/', ..]
            if ["thin:", "oci:", "sqlplus ", "expdp ", "impdp "].iter().any(|lead| word.before.ends_with(lead)) =>
        {
            Some(account(&word.after[1..]).rsplit_once('@')?.0)
        }
        [b'/', ..] => in_webhook(word).or_else(|| before_host(word, '/')),
        _ => None,
    };
    found.filter(|value| !is_placeholder(value)).map(|value| word.place_of(value))
}

/// Whether an account's password can stand after this word.
pub fn may_follow(word: Word<'_>) -> bool {
    word.after.starts_with(':')
        && (word.after.starts_with(":5432:") || memchr::memchr(b'@', head(word.after, 160).as_bytes()).is_some())
}

fn account(text: &str) -> &str {
    run(head(text, 512), |letter| !letter.is_whitespace() && !"\"<>`".contains(letter))
}

/// `user:password@host`, or a token in the user's place.
fn in_url(rest: &str) -> Option<&str> {
    memchr::memchr(b'@', head(rest, 512).as_bytes())?;
    let url = account(rest);
    let first_at = url.find('@')?;
    let onward = url[first_at..].split("@sha256:").next()?;
    let at = first_at + run(onward, |letter| !"?,".contains(letter)).rfind('@')?;
    let Some((user, password)) = url[..at].split_once(':') else {
        return Some(&url[..at]).filter(|user| user.len() >= SHORTEST_TOKEN && !user.contains('/') && is_random(user));
    };
    if matches!(password, "" | "x-oauth-basic") && is_random(user) {
        return Some(user);
    }
    // In `registry:5000/app@sha256:…` the colon starts a port.
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    (!user.contains(['/', '[']) && !is_port).then_some(password)
}

fn in_encoded_url(rest: &str) -> Option<&str> {
    let (_, rest) =
        rest.split_at_checked("%3A%2F%2F".len()).filter(|(start, _)| start.eq_ignore_ascii_case("%3A%2F%2F"))?;
    let (user_info, _) = account(rest).split("%20").next()?.split("%0A").next()?.rsplit_once("%40")?;
    Some(user_info.split_once("%3A").or_else(|| user_info.split_once("%3a"))?.1)
}

/// Without a scheme: `user:password@tcp(host)/database`, `user:password@host:5432`, `user/password@//host`.
fn before_host(word: Word<'_>, separator: char) -> Option<&str> {
    let near = head(&word.after[1..], 160);
    memchr::memchr(b'@', near.as_bytes())?;
    let (password, host) = account(near).rsplit_once('@')?;
    let port = host.split_once(':').map(|(_, port)| run(port, |letter| letter.is_ascii_digit()));
    let is_database = host.starts_with("tcp(") || host.starts_with("unix(") || host.starts_with("//");
    let is_secret =
        is_database || port.is_some_and(|port| !port.is_empty()) && separator == ':' || looks_made_up(password);
    let is_inner = password.contains([':', '/']) && !is_database || tail(word.before, 1) == "/";
    (is_secret && !is_inner && !host.starts_with("sha256") && !host.starts_with('v')).then_some(password)
}

/// PostgreSQL's `host:port:database:user:password`.
fn in_password_file(word: Word<'_>) -> Option<&str> {
    let mut fields = account(word.after.strip_prefix(":5432:")?).splitn(3, ':');
    fields.nth(2)
}

fn in_webhook(word: Word<'_>) -> Option<&str> {
    if !word.text.ends_with(|last: char| last.is_ascii_lowercase()) || !word.text.contains('.') {
        return None;
    }
    let hook = HOOKS.iter().find_map(|hook| {
        let (host, path) = hook.split_at(hook.find('/')?);
        word.after.strip_prefix(path).filter(|_| word.text.ends_with(host))
    });
    Some(run(hook?, |letter| letter.is_ascii_alphanumeric() || "/_-:@".contains(letter)).trim_end_matches(':'))
}
