//! Writes results: to files whole or not at all, and to standard output.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use tempfile::TempPath;

/// Replaces the file at `path`, making its folders. If that fails, the old file stays as it was.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<()> {
    write_all(&[(path, contents)])
}

/// Replaces files that belong together. None is touched until all are safely on the disk.
pub(crate) fn write_all(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    let failed = |path: &Path| format!("cannot write {}", path.display());
    let mut staged = Vec::new();
    for (path, contents) in files {
        let path = path.as_ref();
        let draft = stage(path, contents.as_ref()).with_context(|| failed(path))?;
        staged.extend(draft.map(|draft| (draft, path)));
    }
    for (draft, path) in staged {
        draft.persist(path).map_err(io::Error::from).with_context(|| failed(path))?;
    }
    Ok(())
}

/// Writes a draft beside `path`. A device or a pipe, such as /dev/stdout, is written directly.
fn stage(path: &Path, contents: &[u8]) -> io::Result<Option<TempPath>> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, contents).map(|()| None);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Unlike a plain temporary file, this one gets the usual permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(contents)?;
    Ok(Some(file.into_temp_path()))
}

/// Writes to standard output, byte for byte.
pub(crate) fn print(bytes: &[u8]) -> io::Result<()> {
    unless_unread(io::stdout().lock().write_all(bytes))
}

/// Writes text to standard output, with its styles if they are wanted.
pub(crate) fn print_styled(text: &[u8]) -> io::Result<()> {
    unless_unread(anstream::stdout().lock().write_all(text))
}

pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    print(&json(value)?)
}

pub(crate) fn json(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut text = serde_json::to_vec_pretty(value)?;
    text.push(b'\n');
    Ok(text)
}

/// If the reader has seen enough and gone, the command must still give its true status.
fn unless_unread(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
