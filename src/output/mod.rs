//! Where results go: to files, whole or not at all, and to the standard streams.

mod files;
mod interrupts;
mod streams;

pub(crate) use self::files::{is_ours, withdraw, write, write_all};
pub(crate) use self::interrupts::Deferral;
pub(crate) use self::streams::{json, print, print_json, stderr, stdout, styled_stdout};
