//! Holds generated code and runs it.
//!
//! The guest runs as a coroutine, on a stack of its own. Whenever it needs anything (a trap, fuel, a
//! function that is not compiled yet) a stub calls the [`driver`], on that same stack. If that ends in
//! a fault, the coroutine is suspended and never resumed. So there are no signal handlers, and
//! generated code tests nothing after a call.

#![allow(unsafe_code, reason = "running generated code; each use says why it is sound")]

mod background;
mod batch;
mod callbacks;
mod code_memory;
mod driver;
mod library;
mod perf_map;
mod stack;
mod tiering;

use std::sync::Arc;
use std::time::Duration;

use qvmkit_vm::backend::{Activation, Executable};
use qvmkit_vm::{EngineError, Fault};

use self::library::Library;
pub(crate) use self::perf_map::PerfMap;
pub(crate) use self::tiering::Policy;
use self::tiering::Tiering;
use crate::codegen::Compiler;

pub(crate) struct Runtime {
    tiering: Tiering,
    stack_margin: usize,
}

impl Runtime {
    pub(crate) fn new(
        compiler: Compiler,
        policy: Policy,
        perf_map: Option<Arc<PerfMap>>,
    ) -> Result<Self, EngineError> {
        let stack_margin = stack::margin(compiler.module());
        let library = Library::new(compiler, &callbacks::ALL, perf_map)?;
        Ok(Self { tiering: Tiering::new(library, policy)?, stack_margin })
    }
}

impl Executable for Runtime {
    fn compile_time(&self) -> Duration {
        self.tiering.waiting.total() + self.tiering.interpreter.compile_time()
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        driver::run(&self.tiering, self.stack_margin, activation)
    }
}
