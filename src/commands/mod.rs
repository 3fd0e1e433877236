//! One module per subcommand, each with an `Args` and its `run`.

mod bench;
mod check;
mod compile;
mod conformance;
mod demo;
mod disasm;
mod info;
mod run;

use clap::Subcommand;

pub(crate) use self::compile::drop_in;
use self::compile::{asm, build, cc};

#[derive(Subcommand)]
pub(crate) enum Command {
    Demo(demo::Args),
    Check(check::Args),
    Build(build::Args),
    Cc(cc::Args),
    Asm(asm::Args),
    Run(run::Args),
    Bench(bench::Args),
    Info(info::Args),
    Disasm(disasm::Args),
    Conformance(conformance::Args),
}

/// What a command found out about the thing that it examined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// All is well: status 0.
    Pass,
    /// The thing examined is at fault: status 1.
    Fail,
    /// The command has said why it could not tell: status 2.
    Inconclusive,
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Demo(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Build(args) => args.run(),
            Self::Cc(args) => args.run(),
            Self::Asm(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Bench(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Disasm(args) => args.run(),
            Self::Conformance(args) => args.run(),
        }
    }
}
