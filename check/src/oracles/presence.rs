//! Is each thing drawn that the server has sent?
//!
//! A cgame may leave out what is far off or out of view, and draw a thing a little off its place. So
//! only what is near and ahead is looked for, and anything that is drawn close to it will do.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_match::Event;
use qvmkit_protocol::{EntityNumber, EntityState, MAX_CLIENTS, Snapshot};
use qvmkit_syscalls::abi::SharedEntity;
use qvmkit_world::{Contents, Entity, Vec3};

use super::tally::Tally;
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::wording;
use crate::policy::Impact;
use crate::report::{Cause, Kind};
use crate::stock;
use crate::subject::Class;

const RANGE: f32 = 768.0;
/// The cosine of the angle from the middle of the view, within which no cgame culls.
const AHEAD: f32 = 0.85;
const CLOSE: f32 = 48.0;
/// A rider would see itself sink into a mover that is drawn further from where cgame has it.
const TREMBLE: f32 = 2.0;
/// An item is hidden for a ping when it is taken, and a missile when it hits.
const LEAST_FAILURES: u64 = 20;

#[derive(Clone, Default)]
pub(super) struct Presence {
    /// What is in range in the last snapshot.
    things: BTreeMap<EntityNumber, Thing>,
    /// The classes of a real map. cgame loads no model for another item, which a cheat may have given.
    classes: Option<BTreeSet<String>>,
    /// By name.
    tallies: BTreeMap<String, Tally>,
}

#[derive(Clone)]
struct Thing {
    name: String,
    class: Class,
    state: EntityState,
    centre: Vec3,
    /// The time of the first snapshot that had it.
    since: i32,
}

impl Oracle for Presence {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match (event, view.snapshot()) {
            (Event::Arrived, Some(snapshot)) => self.receive(view, snapshot),
            (Event::Drawn(time), Some(_)) => self.look(view, time),
            (Event::Entered, _) => {
                let level = view.server.level();
                let class = |entity: Entity| entity.get("classname").map(str::to_owned);
                let classes = || level.map().entities().into_iter().filter_map(class).collect();
                self.classes = (!level.is_arena()).then(classes);
                self.things.clear();
            }
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.coverage.count("things drawn", self.tallies.values().map(|it| it.compared).sum());
        let is_missing = |(_, tally): &(&String, &Tally)| {
            tally.failed >= LEAST_FAILURES && tally.failed * 2 > tally.compared
        };
        let missing = Vec::from_iter(self.tallies.iter().filter(is_missing));
        let Some(&(first, tally)) = missing.first() else { return };
        let names = wording::list(missing.iter().map(|(name, _)| name));
        let summary = format!("cgame seldom or never draws {names} where the server has it");
        let advice =
            "Give cgame a case for its type and register its model, and set its place in s.pos.";
        let seen = tally.observation(Kind::Invisible, Impact::Noticeable, first, summary);
        record.observations.extend(seen.map(|seen| seen.caused_by(Cause::ClientOnly, advice)));
    }
}

impl Presence {
    fn receive(&mut self, view: View<'_>, snapshot: &Snapshot) {
        let mut earlier = std::mem::take(&mut self.things);
        for &state in &snapshot.entities {
            let Some(entity) = view.server.entity(state.number) else { continue };
            let (class, centre) = (Class::of(entity), entity.abs_min.midpoint(entity.abs_max));
            if centre.distance(snapshot.player.origin) > RANGE || !has_a_look(class, entity) {
                continue;
            }
            let same = earlier.remove(&state.number).filter(|thing| thing.class == class);
            let (name, since) = match same {
                Some(thing) => (thing.name, thing.since),
                None => (view.subject(entity).name, snapshot.time),
            };
            if class != Class::Item || self.classes.as_ref().is_none_or(|all| all.contains(&name)) {
                self.things.insert(state.number, Thing { name, class, state, centre, since });
            }
        }
    }

    fn look(&mut self, view: View<'_>, time: i32) {
        let Some(camera) = view.client().scene().view() else { return };
        // A mover's middle may be out of view while its edge is not.
        let is_ahead = |thing: &&Thing| {
            let direction = (thing.centre - camera.origin).normalize_or_zero();
            thing.class == Class::Mover || direction.dot(camera.axis[0]) > AHEAD
        };
        for thing in self.things.values().filter(|thing| thing.since < time).filter(is_ahead) {
            let tally = self.tallies.entry(thing.name.clone()).or_default();
            match thing.is_drawn(view) {
                true => tally.pass(),
                false => tally.fail(view.moment(time), String::new),
            }
        }
    }
}

impl Thing {
    fn is_drawn(&self, view: View<'_>) -> bool {
        let scene = view.client().scene();
        let position = scene.position(self.state.number);
        if self.class == Class::Mover {
            let drawn = view.client().drawn_model(self.state.model_index);
            return drawn
                .is_some_and(|it| position.is_none_or(|at| at.distance(it.origin) < TREMBLE));
        }
        // It may be drawn as it was a ping ago, or as it will be.
        let slack = CLOSE + self.state.pos.delta.length() * view.round_trip() as f32 / 1000.0;
        // Whether any other thing is in its place is for `entities`.
        let is_marker = self.class == Class::Other && self.state.pos.kind == stock::TR_STATIONARY;
        let place = position.filter(|_| !is_marker).unwrap_or(self.centre);
        let is_close = |at: Vec3| at.distance(place) < slack;
        position.is_none_or(is_close)
            && scene.entities().iter().any(|drawn| is_close(drawn.origin) && drawn.is_visible())
    }
}

/// A mod may have invisible walls, and entities that only mark a place.
fn has_a_look(class: Class, entity: &SharedEntity) -> bool {
    let EntityState { number, kind, flags, model_index, pos, apos, .. } = entity.state;
    match class {
        _ if flags & stock::EF_NODRAW != 0 => false,
        Class::Item => true,
        Class::Missile { .. } => pos.kind != stock::TR_STATIONARY,
        Class::Mover => pos.kind != stock::TR_STATIONARY || apos.kind != stock::TR_STATIONARY,
        Class::Player => {
            number.0 < MAX_CLIENTS as i32 && Contents(entity.contents).intersects(Contents::BODY)
        }
        Class::Other => kind == stock::ET_GENERAL && model_index != 0 && flags == 0,
    }
}
