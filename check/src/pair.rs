//! The two modules under test.

use std::path::Path;

use qvmkit_syscalls::{Located, Mod, ModError, Side};
use qvmkit_vm::Module;

use crate::report::Source;

/// A game module and a cgame module, and where each came from. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Pair {
    pub(crate) game: (Module, Source),
    pub(crate) cgame: (Module, Source),
}

impl Pair {
    /// Pairs two modules that are already loaded.
    pub fn new(game: Module, cgame: Module) -> Self {
        let source = |name: &str| Source { origin: name.to_owned(), notes: Vec::new() };
        Self { game: (game, source("qagame.qvm")), cgame: (cgame, source("cgame.qvm")) }
    }

    /// Loads both modules of a mod folder, a `vm` folder or a pk3.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModError> {
        Self::of(&Mod::open(path)?)
    }

    /// Loads both modules of a mod.
    pub fn of(game_mod: &Mod) -> Result<Self, ModError> {
        Ok(Self::located(game_mod.module(Side::Game)?, game_mod.module(Side::Cgame)?))
    }

    /// Loads two `.qvm` files, with the symbols that lie beside them.
    pub fn open_files(game: impl AsRef<Path>, cgame: impl AsRef<Path>) -> Result<Self, ModError> {
        let game = Located::open(game)?.expect(Side::Game)?;
        Ok(Self::located(game, Located::open(cgame)?.expect(Side::Cgame)?))
    }

    fn located(game: Located, cgame: Located) -> Self {
        let [game, cgame] = [game, cgame].map(|Located { module, origin, notes, .. }| {
            (module, Source { origin: origin.to_string(), notes })
        });
        Self { game, cgame }
    }
}
