//! Looks a path up as Windows would, on which most mods are made.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use crate::decode;

/// Links that lead in a circle could double the count at every step.
const MOST_SPELLINGS: usize = 8;

/// The paths under `root` that differ from `path` at most in their capitals, the closest first. A
/// disk that tells `vm` from `VM` may well hold both.
///
/// `list` gives the names in a folder, as [`names_in`] does.
pub fn find_path<L: AsRef<[OsString]>>(
    root: &Path,
    path: &Path,
    list: impl Fn(&Path) -> L,
) -> Vec<PathBuf> {
    let step = |folder: &PathBuf, component| match component {
        Component::Normal(name) => {
            spellings(name, list(folder).as_ref()).iter().map(|name| folder.join(name)).collect()
        }
        other => vec![folder.join(other)],
    };
    path.components().fold(vec![root.to_owned()], |folders, component| {
        folders.iter().flat_map(|folder| step(folder, component)).take(MOST_SPELLINGS).collect()
    })
}

/// The names in a folder on the disk, or none if it cannot be read.
pub fn names_in(folder: &Path) -> Vec<OsString> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name()).collect()
}

fn spellings<'a>(wanted: &OsStr, names: &'a [OsString]) -> Vec<&'a OsString> {
    let folded = |name: &OsStr| decode(name.as_encoded_bytes()).to_lowercase();
    let wanted_folded = folded(wanted);
    let mut found: Vec<_> = names.iter().filter(|name| folded(name) == wanted_folded).collect();
    found.sort_by_key(|&name| (name != wanted, name));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_found_and_the_exact_one_first() {
        let list = |folder: &Path| -> Vec<OsString> {
            let names: &[&str] = match folder.to_str() {
                Some("") => &["VM", "vm", "maps"],
                Some("VM") => &["UI.QVM", "cgame.qvm"],
                _ => &["ui.qvm"],
            };
            names.iter().map(OsString::from).collect()
        };
        let find = |path| find_path(Path::new(""), Path::new(path), list);
        assert_eq!(find("vm/ui.qvm"), ["vm/ui.qvm", "VM/UI.QVM"].map(PathBuf::from));
        assert_eq!(find("vm/CGAME.qvm"), [PathBuf::from("VM/cgame.qvm")]);
        assert!(find("maps/cgame.qvm").is_empty());
    }
}
