//! The cluster as a graph: the state of each thing at the capture, and the edges that the objects do not spell out.

mod address;
mod back_off;
mod calls;
pub mod operators;
mod roles;
mod routine;
mod state;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

pub use address::{Address, addresses_in, look_up_service};
pub use back_off::{is_back_off, logged_pod};
pub use calls::Backends;
pub use roles::role_of;
pub use state::State;

use crate::cite::Quote;
use crate::model::{Condition, Key, Object, World};

pub struct Graph<'w> {
    pub world: &'w World,
    /// Without any, only the kubelet's log tells why a pod could not start.
    pub has_pod_events: bool,
    /// The harmed objects whose harm is routine.
    routine: FxHashMap<&'w Key, State<'w>>,
    /// Pods with no state in the input that the kubelet keeps restarting, and the line that says so.
    pub backing_off: Vec<(Key, &'w Quote)>,
    /// The nodes that are not ready, each with the condition that says so.
    pub down_nodes: Vec<(&'w Object, &'w Condition)>,
    backends: RefCell<FxHashMap<Key, Backends<'w>>>,
    owned: OnceCell<FxHashMap<&'w str, Vec<&'w Object>>>,
}

impl<'w> Graph<'w> {
    pub fn new(world: &'w World) -> Self {
        let ready = world.all("Node").filter_map(|node| Some((node, node.condition("Ready")?)));
        Self {
            world,
            has_pod_events: world.events.iter().any(|event| event.subject.kind == "Pod"),
            routine: routine::states(world),
            backing_off: back_off::backing_off(world),
            down_nodes: ready.filter(|(_, ready)| ready.is_bad()).collect(),
            backends: RefCell::default(),
            owned: OnceCell::new(),
        }
    }

    /// The objects that name this one as their owner.
    pub fn owned_by(&self, owner: &Key) -> impl Iterator<Item = &'w Object> {
        let owned = self.owned.get_or_init(|| {
            let mut owned = FxHashMap::<_, Vec<_>>::default();
            for (object, owner) in self.world.objects.iter().filter_map(|each| Some((each, each.owner.as_ref()?))) {
                owned.entry(owner.name.as_str()).or_default().push(object);
            }
            owned
        });
        let named = owned.get(owner.name.as_str()).into_iter().flatten().copied();
        named.filter(|object| object.owner.as_ref().is_some_and(|own| own.may_be(owner)))
    }
}
