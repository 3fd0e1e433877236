//! Random ideas: a trial that has reached new code, perhaps with one more twist, and random scenes.

use std::sync::Arc;

use fastrand::Rng;
use qvmkit_world::Vec3;

use super::corpus::Corpus;
use super::props;
use super::scenes::Library;
use super::trial::{Idea, Link, RIVAL, Trial, Twist};
use super::vocabulary::Vocabulary;
use crate::scenario::{Button, Finite, Part, Place, Scene, Step, Within};

const SHOOTS: usize = 5;
const MOST_TWISTS: usize = 6;

pub(super) fn idea(
    corpus: &mut Corpus,
    library: &Library,
    known: &Vocabulary,
    dice: &mut Rng,
) -> Idea {
    let (mut stem, mut shoots) = (corpus.pick(dice), Vec::new());
    match dice.u8(..12) {
        _ if stem.twists.len() >= MOST_TWISTS => {}
        0 | 1 => {
            let others = corpus.pick(dice).twists.into_iter();
            stem = others.filter(|twist| matches!(twist, Twist::Cvar(..))).fold(stem, Trial::with);
        }
        2 | 3 => {
            let (link, values) = Link::TRIED[dice.usize(..Link::TRIED.len())];
            stem = stem.with(Twist::Link(link, values[dice.usize(..values.len())]));
        }
        4 if known.landmarks[stem.map].is_empty() => {
            stem = furnishings(known, dice).into_iter().fold(stem, Trial::with);
            shoots.push(library.meeting.clone());
        }
        5 => stem.scenes.push(library.dying.clone()),
        6 if let Some(cvar) =
            dice.choice(&known.cvars).filter(|cvar| cvar.text.parse::<f32>().is_ok()) =>
        {
            stem = stem.with(Twist::Cvar(cvar.name.clone(), dice.u8(..8).to_string()));
        }
        7..10 if known.landmarks.len() > 1 => {
            stem.twists.retain(|twist| matches!(twist, Twist::Cvar(..) | Twist::Link(..)));
            stem.scenes.retain(|scene| scene.at.is_none());
            stem.map = dice.usize(1..known.landmarks.len());
        }
        _ => {}
    }
    shoots.extend((0..SHOOTS).map(|_| Arc::new(scene(library, known, stem.map, dice))));
    Idea { stem, shoots }
}

fn furnishings(known: &Vocabulary, dice: &mut Rng) -> Vec<Twist> {
    let (bit, class) = (1 << dice.u8(..32), dice.choice(&known.classes));
    match (dice.u8(..4), class) {
        (0, _) => props::volume(bit),
        (1, _) | (_, None) => props::surfaces(bit),
        (_, Some(class)) => props::furnishings(class, dice.u8(..) & dice.u8(..)),
    }
}

fn scene(library: &Library, known: &Vocabulary, map: usize, dice: &mut Rng) -> Scene {
    let mut scene = improvise(library, &known.landmarks[map], dice);
    if dice.u8(..3) == 0
        && let Some(step) = dice.choice(&mut scene.steps)
        && let Some(command) = dice.choice(&known.commands)
    {
        step.command = dice.choice(&command.lines).cloned();
    }
    scene
}

/// Random steps at one of the library's places or of these, or one of its scenes played otherwise.
fn improvise(library: &Library, landmarks: &[Vec3], dice: &mut Rng) -> Scene {
    let mut any = || Scene::clone(dice.choice(&library.scenes).unwrap_or(&library.sampler));
    let (mut scene, armed) = (any(), any());
    (scene.name, scene.repeat) = ("improvising".to_owned(), Within::default());
    scene.weapons = scene.weapons.or(armed.weapons);
    match dice.u8(..4) {
        0 => scene = Scene { name: scene.name, steps: steps(dice), ..Scene::default() },
        1 => scene.steps = steps(dice),
        _ => scene.steps.iter_mut().for_each(|step| vary(step, dice)),
    }
    if let (Some(at), Some(landmark)) = (&mut scene.at, dice.choice(landmarks)) {
        (*at, scene.offset) = (Place::Point(landmark.to_array().map(Finite)), Default::default());
    }
    if scene.at.is_some() && dice.u8(..8) == 0 {
        let offset = Some([dice.i16(40..200), dice.i16(-40..40), 0].map(|n| Finite(n.into())));
        let mut steps = steps(dice);
        steps[0].yaw = Some(Finite(180.0));
        let part = Part { at: None, offset, weapons: scene.weapons.clone(), steps };
        (scene.players, scene.target) = ([(RIVAL.to_owned(), part)].into(), None);
    }
    scene
}

fn steps(dice: &mut Rng) -> Vec<Step> {
    let step = |_| {
        let mut step = Step { forward: Within::nearest(127), ..Step::default() };
        (0..4).for_each(|_| vary(&mut step, dice));
        Step { ms: Within::nearest(length(dice)), ..step }
    };
    (0..6).map(step).collect()
}

/// Changes one thing about a step, or now and then nothing.
fn vary(step: &mut Step, dice: &mut Rng) {
    let any = dice.i32(-127..=127);
    let key = Within::nearest([127, 127, -127, 0, any][dice.usize(..5)]);
    let degrees = |dice: &mut Rng, most: i16| Finite(dice.i16(-most..=most).into());
    match dice.u8(..14) {
        0 => step.forward = key,
        1 | 2 => step.right = key,
        3 | 4 => step.up = key,
        5 => step.yaw = Some(degrees(dice, 180)),
        6 => step.pitch = Some(degrees(dice, 89)),
        7 => step.turn = degrees(dice, 360),
        8 => step.buttons.push(Button(0)),
        9 => step.buttons.push(Button(dice.u8(1..16))),
        10 => step.ms = Within::nearest(length(dice)),
        _ => {}
    }
    step.buttons.sort_by_key(|button| button.0);
    step.buttons.dedup();
}

/// In milliseconds: mostly a tap or a stride, and seldom long enough for something to run out.
fn length(dice: &mut Rng) -> i32 {
    match dice.u8(..100) {
        0 => dice.i32(2000..12_000),
        1..40 => dice.i32(16..120),
        _ => dice.i32(120..600),
    }
}
