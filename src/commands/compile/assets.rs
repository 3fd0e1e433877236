//! The files of a mod that are not code: its maps, models, sounds and the like.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use qvmkit_compiler::Project;
use qvmkit_text::Slashed;
use walkdir::{DirEntry, WalkDir};

use super::Output;

/// Where many trees keep them.
pub(super) const USUAL_FOLDER: &str = "assets";

/// Those that are `given`, or else those of the manifest, or else the usual one.
pub(super) fn folders(given: &[PathBuf], top: &Path, project: &Project) -> Result<Vec<PathBuf>> {
    let folders = match project.assets() {
        _ if !given.is_empty() => given.to_vec(),
        Some(folders) => folders.iter().map(|folder| top.join(folder)).collect(),
        None => Vec::from_iter(Some(top.join(USUAL_FOLDER)).filter(|usual| usual.is_dir())),
    };
    for folder in &folders {
        ensure!(folder.is_dir(), "there is no folder of assets at {}", folder.slashed());
    }
    Ok(folders)
}

/// Each file, named from its folder.
pub(super) fn read(folders: &[PathBuf]) -> Result<Vec<Output>> {
    let mut files = Vec::new();
    for folder in folders {
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_asset) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path();
                let contents =
                    fs::read(path).with_context(|| format!("cannot read {}", path.slashed()))?;
                files.push((path.strip_prefix(folder)?.to_owned(), contents));
            }
        }
    }
    Ok(files)
}

/// The folder may be the mod's own, with earlier builds in it.
fn is_asset(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_litter = name.starts_with('.') || name.ends_with('~') || name == "thumbs.db";
    !(is_litter || name.ends_with(".pk3") || (entry.depth() == 1 && name == "vm"))
}
