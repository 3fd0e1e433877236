//! Loose files, found without regard to case whatever the disk does.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use qvmkit_text::{find_path, names_in};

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
        names.retain(|name| is_pack(name) && !name.as_encoded_bytes().starts_with(b"._"));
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

    /// What a folder holds, each with whether it is a folder.
    pub(super) fn list(&self, folder: &Name) -> impl Iterator<Item = (OsString, bool)> {
        self.spellings(folder).into_iter().filter(|path| self.contains(path)).flat_map(|path| {
            let all = names(&path).unwrap_or_default().into_iter();
            let all = [".".into(), "..".into()].into_iter().chain(all);
            all.map(move |name| {
                let is_folder = path.join(&name).is_dir();
                (name, is_folder)
            })
        })
    }

    fn spellings(&self, name: &Name) -> Vec<PathBuf> {
        find_path(&self.path, Path::new(name.as_str()), names_in)
    }
}

/// What a folder holds, in the engine's order: sorted as capitals, by signed bytes.
pub(super) fn names(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names: Vec<_> = folder.read_dir()?.flatten().map(|entry| entry.file_name()).collect();
    names.sort_by_cached_key(|name| {
        let bytes = name.as_encoded_bytes().iter();
        (Vec::from_iter(bytes.map(|byte| byte.to_ascii_uppercase().cast_signed())), name.clone())
    });
    Ok(names)
}

pub(super) fn is_pack(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes().to_ascii_lowercase();
    name.ends_with(b".pk3") || name.ends_with(b".pk3dir")
}
