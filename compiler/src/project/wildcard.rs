//! Paths with `*` in them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use crate::files::{Language, Loader, folded, normalize};

/// The files that a path names. In it, `*` stands for any part of a name and `**` for any folders.
pub(super) fn matches(loader: &Loader<'_>, pattern: &Path) -> Vec<PathBuf> {
    /// Links could lead on for ever.
    const DEEPEST: usize = 12;
    let is_fixed = |part: &&OsStr| !part.as_encoded_bytes().contains(&b'*');
    let fixed: PathBuf = pattern.iter().take_while(is_fixed).collect();
    let wild: Vec<_> = pattern.iter().skip_while(is_fixed).map(folded).collect();
    let Some(root) = loader.find(&fixed).map(|root| normalize(&root)) else { return Vec::new() };
    if wild.is_empty() {
        return vec![root];
    }

    // Other signs, such as `[`, are part of a name.
    let glob = Vec::from_iter(wild.join("/").split('*').map(globset::escape)).join("*");
    let glob = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(false).build();
    let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
    let depth = if wild.iter().any(|part| part == "**") { DEEPEST } else { wild.len() };
    let (mut found, mut level) = (Vec::new(), vec![root.clone()]);
    for _ in 0..depth {
        level = level.iter().flat_map(|folder| loader.entries(folder)).collect();
        found.extend(level.iter().filter(|path| Language::is_linkable(path)).cloned());
    }
    found.retain(|path| path.strip_prefix(&root).is_ok_and(|rest| glob.is_match(folded(rest))));
    found
}
