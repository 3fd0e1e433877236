//! Holds generated code and runs it.
//!
//! The guest runs as a coroutine, on a stack of its own. Whenever it needs anything (a trap, fuel, a
//! function that is not compiled yet) a stub calls the [`driver`]. If that ends in a fault, the
//! coroutine is suspended and never resumed. So there are no signal handlers, and generated code
//! tests nothing after a call.

#![allow(unsafe_code, reason = "running generated code; each use says why it is sound")]

mod background;
mod batch;
mod code_memory;
pub(crate) mod driver;
pub(crate) mod helpers;
mod library;
mod stack;
mod tiering;

use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use qvmkit_vm::backend::{Activation, Executable};
use qvmkit_vm::{EngineError, Fault};

use self::library::Library;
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
        perf_map: Option<Arc<File>>,
    ) -> Result<Self, EngineError> {
        let stack_margin = stack::margin(&compiler.optimiser.module);
        Ok(Self { tiering: Tiering::new(Library::new(compiler, perf_map)?, policy)?, stack_margin })
    }
}

impl Executable for Runtime {
    fn compile_time(&self) -> Duration {
        self.tiering.waiting.total()
    }

    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        driver::run(self, activation)
    }
}

/// Nothing here is left half-changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
