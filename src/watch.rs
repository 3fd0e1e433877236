//! `--watch`: runs a command again whenever its files change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Context;
use notify::{ErrorKind, Event, RecursiveMode, Watcher};
use walkdir::{DirEntry, WalkDir};

use crate::inputs::{Inputs, Stamp, stamp};
use crate::outcome::Outcome;
use crate::terminal;

/// How long files must stay as they are before they count as saved.
const SETTLING: Duration = Duration::from_millis(150);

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
    pub(crate) fn repeat(
        &self,
        mut action: impl FnMut(&Inputs) -> anyhow::Result<Outcome>,
    ) -> anyhow::Result<Outcome> {
        loop {
            // This is from before the action, so that a change during it is not missed.
            let (before, inputs) = (self.state([]), Inputs::default());
            if let Err(error) = action(&inputs) {
                terminal::error(format_args!("{error:#}"));
            }
            terminal::say("\nWatching for changes; Ctrl-C stops.");
            let mut seen = inputs.into_stamps().into_iter().chain(before).collect();
            self.wait_for_change(&seen).context("cannot watch for changes")?;
            self.wait_until_settled(&mut seen);
        }
    }

    /// Waits until the files differ from `seen`.
    fn wait_for_change(&self, seen: &State) -> notify::Result<()> {
        // Any event may be a new folder, or the end of an old one, so each starts the watch afresh.
        loop {
            let (wake, woken) = mpsc::channel();
            let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    _ = wake.send(());
                }
            })?;
            for folder in self.folders(seen) {
                match watcher.watch(&folder, RecursiveMode::NonRecursive) {
                    Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                        return Err(error);
                    }
                    // It has just been deleted, or it cannot be read and so holds no input.
                    _ => {}
                }
            }
            if self.state(seen.keys()) != *seen {
                return Ok(());
            }
            _ = woken.recv();
            thread::sleep(SETTLING);
        }
    }

    fn wait_until_settled(&self, last: &mut State) {
        loop {
            let now = self.state(last.keys());
            if std::mem::replace(last, now) == *last {
                return;
            }
            thread::sleep(SETTLING);
        }
    }

    /// The folders in which one of the files could change or appear.
    fn folders(&self, known: &State) -> BTreeSet<PathBuf> {
        let walked = self.0.iter().flat_map(Tree::walk).filter(|entry| entry.file_type().is_dir());
        let named = known.keys().chain(self.0.iter().map(|tree| &tree.root));
        // A link changes where it lies, and its file where that lies.
        let named = named.flat_map(|path| [path::absolute(path), path.canonicalize()]).flatten();
        let above =
            |path: PathBuf| Some(path.ancestors().skip(1).find(|up| up.is_dir())?.to_owned());
        walked.map(DirEntry::into_path).chain(named.filter_map(above)).collect()
    }

    fn state<'a>(&self, known: impl IntoIterator<Item = &'a PathBuf>) -> State {
        let found = self.0.iter().flat_map(Tree::entries).map(DirEntry::into_path);
        found.chain(known.into_iter().cloned()).map(|path| (path.clone(), stamp(&path))).collect()
    }
}

impl Tree {
    fn walk(&self) -> impl Iterator<Item = DirEntry> {
        let is_shown = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let walk =
            WalkDir::new(&self.root).max_depth(self.depth).follow_links(true).sort_by_file_name();
        walk.into_iter().filter_entry(is_shown).flatten()
    }

    fn entries(&self) -> impl Iterator<Item = DirEntry> {
        self.walk().filter(|entry| {
            let extension = entry.path().extension().unwrap_or_default();
            entry.depth() == 0
                || self.extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
        })
    }
}
