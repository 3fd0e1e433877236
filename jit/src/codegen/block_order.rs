//! Keeps the blocks of a loop together, so that a round of it takes one jump and not two.
//!
//! Cranelift places a branch's second target next. In a compiler's loops that is the way out, since
//! the test comes last and jumps back. Such a branch is reversed, which is always sound: each
//! comparison of integers has an exact complement. Those of floats are left, as AArch64 lacks theirs.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, InstructionData};

/// `context` has its loop analysis.
pub(super) fn fall_into_loops(Context { func, loop_analysis, .. }: &mut Context) {
    let exits = Vec::from_iter(func.layout.blocks().filter_map(|block| {
        let branch = func.layout.last_inst(block)?;
        let InstructionData::Brif { blocks, .. } = func.dfg.insts[branch] else { return None };
        let own = loop_analysis.innermost_loop(block)?;
        let stays = blocks.map(|to| loop_analysis.is_in_loop(to.block(&func.dfg.value_lists), own));
        let is_cold = func.layout.is_cold(blocks[1].block(&func.dfg.value_lists));
        (stays == [true, false] && !is_cold).then_some(branch)
    }));
    exits.into_iter().for_each(|branch| reverse(func, branch));
}

fn reverse(func: &mut Function, branch: Inst) {
    let InstructionData::Brif { opcode, arg, blocks: [then, otherwise] } = func.dfg.insts[branch]
    else {
        unreachable!("only branches are chosen")
    };
    let comparison = func.dfg.value_def(arg).inst().map(|inst| func.dfg.insts[inst]);
    let Some(InstructionData::IntCompare { cond, args: [a, b], .. }) = comparison else { return };
    let arg = FuncCursor::new(func).at_inst(branch).ins().icmp(cond.complement(), a, b);
    func.dfg.insts[branch] = InstructionData::Brif { opcode, arg, blocks: [otherwise, then] };
}
