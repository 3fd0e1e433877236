//! The `qvm` command, run as a user runs it.

mod bench;
mod check;
mod compile;
mod conformance;
mod debugging;
mod demo;
mod files;
mod inspect;
mod install;
mod manual;
mod outputs;
mod released;
mod replay;
mod reports;
mod run;
mod runaway;
mod shapes;
mod shell;
mod shipping;
mod testing;
