//! Where a function's blocks start.

use crate::bytecode::{
    CodeAddress, Function, Instruction, Opcode, OperandKind, Verified, constant_target,
};

fn reachable(
    verified: &Verified,
    function: Function,
) -> impl Iterator<Item = (usize, Instruction)> {
    let is_reachable = |&at: &usize| verified.depth_at(CodeAddress(at as u32)).is_some();
    function.range().filter(is_reachable).map(|at| (at, verified.image.code[at]))
}

/// Sorted: where the function's computed jumps may land.
///
/// A compiler's switch loads its target from a table, so the module's initial data or its target
/// list names every case; a constant in the function may be stored there later. A target that is
/// worked out in any other way could be any statement.
pub(super) fn cases(verified: &Verified, function: Function) -> Vec<CodeAddress> {
    let code = &verified.image.code;
    let sources: Vec<_> = reachable(verified, function)
        .filter(|(at, found)| found.opcode == Opcode::Jump && constant_target(code, *at).is_none())
        .map(|(at, _)| code[at - 1].opcode)
        .collect();
    let mut cases: Vec<_> = if sources.is_empty() {
        Vec::new()
    } else if sources.iter().all(|&source| source == Opcode::Load4) {
        let is_value = |at: usize| code.get(at + 1).is_some_and(|next| next.opcode != Opcode::Jump);
        let constants = reachable(verified, function)
            .filter(|(at, found)| found.opcode == Opcode::Const && is_value(*at))
            .map(|(_, found)| CodeAddress(found.operand as u32));
        constants.chain(verified.listed_targets(&function).iter().copied()).collect()
    } else {
        function.range().map(|at| CodeAddress(at as u32)).collect()
    };
    cases.retain(|&case| function.can_jump_to(case) && verified.is_statement(case));
    cases.sort_unstable();
    cases.dedup();
    cases
}

/// Sorted.
pub(super) fn block_starts(
    verified: &Verified,
    function: Function,
    cases: &[CodeAddress],
) -> Vec<CodeAddress> {
    let mut starts = vec![function.entry];
    starts.extend(cases);
    for (at, Instruction { opcode, operand }) in reachable(verified, function) {
        if opcode.operand() == OperandKind::Target {
            starts.extend([CodeAddress(operand as u32), CodeAddress(at as u32 + 1)]);
        } else if opcode == Opcode::Jump {
            let target = constant_target(&verified.image.code, at);
            starts.extend(target.filter(|&target| function.can_jump_to(target)));
        }
    }
    starts.sort_unstable();
    starts.dedup();
    starts
}
