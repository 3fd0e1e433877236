//! Source trees laid out as id Software's is, which need no manifest.
//!
//! A module is what its `.q3asm` list names. Lists go missing or out of date, so any other file of
//! the module's folders is linked too if it defines something that is needed.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::{LinkList, USUAL_MODULES, manifest, usual_options};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::Language;
use crate::files::{Loader, normalize};
use crate::{Options, Target};

/// Where the folders of the modules may be.
const CODE_FOLDERS: [&str; 5] = ["code", "", "source/code", "src", "source"];
/// Folders that hold files for every module, and how the names of those files start.
const SHARED: [(&str, &str); 3] = [("game", "bg_"), ("game", "q_"), ("qcommon", "q_")];

pub(super) fn modules(
    loader: &Loader<'_>,
    options: &Options,
    warnings: &mut Diagnostics,
) -> Result<Vec<(String, Target)>, Diagnostic> {
    let mut modules = Vec::new();
    if let Some(tree) = Tree::find(loader) {
        for (name, _) in USUAL_MODULES {
            modules.extend(
                tree.target(name, options, warnings)?.map(|target| (name.to_owned(), target)),
            );
        }
    }
    if modules.is_empty() {
        let help = format!(
            "a mod has its C files in `code/game` and `code/cgame`, or lists them in `{}`",
            manifest::FILE_NAME
        );
        return Err(Diagnostic::unreadable("there is no mod to build here").help(help));
    }
    Ok(modules)
}

pub(super) struct Tree<'a> {
    loader: &'a Loader<'a>,
    code: PathBuf,
}

impl<'a> Tree<'a> {
    pub(super) fn find(loader: &'a Loader<'a>) -> Option<Self> {
        let mut trees = CODE_FOLDERS
            .iter()
            .filter_map(|code| Some(Self { loader, code: loader.find(Path::new(code))? }));
        trees.find(|tree| {
            ["game", "cgame", "q3_ui", "ui"].iter().any(|folder| tree.has_c_files(folder))
        })
    }

    /// The module of this name, if the tree has it.
    pub(super) fn target(
        &self,
        name: &str,
        options: &Options,
        warnings: &mut Diagnostics,
    ) -> Result<Option<Target>, Diagnostic> {
        let is_team_arena = options.defines("MISSIONPACK");
        let folder = match name {
            "qagame" => "game",
            "cgame" => "cgame",
            "ui" if !is_team_arena && self.has_c_files("q3_ui") => "q3_ui",
            "ui" => "ui",
            _ => return Ok(None),
        };
        if !self.has_c_files(folder) {
            return Ok(None);
        }
        let mut spares = self.candidates(folder);
        let mut sources = Vec::new();
        for (entry, site) in self.list(folder, is_team_arena)?.entries {
            let stem = entry.file_stem().unwrap_or_default();
            let has_stem = |path: &PathBuf| {
                path.file_stem().is_some_and(|other| other.eq_ignore_ascii_case(stem))
            };
            match spares.iter().position(has_stem) {
                Some(index) => sources.push(spares.remove(index)),
                None if sources.iter().any(has_stem) => {}
                None if let Some(path) = self.elsewhere(has_stem) => sources.push(path),
                None => warnings.push(
                    Diagnostic::warning(format!("there is no source for `{}`", stem.display()))
                        .at(site),
                ),
            }
        }
        let options = usual_options(name).then(options);
        Ok(Some(Target { sources, spares, options, ..Target::default() }))
    }

    /// The `.c` and `.asm` files of a folder.
    fn files(&self, folder: &str) -> Vec<PathBuf> {
        let Some(folder) = self.loader.find(&self.code.join(folder)) else { return Vec::new() };
        let names = self.loader.list(&folder);
        let names = names.iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
        names
            .map(|name| normalize(&folder.join(name)))
            .filter(|path| Language::is_linkable(path))
            .collect()
    }

    fn has_c_files(&self, folder: &str) -> bool {
        self.files(folder).iter().any(|path| is_c(path))
    }

    /// The files that may belong to the module in `folder`. Assembly comes first, so that a trap
    /// is preferred to a C function of the same name.
    fn candidates(&self, folder: &str) -> Vec<PathBuf> {
        let borrowed = match folder {
            "q3_ui" => Some(("ui", "ui_syscalls")),
            "cgame" => Some(("ui", "ui_shared")),
            _ => None,
        };
        let mut paths = self.files(folder);
        for (other, prefix) in
            SHARED.into_iter().chain(borrowed).filter(|(other, _)| *other != folder)
        {
            paths.extend(
                self.files(other)
                    .into_iter()
                    .filter(|path| lowercase_stem(path).starts_with(prefix)),
            );
        }
        let (mut c, mut assembly): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| is_c(path));
        // `NAME.asm` stands in for `NAME.c` if it lists traps. Otherwise an earlier build left it.
        let stems = |paths: &[PathBuf]| {
            paths.iter().map(|path| lowercase_stem(path)).collect::<HashSet<_>>()
        };
        let compiled = stems(&c);
        assembly.retain(|path| {
            lowercase_stem(path).ends_with("syscalls") || !compiled.contains(&lowercase_stem(path))
        });
        let replaced = stems(&assembly);
        c.retain(|path| !replaced.contains(&lowercase_stem(path)));
        [assembly, c].concat()
    }

    /// A listed file that lies in none of the usual places.
    fn elsewhere(&self, is_it: impl Fn(&PathBuf) -> bool) -> Option<PathBuf> {
        let folders = self.loader.list(&self.code);
        let files =
            folders.iter().filter_map(|name| name.to_str()).flat_map(|name| self.files(name));
        files.filter(is_it).min_by_key(|path| !is_c(path))
    }

    /// The module's list, from a folder of scripts or else from its own. Empty if there is none.
    fn list(&self, folder: &str, is_team_arena: bool) -> Result<LinkList, Diagnostic> {
        let suffixes = if is_team_arena && folder != "ui" { &["_ta", "_mp"][..] } else { &[""] };
        let top = self.loader.list(Path::new(""));
        let places = top.iter().map(PathBuf::from).chain([
            self.code.join(folder),
            self.code.clone(),
            PathBuf::new(),
        ]);
        for place in places {
            for suffix in suffixes {
                if let Ok(Some(file)) =
                    self.loader.load(&place.join(format!("{folder}{suffix}.q3asm")))
                {
                    return LinkList::parse(&file);
                }
            }
        }
        Ok(LinkList::default())
    }
}

fn lowercase_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_c(path: &Path) -> bool {
    Language::of(path) == Some(Language::C)
}
