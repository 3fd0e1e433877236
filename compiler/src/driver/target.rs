//! What goes into one module.

use std::path::{Path, PathBuf};

use qvmkit_vm::Version;

use crate::c::Options;
use crate::files::portable_path;
use crate::link::Statics;

/// The sources and settings of one module.
#[derive(Clone, Debug, Default)]
pub struct Target {
    /// Such as `cgame`, if it is part of a project.
    pub(crate) name: Option<String>,
    pub(crate) sources: Vec<PathBuf>,
    /// Files that are linked only if they define something that is needed.
    pub(crate) spares: Vec<PathBuf>,
    pub(crate) options: Options,
    pub(crate) version: Version,
    pub(crate) statics: Statics,
}

impl Target {
    /// `.c` and `.asm` files, which are linked in this order. If a C file defines `vmMain`, that
    /// goes first; otherwise the module starts at the first function.
    pub fn new(sources: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        Self { sources: sources.into_iter().map(portable_path).collect(), ..Self::default() }
    }

    /// Adds settings for the C files, after any that it already has.
    #[must_use]
    pub fn with_options(self, options: &Options) -> Self {
        Self { options: self.options.then(options), ..self }
    }

    /// Chooses the version of the file. Only [`Version::V1`] loads in the retail engine.
    #[must_use]
    #[doc(hidden)]
    pub fn with_version(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// The settings for its C files.
    #[doc(hidden)]
    pub fn options(&self) -> &Options {
        &self.options
    }

    pub(super) fn file_count(&self) -> usize {
        self.sources.len() + self.spares.len()
    }
}
