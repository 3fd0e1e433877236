//! How a function fills its outgoing slots.

use qvmkit_vm::backend::{Block, BlockId, Body, Effect, Expr, FIRST_ARGUMENT, Statement, Width};

/// Whether the outgoing slots are only ever written, a whole word at a time, and none has been
/// when the function takes over at `resume`.
pub(super) fn has_plain_calls(body: &Body, resume: Option<BlockId>) -> bool {
    // Under an operator, an offset may be an array's, shifted by part of its index.
    fn is_plain(expr: &Expr, locals: u32) -> bool {
        match expr {
            Expr::Local(offset) => *offset as u32 >= locals,
            Expr::Binary(_, operands) => {
                operands.iter().all(|e| matches!(e, Expr::Local(_)) || is_plain(e, locals))
            }
            _ => expr.operands().iter().all(|operand| is_plain(operand, locals)),
        }
    }
    let plain = |expr: &Expr| is_plain(expr, body.locals);
    let plain_statement = |statement: &Statement| match &statement.effect {
        Effect::Store { value, .. } if argument_index(body, statement).is_some() => plain(value),
        effect => effect.operands().all(plain),
    };
    let plain_block = |block: &Block| {
        block.statements.iter().all(plain_statement) && block.exit.operands().all(plain)
    };
    body.locals <= body.frame.max(FIRST_ARGUMENT)
        && resume.is_none_or(|block| waiting_arguments(body)[block.index()] == 0)
        && body.blocks.iter().all(plain_block)
}

/// Which outgoing argument a statement writes.
pub(super) fn argument_index(body: &Body, statement: &Statement) -> Option<usize> {
    let Effect::Store { width: Width::Word, address: Expr::Local(offset), .. } = statement.effect
    else {
        return None;
    };
    let offset = offset.cast_unsigned();
    let is_slot = (FIRST_ARGUMENT..body.locals).contains(&offset) && offset.is_multiple_of(4);
    is_slot.then(|| (offset - FIRST_ARGUMENT) as usize / 4)
}

/// For each block, the most arguments that can be waiting for their call when it starts.
pub(super) fn waiting_arguments(body: &Body) -> Vec<usize> {
    let mut waiting = vec![0; body.blocks.len()];
    let mut pending: Vec<_> = (0..body.blocks.len()).rev().collect();
    while let Some(index) = pending.pop() {
        let block = &body.blocks[index];
        let count = block.statements.iter().fold(waiting[index], |count, statement| {
            let written = argument_index(body, statement).map_or(0, |index| index + 1);
            if matches!(statement.effect, Effect::Call { .. }) { 0 } else { count.max(written) }
        });
        if count == 0 {
            continue;
        }
        for next in block.exit.successors(&body.cases) {
            if waiting[next.index()] < count {
                waiting[next.index()] = count;
                pending.push(next.index());
            }
        }
    }
    waiting
}
