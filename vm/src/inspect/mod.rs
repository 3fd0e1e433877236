//! Engines that watch a module as it runs. Only a run that chooses one of them pays for it.

mod lockstep;
mod profile;
mod strict;
mod tape;
mod walker;

pub use lockstep::Lockstep;
pub(crate) use lockstep::Twin;
pub use profile::{Profile, Profiler, Routine, Sample};
pub use strict::{Hazard, Strict, Warning};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing here is left half-changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
