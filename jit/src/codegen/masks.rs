//! Masks a pointer once for all the fields that are accessed through it.
//!
//! If an access at `p + 8` has been made, one at `p + 20` goes 12 bytes past the host address of the
//! first, its *anchor*.
//!
//! # When this is sound
//!
//! That is the same place unless the end of memory lies between the two, and no object of C lies
//! across the end. The anchor must be an access that has been made, and not just `p`, which may be a
//! negative index into an array at a low address.
//!
//! A guest that does cross the end reaches only the [spare bytes](Layout::SPARE).

use std::collections::HashMap;

use cranelift_codegen::Context;
use cranelift_codegen::ir::immediates::Offset32;
use cranelift_codegen::ir::{DataFlowGraph, Inst, InstructionData, Opcode, Value};
use qvmkit_vm::backend::Layout;

/// The furthest that a word may start from its anchor.
const REACH: u32 = Layout::SPARE - 4;
/// How many of a pointer's latest anchors are tried. It bounds the time for a long function.
const TRIED: usize = 16;

/// A load or store of at most a word, with an offset of 0.
pub(super) struct MaskedAccess {
    pub(super) inst: Inst,
    /// The guest's.
    pub(super) address: Value,
    /// The same, masked.
    pub(super) index: Value,
    /// The base plus the index. Nothing else uses it.
    pub(super) pointer: Value,
}

/// `context` has its dominator tree, and each of `accesses` comes after those that dominate it.
pub(super) fn share(Context { func, domtree, .. }: &mut Context, accesses: &[MaskedAccess]) {
    let mut numbering = ValueNumbering::default();
    let mut anchors = HashMap::<Value, Vec<(&MaskedAccess, u32)>>::new();
    for access in accesses {
        let (base, offset) = numbering.base_and_offset(&func.dfg, access.address);
        let anchors = anchors.entry(base).or_default();
        let found = anchors.iter().rev().take(TRIED).find_map(|&(anchor, start)| {
            let distance = offset.wrapping_sub(start);
            (distance <= REACH && domtree.dominates(anchor.inst, access.inst, &func.layout))
                .then_some((anchor, distance))
        });
        match found {
            Some((anchor, distance)) => access.move_to(&mut func.dfg, anchor.index, distance),
            None => anchors.push((access, offset)),
        }
    }
}

impl MaskedAccess {
    fn move_to(&self, dfg: &mut DataFlowGraph, index: Value, distance: u32) {
        let sum = dfg.value_def(self.pointer).unwrap_inst();
        dfg.inst_args_mut(sum)[1] = index;
        let (InstructionData::Load { offset, .. } | InstructionData::Store { offset, .. }) =
            &mut dfg.insts[self.inst]
        else {
            unreachable!("an access is a load or a store")
        };
        *offset = Offset32::new(distance as i32);
    }
}

/// Tells which addresses are a constant apart.
#[derive(Default)]
struct ValueNumbering {
    /// The first value that was computed in each way.
    first: HashMap<(Opcode, [Sum; 2]), Value>,
}

/// A value, if any, plus a constant.
type Sum = (Option<Value>, u32);

impl ValueNumbering {
    /// Enough for `&array[i].rows[j]`.
    const DEPTH: u32 = 6;

    fn base_and_offset(&mut self, dfg: &DataFlowGraph, address: Value) -> (Value, u32) {
        match self.sum(dfg, address, Self::DEPTH) {
            (Some(base), offset) => (base, offset),
            (None, _) => (address, 0),
        }
    }

    fn sum(&mut self, dfg: &DataFlowGraph, value: Value, depth: u32) -> Sum {
        let value = dfg.resolve_aliases(value);
        let inst = dfg.value_def(value).inst().filter(|_| depth > 0);
        match inst.map(|inst| dfg.insts[inst]) {
            Some(InstructionData::UnaryImm { imm, .. }) => (None, imm.bits() as u32),
            Some(InstructionData::Binary {
                opcode: opcode @ (Opcode::Iadd | Opcode::Imul | Opcode::Ishl),
                args,
            }) => match (opcode, args.map(|operand| self.sum(dfg, operand, depth - 1))) {
                (Opcode::Iadd, [(base, a), (None, b)] | [(None, a), (base, b)]) => {
                    (base, a.wrapping_add(b))
                }
                (_, operands) => (Some(*self.first.entry((opcode, operands)).or_insert(value)), 0),
            },
            _ => (Some(value), 0),
        }
    }
}
