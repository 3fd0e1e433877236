//! Taking all out of a trial that its symptom does not need.

use std::sync::Arc;

use super::leads::Lead;
use super::stage::{Stage, Work};
use super::trial::{Trial, Twist};
use crate::scenario::{Brush, Part, Scene, Step, Within};
use crate::session::Session;

/// In each of the two passes.
const MOST_TRIES: usize = 40;
/// A symptom should be plain to see in the end too.
const ENOUGH_FAILURES: u64 = 12;

/// A trial that still shows a lead's symptom.
pub(super) struct Shrunk<'a> {
    lead: &'a Lead,
    stage: &'a Stage,
    pub(super) best: Trial,
    /// The last twists that were tried, and the match at the end of the prelude with them.
    begun: Option<(Vec<Twist>, Session)>,
    pub(super) work: Work,
}

impl<'a> Shrunk<'a> {
    pub(super) fn new(lead: &'a Lead, stage: &'a Stage) -> Self {
        Self { lead, stage, best: lead.trial.clone(), begun: None, work: 0 }
    }

    /// Leaves only the twists, scenes and commands that matter.
    pub(super) fn drop_settings(&mut self) {
        self.descend(|trial| {
            let twists =
                fewer_twists(&trial.twists).map(|twists| Trial { twists, ..trial.clone() });
            let scenes =
                each_left_out(&trial.scenes).map(|scenes| Trial { scenes, ..trial.clone() });
            twists.chain(scenes).chain(each_scene(trial, without_settings)).collect()
        });
    }

    pub(super) fn drop_steps(&mut self) {
        self.descend(|trial| each_scene(trial, plainer).collect());
    }

    /// Whether the symptom is also there when all happens a little later.
    pub(super) fn is_steady(&mut self) -> bool {
        let pause = Step { ms: Within::nearest(23), ..Step::default() };
        let mut later = self.best.clone();
        later.scenes.insert(0, Arc::new(Scene { steps: vec![pause], ..Scene::default() }));
        self.failures(&later) > 0
    }

    /// Goes once through the simpler trials, each time from the best so far.
    fn descend(&mut self, simpler: impl Fn(&Trial) -> Vec<Trial>) {
        let mut rejected = 0;
        for _ in 0..MOST_TRIES {
            let Some(trial) = simpler(&self.best).into_iter().nth(rejected) else { break };
            if self.failures(&trial) >= self.lead.failures.div_ceil(2).min(ENOUGH_FAILURES) {
                // The way just before may be open now, as the other half of what is left.
                (self.best, rejected) = (trial, rejected.saturating_sub(1));
            } else {
                rejected += 1;
            }
        }
    }

    fn failures(&mut self, trial: &Trial) -> u64 {
        let Self { lead, stage, begun, work, .. } = self;
        if begun.as_ref().is_none_or(|(twists, _)| *twists != trial.twists) {
            let stem = Trial { scenes: Vec::new(), ..trial.clone() };
            *begun = stage.begin(&stem, work).map(|session| (stem.twists, session));
        }
        let played = begun.as_ref().and_then(|(_, stem)| stage.finish(stem, trial, work));
        let symptoms =
            played.map(|mut played| stage.symptoms(&mut played, trial)).unwrap_or_default();
        symptoms.get(&lead.id).map_or(0, |&(_, failures)| failures)
    }
}

fn each_left_out<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    (0..items.len()).map(|index| [&items[..index], &items[index + 1..]].concat())
}

fn fewer_twists(twists: &[Twist]) -> impl Iterator<Item = Vec<Twist>> {
    let halves = twists.iter().enumerate().flat_map(move |(index, twist)| {
        let brushes =
            if let Twist::Brush(brush) = twist { with_half_the_bits(brush) } else { Vec::new() };
        let with =
            move |brush| [&twists[..index], &[Twist::Brush(brush)], &twists[index + 1..]].concat();
        brushes.into_iter().map(with)
    });
    each_left_out(twists).chain(halves)
}

fn with_half_the_bits(brush: &Brush) -> Vec<Brush> {
    let bits = brush.contents.unwrap_or(brush.surface);
    let high = (0..bits.count_ones() / 2).fold(bits, |rest, _| rest & (rest - 1));
    let with = |bits| match brush.contents {
        Some(_) => Brush { contents: Some(bits), ..brush.clone() },
        None => Brush { surface: bits, ..brush.clone() },
    };
    if high == bits { Vec::new() } else { vec![with(high), with(bits & !high)] }
}

/// The trial with one of its scenes replaced, in each of these ways that changes it.
fn each_scene(trial: &Trial, ways: fn(&Scene) -> Vec<Scene>) -> impl Iterator<Item = Trial> {
    trial.scenes.iter().enumerate().flat_map(move |(index, old)| {
        ways(old).into_iter().filter(|new| *new != **old && !new.steps.is_empty()).map(move |new| {
            let mut trial = trial.clone();
            trial.scenes[index] = Arc::new(new);
            trial
        })
    })
}

fn without_settings(scene: &Scene) -> Vec<Scene> {
    let mut scenes = vec![Scene { players: Default::default(), ..scene.clone() }];
    for cvar in scene.cvars.keys() {
        scenes.push(edited(scene, |scene| _ = scene.cvars.remove(cvar)));
    }
    let steps = 0..scene.steps.len();
    scenes.extend(steps.map(|index| edited(scene, |scene| scene.steps[index].command = None)));
    scenes
}

fn plainer(scene: &Scene) -> Vec<Scene> {
    const EDITS: [fn(&mut Step); 9] = [
        |step| step.buttons.clear(),
        |step| step.buttons.retain(|button| button.mask() == crate::stock::BUTTON_ATTACK),
        |step| step.push = None,
        |step| step.command_ms = None,
        |step| (step.yaw, step.turn) = Default::default(),
        |step| step.pitch = None,
        |step| step.right = Within::default(),
        |step| step.up = Within::default(),
        |step| step.forward = Within::default(),
    ];
    let fewer = fewer_steps(&scene.steps).map(|steps| Scene { steps, ..scene.clone() });
    let others = scene.players.iter().flat_map(|(name, part)| {
        let parts = fewer_steps(&part.steps).map(|steps| Part { steps, ..part.clone() });
        parts.map(|part| edited(scene, |scene| _ = scene.players.insert(name.clone(), part)))
    });
    let alone = Scene { target: None, mortal_target: false, ..scene.clone() };
    let unarmed = Scene { weapons: None, ..scene.clone() };
    let calmer = EDITS.map(|edit| edited(scene, |scene| scene.steps.iter_mut().for_each(edit)));
    [alone, unarmed].into_iter().chain(fewer).chain(others).chain(calmer).collect()
}

fn fewer_steps(steps: &[Step]) -> impl Iterator<Item = Vec<Step>> {
    let (first, last) = steps.split_at(steps.len() / 2);
    let halves = [first.to_vec(), last.to_vec()].into_iter().filter(|_| steps.len() > 3);
    halves.chain(each_left_out(steps))
}

fn edited(scene: &Scene, edit: impl FnOnce(&mut Scene)) -> Scene {
    let mut scene = scene.clone();
    edit(&mut scene);
    scene
}
