//! The files that a build has read or looked for.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use qvmkit_compiler::{Disk, Files};
use qvmkit_vm::backend::lock;

/// A file's length and its time of change, or `None` if there is no such file.
pub(crate) type Stamp = Option<(u64, Option<SystemTime>)>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok().filter(|found| found.is_file())?;
    Some((metadata.len(), metadata.modified().ok()))
}

/// Each with its stamp from just before it was first read.
#[derive(Default)]
pub(crate) struct Inputs(Mutex<BTreeMap<PathBuf, Stamp>>);

impl Inputs {
    /// The disk, with relative paths taken from `root`. What is read from it is recorded here.
    pub(crate) fn disk(&self, root: impl Into<PathBuf>) -> impl Files {
        let root = root.into();
        Recording { inputs: self, disk: Disk::at(&root), root }
    }

    /// Whether the file is one of them, under whatever name.
    pub(crate) fn includes(&self, path: &Path) -> bool {
        let is_it = |input: &PathBuf| same_file::is_same_file(input, path).unwrap_or(false);
        path.is_file() && lock(&self.0).keys().any(is_it)
    }

    pub(crate) fn into_stamps(self) -> BTreeMap<PathBuf, Stamp> {
        std::mem::take(&mut lock(&self.0))
    }
}

struct Recording<'a> {
    inputs: &'a Inputs,
    disk: Disk,
    root: PathBuf,
}

impl Files for Recording<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        lock(&self.inputs.0).entry(self.root.join(path)).or_insert_with_key(|path| stamp(path));
        self.disk.read(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.disk.list(folder)
    }
}
