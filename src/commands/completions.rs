//! `qvm completions`: a script for a shell.

use clap_complete::Shell;

use crate::outcome::Outcome;
use crate::output;

/// Print a script with which a shell completes qvm's commands and flags
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm completions bash > ~/.local/share/bash-completion/completions/qvm
  qvm completions powershell > qvm.ps1

Exit status: 0, or 2 if the shell is unknown.")]
pub(crate) struct Args {
    /// The shell that is to read the script
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self, mut definition: clap::Command) -> anyhow::Result<Outcome> {
        let (name, mut script) = (definition.get_name().to_owned(), Vec::new());
        clap_complete::generate(self.shell, &mut definition, name, &mut script);
        output::print(&script)?;
        Ok(Outcome::Pass)
    }
}
