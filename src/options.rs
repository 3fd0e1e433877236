//! The options of every command that runs a module.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use anyhow::Context;
use clap::ValueEnum;
use qvmkit_jit::Jit;
use qvmkit_syscalls::{FileSystem, Level, Setup, Tracer};
use qvmkit_vm::{Engine, Interpreter, Limits};

use crate::inspect::InspectOptions;

/// A way to run bytecode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum EngineChoice {
    /// The interpreter
    Interp,
    /// Machine code
    #[default]
    Jit,
    /// Machine code that leaves the module's memory exactly as the interpreter does
    JitExact,
}

impl EngineChoice {
    pub(crate) fn engine(self) -> Box<dyn Engine> {
        self.jit().map_or(Box::new(Interpreter), |jit| Box::new(jit))
    }

    pub(crate) fn jit(self) -> Option<Jit> {
        match self {
            Self::Interp => None,
            Self::Jit => Some(Jit::new()),
            Self::JitExact => Some(Jit::exact()),
        }
    }
}

impl fmt::Display for EngineChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunOptions {
    /// How to run the bytecode
    #[arg(long, value_enum, default_value_t)]
    engine: EngineChoice,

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

    /// A match in the built-in arena. The mod's own files hide those of `--data`.
    pub(crate) fn setup(&self, mod_root: Option<&Path>) -> anyhow::Result<Setup> {
        let tracer = self.trace.as_deref().map(|filter| Tracer::new(filter, io::stderr()));
        let tracer = tracer.transpose().context("bad --trace filter")?;
        Ok(tracer.into_iter().fold(self.host.setup(mod_root)?, Setup::with_tracer))
    }
}

/// What the host gives to modules, whichever engine runs them.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct HostOptions {
    /// A game folder such as `baseoa`, or a pk3; later ones hide earlier ones
    #[arg(long, value_name = "DIR")]
    data: Vec<PathBuf>,

    /// Set a cvar before the modules start; may be repeated
    #[arg(long = "set", value_name = "CVAR=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,

    /// Stop a module when one call of it takes longer; 0 for no limit [default: 8]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

impl HostOptions {
    pub(crate) fn setup(&self, mod_root: Option<&Path>) -> anyhow::Result<Setup> {
        let mut files = FileSystem::new();
        for folder in self.data.iter().map(PathBuf::as_path).chain(mod_root) {
            files.mount(folder)?;
        }
        let time =
            Some(self.time_limit.unwrap_or(Limits::DEFAULT_TIME)).filter(|time| !time.is_zero());
        let setup =
            Setup::new(files, Level::arena()).with_limits(Limits::default().with_time(time));
        // Some mods refuse to start from a folder that does not have their name.
        let folder = mod_root.and_then(folder_name).map(|name| ("fs_game".to_owned(), name));
        Ok(folder
            .iter()
            .chain(&self.settings)
            .fold(setup, |setup, (name, value)| setup.with_cvar(name, value)))
    }
}

/// The map, for commands that play on only one.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct MapOption {
    /// A map in the game folders, or a .bsp file [default: the built-in arena]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
}

impl MapOption {
    pub(crate) fn apply(&self, setup: Setup) -> anyhow::Result<Setup> {
        let Some(name) = &self.map else { return Ok(setup) };
        let level = Level::load(setup.files(), name)?;
        Ok(setup.with_level(level))
    }
}

/// Keeps `--trace` from taking the module or mod that follows it as its filter.
pub(crate) fn disambiguate(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut args: Vec<OsString> = args.collect();
    for next in 1..args.len() {
        let path = Path::new(&args[next]);
        if args[next - 1] == "--trace" && (path.exists() || path.extension().is_some()) {
            args[next - 1] = "--trace=".into();
        }
    }
    args
}

/// The name of a mod's folder, or of the one that its pk3 lies in.
fn folder_name(mod_root: &Path) -> Option<String> {
    let path = mod_root.canonicalize().ok()?;
    Some(path.ancestors().find(|folder| folder.is_dir())?.file_name()?.to_str()?.to_owned())
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as CVAR=VALUE, such as sv_fps=40")?;
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || "\\\";".contains(c)) {
        return Err("this cannot be a cvar's name");
    }
    if name.eq_ignore_ascii_case("bot_enable") && value.trim().parse().is_ok_and(|on: i32| on != 0)
    {
        return Err("bots are not supported");
    }
    Ok((name.to_owned(), value.to_owned()))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("give a number of seconds, such as 30 or 0.5")
}
