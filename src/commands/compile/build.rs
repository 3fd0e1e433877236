//! `qvm build`: all of a mod's modules in one go.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Arg;
use qvmkit_compiler::Compiler;
use qvmkit_mods::Mod;

use super::{Built, Tree, pk3};
use crate::commands::check::{CheckOptions, Modules};
use crate::inputs::Inputs;
use crate::outcome::Outcome;
use crate::watch::Watch;
use crate::{modules, output, terminal};

/// Build all of a mod's modules from its source tree
#[derive(clap::Args)]
#[command(mut_args(needing_check))]
#[command(after_help = "\
Examples:
  qvm build mymod
  qvm build mymod --pk3 --check
  qvm build mymod --check --watch
  qvm build ioq3 -D MISSIONPACK --out missionpack

A tree with code/game and code/cgame needs no configuration; any other has a qvm.toml.

Exit status: 0 if all was built, 1 if the code has errors or --check finds a disagreement, 2 if a \
file could not be read or written.")]
pub(crate) struct Args {
    #[command(flatten)]
    tree: Tree,

    /// Also put the modules into a pk3, which keeps its other files [default: z-NAME.pk3 beside vm/]
    #[arg(long, value_name = "FILE", require_equals = true)]
    pk3: Option<Option<PathBuf>>,

    /// Go on to check that the game and the cgame agree
    #[arg(long)]
    check: bool,

    /// Do it all again whenever a source file is saved
    #[arg(long)]
    watch: bool,

    #[command(flatten, next_help_heading = "With --check")]
    check_options: CheckOptions,
}

/// Without `--check`, one of its flags would do nothing, and a CI job would pass unchecked.
fn needing_check(flag: Arg) -> Arg {
    // Every flag of the build's own is under the usual heading.
    if flag.get_help_heading().is_some() { flag.requires("check") } else { flag }
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let compiler = Compiler::new();
        let round =
            |inputs: &Inputs| self.check_options.afresh(|| self.build_and_check(&compiler, inputs));
        if !self.watch {
            return round(&Inputs::default());
        }
        self.check_options.watch(Watch::default().sources(&self.tree.dir)).repeat(round)
    }

    fn build_and_check(&self, compiler: &Compiler, inputs: &Inputs) -> Result<Outcome> {
        let Built { out, files } = match self.tree.build(compiler, inputs)? {
            Ok(built) => built,
            Err(outcome) => return Ok(outcome),
        };
        match self.pk3_path(&out)? {
            None if self.check => return self.check_options.run(&Modules::at(out)),
            None => {}
            Some(path) => {
                // The old pk3 is about to be replaced, so the report need not say that it differs.
                let check = self.check.then(|| self.check_options.run(&Modules::loose_in(&out)));
                if let Some(outcome @ (Outcome::Fail | Outcome::Inconclusive)) =
                    check.transpose()?
                {
                    terminal::note(format_args!("{} was not written", path.display()));
                    return Ok(outcome);
                }
                output::write(&path, &pk3::updated(&path, &files)?)?;
                terminal::say(format_args!("packed {}", path.display()));
            }
        }
        warn_of_hiding(&out);
        Ok(Outcome::Pass)
    }

    /// Engines prefer the pk3 whose name sorts last.
    fn pk3_path(&self, out: &Path) -> Result<Option<PathBuf>> {
        let Some(None) = self.pk3 else { return Ok(self.pk3.clone().flatten()) };
        let top = self.tree.dir.canonicalize()?;
        Ok(Some(out.join(format!("z-{}.pk3", top.file_name().unwrap_or("mod".as_ref()).display()))))
    }
}

/// Engines may prefer an old pk3 to what was just built.
fn warn_of_hiding(out: &Path) {
    let Ok(built) = Mod::open(out) else { return };
    let found = modules::KINDS.map(|kind| built.find(kind));
    found.iter().flatten().flatten().for_each(modules::warn);
}
