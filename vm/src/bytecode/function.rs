//! A module's functions.

use std::ops::Range;

use super::CodeAddress;

/// The instructions from one `ENTER` up to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its `ENTER`.
    pub entry: CodeAddress,
    /// The first instruction after it.
    pub end: CodeAddress,
    /// The bytes that a call takes from the stack.
    pub frame: u32,
}

impl Function {
    /// Its positions in [`Image::code`](super::Image::code).
    pub fn range(&self) -> Range<usize> {
        self.entry.index()..self.end.index()
    }

    /// How many instructions it has.
    pub fn length(&self) -> u32 {
        self.end.0 - self.entry.0
    }

    pub(crate) fn can_jump_to(&self, target: CodeAddress) -> bool {
        self.entry < target && target < self.end
    }
}

/// A function's place among those of its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FunctionId(pub u32);

impl FunctionId {
    /// `vmMain`.
    pub const MAIN: Self = Self(0);

    /// The position in a list of all the functions.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
