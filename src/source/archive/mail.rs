//! A mail as it was sent, or a mailbox: each body and attachment is a file.

use std::io::Read;

use mail_parser::decoders::html::html_to_text;
use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{Encoding, Message, MessageParser, MessagePart, MimeHeaders};
use rustc_hash::FxHashMap;

use super::member_name;
use crate::source::Gap;
use crate::source::unpack::{Layers, Unpacker};

/// Headers that mail programs write, and that a copy of a mail's text lacks.
const TRANSPORT_HEADERS: [&str; 5] =
    ["mime-version", "content-transfer-encoding", "received", "return-path", "delivered-to"];
const MAILBOX_MARK: &[u8] = b"From ";

/// Whether the file opens with the headers of a mail.
pub fn is_mail(head: &[u8]) -> bool {
    let lines = head.split_inclusive(|&byte| byte == b'\n').skip(usize::from(head.starts_with(MAILBOX_MARK)));
    let mut names = lines.enumerate().filter(|(number, line)| *number == 0 || !matches!(line[0], b' ' | b'\t'));
    let name_of = |line: &[u8]| {
        let length = line.iter().position(|byte| !(byte.is_ascii_alphanumeric() || *byte == b'-'))?;
        (line[length] == b':').then_some(length)
    };
    let headers: Vec<_> = names.by_ref().map_while(|(_, line)| Some(&line[..name_of(line)?])).collect();
    let is_among = |name: &&[u8], known: &[&str]| known.iter().any(|each| name.eq_ignore_ascii_case(each.as_bytes()));
    // A log may open with `received: 5 bytes`.
    headers.iter().any(|name| is_among(name, &TRANSPORT_HEADERS) && name[0].is_ascii_uppercase()) && headers.len() > 1
}

pub fn read_mail(unpacker: &mut Unpacker<'_, '_>, name: &str, bytes: &mut dyn Read, layers: Layers) {
    let raw = unpacker.read_whole(name, bytes);
    let parser = MessageParser::default();
    if raw.starts_with(MAILBOX_MARK) {
        for (mail, number) in MessageIterator::new(raw.as_slice()).map_while(Result::ok).zip(1..) {
            if let Some(message) = parser.parse(mail.contents()) {
                read_parts(unpacker, name, &format!("{number}/"), &message, layers);
            }
        }
    } else if let Some(message) = parser.parse(&raw).filter(is_encoded) {
        read_parts(unpacker, name, "", &message, layers);
    } else {
        unpacker.plain_text(name, &raw, layers);
    }
}

/// A mail that is not can be read, and cited, as it stands.
fn is_encoded(message: &Message<'_>) -> bool {
    !matches!(&message.parts[..], [only] if only.encoding == Encoding::None && !is_flowed(only))
}

fn is_flowed(part: &MessagePart<'_>) -> bool {
    part.content_type()
        .and_then(|kind| kind.attribute("format"))
        .is_some_and(|form| form.eq_ignore_ascii_case("flowed"))
}

fn read_parts(unpacker: &mut Unpacker<'_, '_>, mail: &str, folder: &str, message: &Message<'_>, layers: Layers) {
    // Of two alternatives, `text_body` has the plain one.
    let html = if has_only_a_stub_in_plain(message) { &message.html_body[..] } else { &[] };
    let mut parts: Vec<_> = message.text_body.iter().chain(html).chain(&message.attachments).copied().collect();
    parts.sort_unstable();
    parts.dedup();
    let mut uses = FxHashMap::<&str, usize>::default();
    for part in parts.into_iter().filter_map(|id| message.part(id)) {
        if !unpacker.admit_entry() {
            return;
        }
        let inner = part.attachment_name().unwrap_or(match part {
            _ if part.is_text_html() => "body.html",
            _ if part.is_text() => "body.txt",
            _ if part.is_message() => "forwarded.eml",
            _ => "attachment",
        });
        let inner = match *uses.entry(inner).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{folder}{inner}"),
            repeat => format!("{folder}{repeat}/{inner}"),
        };
        let name = member_name(mail, inner.as_bytes());
        if part.content_type().and_then(|kind| kind.subtype()).is_some_and(|kind| kind.ends_with("-signature")) {
            unpacker.needless(Gap::skipped(&name, "it is the signature of a mail"));
            continue;
        }
        if part.is_encoding_problem {
            unpacker.gap(Gap::cut(&name, "its encoding in the mail is damaged; send the file itself"));
        }
        let joined = part.text_contents().filter(|_| is_flowed(part)).map(|text| join_flowed(part, text));
        let mut content = joined.as_ref().map_or(part.contents(), String::as_bytes);
        let size = content.len() as u64;
        unpacker.member(&name, &mut content, Some(size), layers);
    }
}

/// Some senders put no more than a notice in the plain alternative.
fn has_only_a_stub_in_plain(message: &Message<'_>) -> bool {
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).count();
    let plain: usize = message.text_bodies().filter_map(MessagePart::text_contents).map(letters).sum();
    let html = message.html_bodies().filter_map(MessagePart::text_contents).map(|html| letters(&html_to_text(html)));
    html.sum::<usize>() > 2 * plain
}

/// In `format=flowed`, a line that ends in a space goes on in the next, and one that starts with a space has one more.
fn join_flowed(part: &MessagePart<'_>, text: &str) -> String {
    let drops_space = part.content_type().and_then(|kind| kind.attribute("delsp")).is_some_and(|said| said == "yes");
    let (mut joined, mut goes_on) = (String::new(), false);
    for line in text.lines() {
        let line = if goes_on { line.trim_start_matches('>') } else { line };
        let line = line.strip_prefix(' ').unwrap_or(line);
        goes_on = line.ends_with(' ') && line != "-- ";
        joined.extend([&line[..line.len() - usize::from(goes_on && drops_space)], if goes_on { "" } else { "\n" }]);
    }
    joined
}
