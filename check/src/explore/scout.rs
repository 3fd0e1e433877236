//! Choosing what to try next.
//!
//! First the whole library is played, to learn what each scene reaches. Then comes an agenda of what
//! the mod has been seen to know. A share of each round, and in the end all of it, goes to chance.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use fastrand::Rng;
use qvmkit_syscalls::{RegisteredCvar, Side};
use qvmkit_vm::{CodeAddress, Edge};
use qvmkit_world::Vec3;

use super::corpus::Corpus;
use super::cvars::{Copies, Reading, another_value};
use super::scenes::{self, Library};
use super::stage::{BOOT, CLONE, Outcome, Stage, Work};
use super::trial::{Idea, Link, Trial, Twist, first_word};
use super::words::{self, Command};
use crate::driver::landmarks;
use crate::regions::{Taken, body};
use crate::report::SearchCoverage;
use crate::scenario::Scene;
use crate::{Check, Report};

/// One idea in so many is random, while there is an agenda.
const CHANCE: usize = 12;
const RANDOM_SHOOTS: usize = 5;
const MOST_TWISTS: usize = 6;
const TOUR_MS: u64 = 12_000;
/// A value is tried in so many settings, each of which leads to another place that reads it.
const MOST_CONTEXTS: usize = 3;
/// Bits far apart, as one may cancel its neighbour.
const BIT_GROUPS: [u32; 3] = [0x4924_9249, 0x9249_2492, 0x2492_4924];

/// The first is the most urgent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Survey,
    /// It bears on the code that the search prefers.
    Central,
    /// cgame may know of it, or a player can do it.
    Shared,
    /// A thing in a map, or another way through the game's code.
    Likely,
    Remote,
}

/// An item of the agenda.
struct Errand {
    idea: Idea,
    /// It is dropped if another trial has taken this edge of the game's by then.
    purpose: Option<Edge>,
}

pub(super) struct Scout<'a> {
    stage: &'a Stage,
    library: Library,
    corpus: Corpus,
    dice: Rng,
    agenda: BTreeMap<Urgency, VecDeque<Errand>>,
    /// The preferred edges that each of the library's scenes takes, until the tour has been drawn up.
    survey: Vec<(Arc<Scene>, BTreeSet<(usize, Edge)>)>,
    /// A few scenes that take most of those.
    tour: Vec<Arc<Scene>>,
    cvars: Vec<RegisteredCvar>,
    /// Those in blocks that have not been run, by function.
    readings: BTreeMap<CodeAddress, Vec<Reading>>,
    /// How often each cvar has been put on the agenda with each value.
    contexts: BTreeMap<(String, String), usize>,
    commands: Vec<Command>,
    classes: Vec<String>,
    /// For each map but the arena.
    landmarks: Vec<Vec<Vec3>>,
    tried: SearchCoverage,
}

impl<'a> Scout<'a> {
    pub(super) fn new(stage: &'a Stage, old: Option<&Check>, report: &Report, seed: u64) -> Self {
        let server = stage.root.game.server();
        let given = stage.check.setup.cvars(Side::Game);
        let is_free =
            |cvar: &RegisteredCvar| !given.iter().any(|set| set.0.eq_ignore_ascii_case(&cvar.name));
        let cvars = Vec::from_iter(server.registered_cvars().filter(is_free));
        let (copies, functions) =
            (Copies::new(server.module(), &cvars), server.module().functions());
        let readings =
            functions.iter().map(|each| (each.entry, copies.readings(each.entry))).collect();
        let (commands, classes) = rayon::join(|| words::commands(stage), || words::classes(stage));
        let levels = stage.levels.iter();
        let landmarks =
            levels.map(|level| if level.is_arena() { Vec::new() } else { landmarks(level.map()) });
        let mut scout = Self {
            stage,
            library: Library::new(stage, &report.coverage),
            corpus: Corpus::new(&stage.check, old),
            dice: Rng::with_seed(seed),
            agenda: BTreeMap::new(),
            survey: Vec::new(),
            tour: Vec::new(),
            cvars,
            readings,
            contexts: BTreeMap::new(),
            commands,
            classes,
            landmarks: landmarks.collect(),
            tried: SearchCoverage::default(),
        };
        scout.learn(stage.outcome_of_prelude());
        let Library { scenes, sampler, meeting, .. } = &scout.library;
        for scene in Vec::from_iter([sampler, meeting].into_iter().chain(scenes).cloned()) {
            scout.plan(Urgency::Survey, Trial::default(), [scene], None);
        }
        scout
    }

