//! Finds a mod's modules as an engine would, and tells whether real engines would load them.
//!
//! **This crate is internal to qvmkit**, and any release may change it.

#![forbid(unsafe_code)]

mod engines;
mod error;
mod foreign;
mod hints;
mod kind;
mod located;

use std::path::{Path, PathBuf};

use qvmkit_syscalls::Side;
use qvmkit_syscalls::files::{FileSystem, Found, Name, Origin, games_in, only_game};
use qvmkit_vm::Module;

pub use self::engines::{RealEngine, ServerinfoOverflow};
pub use self::error::ModError;
use self::error::Problem;
pub use self::foreign::Foreign;
pub use self::kind::{ModuleKind, WrongKind};
pub use self::located::Located;
use self::located::open_loose;

/// A mod folder, its `vm` folder or a pk3.
pub struct Mod {
    root: PathBuf,
    files: FileSystem,
}

impl Mod {
    /// Is this a folder or a pk3, rather than a single module?
    pub fn is_at(path: &Path) -> bool {
        path.is_dir() || path.extension().is_some_and(|end| end.eq_ignore_ascii_case("pk3"))
    }

    /// Opens a mod folder, its `vm` folder, a folder with modules lying in it, or a pk3.
    ///
    /// The folder that a game is installed in stands for the one folder in it that has modules.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModError> {
        let path = path.as_ref();
        if path.is_file() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("qvm")) {
            return Err(Problem::SingleModule(path.to_owned()).into());
        }
        match parent_of_vm_folder(path) {
            Some(root) => Self::mount(root),
            None => Self::mount(installed_mod(path)?),
        }
    }

    fn mount(root: PathBuf) -> Result<Self, ModError> {
        let mut files = FileSystem::new();
        files.mount(&root)?;
        Ok(Self { root, files })
    }

    /// The folder or pk3 to [mount](FileSystem::mount) for the mod's other files.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Loads one side's module, and makes sure that it is one.
    pub fn module(&self, side: Side) -> Result<Located, ModError> {
        if let Some(located) = self.find(side.into())? {
            return located.expect(side);
        }
        let name = file_names(side.into())[0];
        let hint = hints::instead_of(name, &self.files);
        Err(Problem::Missing { root: self.root.clone(), name, hint }.into())
    }

    /// Loads whatever lies under the name that a module of this kind has.
    pub fn find(&self, kind: ModuleKind) -> Result<Option<Located>, ModError> {
        let mut copies = self.copies(kind).into_iter();
        let Some(chosen) = copies.next() else { return Ok(None) };
        let bytes = self.files.load(&chosen)?;
        let obstacle = self.obstacle(&chosen, file_names(kind)[0]);
        let mut located = Located::new(self.load(&chosen, &bytes)?, bytes, chosen.origin);
        located.obstacle = obstacle;
        let differs =
            |other: &Found| self.files.load(other).is_ok_and(|other| other != located.bytes);
        located.notes.extend(
            copies
                .filter(differs)
                .filter_map(|other| hints::about_copy(&located.origin, &other.origin)),
        );
        Ok(Some(located))
    }

    /// The mod's files.
    pub fn files(&self) -> &FileSystem {
        &self.files
    }

    /// Why an engine that looks for `name` would not get this copy.
    fn obstacle(&self, found: &Found, name: &'static str) -> Option<String> {
        if !self.files.copies(&Name::known(name)).any(|copy| copy.origin == found.origin) {
            return Some(format!("engines look for it only as {name}"));
        }
        match &found.origin {
            Origin::Loose(path) if path.ends_with(name) => None,
            Origin::Loose(_) => Some(format!("on Linux, its name must be {name}, in lower case")),
            Origin::Packed { .. } => self.files.obstacle(found).map(|why| why.to_string()),
        }
    }

    /// The first hides the others.
    fn copies(&self, kind: ModuleKind) -> Vec<Found> {
        let names: Vec<Name> = file_names(kind).iter().copied().map(Name::known).collect();
        names.iter().flat_map(|name| self.files.copies(name)).collect()
    }

    fn load(&self, found: &Found, bytes: &[u8]) -> Result<Module, ModError> {
        let failed = |cause| Problem::Load { origin: found.origin.clone(), cause };
        let entry = match &found.origin {
            Origin::Loose(path) => return open_loose(path),
            Origin::Packed { entry, .. } => entry,
        };
        let module = Module::parse(bytes).map_err(failed)?;
        let stem = &entry[..entry.len() - "qvm".len()];
        Ok(module.with_symbol_files(|extension| {
            Some(self.files.read(&format!("{stem}{extension}")).ok()??.bytes)
        }))
    }
}

/// The name that engines load comes first.
fn file_names(kind: ModuleKind) -> &'static [&'static str] {
    match kind {
        ModuleKind::Game => &["vm/qagame.qvm", "vm/game.qvm", "qagame.qvm", "game.qvm"],
        ModuleKind::Cgame => &["vm/cgame.qvm", "cgame.qvm"],
        ModuleKind::Ui => &["vm/ui.qvm", "ui.qvm"],
        ModuleKind::Foreign | ModuleKind::Unknown => &[],
    }
}

/// The path itself or, if a game is installed there, the one folder in it that has modules.
fn installed_mod(path: &Path) -> Result<PathBuf, ModError> {
    let mut mods = Vec::new();
    for game in games_in(path) {
        let game = Mod::mount(game)?;
        if [ModuleKind::Game, ModuleKind::Cgame].iter().any(|&kind| !game.copies(kind).is_empty()) {
            mods.push(game.root);
        }
    }
    Ok(only_game(path, mods)?)
}

fn parent_of_vm_folder(path: &Path) -> Option<PathBuf> {
    // `.` and `..` have no name of their own.
    let path =
        if path.file_name().is_some() { path.to_owned() } else { path.canonicalize().ok()? };
    let parent = path.parent().filter(|_| path.is_dir())?;
    let parent = if parent.as_os_str().is_empty() { Path::new(".") } else { parent };
    path.file_name()?.eq_ignore_ascii_case("vm").then(|| parent.to_owned())
}
