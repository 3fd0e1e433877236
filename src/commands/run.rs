//! `qvm run`: boots a game module.

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;
use qvmkit_syscalls::files::Origin;
use qvmkit_syscalls::{Clock, Ending, Server, Side, blames_module};
use qvmkit_vm::{Engine, Fault, FaultKind};

use crate::options::{MapOption, RunOptions};
use crate::outcome::Outcome;
use crate::{modules, output, terminal};

/// Boot a game module as a server would, and pass on what it prints
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm run vm/qagame.qvm
  qvm run mymod --data baseoa --map oa_dm1 --frames 200 --trace link

Exit status: 0 if the module ran, 1 if it stopped, faulted or hung, 2 if it could not be run.")]
pub(crate) struct Args {
    /// A .qvm file, or a mod folder or pk3 that holds a game module
    module: PathBuf,

    /// How many server frames to run after booting
    #[arg(long, value_name = "N", default_value_t = 0)]
    frames: u32,

    #[command(flatten)]
    options: RunOptions,

    #[command(flatten)]
    map: MapOption,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        self.options.with_engine(|engine| self.run_on(engine))
    }

    fn run_on(&self, engine: &dyn Engine) -> anyhow::Result<Outcome> {
        let (game, root) = modules::open_side(&self.module, Side::Game)?;
        let setup = self.options.setup(root.as_deref(), &self.map)?;
        setup.files().warnings().for_each(terminal::warning);
        let setup = setup.with_clock(Clock::Wall).with_output(output::stdout());
        let program = engine.prepare(&game.module, &setup.intrinsics(Side::Game))?;

        let mut server = Server::new(&program, &setup);
        let result = play(&mut server, self.frames);
        output::stdout().flush()?;
        if let Some(Ending::MapChange(map)) = server.ending() {
            terminal::note(format_args!(
                "the run ends here, as the game asked for the map {map:?}"
            ));
        }
        result.map_or_else(|fault| report(&game.origin, fault), |()| Ok(Outcome::Pass))
    }
}

fn play(server: &mut Server, frames: u32) -> Result<(), Fault> {
    server.boot()?;
    for _ in 0..frames {
        if !server.is_running() {
            break;
        }
        server.frame()?;
    }
    server.shutdown()
}

fn report(origin: &Origin, fault: Fault) -> anyhow::Result<Outcome> {
    if !blames_module(&fault) {
        let backtrace = fault.backtrace().to_string();
        bail!("{:#}\n{backtrace}", anyhow::Error::from(fault));
    }
    terminal::error(format_args!("{origin} stopped: {fault}\n{}", fault.backtrace()));
    if matches!(fault.kind(), FaultKind::TimedOut(_)) {
        terminal::say("If it is only slow, allow it more with --time-limit SECONDS.");
    }
    Ok(Outcome::Fail)
}
