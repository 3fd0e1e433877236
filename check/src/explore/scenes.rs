//! The scenes that trials are made of.

use std::sync::Arc;

use super::stage::Stage;
use crate::Scenario;
use crate::report::Coverage;
use crate::scenario::{Scene, Step, Weapons, Within};

pub(super) struct Library {
    /// Those of the user's scenario and of the default one, each with one weapon at most.
    pub(super) scenes: Vec<Arc<Scene>>,
    pub(super) sampler: Arc<Scene>,
    /// One for each weapon.
    pub(super) volley: Vec<Arc<Scene>>,
    pub(super) meeting: Arc<Scene>,
    pub(super) dying: Arc<Scene>,
    pub(super) stride: Arc<Scene>,
}

impl Library {
    /// `seen` is what the user's scenario covered.
    pub(super) fn new(stage: &Stage, seen: &Coverage) -> Self {
        let mut scenes = stage.scenario.scenes.clone();
        let default = Scenario::default().script.scenes;
        scenes.extend(default.into_iter().filter(|scene| !stage.scenario.scenes.contains(scene)));
        scenes.retain(|scene| scene.at.is_some() && !scene.optional);
        let own = Scenario::parse(include_str!("scenes.toml"))
            .expect("the scenes are valid")
            .script
            .scenes;
        let [sampler, firing, meeting, dying, stride] =
            std::array::from_fn(|index| Arc::new(own[index].clone()));
        let scenes = scenes.into_iter().flat_map(|scene| by_weapon(scene, seen)).map(Arc::new);
        let volley = by_weapon(Scene::clone(&firing), seen).into_iter().map(Arc::new).collect();
        Self { scenes: scenes.collect(), sampler, volley, meeting, dying, stride }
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
