//! Opens the modules that a command is pointed at, and names what is in them.

use std::io::{self, Write};
use std::path::Path;

use anyhow::ensure;
use qvmkit_syscalls::{Located, Mod, ModuleKind, Side};
use qvmkit_vm::{CodeAddress, Function, Module, Opcode};

/// The module in a `.qvm` file, or those in a mod folder or a pk3. There is at least one.
pub(crate) fn open(path: &Path, kinds: &[ModuleKind]) -> anyhow::Result<Vec<Located>> {
    let modules = if Mod::is_at(path) {
        let game_mod = Mod::open(path)?;
        let found = kinds.iter().filter_map(|&kind| game_mod.find(kind).transpose());
        found.collect::<Result<_, _>>()?
    } else {
        vec![Located::open(path)?]
    };
    let kinds: Vec<String> = kinds.iter().map(ModuleKind::to_string).collect();
    ensure!(!modules.is_empty(), "{} holds no {} module", path.display(), kinds.join(" or "));
    modules.iter().try_for_each(warn)?;
    Ok(modules)
}

pub(crate) fn warn(module: &Located) -> io::Result<()> {
    module.notes.iter().try_for_each(|note| writeln!(io::stderr(), "warning: {note}"))
}

/// What a call with a constant target calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Function(CodeAddress),
    Trap(u32),
}

impl Callee {
    pub(crate) fn at(address: i32) -> Self {
        match u32::try_from(address) {
            Ok(entry) => Self::Function(CodeAddress(entry)),
            Err(_) => Self::Trap(!address as u32),
        }
    }
}

/// Each call that a function makes, apart from those through pointers.
pub(crate) fn direct_calls(module: &Module, function: &Function) -> impl Iterator<Item = Callee> {
    let pairs = module.image().code[function.range()].array_windows();
    pairs
        .filter(|[target, call]| (target.opcode, call.opcode) == (Opcode::Const, Opcode::Call))
        .map(|[target, _]| Callee::at(target.operand))
}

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
