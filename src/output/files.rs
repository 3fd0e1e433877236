//! Replaces files whole, and files that belong together all or not at all.
//!
//! Each is written as a draft beside its target, and then renamed. Ctrl-C waits until that is over. If
//! a rename fails, as it does on Windows for a module that a running game holds open, the earlier
//! ones are undone.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use qvmkit_text::Slashed;
use tempfile::{NamedTempFile, TempPath};

use super::interrupts;
use super::streams::unless_unread;
use crate::platform;

const DRAFT_SUFFIX: &str = ".qvm-draft";

/// Replaces the file at `path`, making its folders. If that fails, the old file stays as it was.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<()> {
    write_all(&[(path, contents)])
}

/// Replaces files that belong together.
pub(crate) fn write_all(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<()> {
    let files = files.iter().map(|(path, contents)| (path.as_ref(), contents.as_ref()));
    // A device or a pipe, such as /dev/stdout, may wait for ever, so Ctrl-C must work meanwhile.
    let (devices, files): (Vec<_>, Vec<_>) = files.partition(|(path, _)| platform::is_device(path));
    for (path, contents) in devices {
        let device = File::options().write(true).open(path);
        unless_unread(device.and_then(|mut device| device.write_all(contents)))
            .with_context(|| failed(path))?;
    }
    interrupts::deferred(|| commit(stage(&files)?))
}

/// Whether an earlier run wrote this file, which is known by a `mark` near its start.
pub(crate) fn is_ours(path: &Path, mark: &str) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(mark)
}

/// Removes such a file.
pub(crate) fn withdraw(path: &Path, mark: &str) -> Result<()> {
    if is_ours(path, mark) {
        fs::remove_file(target_of(path))
            .with_context(|| format!("cannot remove {}", path.slashed()))?;
    }
    Ok(())
}

struct Draft {
    target: PathBuf,
    new: TempPath,
    /// A copy of the file that it replaces, if there is one and it may have to be put back.
    old: Option<TempPath>,
}

fn stage(files: &[(&Path, &[u8])]) -> Result<Vec<Draft>> {
    let targets: Vec<_> = files.iter().map(|(path, _)| target_of(path)).collect();
    targets.iter().for_each(|target| remove_abandoned_drafts(target));
    let draft = |index: usize, target: &PathBuf| -> io::Result<_> {
        fs::create_dir_all(folder_of(target))?;
        let mut new = draft_beside(target)?;
        new.write_all(files[index].1)?;
        let may_be_undone = index + 1 < files.len() && target.exists();
        let old = may_be_undone.then(|| copy_of(target)).transpose()?;
        Ok(Draft { target: target.clone(), new: new.into_temp_path(), old })
    };
    let targets = targets.iter().enumerate();
    targets.map(|(index, target)| draft(index, target).with_context(|| failed(target))).collect()
}

fn commit(drafts: Vec<Draft>) -> Result<()> {
    let mut replaced: Vec<(PathBuf, Option<TempPath>)> = Vec::new();
    for Draft { target, new, old } in drafts {
        if let Err(failure) = new.persist(&target) {
            for (earlier, old) in replaced.into_iter().rev() {
                let undone = match old {
                    Some(old) => old.persist(&earlier).map_err(io::Error::from),
                    None => fs::remove_file(&earlier),
                };
                undone.with_context(|| format!("cannot restore {}", earlier.slashed()))?;
            }
            return Err(failure.error).with_context(|| failed(&target));
        }
        replaced.push((target, old));
    }
    Ok(())
}

/// Where a symbolic link leads, whether or not anything is there yet.
fn target_of(path: &Path) -> PathBuf {
    /// Links can lead in a circle.
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MOST_LINKS).last().expect("it starts with the path itself")
}

fn draft_beside(target: &Path) -> io::Result<NamedTempFile> {
    // Unlike a plain temporary file, this one gets the usual permissions.
    (tempfile::Builder::new().prefix(&draft_prefix(target)).suffix(DRAFT_SUFFIX))
        .make_in(folder_of(target), |path| File::create_new(path))
}

/// It keeps the time of change, by which `make` judges a file.
fn copy_of(target: &Path) -> io::Result<TempPath> {
    let (mut old, mut copy) = (File::open(target)?, draft_beside(target)?);
    io::copy(&mut old, copy.as_file_mut())?;
    copy.as_file().set_modified(old.metadata()?.modified()?)?;
    Ok(copy.into_temp_path())
}

/// Only a process that was killed outright leaves any.
fn remove_abandoned_drafts(target: &Path) {
    let prefix = draft_prefix(target);
    for entry in folder_of(target).read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().into_encoded_bytes();
        if name.starts_with(prefix.as_encoded_bytes()) && name.ends_with(DRAFT_SUFFIX.as_bytes()) {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn draft_prefix(target: &Path) -> OsString {
    [".".as_ref(), target.file_name().unwrap_or_default(), "-".as_ref()].into_iter().collect()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn failed(path: &Path) -> String {
    format!("cannot write {}", path.slashed())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(folder: &Path) -> Vec<OsString> {
        let mut names = Vec::from_iter(folder.read_dir().unwrap().map(|e| e.unwrap().file_name()));
        names.sort();
        names
    }

    #[test]
    fn a_file_that_cannot_be_replaced_undoes_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let [cgame, ui, game] = ["cgame", "ui", "game"].map(|name| folder.path().join(name));
        fs::write(&cgame, "old").unwrap();
        let changed = cgame.metadata().unwrap().modified().unwrap();
        let drafts = stage(&[(&cgame, b"new"), (&ui, b"new"), (&game, b"new")]).unwrap();
        fs::create_dir(&game).unwrap();

        assert!(commit(drafts).unwrap_err().to_string().ends_with("game"));
        assert_eq!(fs::read(&cgame).unwrap(), b"old");
        assert_eq!(cgame.metadata().unwrap().modified().unwrap(), changed);
        assert_eq!(names_in(folder.path()), ["cgame", "game"]);
    }

    #[test]
    fn the_drafts_of_a_killed_process_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let game = folder.path().join("game");
        std::mem::forget(stage(&[(&game, b"abandoned")]).unwrap());
        assert_eq!(names_in(folder.path()).len(), 1);
        stage(&[(&game, b"new")]).and_then(commit).unwrap();
        assert_eq!(names_in(folder.path()), ["game"]);
    }
}
