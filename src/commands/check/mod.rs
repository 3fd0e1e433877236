//! `qvm check`: do a game and a cgame agree?

mod pictures;
mod reports;
mod search;

use std::path::{Path, PathBuf};

use qvmkit_check::report::Checked;
use qvmkit_check::{Check, Maps, Pair, Scenario};
use qvmkit_vm::Engine;

pub(crate) use self::pictures::PictureOptions;
pub(crate) use self::reports::JUNIT_MARK;
use self::reports::ReportOptions;
use self::search::{Respite, SearchOptions};
use crate::options::{MapOption, PolicyOptions, RunOptions};
use crate::outcome::Outcome;
use crate::output;
use crate::terminal::progress_bar;
use crate::watch::Watch;

/// Play a match, and tell whether a mod's game and cgame agree
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm check mymod
  qvm check --game new/qagame.qvm --cgame old/cgame.qvm
  qvm check mymod --against mymod-1.0.pk3
  qvm check mymod --explore --save tests
  qvm check mymod --data baseoa --map all --json

Exit status: 0 if the modules agree, 1 if they disagree, 2 if the check could not tell.")]
pub(crate) struct Args {
    #[command(flatten)]
    modules: Modules,

    /// Print the default scenario, as a starting point for your own
    #[arg(long, exclusive = true)]
    print_scenario: bool,

    /// Check again whenever a module or the scenario changes
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    options: CheckOptions,
}

/// Where the two modules are.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Modules {
    /// A mod folder, a `vm` folder or a pk3 [default: the current folder]
    #[arg(conflicts_with_all = ["game", "cgame"])]
    path: Option<PathBuf>,

    /// The game module, in place of PATH
    #[arg(long, value_name = "FILE", requires = "cgame")]
    game: Option<PathBuf>,

    /// The cgame module, in place of PATH
    #[arg(long, value_name = "FILE", requires = "game")]
    cgame: Option<PathBuf>,

    /// The ui module that goes with those two.
    #[arg(skip)]
    ui: Option<PathBuf>,

    /// Folders in a source tree whose files belong beside the modules.
    #[arg(skip)]
    assets: Vec<PathBuf>,
}

/// How to check a pair, and how to report on it.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct CheckOptions {
    /// An older build: check all four pairings, and say what behaviour changed
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,

    /// A TOML file of cvars, commands and timed input, in place of the default match
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,

    /// A map in the game folders, a .bsp file, or `all`; may be repeated [default: the built-in
    /// arena]
    #[arg(long = "map", value_name = "NAME")]
    maps: Vec<String>,

    /// How long the player's commands take to reach the server [default: the scenario's, 100]
    #[arg(long, value_name = "MS")]
    lag: Option<u16>,

    #[command(flatten)]
    policy: PolicyOptions,

    #[command(flatten)]
    search: SearchOptions,

    #[command(flatten)]
    report: ReportOptions,

    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        if self.print_scenario {
            output::print(Scenario::DEFAULT_TOML.as_bytes())?;
            return Ok(Outcome::Pass);
        }
        let check = || self.options.afresh(|| self.options.run(&self.modules));
        if self.watch {
            self.options.watch(self.modules.watch()).repeat(|_| check())
        } else {
            check()
        }
    }
}

impl Modules {
    /// The modules of a mod folder, a `vm` folder or a pk3.
    pub(crate) fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), game: None, cgame: None, ui: None, assets: Vec::new() }
    }

    /// The loose modules of a mod folder, whatever its pk3s hold.
    pub(crate) fn loose_in(folder: &Path) -> Self {
        let [game, cgame] = ["vm/qagame.qvm", "vm/cgame.qvm"].map(|name| Some(folder.join(name)));
        let ui = Some(folder.join("vm/ui.qvm")).filter(|ui| ui.is_file());
        Self { game, cgame, ui, ..Self::at(folder) }
    }

    pub(crate) fn with_assets(self, folders: &[PathBuf]) -> Self {
        Self { assets: folders.to_vec(), ..self }
    }

    fn path(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("."))
    }

    pub(crate) fn watch(&self) -> Watch {
        match (&self.game, &self.cgame) {
            (Some(game), Some(cgame)) => Watch::default().file(game).file(cgame),
            _ => Watch::default().modules(self.path()),
        }
    }

    pub(crate) fn prepare(&self, engine: &dyn Engine, run: &RunOptions) -> anyhow::Result<Check> {
        let pair = match (&self.game, &self.cgame) {
            (Some(game), Some(cgame)) => Pair::open_files(game, cgame)?,
            _ => Pair::open(self.path())?,
        };
        let pair = self.ui.iter().try_fold(pair, |pair, ui| pair.with_ui_file(ui))?;
        let run = run.with_data(&self.assets);
        let setup = run.setup(pair.root().or(self.path.as_deref()), &MapOption::default())?;
        Ok(Check::with_setup(&pair, engine, setup)?)
    }
}

impl CheckOptions {
    /// See [`ReportOptions::afresh`].
    pub(crate) fn afresh<T>(&self, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        self.report.afresh(work)
    }

    /// Checks the modules and writes the reports.
    pub(crate) fn run(&self, modules: &Modules) -> anyhow::Result<Outcome> {
        let respite = Respite::default();
        let checked = self.run.with_engine(|engine| self.examine(modules, engine, &respite))?;
        self.report.write(&checked)?;
        self.search.save(&checked)?;
        Ok(checked.verdict().into())
    }

    /// Adds the files that these options name.
    pub(crate) fn watch(&self, watch: Watch) -> Watch {
        let watch = self.against.iter().fold(watch, |watch, old| watch.modules(old));
        self.scenario
            .iter()
            .chain(&self.policy.baseline)
            .fold(watch, |watch, path| watch.file(path))
    }

    fn examine(
        &self,
        modules: &Modules,
        engine: &dyn Engine,
        respite: &Respite,
    ) -> anyhow::Result<Checked> {
        let (scenario, policy) = (self.scenario()?, self.policy.policy()?);
        let prepare = |modules: &Modules| {
            let check = modules.prepare(engine, &self.run)?.with_policy(policy.clone());
            anyhow::Ok(self.report.pictures.apply(check))
        };
        let new = self.search.apply(prepare(modules)?, respite);
        let maps = with_progress_bar(Maps::new(&self.maps));
        Ok(match &self.against {
            Some(old) => new.play_against(&prepare(&Modules::at(old))?, &scenario, &maps)?.into(),
            None => new.play_maps(&scenario, &maps)?.into(),
        })
    }

    fn scenario(&self) -> anyhow::Result<Scenario> {
        let scenario = self.scenario.as_ref().map(Scenario::open).transpose()?.unwrap_or_default();
        Ok(self.lag.into_iter().try_fold(scenario, Scenario::with_lag)?)
    }
}

fn with_progress_bar(maps: Maps) -> Maps {
    let bar = progress_bar("{bar:32} {pos}/{len} matches, {eta} left");
    maps.with_progress(move |over, all| {
        if all > 1 {
            bar.set_length(all as u64);
            bar.set_position(over as u64);
        }
    })
}
