//! Searching for a disagreement that no script reaches.
//!
//! A `trial` is a few `scenes`, played on the `stage` with some settings changed or some `props` added.
//! The `scout` has the ideas for them. Its `vocabulary` holds the `cvars` that the game reads and the
//! `words` that it listens for; those fill the `agenda`, and one that matters gets the `tour`. `chance`
//! goes on from the `corpus` of trials that have reached new code. What an oracle sees in a trial is
//! among the `leads`, until an `inquiry` has `shrunk` it to a finding or let it off.
//!
//! Every check takes a [`glance`], at the `unsent` cvars and at the `events` that the game can raise.
//!
//! Work is done in rounds. Each is drawn up beforehand, played in parallel and then taken in in order,
//! so the number of threads changes nothing.

mod agenda;
mod chance;
mod corpus;
mod cvars;
mod events;
mod inquiry;
mod leads;
mod props;
mod scenes;
mod scout;
mod shrunk;
mod stage;
mod tour;
mod trial;
mod unsent;
mod vocabulary;
mod words;

use std::ops::ControlFlow;
use std::sync::Arc;

use qvmkit_syscalls::Level;
use rayon::prelude::*;

use self::leads::Leads;
use self::scout::Scout;
use self::stage::{Stage, Work};
pub(crate) use self::unsent::{Suspect, suspects};
use crate::report::SearchCoverage;
use crate::{Check, Report, Scenario};

const IDEAS_IN_A_ROUND: usize = 24;
const LEADS_IN_A_ROUND: usize = 4;
/// The work of one unit of effort.
const UNIT: Work = 1000;

type Listener = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// How far to search beyond a scenario, once that has been played.
///
/// The same effort and seed give the same report on any machine.
#[derive(Clone)]
#[must_use]
pub struct Search {
    effort: u32,
    seed: u64,
    listener: Option<Arc<Listener>>,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The effort that has been spent.
    pub spent: u32,
    /// All that there is to spend.
    pub effort: u32,
    /// The findings that the search has made.
    pub findings: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self { effort: Self::DEFAULT_EFFORT, seed: 1, listener: None }
    }
}

impl Search {
    /// The effort unless another is set.
    pub const DEFAULT_EFFORT: u32 = 100;

    /// Sets how much work it does. A unit is about 1,000 server frames with one client.
    pub fn with_effort(self, effort: u32) -> Self {
        Self { effort, ..self }
    }

    /// Has it make other random choices. The seed is 1 unless it is set.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Has this called as it starts, and every second or so. On `Break` it reports what it has found.
    pub fn with_progress(
        self,
        listener: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// Adds what it finds to the report on a scenario. It prefers code that an `old` build lacks.
    pub(crate) fn run(
        &self,
        check: &Check,
        old: Option<&Check>,
        scenario: &Scenario,
        levels: Vec<Level>,
        report: &mut Report,
    ) {
        let Some(stage) = Stage::new(check, scenario, levels, report) else {
            return report
                .coverage
                .note("There was no search, as no match could begin.".to_owned());
        };
        let (mut scout, mut leads) =
            (Scout::new(&stage, old, report, self.seed), Leads::new(report));
        let (budget, mut spent, mut spent_on_leads) = (Work::from(self.effort) * UNIT, 0, 0);
        while self.tell(spent, leads.found()).is_continue() && spent < budget {
            // Leads get up to half of the work, and all of the last tenth if they need it.
            let is_closing = spent * 10 >= budget * 9;
            let count =
                if is_closing || spent_on_leads * 2 <= spent { LEADS_IN_A_ROUND } else { 0 };
            let chosen = leads.take(count);
            let count = if is_closing && !chosen.is_empty() { 0 } else { IDEAS_IN_A_ROUND };
            let ideas = scout.ideas(count, budget - spent);

            let (answers, harvests): (Vec<_>, Vec<_>) = rayon::join(
                || {
                    chosen
                        .par_iter()
                        .with_max_len(1)
                        .map(|lead| leads.follow(lead, &stage))
                        .collect()
                },
                || ideas.par_iter().with_max_len(1).map(|idea| stage.play(idea)).collect(),
            );
            for (lead, answer) in std::iter::zip(chosen, answers) {
                (spent, spent_on_leads) = (spent + answer.work, spent_on_leads + answer.work);
                leads.close(&lead, answer);
            }
            for (outcomes, work) in harvests {
                // Even an idea that cannot be played brings the end nearer.
                spent += work.max(1);
                for outcome in outcomes {
                    leads.note(&outcome);
                    scout.learn(outcome);
                }
            }
        }
        let (effort, seed) = (self.units(spent), self.seed);
        let (taken, tried) = scout.finish();
        report.coverage.search =
            Some(SearchCoverage { effort, seed, leads: leads.open(), ..tried });
        std::iter::zip(&mut report.experience.taken, &taken)
            .for_each(|(own, more)| own.merge(more));
        report.add_unmatched(leads.into_findings(&check.policy));
    }

    fn tell(&self, spent: Work, findings: usize) -> ControlFlow<()> {
        let progress = Progress { spent: self.units(spent), effort: self.effort, findings };
        self.listener.iter().try_for_each(|listener| listener(progress))
    }

    fn units(&self, work: Work) -> u32 {
        (work / UNIT).min(self.effort.into()) as u32
    }
}

/// Adds the faults that can be told without a search, though the scenario has not come upon them.
pub(crate) fn glance(check: &Check, scenario: &Scenario, levels: Vec<Level>, report: &mut Report) {
    let Some(stage) = Stage::new(check, scenario, levels, report) else { return };
    let (mut findings, unknown) = rayon::join(
        || unsent::try_suspects(&stage, report, &check.policy),
        || events::unknown_to_cgame(&stage, report),
    );
    findings.extend(check.policy.judge(Vec::from_iter(unknown)));
    report.add_unmatched(findings);
}
