//! The `qvm` command: arguments in, reports out.
//!
//! `commands` has a module for each subcommand. The other modules are what several of them share.

#![forbid(unsafe_code)]

mod command_line;
mod commands;
mod inspect;
mod modules;
mod options;
mod outcome;
mod output;
mod peer;
mod platform;
mod report;
mod terminal;
mod watch;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Cli;
use crate::outcome::Outcome;

fn main() -> ExitCode {
    let outcome = match Cli::parse_from(command_line::normalise(std::env::args_os())).run() {
        Ok(outcome) => outcome,
        Err(error) if is_closed_pipe(&error) => Outcome::Pass,
        Err(error) => {
            terminal::error(format_args!("{error:#}"));
            Outcome::Inconclusive
        }
    };
    outcome.into()
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
