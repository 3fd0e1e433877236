//! The results for a terminal.

use std::io::{self, Write};

use qvmkit_conformance::Outcome;

use super::results::{Cell, Results, Verdict, standing_name};
use crate::terminal::Plain;

/// Holds a standing, an outcome, or a word in hexadecimal.
const CELL_WIDTH: usize = 8;

pub(super) fn list(results: &Results<'_>, out: &mut impl Write) -> io::Result<()> {
    let width = name_width(results);
    results.rows.iter().map(|row| &row.case).try_for_each(|case| {
        let standing = standing_name(case.standing());
        writeln!(out, "{:width$}  {standing:CELL_WIDTH$}  {}", case.name(), case.about())
    })
}

pub(super) fn report(results: &Results<'_>, out: &mut impl Write) -> io::Result<()> {
    table(results, out)?;
    evidence(results, out)?;
    writeln!(out)?;
    totals(results, out)
}

fn name_width(results: &Results<'_>) -> usize {
    results.rows.iter().map(|row| row.case.name().len()).max().unwrap_or(0)
}

fn table(results: &Results<'_>, out: &mut impl Write) -> io::Result<()> {
    let width = name_width(results);
    let mut line = |case: &str, standing: &str, cells: Vec<String>| {
        let mut line = format!("{case:width$}  {standing:CELL_WIDTH$}");
        for (cell, subject) in cells.iter().zip(&results.subjects) {
            line += &format!("  {cell:0$}", subject.name.len().max(CELL_WIDTH));
        }
        writeln!(out, "{}", line.trim_end())
    };
    line("case", "standing", results.subjects.iter().map(|s| s.name.clone()).collect())?;
    results.rows.iter().try_for_each(|row| {
        let standing = standing_name(row.case.standing());
        line(row.case.name(), standing, row.cells.iter().map(summary).collect())
    })
}

/// Failures stand out in capitals.
fn summary(cell: &Cell) -> String {
    match (&cell.outcome, cell.verdict) {
        (Outcome::Chose(value), _) => Plain(value).to_string(),
        (outcome, Verdict::Fail) => outcome.kind().to_uppercase(),
        (outcome, _) => outcome.kind().to_owned(),
    }
}

fn evidence(results: &Results<'_>, out: &mut impl Write) -> io::Result<()> {
    for row in &results.rows {
        let cells = results.subjects.iter().zip(&row.cells);
        let departures: Vec<_> = cells.filter(|(_, cell)| cell.verdict != Verdict::Pass).collect();
        if !departures.is_empty() {
            writeln!(out, "\n{}: {}", row.case.name(), row.case.about())?;
        }
        for (subject, cell) in departures {
            writeln!(out, "  {}: {}", subject.name, Plain(&cell.outcome.to_string()))?;
        }
    }
    Ok(())
}

fn totals(results: &Results<'_>, out: &mut impl Write) -> io::Result<()> {
    for (index, subject) in results.subjects.iter().enumerate() {
        let [passed, differed, failed] =
            [Verdict::Pass, Verdict::Differs, Verdict::Fail].map(|verdict| {
                results.column(index).filter(|(_, cell)| cell.verdict == verdict).count()
            });
        write!(out, "{} ({}): {passed} passed, ", subject.name, Plain(subject.product()))?;
        if differed > 0 {
            write!(out, "{differed} differed where engines may, ")?;
        }
        writeln!(out, "{failed} failed")?;
    }
    Ok(())
}
