//! One file: where it lies, and why it may not be readable.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use qvmkit_text::{Plain, Slashed};

use crate::limits;

/// A file that has been read.
pub struct File {
    /// The contents.
    pub bytes: Vec<u8>,
    /// Where they came from.
    pub origin: Origin,
}

impl File {
    /// Reads a file that is named by its path, not by its place in a game folder.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let origin = Origin::Loose(path.to_owned());
        origin.admit(regular_len(path))?;
        Ok(Self { bytes: std::fs::read(path).map_err(FileError::unreadable(path))?, origin })
    }
}

/// The length of a file, unless it is a pipe or a device, which could be read for ever.
pub(super) fn regular_len(path: &Path) -> io::Result<u64> {
    let metadata = path.metadata()?;
    match metadata.is_file() {
        true => Ok(metadata.len()),
        false => Err(io::Error::other("it is not a regular file")),
    }
}

/// Where a file lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A file of its own.
    Loose(PathBuf),
    /// An entry in a pk3.
    Packed {
        /// The archive.
        pk3: PathBuf,
        /// The entry's name, as the archive spells it.
        entry: String,
    },
}

impl Origin {
    /// The file on disk: the loose file itself, or the pk3.
    pub fn path(&self) -> &Path {
        match self {
            Self::Loose(path) | Self::Packed { pk3: path, .. } => path,
        }
    }

    /// Passes the file's length, if it is known and within the limit.
    pub(super) fn admit(&self, len: io::Result<u64>) -> Result<usize, FileError> {
        let len = len.map_err(|cause| Problem::Unreadable { origin: self.clone(), cause })?;
        let allowed = usize::try_from(len).ok().filter(|&len| len <= limits::FILE_BYTES.most);
        allowed.ok_or_else(|| Problem::TooLarge { origin: self.clone(), len }.into())
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loose(path) => shown(path).fmt(f),
            Self::Packed { pk3, entry } => {
                write!(f, "{} in {}", Plain(entry), shown(pk3))
            }
        }
    }
}

/// Whoever made a download chose its name.
fn shown(path: &Path) -> String {
    Plain(&path.slashed()).to_string()
}

/// Why a folder, a pk3 or a file in one cannot be read. The message names it, and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct FileError(#[from] Problem);

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("cannot read {origin}: {cause}")]
    Unreadable { origin: Origin, cause: io::Error },
    #[error("{} is cut off, corrupt or not a pk3 archive: {cause}", shown(.path))]
    BadPk3 { path: PathBuf, cause: String },
    #[error("{origin} is too large: it has {len} bytes, and the limit is {}", limits::FILE_BYTES.most)]
    TooLarge { origin: Origin, len: u64 },
    #[error("{} holds several games; name one of its folders: {}", .path.slashed(), .games.join(", "))]
    SeveralGames { path: PathBuf, games: Vec<String> },
}

impl FileError {
    pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Problem::Unreadable { origin: Origin::Loose(path.to_owned()), cause }.into()
    }
}
