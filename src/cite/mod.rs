//! Positions in the input, and quotes taken from it. Every claim in a report rests on a `Quote`.

mod entity;
mod lines;
mod plain;
mod quote;
mod source_map;
mod text;

pub use entity::entity_at;
pub use lines::count_breaks;
pub use plain::{both_ends, plain, shorten};
pub use quote::{Quote, copy};
pub use source_map::{BREAK, CUT, Position, Rewrite, SourceMap, WRAP};
pub use text::{Escape, RecentQuotes, Shift, Span, Text};
