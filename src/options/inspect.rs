//! The options that watch a module as it runs.

use std::path::PathBuf;

use anyhow::Context;
use qvmkit_jit::Jit;
use qvmkit_vm::{Engine, Interpreter, Lockstep, Profiler, Strict};

use super::engine::{EngineChoice, Fastest};
use crate::{inspect, platform};

/// The first three each bring an engine of their own, in place of `--engine`.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(multiple = false)]
pub(super) struct InspectOptions {
    /// Warn of what engines hide: null and wild pointers, writes to string literals, NaNs, floats
    /// too large for an integer; and give the stack's high-water mark
    #[arg(long)]
    strict: bool,

    /// Print the time by function to standard error, and write a flame graph (SVG) to FILE
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// Run the interpreter and the exact JIT together, and stop where they first differ
    #[arg(long)]
    lockstep: bool,

    /// Name the JIT's code for the Linux `perf` tool, in /tmp/perf-PID.map
    #[arg(long)]
    perf_map: bool,
}

impl InspectOptions {
    pub(super) fn with_engine<T>(
        &self,
        choice: Option<EngineChoice>,
        work: impl FnOnce(&dyn Engine) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if self.strict {
            let strict = Strict::default();
            let result = work(&strict)?;
            inspect::show_hazards(&strict.take_warnings());
            Ok(result)
        } else if let Some(graph) = &self.profile {
            let profiler = Profiler::default();
            let result = work(&profiler)?;
            inspect::show_profiles(&profiler.take_profiles(), graph)?;
            Ok(result)
        } else if self.lockstep {
            work(&Lockstep::new(Interpreter, Jit::exact()))
        } else if self.perf_map {
            let jit = choice
                .unwrap_or(EngineChoice::Jit)
                .jit()
                .context("--perf-map needs a JIT engine")?;
            work(&jit.with_perf_map(platform::create_perf_map()?))
        } else if let Some(choice) = choice {
            work(&*choice.engine())
        } else {
            work(&Fastest)
        }
    }
}
