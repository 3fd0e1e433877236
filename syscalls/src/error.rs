//! Why the host stops a module.

use std::io;

use qvmkit_protocol::{MAX_CONFIGSTRING, MAX_MESSAGE, MAX_RELIABLE_COMMANDS};
use qvmkit_text::Plain;
use qvmkit_vm::{Fault, FaultKind};

use crate::Side;
use crate::abi::GAMESTATE_TEXT;
use crate::files::FileError;
use crate::limits::Exceeded;

/// Why the host stopped a module. Get it from a fault with [`Fault::host_error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The module stopped itself, with this text.
    #[error("the module called trap_Error: {}", Plain(.0.trim_end()))]
    Module(String),
    /// The module asked for something that no engine would do, or went past a limit.
    #[error("{call}: {}", Plain(.problem))]
    BadCall {
        /// The trap's name, or the work that the host was doing.
        call: &'static str,
        /// What was wrong.
        problem: String,
    },
    /// The module called a trap that its side does not have.
    #[error("the module called trap {1}, which a {0} module does not have")]
    UnknownTrap(Side, u32),
    /// A ui module gave this as the version of its interface.
    #[error("the module's interface has version {0}, and engines accept only 4 and 6")]
    UiVersion(i32),
    /// The module called the bot library.
    #[error("bots are not supported: the module called trap {0}, which is in the bot library")]
    Bots(u32),
    /// The server sent `disconnect`, with this reason.
    #[error("the server disconnected the client: {}", Plain(.0.trim_end()))]
    Disconnected(String),
    /// A real client would give up at this point.
    #[error(transparent)]
    Limit(#[from] ClientLimit),
    /// A file that the module wanted could not be read. The module is not at fault.
    #[error(transparent)]
    File(#[from] FileError),
    /// What the module printed could not be passed on. The module is not at fault.
    #[error("cannot write the module's output")]
    Output(#[source] io::Error),
}

/// A limit at which real engines drop a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClientLimit {
    /// This configstring was set during play.
    #[error("configstring {0} is longer than the {MAX_CONFIGSTRING} bytes that a client can take")]
    Configstring(usize),
    /// The text of all configstrings.
    #[error("the configstrings together are longer than {GAMESTATE_TEXT} bytes")]
    Configstrings,
    /// The message that holds the configstrings and the baselines.
    #[error("the gamestate does not fit a message of {MAX_MESSAGE} bytes")]
    Gamestate,
    /// The commands under way to the client.
    #[error("the game sent more than {MAX_RELIABLE_COMMANDS} commands within one round trip")]
    ServerCommands,
    /// The commands under way to the server.
    #[error("cgame sent more than {MAX_RELIABLE_COMMANDS} commands within one round trip")]
    ClientCommands,
}

/// False if the host or our own engine failed, and the module was merely running at the time.
pub fn blames_module(fault: &Fault) -> bool {
    !matches!(fault.kind(), FaultKind::Engine(_) | FaultKind::EnginesDiffer(_))
        && !matches!(fault.host_error(), Some(HostError::File(_) | HostError::Output(_)))
}

/// Something that a module must not ask for.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum Misuse {
    #[error("`{0}` {1}")]
    Argument(&'static str, BadArgument),
    #[error("{what} {value} is out of range")]
    OutOfRange { what: &'static str, value: i32 },
    #[error("{what} {handle} is not open")]
    NotOpen { what: &'static str, handle: i32 },
    #[error(transparent)]
    Over(#[from] Exceeded),
    #[error("the game has not called trap_LocateGameData")]
    NoGameData,
    #[error("this trap has a name, but no engine serves it")]
    Unserved,
    #[error("{0}")]
    Other(String),
}

impl Misuse {
    /// Turns a module's number into an index below `len`.
    pub(crate) fn index(what: &'static str, value: i32, len: usize) -> Result<usize, Self> {
        let index = usize::try_from(value).ok().filter(|&index| index < len);
        index.ok_or(Self::OutOfRange { what, value })
    }

    pub(crate) fn other(problem: impl Into<String>) -> Self {
        Self::Other(problem.into())
    }

    /// The fault, once it is known which trap or what work it happened in.
    pub(crate) fn during(self, call: &'static str) -> Fault {
        Fault::host(HostError::BadCall { call, problem: self.to_string() })
    }
}

/// What is wrong with a pointer or a length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadArgument {
    #[error("is a null pointer")]
    Null,
    #[error("points outside the module's memory, at {0:#x}")]
    Outside(u32),
    #[error("runs past the end of the module's memory: {len} bytes at {start:#x}")]
    PastEnd { start: u32, len: usize },
    #[error("is text that does not end within the module's memory")]
    Unterminated,
    #[error("is not aligned to 4 bytes, at {0:#x}")]
    Misaligned(u32),
    #[error("has a size of {0}")]
    Size(i32),
}

/// The error of the host's inner functions, which do not know what trap they are serving.
#[derive(Debug)]
pub(crate) enum Stop {
    Misuse(Misuse),
    Fault(Fault),
}

impl Stop {
    #[cold]
    pub(crate) fn during(self, call: &'static str) -> Fault {
        match self {
            Self::Misuse(misuse) => misuse.during(call),
            Self::Fault(fault) => fault,
        }
    }
}

impl From<Misuse> for Stop {
    fn from(misuse: Misuse) -> Self {
        Self::Misuse(misuse)
    }
}

impl From<Exceeded> for Stop {
    fn from(limit: Exceeded) -> Self {
        Self::Misuse(limit.into())
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<HostError> for Stop {
    fn from(error: HostError) -> Self {
        Self::Fault(Fault::host(error))
    }
}

impl From<ClientLimit> for Stop {
    fn from(limit: ClientLimit) -> Self {
        HostError::Limit(limit).into()
    }
}

impl From<FileError> for Stop {
    fn from(error: FileError) -> Self {
        HostError::File(error).into()
    }
}
