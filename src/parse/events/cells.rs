//! The cells of one event row, told apart by what they hold.
//!
//! ```text
//! Warning  BackOff  2m (x12 over 5m)  kubelet, node-a  Back-off restarting failed container
//! shop  2m  Warning  BackOff  pod/web-0  Back-off restarting failed container
//! 5m  2m  12  {kubelet node-a}  spec.containers{app}  Warning  BackOff  Back-off restarting failed container
//! ```

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cond, fail, opt, success};
use nom::sequence::{separated_pair, terminated};

use super::layout::Column;
use crate::parse::resource::kind_named;
use crate::parse::scan::ByteSet;
use crate::parse::tokens::{
    Gap, Input, Parsed, Token, any_word, date, is_age, is_camel_case, is_capitalised, is_count, is_name, matched,
    on_line, one_of_words, phrase, token, token_if, word, word_as,
};
use crate::parse::word_list::Index;

static PLAIN_WORDS: Index = Index::of(include_str!("../../../grammars/formats/event-words.txt"));

const WORD_BYTES: ByteSet = ByteSet::ALPHANUMERIC.and(b"-./_");

#[derive(Default, Clone, Copy)]
pub struct Cells<'a> {
    pub namespace: &'a str,
    pub first: &'a str,
    pub last: &'a str,
    pub count: &'a str,
    pub severity: &'a str,
    pub reason: &'a str,
    pub component: &'a str,
    pub host: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
    pub field_path: &'a str,
}

enum Cell<'a> {
    Empty,
    Text(&'a str),
    /// With the count and the age of the first, where it repeated.
    Time(&'a str, Option<(&'a str, &'a str)>),
    Object {
        kind: &'a str,
        name: &'a str,
    },
    Source {
        component: &'a str,
        host: Option<&'a str>,
    },
}

/// The cells before the message. Under a header more of them may be empty.
pub fn cells<'a>(start: Input<'a>, columns: &[Column], is_headed: bool) -> Parsed<'a, Cells<'a>> {
    let (mut cells, mut input) = (Cells::default(), start);
    for (index, &column) in columns.iter().enumerate().take_while(|(_, column)| **column != Column::Message) {
        let grammar = |input| match column {
            Column::Source => {
                let is_last = columns.get(index + 1) == Some(&Column::Message);
                source(input, is_last, is_headed || !columns.contains(&Column::Object))
            }
            _ => cells.cell(input, column, is_headed),
        };
        let found = if input.offset() == start.offset() { grammar(input) } else { on_line(grammar)(input) };
        match (found, column) {
            (Ok((rest, cell)), _) => {
                cells.put(column, cell);
                input = rest;
            }
            (Err(_), Column::Source | Column::SubObject | Column::Host) => {}
            (Err(_), Column::Namespace | Column::Count) if is_headed => {}
            (Err(error), _) => return Err(error),
        }
    }
    // An age after the reason is describe's: then what stood before the type was the end of a message.
    let has_age_next = || cells.component.is_empty() && input.opens_with(on_line(word(is_age)));
    let is_vague = || cells.kind.is_empty() && cells.count.is_empty() && !is_sure_reason(cells.reason);
    let is_timed_first = columns.first() != Some(&Column::Type);
    let is_doubtful = !is_headed && (has_age_next() || ((is_timed_first || cells.last.is_empty()) && is_vague()));
    matched((input.offset() > start.offset() && !is_doubtful).then_some((input, cells)))
}

impl<'a> Cells<'a> {
    /// These cells and one more, which stands after the message.
    pub fn and_trailing(mut self, input: Input<'a>, column: Column) -> Option<Self> {
        let (_, cell) = self.cell(input, column, true).ok()?;
        self.put(column, cell);
        Some(self)
    }

