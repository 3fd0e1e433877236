//! Load, verify and run Quake 3 QVM bytecode, with traps of your own.
//!
//! ```
//! use qvmkit_vm::{
//!     Caller, Engine, Fault, FaultKind, Host, Instance, Interpreter, Intrinsics, Limits, Module,
//! };
//!
//! struct Console(String);
//!
//! impl Host for Console {
//!     fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
//!         if number != 0 {
//!             return Err(FaultKind::UnknownTrap(number).into());
//!         }
//!         self.0 += &String::from_utf8_lossy(caller.memory().c_str(caller.arg_address(0))?);
//!         Ok(0)
//!     }
//! }
//!
//! // A whole .qvm file: `int vmMain(int command) { trap_0("hello"); return command; }`
//! const FILE: &[u8] = b"D\x14r\x12\t\0\0\0 \0\0\0 \0\0\0@\0\0\0\0\0\0\0\x06\0\0\0\0\0\x01\0\
//!     \x03\x0c\0\0\0\x08\0\0\0\0!\x08\x08\xff\xff\xff\xff\x05\x07\t\x14\0\0\0\x1d\x04\x0c\0\0\0\0\0hello\0";
//!
//! let module = Module::parse(FILE)?; // or Module::open("vm/qagame.qvm")
//! let program = Interpreter.prepare(&module, &Intrinsics::none())?;
//! let mut instance = Instance::new(&program, Limits::default());
//! let mut console = Console(String::new());
//! assert_eq!(instance.call(&mut console, &[42])?, 42);
//! assert_eq!(console.0, "hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Module`] is a verified `.qvm` file. An [`Engine`] turns it into a [`Program`], of which each
//! [`Instance`] is a running copy with its own [`Memory`]. A [`Host`] serves the traps (system
//! calls) that the module makes; nothing here knows what they mean. A module that misbehaves or
//! runs past its [`Limits`] stops with a [`Fault`], and cannot harm the host.
//!
//! The `qvmkit-jit` crate has a faster engine, which takes the place of [`Interpreter`].

// Each module uses only those above it.

// Helpers that know nothing of the QVM.
mod sync;

// The file, its instructions, the shape of its memory, and the verifier.
mod bytecode;

// The analysed form of a function, which every engine reads; and names for what is in a module.
mod ir;
mod symbols;

// Those three together.
mod module;

// Instances, their memory and their faults, whichever engine runs them.
mod runtime;

// The engines: a fast one, and those that watch a run.
mod inspect;
mod interp;

pub use crate::{
    bytecode::{Address, CodeAddress, FormatError, VerifyError},
    interp::Interpreter,
    module::{LoadError, Module, OpenError},
    runtime::{
        Backtrace, Caller, Engine, EngineError, Fault, FaultKind, Frame, Host, Instance, Intrinsic,
        Intrinsics, Limits, Memory, Program,
    },
    symbols::{IgnoredSymbols, SourceLine},
};

// For qvmkit's own compiler and tools, and free to change in any release.
#[doc(hidden)]
pub use crate::{
    bytecode::{
        CallSite, Callee, Function, Image, Instruction, Opcode, OperandKind, STACK_SIZE, Version,
    },
    inspect::{
        Guest, Hazard, Lockstep, Profile, Profiler, Routine, Sample, Step, Strict, Warning, Watcher,
    },
    ir::{Edge, Edges},
    symbols::{Symbols, SymbolsError, contract},
};

/// What an engine needs to know. For `qvmkit-jit`, and free to change in any release.
#[doc(hidden)]
pub mod backend {
    pub use crate::bytecode::{
        ENTRY_FRAME, FIRST_ARGUMENT, FunctionId, Layout, argument_offset, constant_target,
    };
    pub use crate::interp::{PASS_COST, Partner, ThreadedCode};
    pub use crate::ir::*;
    pub use crate::runtime::{Activation, Executable, SHORT_COPY};
    pub use crate::sync::{Stopwatch, lock};
}
