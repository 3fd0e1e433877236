//! The `qvm` command: arguments in, reports out.

#![forbid(unsafe_code)]

mod commands;
mod inspect;
mod modules;
mod options;
mod output;
mod peer;
mod report;
mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, Outcome, drop_in};

/// Compile, run and check Quake 3 QVM modules.
#[derive(Parser)]
#[command(name = "qvm", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let args = drop_in::translate(options::disambiguate(std::env::args_os()));
    match Cli::parse_from(args).command.run() {
        Ok(Outcome::Pass) => ExitCode::SUCCESS,
        Ok(Outcome::Fail) => ExitCode::from(1),
        Ok(Outcome::Inconclusive) => ExitCode::from(2),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // With standard error closed there is nobody left to tell.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
