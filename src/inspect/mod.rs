//! The options that watch a module as it runs, and their reports.

mod profile;

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};
use qvmkit_jit::Jit;
use qvmkit_syscalls::{ModuleKind, Side};
use qvmkit_vm::{Engine, Hazard, Interpreter, Lockstep, Module, Profiler, Strict, Warning};

use crate::options::EngineChoice;

/// The first three each bring an engine of their own, in place of `--engine`.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(multiple = false)]
pub(crate) struct InspectOptions {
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
    pub(crate) fn with_engine<T>(
        &self,
        choice: EngineChoice,
        work: impl FnOnce(&dyn Engine) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if self.strict {
            let strict = Strict::default();
            let result = work(&strict)?;
            write_warnings(&strict.take_warnings())?;
            Ok(result)
        } else if let Some(graph) = &self.profile {
            let profiler = Profiler::default();
            let result = work(&profiler)?;
            profile::write(&profiler.take_profiles(), graph)?;
            Ok(result)
        } else if self.lockstep {
            work(&Lockstep::new(Interpreter, Jit::exact()))
        } else if self.perf_map {
            let Some(jit) = choice.jit() else { bail!("--perf-map needs a JIT engine") };
            // `perf` looks nowhere else.
            let path = format!("/tmp/perf-{}.map", std::process::id());
            let file = File::create(&path).with_context(|| format!("cannot write {path}"))?;
            work(&jit.with_perf_map(file))
        } else {
            work(&*choice.engine())
        }
    }
}

/// A module too small to tell can only have been run as a game.
fn side_of(module: &Module) -> Side {
    if ModuleKind::of(module) == ModuleKind::Cgame { Side::Cgame } else { Side::Game }
}

fn write_warnings(warnings: &[Warning]) -> io::Result<()> {
    let mut stderr = io::stderr().lock();
    for Warning { module, hazard, backtrace, .. } in warnings {
        let level = if matches!(hazard, Hazard::DeepestStack(_)) { "note" } else { "warning" };
        write!(stderr, "{level}: {}: {hazard}\n{backtrace}", side_of(module))?;
    }
    Ok(())
}
