//! Why a module cannot be loaded.

use std::io;
use std::path::PathBuf;

use qvmkit_text::Slashed;

use crate::bytecode::{FormatError, Layout, VerifyError};

/// The largest module file. Real ones are under 2 MiB.
pub(super) const MAX_FILE: usize = 32 << 20;

/// Why a module cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LoadError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Verify(#[from] VerifyError),
    #[error("the module asks for {0} bytes of memory; the limit is {limit} MiB", limit = Layout::MAX_SIZE >> 20)]
    TooMuchMemory(u64),
    #[error("the file is larger than the limit of {} MiB", MAX_FILE >> 20)]
    TooLarge,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A [`LoadError`] with the file that it concerns.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {}", path.slashed())]
#[non_exhaustive]
pub struct OpenError {
    /// The module's file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub source: LoadError,
}
