//! Whose logs were asked for.

use std::collections::BTreeSet;

use super::Query;
use crate::Error;
use crate::browse::Bundle;
use crate::browse::resource::Resource;
use crate::browse::selectors::LabelSelector;
use crate::browse::writers::{is_mixed, is_same_host};
use crate::model::{Key, Name, Object, World, Writer, label, stem};
use crate::parse::log::LogLine;
use crate::parse::resource::kind_or_guess;
use crate::prose::some_of;
use crate::source::{Origin, Role};

const MOST_SUGGESTIONS: usize = 5;

pub enum Target {
    Pod(Name),
    /// A workload or a Service.
    Group(Key),
    Labelled(LabelSelector),
    Node(Name),
}

impl Target {
    pub fn of(query: &Query) -> Result<Option<Self>, Error> {
        let namespace = query.namespace.as_deref().unwrap_or_default();
        let target = match (&query.pod, &query.selector) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => return Err(Error::new("name a pod or give a selector, not both")),
            (None, Some(selector)) => Self::Labelled(LabelSelector::parse(selector)?),
            (Some(word), None) => {
                let (kind, name) = word.split_once('/').unwrap_or(("pod", word));
                match &*kind_or_guess(kind) {
                    "Pod" => Self::Pod(name.into()),
                    "Node" => Self::Node(name.into()),
                    kind => Self::Group(Key::new(kind, namespace, name)),
                }
            }
        };
        match (&target, query.previous || query.container.is_some(), &query.unit) {
            (Self::Node(_), true, _) => {
                Err(Error::new("a node has no containers or previous run. Choose with --unit."))
            }
            (Self::Node(_), ..) | (.., None) => Ok(Some(target)),
            _ => Err(Error::new("--unit goes with node/NAME. Choose a pod's container with -c.")),
        }
    }

    /// The objects that lead to the pods, and the logs within pastes and dumps.
    pub fn read_objects(&self, bundle: &Bundle<'_>, query: &Query) -> Result<World, Error> {
        let kinds = match self {
            Self::Node(_) => vec![],
            Self::Group(key) => vec!["Pod", "Job", "ReplicationController", &key.kind],
            _ => vec!["Pod"],
        };
        let resources: Vec<_> = kinds.into_iter().map(Resource::named).collect();
        let (namespace, pod) =
            (query.namespace.clone(), if let Self::Pod(name) = self { name.clone() } else { "".into() });
        let homes = if pod.is_empty() || namespace.is_some() {
            namespace.into_iter().collect()
        } else {
            bundle.homes_of(&pod)?
        };
        let wants = move |path: &str, origin: &Origin| {
            let is_elsewhere = origin.namespace.as_ref().is_some_and(|home| !homes.is_empty() && !homes.contains(home));
            let is_of_another_pod = origin.kind == Some("Pod") && origin.role != Role::Listing && !path.contains(&*pod);
            let may_tell = is_mixed(origin) || resources.iter().any(|resource| resource.may_be_in(origin));
            may_tell && !is_elsewhere && !is_of_another_pod
        };
        Ok(bundle.extract(wants)?.world)
    }

    fn pods<'w>(&self, world: &'w World) -> Vec<&'w Object> {
        let is_chosen = |pod: &&Object| match self {
            Self::Pod(name) => pod.key.name == *name,
            Self::Group(group) => world.lineage(&pod.key).any(|owner| owner.may_be(group)),
            Self::Labelled(selector) => {
                pod.labels.as_ref().is_some_and(|labels| selector.matches(|key| label(labels, key).map(Into::into)))
            }
            Self::Node(_) => false,
        };
        match self {
            Self::Group(key) if key.kind == "Service" => {
                let services = world.all("Service").filter(|service| service.key.may_be(key));
                services.flat_map(|service| world.selected_by(service, "Pod")).collect()
            }
            _ => world.all("Pod").filter(is_chosen).collect(),
        }
    }

    pub fn no_log(&self, world: &World, query: &Query) -> Error {
        let place = query.namespace.as_ref().map(|name| format!(" in namespace {name}")).unwrap_or_default();
        let is_in_reach =
            |pod: &&Object| query.namespace.iter().all(|name| pod.key.shares_namespace(&Key::new("Pod", name, "")));
        Error::new(match (self, self.pods(world).into_iter().find(is_in_reach)) {
            (Self::Node(name), _) => {
                let unit = query.unit.as_ref().map(|unit| format!(" -u {unit}")).unwrap_or_default();
                format!("no such log of node {name} was collected. Ask for `journalctl{unit}` from that node.")
            }
            (_, Some(Object { key, .. })) => {
                let options = [("-n ", Some(&*key.namespace)), ("-c ", query.container.as_deref())];
                let options = options.map(|(flag, value)| {
                    value.filter(|value| !value.is_empty()).map(|value| format!(" {flag}{value}"))
                });
                let (run, flag) = if query.previous { ("previous ", " --previous") } else { ("", "") };
                let options: String = options.into_iter().flatten().collect();
                format!("no {run}log of {key} was collected. Ask for `kubectl logs {}{options}{flag}`.", key.name)
            }
            (Self::Pod(name) | Self::Group(Key { name, .. }), None) => {
                let likeness = |other: &str| strsim::jaro_winkler(other, name);
                let mut known: Vec<_> = world.all("Pod").map(|pod| pod.key.name.as_str()).collect();
                known.sort_by(|left, right| likeness(right).total_cmp(&likeness(left)));
                let nearest =
                    known.first().map(|_| format!(" The nearest pods: {}.", some_of(&known, MOST_SUGGESTIONS)));
                format!("the input holds no such log of {name}{place}.{}", nearest.unwrap_or_default())
            }
            (Self::Labelled(_), None) => format!("the input shows no pod with those labels{place}"),
        })
    }
}

