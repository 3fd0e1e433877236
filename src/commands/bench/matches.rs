//! Times a mod through the match that `qvm check` plays.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{bail, ensure};
use qvmkit_check::report::Evidence;
use qvmkit_check::{Check, Pair, Scenario};
use qvmkit_mods::{Mod, ModError};
use qvmkit_syscalls::{Setup, Side, Stopwatch};
use qvmkit_vm::{Engine, EngineError, Intrinsics, Module, Program};

use super::sample::{Part, Sample, milliseconds, timed};
use crate::options::{HostOptions, MapOption};
use crate::terminal::Plain;

const SIDES: [Side; 2] = [Side::Game, Side::Cgame];

/// The parts that are in the modules' own code come first.
pub(super) const MODULE_PARTS: usize = SIDES.len();

/// Plays three times: cold, as a user would; warm; and warm under the stopwatch, which slows the
/// host's part too much for that to be measured in the same match.
pub(super) fn measure(
    path: &Path,
    engine: &dyn Engine,
    host: &HostOptions,
    map: &MapOption,
) -> anyhow::Result<Sample> {
    let ((game_mod, modules), load) = timed(|| {
        let game_mod = Mod::open(path)?;
        let [game, cgame] = SIDES.map(|side| game_mod.module(side));
        Ok::<_, ModError>((game_mod, [game?.module, cgame?.module].map(Module::marking_edges)))
    })?;
    let setup = host.setup(Some(game_mod.root()), map)?;
    let (prepared, prepare) = timed(|| Prepared::new(engine, &modules, &setup))?;

    let (digest, cold) = timed(|| prepared.play(setup.clone()))?;
    let compile = prepare + prepared.0.iter().map(Program::compile_time).sum::<Duration>();
    let sample = Sample::own(Vec::new(), load, compile);

    let (_, warm) = timed(|| prepared.play(setup.clone()))?;
    let stopwatch = Arc::new(Stopwatch::new());
    ensure!(
        prepared.play(setup.with_stopwatch(stopwatch.clone()))? == digest,
        "the match did not repeat"
    );
    let [game, cgame] = SIDES.map(|side| stopwatch.module_time(side));

    let part = |name: &str, time, checksum| Part {
        name: name.to_owned(),
        ms: milliseconds(time),
        checksum,
    };
    let parts = vec![
        part("game", game, None),
        part("cgame", cgame, None),
        part("host", warm.saturating_sub(game + cgame), None),
        part("cold check", load + prepare + cold, Some(digest)),
    ];
    Ok(Sample { parts, ..sample })
}

/// An engine that hands out the same two programs again, with all that they have compiled.
struct Prepared([Program; 2]);

impl Prepared {
    fn new(
        engine: &dyn Engine,
        [game, cgame]: &[Module; 2],
        setup: &Setup,
    ) -> Result<Self, EngineError> {
        let game = engine.prepare_exact(game, &setup.intrinsics(Side::Game))?;
        Ok(Self([game, engine.prepare_exact(cgame, &setup.intrinsics(Side::Cgame))?]))
    }

    /// Returns the digest of what was observed.
    fn play(&self, setup: Setup) -> anyhow::Result<String> {
        let [game, cgame] = self.0.each_ref().map(|program| program.module().clone());
        let report =
            Check::with_setup(&Pair::new(game, cgame), self, setup)?.play(&Scenario::default())?;
        if let Some(stop) =
            report.findings.iter().find(|found| matches!(found.evidence, Evidence::Stop(_)))
        {
            bail!("the match ended early, as `qvm check` explains: {}", Plain(&stop.summary));
        }
        Ok(report.matches.into_iter().map(|played| played.digest).collect())
    }
}

impl Engine for Prepared {
    fn prepare(&self, module: &Module, _: &Intrinsics) -> Result<Program, EngineError> {
        let [game, cgame] = &self.0;
        Ok(if std::ptr::eq(game.module().image(), module.image()) { game } else { cgame }.clone())
    }
}
