//! What the oracles have seen, and the two that only keep a record.

use std::collections::BTreeMap;
use std::fmt;

use qvmkit_match::Event;
use qvmkit_world::Vec3;

use super::{Oracle, Sample, View};
use crate::contract::Contract;
use crate::diagnosis::Observation;
use crate::report::{Behaviour, Coverage, Footage, Route};

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) observations: Vec<Observation>,
    pub(crate) coverage: Coverage,
    pub(crate) behaviour: Behaviour,
    pub(crate) digest: Digest,
    pub(crate) samples: Vec<Sample>,
    pub(crate) footage: Option<Footage>,
}

/// The way that the server takes the player through each scene, by the scene's index.
#[derive(Clone, Default)]
pub(super) struct Routes(BTreeMap<usize, Route>);

impl Oracle for Routes {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        if let Event::Think(think) = event
            && let Some(scene) = view.scene.filter(|&scene| view.plan.scenes[scene].is_repeatable())
        {
            let start = || Route::new(view.scene_name().to_string(), think.before.origin);
            self.0
                .entry(scene)
                .or_insert_with(start)
                .extend(think.after.origin, think.after.velocity);
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.behaviour.routes = std::mem::take(&mut self.0);
    }
}

/// A hash of every position and velocity. It is FNV-1a, whose values, unlike the standard hasher's,
/// never change.
#[derive(Clone)]
pub(crate) struct Digest(u64);

impl Default for Digest {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Digest {
    fn add(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x100_0000_01b3);
    }

    fn add_vector(&mut self, value: Vec3) {
        // Processors differ in the bits that they give a NaN.
        let bits = |component: f32| if component.is_nan() { u32::MAX } else { component.to_bits() };
        value.to_array().into_iter().for_each(|component| self.add(bits(component).into()));
    }
}

impl Oracle for Digest {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        if let Event::Think(think) = event {
            self.add_vector(think.after.origin);
        } else if let Some(snapshot) = view.drawn_snapshot(event) {
            let shown = view.client().scene();
            let numbers =
                snapshot.entities.iter().map(|state| state.number).chain([view.own_entity()]);
            numbers.filter_map(|number| shown.position(number)).for_each(|at| self.add_vector(at));
            shown.loops().iter().for_each(|sound| self.add_vector(sound.velocity));
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.digest.add(self.0);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
