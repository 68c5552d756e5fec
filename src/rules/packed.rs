//! A list that is read where it lies in the binary, so that a run unpacks only the items that it needs.
//! The build script includes this file too.

use std::borrow::Cow;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Packed<'a, T> {
    /// Of each item, in four bytes.
    #[serde(borrow)]
    starts: Cow<'a, [u8]>,
    #[serde(borrow)]
    bytes: Cow<'a, [u8]>,
    #[serde(skip)]
    item: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Packed<'_, T> {
    pub fn new(items: &[T]) -> Self {
        let (mut starts, mut bytes) = (Vec::new(), Vec::new());
        for item in items {
            starts.extend((bytes.len() as u32).to_le_bytes());
            bytes = postcard::to_extend(item, bytes).expect("plain data can be packed");
        }
        Self { starts: starts.into(), bytes: bytes.into(), item: PhantomData }
    }

    pub fn len(&self) -> usize {
        self.starts.len() / 4
    }

    pub fn get(&self, index: usize) -> T {
        unpack(&self.bytes[u32::from_le_bytes(self.starts.as_chunks().0[index]) as usize..])
    }
}

pub fn unpack<'a, T: Deserialize<'a>>(packed: &'a [u8]) -> T {
    postcard::from_bytes(packed).expect("it was packed as this same type")
}
