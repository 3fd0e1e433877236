//! From a pair of modules to a report.

use qvmkit_syscalls::{Level, Setup, Side};
use qvmkit_vm::{Engine, Program};

use crate::play::{self, Modules};
use crate::report::{Report, Source};
use crate::shared_code::SharedCode;
use crate::{CheckError, Pair, Scenario, Settings, explain};

/// A pair of modules made ready to play any number of matches, from any number of threads.
#[derive(Clone)]
pub struct Check {
    game: Prepared,
    cgame: Prepared,
    setup: Setup,
}

#[derive(Clone)]
struct Prepared {
    program: Program,
    source: Source,
}

impl Check {
    /// Prepares a pair to play in the built-in arena, with no game data.
    pub fn new(pair: &Pair, engine: &dyn Engine) -> Result<Self, CheckError> {
        Self::with_settings(pair, engine, &Settings::default())
    }

    /// Prepares a pair to play with other data, cvars or limits, or on another map.
    pub fn with_settings(
        pair: &Pair,
        engine: &dyn Engine,
        settings: &Settings,
    ) -> Result<Self, CheckError> {
        Self::with_setup(pair, engine, settings.setup(pair.root())?)
    }

    /// Plays one match.
    pub fn play(&self, scenario: &Scenario) -> Result<Report, CheckError> {
        self.play_on(self.setup.level(), scenario)
    }
}

/// For the `qvm` command, which plays many matches and watches their traps.
#[doc(hidden)]
impl Check {
    pub fn with_setup(pair: &Pair, engine: &dyn Engine, setup: Setup) -> Result<Self, CheckError> {
        let [game, cgame] = [(Side::Game, &pair.game), (Side::Cgame, &pair.cgame)].map(
            |(side, (module, source))| {
                let program =
                    engine.prepare(module, &setup.intrinsics(side)).map_err(CheckError::new);
                program.map(|program| Prepared { program, source: source.clone() })
            },
        );
        let mut game = game?;
        game.source.notes.extend(setup.files().warnings());
        Ok(Self { game, cgame: cgame?, setup })
    }

    /// This check's game with the cgame of another, without compiling either again.
    #[must_use]
    pub fn with_cgame_of(&self, other: &Self) -> Self {
        Self { cgame: other.cgame.clone(), ..self.clone() }
    }

    /// Plays one match on another map.
    pub fn play_on(&self, level: &Level, scenario: &Scenario) -> Result<Report, CheckError> {
        let modules = Modules { game: &self.game.program, cgame: &self.cgame.program };
        let setup = self.setup.clone().with_level(level.clone());
        let shared = SharedCode::new(modules.game.module(), modules.cgame.module());
        let played = play::play(modules, &setup, &scenario.0, &shared)?;
        let sources = [self.game.source.clone(), self.cgame.source.clone()];
        Ok(explain::report(played, level, sources, &shared))
    }
}
