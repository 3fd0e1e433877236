//! The report for a terminal. It always has colours in it: write it through `anstream`.
//!
//! The verdict comes first, with its reason and what to do. What explains it follows.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use qvmkit_check::report::{Checked, Comparison, Coverage, Finding, Gap, Kind, Severity};
use qvmkit_check::{Report, Verdict};
use qvmkit_text::style::{BOLD, CYAN, GREEN, RED, YELLOW};
use qvmkit_text::{Plain, paragraph};

use super::words::{
    code_run, conclusion, consequence, counted, identity, joined, never_called, pairing_name,
    quoted, searched, seen, standing,
};

/// The width of the column of labels.
const LABEL: usize = 14;
const MOST_CHANGES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// What did not decide the verdict gets a line at most.
    Brief,
    Full,
}

pub(super) fn render(checked: &Checked, detail: Detail) -> String {
    written(|out| match checked {
        Checked::Pair(report) => write_report(out, report, detail),
        Checked::Builds(comparison) => write_comparison(out, comparison, detail),
    })
}

pub(super) fn render_test(report: &Report, detail: Detail) -> String {
    written(|out| {
        if report.verdict == Verdict::Inconclusive {
            writeln!(out, "\n{}", conclusion(report))?;
        }
        reasons(out, report)?;
        findings(out, report, detail, None)?;
        if report.verdict == Verdict::Agree { Ok(()) } else { notes(out, &report.coverage) }
    })
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    write(&mut text).expect("memory can be written");
    String::from_utf8(text).expect("only text was written")
}

fn write_report(out: &mut impl Write, report: &Report, detail: Detail) -> io::Result<()> {
    writeln!(out, "{}: {}", styled(report.verdict), conclusion(report))?;
    reasons(out, report)?;
    let first_step = report.findings.iter().find(|finding| decides(finding, report));
    let first_step = first_step.map(|finding| finding.advice.as_str());
    first_step.iter().try_for_each(|advice| paragraph(out, "  help: ", advice))?;
    notes(out, &report.coverage)?;
    findings(out, report, detail, first_step)?;
    writeln!(out)?;
    sources(out, report, "")?;
    matches(out, report)?;
    rest(out, report, detail)
}

fn write_comparison(
    out: &mut impl Write,
    comparison: &Comparison,
    detail: Detail,
) -> io::Result<()> {
    let Comparison { verdict, pairings, .. } = comparison;
    let [new, .., old] = pairings.as_slice() else { return Ok(()) };
    let count = pairings.iter().filter(|pairing| pairing.report.verdict == *verdict).count();
    writeln!(out, "{}: in {count} of {} pairings\n", styled(*verdict), pairings.len())?;
    for pairing in pairings {
        let verdict = pairing.report.verdict;
        let (name, consequence) = (pairing_name(pairing), consequence(pairing));
        writeln!(out, "{name}: {}{}", styled(verdict), Plain(&consequence))?;
        reasons(out, &pairing.report)?;
        notes(out, &pairing.report.coverage)?;
    }
    for pairing in pairings.iter().filter(|pairing| !pairing.report.findings.is_empty()) {
        writeln!(out, "\n{BOLD}With the {}:{BOLD:#}", pairing_name(pairing))?;
        findings(out, &pairing.report, detail, None)?;
    }
    changes(out, comparison)?;
    writeln!(out)?;
    sources(out, &new.report, "new ")?;
    sources(out, &old.report, "old ")?;
    matches(out, &new.report)?;
    rest(out, &new.report, detail)
}

/// Whether the verdict is due to it: as an error, or as what cut the match short.
fn decides(finding: &Finding, report: &Report) -> bool {
    let ends_match = matches!(finding.kind, Kind::ModuleError | Kind::Layout)
        || (finding.kind, finding.severity) == (Kind::Limit, Severity::Error);
    finding.fails_check() || (report.verdict == Verdict::Inconclusive && ends_match)
}

