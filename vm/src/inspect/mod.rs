//! Engines that watch a module as it runs. Only a run that chooses one of them pays for it.

mod lockstep;
mod profile;
mod strict;
mod walker;
mod watch;

pub use lockstep::Lockstep;
pub use profile::{Profile, Profiler, Routine, Sample};
pub use strict::{Hazard, Strict, Warning};
pub use walker::Guest;
pub use watch::{Step, Watcher};
