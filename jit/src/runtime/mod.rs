//! Holds generated code and runs it.
//!
//! The guest runs as a coroutine on a stack of its own. Whenever it needs anything (a trap, fuel, a
//! function that is not compiled yet) a stub suspends it, and the [`driver`] serves the request on
//! the host's stack. A fault is simply a request after which the guest is never resumed. So there
//! are no signal handlers, and generated code tests nothing after a call.

#![allow(unsafe_code, reason = "running generated code; each use says why it is sound")]

mod code_memory;
mod driver;
pub(crate) mod helpers;
mod library;
mod stack;

use std::sync::Arc;

use qvmkit_vm::backend::{Activation, Executable};
use qvmkit_vm::{EngineError, Fault};

use self::library::Library;
use crate::codegen::Compiler;

pub(crate) struct Runtime(Arc<Library>);

impl Runtime {
    pub(crate) fn new(compiler: Compiler) -> Result<Self, EngineError> {
        Library::new(compiler).map(|library| Self(Arc::new(library)))
    }
}

impl Executable for Runtime {
    fn execute(&self, activation: &mut Activation<'_>) -> Result<i32, Fault> {
        driver::run(&self.0, activation)
    }
}
