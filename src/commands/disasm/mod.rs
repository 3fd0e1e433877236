//! `qvm disasm`: lists a module's bytecode, or what the JIT makes of it.

mod code;
mod remarks;
mod segments;
mod source;
mod switch;

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};
use qvmkit_jit::{Jit, Listing};
use qvmkit_mods::{Located, ModuleKind};
use qvmkit_syscalls::Setup;
use qvmkit_text::{Slashed, Suggestion};
use qvmkit_vm::{CodeAddress, Function, Intrinsics, Module, Version};

use self::code::CodeLister;
use self::source::Sources;
use crate::modules::{self, Names};
use crate::outcome::Outcome;
use crate::output;

/// List a module's bytecode, in a form that `qvm asm` takes back
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm disasm vm/cgame.qvm BG_EvaluateTrajectory
  qvm disasm vm/qagame.qvm 10452 --native
  qvm disasm pak0.pk3 --kind ui > ui.asm

Exit status: 0, or 2 if the module could not be loaded or has no such function.")]
pub(crate) struct Args {
    /// A .qvm file, or a mod folder or pk3 with modules in it
    module: PathBuf,

    /// List only the function with this name, or the one that holds this instruction
    function: Option<String>,

    /// Which module of a mod folder or pk3
    #[arg(long, value_enum)]
    kind: Option<Kind>,

    /// Show the JIT's Cranelift IR instead
    #[arg(long, conflicts_with = "native")]
    clif: bool,

    /// Show the JIT's machine code instead
    #[arg(long)]
    native: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Game,
    Cgame,
    Ui,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        let Located { module, origin, .. } = self.open()?;
        let names = Names::new(&module, ModuleKind::of(&module));
        let chosen = self.function.as_deref().map(|typed| find_function(&module, names, typed));
        let chosen = chosen.transpose().with_context(|| origin.to_string())?;
        let functions = chosen.as_ref().map_or(module.functions(), std::slice::from_ref);

        let mut out = BufWriter::new(output::stdout());
        if self.clif || self.native {
            let form = if self.clif { Listing::Clif } else { Listing::Native };
            let intrinsics =
                names.side.map_or_else(Intrinsics::none, |side| Setup::default().intrinsics(side));
            let jit = Jit::new();
            for function in functions {
                let listing = jit.listing(&module, &intrinsics, function.entry, form)?;
                writeln!(out, "; {}\n{listing}", names.function(function.entry))?;
            }
        } else if let Some(function) = &chosen {
            CodeLister::new(&module, names, Sources::near(origin.path()))
                .function(&mut out, function)?;
        } else {
            let flag = if module.image().version == Version::V1 { " -vq3" } else { "" };
            writeln!(out, "; `qvm asm{flag}` turns this listing back into the module.\n")?;
            CodeLister::new(&module, names, Sources::near(origin.path())).segment(&mut out)?;
            segments::list(&mut out, module.image())?;
        }
        out.flush()?;
        Ok(Outcome::Pass)
    }

    fn open(&self) -> anyhow::Result<Located> {
        let kinds: &[ModuleKind] = match self.kind {
            Some(Kind::Game) => &[ModuleKind::Game],
            Some(Kind::Cgame) => &[ModuleKind::Cgame],
            Some(Kind::Ui) => &[ModuleKind::Ui],
            None => &modules::KINDS,
        };
        match <[Located; 1]>::try_from(modules::open(&self.module, kinds)?) {
            Ok([module]) => Ok(module),
            Err(_) => {
                bail!("{} holds several modules; choose one with --kind", self.module.slashed())
            }
        }
    }
}

fn find_function(module: &Module, names: Names<'_>, typed: &str) -> anyhow::Result<Function> {
    if let Ok(at) = typed.parse() {
        let count = module.image().code.len();
        let function = module.function_at(CodeAddress(at)).copied();
        return function.with_context(|| format!("there is no instruction {at}: it has {count}"));
    }
    let known: Vec<String> =
        module.functions().iter().map(|function| names.function(function.entry)).collect();
    match known.iter().position(|name| name == typed) {
        Some(index) => Ok(module.functions()[index]),
        None if module.symbols().is_none() => {
            bail!(
                "there is no function `{typed}`: no symbols lie beside the module, so give an instruction's number"
            )
        }
        None => bail!(
            "there is no function `{typed}`{}",
            Suggestion::nearest(typed, known.iter().map(String::as_str))
        ),
    }
}
