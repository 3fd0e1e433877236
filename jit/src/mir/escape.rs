//! Escape analysis: which slots of its frame a function accesses, and which addresses escape.

use std::collections::BTreeMap;
use std::ops::Range;

use qvmkit_vm::backend::Expr;

use super::{Function, Op};

/// The longest copy that is split into words so that its slots can be promoted.
const SPLIT_COPY: u32 = 64;

#[derive(Default)]
pub(super) struct EscapeAnalysis {
    /// The direct accesses, by their first byte.
    slots: BTreeMap<i32, Slot>,
    /// The addresses that are used as values, as they are.
    pub(super) escaped: Vec<i32>,
    /// And those that are operands.
    pub(super) indexed: Vec<i32>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Where the widest access ends.
    end: i32,
    /// The narrowest store. A promoted one overwrites the whole temp.
    narrowest_store: i32,
    widest_load: i32,
    pinned: bool,
}

impl EscapeAnalysis {
    pub(super) fn of(function: &Function) -> Self {
        let mut analysis = Self::default();
        for block in &function.blocks {
            block.statements.iter().for_each(|statement| analysis.op(&statement.op));
            block.exit.operands().for_each(|operand| analysis.value(operand));
        }
        analysis
    }

    pub(super) fn escapes(&self) -> impl Iterator<Item = i32> {
        self.escaped.iter().chain(&self.indexed).copied()
    }

    /// The bytes of each direct access that may touch `offset` or lies above it.
    pub(super) fn accesses_from(&self, offset: i32) -> impl Iterator<Item = Range<i32>> {
        self.slots.range(offset - 3..).map(|(&start, slot)| start..slot.end)
    }

    fn op(&mut self, op: &Op) {
        match op {
            Op::Store { width, address, value } => {
                self.access(address, *width as u32, true);
                self.value(value);
            }
            Op::Copy { to, from, len: Expr::Const(len) } => {
                self.range(to, *len, true);
                self.range(from, *len, false);
            }
            Op::Fill { to, byte: Expr::Const(_), len: Expr::Const(len) } => {
                self.range(to, *len, true);
            }
            _ => op.operands(|operand| self.value(operand)),
        }
    }

    fn value(&mut self, expr: &Expr) {
        match expr {
            Expr::Local(offset) => self.escaped.push(*offset),
            Expr::Load(width, address) => self.access(address, *width as u32, false),
            _ => expr.operands().iter().for_each(|operand| match operand {
                Expr::Local(offset) => self.indexed.push(*offset),
                _ => self.value(operand),
            }),
        }
    }

    fn range(&mut self, address: &Expr, len: u32, store: bool) {
        match address {
            Expr::Local(_) if is_splittable(len) => {
                words(address, len).for_each(|word| self.access(&word, 4, store));
            }
            _ => self.access(address, len.max(SPLIT_COPY), store),
        }
    }

    fn access(&mut self, address: &Expr, len: u32, store: bool) {
        let Expr::Local(offset) = *address else { return self.value(address) };
        let fresh = Slot { end: offset, narrowest_store: 4, widest_load: 0, pinned: false };
        let slot = self.slots.entry(offset).or_insert(fresh);
        slot.end = slot.end.max(offset.saturating_add_unsigned(len));
        slot.pinned |= len > 4;
        match store {
            true => slot.narrowest_store = slot.narrowest_store.min(len as i32),
            false => slot.widest_load = slot.widest_load.max(len as i32),
        }
    }

    /// The slots of `group` that overlap no other, and whose loads see nothing but the last store.
    pub(super) fn promotable(&self, group: &Range<i32>) -> Vec<i32> {
        let mut found = Vec::new();
        let mut covered = i32::MIN;
        let mut slots = self.slots.iter().peekable();
        while let Some((&offset, slot)) = slots.next() {
            let alone =
                covered <= offset && slots.peek().is_none_or(|(next, _)| slot.end <= **next);
            let inside = group.start <= offset && slot.end <= group.end;
            if alone && inside && !slot.pinned && slot.widest_load <= slot.narrowest_store {
                found.push(offset);
            }
            covered = covered.max(slot.end);
        }
        found
    }
}

fn is_splittable(len: u32) -> bool {
    len <= SPLIT_COPY && len.is_multiple_of(4)
}

/// The address of each word of a range.
pub(super) fn words(address: &Expr, len: u32) -> impl Iterator<Item = Expr> {
    (0..len).step_by(4).map(|offset| address.clone().plus(offset))
}
