//! Building a whole source tree, for the commands that start with that.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use qvmkit_compiler::{Compiler, Diagnostics, Files, Linked, Options, Project, Target};

use super::flags::{Format, InOrder, Preprocessor, Warnings};
use super::{Output, failure, module_files};
use crate::inputs::Inputs;
use crate::outcome::Outcome;
use crate::{output, terminal};

#[derive(clap::Args)]
pub(crate) struct Tree {
    /// The top of the source tree
    #[arg(default_value = ".")]
    pub(crate) dir: PathBuf,

    /// The folder in which to write vm/ [default: DIR, or `out` in qvm.toml]
    #[arg(short, long, value_name = "DIR", alias = "output")]
    out: Option<PathBuf>,

    #[command(flatten)]
    warnings: Warnings,

    #[command(flatten)]
    preprocessor: InOrder<Preprocessor>,

    #[command(flatten)]
    format: Format,
}

pub(crate) struct Built {
    /// The folder that holds `vm`.
    pub(crate) out: PathBuf,
    /// As named within that.
    pub(crate) files: Vec<Output>,
}

impl Tree {
    /// Writes every module or none. The inner error is the status after errors that have been shown.
    /// The same `compiler` makes a second build quick.
    pub(crate) fn build(
        &self,
        compiler: &Compiler,
        inputs: &Inputs,
    ) -> Result<Result<Built, Outcome>> {
        let dir = self.dir.display();
        let is_folder = self.dir.metadata().with_context(|| format!("cannot read {dir}"))?.is_dir();
        ensure!(is_folder, "{dir} is not a folder: give the top of the source tree");
        let (sources, options) = (inputs.disk(&self.dir), self.preprocessor.options(&self.dir)?);
        let (project, modules) = match self.compile(compiler, &sources, &options) {
            Ok(compiled) => compiled,
            Err(errors) => return Ok(Err(failure(&errors))),
        };
        self.warnings.show(project.warnings());
        self.warnings.show(&Diagnostics::merge(modules.iter().map(Linked::warnings)));
        let usual_out = || self.dir.join(project.out()).components().collect();
        let out: PathBuf = self.out.clone().unwrap_or_else(usual_out);
        let names = project.targets().map(|(name, _)| PathBuf::from(format!("vm/{name}.qvm")));
        let files = write(&out, &names.zip(modules).collect::<Vec<_>>())?;
        Ok(Ok(Built { out, files }))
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
}

/// Returns their files, as named within `out`.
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
