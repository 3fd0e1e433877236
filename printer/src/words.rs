//! Phrases that every format shares.

use std::collections::BTreeSet;
use std::fmt::Display;

use qvmkit_check::report::{
    Build, Cause, Coverage, Evidence, Finding, Kind, Pairing, SearchCoverage, Severity,
    WeaponCoverage,
};
use qvmkit_check::{Report, Verdict};

pub(super) fn seen(weapon: &WeaponCoverage) -> String {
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

/// Its severity, and whether it is in the baseline.
pub(super) fn standing(finding: &Finding) -> String {
    format!("{}{}", if finding.known { "known " } else { "" }, finding.severity.name())
}

pub(super) fn identity(finding: &Finding) -> String {
    format!("id: {}, cause: {}", finding.id, finding.cause.name())
}

/// Its backtrace, or its part of the console.
pub(super) fn quoted(finding: &Finding) -> impl Iterator<Item = String> {
    let (start, lines) = match &finding.evidence {
        Evidence::Stop(stop) => ("in ", &stop.backtrace[..]),
        Evidence::Unmet(unmet) => ("|", &unmet.console[..]),
        _ => ("", &[][..]),
    };
    lines.iter().map(move |line| format!("{start}{line}"))
}

pub(super) fn conclusion(report: &Report) -> String {
    let errors = report.findings.iter().filter(|finding| finding.fails_check());
    let Coverage { trajectories, predictions, .. } = &report.coverage;
    let is_known_error = |found: &&Finding| found.known && found.severity == Severity::Error;
    match report.verdict {
        Verdict::Agree
            if let known @ 1.. = report.findings.iter().filter(is_known_error).count() =>
        {
            format!("nothing new, but {}", counted(known as u64, "known error", "known errors"))
        }
        Verdict::Agree => format!(
            "cgame matched the server in {} positions and {predictions} predictions",
            trajectories.values().sum::<u64>(),
        ),
        Verdict::Disagree => counted(errors.count() as u64, "error", "errors"),
        Verdict::Inconclusive => "too little could be tested to call this a pass".to_owned(),
    }
}

/// How much was run of each part of the code, if any is known.
pub(super) fn code_run(coverage: &Coverage) -> String {
    let parts = coverage.code.iter().filter(|(_, code)| code.blocks > 0);
    joined(
        parts.map(|(name, code)| format!("{}% of the {name} code", code.run * 100 / code.blocks)),
    )
}

pub(super) fn never_called(coverage: &Coverage) -> String {
    joined(BTreeSet::from_iter(coverage.code.values().flat_map(|code| &code.unreached)).into_iter())
}

pub(super) fn searched(search: &SearchCoverage) -> String {
    let SearchCoverage { effort, seed, trials, leads, cvars, commands, classes, .. } = search;
    let counts = [
        counted(*trials, "trial", "trials"),
        counted(cvars.len() as u64, "cvar", "cvars"),
        counted(commands.len() as u64, "command", "commands"),
        counted(classes.len() as u64, "class", "classes"),
    ];
    let left = match leads {
        0 => String::new(),
        _ => format!("; it takes more effort to look into {}", counted(*leads, "lead", "leads")),
    };
    format!("{}, at effort {effort} with seed {seed}{left}", joined(counts.iter()))
}

pub(super) fn pairing_name(pairing: &Pairing) -> String {
    let name = |build| if build == Build::New { "new" } else { "old" };
    format!("{} game and {} cgame", name(pairing.game), name(pairing.cgame))
}

/// It may quote a module.
pub(super) fn consequence(pairing: &Pairing) -> String {
    let is_skew = |found: &&Finding| found.kind == Kind::Skew || found.cause == Cause::Stale;
    let skew = pairing.report.findings.iter().find(is_skew);
    let words = match (pairing.game, pairing.cgame, pairing.report.verdict, skew) {
        // The match cannot show all that a new server may send.
        (Build::New, Build::Old, Verdict::Agree, Some(skew)) => {
            return format!(", but {}", skew.summary);
        }
        (Build::New, Build::Old, Verdict::Agree, None) => {
            ", so old clients can join the new server"
        }
        (Build::New, Build::Old, Verdict::Disagree, _) => ", so old clients must update",
        (Build::Old, Build::New, Verdict::Agree, _) => ", so new clients can join an old server",
        (Build::Old, Build::New, Verdict::Disagree, _) => ", so old servers must update",
        _ => "",
    };
    words.to_owned()
}

pub(super) fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub(super) fn joined(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
