//! Packs a mod into a pk3.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use qvmkit_syscalls::files::{FileSystem, Name, Origin};
use qvmkit_text::Slashed;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::Output;
use crate::{output, terminal};

/// Puts `files` into the pk3 at `path`, and takes `unwanted` out. Its other files stay.
pub(super) fn update(path: &Path, files: &[Output], unwanted: &[Output]) -> Result<()> {
    let ours = files.iter().chain(unwanted).map(|(name, _)| name.slashed().to_lowercase());
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    keep_others(path, &ours.collect(), &mut archive).with_context(|| {
        format!("cannot read {}, which may hold other files; move it away", path.slashed())
    })?;
    output::write(path, &finish(archive, files)?)?;
    terminal::say(format_args!("packed {}", path.slashed()));
    if path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b' ')) {
        terminal::warning("a pure server cannot tell clients of a pk3 with a space in its name");
    }
    warn_of_rivals(path, files);
    Ok(())
}

/// A pk3 of these files alone.
pub(super) fn pack(files: &[Output]) -> Result<Vec<u8>> {
    finish(ZipWriter::new(Cursor::new(Vec::new())), files)
}

/// Of two files with one name, the later counts. Nothing of the time or the system is recorded.
fn finish(mut archive: ZipWriter<Cursor<Vec<u8>>>, files: &[Output]) -> Result<Vec<u8>> {
    let files = files.iter().map(|(name, contents)| (name.slashed(), contents));
    let files: BTreeMap<_, _> = files.map(|file| (file.0.to_lowercase(), file)).collect();
    for (name, contents) in files.into_values() {
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        archive.start_file(name, options)?;
        archive.write_all(contents)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn keep_others(
    path: &Path,
    ours: &BTreeSet<String>,
    archive: &mut ZipWriter<impl Write + io::Seek>,
) -> Result<()> {
    if !path.metadata().is_ok_and(|existing| existing.is_file() && existing.len() > 0) {
        return Ok(());
    }
    let mut old = ZipArchive::new(BufReader::new(File::open(path)?))?;
    for index in 0..old.len() {
        let entry = old.by_index_raw(index)?;
        if !ours.contains(&entry.name().replace('\\', "/").to_lowercase()) {
            archive.raw_copy_file(entry)?;
        }
    }
    Ok(())
}

/// Names each pk3 beside ours from which engines would take one of our files.
fn warn_of_rivals(path: &Path, files: &[Output]) {
    let mut folder = FileSystem::new();
    if folder.mount(Path::new(".").join(path).with_file_name("")).is_err() {
        return;
    }
    let mut rivals = BTreeMap::<PathBuf, String>::new();
    for name in files.iter().map(|(name, _)| name.slashed()) {
        let Some(known) = Name::new(&name) else { continue };
        let winner = folder.copies(&known).find_map(|found| match found.origin {
            Origin::Packed { pk3, .. } => Some(pk3),
            _ => None,
        });
        if let Some(winner) = winner.filter(|winner| winner.file_name() != path.file_name()) {
            rivals.entry(winner).or_insert(name);
        }
    }
    for (rival, name) in rivals {
        let rival = rival.file_name().unwrap_or_default().slashed();
        terminal::warning(format_args!(
            "{rival} would win over {}: it has {name} too, and its name sorts later",
            path.slashed()
        ));
    }
}
