//! The `qvm` command, run as a user runs it.

mod conformance;
mod demo;
mod run;
mod runaway;
mod support;
