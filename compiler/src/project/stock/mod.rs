//! Source trees laid out as id Software's is, which need no manifest.
//!
//! A module is what its Makefile, its CMake project or else its `.q3asm` list names. Those go
//! missing or out of date, so any other file that may belong to the module is linked too if it
//! defines something that is needed.

mod scripts;
mod tree;

use std::path::{Path, PathBuf};

use qvmkit_text::Slashed;
use qvmkit_vm::Version;

use self::tree::{Tree, is_c};
use super::scripts::{Recipe, Variant, variants};
use super::{LinkList, MANIFEST, USUAL_MODULES, is_for_traps, new_target, stem};
use crate::c::Options;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::driver::Target;
use crate::files::{Loader, folded_name};

const TEAM_ARENA: &str = "MISSIONPACK";

/// What a tree's own scripts were found to build.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The one that was followed, or else the folder of the code.
    pub origin: PathBuf,
    /// The variant that is built, if there are several.
    pub variant: Option<String>,
    /// The rest of those.
    pub other_variants: Vec<String>,
    /// The macros that the scripts give, apart from those that tell the modules apart.
    pub macros: Options,
}

pub(super) struct Stock<'a> {
    tree: Option<Tree<'a>>,
    /// The default comes first.
    variants: Vec<Variant>,
    /// The one that the user asked for.
    chosen: Option<usize>,
}

impl<'a> Stock<'a> {
    pub(super) fn find(loader: &'a Loader<'a>, variant: Option<&str>) -> Result<Self, Diagnostic> {
        let tree = Tree::find(loader)?;
        let variants = variants(loader, tree.as_ref().map_or(Path::new(""), |tree| &tree.code));
        let position = |name: &str| {
            let mut names = variants.iter().map(|variant| &*variant.name);
            names.clone().position(|other| other.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let help = match Vec::from_iter(&mut names).join(", ") {
                    none if none.is_empty() => {
                        "no Makefile or CMake project builds this tree".into()
                    }
                    all => format!("the tree has {all}"),
                };
                Diagnostic::unreadable(format!("there is no variant `{name}`")).help(help)
            })
        };
        Ok(Self { tree, chosen: variant.map(position).transpose()?, variants })
    }

    /// Each of the usual modules that the tree has.
    pub(super) fn modules(
        &self,
        options: &Options,
        warnings: &mut Diagnostics,
    ) -> Result<Vec<(String, Target)>, Diagnostic> {
        let mut modules = Vec::new();
        for (name, _) in USUAL_MODULES {
            let target = self.target(name, options, warnings)?;
            modules.extend(target.map(|target| (name.to_owned(), target)));
        }
        if modules.is_empty() {
            let help = format!(
                "a mod has its C files in `code/game` and `code/cgame`, or lists them in `{MANIFEST}`"
            );
            return Err(Diagnostic::unreadable("there is no mod to build here").help(help));
        }
        Ok(modules)
    }

    /// The module of this name, if the tree has it.
    pub(super) fn target(
        &self,
        name: &str,
        options: &Options,
        warnings: &mut Diagnostics,
    ) -> Result<Option<Target>, Diagnostic> {
        let variant = self.variant(options);
        let mut recipe = variant.and_then(|variant| variant.recipe(name)).cloned();
        if let Some(recipe) = &mut recipe
            && options
                .verdict_on(TEAM_ARENA)
                .is_some_and(|it| it != recipe.options.defines(TEAM_ARENA))
        {
            recipe.sources.clear();
        }
        let is_retail = recipe.as_ref().is_some_and(|recipe| recipe.is_retail);
        let target = match (&self.tree, recipe) {
            (Some(tree), Some(recipe)) => tree.target(name, Some(recipe), options, warnings)?,
            // Its folder may hold only what the others share.
            (Some(tree), None) if variant.is_some() && !tree.has_main(name) => None,
            (Some(tree), None) => tree.target(name, None, options, warnings)?,
            (None, recipe) => recipe
                .filter(|recipe| !recipe.sources.is_empty())
                .map(|recipe| new_target(name, recipe.sources, &recipe.options.then(options))),
        };
        Ok(target.map(|it| if is_retail { it.with_version(Version::V1) } else { it }))
    }

    pub(super) fn survey(&self, options: &Options) -> Option<Survey> {
        let variant = self.variant(options);
        let (origin, all) = match (variant, &self.tree) {
            (Some(variant), _) => {
                let all = variant.recipes.iter().map(|recipe| &recipe.options);
                (variant.script.clone(), all.fold(Options::new(), Options::then))
            }
            (None, tree) => {
                let (tree, is_team_arena) = (tree.as_ref()?, options.defines(TEAM_ARENA));
                let found = ["game", "cgame"].iter().find_map(|it| tree.macros(it, is_team_arena));
                found.map_or((tree.code.clone(), Options::new()), |(macros, path)| (path, macros))
            }
        };
        let is_usual = |name: &str| USUAL_MODULES.iter().any(|(_, usual)| *usual == name);
        let macros = all.macros().filter(|(name, _)| !is_usual(name));
        let macros = macros.filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        let name = variant.map(|variant| variant.name.clone());
        let others =
            self.variants.iter().filter(|it| it.is_whole() && Some(&it.name) != name.as_ref());
        let other_variants = Vec::from_iter(others.map(|variant| variant.name.clone()));
        Some(Survey {
            origin,
            variant: name.filter(|_| !other_variants.is_empty()),
            other_variants,
            macros: macros.fold(Options::new(), |options, text| options.define(&text)),
        })
    }

    /// Defining `MISSIONPACK` is a way to choose one too.
    fn variant(&self, options: &Options) -> Option<&Variant> {
        let fits = |it: &Variant| options.verdict_on(TEAM_ARENA) == Some(it.defines(TEAM_ARENA));
        self.variants.get(self.chosen.or(self.variants.iter().position(fits)).unwrap_or(0))
    }
}

