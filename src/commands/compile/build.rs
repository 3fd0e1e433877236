//! `qvm build`: all of a mod's modules in one go.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use qvmkit_compiler::{Compiler, Diagnostics, Disk, Linked, Options, Project, Target};
use zip::write::SimpleFileOptions;

use super::flags::{Format, InOrder, Preprocessor};
use super::{Output, failure, module_files, show};
use crate::commands::Outcome;
use crate::commands::check::{CheckOptions, Modules};
use crate::output;
use crate::watch::Watch;

/// Build all of a mod's modules from its source tree
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm build mymod
  qvm build mymod --pk3 --check
  qvm build mymod --check --watch
  qvm build ioq3 -D MISSIONPACK --out missionpack

A tree with code/game and code/cgame needs no configuration; any other has a qvm.toml.

Exit status: 0 if all was built, 1 if the code has errors or --check finds a disagreement, 2 if a
file could not be read or written.")]
pub(crate) struct Args {
    /// The top of the source tree
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// The folder in which to write vm/ [default: DIR, or `out` in qvm.toml]
    #[arg(short, long, value_name = "DIR", alias = "output")]
    out: Option<PathBuf>,

    /// Also pack the modules into a pk3 [default: z-NAME.pk3 beside vm/]
    #[arg(long, value_name = "FILE", require_equals = true)]
    pk3: Option<Option<PathBuf>>,

    /// Show no warnings
    #[arg(short = 'w')]
    no_warnings: bool,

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

/// The result of a build that has been written.
pub(crate) struct Built {
    /// The folder that holds `vm/`.
    pub(crate) out: PathBuf,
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
        if !self.watch {
            return self.build_and_check(&compiler);
        }
        let folders = self.preprocessor.flags.include.iter().filter(|folder| folder.is_absolute());
        let sources = folders
            .fold(Watch::default().sources(&self.dir), |watch, folder| watch.sources(folder));
        self.check_options.watch(sources).repeat(|| self.build_and_check(&compiler))
    }

    fn build_and_check(&self, compiler: &Compiler) -> Result<Outcome> {
        match self.build(compiler)? {
            Ok(built) if self.check => self.check_options.run(&Modules::at(built.out)),
            Ok(_) => Ok(Outcome::Pass),
            Err(errors) => Ok(failure(&errors)),
        }
    }

    /// Builds and writes every module, or none. The same `compiler` makes a second build quick.
    pub(crate) fn build(&self, compiler: &Compiler) -> Result<Result<Built, Diagnostics>> {
        let dir =
            self.dir.metadata().with_context(|| format!("cannot read {}", self.dir.display()))?;
        ensure!(
            dir.is_dir(),
            "{} is not a folder: give the top of the source tree",
            self.dir.display()
        );
        let (project, modules) = match self.compile(compiler, &self.preprocessor.options()?) {
            Ok(compiled) => compiled,
            Err(errors) => return Ok(Err(errors)),
        };
        if !self.no_warnings {
            show(&Diagnostics::merge(
                [project.warnings()].into_iter().chain(modules.iter().map(Linked::warnings)),
            ));
        }
        let out: PathBuf =
            self.out.clone().unwrap_or_else(|| self.dir.join(project.out()).components().collect());
        let names: Vec<_> = project.targets().map(|(name, _)| format!("vm/{name}.qvm")).collect();
        let files: Vec<_> = names
            .iter()
            .zip(&modules)
            .flat_map(|(name, linked)| module_files(Path::new(name), linked))
            .collect();
        let pk3 =
            self.pk3_path(&out)?.map(|path| pack(&files).map(|bytes| (path, bytes))).transpose()?;
        let files: Vec<_> =
            files.into_iter().map(|(name, bytes)| (out.join(name), bytes)).chain(pk3).collect();
        output::write_all(&files)?;

        let mut stderr = anstream::stderr();
        for (name, linked) in names.iter().zip(&modules) {
            _ = writeln!(
                stderr,
                "built {} ({} instructions)",
                out.join(name).display(),
                linked.image().code.len()
            );
        }
        if let (Some(_), Some((path, _))) = (&self.pk3, files.last()) {
            _ = writeln!(stderr, "packed {}", path.display());
        }
        Ok(Ok(Built { out }))
    }

    fn compile(
        &self,
        compiler: &Compiler,
        options: &Options,
    ) -> Result<(Project, Vec<Linked>), Diagnostics> {
        let files = Disk::at(&self.dir);
        let project = Project::find(&files, options)?;
        let adjusted = |target: Target| {
            if self.format.retail { target.with_version(self.format.version()) } else { target }
        };
        let targets: Vec<_> =
            project.targets().map(|(_, target)| adjusted(target.clone())).collect();
        let modules = compiler
            .build_all(&files, &targets)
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

/// A pk3 whose bytes depend on nothing but the files.
fn pack(files: &[Output]) -> Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
        archive.start_file(name.to_string_lossy(), options)?;
        archive.write_all(contents)?;
    }
    Ok(archive.finish()?.into_inner())
}
