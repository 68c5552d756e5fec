//! Looks inside the input as kubectl looks inside a cluster: `get`, `logs` and `grep`.
//!
//! Each command's query is both its command line and its tool's arguments. It reads only the files that can hold
//! the answer, and prints through a `Printer`, which masks.

pub mod get;
pub mod grep;
mod json_path;
pub mod logs;
mod printer;
mod resource;
mod scan;
mod selectors;
mod window;
mod writers;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

pub use printer::{Output, Printer};

use crate::ingest::ingest;
use crate::model::{CaptureSource, Tree, World};
use crate::rules::Catalogue;
use crate::source::{self, KindFilter, Origin, Reading, Role};
use crate::wire::FileNote;
use crate::{Error, Input};
use resource::Resource;

/// The inputs, which must bear being read more than once. `reading` must keep sections.
pub struct Bundle<'b> {
    pub inputs: &'b [Input],
    reading: &'b Reading,
    catalogue: &'b Catalogue,
    captured_at: Option<i64>,
    /// Every file that the first reading came upon, so that later ones go straight to theirs.
    files: Arc<Mutex<Vec<(String, Origin)>>>,
}

/// What some of the files hold.
struct Extract {
    world: World,
    trees: Vec<Tree>,
    notes: Vec<FileNote>,
}

impl<'b> Bundle<'b> {
    pub fn new(inputs: &'b [Input], reading: &'b Reading, catalogue: &'b Catalogue, captured_at: Option<i64>) -> Self {
        Self { inputs, reading, catalogue, captured_at, files: Arc::default() }
    }

    fn reading_only(&self, wants: impl Fn(&str, &Origin) -> bool + Send + Sync + 'static) -> Reading {
        let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if files.is_empty() {
            return self.full_walk(wants);
        }
        let paths = files.iter().filter(|(path, origin)| wants(path, origin)).map(|(path, _)| path.clone());
        Reading { only_paths: Some(Arc::new(paths.collect())), ..self.reading.clone() }
    }

    /// Comes upon every file, and so also upon those that cannot be read.
    fn full_walk(&self, wants: impl Fn(&str, &Origin) -> bool + Send + Sync + 'static) -> Reading {
        let files = self.files.clone();
        let note_and_ask = move |path: &str, origin: &Origin| {
            files.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), origin.clone()));
            wants(path, origin)
        };
        Reading { only_files: Some(Arc::new(note_and_ask)), ..self.reading.clone() }
    }

    /// For a first reading that passes over no file, and so need not ask about each.
    fn note_file(&self, member: &source::Member<'_>) {
        let file = (member.path.to_string(), member.origin.clone());
        self.files.lock().unwrap_or_else(PoisonError::into_inner).push(file);
    }

    /// The namespaces in which paths name this pod. Only folders are worth a walk of their own.
    fn homes_of(&self, pod: &str) -> Result<BTreeSet<String>, Error> {
        if self.inputs.iter().all(|input| matches!(input, Input::Path(path) if path.is_dir())) {
            source::visit(self.inputs, &self.reading_only(|_, _| false), &|(), _| ())?;
        }
        let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let own = files.iter().map(|(_, origin)| origin).filter(|origin| origin.pod.as_deref() == Some(pod));
        Ok(own.filter_map(|origin| origin.namespace.clone()).collect())
    }

    /// There, each object's own file only repeats the list. Known after the first reading.
    fn namespaces_with_a_list_of(&self, kind: &str) -> BTreeSet<Option<String>> {
        let files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let lists = files.iter().filter(|(_, origin)| origin.role == Role::Listing && origin.kind == Some(kind));
        lists.map(|(_, origin)| origin.namespace.clone()).collect()
    }

    /// Reads the wanted files, and those that record the capture time.
    fn extract(&self, wants: impl Fn(&str, &Origin) -> bool + Send + Sync + 'static) -> Result<Extract, Error> {
        self.extract_whole(wants, None, false)
    }

    fn extract_whole(
        &self,
        wants: impl Fn(&str, &Origin) -> bool + Send + Sync + 'static,
        whole_kinds: Option<KindFilter>,
        is_brief: bool,
    ) -> Result<Extract, Error> {
        let reading = self.reading_only(move |path, origin| origin.role == Role::Timestamp || wants(path, origin));
        let mut read = ingest(self.inputs, &Reading { whole_kinds, is_brief, ..reading }, self.catalogue)?;
        let trees = std::mem::take(&mut read.observed.trees);
        Ok(Extract { world: World::assemble(read.observed, self.captured_at), trees, notes: read.coverage.files })
    }

    /// The objects of some built-in kinds.
    fn world_of(&self, kinds: &[&str]) -> Result<World, Error> {
        let resources: Vec<_> = kinds.iter().map(|kind| Resource::named(kind)).collect();
        Ok(self.extract(move |_, origin| resources.iter().any(|each| each.may_be_in(origin)))?.world)
    }

    /// The capture time, and whether it is an estimate. Where none is recorded, the files that `world` was not
    /// made from may hold later times.
    fn capture_time(&self, world: &World) -> Result<Option<(i64, bool)>, Error> {
        let own = world.captured.map(|captured| (captured.at, captured.source == CaptureSource::Newest));
        if own.is_some_and(|(_, is_estimate)| !is_estimate) || world.layouts.is_empty() {
            return Ok(own);
        }
        let others = self.world_of(&["Event", "Node", "Pod"])?.captured;
        Ok(own.max(others.map(|captured| (captured.at, true))))
    }

    /// Call first: a node's name in a log cannot be told from any other word.
    pub fn teach_hosts(&self, printer: &mut Printer<'_>) -> Result<(), Error> {
        if printer.anonymizes() {
            let world = self.world_of(&["Node", "Pod"])?;
            let nodes = world.all("Node").chain(world.all("Pod")).filter_map(|object| world.node_of(&object.key));
            printer.learn_hosts(nodes.map(String::from));
        }
        Ok(())
    }
}
