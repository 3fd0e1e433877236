//! The names of files within a game folder.

use std::collections::HashSet;

use crate::limits;

/// A name in lower case, with forward slashes, that cannot lead out of a game folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name(String);

impl Name {
    /// Fails for a name that climbs up, names a drive or is too long.
    pub(crate) fn new(name: &str) -> Option<Self> {
        if name.len() > limits::PATH_LEN || name.contains("..") || name.contains(':') {
            return None;
        }
        let mut normal = String::with_capacity(name.len());
        for part in name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            normal.extend((!normal.is_empty()).then_some('/'));
            normal.push_str(part);
        }
        normal.make_ascii_lowercase();
        Some(Self(normal))
    }

    pub(crate) fn from_module(name: &[u8]) -> Option<Self> {
        Self::new(&String::from_utf8_lossy(name))
    }

    /// For a name that is already in its normal form.
    pub(crate) fn known(name: &'static str) -> Self {
        Self(name.to_owned())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The rest of this name, if it lies somewhere under `folder`.
    pub(crate) fn under(&self, folder: &Self) -> Option<&str> {
        match folder.as_str() {
            "" => Some(&self.0),
            folder => self.0.strip_prefix(folder)?.strip_prefix('/'),
        }
    }
}

/// Picks what a listing shows from the names under a folder, keeping their order.
///
/// The extension `/` picks folders. Any other picks files, as deep as the engine looks in a pk3:
/// one folder down.
pub(crate) fn select(names: impl Iterator<Item = String>, extension: &str) -> Vec<String> {
    let extension = extension.to_ascii_lowercase();
    let picked = names.filter_map(|name| match name.split_once('/') {
        Some((folder, _)) if extension == "/" => Some(folder.to_owned()),
        Some((_, rest)) if rest.is_empty() || rest.contains('/') => None,
        _ => name.to_ascii_lowercase().ends_with(&extension).then_some(name),
    });
    let mut seen = HashSet::new();
    picked.filter(|name| seen.insert(name.to_ascii_lowercase())).collect()
}
