//! From a pair of modules to a report.

use std::iter::zip;
use std::sync::Arc;

use qvmkit_mods::Foreign;
use qvmkit_syscalls::{Level, Server, Setup, Side, blames_module};
use qvmkit_vm::{Engine, Interpreter, Module, Program};

use crate::contract::Contract;
use crate::driver::Plan;
use crate::error::Problem;
use crate::lines::{self, LinesRun};
use crate::menu::{Menus, Outcome};
use crate::referee::Referee;
use crate::regions::Regions;
use crate::report::{Build, Comparison, Report, Source};
use crate::session::{Session, Stop};
use crate::workarounds::Workarounds;
use crate::{CheckError, Maps, Pair, Policy, Scenario, Search, Settings, diagnosis, explore};

/// A search keeps its maps in memory.
const MOST_SEARCHED_MAPS: usize = 16;

/// A pair of modules made ready to play any number of matches, from any number of threads.
#[derive(Clone)]
pub struct Check {
    game: Prepared,
    cgame: Prepared,
    menus: Option<Menus>,
    pub(crate) setup: Setup,
    pub(crate) contract: Arc<Contract>,
    pub(crate) regions: Arc<Regions>,
    pub(crate) policy: Policy,
    search: Option<Search>,
    keeps_footage: bool,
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

    /// Has it go on to search for what a scenario does not reach.
    #[must_use]
    pub fn with_search(self, search: Search) -> Self {
        Self { search: Some(search), ..self }
    }

    /// Has it keep what happens in a match, so that the HTML report can show that.
    #[must_use]
    pub fn with_footage(self) -> Self {
        Self { keeps_footage: true, ..self }
    }

    /// Plays one match.
    pub fn play(&self, scenario: &Scenario) -> Result<Report, CheckError> {
        self.play_maps(scenario, &Maps::default())
    }

    /// Plays a match on each map, in parallel.
    pub fn play_maps(&self, scenario: &Scenario, maps: &Maps) -> Result<Report, CheckError> {
        let (menus, maps) = (self.draw_menus()?, &maps.or_of(scenario, &self.setup));
        let mut report = self.play_only(scenario, maps)?;
        self.look_further(None, scenario, maps, &mut report)?;
        Ok(self.with_menus(report, menus))
    }

    /// The same, with no other match than the scenario's and without the menus. That is a test.
    #[doc(hidden)]
    pub fn play_only(&self, scenario: &Scenario, maps: &Maps) -> Result<Report, CheckError> {
        let [mut report] = maps.or_of(scenario, &self.setup).play([self], scenario)?;
        self.count_code(&mut report);
        Ok(report)
    }

