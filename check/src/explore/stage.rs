//! Playing trials, and counting the work.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_syscalls::Level;
use qvmkit_vm::{Edge, Limits};

use super::trial::{Idea, Trial, Twist, first_word};
use crate::driver::Plan;
use crate::policy::Impact;
use crate::report::Kind;
use crate::scenario::Script;
use crate::session::{Phase, Session, Stop};
use crate::workarounds::Workarounds;
use crate::{Check, Policy, Report, Scenario, diagnosis, stock};

/// In server frames with one client. The others are what OpenArena takes, in that measure.
pub(super) type Work = u64;
pub(super) const BOOT: Work = 10;
pub(super) const CLONE: Work = 8;
const JOIN: Work = 6;
const DIAGNOSIS: Work = 300;

/// The instructions of one call. A limit on time would stop it elsewhere on each machine.
const FUEL: u64 = 500_000_000;

/// All that trials have in common.
pub(super) struct Stage {
    pub(super) check: Check,
    pub(super) scenario: Script,
    /// The scenario up to where it first puts the player somewhere.
    pub(super) prelude: Script,
    /// Most trials are played on the first.
    pub(super) levels: Vec<Level>,
    workarounds: Workarounds,
    /// The match there, at the end of the prelude.
    pub(super) root: Session,
}

/// What came of one trial.
pub(super) struct Outcome {
    pub(super) trial: Trial,
    /// The game's and cgame's, since its stem.
    pub(super) edges: [Vec<Edge>; 2],
    pub(super) symptoms: Symptoms,
    /// The keys of the serverinfo that have other values than without a twist.
    pub(super) announced: Vec<String>,
    /// Whether the match could go on.
    pub(super) is_sound: bool,
}

/// What the oracles saw, by `id`, with the number of comparisons that failed.
pub(super) type Symptoms = BTreeMap<String, (Kind, u64)>;

impl Stage {
    /// In the arena if the mod plays there, as only that has stations, and then on these levels.
    pub(super) fn new(
        check: &Check,
        scenario: &Scenario,
        mut levels: Vec<Level>,
        report: &Report,
    ) -> Option<Self> {
        let mut check = check.clone().with_policy(Policy::default());
        check.setup = check.setup.muted().with_limits(Limits::default().with_fuel(Some(FUEL)));
        let scenario = scenario.script.only_play();
        let (mut prelude, workarounds) = (scenario.clone(), report.experience.workarounds.clone());
        prelude.scenes = scenario.scenes.iter().take_while(|s| s.at.is_none()).cloned().collect();

        levels.retain(|level| !level.is_arena());
        levels.insert(0, Level::arena());
        let script = Trial::default().open_script(&prelude);
        let (home, root) = levels.iter().enumerate().find_map(|(index, level)| {
            let root = check.begin(plan(&check, level, &script, &workarounds)?);
            root.is_complete().then_some((index, root))
        })?;
        levels.drain(..home);
        Some(Self { check, scenario, prelude, levels, workarounds, root })
    }

    /// The stem's outcome comes first.
    pub(super) fn play(&self, Idea { stem, shoots }: &Idea) -> (Vec<Outcome>, Work) {
        let mut work = 0;
        let Some(mut begun) = self.begin(stem, &mut work) else { return (Vec::new(), work) };
        let shoots = shoots.iter().take_while(|_| begun.is_complete()).filter_map(|shoot| {
            let trial = stem.clone().then(shoot.clone());
            Some(self.outcome(&mut self.finish(&begun, &trial, &mut work)?, trial))
        });
        let mut outcomes = Vec::from_iter(shoots);
        outcomes.insert(0, self.outcome(&mut begun, stem.clone()));
        (outcomes, work)
    }

    pub(super) fn outcome_of_prelude(&self) -> Outcome {
        let edges = self.root.edges().map(|edges| edges.iter().collect());
        let (trial, symptoms, announced) = Default::default();
        Outcome { trial, edges, symptoms, announced, is_sound: true }
    }

    /// Plays a trial up to its last input. `None` is for one that no scenario could ask for.
    pub(super) fn begin(&self, trial: &Trial, work: &mut Work) -> Option<Session> {
        if trial.map == 0 && trial.twists.is_empty() {
            return self.resume(&self.root, trial, work, |_| {});
        }
        let session = self.check.begin(self.plan(trial)?);
        *work += BOOT + cost(&session);
        Some(session)
    }

    /// Plays the rest of a trial that has been begun.
    pub(super) fn finish(&self, stem: &Session, trial: &Trial, work: &mut Work) -> Option<Session> {
        trial.script(&self.prelude).objection().is_none().then_some(())?;
        self.resume(stem, trial, work, Session::finish)
    }

    pub(super) fn symptoms(&self, played: &mut Session, trial: &Trial) -> Symptoms {
        // A game is free to turn down a setting or a cheat, and an entity that lacks its keys is the map's fault.
        let has_entity = trial.twists.iter().any(|twist| matches!(twist, Twist::Entity(_)));
        let is_refusal = |stop: &Stop| {
            let is_cheat = stop.command.as_deref().map(first_word) == Some(stock::GIVE);
            stop.own_words().is_some() && (is_cheat || stop.phase != Phase::Playing)
        };
        if played.stops().iter().any(|stop| has_entity || is_refusal(stop)) {
            return Symptoms::new();
        }
        let seen = diagnosis::observe(played, &self.check.contract).observations.into_iter();
        let seen = seen.filter(|seen| seen.impact < Impact::Unprovided).map(|seen| seen.finding);
        seen.map(|seen| (seen.id.clone(), (seen.kind, seen.failures().unwrap_or(1)))).collect()
    }

    /// Checks a scenario afresh, as its user would.
    pub(super) fn check(&self, map: usize, text: &str, work: &mut Work) -> Option<Report> {
        let report = self.check.play_on(&self.levels[map], &Scenario::parse(text).ok()?).ok()?;
        *work += BOOT + DIAGNOSIS + report.coverage.snapshots;
        Some(report)
    }

    /// A trial's plan, which has the server's setup.
    pub(super) fn plan(&self, trial: &Trial) -> Option<Plan> {
        let script = trial.open_script(&self.prelude);
        plan(&self.check, &self.levels[trial.map], &script, &self.workarounds)
    }

    fn resume(
        &self,
        stem: &Session,
        trial: &Trial,
        work: &mut Work,
        and_then: fn(&mut Session),
    ) -> Option<Session> {
        let mut session = stem.resume(self.plan(trial)?);
        and_then(&mut session);
        *work += CLONE + cost(&session) - cost(stem);
        Some(session)
    }

    fn outcome(&self, played: &mut Session, trial: Trial) -> Outcome {
        let usual = BTreeSet::from_iter(self.root.game.server().serverinfo_cvars());
        let announced =
            played.game.server().serverinfo_cvars().filter(|cvar| !usual.contains(cvar));
        Outcome {
            announced: announced
                .map(|(key, _)| String::from_utf8_lossy(key).into_owned())
                .collect(),
            edges: played.edges().map(|edges| edges.iter().collect()),
            symptoms: self.symptoms(played, &trial),
            is_sound: played.is_complete(),
            trial,
        }
    }
}

fn plan(check: &Check, level: &Level, script: &Script, workarounds: &Workarounds) -> Option<Plan> {
    Plan::new(script, &check.setup.clone().with_level(level.clone()), workarounds).ok()
}

fn cost(session: &Session) -> Work {
    session.frames() + JOIN * session.clients() as Work
}
