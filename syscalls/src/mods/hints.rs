//! What to say when the module that an engine would load is not the one that a modder expects.

use std::time::SystemTime;

use crate::files::{FileSystem, Name, Origin};
use crate::text::printable;

/// The end of the message about a missing module: what is there in its stead, if anything is.
pub(super) fn instead_of(name: &str, files: &FileSystem) -> String {
    let top = Name::known("");
    let is_there =
        |path: &String| Name::new(path).is_some_and(|path| files.copies(&path).next().is_some());
    let mut nested = files.list(&top, "/").into_iter().map(|folder| format!("{folder}/{name}"));
    if let Some(path) = nested.find(is_there) {
        return format!(": engines do not look for {}", printable(&path));
    }
    let stem = name.trim_start_matches("vm/").trim_end_matches(".qvm");
    let mut libraries = [".dll", ".so", ".dylib"].into_iter().flat_map(|end| files.list(&top, end));
    match libraries.find(|file| file.to_ascii_lowercase().starts_with(stem)) {
        Some(file) => format!(": {} is native code, not a QVM", printable(&file)),
        None => String::new(),
    }
}

/// What to say about a copy that differs from the chosen one. A patch's pk3 is meant to hide an
/// older one, so that needs no word.
pub(super) fn about_copy(chosen: &Origin, other: &Origin) -> Option<String> {
    match (chosen, other) {
        (Origin::Loose(_), Origin::Packed { .. }) => Some(format!(
            "{other} differs from {chosen}, and hides it from Quake3e and from pure clients"
        )),
        _ if modified(other) > modified(chosen) => {
            Some(format!("{chosen} hides the newer {other}"))
        }
        _ => None,
    }
}

fn modified(origin: &Origin) -> Option<SystemTime> {
    origin.path().metadata().and_then(|metadata| metadata.modified()).ok()
}
