//! Keeps the graph of a function with many switches small.

use qvmkit_vm::backend::{BlockId, Exit, Expr};

use super::{Block, Function, Op, SiteId, Statement};

const MAX_EDGES: usize = 2000;

/// Any switch may lead to any case. Where that makes too many edges, all go through one block.
pub(super) fn merge(function: &mut Function) {
    let switches = function.blocks.iter().filter(|block| matches!(block.exit, Exit::Switch(_)));
    if switches.skip(1).count() * function.cases.len() <= MAX_EDGES {
        return;
    }
    let (temp, shared) = (function.new_temp(), BlockId(function.blocks.len() as u32));
    for Block { statements, exit, exit_site } in &mut function.blocks {
        if let Exit::Switch(target) = exit {
            let ops = [Op::Set { temp, value: target.clone() }, Op::CheckCase(Expr::Temp(temp))];
            statements.extend(ops.map(|op| Statement { site: *exit_site, op }));
            *exit = Exit::Jump(shared);
        }
    }
    let exit = Exit::Switch(Expr::Temp(temp));
    function.blocks.push(Block { statements: Vec::new(), exit, exit_site: SiteId(0) });
}