    /// So many, or as many as are likely to use up the work that is left.
    pub(super) fn ideas(&mut self, count: usize, mut left: Work) -> Vec<Idea> {
        if let Some(survey) = self.agenda.remove(&Urgency::Survey) {
            return survey.into_iter().map(|errand| errand.idea).collect();
        }
        if !self.survey.is_empty() {
            self.tour = tour(std::mem::take(&mut self.survey));
            self.draw_up_agenda();
        }
        let mut ideas = Vec::new();
        while ideas.len() < count && left > 0 {
            let planned = ((ideas.len() + 1) % CHANCE != 0).then(|| self.next_errand()).flatten();
            let idea = planned.unwrap_or_else(|| self.random_idea());
            left = left.saturating_sub(estimate(&idea));
            ideas.push(idea);
        }
        ideas
    }

    pub(super) fn learn(&mut self, outcome: Outcome) {
        let (news, trial) = (self.corpus.add(&outcome), &outcome.trial);
        self.note_tried(trial);
        if let ([scene], true) = (&trial.scenes[..], self.tour.is_empty()) {
            self.survey.push((scene.clone(), self.corpus.central_edges(&outcome)));
        }
        if !outcome.is_sound {
            return;
        }
        let [in_game, in_cgame] = news.functions;
        for entry in in_game {
            self.follow_readings(entry, trial);
        }
        // What has changed how one scene moves the player may change others.
        if let Some((last, before)) = trial.scenes.split_last()
            && *last == self.library.sampler
            && !self.tour.is_empty()
        {
            let stem = Trial { scenes: before.to_vec(), ..trial.clone() };
            if news.is_central {
                self.plan(Urgency::Central, stem.clone(), self.tour.clone(), None);
            }
            if !in_cgame.is_disjoint(&self.stage.check.regions.tracing) {
                self.plan(Urgency::Shared, stem, self.library.volley.clone(), None);
            }
        }
    }

    pub(super) fn finish(self) -> (Taken, SearchCoverage) {
        (self.corpus.taken, self.tried)
    }

    /// Tries other values of the cvars that a trial has been the first to read in this function.
    fn follow_readings(&mut self, entry: CodeAddress, trial: &Trial) {
        let game = self.stage.root.game.server().module();
        let Some((pending, code)) = self.readings.get_mut(&entry).zip(body(game, entry)) else {
            return;
        };
        let is_run = self.corpus.taken[0].blocks_run(code);
        for reading in Vec::from_iter(pending.extract_if(.., |reading| is_run[reading.block])) {
            let Reading { cvar, value, opens, .. } = reading;
            let is_shared = self.cvars.iter().any(|each| each.name == cvar && self.is_shared(each));
            let is_first_value = self.contexts.keys().all(|(name, _)| *name != cvar);
            let contexts = self.contexts.entry((cvar.clone(), value.clone())).or_default();
            let urgency = match (*contexts, self.corpus.prefers(entry), is_shared) {
                (MOST_CONTEXTS.., ..) => continue,
                (0, true, _) if opens.is_some() || is_first_value => Urgency::Central,
                (0, _, true) if opens.is_some() || is_first_value => Urgency::Shared,
                (_, true, _) => Urgency::Shared,
                (0, ..) if opens.is_some() => Urgency::Likely,
                _ => Urgency::Remote,
            };
            // The first try shows what cgame makes of the value too.
            let purpose = opens.filter(|_| *contexts > 0);
            *contexts += 1;
            let mut stem = trial.clone().with(Twist::Cvar(cvar, value));
            let last = stem.scenes.pop().filter(|last| *last != self.library.sampler);
            self.plan(
                urgency,
                stem,
                last.into_iter().chain([self.library.sampler.clone()]),
                purpose,
            );
        }
    }