    /// What a column may hold, after the cells so far.
    fn cell(&self, input: Input<'a>, column: Column, is_headed: bool) -> Parsed<'a, Cell<'a>> {
        if input.text.trim_ascii_start().starts_with("<n") {
            let (rest, _) = one_of_words(&["<none>", "<nil>"])(input)?;
            return matched(is_headed.then_some((rest, Cell::Empty)));
        }
        let text = |fits: &dyn Fn(&str) -> bool| word(fits).map(Cell::Text).parse(input);
        match column {
            Column::First | Column::Last => time(input),
            Column::Object => object(input, is_headed),
            Column::Namespace => text(&|text| is_name(text) && !is_age(text)),
            Column::Count => text(&is_count),
            Column::Type => severity(input, !self.last.is_empty()),
            Column::Reason => text(&|text| {
                // Such as `checkRole`: not every controller starts its reasons with a capital.
                let is_coined = !self.severity.is_empty() && text.contains(char::is_uppercase);
                is_reason(text, is_headed || is_coined || !self.count.is_empty())
            }),
            // Alone, a kind must be one that is known, or a message would lose its first word.
            Column::Kind => text(&|text| {
                is_capitalised(text) && (is_headed || !self.name.is_empty() || kind_named(text) == Some(text))
            }),
            Column::SubObject => sub_object(input),
            Column::Host | Column::Source => text(&is_name),
            Column::Name if self.name.is_empty() => {
                word(is_name).map(|name| Cell::Text(event_subject(name).unwrap_or(name))).parse(input)
            }
            Column::Name => word_as(event_subject).map(|_| Cell::Empty).parse(input),
            Column::Message => fail().parse(input),
        }
    }

    fn put(&mut self, column: Column, cell: Cell<'a>) {
        match cell {
            Cell::Empty => {}
            Cell::Text(text) => *self.of(column) = text,
            Cell::Time(time, series) => {
                *self.of(column) = time;
                (self.count, self.first) = series.unwrap_or((self.count, self.first));
            }
            Cell::Object { kind, name } => (self.kind, self.name) = (kind, name),
            Cell::Source { component, host } => (self.component, self.host) = (component, host.unwrap_or(self.host)),
        }
    }

    fn of(&mut self, column: Column) -> &mut &'a str {
        match column {
            Column::Namespace => &mut self.namespace,
            Column::First => &mut self.first,
            Column::Last => &mut self.last,
            Column::Count => &mut self.count,
            Column::Type => &mut self.severity,
            Column::Reason | Column::Message => &mut self.reason,
            Column::Source => &mut self.component,
            Column::Host => &mut self.host,
            Column::Object | Column::Name => &mut self.name,
            Column::Kind => &mut self.kind,
            Column::SubObject => &mut self.field_path,
        }
    }
}

/// A terminal may have lost the tab after it, as in `WarningFailed`, where old kubectl's column was one short.
fn severity(input: Input<'_>, may_be_joined: bool) -> Parsed<'_, Cell<'_>> {
    let (_, first) = token(input)?;
    let is_whole = |rest: &str| rest.is_empty() || (may_be_joined && is_sure_reason(rest));
    let found = ["Normal", "Warning"].into_iter().find(|name| first.text.strip_prefix(name).is_some_and(is_whole));
    matched(found.map(|name| (input.resume_at(first.start + name.len()), Cell::Text(&first.text[..name.len()]))))
}

/// `2m`, `2m (x12 over 5m)`, or a date.
fn time(input: Input<'_>) -> Parsed<'_, Cell<'_>> {
    let count = word_as(|text| text.strip_prefix("(x").filter(|count| is_count(count)));
    let series = separated_pair(count, phrase("over"), word_as(|text| text.strip_suffix(')')));
    let (rest, time) = alt((word(is_age), date)).parse(input)?;
    let is_repeated = rest.text.trim_ascii_start().starts_with('(');
    cond(is_repeated, opt(series)).map(|series| Cell::Time(time, series.flatten())).parse(rest)
}

