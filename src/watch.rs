//! `--watch`: runs a command again whenever its files change.
//!
//! It polls. A mod has a few hundred files, and unlike the systems' notifications, polling works
//! on shared drives and in containers, and when a build deletes the folder being watched.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use walkdir::{DirEntry, WalkDir};

use crate::outcome::Outcome;
use crate::terminal;

const INTERVAL: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(crate) struct Watch(Vec<Tree>);

/// A file, or the files of some kinds in a folder.
struct Tree {
    root: PathBuf,
    depth: usize,
    extensions: &'static [&'static str],
}

/// Each file with its length and its time of change.
type State = Vec<(PathBuf, u64, Option<SystemTime>)>;

impl Watch {
    pub(crate) fn file(self, path: &Path) -> Self {
        self.with(path, 0, &[])
    }

    /// A pk3, or the modules and pk3s of a mod folder.
    pub(crate) fn modules(self, path: &Path) -> Self {
        self.with(path, 2, &["qvm", "pk3"])
    }

    /// All that a build may read in a source tree.
    pub(crate) fn sources(self, path: &Path) -> Self {
        self.with(path, usize::MAX, &["c", "h", "inc", "def", "asm", "q3asm", "toml", "cmake"])
    }

    fn with(mut self, root: &Path, depth: usize, extensions: &'static [&'static str]) -> Self {
        self.0.push(Tree { root: root.to_owned(), depth, extensions });
        self
    }

    /// Runs `action` now and after each change, until the process is interrupted.
    ///
    /// An error is only reported, as the next change may well mend it.
    pub(crate) fn repeat(&self, mut action: impl FnMut() -> anyhow::Result<Outcome>) -> ! {
        // This is from before the action, so that a change during it is not missed.
        let mut seen = self.state();
        loop {
            if let Err(error) = action() {
                terminal::error(format_args!("{error:#}"));
            }
            terminal::say("\nWatching for changes; Ctrl-C stops.");
            seen = self.next_change(&seen);
        }
    }

    /// Waits until the files differ from `seen` and have stopped changing.
    fn next_change(&self, seen: &State) -> State {
        let mut last = seen.clone();
        loop {
            thread::sleep(INTERVAL);
            let now = self.state();
            if now == last && now != *seen {
                return now;
            }
            last = now;
        }
    }

    fn state(&self) -> State {
        let describe = |entry: DirEntry| {
            let metadata = entry.path().metadata().ok().filter(|found| found.is_file())?;
            Some((entry.into_path(), metadata.len(), metadata.modified().ok()))
        };
        self.0.iter().flat_map(Tree::entries).filter_map(describe).collect()
    }
}

impl Tree {
    fn entries(&self) -> impl Iterator<Item = DirEntry> {
        let is_shown = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk =
            WalkDir::new(&self.root).max_depth(self.depth).follow_links(true).sort_by_file_name();
        walk.into_iter().filter_entry(is_shown).flatten().filter(|entry| {
            let extension = entry.path().extension().unwrap_or_default();
            entry.depth() == 0
                || self.extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
        })
    }
}
