//! The commands that make modules, and what they share.

pub(super) mod asm;
mod assets;
pub(super) mod build;
pub(super) mod cc;
mod database;
mod flags;
pub(super) mod init;
mod pk3;
pub(super) mod play;
mod tree;

use std::path::{Path, PathBuf};

use qvmkit_compiler::{Diagnostics, Linked};

pub(super) use self::tree::{Built, Tree};
use crate::outcome::Outcome;
use crate::terminal;

/// A file to write, and its contents.
type Output = (PathBuf, Vec<u8>);

/// The first line of assembly that was made in place of id's lcc. id's q3asm needs no flag to write
/// the format of the retail engine, so ours learns of the need from this.
const RETAIL_MARK: &str = "; for the retail engine\n";

/// A module at `path`, and then its symbol files.
pub(super) fn module_files(path: &Path, linked: &Linked) -> [Output; 3] {
    [
        (path.to_owned(), linked.to_bytes()),
        (path.with_extension("map"), linked.map_file().into()),
        (path.with_extension("debug"), linked.debug_file().into()),
    ]
}

fn show(diagnostics: &Diagnostics) {
    if diagnostics.iter().next().is_some() {
        terminal::say_styled(format_args!("{diagnostics:#}"));
    }
}

fn failure(errors: &Diagnostics) -> Outcome {
    show(errors);
    if errors.is_bad_input() { Outcome::Inconclusive } else { Outcome::Fail }
}
