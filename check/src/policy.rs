//! The one place that decides how much a finding matters, and what the verdict is.

use std::collections::BTreeSet;

use crate::diagnosis::Observation;
use crate::report::{Cause, Finding, Kind, Severity, Verdict};
use crate::scenario::Denial;

/// Which findings fail a check. By default, every error does and nothing else.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Policy {
    denies_warnings: bool,
    denials: Vec<Denial>,
    known: BTreeSet<String>,
}

/// What something that was observed means for the people who play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Impact {
    /// A module stops, or a client could not join or would be dropped.
    Fatal,
    /// cgame is wrong in ordinary play.
    Ordinary,
    /// The same, but only faster than the player can run, where servers often step in themselves.
    AtSpeed,
    /// cgame is wrong in conditions that the mod's authors may never have cared about.
    Rare,
    /// cgame is wrong where servers often keep things to themselves, as with a recoil.
    PerhapsMeant,
    /// cgame may only have been late, so it counts only if it is shown to have another cause.
    PerhapsLate,
    /// A player would see or hear it, but moves and aims as well as ever.
    Noticeable,
    /// Something is off, but no harm was seen to come of it.
    Harmless,
    /// The mod was not given what it needs, which is not its fault.
    Unprovided,
    /// Nothing is wrong, but it costs bandwidth or accuracy.
    Costly,
}

impl Policy {
    /// Makes errors of all warnings.
    pub fn deny_warnings(self) -> Self {
        Self { denies_warnings: true, ..self }
    }

    /// Lists the findings that have the `id` of one of these as [known](Finding::known).
    pub fn with_baseline(mut self, findings: &[Finding]) -> Self {
        self.known.extend(findings.iter().map(|finding| finding.id.clone()));
        self
    }

    /// With what a scenario denies.
    pub(crate) fn denying(&self, denials: &[Denial]) -> Self {
        Self { denials: denials.to_vec(), ..self.clone() }
    }

    pub(crate) fn judge(&self, mut observations: Vec<Observation>) -> Vec<Finding> {
        // With a wrong layout, whatever else was seen is only its effect.
        if observations.iter().any(|seen| seen.finding.kind == Kind::Layout) {
            observations.retain(|seen| seen.finding.kind == Kind::Layout);
        }
        let judge = |Observation { finding, impact, .. }| {
            let severity = severity(impact, finding.cause);
            self.rule(finding, severity)
        };
        observations.into_iter().map(judge).collect()
    }

    /// Gives a finding its severity, as far as the user has not chosen otherwise.
    pub(crate) fn rule(&self, finding: Finding, severity: Severity) -> Finding {
        let is_denied = (self.denies_warnings && severity == Severity::Warning)
            || self.denials.iter().any(|denial| denial.covers(&finding.id));
        let severity = if is_denied { Severity::Error } else { severity };
        Finding { severity, known: self.known.contains(&finding.id), ..finding }
    }
}

fn severity(impact: Impact, cause: Cause) -> Severity {
    use Impact::*;
    match (impact, cause) {
        (AtSpeed, Cause::ServerOnly) => Severity::Warning,
        (Fatal | Ordinary | AtSpeed, _) | (Rare, Cause::Wire) => Severity::Error,
        (Rare | PerhapsMeant | PerhapsLate | Noticeable, Cause::Stale) => Severity::Error,
        (Rare | PerhapsMeant | PerhapsLate | Noticeable | Harmless | Unprovided, _) => {
            Severity::Warning
        }
        (Costly, _) => Severity::Advice,
    }
}

/// `has_seen_enough` is whether the match was played to its end, with the player in play.
pub(crate) fn verdict(findings: &[Finding], has_seen_enough: bool) -> Verdict {
    match findings.iter().any(Finding::fails_check) {
        true => Verdict::Disagree,
        false if has_seen_enough => Verdict::Agree,
        false => Verdict::Inconclusive,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubtful_misprediction_is_an_error_only_if_a_stale_build_is_behind_it() {
        use Severity::{Error, Warning};
        let of = |impact| {
            [Cause::Stale, Cause::Wire, Cause::ServerOnly].map(|cause| severity(impact, cause))
        };
        assert_eq!(of(Impact::Ordinary), [Error; 3]);
        assert_eq!(of(Impact::Rare), [Error, Error, Warning]);
        assert_eq!(of(Impact::PerhapsMeant), [Error, Warning, Warning]);
        assert_eq!(of(Impact::Harmless), [Warning; 3]);
    }
}
