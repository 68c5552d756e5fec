//! Lists of objects: each item is handed on as it is parsed, and a complete list says so at its end.

use std::collections::BTreeMap;

use super::document::{Flaw, Piece, Reader};
use super::group::{qualified_kind, qualify};
use super::keep::{Class, Keep};
use super::shape::{self, Shape};
use crate::cite::Span;
use crate::parse::item::Item;
use crate::parse::tree::{Node, Value};

/// Past this many items that are no objects, the rest of a list is skimmed.
const MOST_HELD: usize = 4096;

#[derive(Debug, Default)]
pub struct List {
    /// `Pod`, for a `PodList`.
    item_kind: Option<String>,
    pass: Pass,
    held: usize,
    is_incomplete: bool,
    scopes: BTreeMap<String, Scope>,
}

#[derive(Debug, Default, PartialEq)]
enum Pass {
    #[default]
    First,
    /// The items state no kind and the list's comes after them: skim to it, then read again.
    AwaitingKind,
    Second,
    /// Nothing may be handed on, because the piece may be given back.
    Holding,
}

#[derive(Debug, Default)]
struct Scope {
    namespace: Option<String>,
    has_several_namespaces: bool,
}

impl List {
    pub fn set_kind(&mut self, list_kind: &str) {
        self.item_kind = list_kind.strip_suffix("List").filter(|kind| !kind.is_empty()).map(String::from);
    }

    pub fn awaits_kind(&self) -> bool {
        self.pass == Pass::AwaitingKind
    }

    pub fn start_again(&mut self) {
        (self.pass, self.held) = (Pass::Second, 0);
    }

    pub fn hold_items(&mut self) {
        self.pass = Pass::Holding;
    }

    pub fn is_holding(&self) -> bool {
        self.pass == Pass::Holding
    }

    pub fn mark_incomplete(&mut self) {
        self.is_incomplete = true;
    }

    pub fn count(&mut self, object: &Node<'_>) {
        let Some(kind) = Some(qualified_kind(object)).filter(|kind| !kind.is_empty()) else { return };
        let namespace = object.get("metadata").get("namespace").text();
        match self.scopes.get_mut(&*kind) {
            Some(scope) => scope.has_several_namespaces |= scope.namespace.as_deref() != namespace,
            None => {
                let scope = Scope { namespace: namespace.map(String::from), has_several_namespaces: false };
                self.scopes.insert(kind.into(), scope);
            }
        }
    }
}

impl<'a> Reader<'a, '_> {
    pub fn item_keep(&self) -> Keep {
        if self.list.awaits_kind() || (self.list.held > MOST_HELD && !self.has_handed_on) {
            return Keep::Nothing;
        }
        Keep::Object(Class::of(self.list.item_kind.as_deref(), self.hints))
    }

    /// Hands on an item that is an object, with its flaw; adds any other to `held`. Returns whether to go on:
    /// in the midst of a paste, a list is given up at once unless its first item means something.
    pub fn take_item(&mut self, item: Node<'a>, flaw: &mut Option<Flaw>, held: &mut Vec<Node<'a>>) -> bool {
        if self.item_keep() == Keep::Nothing {
            return true;
        }
        if self.list.is_holding() || !shape::stands_alone(&item) {
            let is_promising = self.has_handed_on || !held.is_empty() || shape::is_status_item(&item);
            self.list.held += 1;
            held.push(item);
            return is_promising || (self.expects_document && !self.list.is_holding());
        }
        let lacks_kind = self.list.item_kind.is_none() && item.get("kind").is_null() && !item.get("metadata").is_null();
        if lacks_kind && self.list.pass == Pass::First && !self.has_handed_on {
            self.list.pass = Pass::AwaitingKind;
            return true;
        }
        let kind = self.list.item_kind.take();
        match shape::of(item, None) {
            Shape::Object(object) => self.object(object, kind.as_deref()),
            Shape::Alerts(alerts) => alerts.into_iter().for_each(|alert| self.object(alert, None)),
            Shape::Unknown => self.list.mark_incomplete(),
        }
        self.list.item_kind = kind;
        if self.has_handed_on {
            self.unread(flaw.take());
        }
        true
    }

    /// Returns whether the piece was a list of objects, and is dealt with.
    pub fn finish_list(&mut self, piece: &mut Piece<'a>) -> bool {
        let kind = piece.root.get("kind").clone();
        let says_list = kind.text().is_some_and(|kind| kind.ends_with("List"));
        self.learn_kind(self.root_keep(), &kind);
        let may_be_list = says_list || kind.is_null();
        let is_wrapped = !matches!(piece.root.value, Value::List(_));
        let Some(items) = items_of(&mut piece.root).filter(|_| may_be_list || self.has_handed_on) else { return false };

        // The general parser does not stream, so its items are all still here.
        self.list.start_again();
        let mut strays = Vec::new();
        if let Value::List(items) = &mut items.value {
            for item in std::mem::take(items) {
                self.take_item(item, &mut None, &mut strays);
            }
        }
        let is_empty_list = strays.is_empty() && is_wrapped && shape::is_list_envelope(&piece.root);
        if !(self.has_handed_on || says_list || is_empty_list) {
            if let Some(items) = items_of(&mut piece.root) {
                items.value = Value::List(strays);
            }
            return false;
        }
        let stray = strays.first().map(|stray| Flaw::new(stray.cite, "a list item that is no Kubernetes object"));
        // kubectl sorts `kind` and `metadata` after the items. JSON has its own flaw for this.
        let has_only_its_head = matches!(piece.root.entries(), [(version, _), _] if version == "apiVersion");
        let is_cut = has_only_its_head && !self.list.is_incomplete && self.body[piece.end..].trim_ascii().is_empty();
        let cut = is_cut.then(|| Flaw::new(Span::new(piece.end, piece.end), "the list is cut off; save it again"));
        self.unread(piece.flaw.take().or(stray).or(cut));
        let is_paged = piece.root.at("metadata.continue").text().is_some();
        if (says_list || shape::is_list_envelope(&piece.root))
            && !(self.list.is_incomplete || piece.has_gap || is_paged)
        {
            self.hand_on_listings(&piece.root);
        }
        true
    }

    fn hand_on_listings(&mut self, root: &Node<'a>) {
        let mut scopes = std::mem::take(&mut self.list.scopes);
        if scopes.is_empty() {
            let link = shape::SelfLink::of(root);
            let kind = self.list.item_kind.as_deref().or(link.kind).or(self.hints.kind);
            let scope = Scope { namespace: link.namespace.map(String::from), has_several_namespaces: false };
            scopes.extend(kind.map(|kind| (qualify(kind, root).into(), scope)));
        }

        for (kind, Scope { namespace, has_several_namespaces }) in scopes {
            self.hand_on(Item::Listing {
                kind,
                namespace: namespace.filter(|_| !has_several_namespaces),
                all_namespaces: has_several_namespaces,
            });
        }
    }
}

fn items_of<'n, 'a>(root: &'n mut Node<'a>) -> Option<&'n mut Node<'a>> {
    if matches!(root.value, Value::List(_)) {
        return Some(root);
    }
    let Value::Map(entries) = &mut root.value else { return None };
    let (_, items) = entries.iter_mut().find(|(key, _)| key == "items" || key == "Items")?;
    matches!(items.value, Value::List(_) | Value::Null).then_some(items)
}
