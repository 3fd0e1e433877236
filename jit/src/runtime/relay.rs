//! Passes a run back and forth between the interpreter and compiled code.

use qvmkit_vm::backend::{Activation, FunctionId, PASS_COST, Partner};
use qvmkit_vm::{CodeAddress, Fault};

use super::driver;
use super::tiering::{self, Tiering};
use crate::mir::MAX_REACH;

/// Each pass to compiled code takes a host stack. Past so many, the interpreter keeps the run.
const MOST_PASSES: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Relay<'a> {
    pub(super) tiering: &'a Tiering,
    pub(super) stack_margin: usize,
    /// The calls of compiled code that are under way.
    pub(super) passes: u32,
}

impl Relay<'_> {
    pub(super) fn run(
        self,
        activation: &mut Activation<'_>,
        function: FunctionId,
    ) -> Result<i32, Fault> {
        self.tiering.advance(tiering::CALL)?;
        let sp = activation.sp();
        self.call(activation, function, sp)?
            .map_or_else(|| self.interpret(activation, function, sp), Ok)
    }

    /// For a function that has no code.
    pub(super) fn interpret(
        self,
        activation: &mut Activation<'_>,
        function: FunctionId,
        sp: u32,
    ) -> Result<i32, Fault> {
        let interpreter = &self.tiering.interpreter;
        interpreter.add_heat(function, PASS_COST);
        interpreter.call(activation, function, sp, (self.passes < MOST_PASSES).then_some(&self))
    }

    fn pass(
        self,
        activation: &mut Activation<'_>,
        code: Option<usize>,
        sp: u32,
    ) -> Result<Option<i32>, Fault> {
        let next = Self { passes: self.passes + 1, ..self };
        code.map(|code| driver::run(next, activation, code, sp)).transpose()
    }
}

impl Partner for Relay<'_> {
    fn call(
        &self,
        activation: &mut Activation<'_>,
        function: FunctionId,
        sp: u32,
    ) -> Result<Option<i32>, Fault> {
        self.pass(activation, self.tiering.code(function), sp)
    }

    fn resume(
        &self,
        activation: &mut Activation<'_>,
        head: CodeAddress,
        sp: u32,
    ) -> Result<Option<i32>, Fault> {
        self.tiering.advance(tiering::SIP)?;
        let frame = self.tiering.module().function_at(head).map_or(0, |function| function.frame);
        // The code cannot start the call afresh, so the frames of what it has inlined must fit.
        if sp < activation.layout().stack_floor + frame + MAX_REACH {
            return Ok(None);
        }
        self.tiering.sample(head);
        self.pass(activation, self.tiering.osr_entry(head), sp)
    }
}
