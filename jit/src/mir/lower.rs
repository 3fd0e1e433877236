//! From the VM's analysed form to the middle form.
//!
//! With `rewrite`, a store to an outgoing slot becomes a temp that the next call takes as an
//! argument. That is sound if the function [has plain calls](super::arguments::has_plain_calls) and
//! is not [sharing](super::sharing) its slots: then only that call looks at what was stored.

use qvmkit_vm::backend::{self as vm, Body, Callee, Effect, Expr, FunctionId, Temp};
use qvmkit_vm::{CodeAddress, Intrinsic, Intrinsics};

use super::arguments::{argument_index, waiting_arguments};
use super::{Block, Call, Function, Op, Site, SiteId, Statement, switches};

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
    switches::merge(&mut lowering.function);
    lowering.function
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
            Effect::Mark(edge) => Op::Mark(edge),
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
        if !intrinsic.is_math() {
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
