//! Compile QVM bytecode to machine code with Cranelift.
//!
//! [`Jit`] is an [`Engine`], used as the interpreter of `qvmkit-vm` is. It compiles each function
//! when that is first called, while idle cores work ahead on the functions that it may call.

mod codegen;
mod mir;
mod runtime;

use qvmkit_vm::{CodeAddress, Engine, EngineError, Intrinsics, Module, Program};

use crate::codegen::{Compiler, Entry};
use crate::mir::Mode;
use crate::runtime::Runtime;

/// The engine that compiles to machine code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jit {
    mode: Mode,
}

/// A stage of compilation that [`Jit::listing`] can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Listing {
    /// Cranelift's input.
    Clif,
    /// This machine's instructions.
    Native,
}

impl Jit {
    /// The fastest mode. It keeps locals and arguments in registers wherever well-defined C could
    /// not tell, so the stack in guest memory may differ from the interpreter's.
    pub fn new() -> Self {
        Self { mode: Mode::Fast }
    }

    /// The mode that leaves all of guest memory as the interpreter would, for any bytecode.
    pub fn exact() -> Self {
        Self { mode: Mode::Exact }
    }

    /// What the function that starts at `entry` compiles to, as text for people.
    pub fn listing(
        &self,
        module: &Module,
        intrinsics: &Intrinsics,
        entry: CodeAddress,
        listing: Listing,
    ) -> Result<String, EngineError> {
        let missing = || EngineError::new(format!("no function starts at instruction {entry}"));
        let id = module.function_id(entry).ok_or_else(missing)?;
        Compiler::new(module, intrinsics, self.mode)?.listing(id, Entry::Direct, listing)
    }
}

impl Engine for Jit {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        Ok(Program::new(module, Runtime::new(Compiler::new(module, intrinsics, self.mode)?)?))
    }
}
