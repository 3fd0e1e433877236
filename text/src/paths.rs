//! Paths in messages.

use std::ffi::OsStr;
use std::path::MAIN_SEPARATOR;

/// Spells a path with `/`, on every system. On Windows a path gets `\` where we join it, and
/// keeps `/` where a user or a build script wrote one.
pub trait Slashed {
    /// Bytes that are not Unicode are replaced.
    fn slashed(&self) -> String;
}

impl<T: AsRef<OsStr> + ?Sized> Slashed for T {
    fn slashed(&self) -> String {
        self.as_ref().to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }
}
