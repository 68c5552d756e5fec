//! Finds what identifies a cluster or its owner: addresses, domains, hosts and cloud accounts.

mod accounts;
mod domains;
mod stand_ins;

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use super::lists::{DOMAINS, List, Words};
use super::secrets::is_ordinary;
use super::words::{Word, head, run, tail};
pub use domains::is_public;
pub use stand_ins::StandIns;

static ACCOUNT_LABELS: List = List::new(|| Words::under("[accounts]", DOMAINS));

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    Address,
    Host,
    Domain,
    Mail,
    Account,
}

fn find<'t>(text: &'t str, found: &mut dyn FnMut(Identity, &'t str)) {
    let mut at = 0;
    while let Some(word) = Word::next(text, at) {
        at = word.end();
        if let Some(address) = colon_address(word) {
            at = at.max(word.start() + address.len());
            found(Identity::Address, address);
        } else if let Some(address) = mail(word) {
            at = word.start() + address.len();
            found(Identity::Mail, address);
        } else {
            accounts::named(word).into_iter().for_each(|name| found(Identity::Account, name));
            domains::without_dots(word).into_iter().for_each(|(identity, name)| found(identity, name));
            labelled(word).into_iter().for_each(|(identity, name)| found(identity, name));
            for part in word.text.split('_').map(|part| part.trim_matches(['.', '-'])).filter(|part| part.len() < 254) {
                dotted_addresses(part, found);
                dashed_addresses(part, found);
                let (backwards, rest) = domains::split_backwards(part).unzip();
                let name = domains::own_part(word, rest.unwrap_or(part));
                let name = name.map(|name| with_accents(text, word.place_of(name)));
                backwards.into_iter().chain(name).for_each(|name| found(Identity::Domain, name));
            }
        }
    }
}

/// A word ends at a letter such as `ü`, and a domain name does not.
fn with_accents(text: &str, place: Range<usize>) -> &str {
    let before = tail(&text[..place.start], 63);
    let is_accented = |letter: char| ('À'..='ɏ').contains(&letter) && letter.is_alphabetic();
    let kept = before.trim_end_matches(|letter: char| is_accented(letter) || letter.is_ascii_alphanumeric());
    &text[place.start - if before.ends_with(is_accented) { before.len() - kept.len() } else { 0 }..place.end]
}

fn is_own_address(text: &str) -> bool {
    text.parse::<Ipv4Addr>().is_ok_and(|address| {
        !address.is_loopback() && !matches!(address.octets(), [0 | 255, ..] | [169, 254, 169, 254])
    })
}

/// `10.0.3.7`, also with a port after a dot, as tcpdump prints it.
fn dotted_addresses<'t>(part: &'t str, found: &mut dyn FnMut(Identity, &'t str)) {
    for number in part.split(|letter: char| !letter.is_ascii_digit() && letter != '.') {
        let number = number.trim_matches('.');
        let address = number.match_indices('.').nth(3).map_or(number, |(end, _)| &number[..end]);
        if is_own_address(address) && number.matches('.').count() <= 4 {
            found(Identity::Address, address);
        }
    }
}

/// The same in a name: `ip-10-0-3-7`, `10-0-3-7.shop.pod`.
fn dashed_addresses<'t>(part: &'t str, found: &mut dyn FnMut(Identity, &'t str)) {
    for number in part.split(|letter: char| !letter.is_ascii_digit() && letter != '-') {
        let number = number.trim_matches('-');
        let address = number.match_indices('-').nth(3).map_or(number, |(end, _)| &number[..end]);
        if is_own_address(&address.replace('-', ".")) {
            let place = crate::cite::Span::of(part, address).range();
            match ["ip-", "host-", "ec2-"].iter().find(|prefix| part[..place.start].ends_with(**prefix)) {
                Some(prefix) => found(Identity::Host, &part[place.start - prefix.len()..place.end]),
                None => found(Identity::Address, address),
            }
        } else if let Some((_, rest)) = number.split_once('-').filter(|_| part.contains("ec2-")) {
            // The 2 of `ec2` is no part of it.
            dashed_addresses(rest, found);
        }
    }
}

