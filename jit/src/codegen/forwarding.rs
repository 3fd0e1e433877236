//! Store-to-load forwarding: skips loads of words whose values are at hand. Cranelift cannot, as to
//! it any store to guest memory may change any word.

use cranelift_codegen::ir::Value;

/// How many words' values are remembered.
const REMEMBERED: usize = 24;

/// Memory whose address is known up to the stack pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cell {
    Slot(i32),
    /// Below the stack's floor, so apart from every slot.
    Global(i32),
}

/// Every store is still made, and forgets whatever it could overlap, so this is exact.
#[derive(Clone, Debug, Default)]
pub(super) struct Forwarding(Vec<(Cell, Value)>);

impl Forwarding {
    pub(super) fn forget_all(&mut self) {
        self.0.clear();
    }

    pub(super) fn get(&self, cell: Cell) -> Option<Value> {
        self.0.iter().find(|known| known.0 == cell).map(|known| known.1)
    }

    pub(super) fn insert(&mut self, cell: Cell, value: Value) {
        self.0.drain(..self.0.len().saturating_sub(REMEMBERED));
        self.0.push((cell, value));
    }

    /// Notes a store to a cell, or to who knows where.
    pub(super) fn forget(&mut self, written: Option<Cell>, len: u32) {
        self.0.retain(|&(known, _)| match (known, written) {
            (Cell::Slot(word), Some(Cell::Slot(start)))
            | (Cell::Global(word), Some(Cell::Global(start))) => {
                word + 4 <= start || start + len as i32 <= word
            }
            (_, written) => written.is_some(),
        });
    }
}
