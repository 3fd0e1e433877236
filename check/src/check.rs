//! From a pair of modules to a report.

use std::sync::Arc;

use qvmkit_syscalls::{Level, Setup, Side, blames_module};
use qvmkit_vm::{Engine, Program};

use crate::contract::Contract;
use crate::driver::Plan;
use crate::error::Problem;
use crate::report::{Build, Comparison, Report, Source};
use crate::session::Session;
use crate::workarounds::Workarounds;
use crate::{CheckError, Maps, Pair, Policy, Scenario, Settings, diagnosis};

/// A pair of modules made ready to play any number of matches, from any number of threads.
#[derive(Clone)]
pub struct Check {
    game: Prepared,
    cgame: Prepared,
    pub(crate) setup: Setup,
    contract: Arc<Contract>,
    policy: Policy,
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

    /// Chooses which findings fail it.
    #[must_use]
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Plays one match.
    pub fn play(&self, scenario: &Scenario) -> Result<Report, CheckError> {
        self.play_on(self.setup.level(), scenario)
    }

    /// Plays a match on each map, in parallel.
    pub fn play_maps(&self, scenario: &Scenario, maps: &Maps) -> Result<Report, CheckError> {
        maps.play([self], scenario).map(|[report]| report)
    }

    /// Plays all four pairings of these modules and those of an `old` build, on each map.
    pub fn play_against(
        &self,
        old: &Self,
        scenario: &Scenario,
        maps: &Maps,
    ) -> Result<Comparison, CheckError> {
        let of = |build| if build == Build::New { self } else { old };
        let pairings = Comparison::PAIRINGS.map(|(game, cgame)| {
            let (game, cgame) = (of(game), of(cgame).cgame.clone());
            Self::of(game.game.clone(), cgame, game.setup.clone()).with_policy(self.policy.clone())
        });
        maps.play(pairings.each_ref(), scenario).map(Comparison::new)
    }

    /// For the `qvm` command, which watches a match's traps.
    #[doc(hidden)]
    pub fn with_setup(pair: &Pair, engine: &dyn Engine, setup: Setup) -> Result<Self, CheckError> {
        let prepare = |side, (module, source): &(_, Source)| {
            // Otherwise an unset local would hold whatever the JIT had compiled by then.
            let program = engine.prepare_exact(module, &setup.intrinsics(side));
            program
                .map(|program| Prepared { program, source: source.clone() })
                .map_err(CheckError::new)
        };
        let (mut game, cgame) =
            (prepare(Side::Game, &pair.game)?, prepare(Side::Cgame, &pair.cgame)?);
        game.source.notes.extend(setup.files().warnings());
        Ok(Self::of(game, cgame, setup))
    }

    fn of(game: Prepared, cgame: Prepared, setup: Setup) -> Self {
        let contract = Contract::new(game.program.module(), cgame.program.module()).into();
        Self { game, cgame, setup, contract, policy: Policy::default() }
    }

    /// Plays the scenario, and again for as long as the way in which it failed suggests a workaround.
    pub(crate) fn play_on(&self, level: &Level, scenario: &Scenario) -> Result<Report, CheckError> {
        let (game, cgame) = (&self.game.program, &self.cgame.program);
        let setup = self.setup.clone().with_level(level.clone());
        let mut workarounds = Workarounds::default();
        loop {
            let played = Session::play(game, cgame, Plan::new(&scenario.0, &setup, &workarounds)?);
            if let Some(stop) = played.stops().iter().find(|stop| !blames_module(&stop.fault)) {
                return Err(CheckError::new(Problem::Host(stop.fault.clone())));
            }
            let Some(more) = workarounds.extended(&played, &setup, &self.contract) else {
                let sources = [self.game.source.clone(), self.cgame.source.clone()];
                return Ok(diagnosis::report(
                    played,
                    &workarounds,
                    sources,
                    &self.contract,
                    &self.policy,
                ));
            };
            workarounds = more;
        }
    }
}