    /// Whether cgame is sent it, or at least has its name.
    fn is_shared(&self, cvar: &RegisteredCvar) -> bool {
        let [_, cgame] = self.stage.check.modules();
        let mut strings = cgame.image().lit.split(|&byte| byte == 0);
        strings.any(|string| string.eq_ignore_ascii_case(cvar.name.as_bytes()))
    }

    fn draw_up_agenda(&mut self) {
        let Library { sampler, meeting, .. } = &self.library;
        let (sampler, meeting) = (sampler.clone(), meeting.clone());
        let twisted = |twists| Trial { twists, ..Trial::default() };
        let mut errands = Vec::new();
        for Command { name, lines } in &self.commands {
            errands.extend(lines.iter().enumerate().map(|(index, line)| {
                let urgency = match index {
                    0 if line == name => Urgency::Shared,
                    ..2 => Urgency::Likely,
                    _ => Urgency::Remote,
                };
                (urgency, Trial::default().then(scenes::typing(line)), &sampler)
            }));
        }
        for (link, values) in Link::TRIED {
            errands.push((Urgency::Shared, twisted(vec![Twist::Link(link, values[0])]), &sampler));
        }
        for cvar in &self.cvars {
            let is_planned = self.contexts.keys().any(|(name, _)| *name == cvar.name);
            let Some(value) = another_value(&cvar.text).filter(|_| !is_planned) else { continue };
            let urgency = if self.is_shared(cvar) { Urgency::Shared } else { Urgency::Remote };
            errands.push((urgency, twisted(vec![Twist::Cvar(cvar.name.clone(), value)]), &sampler));
        }
        if self.stage.levels[0].is_arena() {
            let brushes = BIT_GROUPS
                .into_iter()
                .flat_map(|bits| [scenes::surfaces(bits), scenes::volume(bits)]);
            errands.extend(brushes.map(|twists| (Urgency::Shared, twisted(twists), &meeting)));
            let entities = self.classes.iter().map(|class| twisted(scenes::furnishings(class, 0)));
            errands.extend(entities.map(|stem| (Urgency::Likely, stem, &meeting)));
        }
        for (urgency, stem, shoot) in errands {
            self.plan(urgency, stem, [shoot.clone()], None);
        }
        // A small effort gets through only some of each list, and another seed gives it others.
        self.agenda.values_mut().for_each(|list| self.dice.shuffle(list.make_contiguous()));
    }

    fn plan(
        &mut self,
        urgency: Urgency,
        stem: Trial,
        shoots: impl IntoIterator<Item = Arc<Scene>>,
        purpose: Option<Edge>,
    ) {
        let idea = Idea { stem, shoots: shoots.into_iter().collect() };
        self.agenda.entry(urgency).or_default().push_back(Errand { idea, purpose });
    }

    fn next_errand(&mut self) -> Option<Idea> {
        let mut errands =
            std::iter::from_fn(|| self.agenda.values_mut().find_map(VecDeque::pop_front));
        let is_open = |errand: &Errand| {
            errand.purpose.is_none_or(|edge| !self.corpus.taken[0].contains(edge))
        };
        errands.find(is_open).map(|errand| errand.idea)
    }

