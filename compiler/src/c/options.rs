//! Settings for compiling one file.

use std::path::{Path, PathBuf};

use crate::files::portable_path;

/// The preprocessor's settings: what `-D`, `-U` and `-I` say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Directives that come before the first line of the source.
    pub(crate) prelude: String,
    pub(crate) include_folders: Vec<PathBuf>,
    pub(crate) timestamp: Option<i64>,
}

impl Options {
    /// No macros but the predefined ones, and no include folders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    #[must_use]
    pub fn define(mut self, definition: &str) -> Self {
        let definition = definition.replace(['\r', '\n'], " ");
        let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
        self.prelude += &format!("#define {name} {value}\n");
        self
    }

    /// Removes a macro that is predefined or was defined before.
    #[must_use]
    pub fn undefine(mut self, name: &str) -> Self {
        self.prelude += &format!("#undef {}\n", name.replace(['\r', '\n'], " "));
        self
    }

    /// Adds a folder to search for included files.
    #[must_use]
    pub fn include(mut self, folder: impl AsRef<Path>) -> Self {
        self.include_folders.push(portable_path(folder));
        self
    }

    /// Fixes `__DATE__` and `__TIME__`, in seconds since 1970. They are in UTC.
    #[must_use]
    pub fn timestamp(mut self, seconds: i64) -> Self {
        self.timestamp = Some(seconds);
        self
    }

    /// Whether the last word on `name` is to define it.
    pub(crate) fn defines(&self, name: &str) -> bool {
        let last = self.prelude.lines().rfind(|line| line.split(' ').nth(1) == Some(name));
        last.is_some_and(|line| line.starts_with("#define"))
    }

    /// These settings, followed by `later`.
    pub(crate) fn then(mut self, later: &Self) -> Self {
        self.prelude += &later.prelude;
        self.include_folders.extend_from_slice(&later.include_folders);
        self.timestamp = later.timestamp.or(self.timestamp);
        self
    }
}
