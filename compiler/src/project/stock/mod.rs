//! Source trees laid out as id Software's is, which need no manifest.
//!
//! A module is what its `.q3asm` list names. Lists go missing or out of date, so any other file
//! that may belong to the module is linked too if it defines something that is needed.

mod scripts;
mod tree;

use std::path::PathBuf;

pub(super) use self::tree::Tree;
use self::tree::{is_c, is_for_traps, stem};
use super::{LinkList, MANIFEST, USUAL_MODULES, new_target};
use crate::c::Options;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::driver::Target;
use crate::files::Loader;

const TEAM_ARENA: &str = "MISSIONPACK";

/// Each of the usual modules that the tree has.
pub(super) fn modules(
    loader: &Loader<'_>,
    options: &Options,
    warnings: &mut Diagnostics,
) -> Result<Vec<(String, Target)>, Diagnostic> {
    let mut modules = Vec::new();
    if let Some(tree) = Tree::find(loader)? {
        for (name, _) in USUAL_MODULES {
            let target = tree.target(name, options, warnings)?;
            modules.extend(target.map(|target| (name.to_owned(), target)));
        }
    }
    if modules.is_empty() {
        let help = format!(
            "a mod has its C files in `code/game` and `code/cgame`, or lists them in `{MANIFEST}`"
        );
        return Err(Diagnostic::unreadable("there is no mod to build here").help(help));
    }
    Ok(modules)
}

impl Tree<'_> {
    /// The module of this name, if the tree has it.
    pub(super) fn target(
        &self,
        name: &str,
        options: &Options,
        warnings: &mut Diagnostics,
    ) -> Result<Option<Target>, Diagnostic> {
        let is_team_arena = options.defines(TEAM_ARENA);
        let menus = self.menus(is_team_arena);
        let folder = match name {
            "qagame" => "game",
            "cgame" => "cgame",
            "ui" => menus,
            _ => return Ok(None),
        };
        if !self.has_c(folder) {
            return Ok(None);
        }
        let mut spares = self.candidates(folder);
        warn_of_missing_traps(&spares, warnings);
        let sources = self.listed(self.list(folder, is_team_arena)?, &mut spares, warnings);

        let options = self.macros(folder, is_team_arena).then(options);
        let headers = [folder, "game", "qcommon", "cgame", menus].map(|name| self.folder(name));
        let options = headers.into_iter().flatten().fold(options, Options::include);
        Ok(Some(Target { spares, ..new_target(name, sources, &options) }))
    }

    /// The folder of the menus. A tree often keeps both Quake 3's and Team Arena's.
    fn menus(&self, is_team_arena: bool) -> &'static str {
        let wants_ui = is_team_arena
            || self.macros("game", false).defines(TEAM_ARENA)
            || self.makefile_prefers_ui();
        if self.has_c("q3_ui") && !(wants_ui && self.has_c("ui")) { "q3_ui" } else { "ui" }
    }

    /// The files that `list` names, which cease to be `spares`.
    fn listed(
        &self,
        list: LinkList,
        spares: &mut Vec<PathBuf>,
        warnings: &mut Diagnostics,
    ) -> Vec<PathBuf> {
        let mut sources: Vec<PathBuf> = Vec::new();
        for (entry, site) in list.entries {
            let wanted = stem(&entry);
            match spares.iter().position(|path| stem(path) == wanted) {
                _ if sources.iter().any(|path| stem(path) == wanted) => {}
                Some(index) => sources.push(spares.remove(index)),
                None if let Some(path) = self.anywhere(&wanted) => sources.push(path),
                None => {
                    let name = entry.file_name().unwrap_or_default().display();
                    let warning = Diagnostic::warning(format!("there is no source for `{name}`"));
                    warnings.push(warning.at(site));
                }
            }
        }
        sources
    }
}

fn warn_of_missing_traps(candidates: &[PathBuf], warnings: &mut Diagnostics) {
    let native = candidates.iter().find(|path| is_for_traps(path));
    if let Some(native) = native.filter(|_| candidates.iter().all(|path| is_c(path))) {
        let message = format!("`{}` is missing", native.with_extension("asm").display());
        let help = "it numbers the engine's traps; copy it from the source that the mod began with";
        warnings.push(Diagnostic::warning(message).help(help));
    }
}
