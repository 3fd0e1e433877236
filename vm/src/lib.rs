//! Load, verify and run Quake 3 QVM bytecode.
//!
//! A [`Module`] is a verified `.qvm` file. An [`Engine`] turns it into a [`Program`], of which each
//! [`Instance`] is a running copy with its own [`Memory`]. A [`Host`] serves the traps (system
//! calls) that the module makes. Nothing here knows what the traps mean.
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
//! let module = Module::open("../testdata/lcc/flow.qvm")?;
//! let program = Interpreter.prepare(&module, &Intrinsics::none())?;
//! let mut console = Console(String::new());
//! Instance::new(&program, Limits::default()).call(&mut console, &[0])?;
//! assert!(console.0.starts_with("begin\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod image;
mod inspect;
mod interp;
mod ir;
mod module;
mod opcode;
mod runtime;
mod symbols;
mod text;
mod verify;

pub use address::{Address, CodeAddress};
pub use image::{FormatError, Image, STACK_SIZE, Version};
pub use inspect::{Hazard, Lockstep, Profile, Profiler, Routine, Sample, Strict, Warning};
pub use interp::Interpreter;
pub use module::{Function, LoadError, Module, OpenError};
pub use opcode::{Instruction, Opcode, OperandKind};
pub use runtime::engine::{Engine, EngineError, Program};
pub use runtime::fault::{Backtrace, Fault, FaultKind, Frame};
pub use runtime::instance::{Caller, Host, Instance};
pub use runtime::intrinsic::{Intrinsic, Intrinsics};
pub use runtime::limits::Limits;
pub use runtime::memory::Memory;
pub use symbols::{IgnoredSymbols, SourceLine, Symbols, SymbolsError};
#[doc(hidden)]
pub use text::clean_text;
pub use verify::VerifyError;

/// What an engine needs to know. Shared with `qvmkit-jit` and free to change in any release.
#[doc(hidden)]
pub mod backend {
    pub use crate::ir::*;
    pub use crate::module::Layout;
    pub use crate::runtime::engine::Executable;
    pub use crate::runtime::instance::{Activation, ENTRY_FRAME};
    pub use crate::runtime::stopwatch::Stopwatch;
}
