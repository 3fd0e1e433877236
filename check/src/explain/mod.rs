//! From what was observed to findings that name a cause, and to the verdict.

mod advice;
mod code;
mod gaps;
mod halt;
mod motion;
mod prediction;
mod wording;

use qvmkit_syscalls::Level;

use crate::observe::prediction::moves::Move;
use crate::play::{Halt, Played};
use crate::report::{Coverage, Evidence, Finding, Kind, Match, Report, Severity, Source, Verdict};
use crate::shared_code::SharedCode;

const REBUILD: &str = "Rebuild both modules from the same source, as `qvm build` does.";

pub(crate) fn report(
    mut played: Played,
    level: &Level,
    sources: [Source; 2],
    shared: &SharedCode<'_>,
) -> Report {
    let (mut coverage, behaviour) =
        played.observer.as_mut().map(|o| o.finish()).unwrap_or_default();
    let mut findings = Vec::from_iter(halt::finding(&played, level, shared));
    // With a wrong layout, whatever else was seen is only its effect.
    let is_sound = !matches!(played.halt, Some(Halt::Layout(_)));
    if let Some(observer) = played.observer.as_ref().filter(|_| is_sound) {
        findings.extend(motion::findings(&observer.entities.results, shared));
        findings.extend(prediction::findings(&observer.prediction.results, shared));
        findings.extend(advice::on_missiles(&observer.missiles));
        findings.extend(advice::on_truncations(&observer.truncations, &findings));
    }
    for finding in &mut findings {
        finding.maps.push(level.name().to_owned());
    }
    coverage.gaps = gaps::gaps(&played, &coverage, &findings);
    coverage.notes = gaps::notes(&played);

    if findings.iter().all(|finding| finding.differing_symbols.is_empty()) {
        coverage.notes.extend(code::unexplained(shared));
    }

    let verdict = if findings.iter().any(|finding| finding.severity == Severity::Error) {
        Verdict::Disagree
    } else if played.halt.is_none() && has_seen_play(&coverage) {
        Verdict::Agree
    } else {
        Verdict::Inconclusive
    };
    let summary = Match {
        map: level.name().to_owned(),
        verdict,
        seconds: f64::from(played.time) / 1000.0,
        digest: played.observer.map(|observer| observer.digest()).unwrap_or_default(),
    };
    Report::new(sources, summary, findings, coverage, behaviour)
}

/// Movers and a spectator's flight can agree in a mod that never let the player in.
fn has_seen_play(coverage: &Coverage) -> bool {
    coverage.weapons.values().any(|weapon| weapon.positions > 0)
        || coverage.moves.keys().any(|name| !Move::needs_no_body(name))
}

impl Finding {
    fn new(kind: Kind, severity: Severity, summary: String, evidence: Evidence) -> Self {
        Self {
            kind,
            severity,
            summary,
            details: Vec::new(),
            advice: String::new(),
            differing_symbols: Vec::new(),
            maps: Vec::new(),
            evidence,
            cause: String::new(),
        }
    }

    fn caused_by(self, cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), ..self }
    }

    fn details(mut self, sentences: impl IntoIterator<Item = String>) -> Self {
        self.details.extend(sentences);
        self
    }

    fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..self }
    }

    /// Adds what a look at the two modules' code has to say.
    fn citing(mut self, shared: &SharedCode<'_>) -> Self {
        self.differing_symbols = shared.comparison().symbols.clone();
        self.details.extend(code::describe(shared));
        self
    }
}
