//! What the oracles have seen in trials and not in the user's scenario, and what has come of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::inquiry::{self, Answer, Discovery};
use super::stage::{Outcome, Stage};
use super::trial::{Need, Trial};
use crate::report::{Finding, Kind};
use crate::{Policy, Report};

/// For each symptom, so that memory does not grow with the effort.
const MOST_KEPT: usize = 24;

/// A symptom, and a trial that shows it.
#[derive(Clone)]
pub(super) struct Lead {
    pub(super) id: String,
    pub(super) kind: Kind,
    pub(super) failures: u64,
    pub(super) trial: Trial,
    needs: BTreeSet<Need>,
}

pub(super) struct Leads {
    /// The findings of the user's scenario.
    reported: Vec<Finding>,
    /// All that the oracles saw there.
    usual: BTreeSet<String>,
    /// What each scene shows when nothing is changed, by its name.
    by_scene: BTreeMap<String, BTreeSet<String>>,
    /// By symptom.
    open: BTreeMap<String, Vec<Lead>>,
    /// For each lead that has been followed, what it turned out to need.
    closed: Vec<Closed>,
    discoveries: Vec<Discovery>,
}

struct Closed {
    id: String,
    kind: Kind,
    needs: BTreeSet<Need>,
    is_fault: bool,
}

impl Leads {
    pub(super) fn new(report: &Report) -> Self {
        let (reported, usual) = (report.findings.clone(), report.experience.symptoms.clone());
        let (by_scene, open, closed, discoveries) = Default::default();
        Self { reported, usual, by_scene, open, closed, discoveries }
    }

    pub(super) fn note(&mut self, Outcome { trial, symptoms, .. }: &Outcome) {
        let scene = trial.scenes.last().map(|scene| scene.name.clone()).unwrap_or_default();
        let is_plain = trial.twists.is_empty() && trial.scenes.len() == 1 && trial.map == 0;
        for (id, &(kind, failures)) in symptoms {
            // A symptom that was let off in one scene may be a fault in another.
            let is_expected = match self.by_scene.get(&scene).filter(|_| !is_plain) {
                Some(expected) => expected.contains(id),
                None => self.usual.contains(id),
            };
            let (id, trial) = (id.clone(), trial.clone());
            let lead = Lead { id, kind, failures, needs: trial.needs(), trial };
            if !is_expected && !self.reported.iter().any(|old| old.id == lead.id) {
                self.keep(lead);
            }
        }
        if is_plain {
            self.by_scene.entry(scene).or_default().extend(symptoms.keys().cloned());
        }
    }

    /// The most promising, no two of which are likely to have one cause.
    pub(super) fn take(&mut self, count: usize) -> Vec<Lead> {
        let mut chosen: Vec<Lead> = Vec::new();
        while chosen.len() < count {
            let is_apart = |lead: &&Lead| {
                chosen
                    .iter()
                    .all(|other| other.id != lead.id && other.needs.is_disjoint(&lead.needs))
            };
            let leads = self.open.values().flatten().filter(is_apart);
            let Some(best) = leads.min_by_key(|lead| self.rank(lead)).cloned() else { break };
            self.open.entry(best.id.clone()).or_default().retain(|lead| lead.needs != best.needs);
            chosen.push(best);
        }
        chosen
    }

    pub(super) fn follow(&self, lead: &Lead, stage: &Stage) -> Answer {
        inquiry::follow(lead, stage, &|discovery| self.is_news(discovery))
    }

    pub(super) fn close(&mut self, lead: &Lead, Answer { needs, is_fault, discovery, .. }: Answer) {
        let closed = Closed { id: lead.id.clone(), kind: lead.kind, needs, is_fault };
        self.open.values_mut().for_each(|leads| leads.retain(|lead| !closed.accounts_for(lead)));
        self.closed.push(closed);
        let discovery = discovery.filter(|discovery| self.is_news(discovery));
        self.discoveries.extend(discovery);
    }

    pub(super) fn found(&self) -> usize {
        self.discoveries.len()
    }

    /// The symptoms of which no lead has been followed.
    pub(super) fn open(&self) -> u64 {
        let open = self.open.iter().filter(|(_, leads)| !leads.is_empty());
        open.filter(|(id, _)| self.closed.iter().all(|closed| closed.id != **id)).count() as u64
    }

    pub(super) fn into_findings(self, policy: &Policy) -> Vec<Finding> {
        self.discoveries.into_iter().map(|discovery| discovery.into_finding(policy)).collect()
    }

    fn keep(&mut self, lead: Lead) {
        if self.closed.iter().any(|closed| closed.accounts_for(&lead)) {
            return;
        }
        let leads = self.open.entry(lead.id.clone()).or_default();
        leads.push(lead);
        leads.sort_by_key(Lead::rank);
        let mut seen = BTreeSet::new();
        leads.retain(|lead| seen.insert(lead.needs.clone()));
        leads.truncate(MOST_KEPT);
    }

    /// The lowest comes first: each symptom and each sort of symptom gets its turn.
    fn rank(&self, lead: &Lead) -> impl Ord + use<> {
        let alike = self.closed.iter().filter(|closed| closed.kind == lead.kind);
        let turns = alike.map(|closed| if closed.id == lead.id { 4 } else { 1 }).sum::<usize>();
        let handicap =
            if matches!(lead.kind, Kind::ModuleError | Kind::Prediction) { 1 } else { 3 };
        (handicap * (1 + turns), lead.rank())
    }

    fn is_news(&self, new: &Discovery) -> bool {
        !self.reported.iter().any(|old| old.is_same_fault(&new.finding))
            && !self.discoveries.iter().any(|old| old.covers(new))
    }
}

impl Lead {
    /// A symptom that lasts is seldom chance, and a simple trial is quick to shrink.
    fn rank(&self) -> (Reverse<u32>, usize, usize) {
        let lasts = self.failures.clamp(1, 32).ilog2() / 2;
        (Reverse(lasts), self.needs.len(), self.trial.scenes.len())
    }

    /// With whatever value.
    fn has(&self, need: &Need) -> bool {
        self.needs.iter().any(|own| own.name == need.name)
    }
}

impl Closed {
    /// Whether another lead is likely to end as this one did.
    fn accounts_for(&self, lead: &Lead) -> bool {
        let (is_same, has_needs) = (self.id == lead.id, !self.needs.is_empty());
        let is_alike = self.needs.is_subset(&lead.needs);
        match (self.is_fault, self.kind) {
            (false, _) => is_same && is_alike && (has_needs || lead.needs.is_empty()),
            // A setting that spoils one prediction or sound spoils many.
            (true, Kind::Prediction | Kind::Sound)
                if lead.kind == self.kind && has_needs && is_alike =>
            {
                true
            }
            (true, Kind::Prediction) => is_same && self.needs.iter().all(|need| lead.has(need)),
            (true, _) => is_same,
        }
    }
}
