//! Compile QVM bytecode to machine code with Cranelift.
//!
//! [`Jit`] is an [`Engine`], used as the interpreter of `qvmkit-vm` is. A small module is optimised
//! whole when it is prepared. In a large one, each function is compiled quickly when it is first
//! called, and again with care if it proves hot; idle cores do most of both.

mod codegen;
mod mir;
mod runtime;

use std::fs::File;
use std::sync::Arc;

use qvmkit_vm::{CodeAddress, Engine, EngineError, Intrinsics, Module, Program};

use crate::codegen::Compiler;
use crate::mir::Mode;
use crate::runtime::{Policy, Runtime};

/// The engine that compiles to machine code.
#[derive(Clone, Debug, Default)]
pub struct Jit {
    mode: Mode,
    policy: Policy,
    perf_map: Option<Arc<File>>,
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
        Self::default()
    }

    /// The mode that leaves all of guest memory as the interpreter would, for any bytecode.
    pub fn exact() -> Self {
        Self { mode: Mode::Exact, ..Self::default() }
    }

    /// Has it describe all the code that it makes in `file`, in the format in which the Linux `perf`
    /// tool reads `/tmp/perf-PID.map`.
    #[must_use]
    pub fn with_perf_map(self, file: File) -> Self {
        Self { perf_map: Some(Arc::new(file)), ..self }
    }

    /// For tests: treats every module as large, and every function that has run twice as hot.
    #[doc(hidden)]
    #[must_use]
    pub fn impatient(self) -> Self {
        Self { policy: Policy::IMPATIENT, ..self }
    }

    /// What the function that starts at `entry` compiles to when it is hot, as text for people.
    pub fn listing(
        &self,
        module: &Module,
        intrinsics: &Intrinsics,
        entry: CodeAddress,
        listing: Listing,
    ) -> Result<String, EngineError> {
        let missing = || EngineError::new(format!("no function starts at instruction {entry}"));
        let id = module.function_id(entry).ok_or_else(missing)?;
        Compiler::new(module, intrinsics, self.mode)?.listing(id, listing)
    }
}

impl Engine for Jit {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        let compiler = Compiler::new(module, intrinsics, self.mode)?;
        Ok(Program::new(module, Runtime::new(compiler, self.policy, self.perf_map.clone())?))
    }
}
