//! Variables, arguments and annotations: their values are hidden unless they are plainly harmless.

use super::names::{Telling, is_harmless, is_of_a_project};
use super::values::{is_object_name, is_ordinary, is_placeholder, is_technical, looks_made_up};
use crate::report::mask::lists::{List, NAMES, Words};

static COMMON_VALUES: List = List::new(|| Words::under("[values]", NAMES));

/// Whether the whole value is hidden.
pub fn is_private(name: &str, value: &str) -> bool {
    match Telling::of(name) {
        _ if is_placeholder(value) => false,
        Some(telling) if telling.fits(value) => true,
        Some(Telling::Reference) => false,
        Some(Telling::Hint) if name.ends_with("secrets") => false,
        _ if name == "key" => false,
        _ => !is_harmless(name) && !is_plain(value),
    }
}

/// The parts of a setting's value to hide.
pub fn hidden<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    match () {
        _ if is_private(name, value) => vec![value],
        _ if is_identifier(name, value) => Vec::new(),
        _ => made_up_words(value),
    }
}

/// A uid, a hash or a generated name that a controller wrote.
fn is_identifier(name: &str, value: &str) -> bool {
    let is_generated = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    is_of_a_project(name) && value.bytes().all(is_generated)
}

/// The option that an argument gives a value to, and that value.
pub fn option_of<'n, 'v: 'n>(previous: &'n str, argument: &'v str) -> Option<(&'n str, &'v str)> {
    let is_option =
        previous.starts_with('-') && !previous.contains(|letter: char| letter.is_whitespace() || letter == '=');
    argument.split_once('=').or((is_option && previous != "-c").then_some((previous, argument)))
}

/// The parts to hide of one argument, which follows `previous`. Nothing stands before the program.
pub fn hidden_in_argument<'v>(previous: &str, argument: &'v str) -> Vec<&'v str> {
    match option_of(previous, argument) {
        _ if argument.contains(char::is_whitespace) => made_up_words(argument),
        Some((name, value)) => hidden(name, value),
        None if !previous.is_empty() && previous != "-c" && is_private_argument(argument) => vec![argument],
        None => made_up_words(argument),
    }
}

/// One that belongs to no option, and is no subcommand, file or other plain value.
pub fn is_private_argument(argument: &str) -> bool {
    let is_word = |part: &str| part.len() >= 3 && is_ordinary(part) && Telling::of(part).is_none();
    let is_name =
        is_object_name(&argument.replace(['_', ':'], "-")) && argument.split(['-', '_', ':', '/']).any(is_word);
    let is_file = argument.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=4).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let has_words = argument.bytes().filter(u8::is_ascii_alphanumeric).count() > 3;
    has_words && !is_placeholder(argument) && !is_plain(argument) && !is_ordinary(argument) && !is_name && !is_file
}

/// A small number, a quantity, a short or common word, an address, a path, an image, a pattern, or options.
fn is_plain(value: &str) -> bool {
    let is_lower = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-.".contains(letter);
    let unit = value.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let is_quantity = (1..=5).contains(&(value.len() - unit.len())) && unit.len() <= 3;
    let is_address = |text: &str| match text.rsplit_once(':') {
        Some((host, port)) => port.parse::<u16>().is_ok() && host.chars().all(is_lower),
        None => text.matches('.').count() >= 2 && text.chars().all(|letter| is_lower(letter) || letter == '/'),
    };
    is_quantity
        || value.len() <= 5 && value.bytes().all(|byte| byte.is_ascii_alphabetic())
        || COMMON_VALUES.has(value)
        || value.split(',').all(is_address)
        || value.starts_with(['/', '-']) && !value.starts_with("---")
        || value.starts_with("./")
        || value.starts_with('^') && value.contains(['(', '$'])
        || is_image(value)
        || value.split(',').all(|number| (1..=3).contains(&number.len()) && number.parse::<u16>().is_ok())
        || value.contains("://") && !value.contains(char::is_whitespace)
}

/// `registry.example/app:1`, or anything with a digest.
fn is_image(value: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-._/:".contains(&byte);
    let (name, has_digest) = value.split_once("@sha256:").map_or((value, false), |(name, _)| (name, true));
    name.bytes().all(is_part) && (has_digest || name.split_once('/').is_some_and(|(host, _)| host.contains('.')))
}

/// Host names, times and digests hold random parts, and are no secrets.
pub fn made_up_words(text: &str) -> Vec<&str> {
    let is_host = |word: &str| word.matches('.').count() >= 2 && !word.contains(char::is_uppercase);
    let mut previous = "";
    let words = text.split(|letter: char| letter.is_whitespace() || "=,;:/?&@\"'`\\()[]{}<>|".contains(letter));
    words
        .filter(|word| {
            let previous_was_dollar = previous.ends_with('$');
            let is_digest = std::mem::replace(&mut previous, word) == "sha256";
            let is_variable =
                previous_was_dollar && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let is_time = word.ends_with('Z') && word[..word.len() - 1].parse::<f64>().is_ok();
            let is_plain = is_digest || is_variable || is_time || word.starts_with(['-', '$']);
            !is_plain && looks_made_up(word) && !is_host(word) && !is_technical(word)
        })
        .collect()
}
