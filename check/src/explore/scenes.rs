//! The scenes that trials are made of, and the things that they put in the arena.

use std::sync::Arc;

use fastrand::Rng;
use qvmkit_world::{Contents, Vec3};

use super::stage::Stage;
use super::trial::{RIVAL, Twist};
use crate::report::Coverage;
use crate::scenario::{
    Brush, Button, Entity, Finite, Part, Place, Scene, Setting, Step, Weapons, Within,
};
use crate::{Scenario, stock};

/// The station at which things are added.
const SITE: &str = "flat";

pub(super) struct Library {
    /// Those of the user's scenario and of the default one, each with one weapon at most.
    pub(super) scenes: Vec<Arc<Scene>>,
    pub(super) sampler: Arc<Scene>,
    /// One for each weapon.
    pub(super) volley: Vec<Arc<Scene>>,
    pub(super) meeting: Arc<Scene>,
    pub(super) dying: Arc<Scene>,
}

impl Library {
    /// `seen` is what the user's scenario covered.
    pub(super) fn new(stage: &Stage, seen: &Coverage) -> Self {
        let mut scenes = stage.scenario.scenes.clone();
        let default = Scenario::default().0.scenes;
        scenes.extend(default.into_iter().filter(|scene| !stage.scenario.scenes.contains(scene)));
        scenes.retain(|scene| scene.at.is_some() && !scene.optional);
        let own =
            Scenario::parse(include_str!("scenes.toml")).expect("the scenes are valid").0.scenes;
        let [sampler, firing, meeting, dying] =
            std::array::from_fn(|index| Arc::new(own[index].clone()));
        let scenes = scenes.into_iter().flat_map(|scene| by_weapon(scene, seen)).map(Arc::new);
        let volley = by_weapon(Scene::clone(&firing), seen).into_iter().map(Arc::new).collect();
        Self { scenes: scenes.collect(), sampler, volley, meeting, dying }
    }

    /// Random steps at one of the library's places or of these, or one of its scenes played otherwise.
    pub(super) fn improvise(&self, landmarks: &[Vec3], dice: &mut Rng) -> Scene {
        let mut any = || Scene::clone(dice.choice(&self.scenes).unwrap_or(&self.sampler));
        let (mut scene, armed) = (any(), any());
        (scene.name, scene.repeat) = ("improvising".to_owned(), Within::default());
        scene.weapons = scene.weapons.or(armed.weapons);
        match dice.u8(..4) {
            0 => scene = Scene { name: scene.name, steps: steps(dice), ..Scene::default() },
            1 => scene.steps = steps(dice),
            _ => scene.steps.iter_mut().for_each(|step| vary(step, dice)),
        }
        if let (Some(at), Some(landmark)) = (&mut scene.at, dice.choice(landmarks)) {
            (*at, scene.offset) =
                (Place::Point(landmark.to_array().map(Finite)), Default::default());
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
}

pub(super) fn typing(line: &str) -> Arc<Scene> {
    let step = Step { command: Some(line.to_owned()), ms: Within::nearest(200), ..Step::default() };
    Arc::new(Scene { name: "typing".to_owned(), steps: vec![step], ..Scene::default() })
}

fn by_weapon(scene: Scene, seen: &Coverage) -> Vec<Scene> {
    let Some(weapons) = &scene.weapons else { return vec![scene] };
    let is_wanted = |&number: &u8| match (weapons, seen.weapons.get(&number.into())) {
        (Weapons::Missiles, weapon) => weapon.is_some_and(|weapon| weapon.missile.is_some()),
        // A scenario that took up no weapon tells nothing of which there are.
        (Weapons::All, weapon) => weapon.is_some() || seen.weapons.len() <= 1,
        (Weapons::Numbers(_), _) => true,
    };
    let with = |number| Scene { weapons: Some(Weapons::Numbers(vec![number])), ..scene.clone() };
    weapons.candidates().into_iter().filter(is_wanted).map(with).collect()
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

/// On the way of the meeting, so far ahead.
pub(super) fn entity(class: &str, ahead: f32) -> Entity {
    let (at, offset) = (Place::Named(SITE.to_owned()), [ahead, 0.0, 0.0].map(Finite));
    Entity { class: class.to_owned(), at, offset, size: None, keys: Default::default() }
}

/// An entity of this class, and what it takes to set it going.
pub(super) fn furnishings(class: &str, spawn_flags: u8) -> Vec<Twist> {
    const NEAR: f32 = 140.0;
    let with = |mut entity: Entity, key: &str, value: &str| {
        entity.keys.insert(key.to_owned(), Setting(value.to_owned()));
        entity
    };
    let sized = |entity, size: [f32; 3]| Entity { size: Some(size.map(Finite)), ..entity };
    let aim = Entity { offset: [400.0, 0.0, 120.0].map(Finite), ..entity(stock::PLACE_CLASS, 0.0) };
    let mut subject = with(entity(class, NEAR), "target", "aim");
    if spawn_flags != 0 {
        subject = with(subject, "spawnflags", &spawn_flags.to_string());
    }
    let mut entities = vec![with(aim, "targetname", "aim")];
    entities.extend(match class.split('_').next() {
        Some("trigger") => vec![sized(subject, [96.0; 3])],
        Some("func") => {
            let low = Entity { offset: [NEAR + 60.0, 0.0, -16.0].map(Finite), ..subject };
            vec![sized(low, [192.0, 128.0, 14.0])]
        }
        Some("target" | "shooter") => {
            let trigger = sized(entity(stock::TRIGGER_CLASS, NEAR), [32.0; 3]);
            vec![with(subject, "targetname", "subject"), with(trigger, "target", "subject")]
        }
        _ => vec![subject],
    });
    entities.into_iter().map(Twist::Entity).collect()
}

/// A floor and a wall with these flags.
pub(super) fn surfaces(surface: u32) -> Vec<Twist> {
    let floor = brush([200.0, 0.0, -23.0], [320.0, 256.0, 2.0]);
    let wall = brush([376.0, 0.0, 104.0], [32.0, 256.0, 256.0]);
    [floor, wall].map(|brush| Twist::Brush(Brush { surface, ..brush })).into()
}

/// A volume with those of these bits that the engine gives no meaning.
pub(super) fn volume(bits: u32) -> Vec<Twist> {
    let known = Contents::ALL.iter_names().map(|(_, bit)| bit).filter(|&bit| bit != Contents::ALL);
    let contents = Some(known.fold(bits, |bits, bit| bits & !bit.0));
    vec![Twist::Brush(Brush { contents, ..brush([260.0, 0.0, 104.0], [256.0; 3]) })]
}

fn brush(offset: [f32; 3], size: [f32; 3]) -> Brush {
    let at = Place::Named(SITE.to_owned());
    Brush { at, offset: offset.map(Finite), size: size.map(Finite), contents: None, surface: 0 }
}
