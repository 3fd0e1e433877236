//! Replaces calls with the callee's blocks.
//!
//! The callee's frame, its fuel and its place in backtraces stay what they were. The stack is
//! checked for all the inlined frames on entry to the outermost. A recursive call is inlined like any
//! other, to the same depth.

use std::cmp::Reverse;

use qvmkit_vm::backend::{BlockId, Callee, Exit, Expr, FunctionId, Temp, Width};

use super::{
    Block, Call, Function, INLINE_DEPTH, IsWarm, Op, Optimiser, Site, SiteId, Statement,
    argument_slot,
};

/// The [size](Function::size) of the largest callee that is inlined.
const WORTHWHILE: usize = 200;
/// How much the outermost function may grow.
const GROWTH: usize = 1000;
/// Larger frames are left to check the stack for themselves.
const MAX_FRAME: u32 = 1024;
/// The most that [`Function::reach`] can be.
pub(crate) const MAX_REACH: u32 = INLINE_DEPTH as u32 * MAX_FRAME;
/// Loops nested deeper than this are not told apart.
const MAX_NESTING: usize = 8;

/// Inlines calls up to `depth` deep. Returns whether any was worth it.
pub(super) fn inline(
    optimiser: &Optimiser,
    caller: &mut Function,
    depth: usize,
    is_warm: IsWarm<'_>,
) -> bool {
    let is_outermost = depth == INLINE_DEPTH;
    let mut budget = if is_outermost { GROWTH } else { WORTHWHILE.saturating_sub(caller.size()) };
    let mut chosen = Vec::new();
    for (block, position, id) in calls(caller).into_iter().filter(|&(.., id)| is_warm(id)) {
        let fits = |callee: &&Function| {
            let switches = |block: &Block| matches!(block.exit, Exit::Switch(_));
            callee.frame <= MAX_FRAME
                && callee.size() <= budget.min(WORTHWHILE)
                && !callee.blocks.iter().any(switches)
        };
        // Saves optimising a callee only to find it too large.
        let is_short = optimiser.module.function(id).length() as usize <= 4 * WORTHWHILE;
        let forms = (0..depth).map(|depth| optimiser.inlinable(id, depth));
        if is_short && let Some(callee) = forms.take_while(fits).last() {
            budget -= callee.size();
            chosen.push((block, position, callee));
        }
    }
    // Backward, since each splits its block.
    chosen.sort_by_key(|&(block, position, _)| Reverse((block, position)));
    for &(block, position, callee) in &chosen {
        splice(caller, block, position, callee);
    }
    !chosen.is_empty()
}

/// The direct calls, those in the most loops first.
fn calls(function: &Function) -> Vec<(BlockId, usize, FunctionId)> {
    // The blocks are still in the order of the bytecode, so a loop ends with a backward jump.
    let mut heads = Vec::new();
    let mut calls = Vec::new();
    for (index, block) in function.blocks.iter().enumerate().rev() {
        if let Exit::Jump(target) | Exit::Branch { then: target, .. } = block.exit {
            heads.push(target.index());
        }
        heads.retain(|&head| head <= index);
        heads.truncate(MAX_NESTING);
        for (position, statement) in block.statements.iter().enumerate() {
            if let Op::Call(Call { callee: Callee::Function(id), .. }) = statement.op {
                calls.push((Reverse(heads.len()), BlockId(index as u32), position, id));
            }
        }
    }
    calls.sort_unstable();
    calls.into_iter().map(|(_, block, position, id)| (block, position, id)).collect()
}

fn splice(function: &mut Function, block: BlockId, position: usize, callee: &Function) {
    let host = &mut function.blocks[block.index()];
    let after = host.statements.split_off(position + 1);
    let Some(Statement { site, op: Op::Call(call) }) = host.statements.pop() else {
        unreachable!("only calls are chosen")
    };
    let renaming = Renaming {
        site,
        result: call.result,
        frame: call.frame - callee.frame as i32,
        temps: function.temps,
        sites: function.sites.len() as u32,
        // The callee's entry joins the caller's block, and its number goes to the continuation.
        blocks: function.blocks.len() as u32,
    };
    function.temps += callee.temps;
    function.reach = function.reach.max(renaming.frame.unsigned_abs() + callee.reach);
    function.sites.extend(callee.sites.iter().map(|inner| renaming.nest(inner)));

    let mut blocks: Vec<_> = callee.blocks.iter().map(|block| renaming.block(block)).collect();
    let (host, entry) = (&mut function.blocks[block.index()], &mut blocks[0]);
    host.statements.extend(renaming.arguments(&call, callee).map(|op| Statement { site, op }));
    host.statements.append(&mut entry.statements);
    if callee.blocks.len() == 1 && matches!(callee.blocks[0].exit, Exit::Return(_)) {
        return host.statements.extend(after);
    }
    entry.statements = after;
    std::mem::swap(&mut host.exit, &mut entry.exit);
    std::mem::swap(&mut host.exit_site, &mut entry.exit_site);
    function.blocks.append(&mut blocks);
}

/// What is added to each of the callee's numbers to make it the caller's.
struct Renaming {
    site: SiteId,
    result: Option<Temp>,
    frame: i32,
    temps: u32,
    sites: u32,
    blocks: u32,
}

impl Renaming {
    fn arguments(&self, call: &Call, callee: &Function) -> impl Iterator<Item = Op> {
        let count = callee.params.as_ref().map_or(call.args.len(), Vec::len);
        (0..count).map(|index| match (&callee.params, call.argument(index)) {
            (Some(params), value) => Op::Set { temp: Temp(params[index].0 + self.temps), value },
            (None, value) => {
                Op::Store { width: Width::Word, address: argument_slot(call.frame, index), value }
            }
        })
    }

    fn nest(&self, inner: &Site) -> Site {
        let caller = inner.caller.map_or(self.site, |caller| SiteId(caller.0 + self.sites));
        Site { at: inner.at, caller: Some(caller) }
    }

    fn block(&self, block: &Block) -> Block {
        let mut block = block.clone();
        for Statement { site, op } in &mut block.statements {
            site.0 += self.sites;
            op.operands_mut(|operand| self.expr(operand));
            if let Some(result) = op.result_mut() {
                result.0 += self.temps;
            }
            if let Op::Call(call) = op {
                call.frame += self.frame;
            }
        }
        block.exit_site.0 += self.sites;
        block.exit.operands_mut().for_each(|operand| self.expr(operand));
        match &mut block.exit {
            Exit::Jump(target) => target.0 += self.blocks,
            Exit::Branch { then, otherwise, .. } => {
                then.0 += self.blocks;
                otherwise.0 += self.blocks;
            }
            Exit::Return(value) => {
                let op = self.result.map(|temp| Op::Set { temp, value: value.clone() });
                block.statements.extend(op.map(|op| Statement { site: self.site, op }));
                block.exit = Exit::Jump(BlockId(self.blocks));
            }
            Exit::Switch(_) => unreachable!("a function with a switch is not inlined"),
            Exit::Undefined => {}
        }
        block
    }

    fn expr(&self, expr: &mut Expr) {
        match expr {
            Expr::Local(offset) => *offset = offset.wrapping_add(self.frame),
            Expr::Temp(temp) => temp.0 += self.temps,
            _ => expr.operands_mut().iter_mut().for_each(|operand| self.expr(operand)),
        }
    }
}
