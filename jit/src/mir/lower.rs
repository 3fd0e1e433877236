//! From the VM's analysed form to the middle form.
//!
//! With `rewrite`, a store to an outgoing slot becomes a temp that the next call takes as an
//! argument. That is sound if [`has_plain_calls`]: the function itself never looks at those slots,
//! and in C a callee's writes to its parameters are invisible to the caller.

use qvmkit_vm::backend::{
    self as vm, BlockId, Body, Callee, Effect, Exit, Expr, FunctionId, Temp, Width,
};
use qvmkit_vm::{CodeAddress, Intrinsic, Intrinsics};

use super::{Block, Call, Function, Op, Site, SiteId, Statement};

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
    let plain_statement = |statement: &vm::Statement| match &statement.effect {
        Effect::Store { value, .. } if argument_index(body, statement).is_some() => plain(value),
        effect => effect.operands().all(plain),
    };
    let plain_block = |block: &vm::Block| {
        block.statements.iter().all(plain_statement) && block.exit.operands().all(plain)
    };
    body.locals <= body.frame.max(8)
        && resume.is_none_or(|block| waiting_arguments(body)[block.index()] == 0)
        && body.blocks.iter().all(plain_block)
}

/// Which outgoing argument a statement writes.
fn argument_index(body: &Body, statement: &vm::Statement) -> Option<usize> {
    match statement.effect {
        Effect::Store { width: Width::Word, address: Expr::Local(offset @ 8..), .. } => {
            (offset % 4 == 0 && (offset as u32) < body.locals).then_some(offset as usize / 4 - 2)
        }
        _ => None,
    }
}

/// For each block, the most arguments that can be waiting for their call when it starts.
fn waiting_arguments(body: &Body) -> Vec<usize> {
    let mut waiting = vec![0; body.blocks.len()];
    let mut pending: Vec<_> = (0..body.blocks.len()).rev().collect();
    while let Some(index) = pending.pop() {
        let block = &body.blocks[index];
        let count = block.statements.iter().fold(waiting[index], |count, statement| {
            let written = argument_index(body, statement).map_or(0, |index| index + 1);
            if matches!(statement.effect, Effect::Call { .. }) { 0 } else { count.max(written) }
        });
        let successors = match block.exit {
            _ if count == 0 => continue,
            Exit::Jump(target) => vec![target],
            Exit::Branch { then, otherwise, .. } => vec![then, otherwise],
            Exit::Switch(_) => body.cases.iter().map(|&(_, case)| case).collect(),
            Exit::Return(_) | Exit::Undefined => continue,
        };
        for next in successors {
            if waiting[next.index()] < count {
                waiting[next.index()] = count;
                pending.push(next.index());
            }
        }
    }
    waiting
}

pub(super) fn lower(
    id: FunctionId,
    body: &Body,
    intrinsics: &Intrinsics,
    rewrite: bool,
) -> Function {
    let function = Function {
        id,
        frame: body.frame,
        reach: 0,
        private_locals: None,
        is_resumed: false,
        params: None,
        // After the VM's temps comes one for each outgoing slot.
        temps: body.temps + body.locals / 4,
        blocks: Vec::with_capacity(body.blocks.len()),
        cases: body.cases.clone(),
        sites: vec![Site { at: body.entry, caller: None }],
    };
    let mut lowering =
        Lowering { body, intrinsics, rewrite, function, statements: Vec::new(), args: Vec::new() };
    let waiting = if rewrite { waiting_arguments(body) } else { vec![0; body.blocks.len()] };
    body.blocks.iter().zip(waiting).for_each(|(block, waiting)| lowering.block(block, waiting));
    share_switches(&mut lowering.function);
    lowering.function
}

/// Any switch may lead to any case. Where that makes too many edges, all go through one block.
fn share_switches(function: &mut Function) {
    const MAX_EDGES: usize = 2000;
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

struct Lowering<'a> {
    body: &'a Body,
    intrinsics: &'a Intrinsics,
    rewrite: bool,
    function: Function,
    statements: Vec<Statement>,
    /// The arguments of the next call.
    args: Vec<Temp>,
}

impl Lowering<'_> {
    /// The temp in which an argument passes from one block to another.
    fn carrier(&self, index: usize) -> Temp {
        Temp(self.body.temps + index as u32)
    }

    fn site(&mut self, at: CodeAddress) -> SiteId {
        self.function.sites.push(Site { at, caller: None });
        SiteId(self.function.sites.len() as u32 - 1)
    }

    fn block(&mut self, block: &vm::Block, waiting: usize) {
        self.args = (0..waiting).map(|index| self.carrier(index)).collect();
        if block.fuel > 0 {
            let site = self.site(block.start);
            self.statements.push(Statement { site, op: Op::Pay(block.fuel) });
        }
        block.statements.iter().for_each(|statement| self.statement(statement));
        let exit_site = self.site(block.exit_at);
        for (index, &arg) in self.args.iter().enumerate() {
            if arg != self.carrier(index) {
                let op = Op::Set { temp: self.carrier(index), value: Expr::Temp(arg) };
                self.statements.push(Statement { site: exit_site, op });
            }
        }
        let statements = std::mem::take(&mut self.statements);
        self.function.blocks.push(Block { statements, exit: block.exit.clone(), exit_site });
    }

    fn statement(&mut self, statement: &vm::Statement) {
        let site = self.site(statement.at);
        let argument = argument_index(self.body, statement).filter(|_| self.rewrite);
        let op = match statement.effect.clone() {
            Effect::Store { value, .. } if let Some(index) = argument => {
                while self.args.len() <= index {
                    self.args.push(self.carrier(self.args.len()));
                }
                self.args[index] = self.function.new_temp();
                Op::Set { temp: self.args[index], value }
            }
            Effect::Store { width, address, value } => Op::Store { width, address, value },
            Effect::Set { temp, value } => Op::Set { temp, value },
            Effect::Copy { to, from, len } => Op::Copy { to, from, len: Expr::Const(len) },
            Effect::Divide { op, result, dividend, divisor } => {
                Op::Divide { op, result, dividend, divisor }
            }
            Effect::Call { callee, result, .. } => {
                let args = self.args.drain(..).map(Expr::Temp).collect();
                return self.call(site, Call { callee, args, result, frame: 0 });
            }
        };
        self.statements.push(Statement { site, op });
    }

    fn call(&mut self, site: SiteId, call: Call) {
        let intrinsic = match call.callee {
            Callee::Trap(number) => self.intrinsics.get(number),
            _ => None,
        };
        let Some(intrinsic) = intrinsic else {
            return self.statements.push(Statement { site, op: Op::Call(call) });
        };
        let result = call.result.unwrap_or_else(|| self.function.new_temp());
        let mut emit = |op| self.statements.push(Statement { site, op });
        let [first, second, len] = [0, 1, 2].map(|index| call.argument(index));
        if let Intrinsic::MemSet | Intrinsic::MemCopy = intrinsic {
            // The result is read first, as the copy may overwrite the slot that holds it.
            emit(Op::Set { temp: result, value: first.clone() });
        }
        emit(match intrinsic {
            Intrinsic::MemSet => Op::Fill { to: first, byte: second, len },
            Intrinsic::MemCopy => Op::Copy { to: first, from: second, len },
            Intrinsic::Atan2 => Op::Math { intrinsic, result, args: [first, second] },
            _ => Op::Math { intrinsic, result, args: [first, Expr::Const(0)] },
        });
    }
}
