//! Why a module stopped.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use super::Backtrace;
use crate::bytecode::{Address, CodeAddress};
use crate::module::Module;

/// What stopped a module.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum FaultKind {
    #[error("integer division by zero")]
    DivisionByZero,
    #[error("stack overflow")]
    StackOverflow,
    #[error("call of instruction {0}, which does not start a function")]
    BadCall(CodeAddress),
    #[error("jump to instruction {0}, which is not a label of this function")]
    BadJump(CodeAddress),
    #[error("an UNDEF instruction was run")]
    Undefined,
    #[error("{len} bytes at address {address} run past the end of memory")]
    OutOfBounds { address: Address, len: usize },
    #[error("the string at address {0} runs past the end of memory")]
    UnterminatedString(Address),
    #[error("call of the unknown trap {0}")]
    UnknownTrap(u32),
    #[error("traps and calls of vmMain are nested too deeply")]
    NestedTooDeeply,
    #[error("the module seems hung: one call ran past the limit of {0} instructions")]
    OutOfFuel(u64),
    #[error("the module seems hung: one call ran past the time limit of {0:?}")]
    TimedOut(Duration),
    /// Only `Lockstep` stops like this.
    #[doc(hidden)]
    #[error("the two engines differ: {0}")]
    EnginesDiffer(String),
    /// The engine could not go on, through no fault of the module's.
    #[error(transparent)]
    Engine(EngineError),
    /// The host stopped the module.
    #[error(transparent)]
    Host(Box<dyn Error + Send + Sync>),
}

/// The end of a call that did not return. The instance stays safe to inspect and to call.
///
/// It displays as its [`kind`](Self::kind) alone.
#[derive(Debug)]
pub struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: FaultKind,
    backtrace: Backtrace,
}

impl Fault {
    /// A host's own reason to stop the module.
    pub fn host(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        FaultKind::Host(error.into()).into()
    }

    /// What went wrong.
    pub fn kind(&self) -> &FaultKind {
        &self.0.kind
    }

    /// The error given to [`Fault::host`], if it was an `E`.
    pub fn host_error<E: Error + 'static>(&self) -> Option<&E> {
        match self.kind() {
            FaultKind::Host(error) => error.downcast_ref(),
            _ => None,
        }
    }

    /// The guest functions that were running.
    pub fn backtrace(&self) -> &Backtrace {
        &self.0.backtrace
    }

    /// Adds the frames that the fault has left, innermost first.
    #[doc(hidden)]
    #[must_use]
    pub fn through(
        mut self,
        module: &Module,
        stack: impl IntoIterator<Item = CodeAddress>,
    ) -> Self {
        let stack = Vec::from_iter(stack);
        self.0.backtrace.extend(module, stack.len(), |index| stack[index]);
        self
    }
}

impl From<FaultKind> for Fault {
    #[cold]
    fn from(kind: FaultKind) -> Self {
        Self(Box::new(Details { kind, backtrace: Backtrace::default() }))
    }
}

impl From<EngineError> for Fault {
    #[cold]
    fn from(error: EngineError) -> Self {
        FaultKind::Engine(error).into()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

impl Error for Fault {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.kind().source()
    }
}

/// Why an engine cannot work on this machine.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct EngineError(String);

impl EngineError {
    #[doc(hidden)]
    pub fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
