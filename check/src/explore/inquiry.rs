//! From a lead to a finding, with the scenario that shows it.

use std::collections::BTreeSet;

use super::leads::Lead;
use super::shrunk::Shrunk;
use super::stage::{Stage, Work};
use super::trial::{Need, Trial};
use crate::diagnosis::wording;
use crate::report::{Cause, Finding, Kind, Severity};
use crate::scenario::{Denial, Script};
use crate::{Policy, Report};

/// What came of following a lead.
pub(super) struct Answer {
    /// What the symptom takes.
    pub(super) needs: BTreeSet<Need>,
    /// Whether it is a finding, even if not a new one.
    pub(super) is_fault: bool,
    pub(super) discovery: Option<Discovery>,
    pub(super) work: Work,
}

/// A finding as a fresh check of its scenario gave it.
pub(super) struct Discovery {
    pub(super) finding: Finding,
    needs: BTreeSet<Need>,
    script: Script,
}

pub(super) fn follow(lead: &Lead, stage: &Stage, is_news: &dyn Fn(&Discovery) -> bool) -> Answer {
    let mut shrunk = Shrunk::new(lead, stage);
    shrunk.drop_settings();
    let first = shrunk.is_steady().then(|| confirm(lead, &shrunk.best, stage, &mut shrunk.work));
    let is_fault = matches!(first, Some(Some(_)));
    let discovery = first.flatten().filter(is_news).map(|first| {
        shrunk.drop_steps();
        // Fewer steps may show the same symptom for another reason.
        let last = confirm(lead, &shrunk.best, stage, &mut shrunk.work);
        last.filter(|last| last.finding.cause == first.finding.cause).unwrap_or(first)
    });
    let needs = discovery.as_ref().map_or_else(|| shrunk.best.needs(), |found| found.needs.clone());
    Answer { needs, is_fault, discovery, work: shrunk.work }
}

fn confirm(lead: &Lead, trial: &Trial, stage: &Stage, work: &mut Work) -> Option<Discovery> {
    let mut script = trial.script(&stage.prelude);
    let Report { mut findings, footage, .. } = stage.check(trial.map, &script.to_string(), work)?;
    findings.retain(|finding| finding.severity > Severity::Advice);
    // Diagnosis gives one finding for each cause, and may put a misprediction down to the network.
    let is_akin = |finding: &Finding| {
        lead.kind == Kind::Prediction && matches!(finding.kind, Kind::Prediction | Kind::Truncation)
    };
    let same = findings.iter().position(|finding| finding.id == lead.id);
    let finding = findings.swap_remove(same.or_else(|| findings.iter().position(is_akin))?);
    let map = Some(&stage.levels[trial.map]).filter(|level| !level.is_arena());
    script.map = map.map(|map| map.name().to_owned());
    script.deny = vec![Denial(finding.id.clone())];
    Some(Discovery { finding: Finding { footage, ..finding }, needs: trial.needs(), script })
}

impl Discovery {
    /// Whether the other is the same fault, and takes no less to see.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let is_needed = |own: &Need| other.needs.iter().any(|need| need.name == own.name);
        // A misprediction's id tells only what the player was doing, so its cause must be the same too.
        let is_specific = self.finding.kind != Kind::Prediction
            || (self.finding.cause == Cause::ServerOnly
                && self.finding.culprit == other.finding.culprit);
        self.finding.is_same_fault(&other.finding)
            && (is_specific || self.needs.iter().all(is_needed))
    }

    pub(super) fn into_finding(self, policy: &Policy) -> Finding {
        let Self { mut finding, needs, script } = self;
        finding.needs = needs.iter().map(|need| need.words.clone()).collect();
        if !needs.is_empty() {
            let names = BTreeSet::from_iter(needs.iter().map(|need| need.name.as_str()));
            finding.id += &format!("/with-{}", Vec::from_iter(names).join("-and-"));
            finding.summary =
                format!("with {}, {}", wording::list(&finding.needs), finding.summary);
        }
        finding.scenario = Some(format!("# qvm check --scenario FILE\n{script}"));

        // A search does much that no player would, so only a cause that is beyond doubt can fail it.
        let is_ordinary = needs.iter().all(|need| need.is_ordinary);
        let is_grave = match finding.cause {
            Cause::Stale => true,
            Cause::Fault | Cause::Wire | Cause::Unshared | Cause::HiddenState => is_ordinary,
            _ => false,
        };
        let severity = if is_grave { finding.severity } else { Severity::Warning };
        policy.rule(finding, severity)
    }
}
