//! The latest few of something that is numbered from 1. Numbers may be missing.

use std::collections::VecDeque;

use crate::error::Misuse;

#[derive(Clone)]
pub(super) struct History<T> {
    what: &'static str,
    kept: usize,
    items: VecDeque<(i32, T)>,
    newest: i32,
}

impl<T> History<T> {
    pub(super) fn new(what: &'static str, kept: usize) -> Self {
        Self { what, kept, items: VecDeque::new(), newest: 0 }
    }

    pub(super) fn push(&mut self, item: T) {
        self.insert(self.newest + 1, item);
    }

    /// Adds the newest item. Only a demo can have had later numbers before.
    pub(super) fn insert(&mut self, number: i32, item: T) {
        while self.items.pop_back_if(|(later, _)| *later >= number).is_some() {}
        self.skip_to(number);
        self.items.push_back((number, item));
    }

    /// Counts on from `number`, and keeps the items that are recent then.
    pub(super) fn skip_to(&mut self, number: i32) {
        self.newest = number;
        while self.items.front().is_some_and(|&(oldest, _)| !self.covers(oldest)) {
            self.items.pop_front();
        }
    }

    /// Forgets all items, and counts on from `number`.
    pub(super) fn restart_at(&mut self, number: i32) {
        self.items.clear();
        self.newest = number;
    }

    /// The number of the newest item, or 0 before the first.
    pub(super) fn newest(&self) -> i32 {
        self.newest
    }

    /// Is this number recent enough to be kept, even if it lies before the first?
    pub(super) fn covers(&self, number: i32) -> bool {
        (self.newest.abs_diff(number) as usize) < self.kept
    }

    /// `None` if the item has been forgotten or never was. Asking for the future is a misuse.
    pub(super) fn get(&self, number: i32) -> Result<Option<&T>, Misuse> {
        if number > self.newest {
            let Self { what, newest, .. } = self;
            return Err(Misuse::other(format!(
                "{what} {number} is in the future; the newest is {newest}"
            )));
        }
        // It lies here, unless a later one is missing.
        let guess = self.items.len().wrapping_sub(1 + self.newest.abs_diff(number) as usize);
        if let Some((_, item)) = self.items.get(guess).filter(|(own, _)| *own == number) {
            return Ok(Some(item));
        }
        let found = self.items.binary_search_by_key(&number, |&(number, _)| number);
        Ok(found.ok().map(|at| &self.items[at].1))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter().map(|(_, item)| item)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().map(|(_, item)| item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_past_fades_and_the_future_is_refused() {
        let mut history = History::new("letter", 2);
        history.push('a');
        assert!(history.covers(0) && !history.covers(-1));
        "bc".chars().for_each(|letter| history.push(letter));
        assert_eq!(
            [i32::MIN, 1, 2, 3].map(|n| history.get(n).unwrap()),
            [None, None, Some(&'b'), Some(&'c')]
        );
        assert!(history.get(4).is_err());
        history.insert(5, 'e');
        assert_eq!([3, 4, 5].map(|n| history.get(n).unwrap()), [None, None, Some(&'e')]);
    }
}
