//! What a running module is made of, whichever engine runs it.
//!
//! A call goes from an [`Instance`] to its engine as an [`Activation`], and a trap from there to the
//! [`Host`] as a [`Caller`], through which the host may call again.

mod activation;
mod backtrace;
mod engine;
mod fault;
mod host;
mod instance;
mod intrinsic;
mod limits;
mod memory;

pub use activation::Activation;
pub use backtrace::{Backtrace, Frame};
pub use engine::{Engine, Executable, Program};
pub use fault::{EngineError, Fault, FaultKind};
pub use host::{Caller, Host};
pub use instance::Instance;
pub use intrinsic::{Intrinsic, Intrinsics};
pub use limits::{Limits, SHORT_COPY};
pub use memory::Memory;
