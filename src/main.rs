//! The `qvm` command: arguments in, reports out.
//!
//! `commands` has a module for each subcommand. The other modules are what several of them share.

#![forbid(unsafe_code)]

mod command_line;
mod commands;
mod demos;
mod inputs;
mod inspect;
mod modules;
mod options;
mod outcome;
mod output;
mod platform;
mod terminal;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Cli;
use crate::outcome::Outcome;

fn main() -> ExitCode {
    let outcome =
        command_line::normalise(std::env::args_os()).and_then(|args| Cli::parse_from(args).run());
    let outcome = outcome.unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        Outcome::Inconclusive
    });
    outcome.into()
}
