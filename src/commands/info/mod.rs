//! `qvm info`: what a module is, how large, and which engines would load it.

mod loading;
mod stack;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;

use qvmkit_syscalls::ModuleKind;

use self::summary::{Ranked, Summary};
use super::Outcome;
use crate::modules;

const JSON_VERSION: u32 = 1;
const WIDTH: usize = 100;

/// Describe a module: its kind, its sizes, its traps, and which engines would load it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm info vm/qagame.qvm
  qvm info pak0.pk3 --json")]
pub(crate) struct Args {
    /// A .qvm file, or a mod folder or pk3 with modules in it
    module: PathBuf,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        let modules =
            modules::open(&self.module, &[ModuleKind::Game, ModuleKind::Cgame, ModuleKind::Ui])?;
        let summaries: Vec<Summary> = modules.iter().map(Summary::of).collect();
        let mut out = io::stdout().lock();
        if self.json {
            writeln!(
                out,
                "{:#}",
                serde_json::json!({ "version": JSON_VERSION, "modules": summaries })
            )?;
            return Ok(Outcome::Pass);
        }
        for (index, summary) in summaries.iter().enumerate() {
            writeln!(out, "{}{}", if index == 0 { "" } else { "\n" }, summary.file)?;
            print(&mut out, summary)?;
        }
        Ok(Outcome::Pass)
    }
}

fn print(out: &mut impl Write, summary: &Summary) -> io::Result<()> {
    let Summary { kind, format, instructions, functions, segments, memory, stack, .. } = summary;
    let kind = match kind.as_str() {
        "unknown" => "unknown: it calls too few traps to tell",
        "foreign" => "foreign: its trap calls fit no Quake 3 module",
        kind => kind,
    };
    let symbols = if summary.has_symbols { "with symbols" } else { "no symbols" };
    let data = format!("data {}, lit {}, bss {}", segments.data, segments.lit, segments.bss);
    writeln!(out, "  kind     {kind}")?;
    writeln!(out, "  format   version {format}, {symbols}")?;
    writeln!(out, "  code     {instructions} instructions in {functions} functions")?;
    writeln!(out, "  memory   {memory} bytes ({data})")?;
    let chain = format!("{} bytes by direct calls: {}", stack.bytes, stack.chain.join(" > "));
    wrapped(out, "  stack    ", &chain)?;

    writeln!(out, "\nWould it load?")?;
    for verdict in &summary.engines {
        let answer =
            verdict.reason.as_ref().map_or("yes".to_owned(), |reason| format!("no: {reason}"));
        writeln!(out, "  {:<9}{answer}", verdict.engine)?;
    }
    ranking(out, "Largest functions, in instructions", &summary.largest_functions)?;
    ranking(out, "Largest frames, in bytes", &summary.largest_frames)?;

    writeln!(out, "\nTraps called ({})", summary.traps.len())?;
    let names: Vec<&str> = summary.traps.iter().map(|trap| trap.name.as_str()).collect();
    wrapped(out, "  ", &names.join(" "))
}

fn wrapped(out: &mut impl Write, start: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(start.len());
    let layout = textwrap::Options::new(WIDTH).initial_indent(start).subsequent_indent(&indent);
    writeln!(out, "{}", textwrap::fill(text, layout))
}

fn ranking(out: &mut impl Write, title: &str, functions: &[Ranked]) -> io::Result<()> {
    writeln!(out, "\n{title}")?;
    functions
        .iter()
        .try_for_each(|function| writeln!(out, "  {:>7}  {}", function.size, function.name))
}
