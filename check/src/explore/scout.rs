//! Choosing what to try next.
//!
//! First the whole library is played, to learn what each scene reaches. Then comes an agenda of what
//! the mod has been seen to know. A share of each round, and in the end all of it, goes to chance.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use qvmkit_vm::CodeAddress;

use super::agenda::{Agenda, Urgency};
use super::corpus::{Corpus, News};
use super::cvars::{self, Copies, Reading, another_value};
use super::scenes::{self, Library};
use super::stage::{BOOT, CLONE, Outcome, Stage, Work};
use super::tour::{self, Leg};
use super::trial::{Idea, Link, Trial, Twist, first_word};
use super::vocabulary::Vocabulary;
use super::words::Command;
use super::{chance, props};
use crate::regions::{Taken, body};
use crate::report::SearchCoverage;
use crate::scenario::Scene;
use crate::{Check, Report};

/// One idea in so many is random, while there is an agenda. It takes the work of five others.
const CHANCE: usize = 12;
/// A value is tried in so many settings, each of which leads to another place that reads it.
const MOST_CONTEXTS: usize = 3;
/// Bits far apart, as one may cancel its neighbour.
const BIT_GROUPS: [u32; 3] = [0x4924_9249, 0x9249_2492, 0x2492_4924];

pub(super) struct Scout<'a> {
    stage: &'a Stage,
    library: Library,
    known: Vocabulary,
    corpus: Corpus,
    agenda: Agenda,
    dice: Rng,
    phase: Phase,
    /// Those in blocks that have not been run, by function.
    readings: BTreeMap<CodeAddress, Vec<Reading>>,
    /// How often each cvar has been put on the agenda with each value.
    contexts: BTreeMap<String, BTreeMap<String, usize>>,
    tried: SearchCoverage,
}

enum Phase {
    Starting,
    Surveying(Vec<Leg>),
    /// With the tour that the survey has given.
    Exploring(Vec<Arc<Scene>>),
}

impl<'a> Scout<'a> {
    pub(super) fn new(stage: &'a Stage, old: Option<&Check>, report: &Report, seed: u64) -> Self {
        let (known, server) = (Vocabulary::new(stage), stage.root.game.server());
        let copies = Copies::new(server.module(), &known.cvars);
        let readings = server.module().functions().iter().map(|function| {
            let mut asked = cvars::asked_for(server, function.entry);
            asked.retain(|reading| cvars::is_free(&stage.check, &reading.cvar));
            (function.entry, [copies.readings(function.entry), asked].concat())
        });
        let mut scout = Self {
            stage,
            readings: readings.collect(),
            library: Library::new(stage, &report.coverage),
            known,
            corpus: Corpus::new(&stage.check, old),
            agenda: Agenda::default(),
            dice: Rng::with_seed(seed),
            phase: Phase::Starting,
            contexts: BTreeMap::new(),
            tried: SearchCoverage::default(),
        };
        scout.learn(stage.outcome_of_prelude());
        scout
    }

    /// So many, or as many as are likely to use up the work that is left.
    pub(super) fn ideas(&mut self, count: usize, mut left: Work) -> Vec<Idea> {
        let mut is_affordable = |idea: &Idea| {
            let rest = left.saturating_sub(estimate(idea));
            std::mem::replace(&mut left, rest) > 0
        };
        match &mut self.phase {
            Phase::Starting => {
                self.phase = Phase::Surveying(Vec::new());
                let Library { scenes, sampler, meeting, .. } = &self.library;
                let scenes = [sampler, meeting].into_iter().chain(scenes);
                return scenes
                    .map(|scene| Idea::new(Trial::default(), [scene]))
                    .take_while(is_affordable)
                    .collect();
            }
            Phase::Surveying(legs) => {
                self.phase = Phase::Exploring(tour::draw_up(std::mem::take(legs)));
                self.draw_up_agenda();
            }
            Phase::Exploring(_) => {}
        }
        let mut ideas = Vec::new();
        while ideas.len() < count {
            let is_planned = (ideas.len() + 1) % CHANCE != 0;
            let planned = is_planned.then(|| self.agenda.pop(&self.corpus.taken[0])).flatten();
            let Self { corpus, library, known, dice, .. } = self;
            let idea = planned.unwrap_or_else(|| chance::idea(corpus, library, known, dice));
            if !is_affordable(&idea) {
                break;
            }
            ideas.push(idea);
        }
        ideas
    }

    pub(super) fn learn(&mut self, outcome: Outcome) {
        let (news, trial) = (self.corpus.add(&outcome), &outcome.trial);
        self.note_tried(trial);
        if let (Phase::Surveying(legs), [scene]) = (&mut self.phase, &trial.scenes[..]) {
            legs.push((scene.clone(), self.corpus.central_edges(&outcome)));
        }
        if outcome.is_sound {
            news.functions[0].iter().for_each(|&entry| self.follow_readings(entry, trial));
            self.follow_sample(&outcome, &news);
        }
    }

    pub(super) fn finish(self) -> (Taken, SearchCoverage) {
        (self.corpus.taken, self.tried)
    }

