//! Finds the best observation of each object, and says what the input lacks.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Format, Query, Request, columns};
use crate::Error;
use crate::browse::resource::{Resource, bare};
use crate::browse::{Bundle, Extract, Printer};
use crate::model::{Key, Object, Tree};
use crate::parse::item::Form;
use crate::prose::some_of;
use crate::source::Origin;

const MOST_SUGGESTIONS: usize = 5;

pub struct Found<'e> {
    pub key: Key,
    pub tree: &'e Tree,
    /// Its row in a table, which shows what a description does not.
    pub row: Option<&'e Tree>,
    pub group: Option<String>,
    pub is_harmed: bool,
}

impl Found<'_> {
    pub fn value(&self) -> Value {
        value_of(self.tree)
    }
}

pub fn value_of(tree: &Tree) -> Value {
    serde_json::from_str(&tree.json).unwrap_or_default()
}

/// Also completes the resources that the input defines.
pub fn read(bundle: &Bundle<'_>, requests: &mut [Request], query: &Query) -> Result<Extract, Error> {
    let is_custom = |resource: &Resource| resource.group.is_some() || columns::built_in(resource.shown()).is_none();
    let has_custom = requests.iter().any(|request| is_custom(&request.resource));
    if has_custom {
        let definitions = whole(bundle, vec![Resource::named("crd")], None, false)?;
        for spec in definitions.trees.iter().map(|tree| value_of(tree)["spec"].take()) {
            let custom = requests.iter_mut().filter(|request| is_custom(&request.resource));
            custom.for_each(|request| request.resource.define(&spec));
        }
    }
    let is_whole = matches!(query.output, Some(Format::Yaml | Format::Json));
    let is_brief = !(has_custom || is_whole || query.sort_by.is_some() || query.field_selector.is_some());
    whole(bundle, requests.iter().map(|request| request.resource.clone()).collect(), query.namespace(), is_brief)
}

fn whole(
    bundle: &Bundle<'_>,
    mut resources: Vec<Resource>,
    namespace: Option<&str>,
    is_brief: bool,
) -> Result<Extract, Error> {
    let (kinds, namespace) = (resources.clone(), namespace.map(str::to_owned));
    // An event may repeat a pod's secret, which the mask must know.
    resources.extend(kinds.iter().any(|kind| kind.is_kind("Event")).then(|| Resource::named("Pod")));
    let wants = move |_: &str, origin: &Origin| {
        let is_elsewhere = origin.namespace.is_some() && namespace.is_some() && origin.namespace != namespace;
        !is_elsewhere && resources.iter().any(|resource| resource.may_be_in(origin))
    };
    bundle.extract_whole(
        wants,
        Some(Arc::new(move |kind| kinds.iter().any(|resource| resource.is_kind(kind)))),
        is_brief,
    )
}

fn group_of(tree: &Tree) -> Option<String> {
    (!tree.api_version.is_empty()).then(|| tree.api_version.rsplit_once('/').map_or("", |(group, _)| group).to_owned())
}

/// By namespace and name; events by their last time.
pub fn objects<'e>(
    extract: &'e Extract,
    request: &Request,
    namespace: Option<&str>,
    printer: &mut Printer<'_>,
) -> Vec<Found<'e>> {
    let Request { resource, names } = request;
    let trees = extract.trees.iter().filter(|tree| resource.is_kind(&tree.key.kind));
    let trees = trees.filter(|tree| names.is_empty() || names.iter().any(|name| tree.key.name == *name));
    let mut trees: Vec<_> = trees.map(|tree| (tree, group_of(tree))).collect();
    keep_one_group(resource, &mut trees, printer);
    let mut found = if resource.is_kind("Event") { events(extract, trees) } else { best_of_each(extract, trees) };
    found.retain(|each| namespace.is_none_or(|wanted| each.key.namespace.is_empty() || each.key.namespace == wanted));
    found
}

/// Kinds of one name in different groups have nothing in common.
fn keep_one_group(resource: &Resource, trees: &mut Vec<(&Tree, Option<String>)>, printer: &mut Printer<'_>) {
    trees.retain(|(_, group)| group.as_deref().is_none_or(|group| resource.allows_group(group)));
    let is_usual = |group: &Option<String>| resource.is_usual_group(group.as_deref());
    let is_built_in = resource.group.is_none() && columns::built_in(resource.shown()).is_some();
    let is_from_an_add_on = matches!(resource.shown(), "Machine" | "MachineSet" | "Subscription" | "Route");
    if is_built_in && (!is_from_an_add_on || trees.iter().any(|(_, group)| is_usual(group))) {
        return trees.retain(|(_, group)| is_usual(group));
    }
    let groups: BTreeSet<_> = trees.iter().filter_map(|(_, group)| group.clone()).collect();
    if let Some(first) = groups.first().filter(|_| groups.len() > 1) {
        let others: Vec<_> = groups.iter().skip(1).map(|group| format!("{}.{group}", resource.name)).collect();
        printer.note(format!("These are of {first}. The input also has {}.", some_of(&others, MOST_SUGGESTIONS)));
        trees.retain(|(_, group)| group.as_ref().is_none_or(|group| group == first));
    }
}

