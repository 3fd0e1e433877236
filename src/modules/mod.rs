//! Opens the modules that a command is pointed at, and looks into them.

mod names;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use qvmkit_mods::{Located, Mod, ModuleKind};
use qvmkit_syscalls::Side;
use qvmkit_text::Slashed;

pub(crate) use self::names::{Names, is_identifier, side_of};
use crate::terminal::{self, Plain};

/// The modules that a mod can have.
pub(crate) const KINDS: [ModuleKind; 3] = [ModuleKind::Game, ModuleKind::Cgame, ModuleKind::Ui];

/// The module in a `.qvm` file, or those in a mod folder or a pk3. There is at least one.
pub(crate) fn open(path: &Path, kinds: &[ModuleKind]) -> anyhow::Result<Vec<Located>> {
    let modules = if Mod::is_at(path) {
        let game_mod = Mod::open(path)?;
        game_mod.files().warnings().for_each(terminal::warning);
        let found = kinds.iter().filter_map(|&kind| game_mod.find(kind).transpose());
        found.collect::<Result<_, _>>()?
    } else {
        vec![Located::open(path)?]
    };
    let kinds: Vec<String> = kinds.iter().map(ModuleKind::to_string).collect();
    ensure!(!modules.is_empty(), "{} holds no {} module", path.slashed(), kinds.join(" or "));
    modules.iter().for_each(warn);
    Ok(modules)
}

/// One side's module, and the root of its mod if it is in one.
pub(crate) fn open_side(path: &Path, side: Side) -> anyhow::Result<(Located, Option<PathBuf>)> {
    let game_mod = Mod::is_at(path).then(|| Mod::open(path)).transpose()?;
    let module = match &game_mod {
        Some(game_mod) => game_mod.module(side)?,
        None => Located::open(path)?.expect(side)?,
    };
    warn(&module);
    Ok((module, game_mod.map(|game_mod| game_mod.root().to_owned())))
}

/// Tells the user what is odd about where a module was found, such as that it hides a newer one.
pub(crate) fn warn(module: &Located) {
    module.notes.iter().for_each(|note| terminal::warning(Plain(note)));
}
