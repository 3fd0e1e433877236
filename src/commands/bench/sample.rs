//! What one run of one engine measures.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::platform;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Sample {
    pub(super) parts: Vec<Part>,
    /// Reading and verifying the modules. A peer tells none of these three.
    pub(super) load_ms: Option<f64>,
    /// Waiting for the engine to translate or compile them.
    pub(super) compile_ms: Option<f64>,
    pub(super) peak_memory_bytes: Option<u64>,
}

/// A kernel, or one share of a match.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) name: String,
    pub(super) ms: f64,
    /// A checksum of what was computed, which every engine must agree on.
    pub(super) checksum: Option<String>,
}

impl Sample {
    /// A run that this process has just made.
    pub(super) fn own(parts: Vec<Part>, load: Duration, compile: Duration) -> Self {
        let (load_ms, compile_ms) = (Some(milliseconds(load)), Some(milliseconds(compile)));
        Self { parts, load_ms, compile_ms, peak_memory_bytes: platform::peak_memory() }
    }
}

pub(super) fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, Duration), E> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
