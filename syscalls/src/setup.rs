//! All that a match is given.

use std::io::Write;
use std::sync::Arc;

use qvmkit_vm::{Intrinsics, Limits};

use crate::output::SharedWriter;
use crate::{FileSystem, Level, Side, Stopwatch, Tracer};

/// Where a module's time comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// From the game's own time, so that every run is the same.
    #[default]
    Game,
    /// From this computer, as in a real engine.
    Wall,
}

/// The files, map, cvars, clock and seed of a match.
///
/// With [`Clock::Game`], the same setup and the same calls give the same match, bit for bit.
#[derive(Clone)]
#[must_use]
pub struct Setup {
    pub(crate) files: Arc<FileSystem>,
    pub(crate) level: Level,
    /// Later entries win.
    pub(crate) cvars: Vec<(String, String)>,
    pub(crate) seed: i32,
    pub(crate) clock: Clock,
    pub(crate) limits: Limits,
    pub(crate) output: Option<SharedWriter>,
    pub(crate) tracer: Option<Arc<Tracer>>,
    pub(crate) stopwatch: Option<Arc<Stopwatch>>,
}

impl Setup {
    /// A match on `level`, whose modules may read `files`.
    pub fn new(files: impl Into<Arc<FileSystem>>, level: Level) -> Self {
        Self {
            files: files.into(),
            level,
            cvars: Vec::new(),
            seed: 1,
            clock: Clock::default(),
            limits: Limits::default(),
            output: None,
            tracer: None,
            stopwatch: None,
        }
    }

    /// Moves the match to another map.
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Sets a cvar on both sides before their modules start, like `+set` on a listen server.
    pub fn with_cvar(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.cvars.push((name.into(), value.into()));
        self
    }

    /// Sets a cvar unless it has been set already.
    pub fn with_default_cvar(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.cvars.insert(0, (name.into(), value.into()));
        self
    }

    /// Sets the seed that the game gets for its random numbers.
    pub fn with_seed(self, seed: i32) -> Self {
        Self { seed, ..self }
    }

    /// Chooses what `trap_Milliseconds` and `trap_RealTime` tell.
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// Limits each call into a module.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Passes on what modules print as they print it, instead of keeping the last of it.
    pub fn with_output(self, output: impl Write + Send + 'static) -> Self {
        Self { output: Some(SharedWriter::new(output)), ..self }
    }

    /// Traces trap calls.
    pub fn with_tracer(self, tracer: Tracer) -> Self {
        Self { tracer: Some(Arc::new(tracer)), ..self }
    }

    /// Times the modules' own code.
    pub fn with_stopwatch(self, stopwatch: Arc<Stopwatch>) -> Self {
        Self { stopwatch: Some(stopwatch), ..self }
    }

    /// The files that modules may read.
    pub fn files(&self) -> &FileSystem {
        &self.files
    }

    /// The map.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The value that this setup gives a cvar.
    pub fn cvar(&self, name: &str) -> Option<&str> {
        let setting = self.cvars.iter().rfind(|(set, _)| set.eq_ignore_ascii_case(name));
        setting.map(|(_, value)| value.as_str())
    }

    /// The traps that an engine may serve by itself for this side: all that are not being traced.
    pub fn intrinsics(&self, side: Side) -> Intrinsics {
        let is_traced =
            |number| self.tracer.as_ref().is_some_and(|tracer| tracer.shows(side, number));
        side.intrinsics()
            .filter(|&(number, _)| !is_traced(number))
            .fold(Intrinsics::none(), |all, (number, intrinsic)| all.with(number, intrinsic))
    }
}

/// A match in the built-in arena, with no files.
impl Default for Setup {
    fn default() -> Self {
        Self::new(FileSystem::new(), Level::arena())
    }
}
