//! What `trap_FS_GetFileList` gives, with ioquake3's quirks.

use std::collections::HashSet;

use super::Name;

/// Engines stop at this many names.
const MOST: usize = 4095;

/// The answer to one call, gathered from each place in the order of the search.
pub(crate) struct Listing<'a> {
    /// As the module spelt it: a slash at its end lets a pk3 be searched one level deeper.
    folder: &'a [u8],
    extension: &'a [u8],
    names: Vec<Vec<u8>>,
    seen: HashSet<Vec<u8>>,
}

impl<'a> Listing<'a> {
    pub(crate) fn new(folder: &'a [u8], extension: &'a [u8]) -> Self {
        Self { folder, extension, names: Vec::new(), seen: HashSet::new() }
    }

    pub(crate) fn folder(&self) -> Option<Name> {
        Name::from_bytes(self.folder)
    }

    /// Offers what lies in the folder itself, on a disk. The extension `/` picks folders.
    pub(crate) fn offer_loose(&mut self, name: &[u8], is_folder: bool) {
        let is_wanted = if is_folder { self.extension == b"/" } else { self.has_extension(name) };
        if is_wanted {
            self.add(name.to_vec());
        }
    }

    /// Offers any entry of a pk3. The folder's name is only a prefix, so `maps` finds `maps2/a` too;
    /// and a folder is found only if it has an entry of its own.
    pub(super) fn offer_packed(&mut self, path: &[u8]) {
        let is_slash = |byte: &u8| matches!(byte, b'/' | b'\\');
        let depth = |path: &[u8]| path.iter().filter(|byte| is_slash(byte)).count();
        let prefix = match self.folder {
            [prefix @ .., last] if is_slash(last) => prefix,
            whole => whole,
        };
        let parent = &path[..path.iter().rposition(is_slash).unwrap_or(0)];
        if parent.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
            && depth(path) <= depth(self.folder) + 2
            && self.has_extension(path)
        {
            self.add(path[prefix.len() + usize::from(!prefix.is_empty())..].to_ascii_lowercase());
        }
    }

    pub(crate) fn into_names(self) -> Vec<Vec<u8>> {
        self.names
    }

    fn has_extension(&self, name: &[u8]) -> bool {
        let start = name.len().checked_sub(self.extension.len());
        start.is_some_and(|start| name[start..].eq_ignore_ascii_case(self.extension))
    }

    fn add(&mut self, name: Vec<u8>) {
        if self.names.len() < MOST && self.seen.insert(name.to_ascii_lowercase()) {
            self.names.push(name);
        }
    }
}
