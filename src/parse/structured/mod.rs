//! JSON and YAML. A syntax (`json`, `yaml`) builds what `keep` asks for, `shape` says what that is, and
//! `document` hands it on.

mod document;
mod group;
mod json;
mod keep;
mod list;
mod shape;
#[cfg(test)]
mod tests;
mod yaml;

use super::item::Item;
use super::tree::Node;
use document::Reader;
pub use group::qualified_kind;
pub use keep::is_modelled;
#[cfg(fuzzing)]
pub use yaml::agreement::{Verdict, compare};

/// Few maps have more, so few grow while they are read.
const USUAL_FIELDS: usize = 12;

/// Reads the JSON or YAML that starts at `start`, handing on each object and listing. Returns where it ends,
/// or `None`, having handed on nothing, if no Kubernetes data starts there.
pub fn read_at<'a>(body: &'a str, start: usize, hints: &Hints<'_>, sink: &mut dyn FnMut(Item<'a>)) -> Option<usize> {
    let start = body.len() - body.get(start..)?.trim_ascii_start().len();
    let mut end = Reader::new(body, hints, sink).read(start, opens_file(body, start))?;
    while let Some(next) = next_document(body, end) {
        match Reader::new(body, hints, sink).read(next, false) {
            Some(further) => end = further,
            None => break,
        }
    }
    Some(end)
}

/// The YAML document of no fixed shape that starts here, or after a `---` here, and where it ends.
pub fn yaml_at(body: &str, start: usize) -> Option<(Node<'_>, usize)> {
    let (hints, mut sink) = (Hints::default(), |_| {});
    let mut reader = Reader::new(body, &hints, &mut sink);
    reader.expects_document = true;
    let piece = yaml::read(&mut reader, yaml::after_marker(body, start).unwrap_or(start))?;
    Some((piece.root, piece.end))
}

#[derive(Debug, Clone, Copy)]
pub struct Hints<'h> {
    /// The kind of objects that do not state theirs, from the path or the command.
    pub kind: Option<&'h str>,
    /// Kinds to keep whole, because a rule's condition reads them. `*` is every kind.
    pub whole_kinds: &'h [String],
    /// Whether a table's row also keeps its cells as they were printed, under `printed.cells`.
    pub keeps_cells: bool,
    /// How deep values may nest. More than 500 counts as 500, to spare the stack.
    pub depth: usize,
    /// How many values of one object are held.
    pub values: usize,
    /// How many bytes the aliases of one YAML document may expand to.
    pub alias_bytes: usize,
}

impl Default for Hints<'_> {
    fn default() -> Self {
        Self { kind: None, whole_kinds: &[], keeps_cells: false, depth: 200, values: 500_000, alias_bytes: 16 << 20 }
    }
}

impl Hints<'_> {
    fn deepest(&self) -> usize {
        self.depth.min(500)
    }
}

/// Whether only a short header of comments comes before `start`.
fn opens_file(body: &str, start: usize) -> bool {
    start < 2048 && body[..start].lines().map(str::trim_start).all(|line| line.is_empty() || line.starts_with('#'))
}

fn next_document(body: &str, end: usize) -> Option<usize> {
    let rest = body[end..].trim_ascii_start();
    (rest.starts_with("---") || rest.starts_with('{')).then_some(body.len() - rest.len())
}
