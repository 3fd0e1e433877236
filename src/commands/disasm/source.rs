//! Finds the text of the lines that a debug file names.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use qvmkit_vm::SourceLine;

const LARGEST_FILE: u64 = 16 << 20;

pub(super) struct Sources {
    /// The file that holds the module.
    module: PathBuf,
    lines: HashMap<Arc<str>, Vec<String>>,
}

impl Sources {
    pub(super) fn near(module: &Path) -> Self {
        Self { module: module.to_owned(), lines: HashMap::new() }
    }

    /// The line without its indent and its control characters. It is empty if it cannot be had.
    pub(super) fn text(&mut self, SourceLine { file, line, .. }: &SourceLine) -> String {
        let lines = self
            .lines
            .entry(file.clone())
            .or_insert_with(|| read(&self.module, file).unwrap_or_default());
        let text = lines.get((*line as usize).wrapping_sub(1));
        text.map_or(String::new(), |text| text.trim().replace(char::is_control, " "))
    }
}

/// Paths are as the compiler was given them, so they may start here or in a folder above the
/// module. A file that has changed since the build would show the wrong lines.
fn read(module: &Path, file: &str) -> Option<Vec<String>> {
    // Whoever made the debug file chose the path.
    Path::new(file)
        .extension()
        .filter(|end| end.eq_ignore_ascii_case("c") || end.eq_ignore_ascii_case("h"))?;
    let folders = module.ancestors().skip(1).chain([Path::new("")]);
    let path = folders.map(|folder| folder.join(file)).find(|path| path.is_file())?;
    let (source, built) = (path.metadata().ok()?, module.metadata().ok()?.modified().ok()?);
    if source.len() > LARGEST_FILE || source.modified().ok()? > built {
        return None;
    }
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).lines().map(str::to_owned).collect())
}
