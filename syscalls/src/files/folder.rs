//! Loose files, found without regard to case whatever the disk does.

use std::io;
use std::path::{Path, PathBuf};

use super::file::Problem;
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

    /// This folder, or the base game's if this is the folder that a game is installed in.
    pub(super) fn into_game_folder(self) -> Result<Self, FileError> {
        if is_game_folder(&self.path) {
            return Ok(self);
        }
        let mut games = names(&self.path).map_err(FileError::unreadable(&self.path))?;
        games.retain(|name| is_game_folder(&self.path.join(name)));
        let is_base = |name: &String| name.to_ascii_lowercase().starts_with("base");
        if games.iter().any(is_base) {
            games.retain(is_base);
        }
        match games.as_slice() {
            [] => Ok(self),
            [game] => Self::open(&self.path.join(game)),
            _ => Err(Problem::SeveralGames { path: self.path, games }.into()),
        }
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
        self.resolve(name).filter(|path| path.is_file())
    }

    /// Is this path still inside the folder once links are followed?
    pub(super) fn contains(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path.starts_with(&self.real_path))
    }

    /// What a folder holds. The names of folders end in a slash.
    pub(super) fn list(&self, folder: &Name) -> Vec<String> {
        let Some(path) = self.resolve(folder).filter(|path| self.contains(path)) else {
            return Vec::new();
        };
        let names = names(&path).unwrap_or_default().into_iter();
        names.map(|name| if path.join(&name).is_dir() { name + "/" } else { name }).collect()
    }

    fn resolve(&self, name: &Name) -> Option<PathBuf> {
        name.as_str().split_terminator('/').try_fold(self.path.clone(), |folder, part| {
            let exact = folder.join(part);
            if exact.exists() {
                return Some(exact);
            }
            let mut entries = folder.read_dir().ok()?.flatten().map(|entry| entry.file_name());
            entries.find(|name| name.eq_ignore_ascii_case(part)).map(|name| folder.join(name))
        })
    }
}

/// What a folder holds, in the engine's order: sorted as capitals.
fn names(folder: &Path) -> io::Result<Vec<String>> {
    let entries = folder.read_dir()?.flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_by_cached_key(|name| (name.to_ascii_uppercase(), name.clone()));
    Ok(names)
}

fn is_pack(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".pk3") || name.ends_with(".pk3dir")
}

fn is_game_folder(path: &Path) -> bool {
    names(path).unwrap_or_default().iter().any(|name| {
        let name = name.to_ascii_lowercase();
        is_pack(&name) || name.ends_with(".qvm") || name == "vm" || name == "maps"
    })
}
