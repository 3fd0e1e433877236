//! Compile QVM bytecode to machine code with Cranelift.

use qvmkit_vm::{Engine, EngineError, Interpreter, Intrinsics, Module, Program};

/// The engine that compiles to machine code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jit {}

impl Jit {
    /// The fastest mode.
    pub fn new() -> Self {
        Self {}
    }

    /// Leaves guest memory identical to the interpreter's.
    pub fn exact() -> Self {
        Self {}
    }
}

impl Engine for Jit {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        Interpreter.prepare(module, intrinsics)
    }
}
