//! All that depends on the operating system.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};

const IS_LINUX: bool = cfg!(target_os = "linux");

/// Whether something other than a file is there, such as /dev/null or a pipe.
pub(crate) fn is_device(path: &Path) -> bool {
    (cfg!(windows) && path.as_os_str().eq_ignore_ascii_case("NUL"))
        || path.metadata().is_ok_and(|existing| !existing.is_file())
}

/// The most memory that this process has had resident, in bytes. Only Linux is asked.
pub(crate) fn peak_memory() -> Option<u64> {
    let status = IS_LINUX.then(|| fs::read_to_string("/proc/self/status"))?.ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}

/// Creates the one file in which `perf` looks for the names of this process's generated code.
pub(crate) fn create_perf_map() -> Result<File> {
    ensure!(IS_LINUX, "--perf-map is for the `perf` tool of Linux; try --profile");
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Under `perf record`, Cranelift adds to the same file.
    let file = File::create(&path).and_then(|_| File::options().append(true).open(&path));
    file.with_context(|| format!("cannot write {path}"))
}
