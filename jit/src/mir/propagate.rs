//! Replaces temps by the constants and frame addresses that they are known to hold.
//!
//! A frame address is put in only where it is accessed there and then, or copied to another temp.
//! If that removes every use of the temp, the address no longer escapes; any other use keeps the
//! assignment, and so the escape, in place.
//!
//! A temp whose assignments all agree is taken to hold that value everywhere. That is sound because
//! C does not define the value of a local that is read before it is written.

use qvmkit_vm::backend::{Callee, Exit, Expr, Temp};
use qvmkit_vm::{CodeAddress, Module};

use super::{Block, Function, Op};

/// Each round follows a value through one more assignment in another block.
const ROUNDS: usize = 3;

pub(super) fn propagate(function: &mut Function, module: &Module) {
    let mut known = Known { everywhere: vec![None; function.temps as usize], here: Vec::new() };
    for _ in 0..ROUNDS {
        function.blocks.iter_mut().for_each(|block| known.block(block, module));
        let everywhere = constant_temps(function);
        if everywhere == known.everywhere {
            break;
        }
        known.everywhere = everywhere;
    }
    while remove_unread_temps(function) {}
}

/// The value of each temp that is only ever given one.
fn constant_temps(function: &Function) -> Vec<Option<Expr>> {
    let mut values = vec![None; function.temps as usize];
    let mut assigned = vec![false; function.temps as usize];
    function.params.iter().flatten().for_each(|param| assigned[param.index()] = true);
    for statement in function.statements() {
        let Some(temp) = statement.op.result() else { continue };
        let value = match &statement.op {
            Op::Set { value, .. } if value.is_fixed() => Some(value.clone()),
            _ => None,
        };
        let first = !std::mem::replace(&mut assigned[temp.index()], true);
        values[temp.index()] = if first || values[temp.index()] == value { value } else { None };
    }
    values
}

fn remove_unread_temps(function: &mut Function) -> bool {
    let mut reads = vec![0_u32; function.temps as usize];
    let adjust = |reads: &mut [u32], expr: &Expr, change: i32| {
        expr.walk(&mut |expr| {
            if let Expr::Temp(temp) = expr {
                reads[temp.index()] = reads[temp.index()].wrapping_add_signed(change);
            }
        });
    };
    for block in &function.blocks {
        block.operands(|operand| adjust(&mut reads, operand, 1));
    }
    let mut removed = false;
    for block in function.blocks.iter_mut().rev() {
        // Backward, so that a chain of copies goes in one pass.
        block.statements.reverse();
        block.statements.retain(|statement| match &statement.op {
            Op::Set { temp, value } if reads[temp.index()] == 0 => {
                adjust(&mut reads, value, -1);
                removed = true;
                false
            }
            _ => true,
        });
        block.statements.reverse();
    }
    removed
}

struct Known {
    everywhere: Vec<Option<Expr>>,
    /// The latest assignments in the current block.
    here: Vec<(Temp, Expr)>,
}

impl Known {
    /// Bounds the time spent on one long block.
    const REMEMBERED: usize = 32;

    fn block(&mut self, block: &mut Block, module: &Module) {
        self.here.clear();
        for statement in &mut block.statements {
            self.op(&mut statement.op, module);
        }
        block.exit.operands_mut().for_each(|operand| self.value(operand));
        if let Exit::Branch { condition, a: Expr::Const(a), b: Expr::Const(b), then, otherwise } =
            block.exit
        {
            block.exit = Exit::Jump(if condition.holds(a, b) { then } else { otherwise });
        }
    }

    fn op(&mut self, op: &mut Op, module: &Module) {
        op.operands_mut(|operand| self.value(operand));
        match op {
            Op::Set { value: address, .. } | Op::Store { address, .. } => self.address(address),
            Op::Fill { to, byte: Expr::Const(_), len: Expr::Const(_) } => self.address(to),
            Op::CheckRange { address, .. } => self.address(address),
            Op::Copy { to, from, len: Expr::Const(_) } => {
                self.address(to);
                self.address(from);
            }
            Op::Call(call) => {
                if let Callee::Computed(Expr::Const(target)) = call.callee
                    && let Some(id) = module.function_id(CodeAddress(target))
                {
                    call.callee = Callee::Function(id);
                }
            }
            _ => {}
        }
        if let Some(result) = op.result() {
            self.here.retain(|(temp, _)| *temp != result);
        }
        if let Op::Set { temp, value } = op
            && value.is_fixed()
        {
            self.here.drain(..self.here.len().saturating_sub(Self::REMEMBERED));
            self.here.push((*temp, value.clone()));
        }
    }

    fn get(&self, expr: &Expr) -> Option<&Expr> {
        let Expr::Temp(wanted) = expr else { return None };
        let here = self.here.iter().find(|(temp, _)| temp == wanted).map(|(_, value)| value);
        here.or(self.everywhere[wanted.index()].as_ref())
    }

    fn address(&self, address: &mut Expr) {
        let (base, offset) = address.base_and_offset();
        if let Some(known) = self.get(base) {
            *address = known.clone().plus(offset);
        }
    }

    fn value(&self, expr: &mut Expr) {
        expr.operands_mut().iter_mut().for_each(|operand| self.value(operand));
        let take = |operand: &mut Expr| std::mem::replace(operand, Expr::Const(0));
        let is_const = |operand: &Expr| matches!(operand, Expr::Const(_));
        match expr {
            Expr::Temp(_) if let Some(known @ Expr::Const(_)) = self.get(expr) => {
                *expr = known.clone();
            }
            Expr::Load(_, address) => self.address(address),
            Expr::Unary(op, a) if is_const(a) => *expr = Expr::unary(*op, take(a)),
            Expr::Binary(op, operands) if operands.iter().any(is_const) => {
                let [a, b] = operands.each_mut().map(take);
                *expr = Expr::binary(*op, a, b);
            }
            _ => {}
        }
    }
}
