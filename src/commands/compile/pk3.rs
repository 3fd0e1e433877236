//! Packs modules into a pk3.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::Output;

/// The pk3 at `path`, if there is one, with `files` in place of those of the same names. Its bytes
/// depend on nothing else.
pub(super) fn updated(path: &Path, files: &[Output]) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    keep_others(path, files, &mut archive).with_context(|| {
        format!("cannot read {}, which may hold other files; move it away", path.display())
    })?;
    for (name, contents) in files {
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        archive.start_file(name.to_string_lossy(), options)?;
        archive.write_all(contents)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn keep_others(
    path: &Path,
    files: &[Output],
    archive: &mut ZipWriter<impl Write + io::Seek>,
) -> Result<()> {
    if !path.metadata().is_ok_and(|existing| existing.is_file() && existing.len() > 0) {
        return Ok(());
    }
    let mut old = ZipArchive::new(BufReader::new(File::open(path)?))?;
    for index in 0..old.len() {
        let entry = old.by_index_raw(index)?;
        let name = entry.name().replace('\\', "/");
        if !files.iter().any(|(ours, _)| ours.as_os_str().eq_ignore_ascii_case(&name)) {
            archive.raw_copy_file(entry)?;
        }
    }
    Ok(())
}
