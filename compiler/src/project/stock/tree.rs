//! Where the folders of a stock tree are, and which of their files a module may use.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use qvmkit_text::Slashed;

use crate::diagnostic::Diagnostic;
use crate::files::{Language, Loader};
use crate::project::{is_for_traps, stem};

/// The folders of the modules, and how the names start of the files that are theirs alone.
const MODULE_FOLDERS: [(&str, &[&str]); 4] =
    [("game", &["g_", "ai_"]), ("cgame", &["cg_"]), ("ui", &["ui_"]), ("q3_ui", &["ui_"])];

pub(super) struct Tree<'a> {
    pub(super) loader: &'a Loader<'a>,
    /// The folder that holds those of the modules.
    pub(super) code: PathBuf,
}

impl<'a> Tree<'a> {
    /// Looks in `code`, at the top, and then one and two folders down.
    pub(super) fn find(loader: &'a Loader<'a>) -> Result<Option<Self>, Diagnostic> {
        let at = |code| Self { loader, code };
        let mut usual = ["code", ""].iter().filter_map(|code| loader.find(Path::new(code))).map(at);
        if let Some(tree) = usual.find(|tree| MODULE_FOLDERS.iter().any(|(f, _)| tree.has_c(f))) {
            return Ok(Some(tree));
        }
        let mut level = vec![PathBuf::new()];
        for _ in 0..2 {
            level = level.iter().flat_map(|folder| loader.entries(folder)).collect();
            let mut trees = level
                .iter()
                .cloned()
                .map(at)
                .filter(|tree| tree.has_c("game") || tree.has_c("cgame"));
            match (trees.next(), trees.next()) {
                (None, _) => {}
                (only, None) => return Ok(only),
                (Some(first), Some(second)) => {
                    let (first, second) = (first.code.slashed(), second.code.slashed());
                    let message = format!("there are mods in both `{first}` and `{second}`");
                    return Err(Diagnostic::unreadable(message).help("name the folder to build"));
                }
            }
        }
        Ok(None)
    }

    /// The folder that holds the code's.
    pub(super) fn top(&self) -> &Path {
        self.code.parent().unwrap_or(&self.code)
    }

    /// The true path of a folder of the code, such as `game`.
    pub(super) fn folder(&self, name: &str) -> Option<PathBuf> {
        self.loader.find(&self.code.join(name))
    }

    pub(super) fn has_c(&self, folder: &str) -> bool {
        self.files(folder).any(|path| is_c(&path))
    }

    /// Such as `g_main.c`.
    pub(super) fn main_file(&self, folder: &str) -> Option<PathBuf> {
        self.files(folder).find(|path| is_c(path) && stem(path).ends_with("_main"))
    }

    /// The files that may belong to the module in `folder`, the likeliest first. A trap is
    /// preferred to a C function of the same name, and that to any other assembly.
    pub(super) fn candidates(&self, folder: &str) -> Vec<PathBuf> {
        let inner = self.folder(folder).into_iter().flat_map(|own| self.loader.entries(&own));
        let inner = inner.flat_map(|inner| self.files_at(&inner)).filter(|path| is_c(path));
        let named = self.common_in_makefile();
        let is_shared = |stem: String| stem.starts_with("q_") || named.contains(&stem);
        // Trees that moved these to `qcommon` often left the old ones in `game`.
        let common = self.files("qcommon").filter(|path| is_shared(stem(path)));
        let paths = common.chain(self.files(folder)).chain(self.borrowed(folder)).chain(inner);
        let (mut c, mut assembly): (Vec<_>, Vec<_>) = paths.partition(|path| is_c(path));
        // `NAME.asm` stands in for `NAME.c` if it lists traps. Otherwise an earlier build left it.
        let compiled: HashSet<_> = c.iter().map(|path| stem(path)).collect();
        assembly.retain(|path| is_for_traps(path) || !compiled.contains(&stem(path)));
        let replaced: HashSet<_> = assembly.iter().map(|path| stem(path)).collect();
        c.retain(|path| !replaced.contains(&stem(path)));
        let (traps, others) = assembly.into_iter().partition(|path| is_for_traps(path));
        [traps, c, others].concat()
    }

    /// The files of other folders that the module in `folder` may share.
    fn borrowed(&self, folder: &str) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (other, own) in MODULE_FOLDERS.into_iter().filter(|(other, _)| *other != folder) {
            paths.extend(self.files(other).filter(|path| match (folder, &*stem(path)) {
                ("q3_ui", "ui_syscalls") | ("cgame", "ui_shared") => other == "ui",
                (_, stem) => is_c(path) && !own.iter().any(|prefix| stem.starts_with(prefix)),
            }));
        }

        paths.extend(self.files("shared"));
        paths
    }

    /// A file with this stem in any folder of the code.
    pub(super) fn anywhere(&self, wanted: &str) -> Option<PathBuf> {
        let folders = self.loader.entries(&self.code).into_iter();
        let files = folders.flat_map(|folder| self.files_at(&folder));
        files.filter(|path| stem(path) == wanted).min_by_key(|path| !is_c(path))
    }

    fn files(&self, folder: &str) -> impl Iterator<Item = PathBuf> {
        self.folder(folder).into_iter().flat_map(|folder| self.files_at(&folder))
    }

    /// The `.c` and `.asm` files of a folder. `a.c` comes before `a_old.c` and `Copy of a.c`.
    fn files_at(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths = self.loader.entries(folder);
        paths.retain(|path| Language::is_linkable(path));
        paths.sort_by_cached_key(|path| (stem(path).contains(' '), stem(path)));
        paths
    }
}

pub(super) fn is_c(path: &Path) -> bool {
    Language::of(path) == Some(Language::C)
}