/// `pod/web-0`, and under a header `web-0` alone.
fn object(input: Input<'_>, is_headed: bool) -> Parsed<'_, Cell<'_>> {
    let (_, first) = token(input)?;
    let is_kind = |kind: &str| !kind.is_empty() && kind.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'.');
    let parts = match first.text.split_once('/') {
        Some(parts) => Some(parts).filter(|(kind, _)| is_kind(kind)),
        None => (is_headed && is_name(first.text)).then_some(("", first.text)),
    };
    matched(parts.map(|(kind, name)| {
        // A name that someone masked, as in `<first pod>`, may hold a space.
        let is_open = name.contains('<') && !name.contains('>');
        let end =
            first.line().take(if is_open { 4 } else { 1 }).find(|last| last.text.contains('>')).unwrap_or(first).end();
        (input.resume_at(end), Cell::Object { kind, name: &input.paste.body[first.end() - name.len()..end] })
    }))
}

/// `spec.containers{app}`. Before 1.6 the pause container had a path of words.
fn sub_object(input: Input<'_>) -> Parsed<'_, Cell<'_>> {
    let path = word(|text| text.starts_with("spec.") && text.ends_with('}')).map(Cell::Text);
    alt((path, phrase("implicitly required container POD").map(|()| Cell::Empty))).parse(input)
}

/// `{kubelet node}`, `kubelet, node` or `kubelet`. The cell may be empty, and a message may start like one.
fn source(input: Input<'_>, is_last: bool, is_expected: bool) -> Parsed<'_, Cell<'_>> {
    let named = |input| {
        let (rest, first) = token_if(|first| is_component(first, is_last, is_expected))(input)?;
        let (rest, host) = cond(first.text.ends_with(','), opt(on_line(any_word))).parse(rest)?;
        Ok((rest, Cell::Source { component: first.text.trim_end_matches(','), host: host.flatten() }))
    };
    alt((braced_source, named)).parse(input)
}

fn braced_source(input: Input<'_>) -> Parsed<'_, Cell<'_>> {
    let (rest, component) = word_as(|text| text.strip_prefix('{').filter(|rest| !rest.starts_with('"')))(input)?;
    let closed = || on_line(word_as(|text| text.strip_suffix('}')));
    let (rest, host) = match component.ends_with('}') {
        true => success("").parse(rest)?,
        false => alt((closed(), terminated(on_line(any_word), closed()))).parse(rest)?,
    };
    Ok((rest, Cell::Source { component: component.trim_end_matches('}'), host: Some(host) }))
}

fn is_component(word: Token, is_last: bool, is_expected: bool) -> bool {
    let component = word.text.trim_end_matches(',');
    if !word.initial().is_ascii_alphabetic() || !WORD_BYTES.spells(component) {
        return false;
    }
    let is_lower = word.initial().is_ascii_lowercase();
    if !is_last {
        return is_lower || component.contains('-');
    }
    let next = word.following_on_line();
    let is_known = PLAIN_WORDS.get(component) == Some("component")
        || ["controller", "-scheduler", "-manager", "-autoscaler"].iter().any(|end| component.ends_with(end));
    let is_cell = next.is_some_and(|next| next.gap == Gap::Wide && word.gap == Gap::Wide);
    let is_compound = component.contains(['-', '.', '/', '_']);
    let before_capital = next.is_some_and(|next| next.initial().is_ascii_uppercase());
    is_known || is_cell || (is_expected && is_lower && (is_compound || before_capital))
}

fn is_reason(text: &str, is_expected: bool) -> bool {
    let first = text.as_bytes()[0];
    (first.is_ascii_uppercase() || (is_expected && first.is_ascii_lowercase())) && WORD_BYTES.spells(text)
}

fn is_sure_reason(text: &str) -> bool {
    is_camel_case(text) || PLAIN_WORDS.get(text) == Some("reason")
}

/// The object in an event's own name, `<object>.<hex>`.
fn event_subject(name: &str) -> Option<&str> {
    let (subject, stamp) = name.rsplit_once('.')?;
    (stamp.len() >= 15 && stamp.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(subject)
}
