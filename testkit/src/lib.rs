//! What the test suites of the `qvm` command share.

#![allow(missing_docs, reason = "only tests use it")]

pub mod bots;
mod command;
pub mod programs;
pub mod random;
pub mod rebuild;
pub mod table;
pub mod transcript;

pub use crate::command::*;
