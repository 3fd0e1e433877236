//! From what was observed to findings that name a cause, and to the report.

pub(crate) mod causes;
mod gaps;
mod one_sided;
mod predictions;
mod requirement;
mod skews;
pub(crate) mod stops;
pub(crate) mod wording;

use std::sync::Arc;

use self::causes::Incident;
pub(crate) use self::requirement::{Requirement, names_a_file};
use crate::contract::Contract;
use crate::experience::Experience;
use crate::oracles::Record;
use crate::policy::{self, Impact, Policy};
use crate::report::{Cause, Evidence, Finding, Kind, Match, Report, Source};
use crate::session::Session;
use crate::workarounds::Workarounds;

/// A finding before the policy has given it a severity.
#[derive(Clone)]
pub(crate) struct Observation {
    pub(crate) finding: Finding,
    pub(crate) impact: Impact,
    /// For a prediction: the failure to look into.
    pub(crate) incident: Option<Incident>,
}

pub(crate) fn report(
    mut played: Session,
    workarounds: &Workarounds,
    sources: [Source; 2],
    contract: &Contract,
    policy: &Policy,
) -> Report {
    let mut record = observe(&mut played, contract);
    let experience = Experience {
        taken: played.edges(),
        symptoms: record.observations.iter().map(|seen| seen.finding.id.clone()).collect(),
        workarounds: workarounds.clone(),
        suspects: Vec::new(),
        samples: record.samples[..].into(),
    };
    let ping = played.driver.frames_in_a_ping();
    let cross_run = predictions::explain(&mut record, &mut played.replay, contract, ping);
    let Record { mut observations, mut coverage, behaviour, digest, samples, footage } = record;
    skews::add(&mut observations, contract, cross_run.as_ref());
    let map = played.game.server().level().name().to_owned();
    let mut findings = policy.judge(observations);
    findings.iter_mut().for_each(|finding| finding.maps.push(map.clone()));

    let has_seen_play = gaps::has_seen_play(&coverage, samples.len());
    gaps::add(&mut coverage, &played, &findings, has_seen_play);
    coverage.notes.splice(..0, workarounds.notes());

    let verdict = policy::verdict(&findings, played.is_complete() && has_seen_play);
    let seconds = f64::from(played.game.server().time()) / 1000.0;
    let summary = Match { map, verdict, seconds, digest: digest.to_string() };
    let mut report = Report::new(sources, summary, findings, coverage, behaviour);
    (report.experience, report.footage) = (experience, footage.map(Arc::new));
    report
}

/// All that was seen in a match, before any cause is looked for.
pub(crate) fn observe(played: &mut Session, contract: &Contract) -> Record {
    let mut record = played.conclude(contract);
    record.observations.extend(stops::observations(played, contract));
    record
}

impl Observation {
    pub(crate) fn new(kind: Kind, impact: Impact, summary: String, evidence: Evidence) -> Self {
        Self { finding: Finding::new(kind, summary, evidence), impact, incident: None }
    }

    pub(crate) fn details(mut self, sentences: impl IntoIterator<Item = String>) -> Self {
        self.finding.details.extend(sentences);
        self
    }

    pub(crate) fn caused_by(mut self, cause: Cause, advice: impl Into<String>) -> Self {
        (self.finding.cause, self.finding.advice) = (cause, advice.into());
        self
    }

    /// Puts it down to a stale build if that is called for, and else leaves it as it is.
    pub(crate) fn stale_if(self, is_stale: bool) -> Self {
        if is_stale { self.caused_by(Cause::Stale, skews::REBUILD) } else { self }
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
