//! Names generated code for the Linux `perf` tool.

use std::fs::File;
use std::io::Write;
use std::ops::Range;

#[derive(Debug)]
pub(crate) struct PerfMap(pub(crate) File);

impl PerfMap {
    pub(super) fn add(&self, name: &str, place: &Range<usize>) {
        // One write, as threads share the file. A name that is missing is no reason to stop the guest.
        let _ =
            (&self.0).write_all(format!("{:x} {:x} {name}\n", place.start, place.len()).as_bytes());
    }
}
