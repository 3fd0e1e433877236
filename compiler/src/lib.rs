//! A C compiler, assembler and linker for Quake 3's QVM, with the ABI of q3lcc.
//!
//! ```
//! use qvmkit_compiler::{Compiler, MemoryFiles, Options, Target};
//!
//! let files = MemoryFiles::from_iter([
//!     ("main.c", "void trap_Print(const char *); void vmMain(void) { trap_Print(TEXT); }"),
//!     ("traps.asm", "code\nequ trap_Print -1\n"),
//! ]);
//! let options = Options::new().define(r#"TEXT="hello""#);
//! let target = Target::new(["main.c", "traps.asm"]).with_options(&options);
//! let qvm = Compiler::new().build(&files, &target)?.to_bytes();
//! assert!(qvm.windows(6).any(|bytes| bytes == b"hello\0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Project`] finds the [`Target`]s of a whole mod in its source tree. Nothing here writes a
//! file: a [`Linked`] module holds the contents of each.

// Each module uses only those in the rows below its own.
//
//   project       a source tree to targets: `qvm.toml`, build scripts, id's layout
//   driver        targets to modules, on all cores, reusing what has not changed
//   c, link       C to assembly; assembly to a module
//   assembly      what lies between those two, and its text
//   files         the only view of the file system
//   diagnostic    errors and warnings
//   source, memo, limits

#![forbid(unsafe_code)]

mod assembly;
mod c;
mod diagnostic;
mod driver;
mod files;
mod limits;
mod link;
mod memo;
mod project;
mod source;

#[doc(hidden)]
pub use c::HEADERS;
pub use c::Options;
pub use diagnostic::{Diagnostic, Diagnostics};
#[doc(hidden)]
pub use driver::Translation;
pub use driver::{Compiler, Target};
pub use files::{Disk, Files, MemoryFiles};
pub use link::Linked;
pub use project::Project;
#[doc(hidden)]
pub use project::{LinkList, Survey};
