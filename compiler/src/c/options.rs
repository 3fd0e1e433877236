//! Settings for compiling one file.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::files::portable_path;

/// What flags such as `-D`, `-U` and `-I` say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Each macro in turn, with its value, or `None` to remove it.
    macros: Vec<(String, Option<String>)>,
    pub(super) include_folders: Vec<PathBuf>,
    pub(super) timestamp: Option<i64>,
    pub(super) is_char_unsigned: bool,
    pub(super) is_long_long_wide: bool,
    pub(super) only_warns_of_errors: bool,
}

impl Options {
    /// No macros but the predefined ones, and no include folders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Defines a macro, given as `NAME` or `NAME=VALUE`.
    #[must_use]
    pub fn define(mut self, definition: &str) -> Self {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        self.macros.push((name.trim().into(), Some(value.into())));
        self
    }

    /// Removes a macro that is predefined or was defined before.
    #[must_use]
    pub fn undefine(mut self, name: &str) -> Self {
        self.macros.push((name.trim().into(), None));
        self
    }

    /// Adds a folder to search for included files.
    #[must_use]
    pub fn include(mut self, folder: impl AsRef<Path>) -> Self {
        self.include_folders.push(portable_path(folder));
        self
    }

    /// Fixes `__DATE__` and `__TIME__`, which are in UTC, in seconds since 1970. Otherwise they
    /// read the clock.
    #[must_use]
    pub fn timestamp(mut self, seconds: i64) -> Self {
        self.timestamp = Some(seconds);
        self
    }

    /// Makes `char` the same as `unsigned char`.
    #[doc(hidden)]
    #[must_use]
    pub fn unsigned_char(self) -> Self {
        Self { is_char_unsigned: true, ..self.define("__CHAR_UNSIGNED__") }
    }

    /// Gives `long long` 64 bits. Otherwise it has 32, as with q3lcc.
    #[must_use]
    pub fn wide_long_long(self) -> Self {
        Self { is_long_long_wide: true, ..self.define("__SIZEOF_LONG_LONG__=8") }
    }

    /// Makes `#error` a warning, as it is for id's lcc.
    #[doc(hidden)]
    #[must_use]
    pub fn lenient_errors(self) -> Self {
        Self { only_warns_of_errors: true, ..self }
    }

    /// The last word on each macro: its value, or `None` if it is removed.
    #[doc(hidden)]
    pub fn macros(&self) -> impl DoubleEndedIterator<Item = (&str, Option<&str>)> {
        let all = self.macros.iter().enumerate();
        let places: HashMap<_, _> = all.clone().map(|(at, (name, _))| (name, at)).collect();
        let last = all.filter(move |(at, (name, _))| places[name] == *at);
        last.map(|(_, (name, value))| (&**name, value.as_deref()))
    }

    /// The folders to search for included files.
    #[doc(hidden)]
    pub fn include_folders(&self) -> &[PathBuf] {
        &self.include_folders
    }

    /// Whether the last word on `name` is to define it, if there is any.
    pub(crate) fn verdict_on(&self, name: &str) -> Option<bool> {
        self.macros.iter().rfind(|(other, _)| other == name).map(|(_, value)| value.is_some())
    }

    pub(crate) fn defines(&self, name: &str) -> bool {
        self.verdict_on(name) == Some(true)
    }

    /// The settings of the language, without the folders and the other macros.
    pub(super) fn with_only_macro(&self, name: &str) -> Self {
        let mut kept =
            if self.is_long_long_wide { Self::new().wide_long_long() } else { Self::new() };
        kept.macros.extend(self.macros.iter().filter(|(other, _)| other == name).cloned());
        kept
    }

    /// The lines that come before the first line of the source.
    pub(super) fn directives(&self) -> impl DoubleEndedIterator<Item = String> {
        let lines = self.macros().map(|(name, value)| match value {
            Some(value) => format!("#define {name} {value}"),
            None => format!("#undef {name}"),
        });
        lines.map(|line| line.replace(['\r', '\n'], " "))
    }

    /// These settings, followed by `later`.
    pub(crate) fn then(mut self, later: &Self) -> Self {
        self.macros.extend_from_slice(&later.macros);
        self.include_folders.extend_from_slice(&later.include_folders);
        self.is_char_unsigned |= later.is_char_unsigned;
        self.is_long_long_wide |= later.is_long_long_wide;
        self.only_warns_of_errors |= later.only_warns_of_errors;
        self.timestamp = later.timestamp.or(self.timestamp);
        self
    }
}
