//! All that a match is given.

use std::io::Write;
use std::sync::Arc;

use qvmkit_vm::{Intrinsics, Limits};

use crate::files::FileSystem;
use crate::output::SharedWriter;
use crate::{Level, Side, Stopwatch, Tracer};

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
    /// The server's and the client's. Later entries win.
    cvars: [Vec<(String, String)>; 2],
    pub(crate) seed: i32,
    pub(crate) has_loading_screen: bool,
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
            cvars: Default::default(),
            seed: 1,
            has_loading_screen: true,
            clock: Clock::default(),
            limits: Limits::default().with_brief_traps(),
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
    pub fn with_cvar(self, name: &str, value: &str) -> Self {
        self.with_cvar_on(Side::Game, name, value).with_cvar_on(Side::Cgame, name, value)
    }

    /// Sets a cvar on one side.
    pub fn with_cvar_on(mut self, side: Side, name: &str, value: &str) -> Self {
        self.cvars[machine(side)].push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets a cvar on one side, unless it has been set there already.
    pub fn with_default_cvar(mut self, side: Side, name: &str, value: &str) -> Self {
        self.cvars[machine(side)].insert(0, (name.to_owned(), value.to_owned()));
        self
    }

    /// Sets the seed that the game gets for its random numbers.
    pub fn with_seed(self, seed: i32) -> Self {
        Self { seed, ..self }
    }

    /// Chooses whether cgame draws a frame before it has any snapshot.
    pub fn with_loading_screen(self, has_loading_screen: bool) -> Self {
        Self { has_loading_screen, ..self }
    }

    /// Chooses what `trap_Milliseconds` and `trap_RealTime` tell.
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// Limits each call into a module.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits: limits.with_brief_traps(), ..self }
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

    /// Passes nothing on, and traces and times nothing.
    pub fn muted(self) -> Self {
        Self { output: None, tracer: None, stopwatch: None, ..self }
    }

    /// The files that modules may read.
    pub fn files(&self) -> &FileSystem {
        &self.files
    }

    /// The map.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The cvars that one side is given. Of two with one name, the later wins.
    pub fn cvars(&self, side: Side) -> &[(String, String)] {
        &self.cvars[machine(side)]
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

/// ui and cgame share their client's cvars.
fn machine(side: Side) -> usize {
    usize::from(side != Side::Game)
}

/// A match in the built-in arena, with no files.
impl Default for Setup {
    fn default() -> Self {
        Self::new(FileSystem::new(), Level::arena())
    }
}
