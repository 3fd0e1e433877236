//! `qvm info`: what a module is, how large, and which engines would load it.

mod stack;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;

use qvmkit_text::paragraph;
use serde_json::json;

use self::summary::{Ranked, Summary};
use crate::outcome::Outcome;
use crate::terminal::Plain;
use crate::{modules, output};

const JSON_VERSION: u32 = 1;

/// Describe a module: its kind, its sizes, its traps, and which engines would load it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qvm info vm/qagame.qvm
  qvm info pak0.pk3 --json

Exit status: 0, or 2 if the module could not be loaded.")]
pub(crate) struct Args {
    /// A .qvm file, or a mod folder or pk3 with modules in it
    module: PathBuf,

    /// Print one JSON object in place of the text
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<Outcome> {
        let modules = modules::open(&self.module, &modules::KINDS)?;
        let summaries: Vec<Summary> = modules.iter().map(Summary::of).collect();
        if self.json {
            output::print_json(&json!({ "version": JSON_VERSION, "modules": summaries }))?;
            return Ok(Outcome::Pass);
        }
        let mut out = output::stdout();
        for (index, summary) in summaries.iter().enumerate() {
            writeln!(out, "{}{}", if index == 0 { "" } else { "\n" }, Plain(&summary.file))?;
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
    paragraph(out, "  stack    ", &chain)?;

    writeln!(out, "\nWould it load?")?;
    for verdict in &summary.engines {
        let answer =
            verdict.reason.as_ref().map_or("yes".to_owned(), |reason| format!("no: {reason}"));
        writeln!(out, "  {:<9}{answer}", verdict.engine)?;
    }
    for warning in &summary.warnings {
        paragraph(out, "  warning  ", warning)?;
    }
    ranking(out, "Largest functions, in instructions", &summary.largest_functions)?;
    ranking(out, "Largest frames, in bytes", &summary.largest_frames)?;

    writeln!(out, "\nTraps called ({})", summary.traps.len())?;
    let names: Vec<&str> = summary.traps.iter().map(|trap| trap.name.as_str()).collect();
    paragraph(out, "  ", &names.join(" "))
}

fn ranking(out: &mut impl Write, title: &str, functions: &[Ranked]) -> io::Result<()> {
    writeln!(out, "\n{title}")?;
    functions
        .iter()
        .try_for_each(|function| writeln!(out, "  {:>7}  {}", function.size, function.name))
}
