//! Names generated code for the Linux `perf` tool.

use std::fs::File;
use std::io::Write;

use crate::codegen::Tier;

#[derive(Debug)]
pub(crate) struct PerfMap(pub(crate) File);

impl PerfMap {
    pub(super) fn add(&self, name: &str, tier: Tier, address: usize, len: usize) {
        let remark = if tier == Tier::Quick { " (quick)" } else { "" };
        // One write, as threads share the file. A name that is missing is no reason to stop the guest.
        let _ = (&self.0).write_all(format!("{address:x} {len:x} {name}{remark}\n").as_bytes());
    }
}
