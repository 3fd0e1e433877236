//! Building a whole source tree, for the commands that start with that.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use qvmkit_compiler::{Compiler, Diagnostics, Files, Linked, Options, Project, Survey, Target};
use qvmkit_text::Slashed;

use super::flags::{Dialect, Format, InOrder, Preprocessor, Warnings};
use super::{Output, assets, failure, module_files};
use crate::inputs::Inputs;
use crate::outcome::Outcome;
use crate::{output, terminal};

/// A source tree, and which of its builds is meant.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// The top of the source tree
    #[arg(default_value = ".")]
    pub(crate) dir: PathBuf,

    /// Which of the sets of modules in its Makefile or CMake files to build, such as missionpack
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,

    #[command(flatten)]
    preprocessor: InOrder<Preprocessor>,
}

#[derive(clap::Args)]
pub(crate) struct Tree {
    #[command(flatten)]
    pub(crate) source: Source,

    /// The folder in which to write vm/ [default: DIR, or `out` in qvm.toml]
    #[arg(short, long, value_name = "DIR", alias = "output")]
    out: Option<PathBuf>,

    /// A folder of the mod's maps, models and the like; may be repeated [default: `assets` in
    /// qvm.toml, or the folder of that name]
    #[arg(long, value_name = "DIR")]
    assets: Vec<PathBuf>,

    #[command(flatten)]
    warnings: Warnings,

    #[command(flatten)]
    dialect: Dialect,

    #[command(flatten)]
    format: Format,
}

pub(crate) struct Built {
    /// The folder that holds `vm`.
    pub(crate) out: PathBuf,
    /// As named within that.
    pub(super) files: Vec<Output>,
    /// The folders of the mod's other files.
    pub(crate) assets: Vec<PathBuf>,
    pub(super) project: Project,
    /// One for each of the project's targets.
    pub(super) modules: Vec<Linked>,
}

impl Source {
    pub(super) fn options(&self) -> Result<Options> {
        let dir = self.dir.slashed();
        let is_folder = self.dir.metadata().with_context(|| format!("cannot read {dir}"))?.is_dir();
        ensure!(is_folder, "{dir} is not a folder: give the top of the source tree");
        self.preprocessor.options(&self.dir)
    }

    /// Also says what was found.
    pub(super) fn project(
        &self,
        files: &dyn Files,
        options: &Options,
    ) -> Result<Project, Diagnostics> {
        let project = Project::find_variant(files, options, self.variant.as_deref())?;
        project.survey().into_iter().for_each(|survey| terminal::say(describe(survey)));
        Ok(project)
    }
}

pub(super) fn describe(Survey { origin, variant, other_variants, macros }: &Survey) -> String {
    let mut line = match variant {
        Some(variant) => format!("found {variant} in {}", origin.slashed()),
        None => format!(
            "found the mod in {}",
            origin.to_str().filter(|it| !it.is_empty()).unwrap_or(".")
        ),
    };
    let macros = Vec::from_iter(macros.macros().map(|(name, value)| match value {
        Some("1") | None => name.into(),
        Some(value) => format!("{name}={value}"),
    }));
    if !macros.is_empty() {
        line += &format!(", with {}", macros.join(" "));
    }
    if !other_variants.is_empty() {
        line += &format!("; --variant also takes {}", other_variants.join(", "));
    }
    line
}

impl Tree {
    /// Writes every module or none. The inner error is the status after errors that have been shown.
    /// The same `compiler` makes a second build quick.
    pub(crate) fn build(
        &self,
        compiler: &Compiler,
        inputs: &Inputs,
    ) -> Result<Result<Built, Outcome>> {
        let (top, options) = (&self.source.dir, self.dialect.apply(self.source.options()?));
        let (project, modules) = match self.compile(compiler, &inputs.disk(top), &options) {
            Ok(compiled) => compiled,
            Err(errors) => return Ok(Err(failure(&errors))),
        };
        self.warnings.show(project.warnings());
        self.warnings.show(&Diagnostics::merge(modules.iter().map(Linked::warnings)));
        let assets = assets::folders(&self.assets, top, &project)?;
        let usual_out = || top.join(project.out()).components().collect();
        let out: PathBuf = self.out.clone().unwrap_or_else(usual_out);
        let names = project.targets().map(|(name, _)| Path::new("vm").join(format!("{name}.qvm")));
        let files = write(&out, &names.zip(&modules).collect::<Vec<_>>())?;
        Ok(Ok(Built { out, files, assets, project, modules }))
    }

    fn compile(
        &self,
        compiler: &Compiler,
        files: &dyn Files,
        options: &Options,
    ) -> Result<(Project, Vec<Linked>), Diagnostics> {
        let project = self.source.project(files, options)?;
        let adjusted = |target: Target| {
            if self.format.retail { target.with_version(self.format.version()) } else { target }
        };
        let targets: Vec<_> =
            project.targets().map(|(_, target)| adjusted(target.clone())).collect();
        let modules = compiler.build_all(files, &targets).map_err(|errors| {
            Diagnostics::merge([project.warnings(), &project.explain(files, errors)])
        })?;
        Ok((project, modules))
    }
}

/// Returns their files, as named within `out`.
fn write(out: &Path, modules: &[(PathBuf, &Linked)]) -> Result<Vec<Output>> {
    let files: Vec<_> =
        modules.iter().flat_map(|(name, linked)| module_files(name, linked)).collect();
    output::write_all(&Vec::from_iter(files.iter().map(|(name, bytes)| (out.join(name), bytes))))?;
    for (name, linked) in modules {
        let (path, size) = (out.join(name), linked.image().code.len());
        terminal::say(format_args!("built {} ({size} instructions)", path.slashed()));
    }
    Ok(files)
}
