//! The latest few of something that is numbered from 1.

use std::collections::VecDeque;

use crate::error::Misuse;

pub(super) struct History<T> {
    what: &'static str,
    kept: usize,
    items: VecDeque<T>,
    newest: i32,
}

impl<T> History<T> {
    pub(super) fn new(what: &'static str, kept: usize) -> Self {
        Self { what, kept, items: VecDeque::new(), newest: 0 }
    }

    pub(super) fn push(&mut self, item: T) {
        if self.items.len() == self.kept {
            self.items.pop_front();
        }
        self.items.push_back(item);
        self.newest += 1;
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
        Ok(self.items.iter().nth_back(self.newest.abs_diff(number) as usize))
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut()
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
    }
}
