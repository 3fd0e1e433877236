//! Why a check could not be made.

use std::path::PathBuf;
use std::sync::Arc;

use qvmkit_mods::{Foreign, ModError};
use qvmkit_syscalls::LevelError;
use qvmkit_syscalls::files::FileError;
use qvmkit_text::Slashed;
use qvmkit_vm::{EngineError, Fault};

use crate::ScenarioError;
use crate::report::Unreadable;

/// Why a check could not be made, such as that a file cannot be read. Whatever is wrong with the way
/// that the modules play is a finding instead.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct CheckError(Box<Problem>);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error(transparent)]
    Module(#[from] ModError),
    #[error("{origin}: this is a module for another engine: {cause}")]
    Foreign { origin: String, cause: Foreign },
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Level(#[from] LevelError),
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// A scene starts at a place that the map does not have.
    #[error("in the scene \"{scene}\" on {map}: {problem}")]
    Place { scene: String, map: String, problem: String },
    #[error("cannot add the scenario's entities and brushes to {map}: {problem}")]
    Additions { map: String, problem: String },
    /// The host or our own engine failed while a module was running.
    #[error(transparent)]
    Host(Arc<Fault>),
    #[error("cannot read the report {}: {cause}", .path.slashed())]
    Report { path: PathBuf, cause: Unreadable },
    #[error("`--map all` found no maps: name a game folder with `--data`")]
    NoMaps,
    #[error("no map has a deathmatch spawn point")]
    NoPlayableMap,
}

impl CheckError {
    pub(crate) fn new(cause: impl Into<Problem>) -> Self {
        Self(Box::new(cause.into()))
    }

    /// Whether it is the modules that cannot be checked, so that no other map would help.
    pub(crate) fn is_refusal(&self) -> bool {
        matches!(*self.0, Problem::Foreign { .. })
    }
}
