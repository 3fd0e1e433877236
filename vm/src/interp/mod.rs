//! The interpreter: threaded code with register-style operands.
//!
//! [`translate`] turns a function into [`Op`]s when it is first called. An op names its operands'
//! [`place`]s directly, so `a = b->c + 1` is one op where the bytecode has eight, and its handler
//! in [`steps`] is specialised for those kinds of place. Handlers run one another until one of
//! them needs help, which [`driver`] gives.

#![allow(unsafe_code, reason = "see `machine` for why this is sound")]

mod driver;
mod machine;
mod operands;
mod place;
mod select;
mod steps;
mod translate;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Duration;

use self::machine::Op;
use crate::bytecode::FunctionId;
use crate::module::Module;
use crate::runtime::{Activation, Engine, EngineError, Executable, Fault, Intrinsics, Program};
use crate::sync::Stopwatch;

/// The engine that starts at once and runs anywhere.
///
/// It is several times faster on x86-64 and AArch64 if this crate is built with `opt-level` 2 or 3 and
/// without debug assertions, as in Cargo's release profile.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpreter;

impl Engine for Interpreter {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        let table = || bytemuck::zeroed_slice_box(module.image().code.len());
        let code = Code {
            module: module.clone(),
            intrinsics: intrinsics.clone(),
            functions: module.functions().iter().map(|_| OnceLock::new()).collect(),
            entries: table(),
            cases: table(),
            translating: Stopwatch::default(),
        };
        Ok(Program::new(module, code))
    }
}

/// The functions that have been translated so far.
struct Code {
    module: Module,
    intrinsics: Intrinsics,
    functions: Box<[OnceLock<Box<[Op]>>]>,
    /// By instruction: the first op of the translated function that starts there, or null.
    entries: Box<[AtomicPtr<Op>]>,
    /// By instruction: the op of the switch case that starts there, or null.
    cases: Box<[AtomicPtr<Op>]>,
    translating: Stopwatch,
}

impl Code {
    /// The function's first op.
    fn translated(&self, id: FunctionId) -> *const Op {
        let ops = self.functions[id.index()].get_or_init(|| {
            let (ops, cases) =
                self.translating.time(|| translate::function(&self.module, &self.intrinsics, id));
            for (case, index) in cases {
                let op = ops.as_ptr().wrapping_add(index);
                self.cases[case.index()].store(op.cast_mut(), Ordering::Release);
            }
            ops
        });
        let entry = self.module.function(id).entry;
        self.entries[entry.index()].store(ops.as_ptr().cast_mut(), Ordering::Release);
        ops.as_ptr()
    }
}

impl Executable for Code {
    fn compile_time(&self) -> Duration {
        self.translating.total()
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        driver::run(self, activation)
    }
}
