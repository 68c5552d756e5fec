//! Finds which cause a message states.

mod index;
mod pieces;
mod prefilter;
mod recent;
mod select;
mod squeezed;
mod template;
mod wordings;

pub use index::{Index, LogIndex};
pub use recent::Recent;
pub use select::{Match, Message};
pub use template::Template;
pub use wordings::Wordings;