/// The gaps, where they are the reason for the verdict.
fn reasons(out: &mut impl Write, report: &Report) -> io::Result<()> {
    if report.verdict != Verdict::Inconclusive {
        return Ok(());
    }
    by_reason(&report.coverage.gaps).try_for_each(|gaps| paragraph(out, "  not tested: ", &gaps))
}

fn notes(out: &mut impl Write, coverage: &Coverage) -> io::Result<()> {
    coverage.notes.iter().try_for_each(|note| paragraph(out, "  note: ", note))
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
    report.coverage.search.iter().try_for_each(|search| row(out, "searched", &searched(search)))?;
    row(out, "ran", &code_run(&report.coverage))
}

/// `given` is advice that has been written already.
fn findings(
    out: &mut impl Write,
    report: &Report,
    detail: Detail,
    given: Option<&str>,
) -> io::Result<()> {
    let is_in_full = |each: &&Finding| {
        detail == Detail::Full || decides(each, report) || (each.scenario.is_some() && !each.known)
    };
    let (in_full, in_brief): (Vec<_>, Vec<_>) = report.findings.iter().partition(is_in_full);
    for finding in in_full {
        writeln!(out, "\n{}", headline(finding))?;
        evidence(out, finding, report.matches.len())?;
        if given != Some(&finding.advice) {
            paragraph(out, "  help: ", &finding.advice)?;
        }
        paragraph(out, "  ", &identity(finding))?;
        for line in finding.scenario.iter().flat_map(|scenario| scenario.lines()) {
            writeln!(out, "{}", format!("    {}", Plain(line)).trim_end())?;
        }
    }
    if !in_brief.is_empty() {
        writeln!(out)?;
    }
    in_brief.into_iter().try_for_each(|finding| writeln!(out, "{}", headline(finding)))
}

fn headline(finding: &Finding) -> String {
    let style = match finding.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Advice => CYAN,
    };
    let (severity, kind) = (standing(finding), finding.kind.name());
    format!("{style}{severity}[{kind}]{style:#}{BOLD}: {}{BOLD:#}", Plain(&finding.summary))
}

fn evidence(out: &mut impl Write, finding: &Finding, matches: usize) -> io::Result<()> {
    if let Some(first) = finding.maps.first().filter(|_| matches > 1) {
        let seen =
            format!("Seen on {} of {matches} maps; this is from {first}.", finding.maps.len());
        paragraph(out, "  ", &seen)?;
    }
    finding.details.iter().try_for_each(|sentence| paragraph(out, "  ", sentence))?;
    quoted(finding).try_for_each(|line| writeln!(out, "    {}", Plain(&line)))
}

/// The coverage, or a word on where to find it.
fn rest(out: &mut impl Write, report: &Report, detail: Detail) -> io::Result<()> {
    if detail == Detail::Full {
        return coverage(out, &report.coverage);
    }
    let mut more = "`qvm check --verbose` has the counts".to_owned();
    if let (Verdict::Agree | Verdict::Disagree, gaps @ 1..) =
        (report.verdict, report.coverage.gaps.len())
    {
        more += &format!(", {} not tested", counted(gaps as u64, "thing", "things"));
    }
    if report.findings.iter().any(|finding| !decides(finding, report)) {
        more += ", and every finding in full";
    }
    row(out, "more", &more)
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
    row(out, "effects", &counts(&coverage.effects, ""))?;
    if let Some(search) = &coverage.search {
        row(out, "cvars", &joined(search.cvars.iter()))?;
        row(out, "commands", &joined(search.commands.iter()))?;
        row(out, "classes", &joined(search.classes.iter()))?;
    }
    row(out, "never called", &never_called(coverage))?;

    let mut label = "not tested";
    by_reason(&coverage.gaps).try_for_each(|gaps| row(out, std::mem::take(&mut label), &gaps))
}

fn by_reason(gaps: &[Gap]) -> impl Iterator<Item = String> {
    gaps.chunk_by(|a, b| a.reason == b.reason)
        .map(|gaps| format!("{}: {}", joined(gaps.iter().map(|gap| &gap.subject)), gaps[0].reason))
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
