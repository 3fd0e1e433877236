//! Why a check could not be made.

use qvmkit_syscalls::{FileError, LevelError, ModError};
use qvmkit_vm::{EngineError, Fault};

/// Why a check could not be made, such as that a file cannot be read. Whatever is wrong with the way
/// that the modules play is a finding instead.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct CheckError(Box<Cause>);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Module(#[from] ModError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Level(#[from] LevelError),
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// A scene starts at a place that the map does not have.
    #[error("in the scene \"{scene}\" on {map}: {problem}")]
    Place { scene: String, map: String, problem: String },
    /// The host or our own engine failed while a module was running.
    #[error(transparent)]
    Host(Fault),
}

impl CheckError {
    pub(crate) fn new(cause: impl Into<Cause>) -> Self {
        Self(Box::new(cause.into()))
    }
}
