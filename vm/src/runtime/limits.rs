//! Stopping a module that hangs.
//!
//! Engines count fuel down at function entries and loop heads. They get it a slice at a time, and
//! the clock is read between slices, so one counter serves both limits. A trap costs no fuel but can
//! be slow, so the clock is also read at each, unless the host says that its traps are brief.

use std::time::Duration;

use coarsetime::Instant;

use super::{Fault, FaultKind, Program};

/// About a millisecond of interpreting.
const SLICE: i64 = 1 << 20;
/// An engine may copy or fill this many bytes by itself. More must go through its
/// [`Activation`](super::Activation), which reads the clock.
pub const SHORT_COPY: u32 = 4096;
/// The clock is read at one in so many brief traps. Most take less time than reading it does.
const BRIEF_TRAPS: u8 = 32;

/// How long one call of `vmMain` may run, with all the calls nested in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    time: Option<Duration>,
    fuel: Option<u64>,
    traps_per_reading: u8,
}

impl Limits {
    /// The time limit unless another is set.
    pub const DEFAULT_TIME: Duration = Duration::from_secs(8);

    /// Sets or lifts the limit on wall-clock time. Waiting for a compiler does not count.
    #[must_use]
    pub fn with_time(self, time: Option<Duration>) -> Self {
        Self { time, ..self }
    }

    /// Sets or lifts the limit on instructions; by default there is none.
    ///
    /// The count is an estimate, but it is repeatable: every engine stops at the same place.
    #[must_use]
    pub fn with_fuel(self, fuel: Option<u64>) -> Self {
        Self { fuel, ..self }
    }

    /// For a host that serves any trap within a small part of a second.
    #[doc(hidden)]
    #[must_use]
    pub fn with_brief_traps(self) -> Self {
        Self { traps_per_reading: BRIEF_TRAPS, ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Some(Self::DEFAULT_TIME), fuel: None, traps_per_reading: 1 }
    }
}

/// What is left of the limits during a call.
#[derive(Debug)]
pub(super) struct Meter {
    pub(super) limits: Limits,
    program: Program,
    started: Instant,
    /// The program's compile time when the call started.
    compiled_before: Duration,
    /// The rest of the current slice, while no engine holds it.
    pub(super) slice: i64,
    reserve: i64,
    /// Until the clock is read.
    traps_left: u8,
}

impl Meter {
    pub(super) fn new(program: &Program, limits: Limits) -> Self {
        let (program, started) = (program.clone(), Instant::recent());
        let (compiled_before, slice, reserve) = Default::default();
        Self { limits, program, started, compiled_before, slice, reserve, traps_left: 1 }
    }

    pub(super) fn start(&mut self) {
        let fuel = self.limits.fuel.and_then(|fuel| i64::try_from(fuel).ok()).unwrap_or(i64::MAX);
        self.slice = fuel.min(SLICE);
        self.reserve = fuel - self.slice;
        self.started = Instant::now_without_cache_update();
        self.compiled_before = self.program.compile_time();
    }

    /// Pays for an overdrawn slice and starts the next.
    pub(super) fn refuel(&mut self) -> Result<(), Fault> {
        let left = self.reserve + self.slice;
        self.slice = left.clamp(0, SLICE);
        self.reserve = left.max(0) - self.slice;
        match self.limits.fuel {
            Some(limit) if left < 0 => Err(FaultKind::OutOfFuel(limit).into()),
            _ => self.read_clock(),
        }
    }

    /// Accounts for a copy or fill, which costs the same fuel whatever its length.
    #[inline]
    pub(super) fn count_bytes(&mut self, len: usize) -> Result<(), Fault> {
        if len > SHORT_COPY as usize { self.read_clock() } else { Ok(()) }
    }

    #[inline]
    pub(super) fn count_trap(&mut self) -> Result<(), Fault> {
        self.traps_left -= 1;
        if self.traps_left > 0 {
            return Ok(());
        }
        self.traps_left = self.limits.traps_per_reading;
        self.read_clock()
    }

    fn read_clock(&self) -> Result<(), Fault> {
        let Some(limit) = self.limits.time else { return Ok(()) };
        let elapsed = Duration::from(Instant::now_without_cache_update() - self.started);
        let compiling = || self.program.compile_time() - self.compiled_before;
        if elapsed > limit && elapsed - limit > compiling() {
            return Err(FaultKind::TimedOut(limit).into());
        }
        Ok(())
    }
}
