//! From verified stack code to blocks of statements, by simulating the operand stack.

use super::{
    BinaryOp, Block, BlockId, Body, Callee, Condition, DivideOp, Effect, Exit, Expr, Statement,
    Temp, UnaryOp, Width, fuel, labels,
};
use crate::bytecode::{
    CodeAddress, FIRST_ARGUMENT, Function, Instruction, Opcode, Verified, constant_target,
};

/// Trees are cut at this height, so that whatever walks them can recurse.
const MAX_HEIGHT: u8 = 24;

pub(crate) fn lift(verified: &Verified, function: Function) -> Body {
    let cases = labels::cases(verified, function);
    let starts = labels::block_starts(verified, function, &cases);
    let mut lifter = Lifter {
        verified,
        function,
        starts: &starts,
        at: function.entry,
        stack: Vec::new(),
        statements: Vec::new(),
        temps: 0,
        locals: FIRST_ARGUMENT,
    };
    let blocks = starts.iter().map(|&start| lifter.block(start)).collect();
    let mut body = Body {
        entry: function.entry,
        frame: function.frame,
        locals: lifter.locals,
        temps: lifter.temps,
        blocks,
        cases: cases.iter().map(|&case| (case, lifter.block_at(case))).collect(),
    };
    fuel::assign(&mut body);
    body
}

/// A value on the simulated stack.
struct Operand {
    expr: Expr,
    height: u8,
}

struct Lifter<'a> {
    verified: &'a Verified,
    function: Function,
    starts: &'a [CodeAddress],
    at: CodeAddress,
    stack: Vec<Operand>,
    statements: Vec<Statement>,
    temps: u32,
    locals: u32,
}

