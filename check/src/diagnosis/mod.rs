//! From what was observed to findings that name a cause, and to the report.

mod gaps;
mod requirement;
pub(crate) mod stops;
pub(crate) mod wording;

pub(crate) use self::requirement::{Requirement, names_a_file};
use crate::oracles::Record;
use crate::policy::{self, Impact, Policy};
use crate::report::{Cause, Evidence, Finding, Kind, Match, Report, Source};
use crate::session::Session;
use crate::shared_code::{Likeness, SharedCode};
use crate::workarounds::Workarounds;

/// The advice for [`Cause::Stale`], and for no other cause.
const REBUILD: &str = "Rebuild both modules from the same source, as `qvm build` does.";

/// A finding before the policy has given it a severity.
#[derive(Clone)]
pub(crate) struct Observation {
    pub(crate) finding: Finding,
    pub(crate) impact: Impact,
}

pub(crate) fn report(
    mut played: Session,
    workarounds: &Workarounds,
    sources: [Source; 2],
    shared: &SharedCode<'_>,
    policy: &Policy,
) -> Report {
    let Record { mut observations, mut coverage, behaviour, digest } = played.conclude(shared);
    observations.extend(stops::observations(&played, shared));
    let map = played.game.server().level().name().to_owned();
    let mut findings = policy.judge(observations, shared);
    findings.iter_mut().for_each(|finding| finding.maps.push(map.clone()));

    gaps::add(&mut coverage, &played, &findings);
    coverage.notes.splice(..0, workarounds.notes());
    if findings.iter().all(|finding| finding.differing_symbols.is_empty()) {
        coverage.notes.extend(unexplained_difference(shared));
    }

    let verdict =
        policy::verdict(&findings, played.is_complete() && gaps::has_seen_play(&coverage));
    let seconds = f64::from(played.game.server().time()) / 1000.0;
    let summary = Match { map, verdict, seconds, digest: digest.to_string() };
    Report::new(sources, summary, findings, coverage, behaviour)
}

impl Observation {
    pub(crate) fn new(kind: Kind, impact: Impact, summary: String, evidence: Evidence) -> Self {
        Self { finding: Finding::new(kind, summary, evidence), impact }
    }

    pub(crate) fn details(mut self, sentences: impl IntoIterator<Item = String>) -> Self {
        self.finding.details.extend(sentences);
        self
    }

    pub(crate) fn caused_by(mut self, cause: Cause, advice: impl Into<String>) -> Self {
        (self.finding.cause, self.finding.advice) = (cause, advice.into());
        self
    }

    /// Puts it down to a stale build if the shared code differs, and else leaves it as it is. Either
    /// way, it adds what a look at that code has to say.
    pub(crate) fn unless_stale(mut self, shared: &SharedCode<'_>) -> Self {
        let code = shared.comparison();
        self.finding.differing_symbols = code.symbols.clone();
        self.finding.details.extend(describe_code(shared));
        if code.whole == Likeness::Different { self.caused_by(Cause::Stale, REBUILD) } else { self }
    }

    /// Adds a sentence to the advice.
    pub(crate) fn also(mut self, advice: &str) -> Self {
        self.finding.advice = format!("{} {advice}", self.finding.advice);
        self
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.finding.cause == Cause::Stale
    }
}

fn describe_code(shared: &SharedCode<'_>) -> Option<String> {
    let code = shared.comparison();
    Some(match (code.symbols.as_slice(), code.whole) {
        ([only], _) => format!("{only} differs between the two modules."),
        (all @ [_, ..], _) => format!("{} differ between the two modules.", wording::list(all)),
        (_, Likeness::Same) => "The shared functions are the same in both modules.".into(),
        (_, Likeness::Different) if shared.has_symbols() => return None,
        (_, Likeness::Different) => {
            "With a .map file beside each module, the code that differs is named.".into()
        }
        (_, Likeness::Unknown) if code.is_comparable => {
            "No difference was found in the code that the modules share.".into()
        }
        (_, Likeness::Unknown) => {
            "The modules' code cannot be compared, as when two compilers have built them. So it \
             is not known whether they come from the same source."
                .into()
        }
    })
}

/// A word on named code that differs although no disagreement came of it.
fn unexplained_difference(shared: &SharedCode<'_>) -> Option<String> {
    let differs = shared.has_symbols() && !shared.comparison().symbols.is_empty();
    let sentence = differs.then(|| describe_code(shared)).flatten()?;
    Some(sentence + " The match showed no effect of that, but one of them may be stale.")
}
