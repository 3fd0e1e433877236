//! A slow, plain interpreter of the analysed form, which shows each step to an [`Observer`].

use crate::bytecode::{Address, CodeAddress, FunctionId, argument_offset};
use crate::ir::{BlockId, Body, Callee, Effect, Exit, Expr, Temp, Width};
use crate::module::Module;
use crate::runtime::{Activation, Backtrace, Fault, FaultKind, Intrinsics, Memory};

/// What is about to happen, or just has.
#[derive(Clone, Copy)]
pub(super) enum Event<'a> {
    /// A function has taken its frame.
    Entered,
    Effect(&'a Effect),
    Exit(&'a Exit),
    TrapStarts(u32),
    TrapEnded,
    /// The host has written so many bytes. Only some observers are told.
    Answered(Address, u32),
}

pub(super) trait Observer {
    const SEES_ANSWERS: bool = false;

    fn observe(&mut self, event: Event<'_>, guest: &Guest<'_>);
}

impl Observer for () {
    fn observe(&mut self, _: Event<'_>, _: &Guest<'_>) {}
}

/// The guest, as an observer sees it.
pub struct Guest<'a> {
    pub(super) module: &'a Module,
    memory: &'a Memory,
    frames: &'a [Frame<'a>],
}

impl Guest<'_> {
    fn top(&self) -> &Frame<'_> {
        self.frames.last().expect("a function is running")
    }

    /// Its module.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// Its memory.
    pub fn memory(&self) -> &Memory {
        self.memory
    }

    /// The instruction that it is running.
    pub fn at(&self) -> CodeAddress {
        self.top().at
    }

    /// The function that it is running.
    pub fn entry(&self) -> CodeAddress {
        self.top().body.entry
    }

    /// How many functions are running.
    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    /// The stack pointer of the function's caller.
    pub fn caller_sp(&self) -> u32 {
        self.sp() + self.top().body.frame
    }

    /// An argument of the function.
    pub fn parameter(&self, index: usize) -> u32 {
        self.memory.word(Address(self.caller_sp() + argument_offset(index)))
    }

    pub(super) fn sp(&self) -> u32 {
        self.top().sp
    }

    pub(super) fn stack(&self) -> impl Iterator<Item = CodeAddress> {
        self.frames.iter().rev().map(|frame| frame.at)
    }

    pub(super) fn backtrace(&self) -> Backtrace {
        let mut backtrace = Backtrace::default();
        let depth = self.frames.len();
        backtrace.extend(self.module, depth, |index| self.frames[depth - 1 - index].at);
        backtrace
    }

    /// An argument of the call that is being made.
    pub fn arg(&self, index: usize) -> u32 {
        self.memory.word(Address(self.sp() + argument_offset(index)))
    }

    /// Most operands are leaves or slots, and those take no call.
    #[inline(always)]
    pub(super) fn value(&self, expr: &Expr) -> u32 {
        match expr {
            Expr::Const(bits) => *bits,
            Expr::Local(offset) => self.local(*offset),
            Expr::Load(Width::Word, address) if let Expr::Local(offset) = **address => {
                self.memory.word(Address(self.local(offset)))
            }
            _ => self.evaluate(expr),
        }
    }

    fn evaluate(&self, expr: &Expr) -> u32 {
        match expr {
            Expr::Const(bits) => *bits,
            Expr::Local(offset) => self.local(*offset),
            Expr::Temp(temp) => self.top().temps[temp.index()],
            Expr::Load(width, address) => {
                self.memory.word(Address(self.value(address)))
                    & u32::MAX >> (32 - 8 * *width as u32)
            }
            Expr::Unary(op, a) => op.apply(self.value(a)),
            Expr::Binary(op, operands) => {
                op.apply(self.value(&operands[0]), self.value(&operands[1]))
            }
        }
    }

    fn local(&self, offset: i32) -> u32 {
        self.sp().wrapping_add_signed(offset)
    }
}

struct Frame<'a> {
    body: &'a Body,
    sp: u32,
    temps: Vec<u32>,
    block: BlockId,
    /// The position in the block of the statement after the one that is running.
    next: usize,
    at: CodeAddress,
    /// Where the call that it is making puts its result.
    result: Option<Temp>,
}

/// Runs `vmMain`.
pub(super) fn walk(
    intrinsics: &Intrinsics,
    activation: &mut Activation<'_>,
    observer: &mut impl Observer,
) -> Result<i32, Fault> {
    walk_function(intrinsics, activation, FunctionId::MAIN, observer)
}

pub(super) fn walk_function(
    intrinsics: &Intrinsics,
    activation: &mut Activation<'_>,
    function: FunctionId,
    observer: &mut impl Observer,
) -> Result<i32, Fault> {
    let module = &activation.instance.module().clone();
    let mut walker = Walker { module, intrinsics, activation, observer, frames: Vec::new() };
    let result = walker.run(function);
    result.map_err(|fault| fault.through(module, walker.guest().stack()))
}

struct Walker<'a, 'host, O> {
    module: &'a Module,
    intrinsics: &'a Intrinsics,
    activation: &'a mut Activation<'host>,
    observer: &'a mut O,
    frames: Vec<Frame<'a>>,
}

