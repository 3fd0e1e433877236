//! From a function's blocks and statements to ops.

use super::machine::Op;
use super::operands::Emitter;
use super::place::Place;
use super::{ThreadedCode, select, steps};
use crate::bytecode::{CodeAddress, Function, FunctionId};
use crate::ir::{Block, BlockId, Callee, Effect, Exit, Expr, Statement, Temp, Width};
use crate::module::Module;
use crate::runtime::Intrinsics;

/// The function's ops, and the position among them of each switch case.
pub(super) fn function(
    ThreadedCode { module, intrinsics, profiles, .. }: &ThreadedCode,
    id: FunctionId,
) -> (Box<[Op]>, Vec<(CodeAddress, usize)>) {
    let body = module.body(id);
    let mut translator = Translator {
        module,
        intrinsics,
        function: module.function(id),
        counted: (!profiles.is_empty()).then_some(id),
        out: Emitter::new(body, module.layout()),
        jumps: Vec::new(),
    };
    let starts: Vec<_> =
        (0..).zip(&body.blocks).map(|(id, block)| translator.block(BlockId(id), block)).collect();
    let mut ops = translator.out.finish();
    for (jump, target) in translator.jumps {
        let fuel = body.blocks[target.index()].fuel;
        let distance = (starts[target.index()] + usize::from(fuel > 0)) as isize - jump as isize;
        ops[jump].c = (distance * size_of::<Op>() as isize) as u32;
        ops[jump].d = fuel;
    }
    let cases = body.cases.iter().map(|&(case, block)| (case, starts[block.index()]));
    (ops.into(), cases.collect())
}

struct Translator<'a> {
    module: &'a Module,
    intrinsics: &'a Intrinsics,
    function: Function,
    /// The same, if its heat is to be counted.
    counted: Option<FunctionId>,
    out: Emitter<'a>,
    /// The ops that still have to be aimed.
    jumps: Vec<(usize, BlockId)>,
}

impl Translator<'_> {
    /// Returns the position of the block's first op.
    fn block(&mut self, id: BlockId, block: &Block) -> usize {
        let start = self.out.position();
        if id == BlockId(0) {
            let frame = self.function.frame;
            self.out.push(select::plain::<steps::Enter>(frame, block.fuel, block.start));
        } else if block.fuel > 0 {
            self.out.push(select::plain::<steps::Pay>(0, block.fuel, block.start));
        }
        match self.counted {
            Some(FunctionId(function)) if id == BlockId(0) => {
                let heat = self.function.length();
                self.out.push(select::plain::<steps::CountCall>(function, heat, block.start));
            }
            Some(FunctionId(function)) if block.fuel > 0 => {
                self.out.push(select::plain::<steps::Count>(function, block.fuel, block.start));
            }
            _ => {}
        }
        let mut statements = block.statements.iter().peekable();
        while let Some(statement) = statements.next() {
            let Some(result) = self.statement(statement) else { continue };
            // A temp is read once, so one that is stored at once need not be kept.
            let to = statements.peek().and_then(|next| self.home_of(result, next));
            if to.is_some() {
                statements.next();
            }
            let to = to.unwrap_or(self.out.temp(result));
            self.out.push(select::store(Width::Word, Place::Acc, to));
        }
        self.exit(&block.exit, block.exit_at, BlockId(id.0 + 1));
        start
    }

    /// Where `statement` stores `temp`, if that is all that it does.
    fn home_of(&self, temp: Temp, statement: &Statement) -> Option<Place> {
        match &statement.effect {
            Effect::Store { width: Width::Word, address, value } if *value == Expr::Temp(temp) => {
                self.out.direct_memory(address)
            }
            _ => None,
        }
    }

    /// Returns the temp whose value has been left in the accumulator.
    fn statement(&mut self, Statement { at, effect }: &Statement) -> Option<Temp> {
        match effect {
            Effect::Set { temp, value } => self.out.compute(value, self.out.temp(*temp)),
            Effect::Store { width, address, value } => self.out.store(*width, address, value),
            Effect::Mark(edge) => {
                let mark = Place::Fixed(self.module.layout().mark(edge.0));
                self.out.push(select::store(Width::Byte, Place::Const(1), mark));
            }
            Effect::Copy { to, from, len } => {
                let to = self.out.parked(to);
                self.out.in_acc(from);
                self.out.push(select::copy(to, *len, *at));
                self.out.release(to);
            }
            Effect::Divide { op, result, dividend, divisor } => {
                let (a, b) = self.out.pair(dividend, divisor, false);
                self.out.push(select::divide(*op, a, b, *at));
                return Some(*result);
            }
            Effect::Call { callee, result, live } => {
                if *live > 0 {
                    self.out.push(select::plain::<steps::SaveTemps>(*live, 0, *at));
                }
                self.call(callee, *at);
                if *live > 0 {
                    self.out.push(select::plain::<steps::RestoreTemps>(*live, 0, *at));
                }
                return *result;
            }
        }
        None
    }

    fn call(&mut self, callee: &Callee, at: CodeAddress) {
        let op = match callee {
            Callee::Function(id) => {
                select::call(Place::Const(self.module.function(*id).entry.0), at)
            }
            Callee::Trap(number) => (self.intrinsics.get(*number))
                .and_then(select::math)
                .unwrap_or_else(|| select::call(Place::Const(!number), at)),
            Callee::Computed(target) => select::call(self.out.operand(target, false), at),
        };
        self.out.push(Op { c: self.counted.map_or(0, |caller| caller.0), ..op });
    }

    fn exit(&mut self, exit: &Exit, at: CodeAddress, next: BlockId) {
        match exit {
            Exit::Jump(target) => self.go_to(*target, next),
            Exit::Branch { condition, a, b, then, otherwise } => {
                let (a, b) = self.out.pair(a, b, condition.is_float());
                self.jump(select::branch(*condition, a, b), *then);
                self.go_to(*otherwise, next);
            }
            Exit::Switch(target) => {
                let target = self.out.operand(target, false);
                self.out.push(select::switch(target, self.function, at));
            }
            Exit::Return(value) => {
                let value = self.out.operand(value, false);
                self.out.push(select::leave(value, self.function.frame));
            }
            Exit::Undefined => self.out.push(select::plain::<steps::Undefined>(0, 0, at)),
        }
    }

    fn go_to(&mut self, target: BlockId, next: BlockId) {
        if target != next {
            self.jump(select::plain::<steps::Jump>(0, 0, CodeAddress(0)), target);
        }
    }

    fn jump(&mut self, op: Op, target: BlockId) {
        self.jumps.push((self.out.position(), target));
        self.out.push(op);
    }
}
