//! `--watch`: runs a command again whenever its files change.
//!
//! It polls. A mod has a few hundred files, and unlike the systems' notifications, polling works
//! on shared drives and in containers, and when a build deletes the folder being watched.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use walkdir::{DirEntry, WalkDir};

use crate::inputs::{Inputs, Stamp, stamp};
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

type State = BTreeMap<PathBuf, Stamp>;

impl Watch {
    pub(crate) fn file(self, path: &Path) -> Self {
        self.with(path, 0, &[])
    }

    /// A pk3, or the modules and pk3s of a mod folder.
    pub(crate) fn modules(self, path: &Path) -> Self {
        self.with(path, 2, &["qvm", "pk3"])
    }

    /// What a build may come to read in a source tree, as a new file.
    pub(crate) fn sources(self, path: &Path) -> Self {
        self.with(path, usize::MAX, &["c", "h", "asm", "q3asm", "toml", "cmake"])
    }

    fn with(mut self, root: &Path, depth: usize, extensions: &'static [&'static str]) -> Self {
        self.0.push(Tree { root: root.to_owned(), depth, extensions });
        self
    }

    /// Runs `action` now and after each change, until the process is interrupted. The inputs that it
    /// records are watched too.
    ///
    /// An error is only reported, as the next change may well mend it.
    pub(crate) fn repeat(&self, mut action: impl FnMut(&Inputs) -> anyhow::Result<Outcome>) -> ! {
        loop {
            // This is from before the action, so that a change during it is not missed.
            let (before, inputs) = (self.state([]), Inputs::default());
            if let Err(error) = action(&inputs) {
                terminal::error(format_args!("{error:#}"));
            }
            terminal::say("\nWatching for changes; Ctrl-C stops.");
            self.wait_for_change(&inputs.into_stamps().into_iter().chain(before).collect());
        }
    }

    /// Waits until the files differ from `seen` and have stopped changing.
    fn wait_for_change(&self, seen: &State) {
        let mut last = seen.clone();
        loop {
            thread::sleep(INTERVAL);
            let now = self.state(seen.keys());
            if now == last && now != *seen {
                return;
            }
            last = now;
        }
    }

    fn state<'a>(&self, known: impl IntoIterator<Item = &'a PathBuf>) -> State {
        let found = self.0.iter().flat_map(Tree::entries).map(DirEntry::into_path);
        found.chain(known.into_iter().cloned()).map(|path| (path.clone(), stamp(&path))).collect()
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
