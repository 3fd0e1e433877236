//! The two modules under test.

use std::path::{Path, PathBuf};

use qvmkit_syscalls::{Located, Mod, ModError, Side, WrongKind};
use qvmkit_vm::{Module, OpenError};

use crate::report::Source;

/// A game module and a cgame module, and where each came from. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Pair {
    pub(crate) game: (Module, Source),
    pub(crate) cgame: (Module, Source),
}

/// Why a pair cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PairError {
    #[error(transparent)]
    Mod(#[from] ModError),
    #[error(transparent)]
    File(#[from] OpenError),
    #[error("{}: {cause}", path.display())]
    WrongKind { path: PathBuf, cause: WrongKind },
}

impl Pair {
    /// Pairs two modules that are already loaded.
    pub fn new(game: Module, cgame: Module) -> Self {
        Self { game: (game, source("qagame.qvm")), cgame: (cgame, source("cgame.qvm")) }
    }

    /// Loads both modules of a mod folder, a `vm` folder or a pk3.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, PairError> {
        Self::of(&Mod::open(path)?)
    }

    /// Loads both modules of a mod.
    pub fn of(game_mod: &Mod) -> Result<Self, PairError> {
        Self::load(|side| {
            let Located { module, origin, notes, .. } = game_mod.module(side)?;
            Ok((module, Source { notes, ..source(origin) }))
        })
    }

    /// Loads two `.qvm` files, with the symbols that lie beside them.
    pub fn open_files(game: impl AsRef<Path>, cgame: impl AsRef<Path>) -> Result<Self, PairError> {
        Self::load(|side| {
            let path = if side == Side::Game { game.as_ref() } else { cgame.as_ref() };
            let module = Module::open(path)?;
            match side.expect(&module) {
                Ok(()) => Ok((module, source(path.display()))),
                Err(cause) => Err(PairError::WrongKind { path: path.to_owned(), cause }),
            }
        })
    }

    fn load(side: impl Fn(Side) -> Result<(Module, Source), PairError>) -> Result<Self, PairError> {
        Ok(Self { game: side(Side::Game)?, cgame: side(Side::Cgame)? })
    }
}

fn source(origin: impl ToString) -> Source {
    Source { origin: origin.to_string(), notes: Vec::new() }
}