impl Tree<'_> {
    fn has_main(&self, module: &str) -> bool {
        folder_of(module, self.menus(false)).and_then(|folder| self.main_file(folder)).is_some()
    }

    fn target(
        &self,
        name: &str,
        recipe: Option<Recipe>,
        options: &Options,
        warnings: &mut Diagnostics,
    ) -> Result<Option<Target>, Diagnostic> {
        let (mut named, scripted) =
            recipe.map(|it| (it.sources, Some(it.options))).unwrap_or_default();
        let is_team_arena = scripted.clone().unwrap_or_default().then(options).defines(TEAM_ARENA);
        let is_in =
            |folder| named.first().and_then(|main| main.parent()).map(folded_name) == Some(folder);
        let menus = ["ui", "q3_ui"].into_iter().find(|menus| is_in(menus.to_string()));
        let menus = menus.unwrap_or_else(|| self.menus(is_team_arena));
        let Some(folder) = folder_of(name, menus).filter(|it| self.has_c(it) || !named.is_empty())
        else {
            return Ok(None);
        };
        let mut spares = self.candidates(folder);
        let (list, mut doubts) = (self.list(folder, is_team_arena)?, Diagnostics::default());
        warn_of_missing_traps(&spares, &mut doubts);
        let mut sources = self.listed(list, &mut spares, &mut doubts);
        if named.is_empty() {
            *warnings = Diagnostics::merge([&*warnings, &doubts]);
        } else {
            // They keep their order, so that a module does not depend on which script was read.
            let usual = [sources, spares].concat();
            (sources, spares) = usual.into_iter().partition(|path| named.contains(path));
            named.retain(|path| !sources.contains(path));
            sources.extend(named);
        }

        let scripted = scripted.or_else(|| Some(self.macros(folder, is_team_arena)?.0));
        let headers = [folder, "game", "qcommon", "cgame", menus].map(|name| self.folder(name));
        let options = scripted.unwrap_or_default().then(options);
        let options = headers.into_iter().flatten().fold(options, Options::include);
        Ok(Some(Target { spares, ..new_target(name, sources, &options) }))
    }

    /// The folder of the menus. A tree often keeps both Quake 3's and Team Arena's.
    fn menus(&self, is_team_arena: bool) -> &'static str {
        let wants_ui = is_team_arena
            || self.macros("game", false).is_some_and(|(macros, _)| macros.defines(TEAM_ARENA))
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
                    let name = entry.file_name().unwrap_or_default().slashed();
                    let warning = Diagnostic::warning(format!("there is no source for `{name}`"));
                    warnings.push(warning.at(site));
                }
            }
        }
        sources
    }
}

fn folder_of(module: &str, menus: &'static str) -> Option<&'static str> {
    match module {
        "qagame" => Some("game"),
        "cgame" => Some("cgame"),
        "ui" => Some(menus),
        _ => None,
    }
}

fn warn_of_missing_traps(candidates: &[PathBuf], warnings: &mut Diagnostics) {
    let native = candidates.iter().find(|path| is_for_traps(path));
    if let Some(native) = native.filter(|_| candidates.iter().all(|path| is_c(path))) {
        let message = format!("`{}` is missing", native.with_extension("asm").slashed());
        let help = "it numbers the engine's traps; copy it from the source that the mod began with";
        warnings.push(Diagnostic::warning(message).help(help));
    }
}
