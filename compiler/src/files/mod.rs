//! The compiler's only view of the file system.

mod loader;
mod path;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) use self::loader::{Loader, Lookup};
pub(crate) use self::path::{Language, folded, folded_name, normalize, portable_path};
use crate::limits;

/// A tree of files to compile from.
pub trait Files: Sync {
    /// The contents of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names in a folder, or none if there is no such folder. The empty path is the top.
    fn list(&self, folder: &Path) -> Vec<OsString>;
}

/// The real file system. The default takes relative paths from the working directory.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    root: PathBuf,
}

impl Disk {
    /// Takes relative paths from `root`, which then appears in no output.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.root.join(path);
        let metadata = fs::metadata(&path)?;
        if metadata.is_dir() {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
        }
        // A pipe or a device might never end.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > limits::FILE_SIZE {
            let megabytes = limits::FILE_SIZE >> 20;
            return Err(io::Error::other(format!("it is larger than {megabytes} MiB")));
        }
        fs::read(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        qvmkit_text::names_in(&self.root.join(folder))
    }
}

/// Files held in memory, alone or laid over a folder.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    files: BTreeMap<PathBuf, Vec<u8>>,
    beneath: Option<Disk>,
}

impl MemoryFiles {
    /// No files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads from `disk` whatever has not been inserted.
    pub fn over(disk: Disk) -> Self {
        Self { files: BTreeMap::new(), beneath: Some(disk) }
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        self.files.insert(normalize(path.as_ref()), contents.into());
    }
}

impl<P: AsRef<Path>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(entries: I) -> Self {
        let mut files = Self::new();
        entries.into_iter().for_each(|(path, contents)| files.insert(path, contents));
        files
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match (self.files.get(&normalize(path)), &self.beneath) {
            (Some(contents), _) => Ok(contents.clone()),
            (None, Some(disk)) => disk.read(path),
            (None, None) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let prefix = normalize(folder);
        let inserted = self.files.keys().filter_map(|path| path.strip_prefix(&prefix).ok());
        let inserted = inserted.filter_map(|rest| rest.iter().next()).map(OsString::from);
        let beneath = self.beneath.iter().flat_map(|disk| disk.list(folder));
        inserted.chain(beneath).collect::<BTreeSet<_>>().into_iter().collect()
    }
}
