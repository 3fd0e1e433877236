//! The names of files within a game folder.

use qvmkit_text::decode;

use crate::limits;

/// A name in lower case, with forward slashes, that cannot lead out of a game folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(String);

impl Name {
    /// Fails for a name that climbs up, names a drive or is too long.
    pub fn new(name: &str) -> Option<Self> {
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

    /// For a name as a module or a pk3 has it.
    pub(crate) fn from_bytes(name: &[u8]) -> Option<Self> {
        Self::new(&decode(name))
    }

    /// For a name that is already in its normal form.
    pub fn known(name: &'static str) -> Self {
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
