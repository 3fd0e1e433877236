//! Finds and reads a module's files on a disk.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use qvmkit_text::{find_path, names_in};

use super::error::MAX_FILE;

/// A file, cut off just past [`MAX_FILE`].
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = Vec::new();
    File::open(path)?.take(MAX_FILE as u64 + 1).read_to_end(&mut file)?;
    Ok(file)
}

/// The file beside `path` that differs from it in its extension. Mods are mostly made on Windows, so
/// capitals matter only between files that differ in nothing else.
pub(super) fn sibling(path: &Path, extension: &str) -> Option<PathBuf> {
    let wanted = path.with_extension(extension);
    let found = find_path(wanted.parent()?, Path::new(wanted.file_name()?), names_in);
    found.into_iter().find(|path| path.is_file())
}

#[cfg(test)]
mod tests {
    use super::sibling;

    #[test]
    fn a_sibling_is_found_whatever_its_capitals() {
        for (module, map) in
            [("QAGAME.QVM", "QAGAME.MAP"), ("QAGAME.QVM", "qagame.map"), ("ui.qvm", "Ui.Map")]
        {
            let folder = tempfile::tempdir().unwrap();
            std::fs::write(folder.path().join(map), map).unwrap();
            let found = sibling(&folder.path().join(module), "map").unwrap();
            assert_eq!(std::fs::read_to_string(found).unwrap(), map);
            assert_eq!(sibling(&folder.path().join(module), "debug"), None);
        }
    }
}
