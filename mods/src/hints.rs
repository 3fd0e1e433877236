//! What to say when the module that an engine would load is not the one that a modder expects.

use std::collections::BTreeSet;
use std::time::SystemTime;

use qvmkit_syscalls::files::{FileSystem, Name, Origin};
use qvmkit_text::Plain;

/// The end of the message about a missing module: what is there in its stead, if anything is.
pub(super) fn instead_of(name: &str, files: &FileSystem) -> String {
    let names: BTreeSet<_> = files.names_under(&Name::known("")).collect();
    let folders: BTreeSet<_> =
        names.iter().filter_map(|path| Some(path.split_once('/')?.0)).collect();
    let is_there =
        |path: &String| Name::new(path).is_some_and(|path| files.copies(&path).next().is_some());
    if let Some(path) = folders.iter().map(|folder| format!("{folder}/{name}")).find(is_there) {
        return format!(": engines do not look for {}", Plain(&path));
    }
    let stem = name.trim_start_matches("vm/").trim_end_matches(".qvm");
    let is_library = |file: &&String| {
        file.starts_with(stem) && [".dll", ".so", ".dylib"].iter().any(|end| file.ends_with(end))
    };
    match names.iter().find(is_library) {
        Some(file) => format!(": {} is native code, not a QVM", Plain(file)),
        None => files.warnings().map(|warning| format!(". {warning}")).collect(),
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
