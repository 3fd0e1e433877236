//! `qvm init`: the files that set a source tree up.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use qvmkit_compiler::{Disk, Options, Project};
use qvmkit_text::Slashed;

use super::assets::USUAL_FOLDER;
use super::failure;
use super::tree::{Source, describe};
use crate::outcome::Outcome;
use crate::{output, terminal};

/// Set a source tree up with a qvm.toml, a first test and a CI workflow
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm init
  qvm init mymod --variant missionpack

It writes qvm.toml, tests/first.toml and .github/workflows/qvm.yml, and keeps any that exists.

Exit status: 0 if the tree is set up, 2 if it holds no mod or a file could not be written.")]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let (top, options) = (&self.source.dir, self.source.options()?);
        let project = match self.source.project(&Disk::at(top), &options) {
            Ok(project) => project,
            Err(errors) => return Ok(failure(&errors)),
        };
        let workflow = include_str!("workflow.yml").replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        let files = [
            ("qvm.toml", self.manifest(&project, &options)?),
            ("tests/first.toml", include_str!("first.toml").into()),
            (".github/workflows/qvm.yml", workflow),
        ];
        let files =
            files.map(|(name, text)| (PathBuf::from_iter(top.join(name).components()), text));
        let (kept, new): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(path, _)| path.symlink_metadata().is_ok());
        output::write_all(&new)?;
        for (verb, files) in [("kept", kept), ("wrote", new)] {
            files
                .iter()
                .for_each(|(path, _)| terminal::say(format_args!("{verb} {}", path.slashed())));
        }
        terminal::note("try `qvm test`. The workflow needs the repository variable QVMKIT_URL.");
        Ok(Outcome::Pass)
    }

    /// What the scripts say is left to them, so that the two cannot drift apart.
    fn manifest(&self, project: &Project, given: &Options) -> Result<String> {
        let mut text = String::new();
        if let Some(survey) = project.survey() {
            writeln!(text, "# `qvm init` {}.", describe(survey).replace(char::is_control, " "))?;
        }
        writeln!(text, "version = 1")?;
        if let Some(variant) = project.survey().and_then(|survey| survey.variant.as_deref()) {
            writeln!(text, "variant = {}", toml::Value::from(variant))?;
        }
        let defines = given.macros().filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        let include = given.include_folders().iter().map(Slashed::slashed);
        let assets = self.source.dir.join(USUAL_FOLDER).is_dir().then(|| USUAL_FOLDER.to_owned());
        for (key, values, meaning) in [
            ("defines", Vec::from_iter(defines), "Macros beside those of the tree's own scripts"),
            ("include", Vec::from_iter(include), "More folders of headers"),
            ("assets", Vec::from_iter(assets), "Folders of maps, models and the like"),
        ] {
            let mark = if values.is_empty() { "# " } else { "" };
            writeln!(text, "\n# {meaning}\n{mark}{key} = {}", toml::Value::from(values))?;
        }
        writeln!(text, "\n# Each takes its files from the tree, unless it is given `sources`.")?;
        project.targets().try_for_each(|(name, _)| writeln!(text, "[modules.{name}]"))?;
        Ok(text)
    }
}
