//! Paths with `*` in them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use crate::files::{Language, Loader, folded, normalize};

/// Links could lead on for ever, and each that leads back multiplies the paths.
const DEEPEST: usize = 12;
pub(super) const MOST_FOLDERS: usize = 20_000;

/// The files that a path names. In it, `*` stands for any part of a name and `**` for any folders.
///
/// `None` if it leads into more than [`MOST_FOLDERS`].
pub(super) fn matches(loader: &Loader<'_>, pattern: &Path) -> Option<Vec<PathBuf>> {
    let is_fixed = |part: &&OsStr| !part.as_encoded_bytes().contains(&b'*');
    let fixed: PathBuf = pattern.iter().take_while(is_fixed).collect();
    let wild: Vec<_> = pattern.iter().skip_while(is_fixed).map(folded).collect();
    let Some(root) = loader.find(&fixed).map(|root| normalize(&root)) else {
        return Some(Vec::new());
    };
    if wild.is_empty() {
        return Some(vec![root]);
    }

    // Other signs, such as `[`, are part of a name.
    let glob = Vec::from_iter(wild.join("/").split('*').map(globset::escape)).join("*");
    let glob = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(false).build();
    let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return Some(Vec::new()) };
    let depth = if wild.iter().any(|part| part == "**") { DEEPEST } else { wild.len() };
    let (mut found, mut level, mut room) = (Vec::new(), vec![root.clone()], MOST_FOLDERS);
    for _ in 0..depth {
        level.retain(|path| !loader.list(path).is_empty());
        room = room.checked_sub(level.len())?;
        level = level.iter().flat_map(|folder| loader.entries(folder)).collect();
        found.extend(level.iter().filter(|path| Language::is_linkable(path)).cloned());
    }
    found.retain(|path| path.strip_prefix(&root).is_ok_and(|rest| glob.is_match(folded(rest))));
    Some(found)
}
