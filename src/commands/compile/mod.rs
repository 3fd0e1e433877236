//! The commands that make modules, and what they share.

pub(super) mod asm;
pub(super) mod build;
pub(super) mod cc;
pub(crate) mod drop_in;
mod flags;

use std::io::Write;
use std::path::{Path, PathBuf};

use qvmkit_compiler::{Diagnostics, Linked};

use super::Outcome;

/// A file to write, and its contents.
type Output = (PathBuf, Vec<u8>);

/// A module at `path`, and then its symbol files.
pub(super) fn module_files(path: &Path, linked: &Linked) -> [Output; 3] {
    [
        (path.to_owned(), linked.image().to_bytes()),
        (path.with_extension("map"), linked.map_file().into()),
        (path.with_extension("debug"), linked.debug_file().into()),
    ]
}

fn show(diagnostics: &Diagnostics) {
    // With standard error closed there is nobody to tell, and the status still says it all.
    _ = write!(anstream::stderr(), "{diagnostics:#}");
}

fn failure(errors: &Diagnostics) -> Outcome {
    show(errors);
    if errors.is_bad_input() { Outcome::Inconclusive } else { Outcome::Fail }
}
