//! `qvm replay`: describes a demo, and plays it through a mod's cgame.

mod demo;
mod difference;
mod screening;

use std::path::{Path, PathBuf};

use anyhow::Result;
use qvmkit_syscalls::Side;
use qvmkit_vm::Engine;
use serde::Serialize;

use self::demo::{Demo, Description};
use self::difference::Difference;
use self::screening::{Screening, Showing};
use crate::options::{MapOption, RunOptions};
use crate::outcome::Outcome;
use crate::terminal::Plain;
use crate::{modules, output};

/// Play a demo through a mod's cgame, or only describe it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm replay duel.dm_68
  qvm replay duel.dm_68 mymod --data baseoa --strict
  qvm replay demos/demo088-test1.dm_71 mymod --data baseoa --against mymod-1.0.pk3

Exit status: 0 if cgame played the demo, 1 if it stopped, 2 if the demo could not be read.")]
pub(crate) struct Args {
    /// A demo of protocol 66 to 71: a file, or its name in the game folders
    demo: PathBuf,

    /// A mod folder, a pk3 or a cgame.qvm
    #[arg(value_name = "MOD")]
    game_mod: Option<PathBuf>,

    /// An older build: say where the two cgames first draw differently
    #[arg(long, value_name = "OLD", requires = "game_mod")]
    against: Option<PathBuf>,

    /// Frames for each second of the demo; as in an engine, each lasts whole milliseconds
    #[arg(long, value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=1000))]
    fps: i32,

    /// Pass on what cgame prints, to standard error
    #[arg(long, requires = "game_mod")]
    console: bool,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    run: RunOptions,
}

#[derive(Serialize)]
struct Replayed {
    version: u32,
    #[serde(flatten)]
    demo: Description,
    cgame: Option<Showing>,
    old_cgame: Option<Showing>,
    difference: Option<Difference>,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let replayed = self.run.with_engine(|engine| self.replay(engine))?;
        match self.json {
            true => output::print_json(&replayed)?,
            false => output::print(replayed.to_string().as_bytes())?,
        }
        let has_stopped = replayed.cgame.is_some_and(|cgame| cgame.stop.is_some());
        Ok(if has_stopped { Outcome::Fail } else { Outcome::Pass })
    }

    fn replay(&self, engine: &dyn Engine) -> Result<Replayed> {
        let load = |path: &Path| {
            let (cgame, root) = modules::open_side(path, Side::Cgame)?;
            anyhow::Ok((cgame, self.run.setup(root.as_deref(), &MapOption::default())?))
        };
        let new = self.game_mod.as_deref().map(load).transpose()?;
        let demo = match &new {
            Some((_, setup)) => Demo::open(&self.demo, setup.files())?,
            None => Demo::open(&self.demo, self.run.setup(None, &MapOption::default())?.files())?,
        };
        // A corrupt demo is told from a faulty cgame before anything is played.
        let description = demo.describe()?;
        let start = |(cgame, setup)| Screening::new(&demo, cgame, setup, engine, 1000 / self.fps);
        let mut new = new.map(start).transpose()?;
        let mut old = self.against.as_deref().map(|path| start(load(path)?)).transpose()?;

        let mut difference = None;
        if let Some(new) = &mut new {
            new.shows_console = self.console;
            while new.advance()? {
                if let Some(old) = &mut old
                    && old.advance()?
                    && difference.is_none()
                {
                    difference = Difference::between(&new.playback, &old.playback);
                }
            }
        }
        let [cgame, old_cgame] = [new, old].map(|side| side.map(|side| side.showing));
        Ok(Replayed { version: 1, demo: description, cgame, old_cgame, difference })
    }
}

impl std::fmt::Display for Replayed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(cgame) = &self.cgame {
            write!(f, "{cgame}")?;
            match (&self.difference, &self.old_cgame) {
                (Some(difference), _) => write!(f, "{difference}")?,
                (None, Some(old @ Showing { stop: Some(_), .. })) => {
                    write!(f, "the same as the old cgame, until that {old}")?;
                }
                (None, Some(_)) => writeln!(f, "the same as the old cgame in every frame")?,
                (None, None) => {}
            }
            writeln!(f, "\ncgame      {}", Plain(&cgame.origin))?;
        }
        write!(f, "{}", self.demo)
    }
}

/// A game time, in seconds.
fn moment(ms: i32) -> String {
    format!("{:.2} s", f64::from(ms) / 1000.0)
}
