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

/// Windows gives the main thread an eighth of this.
const STACK_SIZE: usize = 8 << 20;

fn main() -> ExitCode {
    let thread = std::thread::Builder::new().name("main".into()).stack_size(STACK_SIZE).spawn(run);
    let ended = thread.expect("a thread can be started").join();
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run() -> ExitCode {
    // The shells of Windows leave wildcards to the program.
    let outcome =
        command_line::normalise(wild::args_os()).and_then(|args| Cli::parse_from(args).run());
    let outcome = outcome.unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        Outcome::Inconclusive
    });
    outcome.into()
}
