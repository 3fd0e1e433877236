//! One module per subcommand, each with an `Args` and its `run`.

mod bench;
mod check;
mod compile;
mod completions;
mod conformance;
mod demo;
mod disasm;
mod info;
mod man;
mod replay;
mod run;
mod test;

use clap::{CommandFactory, Parser, Subcommand};

use self::compile::{asm, build, cc, init, play};
use crate::outcome::Outcome;

/// Compile, run and check Quake 3 QVM modules
#[derive(Parser)]
#[command(name = "qvm", version)]
#[command(after_help = "\
Examples:
  qvm demo
  qvm check mymod
  qvm build --check

Exit status: 0 if all is well, 1 if the thing examined is at fault, 2 if the command could not do \
its job.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    color: colorchoice_clap::Color,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Check(check::Args),
    Init(init::Args),
    Build(build::Args),
    Test(test::Args),
    Play(play::Args),
    Replay(replay::Args),
    Cc(cc::Args),
    Asm(asm::Args),
    Run(run::Args),
    Info(info::Args),
    Disasm(disasm::Args),
    Bench(bench::Args),
    Conformance(conformance::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Cli {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        self.color.write_global();
        match self.command {
            Command::Demo(args) => args.run(),
            Command::Check(args) => args.run(),
            Command::Init(args) => args.run(),
            Command::Build(args) => args.run(),
            Command::Test(args) => args.run(),
            Command::Play(args) => args.run(),
            Command::Replay(args) => args.run(),
            Command::Cc(args) => args.run(),
            Command::Asm(args) => args.run(),
            Command::Run(args) => args.run(),
            Command::Info(args) => args.run(),
            Command::Disasm(args) => args.run(),
            Command::Bench(args) => args.run(),
            Command::Conformance(args) => args.run(),
            Command::Completions(args) => args.run(Self::command()),
            Command::Man(args) => args.run(Self::command()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command_line::normalise;

    #[test]
    fn every_command_has_examples_that_parse_and_gives_its_statuses() {
        let cli = Cli::command();
        for command in cli.get_subcommands().chain([&cli]) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<&str> = help.lines().filter(|l| l.starts_with("  qvm ")).collect();
            assert!(!examples.is_empty() && help.contains("\nExit status: "), "{command}");
            for example in examples {
                let words = example.split_whitespace().take_while(|word| *word != ">");
                let parsed = Cli::try_parse_from(normalise(words.map(Into::into)).unwrap());
                assert_eq!(parsed.err().map(|error| error.to_string()), None);
            }
        }
    }
}