    fn random_idea(&mut self) -> Idea {
        let mut stem = self.corpus.pick(&mut self.dice);
        let mut shoots = Vec::new();
        match self.dice.u8(..12) {
            _ if stem.twists.len() >= MOST_TWISTS => {}
            0 | 1 => {
                let other = self.corpus.pick(&mut self.dice).twists.into_iter();
                stem =
                    other.filter(|twist| matches!(twist, Twist::Cvar(..))).fold(stem, Trial::with);
            }
            2 | 3 => {
                let (link, values) = Link::TRIED[self.dice.usize(..Link::TRIED.len())];
                stem = stem.with(Twist::Link(link, values[self.dice.usize(..values.len())]));
            }
            4 if self.stage.levels[stem.map].is_arena() => {
                stem = self.random_furnishings().into_iter().fold(stem, Trial::with);
                shoots.push(self.library.meeting.clone());
            }
            6 if let Some(cvar) =
                self.dice.choice(&self.cvars).filter(|cvar| cvar.text.parse::<f32>().is_ok()) =>
            {
                stem = stem.with(Twist::Cvar(cvar.name.clone(), self.dice.u8(..8).to_string()));
            }
            5 => stem.scenes.push(self.library.dying.clone()),
            7..10 if self.stage.levels.len() > 1 => {
                stem.twists.retain(|twist| matches!(twist, Twist::Cvar(..) | Twist::Link(..)));
                stem.scenes.retain(|scene| scene.at.is_none());
                stem.map = self.dice.usize(1..self.stage.levels.len());
            }
            _ => {}
        }
        shoots.extend((0..RANDOM_SHOOTS).map(|_| Arc::new(self.random_scene(stem.map))));
        Idea { stem, shoots }
    }

    fn random_furnishings(&mut self) -> Vec<Twist> {
        let (bit, class) = (1 << self.dice.u8(..32), self.dice.choice(&self.classes));
        match (self.dice.u8(..4), class) {
            (0, _) => scenes::volume(bit),
            (1, _) | (_, None) => scenes::surfaces(bit),
            (_, Some(class)) => scenes::furnishings(class, self.dice.u8(..) & self.dice.u8(..)),
        }
    }

    fn random_scene(&mut self, map: usize) -> Scene {
        let mut scene = self.library.improvise(&self.landmarks[map], &mut self.dice);
        if self.dice.u8(..3) == 0
            && let Some(step) = self.dice.choice(&mut scene.steps)
            && let Some(command) = self.dice.choice(&self.commands)
        {
            step.command = self.dice.choice(&command.lines).cloned();
        }
        scene
    }

    fn note_tried(&mut self, trial: &Trial) {
        self.tried.trials += u64::from(!trial.scenes.is_empty());
        self.tried.commands.extend(trial.commands().map(|line| first_word(line).to_owned()));
        for twist in &trial.twists {
            match twist {
                Twist::Cvar(name, _) => _ = self.tried.cvars.insert(name.clone()),
                Twist::Entity(entity) => _ = self.tried.classes.insert(entity.class.clone()),
                Twist::Link(..) | Twist::Brush(_) => {}
            }
        }
    }
}

/// Takes the scene with the most new edges for its length, for as long as there is time.
fn tour(mut survey: Vec<(Arc<Scene>, BTreeSet<(usize, Edge)>)>) -> Vec<Arc<Scene>> {
    let (mut tour, mut length) = (Vec::new(), 0);
    let worth =
        |(scene, edges): &(Arc<Scene>, BTreeSet<_>)| edges.len() as u64 * 100_000 / usual_ms(scene);
    while length < TOUR_MS
        && let Some(best) = (0..survey.len()).max_by_key(|&index| worth(&survey[index]))
    {
        let (scene, taken) = survey.remove(best);
        survey.iter_mut().for_each(|(_, edges)| edges.retain(|edge| !taken.contains(edge)));
        length += usual_ms(&scene);
        tour.push(scene);
    }
    tour
}

fn usual_ms(scene: &Scene) -> u64 {
    let preparation = if scene.weapons.is_some() { 2000 } else { 500 };
    preparation + scene.steps.iter().map(|step| step.ms.get() as u64).sum::<u64>()
}

fn estimate(Idea { stem, shoots }: &Idea) -> Work {
    const FRAME_MS: u64 = 50;
    BOOT + stem
        .scenes
        .iter()
        .chain(shoots)
        .map(|scene| CLONE + usual_ms(scene) / FRAME_MS)
        .sum::<Work>()
}
