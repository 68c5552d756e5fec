//! A ticket, a mail or a web page saved as HTML. Its entities are left for cleaning, since a quote keeps them.

use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use memchr::memchr_iter;

use crate::cite::{CUT, Rewrite, SourceMap};

/// What a tag does to the text. A later one outweighs an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    None,
    Cell,
    Block,
    Break,
    Code,
}

/// `None` for a name that is no element's, as in `<none>` or `<pending>`.
fn effect(name: &[u8]) -> Option<Effect> {
    const ELEMENTS: [(&str, Effect); 5] = [
        ("pre textarea", Effect::Code),
        ("br hr", Effect::Break),
        (
            "p div li tr blockquote h1 h2 h3 h4 h5 h6 dt dd section article header footer nav main aside figure details \
             summary caption",
            Effect::Block,
        ),
        ("td th", Effect::Cell),
        (
            "html head body meta link title style script svg table thead tbody tfoot colgroup col ul ol dl code span font \
             tt samp kbd b strong i em u s a img mark small sub sup wbr center button o:p",
            Effect::None,
        ),
    ];
    let found = ELEMENTS.iter().find(|(names, _)| names.split(' ').any(|each| each.as_bytes() == name));
    found.map(|(_, effect)| *effect)
}

fn hides_content(name: &[u8]) -> bool {
    matches!(name, b"style" | b"script" | b"title" | b"svg")
}

/// Tags with nothing but line ends between them.
struct Markup {
    range: Range<usize>,
    effects: Vec<Effect>,
}

/// Markup that ends a line becomes a line break, and other markup a cut.
pub fn strip_tags(text: &str) -> Option<(String, SourceMap)> {
    is_html(text).then_some(())?;
    let mut rewrite = Rewrite::new(text);
    for Markup { range, effects } in markup(text) {
        let count = |wanted| effects.iter().filter(|&&effect| effect == wanted).count();
        let rest = &text[range.end..];
        let end = text.len() - rest.trim_start_matches(['\r', '\n']).len();
        let inner_breaks = text[range.clone()].matches('\n').count();
        match (count(Effect::Code), count(Effect::Break), count(Effect::Block)) {
            (1.., ..) => rewrite.replace(range.start..end, "\n```\n"),
            (_, 2.., _) | (_, 1, 3..) => rewrite.replace(range.start..end, "\n\n"),
            (_, 1, _) | (_, _, 1..) => rewrite.replace(range.start..end, "\n"),
            _ if count(Effect::Cell) > 0 => rewrite.replace(range.start..end, &format!(" {CUT} ")),
            _ if inner_breaks > 0 => rewrite.replace(range, if inner_breaks > 1 { "\n\n" } else { "\n" }),
            _ => rewrite.replace(range, &CUT.to_string()),
        }
    }
    rewrite.finish().map(|(text, source_map)| (text, source_map.dropping_markup()))
}

fn markup(text: &str) -> Vec<Markup> {
    let (mut all, mut hidden) = (Vec::<Markup>::new(), None);
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    for Ok(token) in Tokenizer::new_with_emitter(text, emitter) {
        let (span, effect, hides) = match token {
            Token::EndTag(tag) if hidden.as_ref().is_some_and(|(name, _)| *name == tag.name) => {
                (hidden.take().map_or(tag.span.start, |(_, start)| start)..tag.span.end, Some(Effect::None), None)
            }
            _ if hidden.is_some() => continue,
            Token::StartTag(tag) => {
                let hides = hides_content(&tag.name) && !tag.self_closing;
                (tag.span.start..tag.span.end, effect(&tag.name), hides.then_some(tag.name))
            }
            Token::EndTag(tag) => (tag.span.start..tag.span.end, effect(&tag.name), None),
            Token::Comment(comment) => (comment.span.start..comment.span.end, Some(Effect::None), None),
            Token::Doctype(doctype) => (doctype.span.start..doctype.span.end, Some(Effect::None), None),
            _ => continue,
        };
        hidden = hides.map(|name| (name, span.start));
        let done = all.last().map_or(0, |last| last.range.end);
        let is_sound = text.get(done..span.start).is_some() && text.get(span.clone()).is_some();
        let Some(effect) = effect.filter(|_| is_sound && hidden.is_none()) else { continue };
        let between = &text[done..span.start];
        // Indentation between two blocks is the layout of the HTML, and not of the text.
        let joins = |last: &&mut Markup| {
            let is_layout = effect > Effect::None && last.effects.iter().any(|&earlier| earlier > Effect::None);
            between.trim_start_matches(['\r', '\n']).is_empty() || (is_layout && between.trim_ascii().is_empty())
        };
        match all.last_mut().filter(joins) {
            Some(last) => {
                last.range.end = span.end;
                last.effects.push(effect);
            }
            None => all.push(Markup { range: span, effects: vec![effect] }),
        }
    }
    all
}

/// It opens with a tag, or most of its lines end in one. A log may well quote an error page.
fn is_html(text: &str) -> bool {
    let (bytes, start) = (text.as_bytes(), text.trim_ascii_start());
    let is_break = |&at: &usize| matches!(bytes[at..], [_, b'b' | b'B', b'r' | b'R', b'>' | b'/' | b' ', ..]);
    let breaks = memchr_iter(b'<', bytes).filter(is_break).count();
    let opens_with_tag = || match Tokenizer::new(start).next() {
        Some(Ok(Token::StartTag(tag))) => effect(&tag.name).is_some(),
        _ => start.starts_with("<!") || start.starts_with("<?xml"),
    };
    (start.starts_with('<') && opens_with_tag()) || (breaks >= 2 && 2 * breaks >= crate::cite::count_breaks(bytes))
}
