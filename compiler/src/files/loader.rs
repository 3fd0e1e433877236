//! Reads each file once per build, forgiving the wrong letter case.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use qvmkit_text::{Slashed, find_path};

use super::{Files, normalize};
use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::memo::Memo;
use crate::source::SourceFile;

/// A file, `None` if there is none, or why it cannot be read.
pub(crate) type Loaded = Result<Option<Arc<SourceFile>>, String>;

/// A path that was tried, and what was there.
pub(crate) type Lookup = (PathBuf, Option<Arc<SourceFile>>);

/// One build's view of the files, which does not change while the build runs.
pub(crate) struct Loader<'a> {
    files: &'a dyn Files,
    loaded: Memo<PathBuf, Loaded>,
    listed: Memo<PathBuf, Arc<[OsString]>>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(files: &'a dyn Files) -> Self {
        Self { files, loaded: Memo::default(), listed: Memo::default() }
    }

    pub(crate) fn load(&self, path: &Path) -> Loaded {
        self.loaded.get(path, || match self.read(path)? {
            Some(file) => Ok(Some(file)),
            None => self.find(path).map_or(Ok(None), |found| self.read(&found)),
        })
    }

    /// A file that the user has named.
    pub(crate) fn require(&self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        self.load(path).map_err(Diagnostic::unreadable)?.ok_or_else(|| {
            let cause = if self.find(path).is_some() {
                "it is not a file"
            } else {
                "there is no such file"
            };
            let help = self.suggest(path);
            Diagnostic::unreadable(format!("cannot read `{}`: {cause}", path.slashed()))
                .maybe_help(help)
        })
    }

    /// The names in a folder, sorted.
    pub(crate) fn list(&self, folder: &Path) -> Arc<[OsString]> {
        self.listed.get(folder, || {
            let mut names = self.files.list(folder);
            names.sort();
            names.into()
        })
    }

    /// The paths of the files and folders in a folder, sorted, without the hidden ones.
    pub(crate) fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let names = self.list(folder);
        let visible = names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
        visible.map(|name| normalize(&folder.join(name))).collect()
    }

    /// Help that names what the first part of `path` that does not exist may have been meant to be.
    pub(crate) fn suggest(&self, path: &Path) -> Option<String> {
        let mut folder = PathBuf::new();
        for part in path {
            let Some(found) = self.find(&folder.join(part)) else {
                let names = self.list(&folder);
                return did_you_mean(part.to_str()?, names.iter().filter_map(|name| name.to_str()));
            };
            folder = found;
        }
        None
    }

    /// The true spelling of the path of a file or folder that exists.
    pub(crate) fn find(&self, path: &Path) -> Option<PathBuf> {
        find_path(Path::new(""), path, |folder| self.list(folder)).into_iter().next()
    }

    fn read(&self, path: &Path) -> Loaded {
        use io::ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, NotFound};
        match self.files.read(path) {
            // A disk that ignores letter case must not change `__FILE__`.
            Ok(bytes) => {
                let name = normalize(self.find(path).as_deref().unwrap_or(path));
                Ok(Some(Arc::new(SourceFile::new(name, &bytes))))
            }
            Err(error) => match error.kind() {
                NotFound | NotADirectory | IsADirectory | InvalidFilename => Ok(None),
                _ => Err(format!("cannot read `{}`: {error}", path.slashed())),
            },
        }
    }
}