    /// What has changed how the sampler goes may change other scenes too.
    fn follow_sample(&mut self, Outcome { trial, announced, .. }: &Outcome, news: &News) {
        let (Phase::Exploring(tour), mut stem) = (&self.phase, trial.clone()) else { return };
        if stem.scenes.pop().is_none_or(|last| last != self.library.sampler) {
            return;
        }
        let is_announced = announced.iter().any(|key| self.known.is_shared(key));
        if news.is_central || (is_announced && news.worth > 0 && stem.twists.len() == 1) {
            let urgency = if news.is_central { Urgency::Central } else { Urgency::Likely };
            self.agenda.push(urgency, Idea::new(stem.clone(), tour), None);
        }
        if !news.functions[1].is_disjoint(&self.stage.check.regions.tracing) {
            self.agenda.push(Urgency::Shared, Idea::new(stem, &self.library.volley), None);
        }
    }

    /// Tries other values of the cvars that a trial has been the first to read in this function.
    fn follow_readings(&mut self, entry: CodeAddress, trial: &Trial) {
        let [game, _] = self.stage.check.modules();
        let Some((pending, code)) = self.readings.get_mut(&entry).zip(body(game, entry)) else {
            return;
        };
        let is_run = self.corpus.taken[0].blocks_run(code);
        for Reading { cvar, value, opens, .. } in
            pending.extract_if(.., |reading| is_run[reading.block])
        {
            let values = self.contexts.entry(cvar.clone()).or_default();
            let is_telling = opens.is_some() || values.is_empty();
            let contexts = values.entry(value.clone()).or_default();
            let urgency = match (*contexts, self.corpus.prefers(entry)) {
                (MOST_CONTEXTS.., _) => continue,
                (0, true) if is_telling => Urgency::Central,
                (_, true) => Urgency::Shared,
                (0, false) if is_telling && self.known.is_shared(&cvar) => Urgency::Shared,
                (0, false) if opens.is_some() => Urgency::Likely,
                _ => Urgency::Remote,
            };
            // The first try also shows what cgame makes of the value.
            let purpose = opens.filter(|_| *contexts > 0);
            *contexts += 1;
            let (mut stem, sampler) =
                (trial.clone().with(Twist::Cvar(cvar, value)), &self.library.sampler);
            let last = stem.scenes.pop().filter(|last| last != sampler);
            self.agenda.push(urgency, Idea::new(stem, last.iter().chain([sampler])), purpose);
        }
    }

    fn draw_up_agenda(&mut self) {
        let (Library { sampler, meeting, .. }, known) = (&self.library, &self.known);
        let mut plan =
            |urgency, stem, shoot| self.agenda.push(urgency, Idea::new(stem, [shoot]), None);
        let twisted = |twists| Trial { twists, ..Trial::default() };
        for Command { name, lines } in &known.commands {
            for (index, line) in lines.iter().enumerate() {
                let urgency = match index {
                    _ if line == name => Urgency::Shared,
                    ..2 => Urgency::Likely,
                    _ => Urgency::Remote,
                };
                plan(urgency, Trial::default().then(scenes::typing(line)), sampler);
            }
        }
        for name in &known.switches {
            plan(Urgency::Shared, twisted(vec![Twist::Switch(name.clone())]), sampler);
        }
        for (link, values) in Link::TRIED {
            plan(Urgency::Shared, twisted(vec![Twist::Link(link, values[0])]), sampler);
        }
        for cvar in known.cvars.iter().filter(|cvar| !self.contexts.contains_key(&cvar.name)) {
            let Some(value) = another_value(&cvar.text) else { continue };
            let urgency =
                if known.is_shared(&cvar.name) { Urgency::Shared } else { Urgency::Remote };
            plan(urgency, twisted(vec![Twist::Cvar(cvar.name.clone(), value)]), sampler);
        }
        if self.stage.levels[0].is_arena() {
            for bits in BIT_GROUPS {
                plan(Urgency::Shared, twisted(props::surfaces(bits)), meeting);
                plan(Urgency::Shared, twisted(props::volume(bits)), meeting);
            }
            for class in &known.classes {
                plan(Urgency::Likely, twisted(props::furnishings(class, 0)), meeting);
            }
        }
        self.agenda.shuffle(&mut self.dice);
    }

    fn note_tried(&mut self, trial: &Trial) {
        self.tried.trials += u64::from(!trial.scenes.is_empty());
        self.tried.commands.extend(trial.commands().map(|line| first_word(line).to_owned()));
        for twist in &trial.twists {
            match twist {
                Twist::Cvar(name, _) | Twist::Switch(name) => {
                    _ = self.tried.cvars.insert(name.clone())
                }
                Twist::Entity(entity) => _ = self.tried.classes.insert(entity.class.clone()),
                Twist::Link(..) | Twist::Brush(_) => {}
            }
        }
    }
}

fn estimate(Idea { stem, shoots }: &Idea) -> Work {
    const FRAME_MS: u64 = 50;
    let scenes = stem.scenes.iter().chain(shoots);
    BOOT + scenes.map(|scene| CLONE + tour::usual_ms(scene) / FRAME_MS).sum::<Work>()
}
