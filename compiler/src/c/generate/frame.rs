//! Where a function's variables lie.
//!
//! Scalars whose address is never taken lie below everything that a pointer can reach, so that an
//! engine can tell that they are safe to keep in registers. Blocks that are never alive together
//! share their space.

use crate::c::check::tree::{Function, Variable};
use crate::c::types::WORD;

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    /// Within its half of the frame.
    pub(super) offset: u32,
    pub(super) size: u32,
    pub(super) escapes: bool,
}

/// The bytes in use in each half of the frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub(super) private: u32,
    pub(super) escaping: u32,
}

pub(super) struct Frame {
    /// The function's locals, then the temporaries of lowering.
    slots: Vec<Slot>,
    parameters_escape: bool,
    /// Put back when a block or a full expression ends.
    pub(super) in_use: Usage,
    pub(super) peak: Usage,
}

impl Frame {
    pub(super) fn new(function: &Function) -> Self {
        let slots = function.locals.iter().map(|local| Slot {
            offset: 0,
            size: local.size,
            escapes: local.escapes,
        });
        let (in_use, peak) = Default::default();
        Self { slots: slots.collect(), parameters_escape: function.parameters_escape, in_use, peak }
    }

    pub(super) fn slot(&self, variable: Variable) -> Slot {
        match variable {
            Variable::Local(index) => self.slots[index],
            Variable::Parameter(index) => {
                Slot { offset: index * WORD, size: WORD, escapes: self.parameters_escape }
            }
        }
    }

    /// Gives a local its place. Sizes are rounded up, so whole words can be copied into any local.
    pub(super) fn allocate(&mut self, local: usize) {
        let slot = &mut self.slots[local];
        let (top, peak) = match slot.escapes {
            true => (&mut self.in_use.escaping, &mut self.peak.escaping),
            false => (&mut self.in_use.private, &mut self.peak.private),
        };
        slot.offset = *top;
        *top = top.saturating_add(slot.size.max(1).next_multiple_of(WORD));
        *peak = (*peak).max(*top);
    }

    pub(super) fn temporary(&mut self, size: u32, escapes: bool) -> Variable {
        self.slots.push(Slot { offset: 0, size, escapes });
        self.allocate(self.slots.len() - 1);
        Variable::Local(self.slots.len() - 1)
    }
}
