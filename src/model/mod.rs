//! Typed objects and their relations. Describe text, tables, JSON and YAML are all lowered here, once.

mod change;
mod condition;
mod custom;
mod event;
mod health;
pub mod host;
mod key;
pub mod kinds;
mod log;
mod lower;
mod object;
mod observed;
mod selector;
mod stage;
mod tree;
mod world;

pub use change::{Action, Actor, Change};
pub use condition::Condition;
pub use event::Event;
pub use health::{Harm, Health};
pub use key::{Key, Name, stem};
pub use log::{Log, LogEntry, LoggedError, RATE_WINDOW, RepeatStats, TEMPLATE, Writer};
pub use lower::{Cited, Field, amount, label};
pub use object::{Body, Capture, Object};
pub use observed::{CommandLine, Environment, HostRecord, ListedContainer, Listing, LooseMessage, Observed, Scope};
pub use selector::Selector;
pub use stage::Stage;
pub use tree::Tree;
pub use world::{CaptureSource, Lookup, World, only};
