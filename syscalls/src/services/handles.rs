//! Things that a module holds by number.

use crate::error::Misuse;
use crate::limits::{Exceeded, Limit};

/// Handles start at 1. Handle 0 is what a failed open gives, and using it does nothing.
#[derive(Clone)]
pub(super) struct Handles<T> {
    what: &'static str,
    limit: &'static Limit,
    slots: Vec<Option<T>>,
}

impl<T> Handles<T> {
    pub(super) fn new(what: &'static str, limit: &'static Limit) -> Self {
        Self { what, limit, slots: (0..=limit.most).map(|_| None).collect() }
    }

    pub(super) fn insert(&mut self, value: T) -> Result<i32, Misuse> {
        let mut slots = (0..).zip(&mut self.slots).skip(1);
        let (handle, slot) = slots.find(|(_, slot)| slot.is_none()).ok_or(Exceeded(self.limit))?;
        *slot = Some(value);
        Ok(handle)
    }

    pub(super) fn get_mut(&mut self, handle: i32) -> Result<Option<&mut T>, Misuse> {
        let what = self.what;
        match self.slot(handle)? {
            None if handle != 0 => Err(Misuse::NotOpen { what, handle }),
            slot => Ok(slot.as_mut()),
        }
    }

    /// Closing twice is harmless, as it is in the engine.
    pub(super) fn remove(&mut self, handle: i32) -> Result<Option<T>, Misuse> {
        Ok(self.slot(handle)?.take())
    }

    pub(super) fn clear(&mut self) {
        self.slots.fill_with(|| None);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }

    fn slot(&mut self, handle: i32) -> Result<&mut Option<T>, Misuse> {
        let index = Misuse::index(self.what, handle, self.slots.len())?;
        Ok(&mut self.slots[index])
    }
}
