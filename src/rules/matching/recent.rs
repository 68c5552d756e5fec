//! A cluster repeats itself, so the matches of recent messages are remembered.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_128;

use super::{Match, Message};
use crate::rules::Catalogue;

/// Below this, hashing costs more than repeats save.
const FEWEST_MESSAGES: usize = 100;
const MOST_SLOTS: usize = 1 << 14;

type Slot<'c> = Option<(u128, Vec<Match<'c>>)>;

pub struct Recent<'c>(RefCell<Vec<Slot<'c>>>);

impl<'c> Recent<'c> {
    pub fn new(messages: usize) -> Self {
        Self(RefCell::new(vec![None; if messages < FEWEST_MESSAGES { 0 } else { messages.min(MOST_SLOTS) }]))
    }

    /// The same as `Catalogue::matches`.
    pub fn matches(&self, catalogue: &'c Catalogue, message: &Message<'_>) -> Vec<Match<'c>> {
        let mut slots = self.0.borrow_mut();
        if slots.is_empty() {
            return catalogue.matches(message);
        }
        let surroundings = FxBuildHasher.hash_one(Message { text: "", ..*message });
        let digest = xxh3_128(message.text.as_bytes()) ^ u128::from(surroundings);
        let index = digest as usize % slots.len();
        match &mut slots[index] {
            Some((known, matches)) if *known == digest => matches.clone(),
            slot => slot.insert((digest, catalogue.matches(message))).1.clone(),
        }
    }
}
