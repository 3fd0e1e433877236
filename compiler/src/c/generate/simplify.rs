//! Makes values in their cheapest form. Only integer operations are ever rewritten.

use qvmkit_vm::Opcode::{self, *};

use super::graph::{Graph, Node, Object, Value};
use crate::c::types::{Bits, Integer, WORD};

impl Graph {
    pub(super) fn unary(&mut self, opcode: Opcode, operand: Value) -> Value {
        self.add(Node::Unary(opcode, operand))
    }

    pub(super) fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        match (opcode, self[a], self[b]) {
            (_, _, Node::Const(constant)) => self.with_constant(opcode, a, constant),
            (Add | Muli | Band | Bor | Bxor, Node::Const(constant), _) => {
                self.with_constant(opcode, b, constant)
            }
            (Add, ..) => self.sum(a, b),
            _ => self.add(Node::Binary(opcode, a, b)),
        }
    }

    pub(super) fn with_constant(&mut self, opcode: Opcode, a: Value, b: i32) -> Value {
        let power = (b as u32).is_power_of_two().then(|| b.trailing_zeros() as i32);
        match (opcode, self[a], b, power) {
            (Add, ..) => self.offset(a, b),
            (Sub, ..) => self.offset(a, b.wrapping_neg()),
            (Lsh | Rshi | Rshu | Bor | Bxor, _, 0, _)
            | (Band, _, -1, _)
            | (Muli | Divi | Divu, _, 1, _) => a,
            (Lsh, Node::Const(a), ..) => self.constant(a.wrapping_shl(b as u32)),
            (Band, Node::Const(a), ..) => self.constant(a & b),
            (Divu, _, _, Some(power)) => self.with_constant(Rshu, a, power),
            (Modu, _, _, Some(_)) => self.with_constant(Band, a, b.wrapping_sub(1)),
            // The constant may then join that of an address: `a[i + 1]` is `i * 4 + (a + 4)`.
            (Muli, ..)
                if let (rest, addend) = self.split(a)
                    && addend != 0 =>
            {
                let product = self.with_constant(Muli, rest, b);
                self.offset(product, addend.wrapping_mul(b))
            }
            (Muli, _, _, Some(power)) => self.with_constant(Lsh, a, power),
            _ => {
                let b = self.constant(b);
                self.add(Node::Binary(opcode, a, b))
            }
        }
    }

    /// A value as another plus a constant.
    fn split(&self, value: Value) -> (Value, i32) {
        match self[value] {
            Node::Binary(Add, rest, last) if let Node::Const(addend) = self[last] => (rest, addend),
            _ => (value, 0),
        }
    }

    /// Puts an address on the right, and constants outermost, where `offset` finds them.
    fn sum(&mut self, a: Value, b: Value) -> Value {
        let ((a, first), (b, second)) = (self.split(a), self.split(b));
        let (a, b) = if matches!(self[a], Node::Address(..)) { (b, a) } else { (a, b) };
        let sum = self.add(Node::Binary(Add, a, b));
        self.offset(sum, first.wrapping_add(second))
    }

    fn offset(&mut self, value: Value, bytes: i32) -> Value {
        if bytes == 0 {
            return value;
        }
        if let Some(moved) = self.moved(self[value], bytes) {
            return self.add(moved);
        }
        let (rest, last) = match self[value] {
            Node::Binary(Add, rest, last) if let Some(moved) = self.moved(self[last], bytes) => {
                (rest, moved)
            }
            _ => (value, Node::Const(bytes)),
        };
        if last == Node::Const(0) {
            return rest;
        }
        let last = self.add(last);
        self.add(Node::Binary(Add, rest, last))
    }

    /// A constant or an address, `bytes` further on. The operand of a `LOCAL` stays within its
    /// variable or just past it, so that an engine can tell which variable it means.
    fn moved(&self, node: Node, bytes: i32) -> Option<Node> {
        match node {
            Node::Const(value) => Some(Node::Const(value.wrapping_add(bytes))),
            Node::Address(object, offset) => {
                let offset = offset.wrapping_add(bytes);
                let strays = match object {
                    Object::Variable(variable) => offset as u32 > self.frame.slot(variable).size,
                    Object::Global(_) => false,
                };
                (!strays).then_some(Node::Address(object, offset))
            }
            _ => None,
        }
    }

    /// The value of type `to` that has the low bits of `value`.
    pub(super) fn narrow(&mut self, value: Value, to: Integer) -> Value {
        let value = self.low_bytes(value, to.size());
        match (to.size(), to.is_signed()) {
            (1, true) => self.unary(Sex8, value),
            (2, true) => self.unary(Sex16, value),
            (size @ (1 | 2), false) => self.with_constant(Band, value, low_mask(size)),
            _ => value,
        }
    }

    /// A value with the same low `size` bytes, without work that changes only the others.
    pub(super) fn low_bytes(&self, value: Value, size: u32) -> Value {
        match self[value] {
            Node::Unary(Sex8, inner) if size == 1 => inner,
            Node::Unary(Sex16, inner) if size <= 2 => inner,
            Node::Binary(Band, inner, mask)
                if size < WORD && self[mask] == Node::Const(low_mask(size)) =>
            {
                inner
            }
            _ => value,
        }
    }

    /// Reads a bit-field out of its word.
    pub(super) fn extract(&mut self, word: Value, Bits { shift, width, signed }: Bits) -> Value {
        let above = u32::BITS - shift - width;
        if signed || above == 0 {
            let top = self.with_constant(Lsh, word, above as i32);
            let down = if signed { Rshi } else { Rshu };
            return self.with_constant(down, top, (above + shift) as i32);
        }
        let low = self.with_constant(Rshu, word, shift as i32);
        self.with_constant(Band, low, (u32::MAX >> (u32::BITS - width)) as i32)
    }

    /// A word with one bit-field replaced.
    pub(super) fn insert(&mut self, word: Value, bits: Bits, value: Value) -> Value {
        let others = self.with_constant(Band, word, !bits.mask() as i32);
        let shifted = self.with_constant(Lsh, value, bits.shift as i32);
        let field = self.with_constant(Band, shifted, bits.mask() as i32);
        self.binary(Bor, others, field)
    }
}

fn low_mask(bytes: u32) -> i32 {
    (1 << (8 * bytes)) - 1
}