impl<'a, O: Observer> Walker<'a, '_, O> {
    fn run(&mut self, function: FunctionId) -> Result<i32, Fault> {
        self.enter(function, self.activation.sp())?;
        loop {
            let frame = self.top();
            let block = &frame.body.blocks[frame.block.index()];
            if let Some(statement) = block.statements.get(frame.next) {
                (frame.at, frame.next) = (statement.at, frame.next + 1);
                if !matches!(statement.effect, Effect::Mark(_)) {
                    self.notify(Event::Effect(&statement.effect));
                }
                self.effect(&statement.effect)?;
            } else {
                frame.at = block.exit_at;
                self.notify(Event::Exit(&block.exit));
                if let Some(result) = self.exit(&block.exit)? {
                    return Ok(result as i32);
                }
            }
        }
    }

    fn top(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a function is running")
    }

    fn notify(&mut self, event: Event<'_>) {
        let guest =
            Guest { module: self.module, memory: self.activation.memory(), frames: &self.frames };
        self.observer.observe(event, &guest);
    }

    fn guest(&self) -> Guest<'_> {
        Guest { module: self.module, memory: self.activation.memory(), frames: &self.frames }
    }

    fn value(&self, expr: &Expr) -> u32 {
        self.guest().value(expr)
    }

    fn set(&mut self, temp: Option<Temp>, value: u32) {
        if let Some(temp) = temp {
            self.top().temps[temp.index()] = value;
        }
    }

    fn enter(&mut self, id: FunctionId, above: u32) -> Result<(), Fault> {
        let body = self.module.body(id);
        let (sp, temps) = (above.wrapping_sub(body.frame), vec![0; body.temps as usize]);
        self.frames.push(Frame {
            body,
            sp,
            temps,
            block: BlockId(0),
            next: 0,
            at: body.entry,
            result: None,
        });
        if above - self.activation.layout().stack_floor < body.frame {
            return Err(FaultKind::StackOverflow.into());
        }
        self.notify(Event::Entered);
        self.go_to(BlockId(0))
    }

    fn go_to(&mut self, id: BlockId) -> Result<(), Fault> {
        let frame = self.top();
        let block = &frame.body.blocks[id.index()];
        (frame.block, frame.next, frame.at) = (id, 0, block.start);
        if block.fuel > 0 && *self.activation.fuel() < 0 {
            self.activation.refuel()?;
        }
        *self.activation.fuel() -= i64::from(block.fuel);
        Ok(())
    }

    fn effect(&mut self, effect: &Effect) -> Result<(), Fault> {
        match effect {
            Effect::Set { temp, value } => self.set(Some(*temp), self.value(value)),
            Effect::Store { width, address, value } => self.store(*width, address, value),
            Effect::Mark(edge) => {
                self.activation.instance.memory_mut().marks_mut()[edge.0 as usize] = 1;
            }
            Effect::Copy { to, from, len } => {
                self.activation.copy(self.value(to), self.value(from), *len)?
            }
            Effect::Divide { op, result, dividend, divisor } => {
                let value = op.apply(self.value(dividend), self.value(divisor));
                self.set(Some(*result), value.ok_or(FaultKind::DivisionByZero)?);
            }
            Effect::Call { callee, result, .. } => self.call(callee, *result)?,
        }
        Ok(())
    }

    fn store(&mut self, width: Width, address: &Expr, value: &Expr) {
        let (address, bytes) = (Address(self.value(address)), self.value(value).to_le_bytes());
        let memory = self.activation.instance.memory_mut();
        match width {
            // With a constant length it is one instruction, and no call of `memcpy`.
            Width::Word => memory.store(address, &bytes),
            _ => memory.store(address, &bytes[..width as usize]),
        }
    }

    fn call(&mut self, callee: &Callee, result: Option<Temp>) -> Result<(), Fault> {
        self.top().result = result;
        let sp = self.top().sp;
        let number = match *callee {
            Callee::Function(id) => return self.enter(id, sp),
            Callee::Trap(number) => number,
            Callee::Computed(ref target) => match CodeAddress(self.value(target)) {
                CodeAddress(target) if (target as i32) < 0 => !target,
                target => {
                    let id = self.module.function_id(target).ok_or(FaultKind::BadCall(target))?;
                    return self.enter(id, sp);
                }
            },
        };
        self.notify(Event::TrapStarts(number));
        let value = match self.intrinsics.get(number) {
            Some(intrinsic) => self.activation.intrinsic(intrinsic, sp),
            None => self.trap(number, sp),
        };
        self.notify(Event::TrapEnded);
        self.set(result, value? as u32);
        Ok(())
    }

    fn trap(&mut self, number: u32, sp: u32) -> Result<i32, Fault> {
        if !O::SEES_ANSWERS {
            return self.activation.trap(number, sp);
        }
        self.activation.instance.memory_mut().take_journal();
        let result = self.activation.trap(number, sp);
        for written in self.activation.instance.memory_mut().take_journal() {
            self.notify(Event::Answered(Address(written.start as u32), written.len() as u32));
        }
        result
    }

    /// Returns `vmMain`'s result, if that is what ends.
    fn exit(&mut self, exit: &Exit) -> Result<Option<u32>, Fault> {
        let next = match exit {
            Exit::Jump(target) => *target,
            Exit::Branch { condition, a, b, then, otherwise } => {
                *(if condition.holds(self.value(a), self.value(b)) { then } else { otherwise })
            }
            Exit::Switch(target) => {
                let (target, cases) = (CodeAddress(self.value(target)), &self.top().body.cases);
                let found = cases.binary_search_by_key(&target, |&(case, _)| case);
                cases[found.map_err(|_| FaultKind::BadJump(target))?].1
            }
            Exit::Return(value) => {
                let value = self.value(value);
                self.frames.pop();
                let Some(result) = self.frames.last().map(|caller| caller.result) else {
                    return Ok(Some(value));
                };
                self.set(result, value);
                return Ok(None);
            }
            Exit::Undefined => return Err(FaultKind::Undefined.into()),
        };
        self.go_to(next).map(|()| None)
    }
}