/// An IPv6 or a hardware address.
fn colon_address(word: Word<'_>) -> Option<&str> {
    // As switches print a hardware address.
    let is_quartet = |part: &str| part.len() == 4 && u16::from_str_radix(part, 16).is_ok();
    if word.text.len() == 14 && word.text.split('.').all(is_quartet) {
        return Some(word.text);
    }
    if !word.after.starts_with(':') || word.text.len() > 4 {
        return None;
    }
    let text = run(head(word.onward(), 48), |letter| letter.is_ascii_alphanumeric() || letter == ':');
    let text = text.strip_suffix(':').filter(|rest| !rest.ends_with(':')).unwrap_or(text);
    let is_address = |text: &&str| {
        let is_hardware =
            text.len() == 17 && text.split(':').all(|pair| pair.len() == 2 && u8::from_str_radix(pair, 16).is_ok());
        is_hardware || text.parse::<Ipv6Addr>().is_ok() && text.contains(|letter: char| letter.is_ascii_digit())
    };
    // Some programs add the port without brackets.
    [Some(text), text.rsplit_once(':').map(|(address, _)| address)].into_iter().flatten().find(is_address)
}

/// An e-mail address, or the user and host of a shell's prompt.
fn mail(word: Word<'_>) -> Option<&str> {
    let tag = if word.after.starts_with('+') {
        run(head(word.after, 64), |letter| letter != '@' && letter != ' ')
    } else {
        ""
    };
    let sign = ["@", "%40"].into_iter().find(|sign| word.after[tag.len()..].starts_with(sign))?;
    let host = Word::next(head(&word.after[tag.len() + sign.len()..], 254), 0).filter(|host| host.start() == 0)?;
    let is_prompt =
        [":~", ":/", " ~"].iter().any(|folder| host.after.starts_with(folder)) || word.before.ends_with('[');
    let host = host.text.trim_end_matches('.');
    (is_prompt || domains::may_be_host(host))
        .then(|| &word.onward()[..word.text.len() + tag.len() + sign.len() + host.len()])
}

/// What is known by the words around it.
fn labelled(word: Word<'_>) -> Option<(Identity, &str)> {
    let near = tail(word.before, 64);
    let lead = near.trim_end_matches([' ', '"', '\'', '\\', ':', '=', '/']);
    let gap = &near[lead.len()..];
    let label = lead.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter)).next()?;
    let label = label.replace(['_', '-'], "").to_ascii_lowercase();
    let name = word.text.trim_end_matches('.');
    let is_value = gap.contains([':', '=', '/']) && !word.after.starts_with(':');
    if let Some(number) = amazon_account(word) {
        return Some((Identity::Account, number));
    }
    let is_project = ["gce://", "gcr.io/", "pkg.dev/"].iter().any(|registry| near.ends_with(registry))
        && !near.ends_with("k8s.gcr.io/");
    let is_user = near.contains("arn:") && near.ends_with(":user/");
    let is_uuid = name.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_id = is_uuid || name.len() >= 6 && name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    // A ServiceAccount and an OpenShift project are objects of the cluster.
    let is_label =
        ACCOUNT_LABELS.has_ending_of(&label) && !label.contains("serviceaccount") && !lead.ends_with("service account");
    let is_named = is_value || gap.contains(['"', '\'']) && label != "account";
    let is_account = is_label && (is_id || is_named && name.len() >= 6 && !is_ordinary(name))
        || is_uuid
            && (matches!(&*label, "id" | "client" | "principal" | "application" | "directory")
                || lead.ends_with("microsoftonline.com"));
    if is_project || is_user || is_account {
        return Some((Identity::Account, name));
    }
    let is_instance =
        name.strip_prefix("i-").is_some_and(|id| id.len() == 17 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let is_node = matches!(label.as_str(), "nodename" | "hostname")
        || label == "node" && (gap == "/" || gap.starts_with(":  ") || gap == "=\"");
    (is_instance || is_value && is_node && name.contains(|letter: char| letter.is_ascii_digit() || letter == '-'))
        .then_some((Identity::Host, name))
}

/// Twelve digits, unless they count bytes.
fn amazon_account(word: Word<'_>) -> Option<&str> {
    let number = word
        .text
        .split(['.', '-', '_'])
        .find(|part| part.len() == 12 && part.bytes().all(|byte| byte.is_ascii_digit()))?;
    let near = [tail(word.before, 80), head(word.onward(), 80)].concat().to_ascii_lowercase();
    let before = &word.text[..word.place_of(number).start - word.start()];
    let is_in_uuid = before.rsplit('-').map(str::len).take(4).eq([0, 4, 4, 4]);
    (!is_in_uuid
        && (["arn:", "aws", "account", "owner"].iter().any(|sign| near.contains(sign)) || word.before.ends_with('/')))
    .then_some(number)
}
