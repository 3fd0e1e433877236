//! `qvm build`: all of a mod's modules in one go.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Arg;
use qvmkit_compiler::{Compiler, Diagnostics, Files, Linked, Options, Project, Target};
use qvmkit_mods::Mod;

use super::flags::{Format, InOrder, Preprocessor, Warnings};
use super::{Output, failure, module_files, pk3};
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
    /// The top of the source tree
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// The folder in which to write vm/ [default: DIR, or `out` in qvm.toml]
    #[arg(short, long, value_name = "DIR", alias = "output")]
    out: Option<PathBuf>,

    /// Also put the modules into a pk3, which keeps its other files [default: z-NAME.pk3 beside vm/]
    #[arg(long, value_name = "FILE", require_equals = true)]
    pk3: Option<Option<PathBuf>>,

    #[command(flatten)]
    warnings: Warnings,

    #[command(flatten)]
    preprocessor: InOrder<Preprocessor>,

    #[command(flatten)]
    format: Format,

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
    pub(crate) fn run(mut self) -> Result<Outcome> {
        // The compiler takes relative paths from the top of the tree.
        for folder in &mut self.preprocessor.flags.include {
            if folder.is_dir() && !self.dir.join(&folder).is_dir() {
                *folder = std::path::absolute(&folder)?;
            }
        }
        let compiler = Compiler::new();
        let round =
            |inputs: &Inputs| self.check_options.afresh(|| self.build_and_check(&compiler, inputs));
        if !self.watch {
            return round(&Inputs::default());
        }
        self.check_options.watch(Watch::default().sources(&self.dir)).repeat(round)
    }

    /// The same `compiler` makes a second build quick.
    fn build_and_check(&self, compiler: &Compiler, inputs: &Inputs) -> Result<Outcome> {
        let dir = self.dir.display();
        let is_folder = self.dir.metadata().with_context(|| format!("cannot read {dir}"))?.is_dir();
        ensure!(is_folder, "{dir} is not a folder: give the top of the source tree");
        let (sources, options) = (inputs.disk(&self.dir), self.preprocessor.options()?);
        let (project, modules) = match self.compile(compiler, &sources, &options) {
            Ok(compiled) => compiled,
            Err(errors) => return Ok(failure(&errors)),
        };
        self.warnings.show(project.warnings());
        self.warnings.show(&Diagnostics::merge(modules.iter().map(Linked::warnings)));
        let usual_out = || self.dir.join(project.out()).components().collect();
        let out: PathBuf = self.out.clone().unwrap_or_else(usual_out);
        let names = project.targets().map(|(name, _)| PathBuf::from(format!("vm/{name}.qvm")));
        let files = write(&out, &names.zip(modules).collect::<Vec<_>>())?;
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

    fn compile(
        &self,
        compiler: &Compiler,
        files: &dyn Files,
        options: &Options,
    ) -> Result<(Project, Vec<Linked>), Diagnostics> {
        let project = Project::find(files, options)?;
        let adjusted = |target: Target| {
            if self.format.retail { target.with_version(self.format.version()) } else { target }
        };
        let targets: Vec<_> =
            project.targets().map(|(_, target)| adjusted(target.clone())).collect();
        let modules = compiler
            .build_all(files, &targets)
            .map_err(|errors| Diagnostics::merge([project.warnings(), &errors]))?;
        Ok((project, modules))
    }

    /// Engines prefer the pk3 whose name sorts last.
    fn pk3_path(&self, out: &Path) -> Result<Option<PathBuf>> {
        let Some(None) = self.pk3 else { return Ok(self.pk3.clone().flatten()) };
        let top = self.dir.canonicalize()?;
        Ok(Some(out.join(format!("z-{}.pk3", top.file_name().unwrap_or("mod".as_ref()).display()))))
    }
}

/// Writes every module or none. Returns their files, as named within `out`.
fn write(out: &Path, modules: &[(PathBuf, Linked)]) -> Result<Vec<Output>> {
    let files: Vec<_> =
        modules.iter().flat_map(|(name, linked)| module_files(name, linked)).collect();
    output::write_all(&Vec::from_iter(files.iter().map(|(name, bytes)| (out.join(name), bytes))))?;
    for (name, linked) in modules {
        let (path, size) = (out.join(name), linked.image().code.len());
        terminal::say(format_args!("built {} ({size} instructions)", path.display()));
    }
    Ok(files)
}

/// Engines may prefer an old pk3 to what was just built.
fn warn_of_hiding(out: &Path) {
    let Ok(built) = Mod::open(out) else { return };
    let found = modules::KINDS.map(|kind| built.find(kind));
    found.iter().flatten().flatten().for_each(modules::warn);
}
