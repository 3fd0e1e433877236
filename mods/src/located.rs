//! A module that has been found and loaded.

use std::path::Path;

use qvmkit_syscalls::Side;
use qvmkit_syscalls::files::{File, Origin};
use qvmkit_vm::Module;

use crate::error::{ModError, Problem};
use crate::{Foreign, ModuleKind};

/// A module, and where it came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Located {
    /// The module, with any symbols that lie beside it.
    pub module: Module,
    /// The contents of its file.
    pub bytes: Vec<u8>,
    /// Where that lies.
    pub origin: Origin,
    /// Warnings about other copies of it, and about symbols that are not believed.
    pub notes: Vec<String>,
    /// Why engines would not find it in its mod.
    pub(crate) obstacle: Option<String>,
}

impl Located {
    /// Loads a `.qvm` file that is not part of a mod.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModError> {
        let File { bytes, origin } = File::open(path.as_ref())?;
        Ok(Self::new(open_loose(path.as_ref())?, bytes, origin))
    }

    pub(super) fn new(module: Module, bytes: Vec<u8>, origin: Origin) -> Self {
        let notes =
            module.ignored_symbols().iter().map(|ignored| format!("{origin}: {ignored}")).collect();
        Self { module, bytes, origin, notes, obstacle: None }
    }

    /// Passes the module on, unless it is clearly not for this side of Quake 3.
    pub fn expect(self, side: Side) -> Result<Self, ModError> {
        if let Err(cause) = ModuleKind::expect(side, &self.module) {
            return Err(Problem::WrongKind { origin: self.origin, cause }.into());
        }
        match Foreign::in_code(side, &self.module) {
            Some(cause) => Err(Problem::Foreign { origin: self.origin, cause }.into()),
            None => Ok(self),
        }
    }
}

pub(super) fn open_loose(path: &Path) -> Result<Module, ModError> {
    let origin = Origin::Loose(path.to_owned());
    Module::open(path).map_err(|error| Problem::Load { origin, cause: error.source }.into())
}
