//! `qvm test`: builds a mod, and plays the scenarios in its `tests` folder.

mod lcov;
mod results;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use qvmkit_check::{Check, Maps, Scenario};
use qvmkit_compiler::Compiler;
use qvmkit_text::Slashed;
use rayon::prelude::*;
use walkdir::WalkDir;

use self::results::{Results, Test};
use super::check::{JUNIT_MARK, Modules, PictureOptions};
use super::compile::Tree;
use crate::inputs::Inputs;
use crate::options::{PolicyOptions, RunOptions};
use crate::outcome::Outcome;
use crate::{output, terminal};

/// Build a mod, and play the scenarios in its tests/ folder
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm test mymod
  qvm test mymod rocket --watch
  qvm test mymod rocket-jump --record jump.dm_68 --html jump.html
  qvm test --junit tests.xml --coverage lcov.info

Each test is a scenario with expectations, and a check that the modules agree in it. --html and \
--record show the first test that fails, or else the first.

Exit status: 0 if all tests pass, 1 if one fails or the code has errors, 2 if one could not be run, \
or there are none.")]
pub(crate) struct Args {
    #[command(flatten)]
    tree: Tree,

    /// Run only the tests whose names contain this
    filter: Option<String>,

    /// Build nothing, and test the modules in this mod folder or pk3
    #[arg(long, value_name = "MOD", conflicts_with = "out")]
    modules: Option<PathBuf>,

    /// Do it all again whenever a source file or a test is saved
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    policy: PolicyOptions,

    #[command(flatten)]
    reports: Reports,

    #[command(flatten)]
    run: RunOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
struct Reports {
    /// Show the warnings of tests that pass, too
    #[arg(short, long)]
    verbose: bool,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,

    /// Also write a JUnit report, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Also write which lines of the mod's C were run, in the format of lcov
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,

    #[command(flatten)]
    pictures: PictureOptions,
}

impl Args {
    pub(crate) fn run(mut self) -> Result<Outcome> {
        // `qvm test rocket`, as one would say to cargo.
        let dir = &mut self.tree.source.dir;
        if self.filter.is_none() && !dir.exists() && Path::new("tests").is_dir() {
            self.filter = Some(std::mem::replace(dir, ".".into()).to_string_lossy().into());
        }
        let compiler = Compiler::new();
        let round = |inputs: &Inputs| {
            self.reports.withdraw()?;
            self.build_and_test(&compiler, inputs)
        };
        if !self.watch {
            return round(&Inputs::default());
        }
        let modules = self.modules.as_ref().map(|path| Modules::at(path).watch());
        modules.unwrap_or_default().sources(&self.tree.source.dir).repeat(round)
    }

    fn build_and_test(&self, compiler: &Compiler, inputs: &Inputs) -> Result<Outcome> {
        let (chosen, filtered_out) = self.find()?;
        let modules = match &self.modules {
            Some(path) => Modules::at(path),
            None => match self.tree.build(compiler, inputs)? {
                Ok(built) => Modules::loose_in(&built.out).with_assets(&built.assets),
                Err(outcome) => return Ok(outcome),
            },
        };
        self.run.with_engine(|engine| {
            let start = Instant::now();
            let check = modules.prepare(engine, &self.run)?.with_policy(self.policy.policy()?);
            let check = self.reports.pictures.apply(check);
            let results = Results::new(play(&check, chosen), filtered_out, start.elapsed());
            self.reports.write(&results, &check, &self.tree.source.dir)?;
            Ok(results.outcome())
        })
    }

    /// The names and paths of the tests to run, and the number of the others.
    fn find(&self) -> Result<(Vec<(String, PathBuf)>, usize)> {
        let (dir, mut all) = (&self.tree.source.dir, Vec::new());
        dir.metadata().with_context(|| format!("cannot read {}", dir.slashed()))?;
        let folder = dir.join("tests");
        let folder = folder.strip_prefix(".").unwrap_or(&folder);
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name();
        // Editors leave hidden files beside those that are open.
        let is_shown = |name: &[u8]| !name.starts_with(b".");
        let walk =
            walk.into_iter().filter_entry(|entry| is_shown(entry.file_name().as_encoded_bytes()));
        for entry in walk.take_while(|_| folder.is_dir()) {
            let path = entry?.into_path();
            if path.is_file()
                && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
            {
                let name = path.strip_prefix(folder)?.with_extension("");
                all.push((name.slashed(), path));
            }
        }
        ensure!(!all.is_empty(), "there are no tests: put scenarios in {}", folder.slashed());
        let (count, filter) = (all.len(), self.filter.as_deref().unwrap_or_default());
        all.retain(|(name, path)| name.contains(filter) || path == Path::new(filter));
        match all.len() {
            0 => bail!("no test in {} has `{filter}` in its name", folder.slashed()),
            chosen => Ok((all, count - chosen)),
        }
    }
}

fn play(check: &Check, tests: Vec<(String, PathBuf)>) -> Vec<Test> {
    let bar = terminal::progress_bar("{bar:32} {pos}/{len} tests");
    bar.set_length(tests.len() as u64);
    let play = |(name, path): (String, PathBuf)| {
        let (start, scenario) =
            (Instant::now(), Scenario::open(&path).map_err(anyhow::Error::from));
        let played =
            scenario.and_then(|scenario| Ok(check.play_only(&scenario, &Maps::default())?));
        bar.inc(1);
        Test::new(name, path, played, start.elapsed())
    };
    tests.into_par_iter().with_max_len(1).map(play).collect()
}

impl Reports {
    /// So that CI cannot show the pass of an earlier run.
    fn withdraw(&self) -> Result<()> {
        self.junit.iter().try_for_each(|path| output::withdraw(path, JUNIT_MARK))?;
        self.coverage.iter().try_for_each(|path| output::withdraw(path, lcov::MARK))?;
        self.pictures.withdraw()
    }

    fn write(&self, results: &Results, check: &Check, top: &Path) -> Result<()> {
        match self.json {
            true => output::print_json(results)?,
            false => output::styled_stdout().write_all(results.text(self.verbose).as_bytes())?,
        }
        let mut files = Vec::new();
        if let Some(path) = &self.junit {
            files.push((path.clone(), results.junit()?.into()));
        }
        if let Some(path) = &self.coverage {
            let lines = check.lines_run(results.reports());
            ensure!(!lines.is_empty(), "--coverage takes debug files, as `qvm build` writes");
            files.push((path.clone(), lcov::render(&lines, top).into()));
        }
        if let Some((name, report)) = results.highlight().filter(|_| self.pictures.are_wanted()) {
            terminal::note(format_args!("the match that is shown is that of {name}"));
            files.extend(self.pictures.files(&report.clone().into())?);
        }
        output::write_all(&files)
    }
}
