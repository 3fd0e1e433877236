//! The results as a table for people.

use std::io::{self, Write};

use super::results::{Ratio, Results, Standing, Workload};
use crate::terminal::Plain;

/// The width of the first column, and the least of the others.
const LABEL: usize = 16;
const CELL: usize = 9;

pub(super) fn render(results: &Results) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    times(&mut text, results)?;
    writeln!(text)?;
    conclusions(&mut text, results)?;
    Ok(text)
}

fn times(out: &mut impl Write, Results { workload, engines, .. }: &Results) -> io::Result<()> {
    let (first, runs) = (&engines[0], engines[0].runs.len());
    let mut row = |label: &str, cell: &dyn Fn(&Standing) -> Option<String>| {
        write!(out, "{label:LABEL$}")?;
        for engine in engines {
            let width = CELL.max(engine.name.len()) + 2;
            write!(out, "{:>width$}", cell(engine).as_deref().unwrap_or("-"))?;
        }
        writeln!(out)
    };
    let (decimals, score) = match workload {
        Workload::Kernels => (0, "geometric mean"),
        Workload::Match => (1, "both modules"),
    };

    row(&format!("ms, best of {runs}"), &|engine| Some(engine.name.clone()))?;
    let scored = workload.scored(&first.best.parts).len();
    for (index, part) in first.best.parts.iter().enumerate() {
        row(&part.name, &|engine| Some(format!("{:.decimals$}", engine.best.parts[index].ms)))?;
        if index + 1 == scored {
            row(score, &|engine| Some(format!("{:.1}", engine.score_ms)))?;
            row("  spread", &|engine| {
                (runs > 1).then(|| format!("{:.0}%", engine.spread * 100.0))
            })?;
        }
    }
    row("load", &|engine| Some(format!("{:.1}", engine.best.load_ms?)))?;
    row("compile", &|engine| Some(format!("{:.1}", engine.best.compile_ms?)))?;
    row("peak memory", &|engine| Some(format!("{} MiB", engine.best.peak_memory_bytes? >> 20)))
}

fn conclusions(out: &mut impl Write, results: &Results) -> io::Result<()> {
    let Results { engines, ratios, mismatches, .. } = results;
    for Ratio { of, to, score, worst_part, worst } in ratios {
        writeln!(
            out,
            "{:30}{score:.3}  (at most {worst:.3}, on {worst_part})",
            format!("{of} / {to}")
        )?;
    }
    let mut peers: Vec<&str> = engines.iter().filter_map(|engine| engine.peer.as_deref()).collect();
    peers.dedup();
    peers.iter().try_for_each(|peer| writeln!(out, "Peer: {}", Plain(peer)))?;
    if mismatches.is_empty() {
        return writeln!(out, "Every run computed the same results.");
    }
    mismatches.iter().try_for_each(|mismatch| writeln!(out, "MISMATCH in {mismatch}"))
}
