//! `qvm bench`: times the engines against each other.
//!
//! Every run is a process of its own, so that it starts cold and has its own peak of memory. The
//! contenders take turns, so that a busy moment on the machine does not fall on one of them.

mod kernels;
mod matches;
mod results;
mod sample;
mod table;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use qvmkit_conformance::peer::{Mode, Peer};
use qvmkit_mods::Mod;

use self::kernels::Kernels;
use self::results::{Contender, Results, Workload};
use self::sample::Sample;
use crate::options::{EngineChoice, HostOptions, MapOption};
use crate::outcome::Outcome;
use crate::output;

/// Time the interpreter against the JIT, and both against other engines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm bench
  qvm bench --engine jit --peer /usr/lib/ioquake3/ioq3ded
  qvm bench mymod --json

Exit status: 0 if all engines computed the same results, 1 if not, 2 if a run could not be made.")]
pub(crate) struct Args {
    /// A mod to play a match with, or another build of the kernels [default: the bundled kernels]
    path: Option<PathBuf>,

    /// Time only this engine, and peers only in the same mode; may be repeated [default: all]
    #[arg(long = "engine", value_enum, value_name = "ENGINE")]
    engines: Vec<EngineChoice>,

    /// An ioquake3 or Quake3e server to run the kernels too; may be repeated
    #[arg(long = "peer", value_name = "PATH")]
    peers: Vec<PathBuf>,

    /// How often each engine runs
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,

    /// How many passes each kernel makes in a run
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    scale: u16,

    /// Run only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,

    /// Put the kernels in a module of a real mod's size, so that their times include compiling them
    #[arg(long)]
    large: bool,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    /// Make one run and print its sample; the command starts itself with this
    #[arg(long, value_enum, hide = true)]
    sample: Option<EngineChoice>,

    #[command(flatten)]
    host: HostOptions,

    #[command(flatten)]
    map: MapOption,
}

/// What makes one run.
enum Runner<'a> {
    Own(EngineChoice),
    Peer(&'a Peer, Mode),
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        if let Some(engine) = self.sample {
            serde_json::to_writer(
                output::stdout(),
                &self.measure(engine).map_err(|error| format!("{error:#}")),
            )?;
            return Ok(Outcome::Pass);
        }
        let is_for_kernels = !self.peers.is_empty() || self.kernel.is_some() || self.large;
        ensure!(
            !(is_for_kernels && self.workload() == Workload::Match),
            "--peer, --kernel and --large are for the kernels, not for a mod"
        );
        let peers =
            self.peers.iter().map(|path| Peer::open(path)).collect::<Result<Vec<_>, _>>()?;
        let results = Results::new(self.workload(), self.race(&self.runners(&peers))?)?;

        match self.json {
            true => output::print_json(&results)?,
            false => output::print(&table::render(&results)?)?,
        }
        Ok(if results.mismatches.is_empty() { Outcome::Pass } else { Outcome::Fail })
    }

    fn workload(&self) -> Workload {
        if self.path.as_deref().is_some_and(Mod::is_at) {
            Workload::Match
        } else {
            Workload::Kernels
        }
    }

    fn kernels(&self) -> anyhow::Result<Kernels> {
        Kernels::open(self.path.as_deref(), self.scale, self.kernel.as_deref())
    }

    fn runners<'a>(&self, peers: &'a [Peer]) -> Vec<Runner<'a>> {
        let engines = EngineChoice::all_or(&self.engines);
        let modes = Mode::ALL
            .into_iter()
            .filter(|&mode| engines.iter().any(|&engine| mode_of(engine) == mode));
        let peers =
            peers.iter().flat_map(|peer| modes.clone().map(move |mode| Runner::Peer(peer, mode)));
        engines.iter().copied().map(Runner::Own).chain(peers).collect()
    }

    fn race(&self, runners: &[Runner<'_>]) -> anyhow::Result<Vec<Contender>> {
        let mut contenders: Vec<Contender> = runners.iter().map(Runner::contender).collect();
        let progress = ProgressBar::new(u64::from(self.runs) * runners.len() as u64);
        for _ in 0..self.runs {
            for (runner, contender) in runners.iter().zip(&mut contenders) {
                contender.samples.push(match *runner {
                    Runner::Own(engine) => measure_in_child(engine)?,
                    Runner::Peer(peer, mode) => self.kernels()?.run_on_peer(peer, mode)?,
                });
                progress.inc(1);
            }
        }
        progress.finish_and_clear();
        Ok(contenders)
    }

    fn measure(&self, engine: EngineChoice) -> anyhow::Result<Sample> {
        let engine = engine.engine();
        match self.path.as_deref().filter(|path| Mod::is_at(path)) {
            Some(path) => matches::measure(path, &*engine, &self.host, &self.map),
            None => {
                self.kernels()?.measure(&*engine, self.large, self.host.setup(None, &self.map)?)
            }
        }
    }
}

impl Runner<'_> {
    fn contender(&self) -> Contender {
        match *self {
            Self::Own(engine) => Contender::new(engine.to_string(), mode_of(engine), None),
            Self::Peer(peer, mode) => Contender::new(
                format!("{} {mode}", peer.name()),
                mode,
                Some(peer.banner().to_owned()),
            ),
        }
    }
}

fn mode_of(engine: EngineChoice) -> Mode {
    if engine == EngineChoice::Interp { Mode::Interpreter } else { Mode::Jit }
}

fn measure_in_child(engine: EngineChoice) -> anyhow::Result<Sample> {
    let mut args: Vec<_> = std::env::args_os().skip(1).collect();
    let command = args.iter().position(|word| word == "bench").unwrap_or(0);
    args.insert(command + 1, format!("--sample={engine}").into());
    let child = Command::new(std::env::current_exe()?).args(args).stderr(Stdio::inherit()).output();
    let child = child.context("cannot start a run")?;
    let sample: Result<Sample, String> = serde_json::from_slice(&child.stdout)
        .with_context(|| format!("the run on {engine} gave no result ({})", child.status))?;
    sample.map_err(anyhow::Error::msg)
}
