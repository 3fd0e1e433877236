//! The game's files: folders and pk3 archives, searched in the engine's order.
//!
//! Nothing here writes to a disk.

mod file;
mod folder;
mod install;
mod listing;
mod name;
mod pk3;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use qvmkit_text::decode;

pub use self::file::File;
pub use self::file::{FileError, Origin};
use self::file::{Problem, regular_len};
use self::folder::Folder;
pub use self::install::{games_in, only_game};
pub(crate) use self::listing::Listing;
pub use self::name::Name;
pub use self::pk3::Obstacle;
use self::pk3::Pk3;

/// The files that modules may read.
///
/// Names are relative to a game folder, ignore case, and may use either kind of slash.
#[derive(Default)]
pub struct FileSystem {
    /// In the order in which they are searched.
    sources: Vec<Source>,
    /// Why each pk3 was skipped that was.
    skipped: Vec<FileError>,
}

enum Source {
    Folder(Folder),
    Pk3(Pk3),
}

/// A file that has been found but not read.
#[derive(Clone, Debug)]
pub struct Found {
    /// Where it lies.
    pub origin: Origin,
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
    /// before its own. An install folder stands for the base game in it. A pk3 in a folder is
    /// [skipped](Self::warnings) if it cannot be read, as engines skip it.
    pub fn mount(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let mut sources = Vec::new();
        if path.metadata().map_err(FileError::unreadable(path))?.is_dir() {
            let folder = Folder::open(&install::game_folder(path)?)?;
            let packs = folder.packs()?;
            sources.push(Source::Folder(folder));
            for pack in packs.iter().rev() {
                let source = match pack.is_dir() {
                    true => Folder::open(pack).map(Source::Folder),
                    false => Pk3::open(pack).map(Source::Pk3),
                };
                match source {
                    Ok(source) => sources.push(source),
                    Err(error) => self.skipped.push(error),
                }
            }
        } else {
            sources.push(Source::Pk3(Pk3::open(path)?));
        }
        self.sources.splice(..0, sources);
        Ok(())
    }

    /// A line for each pk3 that was skipped.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.skipped.iter().map(|error| format!("{error}; it is skipped, as engines skip it"))
    }

    /// Reads the file that an engine would find under this name.
    pub fn read(&self, name: &str) -> Result<Option<File>, FileError> {
        let Some(found) = Name::new(name).and_then(|name| self.copies(&name).next()) else {
            return Ok(None);
        };
        Ok(Some(File { bytes: self.load(&found)?, origin: found.origin }))
    }

    /// The names of all maps, sorted, without `maps/` and `.bsp`.
    pub fn maps(&self) -> Vec<String> {
        let folder = Name::known("maps");
        let maps = self
            .names_under(&folder)
            .filter_map(|file| Some(file.strip_suffix(".bsp")?.to_owned()));
        Vec::from_iter(maps.collect::<BTreeSet<_>>())
    }

    /// Every copy of a file. The first hides the others, and those that engines do not know of come
    /// last.
    pub fn copies(&self, name: &Name) -> impl Iterator<Item = Found> {
        let all = move || {
            self.sources.iter().enumerate().filter_map(|(source, place)| match place {
                Source::Folder(folder) => {
                    Some(Found { origin: Origin::Loose(folder.find(name)?), source, index: 0 })
                }
                Source::Pk3(pk3) => {
                    pk3.find(name).map(|(index, origin)| Found { origin, source, index })
                }
            })
        };
        let is_listed =
            |found: &Found| self.pk3_of(found).is_none_or(|pk3| pk3.is_listed(found.index));
        all().filter(is_listed).chain(all().filter(move |found| !is_listed(found)))
    }

    /// Why engines cannot use this copy, if it is in a pk3.
    pub fn obstacle(&self, found: &Found) -> Option<Obstacle> {
        self.pk3_of(found)?.obstacle(found.index)
    }

    /// Finds a file as an engine would for a module, but follows no link out of a folder.
    pub(crate) fn find_confined(&self, name: &Name) -> Option<Found> {
        self.copies(name).find(|found| match &self.sources[found.source] {
            Source::Folder(folder) => folder.contains(found.origin.path()),
            Source::Pk3(pk3) => pk3.is_listed(found.index),
        })
    }

    /// The length of a file, which is within the limit.
    pub(crate) fn len(&self, found: &Found) -> Result<usize, FileError> {
        found.origin.admit(match &self.sources[found.source] {
            Source::Folder(_) => regular_len(found.origin.path()),
            Source::Pk3(pk3) => Ok(pk3.len(found.index)),
        })
    }

    /// The contents of a file.
    pub fn load(&self, found: &Found) -> Result<Vec<u8>, FileError> {
        let len = self.len(found)?;
        let bytes = match &self.sources[found.source] {
            Source::Folder(_) => std::fs::read(found.origin.path()),
            Source::Pk3(pk3) => pk3.read(found.index, len),
        };
        bytes.map_err(|cause| Problem::Unreadable { origin: found.origin.clone(), cause }.into())
    }

    /// Offers every file to a module's listing.
    pub(crate) fn list(&self, listing: &mut Listing<'_>) {
        let Some(folder) = listing.folder() else { return };
        for source in &self.sources {
            match source {
                Source::Folder(loose) => loose.list(&folder).for_each(|(name, is_folder)| {
                    listing.offer_loose(name.as_encoded_bytes(), is_folder)
                }),
                Source::Pk3(pk3) => pk3.spellings().for_each(|path| listing.offer_packed(path)),
            }
        }
    }

    /// The names under a folder, in lower case: in a pk3 at any depth, and on a disk those in the
    /// folder itself, with a slash after those of folders.
    pub fn names_under(&self, folder: &Name) -> impl Iterator<Item = String> {
        let loose_name = |(name, is_folder): (OsString, bool)| {
            decode(name.as_encoded_bytes()).to_ascii_lowercase() + if is_folder { "/" } else { "" }
        };
        self.sources.iter().flat_map(move |source| match source {
            Source::Folder(loose) => loose.list(folder).map(loose_name).collect(),
            Source::Pk3(pk3) => pk3.names_under(folder),
        })
    }

    fn pk3_of(&self, found: &Found) -> Option<&Pk3> {
        match &self.sources[found.source] {
            Source::Folder(_) => None,
            Source::Pk3(pk3) => Some(pk3),
        }
    }
}