impl Lifter<'_> {
    fn block_at(&self, start: CodeAddress) -> BlockId {
        BlockId(self.starts.binary_search(&start).expect("every target starts a block") as u32)
    }

    fn block(&mut self, start: CodeAddress) -> Block {
        let next = self.starts.get(self.block_at(start).index() + 1).copied();
        self.at = start;
        self.stack.clear();
        for _ in 0..self.verified.depth_at(start).expect("every block is reachable") {
            self.push_temp();
        }
        let exit = loop {
            if let Some(exit) = self.instruction(start) {
                break exit;
            }
            if let Some(next) = next.filter(|next| next.0 == self.at.0 + 1) {
                self.settle(|_| true);
                break Exit::Jump(self.block_at(next));
            }
            self.at.0 += 1;
        };
        let statements = std::mem::take(&mut self.statements);
        Block { start, fuel: 0, statements, exit, exit_at: self.at }
    }

    /// Simulates one instruction; returns the block's exit if it is one.
    fn instruction(&mut self, block_start: CodeAddress) -> Option<Exit> {
        let Instruction { opcode, operand } = self.verified.image.code[self.at.index()];
        match opcode {
            Opcode::Undef => return Some(Exit::Undefined),
            Opcode::Leave => return Some(Exit::Return(self.pop())),
            Opcode::Jump => return Some(self.jump(block_start)),
            Opcode::Ignore | Opcode::Break | Opcode::Enter => {}
            Opcode::Call => self.call(),
            Opcode::Push => self.push(Expr::Const(0)),
            Opcode::Pop => self.discard(),
            Opcode::Const => self.push(Expr::Const(operand as u32)),
            Opcode::Local => self.push(Expr::Local(operand)),
            Opcode::Load1 => self.load(Width::Byte),
            Opcode::Load2 => self.load(Width::Half),
            Opcode::Load4 => self.load(Width::Word),
            Opcode::Store1 => self.store(Width::Byte),
            Opcode::Store2 => self.store(Width::Half),
            Opcode::Store4 => self.store(Width::Word),
            Opcode::Arg => {
                let (address, value) = (Expr::Local(operand), self.pop());
                self.locals = self.locals.max(operand as u32 + 4);
                self.emit(Effect::Store { width: Width::Word, address, value });
            }
            Opcode::BlockCopy => {
                let (to, from) = self.pop_two();
                self.emit(Effect::Copy { to, from, len: operand as u32 });
            }
            _ => match Condition::of(opcode) {
                Some(condition) => {
                    return Some(self.branch(condition, CodeAddress(operand as u32)));
                }
                None => self.arithmetic(opcode),
            },
        }
        None
    }

    fn arithmetic(&mut self, opcode: Opcode) {
        if let Some(op) = UnaryOp::of(opcode) {
            self.combine(|[a]| Expr::unary(op, a));
        } else if let Some(op) = BinaryOp::of(opcode) {
            self.combine(|[a, b]| Expr::binary(op, a, b));
        } else {
            let op = DivideOp::of(opcode).expect("every other opcode has been handled");
            let (dividend, divisor) = self.pop_two();
            let result = Temp(self.stack.len() as u32);
            self.emit(Effect::Divide { op, result, dividend, divisor });
            self.push_temp();
        }
    }

    fn load(&mut self, width: Width) {
        self.combine(|[address]| Expr::load(width, address));
    }

    fn store(&mut self, width: Width) {
        let (address, value) = self.pop_two();
        self.emit(Effect::Store { width, address, value });
    }

    fn call(&mut self) {
        let callee = match self.pop() {
            Expr::Const(target) if (target as i32) < 0 => Callee::Trap(!target),
            Expr::Const(target)
                if let Some(id) = self.verified.function_id(CodeAddress(target)) =>
            {
                Callee::Function(id)
            }
            target => Callee::Computed(target),
        };
        let live = self.stack.iter().rposition(|operand| !operand.expr.is_fixed());
        let live = live.map_or(0, |last| last as u32 + 1);
        self.emit(Effect::Call { callee, result: Some(Temp(self.stack.len() as u32)), live });
        self.push_temp();
    }

    fn discard(&mut self) {
        if let Expr::Temp(dropped) = self.pop()
            && let Some(Effect::Call { result, .. }) =
                self.statements.last_mut().map(|last| &mut last.effect)
            && *result == Some(dropped)
        {
            *result = None;
        }
    }

    fn jump(&mut self, block_start: CodeAddress) -> Exit {
        let target = constant_target(&self.verified.image.code, self.at.index());
        let target = target.filter(|&to| self.at != block_start && self.function.can_jump_to(to));
        let computed = self.pop();
        match target {
            Some(target) => {
                self.settle(|_| true);
                Exit::Jump(self.block_at(target))
            }
            // Every case starts with an empty stack, so what is left on this one is dead.
            None => Exit::Switch(computed),
        }
    }

    fn branch(&mut self, condition: Condition, target: CodeAddress) -> Exit {
        let (a, b) = self.pop_two();
        self.settle(|_| true);
        let (then, otherwise) = (self.block_at(target), self.block_at(CodeAddress(self.at.0 + 1)));
        Exit::Branch { condition, a, b, then, otherwise }
    }

    /// Adds a statement, after computing the waiting operands that it could change.
    fn emit(&mut self, effect: Effect) {
        self.settle(|expr| !expr.is_fixed());
        self.statements.push(Statement { at: self.at, effect });
    }

    /// Moves the chosen operands into their temps. A tree reads only the temps of its own depth
    /// and above, so going upward overwrites none that is still needed.
    fn settle(&mut self, chosen: impl Fn(&Expr) -> bool) {
        for (depth, operand) in self.stack.iter_mut().enumerate() {
            let temp = Temp(depth as u32);
            if operand.expr != Expr::Temp(temp) && chosen(&operand.expr) {
                let settled = Operand { expr: Expr::Temp(temp), height: 0 };
                let value = std::mem::replace(operand, settled).expr;
                self.statements
                    .push(Statement { at: self.at, effect: Effect::Set { temp, value } });
                self.temps = self.temps.max(temp.0 + 1);
            }
        }
    }

    fn combine<const N: usize>(&mut self, build: impl FnOnce([Expr; N]) -> Expr) {
        let mut operands = self.stack.drain(self.stack.len() - N..);
        let mut height = 0;
        let expr = build(std::array::from_fn(|_| {
            let operand = operands.next().expect("the verifier has checked the depth");
            height = height.max(operand.height + 1);
            operand.expr
        }));
        drop(operands);
        self.stack.push(Operand { expr, height });
        if height == MAX_HEIGHT {
            self.settle(|expr| !expr.is_fixed());
            self.stack.iter_mut().for_each(|operand| operand.height = 0);
        }
    }

    fn push(&mut self, expr: Expr) {
        self.stack.push(Operand { expr, height: 0 });
    }

    fn push_temp(&mut self) {
        self.push(Expr::Temp(Temp(self.stack.len() as u32)));
        self.temps = self.temps.max(self.stack.len() as u32);
    }

    fn pop(&mut self) -> Expr {
        self.stack.pop().expect("the verifier has checked the depth").expr
    }

    fn pop_two(&mut self) -> (Expr, Expr) {
        let b = self.pop();
        (self.pop(), b)
    }
}
