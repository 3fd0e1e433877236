//! Names for what is in a module, which an assembler can read back.

use qvmkit_mods::ModuleKind;
use qvmkit_syscalls::Side;
use qvmkit_vm::{CodeAddress, Module};

/// Names functions and traps from a module's symbols, or failing that from its kind.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    module: &'a Module,
    /// Whose traps to assume.
    pub(crate) side: Option<Side>,
}

impl<'a> Names<'a> {
    pub(crate) fn new(module: &'a Module, kind: ModuleKind) -> Self {
        let side = match kind {
            // `qvm run` takes a module of unknown kind for a game too.
            ModuleKind::Game | ModuleKind::Unknown => Some(Side::Game),
            ModuleKind::Cgame => Some(Side::Cgame),
            ModuleKind::Ui => Some(Side::Ui),
            _ => None,
        };
        Self { module, side }
    }

    pub(crate) fn function(self, entry: CodeAddress) -> String {
        match self.module.symbols().and_then(|symbols| symbols.function(entry)) {
            Some(name) if is_identifier(name) => name.to_owned(),
            _ if entry.0 == 0 => "vmMain".to_owned(),
            _ => format!("function_{entry}"),
        }
    }

    pub(crate) fn trap(self, number: u32) -> String {
        let own = self.module.symbols().and_then(|symbols| symbols.trap(number));
        match own.filter(|name| is_identifier(name)).or_else(|| self.side?.trap_name(number)) {
            Some(name) => name.to_owned(),
            None if self.side.is_some_and(|side| side.is_bot_trap(number)) => {
                format!("bot_trap_{number}")
            }
            None => format!("trap_{number}"),
        }
    }
}

/// A symbol file can hold anything, terminal escapes included.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The side that a module ran on. One that is too small to tell can only have been run as a game.
pub(crate) fn side_of(module: &Module) -> Side {
    if ModuleKind::of(module) == ModuleKind::Cgame { Side::Cgame } else { Side::Game }
}
