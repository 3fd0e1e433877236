//! Replaces calls with the callee's blocks.
//!
//! The callee's frame, its fuel and its place in backtraces stay what they were. One thing moves:
//! the stack is checked for all the inlined frames on entry to the outermost, so an overflow can be
//! reported a call or two early.

use qvmkit_vm::backend::{BlockId, Callee, Exit, Expr, Temp, Width};

use super::{Block, Call, Function, Op, Optimiser, Site, SiteId, Statement, argument_slot};

/// A callee of this [size](Function::size) is hardly more code than a call of it.
const TINY: usize = 24;
/// The largest callee that is inlined into a loop.
const WORTHWHILE: usize = 200;
/// How much a function may grow.
const GROWTH: usize = 1500;
/// Larger frames are left to check the stack for themselves.
const MAX_FRAME: u32 = 1024;

/// `caller` with calls inlined up to `depth` deep; `None` if no call is worth it.
pub(super) fn inline(optimiser: &Optimiser, caller: &Function, depth: usize) -> Option<Function> {
    // Only the outermost function is compiled for its own sake; the rest are bound for a loop.
    let outermost = depth == super::INLINE_DEPTH;
    let in_loop = blocks_in_loops(caller);
    let mut budget = if outermost { GROWTH } else { WORTHWHILE.saturating_sub(caller.size()) };
    let mut chosen = Vec::new();
    for (index, block) in caller.blocks.iter().enumerate() {
        for (position, statement) in block.statements.iter().enumerate() {
            let Op::Call(Call { callee: Callee::Function(id), .. }) = statement.op else {
                continue;
            };
            let hot = in_loop[index] || !outermost;
            let limit = budget.min(if hot { WORTHWHILE } else { TINY });
            let fits = |callee: &Function| {
                let switches = |block: &Block| matches!(block.exit, Exit::Switch(_));
                callee.frame <= MAX_FRAME
                    && callee.blocks.len() <= limit
                    && callee.size() <= limit
                    && !callee.blocks.iter().any(switches)
            };
            if id == caller.id || !fits(optimiser.inlinable(id, 0)) {
                continue;
            }
            let deepest = if hot { depth - 1 } else { 0 };
            let forms = (0..=deepest).rev().map(|depth| optimiser.inlinable(id, depth));
            if let Some(callee) = forms.into_iter().find(|callee| fits(callee)) {
                budget -= callee.size();
                chosen.push((BlockId(index as u32), position, callee));
            }
        }
    }
    let mut function = (!chosen.is_empty()).then(|| caller.clone())?;
    // Backward, since each splits its block.
    for &(block, position, callee) in chosen.iter().rev() {
        splice(&mut function, block, position, callee);
    }
    Some(function)
}

/// The blocks that a backward jump goes over. They are still in the order of the bytecode.
fn blocks_in_loops(function: &Function) -> Vec<bool> {
    let mut in_loop = vec![false; function.blocks.len()];
    let mut head = usize::MAX;
    for (index, block) in function.blocks.iter().enumerate().rev() {
        if let Exit::Jump(target) | Exit::Branch { then: target, .. } = block.exit {
            head = head.min(target.index());
        }
        in_loop[index] = head <= index;
    }
    in_loop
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
        block.operands_mut(|operand| self.expr(operand));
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
