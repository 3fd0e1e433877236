//! The options of every command that runs a module.

mod engine;
mod host;
mod inspect;
mod policy;

use std::path::{Path, PathBuf};

use anyhow::Context;
use qvmkit_syscalls::{Setup, Tracer};
use qvmkit_vm::Engine;

pub(crate) use self::engine::EngineChoice;
pub(crate) use self::host::{HostOptions, MapOption};
use self::inspect::InspectOptions;
pub(crate) use self::policy::PolicyOptions;
use crate::output;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunOptions {
    /// How to run the bytecode [default: jit, or interp where that cannot run]
    #[arg(long, value_enum)]
    engine: Option<EngineChoice>,

    #[command(flatten)]
    host: HostOptions,

    /// Print trap calls to standard error: all, or those whose names contain a word of the filter,
    /// such as `trace,link` or `cgame:*,-R_`
    #[arg(long, value_name = "FILTER", num_args = 0..=1, default_missing_value = "")]
    trace: Option<String>,

    #[command(flatten)]
    inspect: InspectOptions,
}

impl RunOptions {
    /// Does `work` on the chosen engine, then reports what that was asked to watch for.
    pub(crate) fn with_engine<T>(
        &self,
        work: impl FnOnce(&dyn Engine) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.inspect.with_engine(self.engine, work)
    }

    /// With more game folders, which hide those of `--data`.
    pub(crate) fn with_data(&self, folders: &[PathBuf]) -> Self {
        let mut options = self.clone();
        options.host.data.extend_from_slice(folders);
        options
    }

    /// The mod's own files hide those of `--data`.
    pub(crate) fn setup(&self, mod_root: Option<&Path>, map: &MapOption) -> anyhow::Result<Setup> {
        let tracer = self.trace.as_deref().map(|filter| Tracer::new(filter, output::stderr()));
        let tracer = tracer.transpose().context("bad --trace filter")?;
        Ok(tracer.into_iter().fold(self.host.setup(mod_root, map)?, Setup::with_tracer))
    }
}
