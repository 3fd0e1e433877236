//! `qvm demo`: the whole toolkit at work on the example mod.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstyle::Style;
use anyhow::{Context, Result, bail};
use qvmkit_check::{Check, Pair, Scenario, Verdict};
use qvmkit_compiler::{Compiler, Linked, MemoryFiles, Options, Project};
use qvmkit_text::Slashed;
use qvmkit_vm::Engine;

use super::compile::module_files;
use crate::options::{MapOption, RunOptions};
use crate::outcome::Outcome;
use crate::output;

macro_rules! embed {
    ($($path:literal)*) => {
        &[$(($path, include_str!(concat!("../../testdata/rockets/", $path)))),*]
    };
}

const SOURCES: &[(&str, &str)] = embed![
    "README.md" "qvm.toml"
    "cgame/cgame.h" "cgame/draw.c" "cgame/main.c" "cgame/predict.c" "cgame/snapshot.c"
    "cgame/traps.asm"
    "game/game.h" "game/level.c" "game/main.c" "game/missile.c" "game/player.c" "game/traps.asm"
    "shared/engine.h" "shared/movement.c" "shared/movement.h" "shared/text.c" "shared/text.h"
    "shared/vector.c" "shared/vector.h"
    "tests/jump.toml" "tests/no-cheats.toml" "tests/rocket-accelerates.toml" "tests/rocket-hurts.toml"
];

const HEADING: Style = Style::new().bold().underline();

/// Build a mod with accelerating rockets, check it, then catch a stale cgame
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm demo
  qvm demo rockets

Exit status: 0 if the fresh pair agrees and the stale one does not, 1 if not, 2 if DIR could not \
be written.")]
pub(crate) struct Args {
    /// Leave the mod in this folder, to play with
    dir: Option<PathBuf>,

    #[command(flatten)]
    run: RunOptions,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let compiler = Compiler::new();
        let game = build(&compiler, "qagame", "")?;
        let cgame = build(&compiler, "cgame", "")?;
        let stale_cgame = build(&compiler, "cgame", "#define WITHOUT_TR_ACCEL\n")?;
        if let Some(dir) = &self.dir {
            leave_in(dir, [("vm/qagame.qvm", &game), ("vm/cgame.qvm", &cgame)])?;
        }

        let mut out = output::styled_stdout();
        writeln!(
            out,
            "The example mod adds a trajectory type, TR_ACCEL, for rockets that speed up."
        )?;
        writeln!(out, "\n{HEADING}1. Both modules are rebuilt{HEADING:#}\n")?;
        let fresh = self.check(&game, &cgame, &mut out)?;
        writeln!(out, "\n{HEADING}2. The game is rebuilt, but cgame is forgotten{HEADING:#}\n")?;
        let stale = self.check(&game, &stale_cgame, &mut out)?;

        if (fresh, stale) != (Verdict::Agree, Verdict::Disagree) {
            writeln!(out, "\nThe demo failed: only the first pair should have agreed.")?;
            return Ok(Outcome::Fail);
        }
        writeln!(out, "\nAs expected, the fresh pair agrees and the stale cgame is caught.")?;
        match self.dir.as_deref().map(Path::slashed) {
            Some(dir) => writeln!(out, "The mod is in {dir}. Try `qvm build {dir} --check`.")?,
            None => writeln!(out, "To get the sources, run `qvm demo DIR`.")?,
        }
        Ok(Outcome::Pass)
    }

    fn check(&self, game: &Linked, cgame: &Linked, out: &mut impl Write) -> Result<Verdict> {
        let pair = Pair::new(game.load()?, cgame.load()?);
        let setup = self.run.setup(None, &MapOption::default())?;
        let play = |engine: &dyn Engine| {
            Ok(Check::with_setup(&pair, engine, setup)?.play(&Scenario::default())?)
        };
        let checked = self.run.with_engine(play)?.into();
        out.write_all(qvmkit_printer::text(&checked).as_bytes())?;
        Ok(checked.verdict())
    }
}

/// With some `more` at the end of the shared header, as an older version of the source had.
fn build(compiler: &Compiler, module: &str, more: &str) -> Result<Linked> {
    let more = |name| if name == "shared/movement.h" { more } else { "" };
    let sources = SOURCES.iter().map(|&(name, text)| (name, [text, more(name)].concat()));
    let files = MemoryFiles::from_iter(sources);
    let project = Project::find(&files, &Options::new())?;
    let target = project.target(module).context("the example mod lacks a module")?;
    Ok(compiler.build(&files, target)?)
}

/// Writes the sources and the modules, unless that would replace someone's work.
fn leave_in(dir: &Path, modules: [(&str, &Linked); 2]) -> Result<()> {
    let sources = SOURCES.iter().map(|(name, text)| (dir.join(name), text.as_bytes().to_vec()));
    let built =
        modules.into_iter().flat_map(|(name, linked)| module_files(&dir.join(name), linked));
    let files: Vec<_> = sources.chain(built).collect();
    for (path, contents) in &files {
        match fs::read(path) {
            Ok(existing) if existing == *contents => {}
            Ok(_) => {
                bail!("{} exists and is not the demo's; choose another folder", path.slashed())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error).context(format!("cannot write {}", path.slashed())),
        }
    }
    output::write_all(&files)
}
