//! `qvm man`: manual pages.

use std::io;
use std::path::PathBuf;

use clap_mangen::Man;
use qvmkit_text::Slashed;

use crate::outcome::Outcome;
use crate::{output, terminal};

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm man > qvm.1
  qvm man --out ~/.local/share/man/man1

Exit status: 0, or 2 if a file could not be written.")]
pub(crate) struct Args {
    /// Write qvm.1, qvm-check.1 and the others to this folder
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(self, definition: clap::Command) -> anyhow::Result<Outcome> {
        let mut qvm = definition.disable_help_subcommand(true);
        qvm.build();
        let Some(folder) = self.out else {
            output::print(&page(&qvm)?.1)?;
            return Ok(Outcome::Pass);
        };
        let placed = |command| page(command).map(|(name, text)| (folder.join(name), text));
        let pages =
            qvm.get_subcommands().chain([&qvm]).map(placed).collect::<io::Result<Vec<_>>>()?;
        output::write_all(&pages)?;
        terminal::say(format_args!("wrote {} pages to {}", pages.len(), folder.slashed()));
        Ok(Outcome::Pass)
    }
}

/// The name and the text of a command's page.
fn page(command: &clap::Command) -> io::Result<(String, Vec<u8>)> {
    let man = Man::new(command.clone()).source(concat!("qvmkit ", env!("CARGO_PKG_VERSION")));
    let mut text = Vec::new();
    man.render(&mut text)?;
    Ok((man.get_filename(), text))
}
