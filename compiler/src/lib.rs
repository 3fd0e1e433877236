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
//! let module = Compiler::new().build(&files, &target)?.load()?;
//! assert!(module.image().lit.starts_with(b"hello\0"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Project`] finds the targets of a whole mod. Each stage has a folder, and hands the next a
//! plain value:
//!
//! | Stage | Result |
//! |---|---|
//! | `lex`, `preprocess` | Tokens, each with its place in the source |
//! | `parse` | A syntax tree |
//! | `check` | A tree with types and explicit conversions |
//! | `generate`, or `assembly` for an `.asm` file | Assembly |
//! | `link` | A module |

#![forbid(unsafe_code)]

mod assembly;
mod check;
mod context;
mod diagnostic;
mod driver;
mod generate;
mod lex;
mod limits;
mod link;
mod operator;
mod options;
mod parse;
mod preprocess;
mod project;
mod scopes;
mod source;
mod types;

pub use diagnostic::{Diagnostic, Diagnostics};
pub use driver::{Compiler, Target, Translation};
pub use link::Linked;
pub use options::Options;
pub use project::{LinkList, Project};
pub use source::{Disk, Files, MemoryFiles};
