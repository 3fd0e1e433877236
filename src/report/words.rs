//! Phrases that every format shares.

use std::fmt::{self, Display};

use qvmkit_check::report::{Build, Coverage, Pairing, Severity, WeaponCoverage};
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

pub(super) fn conclusion(report: &Report) -> String {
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

pub(super) fn pairing_name(pairing: &Pairing) -> String {
    let name = |build| if build == Build::New { "new" } else { "old" };
    format!("{} game and {} cgame", name(pairing.game), name(pairing.cgame))
}

pub(super) fn consequence(pairing: &Pairing) -> &'static str {
    match (pairing.game, pairing.cgame, pairing.report.verdict) {
        (Build::New, Build::Old, Verdict::Agree) => ", so old clients can join the new server",
        (Build::New, Build::Old, Verdict::Disagree) => ", so old clients must update",
        (Build::Old, Build::New, Verdict::Agree) => ", so new clients can join an old server",
        (Build::Old, Build::New, Verdict::Disagree) => ", so old servers must update",
        _ => "",
    }
}

pub(super) fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

pub(super) fn joined(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Text that may come from a module, with whatever a terminal would obey spelt out.
pub(super) struct Plain<'a>(pub(super) &'a str);

impl Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        self.0.chars().try_for_each(|c| match c.is_control() || reorders(c) {
            true => c.escape_default().fmt(f),
            false => c.fmt(f),
        })
    }
}
