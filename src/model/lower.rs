//! Reads typed values, with their quotes, out of a tree.

use std::ops::Deref;

use super::{Key, Name};
use crate::cite::{Quote, Span, Text};
use crate::parse::quantity::quantity;
use crate::parse::resource::is_cluster_wide;
use crate::parse::tree::Node;
use crate::time::When;

/// A field's value and the words that say so.
#[derive(Debug, Clone, PartialEq)]
pub struct Cited<T = Name> {
    pub value: T,
    pub quote: Quote,
}

impl Deref for Cited {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

pub type Labels = Vec<(Name, Name)>;
/// Resources, in cores, bytes or counts.
pub type Amounts = Vec<(Name, f64)>;

/// A filtered list is collected with room to spare, which adds up over thousands of objects.
pub fn fitted<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect::<Box<[T]>>().into_vec()
}

pub fn label<'l>(labels: &'l Labels, key: &str) -> Option<&'l str> {
    labels.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
}

pub fn amount(amounts: &Amounts, resource: &str) -> Option<f64> {
    amounts.iter().find(|(name, _)| name == resource).map(|(_, amount)| *amount)
}

/// A place in a tree, and the text that it was read from.
#[derive(Clone, Copy)]
pub struct Field<'t> {
    pub text: &'t Text<'t>,
    pub node: &'t Node<'t>,
}

impl<'t> Field<'t> {
    #[inline]
    pub fn get(self, key: &str) -> Self {
        Self { node: self.node.get(key), ..self }
    }

    pub fn at(self, path: &str) -> Self {
        Self { node: self.node.at(path), ..self }
    }

    pub fn or(self, other: Self) -> Self {
        if self.node.is_null() { other } else { self }
    }

    pub fn present(self) -> Option<Self> {
        (!self.node.is_null()).then_some(self)
    }

    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.node.items().iter().map(move |node| Self { node, ..self })
    }

    pub fn entries(self) -> impl Iterator<Item = (&'t str, Self)> {
        self.node.entries().iter().map(move |(key, node)| (&**key, Self { node, ..self }))
    }

    pub fn str(self) -> &'t str {
        self.node.text().unwrap_or_default()
    }

    pub fn name(self) -> Name {
        self.text.shared(self.str())
    }

    pub fn names(self) -> Vec<Name> {
        self.items().map(Self::name).collect()
    }

    pub fn number(self) -> Option<i64> {
        self.str().parse::<i32>().ok().map(i64::from)
    }

    pub fn flag(self) -> Option<bool> {
        match self.str() {
            "true" | "True" => Some(true),
            "false" | "False" => Some(false),
            _ => None,
        }
    }

    pub fn when(self) -> When {
        self.node.text().map_or(When::Unknown, When::parse)
    }

    /// An object's key, whose words are shared with its like.
    pub fn key(self, kind: &str, namespace: &str, name: &str) -> Key {
        let namespace = if is_cluster_wide(kind) { "" } else { namespace };
        Key { kind: self.text.shared(kind), namespace: self.text.shared(namespace), name: self.text.shared(name) }
    }

    pub fn labels(self) -> Labels {
        self.entries().map(|(key, value)| (self.text.shared(key), value.name())).collect()
    }

    pub fn amounts(self) -> Amounts {
        fitted(self.entries().filter_map(|(key, value)| Some((self.text.shared(key), quantity(value.str())?))))
    }

    /// The short values of a Secret. The tree leaves them out, so that no quote shows one, but says where each starts.
    pub fn secret_data(self) -> impl Iterator<Item = (&'t str, &'t str)> {
        const LONGEST: usize = 256;
        let entries = self.get("data").entries().chain(self.get("stringData").entries());
        entries.filter(|(_, value)| value.node.is_null() && value.node.span.start > 0).filter_map(|(key, value)| {
            let rest = value.text.body.get(value.node.span.start as usize..)?.trim_start_matches(' ');
            let is_quoted = value.text.body[..value.node.span.start as usize].ends_with(['"', '\'']);
            let (rest, ends): (_, &[char]) = match rest.strip_prefix(['"', '\'']) {
                Some(inside) => (inside, &['"', '\'', '\n']),
                None if is_quoted => (rest, &['"', '\'', '\n']),
                None => (rest, &[',', '}', '\r', '\n']),
            };
            let written = rest[..rest.floor_char_boundary(LONGEST + 1)].split(ends).next()?;
            (written.len() <= LONGEST).then_some((key, written.trim_end()))
        })
    }

    /// The key and the value.
    pub fn quote(self) -> Quote {
        self.text.quote(self.extent(self.node.cite))
    }

    /// The value alone, for a message.
    pub fn message(self) -> Option<Quote> {
        self.node.text().map(|_| self.text.quote(self.node.span))
    }

    pub fn with<T>(self, value: T) -> Cited<T> {
        Cited { value, quote: self.quote() }
    }

    pub fn cited(self) -> Option<Cited> {
        self.node.text().map(|_| self.with(self.name()))
    }

    pub fn cited_number(self) -> Option<Cited<i64>> {
        self.number().map(|number| self.with(number))
    }

    /// A map or list that was put together from scattered words has no span of its own, so a child's stands in.
    fn extent(self, own: Span) -> Span {
        if own.start < own.end {
            return own;
        }
        let children = self.entries().map(|(_, child)| child).chain(self.items());
        children.map(|child| child.extent(child.node.cite)).find(|span| span.start < span.end).unwrap_or(own)
    }
}
