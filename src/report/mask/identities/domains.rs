//! Tells a domain name from the name of a file or a field, and a customer's from a public one.

use super::Identity;
use crate::report::mask::lists::{DOMAINS, List, Words};
use crate::report::mask::words::{Word, head, run, tail};

static TOP_LEVELS: List = List::new(|| Words::under("[top-levels]", DOMAINS));
static DOUBTFUL: List = List::new(|| Words::under("[doubtful]", DOMAINS));
static EXTENSIONS: List = List::new(|| Words::under("[extensions]", DOMAINS));
static SOURCES: List = List::new(|| Words::under("[sources]", DOMAINS));
static FIELDS: List = List::new(|| Words::under("[fields]", DOMAINS));
static HOSTS: List = List::new(|| Words::under("[hosts]", DOMAINS));
static PUBLIC: List = List::new(|| Words::under("[public]", DOMAINS));
static PROVIDERS: List = List::new(|| Words::under("[providers]", DOMAINS));

/// What stands before the name of a host in messages.
const LEADS: [&str; 10] =
    ["://", "lookup ", "host ", "host=", "Host: ", "host: ", "ENOTFOUND ", "resolve ", "valid for ", ", not "];

/// The longest entry of `list` that is `name` or a domain above it.
fn under<'n>(list: &Words, name: &'n str) -> Option<&'n str> {
    let above = name.match_indices('.').map(|(dot, _)| &name[dot + 1..]);
    std::iter::once(name).chain(above).find(|domain| list.has(domain))
}

pub fn is_public(name: &str) -> bool {
    under(&PUBLIC, name).is_some()
}

/// It has a dot and ends in letters, and is neither a file nor a systemd unit.
pub fn may_be_host(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, top)| {
        let is_file = (SOURCES.has(top) || EXTENSIONS.has(top)) && top.len() > 2 || top == "go";
        top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_file
    })
}

/// A domain that is written backwards, as in a label, and what follows it. Under `com` and `org` it is mostly a vendor's.
pub fn split_backwards(part: &str) -> Option<(&str, &str)> {
    let (top, rest) = part.split_once('.').filter(|(top, _)| matches!(*top, "edu" | "gov"))?;
    let (owner, rest) = rest.split_once('.')?;
    Some((&part[..top.len() + 1 + owner.len()], rest))
}

/// The part of a domain name that is the owner's own.
pub fn own_part<'t>(word: Word<'_>, part: &'t str) -> Option<&'t str> {
    let mut name = part;
    while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, last)| EXTENSIONS.has(last)) {
        name = stem;
    }
    let (stem, last) = name.rsplit_once('.')?;
    let top = last.split('-').next()?;
    let name = &name[..stem.len() + 1 + top.len()];
    let opens_as_host = stem.split_once('.').is_some_and(|(first, _)| HOSTS.has(first));
    let is_country =
        top.len() == 2 && top.bytes().all(|byte| byte.is_ascii_lowercase()) && (opens_as_host || !DOUBTFUL.has(top));
    let is_field = FIELDS.has(run(name, |letter| letter != '.')) && !matches!(top, "com" | "net" | "org" | "io")
        || ["java.", "net.ipv4.", "net.ipv6.", "net.netfilter."].iter().any(|start| name.starts_with(start));
    let is_one_case = !top.contains(char::is_uppercase) || !name.contains(char::is_lowercase);
    let is_known = (is_country || TOP_LEVELS.has(top)) && is_one_case && !is_field && !word.after.starts_with('(');
    if !(is_known || may_be_host(name) && stands_for_host(word, name, top)) {
        return None;
    }
    // A vendor's own clusters lie deeper under its name than its services do.
    let is_deep = name.ends_with(".com") && name.matches('.').count() > 4;
    match (under(&PUBLIC, name).filter(|_| !is_deep), under(&PROVIDERS, name)) {
        (Some(public), provider) if public.len() > provider.map_or(0, str::len) => None,
        (_, Some(provider)) => name.strip_suffix(provider)?.strip_suffix('.'),
        _ => Some(name),
    }
}

/// A part of a directory's `DC=acme,DC=com`, or a machine among the names of a certificate.
pub fn without_dots(word: Word<'_>) -> Option<(Identity, &str)> {
    if tail(word.before, 3).eq_ignore_ascii_case("dc=") && head(word.after, 4).eq_ignore_ascii_case(",dc=") {
        return Some((Identity::Domain, word.text));
    }
    let is_numbered = word.text.ends_with(|last: char| last.is_ascii_digit()) && !word.text.contains('.');
    let list = || Some(tail(word.before, 400).rsplit_once("is valid for ")?.1);
    let is_in_list = |list: &str| list.split(' ').all(|name| name.ends_with(',') || matches!(name, "not" | ""));
    (is_numbered && word.before.ends_with(' ') && list().is_some_and(is_in_list)).then_some((Identity::Host, word.text))
}

/// By its place, whatever its ending. A Service is `name.namespace`, with or without `.svc`.
fn stands_for_host(word: Word<'_>, name: &str, top: &str) -> bool {
    let is_service =
        name.split('.').any(|label| label == "svc") || name.matches('.').count() == 1 && !DOUBTFUL.has(top);
    let is_user = head(word.after, 64).split(['/', ' ']).next().is_some_and(|rest| rest.contains('@'));
    let has_port =
        word.after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()));
    let before = word.before.trim_end_matches(['"', '\'', '\\']);
    let has_lead = LEADS.iter().any(|lead| before.ends_with(lead)) || before.ends_with('@');
    !is_service && !is_user && (has_lead || has_port && !SOURCES.has(top) && !name.contains(char::is_uppercase))
}
