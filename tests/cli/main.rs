//! The `qvm` command, run as a user runs it.

mod run;
mod support;
