//! Loose files, found without regard to case whatever the disk does.

use std::io;
use std::path::{Path, PathBuf};

use super::{FileError, Name};

pub(super) struct Folder {
    path: PathBuf,
    /// The path with every link followed.
    real_path: PathBuf,
}

impl Folder {
    pub(super) fn open(path: &Path) -> Result<Self, FileError> {
        let real_path = path.canonicalize().map_err(FileError::unreadable(path))?;
        Ok(Self { path: path.to_owned(), real_path })
    }

    /// The pk3s and `.pk3dir` folders in this folder, in the order in which an engine loads them.
    pub(super) fn packs(&self) -> Result<Vec<PathBuf>, FileError> {
        let mut names = names(&self.path).map_err(FileError::unreadable(&self.path))?;
        // macOS leaves a `._` file of metadata beside each file that it copies.
        names.retain(|name| is_pack(name) && !name.starts_with("._"));
        Ok(names.iter().map(|name| self.path.join(name)).collect())
    }

    pub(super) fn find(&self, name: &Name) -> Option<PathBuf> {
        // Opening a pipe or a device could wait for ever.
        self.spellings(name).into_iter().find(|path| path.is_file())
    }

    /// Is this path still inside the folder once links are followed?
    pub(super) fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path.starts_with(&self.real_path))
    }

    /// What a folder holds. The names of folders end in a slash.
    pub(super) fn list(&self, folder: &Name) -> Vec<String> {
        let held = |path: PathBuf| {
            let names = names(&path).unwrap_or_default().into_iter();
            names.map(move |name| if path.join(&name).is_dir() { name + "/" } else { name })
        };
        self.spellings(folder)
            .into_iter()
            .filter(|path| self.contains(path))
            .flat_map(held)
            .collect()
    }

    /// The paths that have this name in any case, lower case first. A disk that tells `vm` from
    /// `VM` may well hold both.
    fn spellings(&self, name: &Name) -> Vec<PathBuf> {
        /// Links that lead in a circle could double the count at every step.
        const MOST: usize = 8;
        name.as_str().split_terminator('/').fold(vec![self.path.clone()], |folders, part| {
            folders.iter().flat_map(|folder| entries_called(folder, part)).take(MOST).collect()
        })
    }
}

fn entries_called(folder: &Path, name: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let mut found: Vec<_> = all.filter(|entry| entry.eq_ignore_ascii_case(name)).collect();
    found.sort_unstable();
    found.iter().rev().map(|entry| folder.join(entry)).collect()
}

/// What a folder holds, in the engine's order: sorted as capitals.
pub(super) fn names(folder: &Path) -> io::Result<Vec<String>> {
    let entries = folder.read_dir()?.flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_by_cached_key(|name| (name.to_ascii_uppercase(), name.clone()));
    Ok(names)
}

pub(super) fn is_pack(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".pk3") || name.ends_with(".pk3dir")
}
