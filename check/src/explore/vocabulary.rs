//! All that there is to try with one mod.

use std::collections::BTreeSet;

use qvmkit_syscalls::RegisteredCvar;
use qvmkit_world::Vec3;

use super::cvars;
use super::stage::Stage;
use super::words::{self, Command};
use crate::driver::landmarks;

pub(super) struct Vocabulary {
    pub(super) cvars: Vec<RegisteredCvar>,
    pub(super) commands: Vec<Command>,
    pub(super) classes: Vec<String>,
    /// For each of the stage's maps. The arena has its stations instead.
    pub(super) landmarks: Vec<Vec<Vec3>>,
    /// cgame's strings, in lower case.
    strings: BTreeSet<Vec<u8>>,
}

impl Vocabulary {
    pub(super) fn new(stage: &Stage) -> Self {
        let (commands, classes) = rayon::join(|| words::commands(stage), || words::classes(stage));
        let mut cvars = Vec::from_iter(stage.root.game.server().registered_cvars());
        cvars.retain(|cvar| cvars::is_free(&stage.check, &cvar.name));
        let levels = stage.levels.iter();
        let landmarks =
            levels.map(|level| if level.is_arena() { Vec::new() } else { landmarks(level.map()) });
        let [_, cgame] = stage.check.modules();
        let strings = cgame.image().lit.split(|&byte| byte == 0).map(<[u8]>::to_ascii_lowercase);
        Self {
            cvars,
            commands,
            classes,
            landmarks: landmarks.collect(),
            strings: strings.collect(),
        }
    }

    /// Whether cgame has the name of this cvar.
    pub(super) fn is_shared(&self, cvar: &str) -> bool {
        self.strings.contains(cvar.to_ascii_lowercase().as_bytes())
    }
}
