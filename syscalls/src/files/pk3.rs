//! Files in a pk3, which is a zip archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use zip::ZipArchive;

use super::file::{Problem, regular_len};
use super::metered::{Allowance, Metered};
use super::{FileError, Name, Origin};
use crate::limits::PK3_DIRECTORY;

type Archive = ZipArchive<Metered>;

pub(super) struct Pk3 {
    path: PathBuf,
    entries: BTreeMap<Name, usize>,
    archive: Mutex<Archive>,
}

impl Pk3 {
    pub(super) fn open(path: &Path) -> Result<Self, FileError> {
        let bad = |cause: String| FileError::from(Problem::BadPk3 { path: path.to_owned(), cause });
        let file = regular_len(path).and_then(|_| File::open(path));
        let file = file.map_err(FileError::unreadable(path))?;
        let allowance = Allowance::new(PK3_DIRECTORY);
        let archive = ZipArchive::new(Metered::new(file, allowance.clone()));
        if allowance.is_spent() {
            let most = PK3_DIRECTORY >> 20;
            return Err(bad(format!("no list of its files was found in the limit of {most} MiB")));
        }
        let archive = archive.map_err(|error| bad(error.to_string()))?;
        allowance.lift();
        let entries = (0..archive.len())
            .filter_map(|index| Some((archive.name_for_index(index)?, index)))
            .filter(|(name, _)| !name.ends_with(['/', '\\']))
            .filter_map(|(name, index)| Some((Name::new(name)?, index)))
            .collect();
        Ok(Self { path: path.to_owned(), entries, archive: Mutex::new(archive) })
    }

    pub(super) fn find(&self, name: &Name) -> Option<(usize, Origin)> {
        let index = *self.entries.get(name)?;
        let entry = self.archive().name_for_index(index)?.to_owned();
        Some((index, Origin::Packed { pk3: self.path.clone(), entry }))
    }

    /// The length that the archive claims for an entry.
    pub(super) fn len(&self, index: usize) -> io::Result<u64> {
        Ok(self.archive().by_index_raw(index)?.size())
    }

    /// Unpacks an entry, but never more than one byte past its claimed length.
    pub(super) fn read(&self, index: usize, len: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(len);
        self.archive().by_index(index)?.take(len as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() != len {
            return Err(io::Error::other("it is not as long as the archive says"));
        }
        Ok(bytes)
    }

    /// The names under a folder, at any depth.
    pub(super) fn list(&self, folder: &Name) -> Vec<String> {
        let names = self.entries.range(folder..).map(|(name, _)| name);
        let near = names.take_while(|name| name.as_str().starts_with(folder.as_str()));
        near.filter_map(|name| name.under(folder)).map(str::to_owned).collect()
    }

    fn archive(&self) -> MutexGuard<'_, Archive> {
        // Each use seeks first, so a panic elsewhere leaves nothing half done.
        self.archive.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
