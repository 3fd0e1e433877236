//! `--explore`, with its progress bar.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indicatif::ProgressBar;
use qvmkit_check::report::Checked;
use qvmkit_check::{Check, Progress, Search};

use crate::output::{self, Deferral};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Searching")]
pub(crate) struct SearchOptions {
    /// Go on to try the mod's own cvars, commands and entities, other networks and random input
    /// [default: 100, about 30 s on two cores]
    #[arg(long, value_name = "EFFORT", require_equals = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    explore: Option<Option<u32>>,

    /// Have the search make other random choices [default: 1]
    #[arg(long, value_name = "N", requires = "explore")]
    seed: Option<u64>,

    /// Write a scenario for each finding of the search into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

/// Once a search has begun, Ctrl-C only ends that. It ends the process when this is dropped.
#[derive(Clone, Default)]
pub(super) struct Respite(Arc<OnceLock<Deferral>>);

impl SearchOptions {
    pub(super) fn apply(&self, check: Check, respite: &Respite) -> Check {
        let Some(effort) = self.explore else { return check };
        let search = effort.into_iter().fold(Search::default(), Search::with_effort);
        let search = self.seed.into_iter().fold(search, Search::with_seed);
        let bar = crate::terminal::progress_bar("{bar:32} searching, {eta} left, {msg} found");
        let respite = respite.clone();
        check.with_search(search.with_progress(move |progress| respite.show(progress, &bar)))
    }

    pub(super) fn save(&self, checked: &Checked) -> anyhow::Result<()> {
        let Some(folder) = &self.save else { return Ok(()) };
        let mut files = Vec::new();
        for finding in checked.findings() {
            let Some(scenario) = &finding.scenario else { continue };
            // An id quotes the mod, which must not choose where a file goes.
            let words = finding.id.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let name =
                Vec::from_iter(words.filter(|word| !word.is_empty())).join("-").to_lowercase();
            let paths = (1..)
                .map(|n| if n == 1 { format!("{name:.120}") } else { format!("{name:.120}-{n}") });
            // A scenario that was saved before may have been edited since.
            let is_free = |path: &PathBuf| {
                files.iter().all(|(taken, _)| taken != path)
                    && std::fs::read(path).map_or(true, |old| old == scenario.as_bytes())
            };
            let path = paths.map(|name| folder.join(name + ".toml")).find(is_free);
            files.extend(path.map(|path| (path, scenario)));
        }
        output::write_all(&files)
    }
}

impl Respite {
    fn show(&self, progress: Progress, bar: &ProgressBar) -> ControlFlow<()> {
        bar.set_length(progress.effort.into());
        bar.set_position(progress.spent.into());
        bar.set_message(progress.findings.to_string());
        match self.0.get_or_init(Deferral::begin).is_interrupted() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}
