//! What can be told from a path alone, on any system.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Assembly,
}

impl Language {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "c" | "h" | "i" => Some(Self::C),
            "asm" | "s" => Some(Self::Assembly),
            _ => None,
        }
    }

    /// Whether a file found in a folder is one to compile, and not a header.
    pub(crate) fn is_linkable(path: &Path) -> bool {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("c") || end.eq_ignore_ascii_case("asm"))
    }
}

/// Removes each `.`, and each `..` that follows a name, without looking at any file.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

/// A path as a Windows user may have written it, in a form that works everywhere.
pub(crate) fn portable_path(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    path.to_str().map_or_else(|| path.to_owned(), |text| text.replace('\\', "/").into())
}

/// A name as Windows compares it.
pub(crate) fn folded(name: impl AsRef<OsStr>) -> String {
    name.as_ref().to_string_lossy().to_lowercase()
}

/// The last part of a path, [folded].
pub(crate) fn folded_name(path: &Path) -> String {
    folded(path.file_name().unwrap_or_default())
}
