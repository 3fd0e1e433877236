//! The game's files: folders and pk3 archives, searched in the engine's order.
//!
//! Nothing here writes to a disk.

mod file;
mod folder;
mod install;
mod metered;
mod name;
mod pk3;

use std::path::Path;

pub(crate) use self::file::File;
pub use self::file::{FileError, Origin};
use self::file::{Problem, regular_len};
use self::folder::Folder;
pub(crate) use self::install::{games_in, only_game};
pub(crate) use self::name::{Name, select};
use self::pk3::Pk3;

/// The files that modules may read.
///
/// Names are relative to a game folder, ignore case, and may use either kind of slash.
#[derive(Default)]
pub struct FileSystem {
    /// In the order in which they are searched.
    sources: Vec<Source>,
}

enum Source {
    Folder(Folder),
    Pk3(Pk3),
}

/// A file that has been found but not read.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub(crate) origin: Origin,
    source: usize,
    /// The position in a pk3.
    index: usize,
}

impl Found {
    pub(crate) fn is_packed(&self) -> bool {
        matches!(self.origin, Origin::Packed { .. })
    }
}

impl FileSystem {
    /// No files at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game folder or one pk3, whose files hide those added before.
    ///
    /// In a folder, loose files hide those in its pk3s, and a pk3 hides those whose names sort
    /// before its own. An install folder stands for the base game in it.
    pub fn mount(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let mut sources = Vec::new();
        if path.metadata().map_err(FileError::unreadable(path))?.is_dir() {
            let folder = Folder::open(&install::game_folder(path)?)?;
            let packs = folder.packs()?;
            sources.push(Source::Folder(folder));
            for pack in packs.iter().rev() {
                sources.push(match pack.is_dir() {
                    true => Source::Folder(Folder::open(pack)?),
                    false => Source::Pk3(Pk3::open(pack)?),
                });
            }
        } else {
            sources.push(Source::Pk3(Pk3::open(path)?));
        }
        self.sources.splice(..0, sources);
        Ok(())
    }

    /// Reads the file that an engine would find under this name.
    pub(crate) fn read(&self, name: &str) -> Result<Option<File>, FileError> {
        let Some(found) = Name::new(name).and_then(|name| self.copies(&name).next()) else {
            return Ok(None);
        };
        Ok(Some(File { bytes: self.load(&found)?, origin: found.origin }))
    }

    /// The names of all maps, sorted, without `maps/` and `.bsp`.
    pub fn maps(&self) -> Vec<String> {
        let files = self.list(&Name::known("maps"), ".bsp");
        let names = files.iter().map(|file| file[..file.len() - ".bsp".len()].to_ascii_lowercase());
        let mut maps: Vec<String> = names.collect();
        maps.sort_unstable();
        maps
    }

    /// Every copy of a file. The first hides the others.
    pub(crate) fn copies<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = Found> + 'a {
        self.sources.iter().enumerate().filter_map(|(source, place)| match place {
            Source::Folder(folder) => {
                Some(Found { origin: Origin::Loose(folder.find(name)?), source, index: 0 })
            }
            Source::Pk3(pk3) => {
                pk3.find(name).map(|(index, origin)| Found { origin, source, index })
            }
        })
    }

    /// Finds a file for a module, which must not follow a link out of its folder.
    pub(crate) fn find_confined(&self, name: &Name) -> Option<Found> {
        self.copies(name).find(|found| match &self.sources[found.source] {
            Source::Folder(folder) => folder.contains(found.origin.path()),
            Source::Pk3(_) => true,
        })
    }

    /// The length of a file, which is within the limit.
    pub(crate) fn len(&self, found: &Found) -> Result<usize, FileError> {
        found.origin.admit(match &self.sources[found.source] {
            Source::Folder(_) => regular_len(found.origin.path()),
            Source::Pk3(pk3) => pk3.len(found.index),
        })
    }

    pub(crate) fn load(&self, found: &Found) -> Result<Vec<u8>, FileError> {
        let len = self.len(found)?;
        let bytes = match &self.sources[found.source] {
            Source::Folder(_) => std::fs::read(found.origin.path()),
            Source::Pk3(pk3) => pk3.read(found.index, len),
        };
        bytes.map_err(|cause| Problem::Unreadable { origin: found.origin.clone(), cause }.into())
    }

    /// The names in a folder that end in `extension`, or its folders if that is `/`.
    pub(crate) fn list(&self, folder: &Name, extension: &str) -> Vec<String> {
        select(self.names_under(folder), extension)
    }

    /// What each source holds under a folder, for [`select`] to pick from.
    pub(crate) fn names_under(&self, folder: &Name) -> impl Iterator<Item = String> {
        self.sources.iter().flat_map(move |source| match source {
            Source::Folder(loose) => loose.list(folder),
            Source::Pk3(pk3) => pk3.list(folder),
        })
    }
}
