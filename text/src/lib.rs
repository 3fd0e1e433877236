//! Text and file names as people have them. Nothing here knows of Quake or of the QVM.
//!
//! **This crate is internal to qvmkit**, and any release may change it.

#![forbid(unsafe_code)]

mod caseless;
mod encoding;
mod paths;
mod plain;
pub mod style;
mod suggest;
mod wrap;

pub use crate::caseless::{find_path, names_in};
pub use crate::encoding::{clean_text, decode, latin_1};
pub use crate::paths::Slashed;
pub use crate::plain::Plain;
pub use crate::suggest::{Suggestion, did_you_mean};
pub use crate::wrap::paragraph;
