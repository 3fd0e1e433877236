//! Why a module cannot be had.

use std::path::PathBuf;

use qvmkit_syscalls::files::{FileError, Origin};
use qvmkit_text::Slashed;
use qvmkit_vm::LoadError;

use super::{Foreign, WrongKind};

/// Why a module cannot be had. The message names the file or folder, and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct ModError(#[from] Problem);

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("{} has no {name}{hint}", .root.slashed())]
    Missing { root: PathBuf, name: &'static str, hint: String },
    #[error("cannot load {origin}: {cause}")]
    Load { origin: Origin, cause: LoadError },
    #[error("{origin}: {cause}")]
    WrongKind { origin: Origin, cause: WrongKind },
    #[error("{origin}: this is a module for another engine: {cause}")]
    Foreign { origin: Origin, cause: Foreign },
    #[error("{} is a single module; a mod is a folder or a pk3", .0.slashed())]
    SingleModule(PathBuf),
    #[error(transparent)]
    File(FileError),
}

impl From<FileError> for ModError {
    fn from(error: FileError) -> Self {
        Self(Problem::File(error))
    }
}
