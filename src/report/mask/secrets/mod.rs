//! Finds secrets by their place in an object, by the words before them and by their look, and writes marks over them.

mod accounts;
mod assignments;
mod below;
mod commands;
mod data;
mod layout;
mod names;
mod pairs;
mod phrases;
mod refusals;
mod repeats;
mod settings;
mod shapes;
mod tree;
mod urls;
mod values;

use std::ops::Range;

use super::words::Word;
use super::{MARK, Sort};
use crate::parse::scan::ByteSet;
use data::Kinds;
pub use layout::Parents;
use repeats::Repeats;
pub use values::is_ordinary;

type Places = Vec<Range<usize>>;

#[derive(Default)]
pub struct Secrets {
    pub repeats: Repeats,
    is_in_pem: bool,
}

impl Secrets {
    pub fn redact(&mut self, text: &mut String, sort: Sort) {
        let (mut places, mut doubtful) = find(text, sort);
        places.iter().for_each(|place| self.repeats.secret(&text[place.clone()]));
        if sort == Sort::Words && text.contains('\n') {
            layout::find(text, &mut doubtful);
        }
        places.append(&mut doubtful);
        mark(text, places);
    }

    fn learn_text(&mut self, text: &str) {
        find(text, Sort::Name).0.into_iter().for_each(|place| self.repeats.secret(&text[place]));
    }

    /// Hides a line of base64 that follows the opening of a PEM block in an earlier text.
    pub fn follow_pem(&mut self, text: &mut String) {
        let last_word = text.split_whitespace().next_back().unwrap_or_default();
        if self.is_in_pem && !text.contains("-----") && last_word.chars().all(shapes::is_base64) {
            let end = text.trim_end().len();
            let body = end - last_word.len()..end;
            return mark(text, Vec::from([body]));
        }
        self.is_in_pem = text.rfind("-----BEGIN") > text.rfind("-----END");
    }
}

/// The secrets, and what is hidden only where it stands because it could be one.
fn find(text: &str, sort: Sort) -> (Places, Places) {
    let (mut places, mut doubtful, kinds) = (Places::new(), Places::new(), Kinds::new(text));
    let (mut at, mut data_end) = (0, 0);
    while let Some(word) = Word::next(text, at) {
        at = word.end();
        if word.text.len() < shapes::SHORTEST_TOKEN && is_number(word) {
            continue;
        }
        if let Some(end) = shapes::end_of_fingerprint(word) {
            at = end;
            continue;
        }
        commands::find(word, &mut places);
        accounts::find(word, &mut places);
        let found = shapes::secret(word)
            .or_else(|| urls::secret(word))
            .or_else(|| commands::literal(word))
            .or_else(|| pairs::secret(word))
            .or_else(|| assignments::secret(word))
            .or_else(|| phrases::secret(word))
            .or_else(|| refusals::secret(word));
        if let Some(place) = found {
            at = at.max(place.end);
            places.push(place);
        } else if sort == Sort::Words {
            pairs::setting(word, &mut doubtful);
            commands::listed(word, &mut doubtful);
            shapes::scrambled(word, &mut doubtful);
            doubtful.extend(accounts::with_signs(word).or_else(|| assignments::variable(word)));
            if word.start() >= data_end {
                data_end = data::flow(word, &kinds, &mut doubtful);
            }
        }
    }
    if !text.is_ascii() {
        phrases::translated(text, &mut places);
    }
    if sort == Sort::Words {
        below::find(text, &mut doubtful);
    }
    (places, doubtful)
}

/// Much of a log is times, addresses and counts, which announce nothing. A password's hash has its number between dollars.
fn is_number(word: Word<'_>) -> bool {
    const NUMERIC: ByteSet = ByteSet::of(b"0123456789.-TZ");
    NUMERIC.spells(word.text) && !word.after.starts_with(['$', '+', '/']) && !urls::may_follow(word)
}

/// Line by line, so that line numbers still hold.
fn mark(text: &mut String, mut places: Places) {
    // The word in an earlier mark, or in someone else's.
    places.retain(|place| !place.is_empty() && !text[place.start..].trim_start_matches('[').starts_with(&MARK[1..]));
    if places.is_empty() {
        return;
    }
    places.sort_by_key(|place| place.start);
    places.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for place in places {
        out += &text[copied..place.start];
        for line in text[place.clone()].split_inclusive('\n') {
            match line.trim() {
                "" => out += line,
                _ => out.extend([&line[..line.len() - line.trim_start().len()], MARK, &line[line.trim_end().len()..]]),
            }
        }
        copied = place.end;
    }
    *text = out + &text[copied..];
}

/// The place of `part`, which must be a slice of `whole`.
fn place_of(whole: &str, part: &str) -> Range<usize> {
    crate::cite::Span::of(whole, part).range()
}