/// The world has chosen among the observations of each object, and placed those that state no namespace.
fn best_of_each<'e>(extract: &'e Extract, trees: Vec<(&'e Tree, Option<String>)>) -> Vec<Found<'e>> {
    let world = &extract.world;
    let kinds: BTreeSet<_> = trees.iter().map(|(tree, _)| &tree.key.kind).collect();
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    trees.iter().for_each(|each| by_name.entry((&each.0.key.name, &each.0.key.namespace)).or_default().push(each));
    let nowhere = Default::default();
    let found = |object: &'e Object| {
        let Key { name, namespace, .. } = &object.key;
        let own = [namespace, &nowhere].into_iter().filter_map(|namespace| by_name.get(&(name, namespace))).flatten();
        let chosen = own.clone().find(|(tree, _)| tree.quote == object.quote);
        let (tree, group) = chosen.or_else(|| own.clone().find(|(tree, _)| tree.key == object.key))?;
        let row = own.map(|(tree, _)| *tree).rfind(|row| row.form == Form::Table && tree.form == Form::Describe);
        Some(Found {
            key: Key { kind: bare(&object.key.kind).into(), ..object.key.clone() },
            tree,
            row,
            group: group.clone(),
            is_harmed: object.health.harm().is_some(),
        })
    };
    kinds.into_iter().flat_map(|kind| world.all(kind)).filter_map(found).collect()
}

fn events<'e>(extract: &'e Extract, trees: Vec<(&'e Tree, Option<String>)>) -> Vec<Found<'e>> {
    let lowered: FxHashMap<_, _> = extract.world.events.iter().map(|event| (&event.quote, event)).collect();
    let mut distinct = IndexMap::new();
    for (tree, _) in trees {
        let Some(&event) = lowered.get(&tree.quote) else { continue };
        let namespace = if tree.key.namespace.is_empty() { &event.subject.namespace } else { &tree.key.namespace };
        let key = Key::new("Event", namespace, &tree.key.name);
        // A row has no name, and a later command prints it again with another age.
        let time = Some(event.last).filter(|_| tree.form != Form::Table);
        let likeness = key.name.is_empty().then_some((&event.subject, &event.reason, &event.quote.text, time));
        let found = Found { key: key.clone(), tree, row: None, group: None, is_harmed: event.is_warning };
        distinct.insert((key, likeness), (extract.world.age(event.last), found));
    }
    let mut found: Vec<_> = distinct.into_values().collect();
    found.sort_by(|left, right| (&left.1.key.namespace, right.0).cmp(&(&right.1.key.namespace, left.0)));
    found.into_iter().map(|(_, found)| found).collect()
}

pub fn in_namespace(namespace: Option<&str>) -> String {
    namespace.map(|name| format!(" in namespace {name}")).unwrap_or_default()
}

/// Why there is no answer, if there is none: an empty list takes a complete listing.
pub fn lacks(
    extract: &Extract,
    request: &Request,
    namespace: Option<&str>,
    found: &[Found<'_>],
    printer: &mut Printer<'_>,
) -> Option<String> {
    let (world, Request { resource, names }) = (&extract.world, request);
    let kind = found.first().map_or(resource.shown(), |first| &first.key.kind);
    let namespace = namespace.filter(|_| !Key::new(kind, "", "").is_cluster_wide());
    let listed = world.listed_namespaces(kind);
    let is_listed = namespace.map_or(!listed.is_empty(), |namespace| world.has_listing(kind, namespace));
    let place = in_namespace(namespace);
    let missing: Vec<_> = names.iter().filter(|name| found.iter().all(|each| each.key.name != **name)).collect();
    if let Some(first) = missing.first() {
        let mut known: Vec<_> = world.all(kind).map(|object| object.key.name.as_str()).collect();
        known.sort_by(|left, right| strsim::jaro_winkler(right, first).total_cmp(&strsim::jaro_winkler(left, first)));
        let missing = some_of(&missing, MOST_SUGGESTIONS);
        let nearest = format!("The nearest names: {}.", some_of(&known, MOST_SUGGESTIONS));
        match (is_listed, known.is_empty()) {
            (true, true) => return Some(format!("{kind} {missing} is not found{place}.")),
            (true, false) => return Some(format!("{kind} {missing} is not found{place}. {nearest}")),
            (false, false) => {
                return Some(format!(
                    "{kind} {missing} is not in the input, whose list may not be complete. {nearest}"
                ));
            }
            (false, true) => {}
        }
    }
    if found.is_empty() && !is_listed {
        let flag = namespace.map_or(" -A".into(), |name| format!(" -n {name}"));
        let ask = format!("Ask for `kubectl get {}{flag} -o yaml`.", resource.name);
        return Some(match resource.kind {
            Some(_) => format!("{kind} was not collected{place}, so some may exist. {ask}"),
            None => format!("'{kind}' is no built-in kind, and was not collected{place}. {ask}"),
        });
    }
    if found.is_empty() && namespace.is_none() && !world.has_listing(kind, "") {
        printer.note(format!("{kind} was collected only in: {}.", some_of(&listed, MOST_SUGGESTIONS)));
    }
    None
}
