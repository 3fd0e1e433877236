//! Where text comes from, and how positions in it are named.

mod file;
mod files;
mod loader;
mod map;

pub(crate) use file::{Site, SourceFile};
pub use files::{Disk, Files, MemoryFiles};
pub(crate) use files::{decode_name, normalize, portable_path};
pub(crate) use loader::Loader;
pub(crate) use map::{ExpansionId, FileId, SourceMap, Span};
