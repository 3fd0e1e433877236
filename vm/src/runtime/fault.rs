//! Why a module stopped, and where.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use crate::{Address, CodeAddress, Module, SourceLine};

/// Runaway recursion leaves a million frames; the innermost tell the story.
const MAX_FRAMES: usize = 48;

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
    /// See [`Lockstep`](crate::Lockstep).
    #[error("the two engines differ: {0}")]
    EnginesDiffer(String),
    /// The engine could not go on, through no fault of the module's.
    #[error(transparent)]
    Engine(crate::EngineError),
    /// The host stopped the module.
    #[error(transparent)]
    Host(Box<dyn Error + Send + Sync>),
}

/// The end of a call that did not return. The instance stays safe to inspect and to call.
///
/// It displays as its [`kind`](Self::kind) alone.
#[derive(Debug)]
pub struct Fault(Box<(FaultKind, Backtrace)>);

impl Fault {
    /// A host's own reason to stop the module.
    pub fn host(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        FaultKind::Host(error.into()).into()
    }

    /// What went wrong.
    pub fn kind(&self) -> &FaultKind {
        &self.0.0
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
        &self.0.1
    }

    /// Adds the frames that the fault has left, innermost first.
    #[doc(hidden)]
    #[must_use]
    pub fn through(
        mut self,
        module: &Module,
        stack: impl IntoIterator<Item = CodeAddress>,
    ) -> Self {
        self.0.1.extend(module, stack);
        self
    }
}

impl From<FaultKind> for Fault {
    #[cold]
    fn from(kind: FaultKind) -> Self {
        Self(Box::new((kind, Backtrace::default())))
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

/// One guest function in a [`Backtrace`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The instruction that it was running.
    pub at: CodeAddress,
    /// Its first instruction.
    pub entry: CodeAddress,
    /// Its name, if the module has symbols.
    pub name: Option<String>,
    /// The line that it was running, if the module has a debug file.
    pub line: Option<SourceLine>,
}

impl Frame {
    fn new(module: &Module, at: CodeAddress) -> Self {
        let entry = module.function_at(at).map_or(at, |function| function.entry);
        let name = module.symbols().and_then(|symbols| symbols.function(entry));
        let line = module.symbols().and_then(|symbols| symbols.line(at));
        Self { at, entry, name: name.map(str::to_owned), line: line.cloned() }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{}", name.escape_debug())?,
            None => write!(f, "function {}", self.entry)?,
        }
        match &self.line {
            Some(line) => write!(f, " at {line}"),
            None => write!(f, " (instruction {})", self.at),
        }
    }
}

/// The guest's call stack, innermost first. It displays as one indented line per frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Backtrace {
    frames: Vec<Frame>,
    omitted: usize,
}

impl Backtrace {
    /// The frames. Of a very deep stack, only the innermost are kept.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub(crate) fn extend(&mut self, module: &Module, stack: impl IntoIterator<Item = CodeAddress>) {
        let mut stack = stack.into_iter();
        let room = MAX_FRAMES - self.frames.len();
        self.frames.extend(stack.by_ref().take(room).map(|at| Frame::new(module, at)));
        self.omitted += stack.count();
    }
}

impl fmt::Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, frame) in self.frames.iter().enumerate() {
            writeln!(f, "{depth:4}: {frame}")?;
        }
        if self.omitted > 0 {
            writeln!(f, "      ... and {} more", self.omitted)?;
        }
        Ok(())
    }
}
