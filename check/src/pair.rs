//! The two modules under test.

use std::path::{Path, PathBuf};

use qvmkit_mods::{Located, Mod, ModuleKind};
use qvmkit_syscalls::Side;
use qvmkit_vm::Module;

use crate::CheckError;
use crate::menu::Menus;
use crate::report::Source;

/// A game module and a cgame module, and where each came from. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Pair {
    pub(crate) game: (Module, Source),
    pub(crate) cgame: (Module, Source),
    pub(crate) menus: Option<Menus>,
    root: Option<PathBuf>,
}

impl Pair {
    /// Pairs two modules that are already loaded.
    pub fn new(game: Module, cgame: Module) -> Self {
        let source = |name: &str| Source { origin: name.to_owned(), notes: Vec::new() };
        Self {
            game: (game, source("qagame.qvm")),
            cgame: (cgame, source("cgame.qvm")),
            menus: None,
            root: None,
        }
    }

    /// Loads both modules of a mod folder, a `vm` folder or a pk3. They can read the mod's files.
    /// If the mod has a ui module, a check draws its menus too.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, CheckError> {
        let game_mod = Mod::open(path).map_err(CheckError::new)?;
        let load = |side| game_mod.module(side).map_err(CheckError::new);
        let pair =
            Self::of(load(Side::Game)?, load(Side::Cgame)?, Some(game_mod.root().to_owned()));
        let ui = game_mod.find(ModuleKind::Ui).transpose();
        Ok(Self { menus: ui.map(Menus::new).transpose()?, ..pair })
    }

    /// Loads two `.qvm` files, with the symbols that lie beside them.
    pub fn open_files(game: impl AsRef<Path>, cgame: impl AsRef<Path>) -> Result<Self, CheckError> {
        let load = |path: &Path, side| {
            Located::open(path).and_then(|found| found.expect(side)).map_err(CheckError::new)
        };
        Ok(Self::of(load(game.as_ref(), Side::Game)?, load(cgame.as_ref(), Side::Cgame)?, None))
    }

    /// Adds the ui module in this file.
    #[doc(hidden)]
    pub fn with_ui_file(self, path: &Path) -> Result<Self, CheckError> {
        Ok(Self { menus: Some(Menus::new(Located::open(path))?), ..self })
    }

    /// The folder or pk3 that holds the mod's files.
    #[doc(hidden)]
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    fn of(game: Located, cgame: Located, root: Option<PathBuf>) -> Self {
        let [game, cgame] = [game, cgame].map(|located| {
            let notes = [located.engine_warnings(), located.notes].concat();
            (located.module, Source { origin: located.origin.to_string(), notes })
        });
        Self { game, cgame, menus: None, root }
    }
}
