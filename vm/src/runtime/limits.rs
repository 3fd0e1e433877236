//! Stopping a module that hangs.
//!
//! Engines count fuel down at function entries and loop heads. They get it a slice at a time, and
//! the clock is read between slices, so one counter serves both limits.

use std::time::{Duration, Instant};

use super::{Fault, FaultKind};

/// About a millisecond of interpreting.
const SLICE: i64 = 1 << 20;
/// A trap costs no fuel but can be slow, so the clock is also read after this many.
const TRAPS_PER_READING: u32 = 128;
/// An engine may copy or fill this many bytes by itself. More must go through its
/// [`Activation`](super::Activation), which reads the clock.
pub const SHORT_COPY: u32 = 4096;

/// How long one call of `vmMain` may run, with all the calls nested in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    time: Option<Duration>,
    fuel: Option<u64>,
}

impl Limits {
    /// The time limit unless another is set.
    pub const DEFAULT_TIME: Duration = Duration::from_secs(8);

    /// Sets or lifts the limit on wall-clock time.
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
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Some(Self::DEFAULT_TIME), fuel: None }
    }
}

/// What is left of the limits during a call.
#[derive(Debug)]
pub(super) struct Meter {
    pub(super) limits: Limits,
    started: Instant,
    /// The rest of the current slice, while no engine holds it.
    pub(super) slice: i64,
    reserve: i64,
    traps: u32,
}

impl Meter {
    pub(super) fn start(limits: Limits) -> Self {
        let total = limits.fuel.and_then(|fuel| i64::try_from(fuel).ok()).unwrap_or(i64::MAX);
        let slice = total.min(SLICE);
        Self { limits, started: Instant::now(), slice, reserve: total - slice, traps: 0 }
    }

    pub(super) fn restart(&mut self) {
        *self = Self::start(self.limits);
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

    #[inline]
    pub(super) fn count_trap(&mut self) -> Result<(), Fault> {
        self.traps = self.traps.wrapping_add(1);
        if self.traps.is_multiple_of(TRAPS_PER_READING) { self.read_clock() } else { Ok(()) }
    }

    /// Accounts for a copy or fill, which costs the same fuel whatever its length.
    #[inline]
    pub(super) fn count_bytes(&mut self, len: usize) -> Result<(), Fault> {
        if len > SHORT_COPY as usize { self.read_clock() } else { Ok(()) }
    }

    fn read_clock(&self) -> Result<(), Fault> {
        match self.limits.time {
            Some(limit) if self.started.elapsed() > limit => Err(FaultKind::TimedOut(limit).into()),
            _ => Ok(()),
        }
    }
}
