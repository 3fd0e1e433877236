//! All that there is to try with one mod.

use std::collections::BTreeSet;

use qvmkit_match::Player;
use qvmkit_syscalls::{RegisteredCvar, Side};
use qvmkit_world::Vec3;

use super::cvars::{self, Copies};
use super::stage::Stage;
use super::words::{self, Command};
use crate::driver::landmarks;

pub(super) struct Vocabulary {
    pub(super) cvars: Vec<RegisteredCvar>,
    /// cgame's own cvars that are off, and bear on what it predicts or traces.
    pub(super) switches: BTreeSet<String>,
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
            switches: switches(stage),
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

fn switches(stage: &Stage) -> BTreeSet<String> {
    let (game, regions) = (&stage.root.game, &stage.check.regions);
    let Some(client) = game.players().first().map(Player::client) else { return BTreeSet::new() };
    let given = stage.check.setup.cvars(Side::Cgame).iter().map(|(name, _)| name);
    let given = Vec::from_iter(given.chain(stage.prelude.client_cvars.keys()));
    let mut own = Vec::from_iter(client.registered_cvars());
    own.retain(|RegisteredCvar { name, text, .. }| {
        let is_given = given.iter().any(|given| given.eq_ignore_ascii_case(name));
        text == "0" && game.server().cvar(name).is_none() && !is_given
    });
    let (copies, [_, predicting]) = (Copies::new(client.module(), &own), regions.functions());
    let readings = predicting.union(&regions.tracing).flat_map(|&entry| copies.readings(entry));
    readings.map(|reading| reading.cvar).collect()
}
