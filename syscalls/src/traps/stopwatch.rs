//! Tells time in a module's own code from time in the host.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::Side;

/// Adds up the time spent in modules' own code, over every match of a [`Setup`](crate::Setup).
#[derive(Debug)]
pub struct Stopwatch {
    nanoseconds: [AtomicU64; 3],
    /// What reading the clock adds to each stretch. The stretch between two traps is often no
    /// longer than that.
    overhead: Duration,
}

impl Stopwatch {
    /// A stopwatch at zero.
    pub fn new() -> Self {
        let mut readings: Vec<Duration> = (0..999).map(|_| Instant::now().elapsed()).collect();
        readings.sort_unstable();
        Self { nanoseconds: Default::default(), overhead: readings[readings.len() / 2] }
    }

    /// The time in one side's code, without its traps. A match counts once it is dropped.
    pub fn module_time(&self, side: Side) -> Duration {
        Duration::from_nanos(self.nanoseconds[side as usize].load(Ordering::Relaxed))
    }
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self::new()
    }
}

/// One module's share of a [`Stopwatch`].
pub(super) struct Lap {
    stopwatch: Arc<Stopwatch>,
    side: Side,
    since: Instant,
    total: Duration,
    stretches: u32,
}

impl Lap {
    pub(super) fn new(stopwatch: Arc<Stopwatch>, side: Side) -> Self {
        Self { stopwatch, side, since: Instant::now(), total: Duration::ZERO, stretches: 0 }
    }

    pub(super) fn start(&mut self) {
        self.since = Instant::now();
    }

    pub(super) fn stop(&mut self) {
        self.total += self.since.elapsed();
        self.stretches = self.stretches.saturating_add(1);
    }
}

/// A clone's time counts from when it was made.
impl Clone for Lap {
    fn clone(&self) -> Self {
        Self::new(self.stopwatch.clone(), self.side)
    }
}

impl Drop for Lap {
    fn drop(&mut self) {
        let time = self.total.saturating_sub(self.stopwatch.overhead * self.stretches);
        let sum = &self.stopwatch.nanoseconds[self.side as usize];
        sum.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }
}
