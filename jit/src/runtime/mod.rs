//! Holds generated code and runs it.
//!
//! Cold code is interpreted, and the [`relay`] passes the run between that and compiled code.
//!
//! Compiled code runs as a coroutine, on a stack of its own. Whenever it needs anything (a trap, fuel, a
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
mod relay;
mod stack;
mod tiering;

use std::sync::Arc;
use std::time::Duration;

use qvmkit_vm::backend::{Activation, Executable, FunctionId};
use qvmkit_vm::{EngineError, Fault};

pub(crate) use self::perf_map::PerfMap;
use self::relay::Relay;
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
        Ok(Self { tiering: Tiering::new(compiler, policy, perf_map)?, stack_margin })
    }

    fn relay(&self) -> Relay<'_> {
        Relay { tiering: &self.tiering, stack_margin: self.stack_margin, passes: 0 }
    }
}

impl Executable for Runtime {
    fn compile_time(&self) -> Duration {
        self.tiering.waiting.total() + self.tiering.interpreter.compile_time()
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        self.relay().run(activation, FunctionId::MAIN)
    }

    fn execute_function(
        &self,
        activation: &mut Activation<'_>,
        function: FunctionId,
    ) -> Option<Result<i32, Fault>> {
        Some(self.relay().run(activation, function))
    }
}
