//! Whether a person picked a piece of the input because it looked wrong, or it came along with everything else.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use crate::cite::Quote;
use crate::model::{Capture, Key, Name, Object};
use crate::parse::item::Form;
use crate::thresholds::{PODS_OF_A_SURVEY, SUBJECTS_OF_A_SURVEY};

/// What was saved wholesale: the files of bundles, and listings of many things.
#[derive(Debug, Default)]
pub struct Collected {
    /// Of bundles that share no folder.
    files: FxHashSet<Arc<str>>,
    /// The folder that a bundle's files share. Its other files are the bundle's too.
    folder: Option<String>,
    captures: FxHashSet<Capture>,
    namespaces: FxHashSet<Name>,
    nodes: FxHashSet<Name>,
}

impl Collected {
    pub fn of(world: &World, bundle_files: Vec<Arc<str>>) -> Self {
        let folder = shared_folder(&bundle_files);
        let files = bundle_files.into_iter().filter(|_| folder.is_none()).collect();
        let mut collected = Self { files, folder, ..Self::default() };
        let mut pods = FxHashMap::<_, Vec<_>>::default();
        for pod in world.all("Pod").filter(|pod| pod.form != Form::Table) {
            pods.entry(&pod.capture).or_default().push(pod);
        }
        for (capture, pods) in pods.into_iter().filter(|(_, pods)| pods.len() >= PODS_OF_A_SURVEY) {
            collected.captures.insert(capture.clone());
            collected.namespaces.extend(pods.iter().map(|pod| pod.key.namespace.clone()));
            collected.nodes.extend(pods.iter().filter_map(|pod| Some(pod.pod_spec()?.node.as_ref()?.value.clone())));
        }
        collected.namespaces.remove("");
        for rows in
            world.events.chunk_by(|left, right| (left.capture, &left.quote.file) == (right.capture, &right.quote.file))
        {
            let mut subjects = FxHashSet::default();
            if rows
                .iter()
                .any(|row| !row.is_warning && subjects.insert(&row.subject) && subjects.len() >= SUBJECTS_OF_A_SURVEY)
            {
                collected.captures.insert(rows[0].capture());
            }
        }
        collected
    }
}

fn shared_folder(files: &[Arc<str>]) -> Option<String> {
    let (first, last) = (files.iter().min()?, files.iter().max()?);
    let shared = first.bytes().zip(last.bytes()).take_while(|(left, right)| left == right).count();
    let end = first[..first.floor_char_boundary(shared)].rfind(['/', '\\', '!']).filter(|_| first != last)?;
    Some(first[..=end].to_owned())
}

impl World {
    pub fn is_in_bundle(&self, quote: &Quote) -> bool {
        match &self.collected.folder {
            Some(folder) => quote.file.starts_with(folder.as_str()),
            None => self.collected.files.contains(&quote.file),
        }
    }

    pub fn is_survey(&self, capture: &Capture) -> bool {
        self.collected.captures.contains(capture)
    }

    /// Nobody picked this object. One pod in full was picked, whatever else is shown of its namespace.
    pub fn is_collected(&self, object: &Object) -> bool {
        let is_pod_in_full = object.pod().is_some() && object.form != Form::Table;
        self.is_in_bundle(&object.quote)
            || self.is_survey(&object.capture)
            || (!is_pod_in_full && self.is_surveyed(&object.key))
    }

    /// The same for an object that need not be in the input.
    pub fn is_collected_key(&self, key: &Key) -> bool {
        self.find(key).map_or_else(|| self.is_surveyed(key), |object| self.is_collected(object))
    }

    fn is_surveyed(&self, key: &Key) -> bool {
        self.collected.namespaces.contains(&key.namespace)
            || (key.kind == "Node" && self.collected.nodes.contains(&key.name))
    }
}
