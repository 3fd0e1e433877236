//! Where and how a match is played.

use std::path::{Path, PathBuf};

use qvmkit_syscalls::files::FileSystem;
use qvmkit_syscalls::{Level, Setup, Side};
use qvmkit_vm::Limits;

use crate::CheckError;

/// The game data, map, cvars and limits of a match. By default that is the built-in arena, with no
/// data.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Settings {
    data: Vec<PathBuf>,
    map: Option<String>,
    cvars: Vec<(String, String)>,
    /// Each for one side only.
    side_cvars: Vec<(Side, String, String)>,
    limits: Limits,
}

impl Settings {
    /// Adds a game folder such as `baseoa`, or a pk3. Later ones hide earlier ones, and the mod's own
    /// files hide them all.
    pub fn with_data(mut self, path: impl Into<PathBuf>) -> Self {
        self.data.push(path.into());
        self
    }

    /// Plays on a map of the game data or the mod, or in a `.bsp` file.
    pub fn with_map(self, name: impl Into<String>) -> Self {
        Self { map: Some(name.into()), ..self }
    }

    /// Sets a cvar on both sides before the modules start. It wins over a scenario's.
    pub fn with_cvar(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.cvars.push((name.into(), value.into()));
        self
    }

    /// Sets a cvar on the server only, as on a dedicated one. It wins over [`Self::with_cvar`].
    pub fn with_server_cvar(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.side_cvars.push((Side::Game, name.into(), value.into()));
        self
    }

    /// Sets a cvar on the clients only. It wins over [`Self::with_cvar`].
    pub fn with_client_cvar(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.side_cvars.push((Side::Cgame, name.into(), value.into()));
        self
    }

    /// Limits each call into a module.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Opens the files and the map, for the mod at `mod_root`.
    #[doc(hidden)]
    pub fn setup(&self, mod_root: Option<&Path>) -> Result<Setup, CheckError> {
        let mut files = FileSystem::new();
        for folder in self.data.iter().map(PathBuf::as_path).chain(mod_root) {
            files.mount(folder).map_err(CheckError::new)?;
        }
        let level = self.map.as_ref().map(|name| Level::load(&files, name)).transpose();
        let level = level.map_err(CheckError::new)?.unwrap_or_else(Level::arena);
        // Some mods refuse to start from a folder that does not have their name.
        let folder = mod_root.and_then(folder_name).map(|name| ("fs_game".to_owned(), name));
        let setup = Setup::new(files, level).with_limits(self.limits);
        let cvars = folder.iter().chain(&self.cvars);
        let setup = cvars.fold(setup, |setup, (name, value)| setup.with_cvar(name, value));
        let cvars = self.side_cvars.iter();
        Ok(cvars.fold(setup, |setup, (side, name, value)| setup.with_cvar_on(*side, name, value)))
    }
}

/// The name of a mod's folder, or of the one that its pk3 lies in.
fn folder_name(mod_root: &Path) -> Option<String> {
    let path = mod_root.canonicalize().ok()?;
    Some(path.ancestors().find(|folder| folder.is_dir())?.file_name()?.to_str()?.to_owned())
}