    /// Which lines of the modules' sources the matches of these reports have run.
    #[doc(hidden)]
    pub fn lines_run<'a>(&self, reports: impl IntoIterator<Item = &'a Report>) -> LinesRun {
        let runs = Vec::from_iter(reports.into_iter().map(|report| &report.experience.taken));
        lines::run(self.modules(), &runs)
    }

    /// Plays all four pairings of these modules and those of an `old` build, on each map. A
    /// [search](Self::with_search) is of these modules, and prefers what has changed.
    pub fn play_against(
        &self,
        old: &Self,
        scenario: &Scenario,
        maps: &Maps,
    ) -> Result<Comparison, CheckError> {
        let of = |build| if build == Build::New { self } else { old };
        let pairings = Comparison::PAIRINGS.map(|(game, cgame)| {
            let (game, cgame) = (of(game), of(cgame).cgame.clone());
            let (policy, keeps_footage) = (self.policy.clone(), self.keeps_footage);
            Self { policy, keeps_footage, ..Self::of(game.game.clone(), cgame, game.setup.clone()) }
        });
        let maps = &maps.or_of(scenario, &self.setup);
        let (new_menus, old_menus) = (self.draw_menus()?, old.draw_menus()?);
        let mut reports = maps.play(pairings.each_ref(), scenario)?;
        self.look_further(Some(old), scenario, maps, &mut reports[0])?;
        zip(&pairings, &mut reports).skip(1).for_each(|(check, report)| check.count_code(report));
        let [both_new, new_game, old_game, both_old] = reports;
        // A broken menu says nothing of who can join whom, so it counts against its own build alone.
        let (both_new, both_old) =
            (self.with_menus(both_new, new_menus), self.with_menus(both_old, old_menus));
        Ok(Comparison::new([both_new, new_game, old_game, both_old]))
    }

    /// For the `qvm` command, which watches a match's traps.
    #[doc(hidden)]
    pub fn with_setup(pair: &Pair, engine: &dyn Engine, setup: Setup) -> Result<Self, CheckError> {
        let prepare = |side, (module, source): &(Module, Source)| {
            let module = &module.clone().marking_edges();
            // Otherwise an unset local would hold whatever the JIT had compiled by then.
            let program = engine.prepare_exact(module, &setup.intrinsics(side));
            program
                .map(|program| Prepared { program, source: source.clone() })
                .map_err(CheckError::new)
        };
        let (mut game, cgame) =
            (prepare(Side::Game, &pair.game)?, prepare(Side::Cgame, &pair.cgame)?);
        game.source.notes.extend(setup.files().warnings());
        Ok(Self { menus: pair.menus.clone(), ..Self::of(game, cgame, setup) })
    }

    fn of(game: Prepared, cgame: Prepared, setup: Setup) -> Self {
        let modules = [&game, &cgame].map(|side| side.program.module());
        let contract = Arc::new(Contract::new(modules[0], modules[1]));
        let regions = Regions::new(modules, &contract).into();
        let (menus, policy, search, keeps_footage) = Default::default();
        Self { game, cgame, menus, setup, contract, regions, policy, search, keeps_footage }
    }

    /// The game and cgame.
    pub(crate) fn modules(&self) -> [&Module; 2] {
        [&self.game, &self.cgame].map(|side| side.program.module())
    }

    /// One that has not been booted.
    pub(crate) fn server(&self, setup: &Setup) -> Server {
        Server::new(&self.game.program, setup)
    }

    /// See [`Session::begin`].
    pub(crate) fn begin(&self, plan: Plan) -> Session {
        Session::begin(&self.game.program, &self.cgame.program, plan)
    }

    /// See [`Session::play`].
    pub(crate) fn play_plan(&self, plan: Plan, referee: Referee) -> Session {
        Session::play([&self.game.program, &self.cgame.program], plan, referee, self.keeps_footage)
    }

    /// Adds what other matches than the scenario's show.
    fn look_further(
        &self,
        old: Option<&Self>,
        scenario: &Scenario,
        maps: &Maps,
        report: &mut Report,
    ) -> Result<(), CheckError> {
        explore::glance(&self.unnoted()?, scenario, maps.levels(&self.setup, 1)?, report);
        if let Some(search) = &self.search {
            search.run(self, old, scenario, maps.levels(&self.setup, MOST_SEARCHED_MAPS)?, report);
        }
        self.count_code(report);
        Ok(())
    }

    /// For matches that the user has not asked for, which must not show in a profile or in warnings.
    fn unnoted(&self) -> Result<Self, CheckError> {
        let mut check = self.clone();
        for (side, Prepared { program, .. }) in
            [(Side::Game, &mut check.game), (Side::Cgame, &mut check.cgame)]
        {
            if program.takes_notes() {
                let plain = Interpreter.prepare(program.module(), &self.setup.intrinsics(side));
                *program = plain.map_err(CheckError::new)?;
            }
        }
        Ok(check)
    }

    fn count_code(&self, report: &mut Report) {
        report.coverage.code = self.regions.coverage(&report.experience.taken);
    }

    /// Plays the scenario, and again for as long as the way in which it failed suggests a workaround.
    pub(crate) fn play_on(&self, level: &Level, scenario: &Scenario) -> Result<Report, CheckError> {
        let referee = Referee::new(scenario, self.modules(), level).map_err(CheckError::new)?;
        let policy = self.policy.denying(&scenario.script.deny);
        let setup = self.setup.clone().with_level(level.clone());
        let mut workarounds = Workarounds::default();
        loop {
            let plan = Plan::new(&scenario.script, &setup, &workarounds)?;
            let played = self.play_plan(plan, referee.clone());
            if let Some(problem) = played.stops().iter().find_map(|stop| self.obstacle(stop)) {
                return Err(CheckError::new(problem));
            }
            let Some(more) = workarounds.extended(&played, &setup, &self.contract) else {
                let sources = [self.game.source.clone(), self.cgame.source.clone()];
                let suspects = explore::suspects(self, &played.game);
                let mut report =
                    diagnosis::report(played, &workarounds, sources, &self.contract, &policy);
                report.experience.suspects = suspects;
                return Ok(report);
            };
            workarounds = more;
        }
    }

    /// Why no verdict can be given, if a stop is not the mod's fault.
    fn obstacle(&self, stop: &Stop) -> Option<Problem> {
        if !blames_module(&stop.fault) {
            return Some(Problem::Host(stop.fault.clone()));
        }
        let Prepared { program, source } =
            if stop.side == Side::Game { &self.game } else { &self.cgame };
        let cause = Foreign::behind(&stop.fault, program.module())?;
        Some(Problem::Foreign { origin: source.origin.clone(), cause })
    }

    /// This comes before the matches, as it may show that the mod is for another engine.
    fn draw_menus(&self) -> Result<Outcome, CheckError> {
        let draw = |menus: &Menus| menus.draw(&self.game.program, &self.setup);
        self.menus.as_ref().map_or(Ok(Outcome::Sound), draw)
    }

    fn with_menus(&self, mut report: Report, menus: Outcome) -> Report {
        match menus {
            Outcome::Sound => {}
            Outcome::Untested(note) => report.coverage.note(note),
            Outcome::Stopped(seen) => {
                report.add_unmatched(self.policy.judge(vec![*seen]));
            }
        }
        report
    }
}
