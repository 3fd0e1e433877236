//! The report for a terminal. It always has colours in it: write it through `anstream`.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use qvmkit_check::report::{
    Build, Comparison, Coverage, Evidence, Finding, Pairing, Severity, WeaponCoverage,
};
use qvmkit_check::{Report, Verdict};

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default().bold();

const WIDTH: usize = 100;
/// The width of the column of labels.
const LABEL: usize = 14;
const MOST_FRAMES: usize = 10;
const MOST_CHANGES: usize = 12;

pub(crate) fn write_report(out: &mut impl Write, report: &Report) -> io::Result<()> {
    sources(out, report, "")?;
    matches(out, report)?;
    findings(out, report)?;
    coverage(out, &report.coverage)?;
    writeln!(out, "\n{}: {}", styled(report.verdict), conclusion(report))
}

pub(super) fn write_comparison(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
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
    let (severity, kind) = (finding.severity.name(), finding.kind.name());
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
        for frame in stop.backtrace.iter().take(MOST_FRAMES) {
            writeln!(out, "    in {}", Plain(frame))?;
        }
    }
    paragraph(out, "  help: ", &finding.advice)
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

fn seen(weapon: &WeaponCoverage) -> String {
    let WeaponCoverage { flights, bounces, positions, velocities, lead_ms, .. } = *weapon;
    let counts = [
        (flights, "flight", "flights"),
        (bounces, "bounce", "bounces"),
        (positions, "position", "positions"),
        (velocities, "velocity", "velocities"),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    let lead = (lead_ms != 0).then(|| format!("drawn {lead_ms} ms ahead"));
    joined(counts.map(|(count, one, many)| counted(count, one, many)).chain(lead))
}

fn changes(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    writeln!(out, "\n{BOLD}Changed since the old build{BOLD:#}")?;
    for change in comparison.changes.iter().take(MOST_CHANGES) {
        paragraph(out, "  ", &format!("{}: {}", change.subject, change.description))?;
    }
    match comparison.changes.len() {
        0 => writeln!(out, "  nothing that the match shows"),
        ..=MOST_CHANGES => Ok(()),
        all => writeln!(out, "  and {} more, which --json lists", all - MOST_CHANGES),
    }
}

fn conclusion(report: &Report) -> String {
    let errors = report.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let Coverage { trajectories, predictions, .. } = &report.coverage;
    match report.verdict {
        Verdict::Agree => format!(
            "cgame matched the server in {} positions and {predictions} predictions",
            trajectories.values().sum::<u64>(),
        ),
        Verdict::Disagree => counted(errors.count() as u64, "error", "errors"),
        Verdict::Inconclusive => "too little could be tested to call this a pass".to_owned(),
    }
}

fn pairing_name(pairing: &Pairing) -> String {
    let name = |build| if build == Build::New { "new" } else { "old" };
    format!("{} game and {} cgame", name(pairing.game), name(pairing.cgame))
}

fn consequence(pairing: &Pairing) -> &'static str {
    match (pairing.game, pairing.cgame, pairing.report.verdict) {
        (Build::New, Build::Old, Verdict::Agree) => ", so old clients can join the new server",
        (Build::New, Build::Old, Verdict::Disagree) => ", so old clients must update",
        (Build::Old, Build::New, Verdict::Agree) => ", so new clients can join an old server",
        (Build::Old, Build::New, Verdict::Disagree) => ", so old servers must update",
        _ => "",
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

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn counts(counts: &BTreeMap<impl Display, u64>, prefix: &str) -> String {
    let counts = counts.iter().filter(|(_, count)| **count > 0);
    joined(counts.map(|(name, count)| format!("{prefix}{name} ({count})")))
}

fn joined(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A label and its text, unless there is no text.
fn row(out: &mut impl Write, label: &str, text: &str) -> io::Result<()> {
    if text.is_empty() { Ok(()) } else { paragraph(out, &format!("{label:LABEL$}"), text) }
}

fn paragraph(out: &mut impl Write, start: &str, text: &str) -> io::Result<()> {
    let indent = " ".repeat(start.len());
    let layout = textwrap::Options::new(WIDTH).initial_indent(start).subsequent_indent(&indent);
    let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(out, "{}", textwrap::fill(&Plain(text).to_string(), layout))
}

/// Text that may come from a module, with whatever a terminal would obey spelt out.
struct Plain<'a>(&'a str);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        self.0.chars().try_for_each(|c| match c.is_control() || reorders(c) {
            true => c.escape_default().fmt(f),
            false => c.fmt(f),
        })
    }
}
