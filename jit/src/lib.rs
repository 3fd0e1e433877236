//! Compile Quake 3 QVM bytecode to machine code with Cranelift.
//!
//! [`Jit`] is an [`Engine`] for the modules, instances and hosts of [`qvmkit_vm`].
//!
//! ```
//! use qvmkit_jit::Jit;
//! use qvmkit_vm::{Caller, Engine, Fault, Host, Instance, Intrinsics, Limits, Module};
//!
//! struct Doubler;
//!
//! impl Host for Doubler {
//!     fn trap(&mut self, _number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
//!         Ok(caller.arg(0).wrapping_mul(2))
//!     }
//! }
//!
//! // A whole .qvm file: `int vmMain(int command) { return trap_0(command); }`
//! const FILE: &[u8] = b"D\x14r\x12\x07\0\0\0 \0\0\0\x18\0\0\08\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\0\
//!     \x03\x0c\0\0\0\t\x14\0\0\0\x1d!\x08\x08\xff\xff\xff\xff\x05\x04\x0c\0\0\0";
//!
//! let module = Module::parse(FILE)?; // or Module::open("vm/qagame.qvm")
//! let program = Jit::new().prepare(&module, &Intrinsics::none())?;
//! let mut instance = Instance::new(&program, Limits::default());
//! assert_eq!(instance.call(&mut Doubler, &[21])?, 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A small module is compiled whole when it is prepared. A large one starts in the interpreter, and
//! only the functions that prove hot are compiled, by a background thread for each core but one. A
//! function that is far longer than those of real mods is always interpreted.
//!
//! Compiled code runs on a stack of its own, and so does its [`Host::trap`](qvmkit_vm::Host::trap), with
//! 4 MiB of it. No signal handler is installed. On a processor other than x86-64 and AArch64, or a
//! system that gives no executable memory, [`Engine::prepare`] fails, and the
//! [`Interpreter`](qvmkit_vm::Interpreter) can stand in.

// Each module uses only those above it.

// Rewrites of the VM's analysed form.
mod mir;

// From there to machine code.
mod codegen;

// Deciding what to compile, and running it.
mod runtime;

use std::fs::File;
use std::sync::Arc;

use qvmkit_vm::{CodeAddress, Engine, EngineError, Intrinsics, Module, Program};

#[doc(hidden)]
pub use crate::codegen::Listing;
use crate::codegen::{Compiler, Target};
use crate::mir::Mode;
use crate::runtime::{PerfMap, Policy, Runtime};

/// The engine that compiles to machine code.
#[derive(Clone, Debug, Default)]
pub struct Jit {
    mode: Mode,
    target: Target,
    policy: Policy,
    perf_map: Option<Arc<PerfMap>>,
}

impl Jit {
    /// The fastest mode. It keeps locals and arguments in registers wherever well-defined C could
    /// not tell. So the stack in guest memory may differ from the interpreter's, and with it what a
    /// module finds in a local that it has not written, or in a struct that crosses the end of memory.
    pub fn new() -> Self {
        Self::default()
    }

    /// The mode that leaves all of guest memory as the interpreter would, for any bytecode.
    pub fn exact() -> Self {
        Self { mode: Mode::Exact, ..Self::default() }
    }
}

/// For qvmkit's own tools and tests, and free to change in any release.
#[doc(hidden)]
impl Jit {
    /// Has it describe all the code that it makes in `file`, in the format in which the Linux `perf`
    /// tool reads `/tmp/perf-PID.map`.
    #[must_use]
    pub fn with_perf_map(self, file: File) -> Self {
        Self { perf_map: Some(Arc::new(PerfMap(file))), ..self }
    }

    /// Takes the paths that are otherwise rare: it treats every module as large, every function that
    /// has run twice as hot, and the processor as the oldest of its kind.
    #[must_use]
    pub fn impatient(self) -> Self {
        Self { policy: Policy::IMPATIENT, target: Target::Test, ..self }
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
        Compiler::new(module, intrinsics, self.mode, self.target)?.listing(id, listing)
    }
}

impl Engine for Jit {
    fn prepare(&self, module: &Module, intrinsics: &Intrinsics) -> Result<Program, EngineError> {
        let compiler = Compiler::new(module, intrinsics, self.mode, self.target)?;
        Ok(Program::new(module, Runtime::new(compiler, self.policy, self.perf_map.clone())?))
    }

    fn prepare_exact(
        &self,
        module: &Module,
        intrinsics: &Intrinsics,
    ) -> Result<Program, EngineError> {
        Self { mode: Mode::Exact, ..self.clone() }.prepare(module, intrinsics)
    }
}
