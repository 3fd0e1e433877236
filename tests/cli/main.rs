//! The `qvm` command, run as a user runs it.

mod bench;
mod conformance;
mod demo;
mod files;
mod inspect;
mod run;
mod runaway;
mod support;