/// The target as a test of a log's writer.
#[derive(Clone, Default)]
pub struct Writers {
    namespace: Option<String>,
    pods: BTreeSet<(Name, Name)>,
    /// The pods that the input shows, whose names need no guess.
    known: BTreeSet<Name>,
    pod_name: Name,
    workload_name: Name,
    node: Name,
    unit: Option<String>,
}

impl Writers {
    pub fn of(target: &Target, query: &Query, world: &World) -> Self {
        let mut writers = Self {
            namespace: query.namespace.clone(),
            pods: target.pods(world).iter().map(|pod| (pod.key.name.clone(), pod.key.namespace.clone())).collect(),
            known: world.all("Pod").map(|pod| pod.key.name.clone()).collect(),
            unit: query.unit.as_ref().map(|unit| unit.trim_end_matches(".service").into()),
            ..Self::default()
        };
        match target {
            Target::Pod(name) => writers.pod_name = name.clone(),
            Target::Group(key) => writers.workload_name = key.name.clone(),
            Target::Node(name) => writers.node = name.clone(),
            Target::Labelled(_) => {}
        }
        writers
    }

    pub fn may_include(&self, writer: &Writer) -> bool {
        let Key { namespace, name, .. } = &writer.pod;
        if !self.node.is_empty() {
            return name.is_empty()
                && (writer.node.is_empty() || is_same_host(&writer.node, &self.node))
                && self.unit.iter().all(|unit| writer.unit.is_empty() || writer.unit == *unit);
        }
        let mut namesakes = self.pods.range((name.clone(), Name::default())..).take_while(|(other, _)| other == name);
        let is_member = namesakes.any(|(_, home)| home == namespace || home.is_empty() || namespace.is_empty())
            || *name == self.pod_name
            || (!self.known.contains(name) && [name, stem(name)].contains(&&*self.workload_name));
        !name.is_empty() && is_member && self.namespace.iter().all(|wanted| namespace.is_empty() || namespace == wanted)
    }

    /// A journal may join several nodes and units, so there each line must say whose it is.
    pub fn goes_by_line(&self, writer: &Writer) -> bool {
        !self.node.is_empty() && (writer.node.is_empty() || (self.unit.is_some() && writer.unit.is_empty()))
    }

    pub fn includes_line(&self, writer: &Writer, line: &LogLine<'_>) -> bool {
        let is_on_node = !writer.node.is_empty() || line.host.is_some_and(|host| is_same_host(host, &self.node));
        let is_of_unit = !writer.unit.is_empty() || self.unit.is_none() || line.unit == self.unit.as_deref();
        self.node.is_empty() || (is_on_node && is_of_unit)
    }
}
