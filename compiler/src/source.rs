//! One file's text, cleaned of everything that depends on who saved it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Old editors end a file with this byte.
pub(crate) const END_OF_DOS_FILE: u8 = 0x1a;

/// Text with no byte order mark, and `\n` alone at the end of each line.
///
/// It is bytes, not UTF-8, because Latin-1 string literals must reach the module unchanged.
pub(crate) struct SourceFile {
    path: PathBuf,
    text: Vec<u8>,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    pub(crate) fn new(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        let text = qvmkit_text::clean_text(bytes);
        Self { path: path.into(), text, line_starts: OnceLock::new() }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The path as outputs spell it, which is the same on every system.
    pub(crate) fn name(&self) -> String {
        self.path.to_string_lossy().replace('\\', "/")
    }

    /// Whether it is part of the compiler, and so named like `<stddef.h>`.
    pub(crate) fn is_built_in(&self) -> bool {
        self.path.as_os_str().as_encoded_bytes().starts_with(b"<")
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }

    /// The number of the line that holds `offset`, from 1.
    pub(crate) fn line_number(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// Where a line lies, without its end.
    pub(crate) fn line_range(&self, number: u32) -> Range<usize> {
        let starts = self.line_starts();
        let end = starts.get(number as usize).map_or(self.text.len(), |&next| next as usize - 1);
        starts[number as usize - 1] as usize..end
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = (1..).zip(&self.text).filter(|(_, byte)| **byte == b'\n');
            std::iter::once(0).chain(ends.map(|(next, _)| next)).collect()
        })
    }
}

impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.text == other.text
    }
}

impl Eq for SourceFile {}

impl Hash for SourceFile {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
        // Each `-D` is a file, and all of those have one path.
        self.text[..self.text.len().min(64)].hash(state);
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A stretch of a file that can be shown to the user at any later stage.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) range: Range<u32>,
}

impl Site {
    pub(crate) fn new(file: &Arc<SourceFile>, range: Range<usize>) -> Self {
        Self { file: Arc::clone(file), range: range.start as u32..range.end as u32 }
    }

    pub(crate) fn line_number(&self) -> u32 {
        self.file.line_number(self.range.start)
    }
}
