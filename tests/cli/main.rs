//! The `qvm` command, run as a user runs it.

mod conformance;
mod run;
mod runaway;
mod support;
