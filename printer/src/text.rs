//! The report for a terminal. It always has colours in it: write it through `anstream`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use qvmkit_check::report::{Checked, Comparison, Coverage, Evidence, Finding, Severity};
use qvmkit_check::{Report, Verdict};
use qvmkit_text::Plain;

use super::words::{conclusion, consequence, identity, joined, pairing_name, seen, standing};

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default().bold();

const WIDTH: usize = 100;
/// The width of the column of labels.
const LABEL: usize = 14;
const MOST_CHANGES: usize = 12;

pub(super) fn render(checked: &Checked) -> String {
    let mut text = Vec::new();
    let written = match checked {
        Checked::Pair(report) => write_report(&mut text, report),
        Checked::Builds(comparison) => write_comparison(&mut text, comparison),
    };
    written.expect("memory can be written");
    String::from_utf8(text).expect("only text was written")
}

/// Wraps untrusted `text` to the right of `start`.
pub fn paragraph(out: &mut impl Write, start: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(start.len());
    let layout = textwrap::Options::new(WIDTH).initial_indent(start).subsequent_indent(&indent);
    let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&Plain(text).to_string(), layout))
}

fn write_report(out: &mut impl Write, report: &Report) -> io::Result<()> {
    sources(out, report, "")?;
    matches(out, report)?;
    findings(out, report)?;
    coverage(out, &report.coverage)?;
    writeln!(out, "\n{}: {}", styled(report.verdict), conclusion(report))
}

fn write_comparison(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let [new, .., old] = comparison.pairings.as_slice() else { return Ok(()) };
    sources(out, &new.report, "new ")?;
    sources(out, &old.report, "old ")?;
    matches(out, &new.report)?;
    for pairing in comparison.pairings.iter().filter(|pairing| !pairing.report.findings.is_empty())
    {
        writeln!(out, "\n{BOLD}With the {}:{BOLD:#}", pairing_name(pairing))?;
        findings(out, &pairing.report)?;
    }
    coverage(out, &comparison.coverage)?;
    changes(out, comparison)?;
    writeln!(out)?;
    for pairing in &comparison.pairings {
        let verdict = pairing.report.verdict;
        writeln!(out, "{}: {}{}", pairing_name(pairing), styled(verdict), consequence(pairing))?;
    }
    Ok(())
}

fn sources(out: &mut impl Write, report: &Report, build: &str) -> io::Result<()> {
    for (side, source) in [("game", &report.game), ("cgame", &report.cgame)] {
        writeln!(out, "{:LABEL$}{}", format!("{build}{side}"), Plain(&source.origin))?;
        for note in &source.notes {
            writeln!(out, "{:LABEL$}{YELLOW}warning{YELLOW:#}: {}", "", Plain(note))?;
        }
    }
    Ok(())
}

fn matches(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let seconds: f64 = report.matches.iter().map(|played| played.seconds).sum();
    let place = match report.matches.as_slice() {
        [only] => only.map.clone(),
        all => format!("{} maps", all.len()),
    };
    row(out, "played", &format!("{place}, {seconds:.0} s of game time"))?;
    for verdict in [Verdict::Disagree, Verdict::Inconclusive] {
        let maps = report.matches.iter().filter(|played| played.verdict == verdict);
        if report.matches.len() > 1 {
            row(out, verdict.name(), &joined(maps.map(|played| &played.map)))?;
        }
    }
    Ok(())
}

fn findings(out: &mut impl Write, report: &Report) -> io::Result<()> {
    report.findings.iter().try_for_each(|each| finding(out, each, report.matches.len()))
}

fn finding(out: &mut impl Write, finding: &Finding, matches: usize) -> io::Result<()> {
    let style = match finding.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Advice => CYAN,
    };
    let (severity, kind) = (standing(finding), finding.kind.name());
    writeln!(
        out,
        "\n{style}{severity}[{kind}]{style:#}{BOLD}: {}{BOLD:#}",
        Plain(&finding.summary)
    )?;
    if let Some(first) = finding.maps.first().filter(|_| matches > 1) {
        let seen =
            format!("Seen on {} of {matches} maps; this is from {first}.", finding.maps.len());
        paragraph(out, "  ", &seen)?;
    }
    finding.details.iter().try_for_each(|sentence| paragraph(out, "  ", sentence))?;
    if let Evidence::Stop(stop) = &finding.evidence {
        for frame in &stop.backtrace {
            writeln!(out, "    in {}", Plain(frame))?;
        }
    }
    paragraph(out, "  help: ", &finding.advice)?;
    paragraph(out, "  ", &identity(finding))
}

fn coverage(out: &mut impl Write, coverage: &Coverage) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Compared in {} snapshots{BOLD:#}", coverage.snapshots)?;
    let mut label = "missiles";
    for (number, weapon) in &coverage.weapons {
        if let Some(name) = &weapon.missile {
            row(
                out,
                std::mem::take(&mut label),
                &format!("{name} (weapon {number}): {}", seen(weapon)),
            )?;
        }
    }
    let without = coverage.weapons.iter().filter(|(_, weapon)| weapon.missile.is_none());
    row(out, "other weapons", &joined(without.map(|(number, _)| number)))?;
    row(out, "entities", &counts(&coverage.entities, ""))?;
    row(out, "trajectories", &counts(&coverage.trajectories, "type "))?;
    row(out, "prediction", &counts(&coverage.moves, ""))?;

    let mut label = "not tested";
    for gaps in coverage.gaps.chunk_by(|a, b| a.reason == b.reason) {
        let subjects = joined(gaps.iter().map(|gap| &gap.subject));
        row(out, std::mem::take(&mut label), &format!("{subjects}: {}", gaps[0].reason))?;
    }
    coverage.notes.iter().try_for_each(|note| row(out, "note", note))
}

fn changes(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Changed since the old build{BOLD:#}")?;
    for change in comparison.changes.iter().take(MOST_CHANGES) {
        paragraph(out, "  ", &format!("{}: {}", change.subject, change.description))?;
    }
    match comparison.changes.len() {
        0 => writeln!(out, "  nothing that the match shows"),
        1..=MOST_CHANGES => Ok(()),
        all => writeln!(out, "  and {} more, which --json lists", all - MOST_CHANGES),
    }
}

fn styled(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Agree => GREEN,
        Verdict::Inconclusive => YELLOW,
        Verdict::Disagree => RED,
    };
    format!("{style}{}{style:#}", verdict.name())
}

fn counts(counts: &BTreeMap<impl Display, u64>, prefix: &str) -> String {
    let counts = counts.iter().filter(|(_, count)| **count > 0);
    joined(counts.map(|(name, count)| format!("{prefix}{name} ({count})")))
}

/// A label and its text, unless there is no text.
fn row(out: &mut impl Write, label: &str, text: &str) -> io::Result<()> {
    if text.is_empty() { Ok(()) } else { paragraph(out, &format!("{label:LABEL$}"), text) }
}
