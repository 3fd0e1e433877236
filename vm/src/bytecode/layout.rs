//! Where things lie in guest memory, and in a frame of its stack.

use super::{Image, STACK_SIZE};

/// Where a frame's outgoing arguments start. The two words below them belong to the engine.
pub const FIRST_ARGUMENT: u32 = 8;
/// What the host passes to `vmMain`: a command and twelve arguments.
pub(crate) const ENTRY_WORDS: usize = 13;
/// The frame from which the host calls `vmMain`. At least this much lies above every other frame.
pub const ENTRY_FRAME: u32 = argument_offset(ENTRY_WORDS);

/// The offset of an outgoing argument from the stack pointer.
#[inline]
pub const fn argument_offset(index: usize) -> u32 {
    FIRST_ARGUMENT.wrapping_add((index as u32).wrapping_mul(4))
}

/// The shape of guest memory: the image, some spare bytes, the engine's scratch space, and the marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// That of the image: a power of two. The stack starts here and grows down.
    pub size: u32,
    /// The lowest address that the stack may reach.
    pub stack_floor: u32,
    /// How many bytes there are for marking edges. Most modules have none.
    pub(crate) marks: u32,
}

impl Layout {
    /// The largest image. Real ones take 1 to 8 MiB.
    pub(crate) const MAX_SIZE: u64 = 256 << 20;
    /// The least that rounding up the image adds to the stack.
    const STACK_PADDING: u64 = 32 << 10;
    /// Bytes after the image, so that a word can be accessed at its last address, and so can the
    /// fields of a struct that starts there.
    pub const SPARE: u32 = 4096;
    /// Bytes after those, which the running engine may use and no guest address reaches.
    pub(crate) const SCRATCH: u32 = 2048;

    /// `None` if the image would be too large.
    pub(crate) fn of(image: &Image) -> Option<Self> {
        let size = (image.segments_len() + Self::STACK_PADDING).next_power_of_two();
        let stack_floor = image.segments_len() - u64::from(image.bss_len.min(STACK_SIZE));
        (size <= Self::MAX_SIZE).then_some(Self {
            size: size as u32,
            stack_floor: stack_floor as u32,
            marks: 0,
        })
    }

    /// What every guest address is ANDed with.
    #[inline]
    pub fn mask(self) -> u32 {
        self.size - 1
    }

    /// The offset of the engine's scratch space from guest address 0.
    #[inline]
    pub fn scratch(self) -> u32 {
        self.size + Self::SPARE
    }

    /// The offset from guest address 0 of the byte that marks the edge of this number.
    #[inline]
    pub fn mark(self, edge: u32) -> u32 {
        self.scratch() + Self::SCRATCH + edge
    }
}
