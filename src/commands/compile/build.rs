//! `qvm build`: all of a mod's modules in one go.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Arg;
use qvmkit_compiler::Compiler;
use qvmkit_mods::Mod;
use qvmkit_text::Slashed;

use super::{Built, Tree, assets, database, pk3};
use crate::commands::check::{CheckOptions, Modules};
use crate::inputs::Inputs;
use crate::outcome::Outcome;
use crate::watch::Watch;
use crate::{modules, terminal};

/// Build all of a mod's modules from its source tree
#[derive(clap::Args)]
#[command(mut_args(needing_check))]
#[command(after_help = "\
Examples:
  qvm build mymod
  qvm build mymod --pk3 --check
  qvm build mymod --check --watch
  qvm build ioq3 --variant missionpack --out missionpack

The macros and files are read from the tree's Makefile, CMake files or scripts, or from a qvm.toml.

Exit status: 0 if all was built, 1 if the code has errors or --check finds a disagreement, 2 if a \
file could not be read or written.")]
pub(crate) struct Args {
    #[command(flatten)]
    tree: Tree,

    /// Also put the modules and assets into a pk3, which keeps its other files [default: z-NAME.pk3 beside vm/]
    #[arg(long, value_name = "FILE", require_equals = true)]
    pk3: Option<Option<PathBuf>>,

    /// Leave the .map and .debug files out of the pk3
    #[arg(long, requires = "pk3")]
    no_symbols: bool,

    /// Also write compile_commands.json at the top of the tree, for clangd and other editors' tools
    #[arg(long)]
    compile_commands: bool,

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
        self.check_options.watch(Watch::default().sources(&self.tree.source.dir)).repeat(round)
    }

    fn build_and_check(&self, compiler: &Compiler, inputs: &Inputs) -> Result<Outcome> {
        let built = match self.tree.build(compiler, inputs)? {
            Ok(built) => built,
            Err(outcome) => return Ok(outcome),
        };
        if self.compile_commands {
            database::write(&self.tree.source.dir, &built)?;
        }
        match self.pk3_path(&built.out)? {
            None if self.check => {
                return self.check_options.run(&Modules::at(built.out).with_assets(&built.assets));
            }
            None => warn_of_hiding(&built.out),
            Some(path) => return self.pack(built, &path),
        }
        Ok(Outcome::Pass)
    }

    fn pack(&self, built: Built, path: &Path) -> Result<Outcome> {
        let mut files = assets::read(&built.assets)?;
        // The old pk3 is about to be replaced, so the report need not say that it differs.
        let modules = Modules::loose_in(&built.out).with_assets(&built.assets);
        let check = self.check.then(|| self.check_options.run(&modules));
        if let Some(outcome @ (Outcome::Fail | Outcome::Inconclusive)) = check.transpose()? {
            terminal::note(format_args!("{} was not written", path.slashed()));
            return Ok(outcome);
        }
        let is_wanted = |name: &Path| !self.no_symbols || name.extension() == Some("qvm".as_ref());
        let (wanted, unwanted): (Vec<_>, Vec<_>) =
            built.files.into_iter().partition(|(name, _)| is_wanted(name));
        files.extend(wanted);
        pk3::update(path, &files, &unwanted)?;
        warn_of_hiding(&built.out);
        Ok(Outcome::Pass)
    }

    /// Engines prefer the pk3 whose name sorts last.
    fn pk3_path(&self, out: &Path) -> Result<Option<PathBuf>> {
        let Some(None) = self.pk3 else { return Ok(self.pk3.clone().flatten()) };
        let top = self.tree.source.dir.canonicalize()?;
        Ok(Some(out.join(format!("z-{}.pk3", top.file_name().unwrap_or("mod".as_ref()).slashed()))))
    }
}

/// Engines may prefer an old pk3 to what was just built.
fn warn_of_hiding(out: &Path) {
    let Ok(built) = Mod::open(out) else { return };
    let found = modules::KINDS.map(|kind| built.find(kind));
    found.iter().flatten().flatten().for_each(modules::warn);
}
