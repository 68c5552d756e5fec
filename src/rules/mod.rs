//! What is known about causes, as data: their wordings, traits and texts.

pub mod catalogue;
pub mod framing;
pub mod matching;
mod packed;
pub mod wording;
pub mod words;

pub use catalogue::{
    Catalogue, Class, MessageRule, MetCondition, Place, Platform, Precedence, Role, Rule, Values, Via,
};
