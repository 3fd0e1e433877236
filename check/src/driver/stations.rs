//! The places in a map that scenarios name.

use std::iter::Cycle;
use std::vec;

use qvmkit_syscalls::Level;
use qvmkit_world::{Axes, Entity, Map, Shape, Sweep, Vec3};

use crate::scenario::{Finite, Place, unknown};
use crate::stock;

/// A box that rests exactly on a floor is inside it.
const CLEARANCE: f32 = 0.2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) origin: Vec3,
    pub(super) yaw: f32,
}

impl Spot {
    pub(super) fn shifted(self, offset: [Finite; 3]) -> Self {
        Self { origin: self.origin + relative(offset, self.yaw), ..self }
    }
}

/// Turns forward, right and up into the map's axes.
pub(super) fn relative([forward, right, up]: [Finite; 3], yaw: f32) -> Vec3 {
    let axes = Axes::from_angles(Vec3::Y * yaw);
    axes.forward * forward.0 + axes.right * right.0 + Vec3::Z * up.0
}

/// Whether a map has a place for a player to appear in a game of all against all.
pub(crate) fn is_playable(level: &Level) -> bool {
    level.map().entities().iter().any(is_spawn_point)
}

pub(super) struct Stations<'a> {
    map: &'a Map,
    entities: Vec<Entity>,
    arena: Vec<Entity>,
    spawn_points: Cycle<vec::IntoIter<Spot>>,
}

impl<'a> Stations<'a> {
    pub(super) fn new(level: &'a Level) -> Self {
        let (map, entities) = (level.map(), level.map().entities());
        let spawn_points: Vec<Spot> = (entities.iter().filter(|entity| is_spawn_point(entity)))
            .filter_map(|entity| spot(entity, stock::SPAWN_LIFT).filter(|spot| has_room(map, spot)))
            .collect();
        let arena = Level::arena().map().entities();
        Self { map, entities, arena, spawn_points: spawn_points.into_iter().cycle() }
    }

    /// The number of the model of the first entity that has this class and a shape of its own.
    pub(super) fn model_of(&self, class: &str) -> Option<i32> {
        let of_class = self.entities.iter().filter(|entity| entity.get("classname") == Some(class));
        of_class.into_iter().find_map(model_number)
    }

    /// On other maps than the arena, its stations stand for the map's spawn points, in turn. `None`
    /// is for a map that has none.
    pub(super) fn find(
        &mut self,
        place: &Place,
        offset: [Finite; 3],
    ) -> Result<Option<Spot>, String> {
        match (place, self.exactly(place, offset)) {
            (Place::Named(_), Some(spot)) if !has_room(self.map, &spot) => {}
            (Place::Named(name), None) if find(&self.arena, name).is_none() => {
                return Err(self.unknown(name));
            }
            (_, None) => {}
            (_, spot) => return Ok(spot),
        }
        Ok(self.spawn_points.next())
    }

    /// For what needs no room.
    pub(super) fn point(&self, place: &Place, offset: [Finite; 3]) -> Result<Vec3, String> {
        match (place, self.exactly(place, offset)) {
            (Place::Named(name), None) => Err(self.unknown(name)),
            (_, spot) => Ok(spot.map(|spot| spot.origin).unwrap_or_default()),
        }
    }

    fn exactly(&self, place: &Place, offset: [Finite; 3]) -> Option<Spot> {
        let spot = match place {
            Place::Named(name) => find(&self.entities, name)?,
            Place::Point(point) => Spot { origin: point.map(|c| c.0).into(), yaw: 0.0 },
        };
        Some(spot.shifted(offset))
    }

    fn unknown(&self, name: &str) -> String {
        unknown("station", name, &station_names(&self.entities, &self.arena))
    }
}

/// Where a player has room at one of a map's entities, or on top of one.
pub(crate) fn landmarks(map: &Map) -> Vec<Vec3> {
    let place = |entity: &Entity| {
        let model = model_number(entity).and_then(|number| map.model(number as usize));
        let top = model.map(|model| map.model_bounds(model));
        let top = top.map(|top| top.centre().with_z(top.maxs.z - stock::CROUCHING_BOX.mins.z));
        let origin = entity.origin().into_iter().chain(top).reduce(|a, b| a + b)?;
        Some(Spot { origin: (origin + Vec3::Z * stock::SPAWN_LIFT).round(), yaw: 0.0 })
    };
    let spots = Vec::from_iter(map.entities().iter().filter_map(place));
    spots.into_iter().filter(|spot| has_room(map, spot)).map(|spot| spot.origin).collect()
}

fn model_number(entity: &Entity) -> Option<i32> {
    entity.get("model")?.strip_prefix('*')?.parse().ok()
}

fn is_spawn_point(entity: &Entity) -> bool {
    entity.get("classname").is_some_and(|class| stock::SPAWN_CLASSES.contains(&class))
}

fn spot(entity: &Entity, lift: f32) -> Option<Spot> {
    Some(Spot { origin: entity.origin()? + Vec3::Z * lift, yaw: entity.yaw() })
}

fn find(entities: &[Entity], name: &str) -> Option<Spot> {
    ["targetname", "classname"].into_iter().find_map(|key| {
        let is_it =
            |entity: &&Entity| entity.get(key).is_some_and(|n| n.eq_ignore_ascii_case(name));
        entities.iter().filter(is_it).find_map(|entity| spot(entity, CLEARANCE))
    })
}

fn station_names<'a>(entities: &'a [Entity], arena: &'a [Entity]) -> Vec<&'a str> {
    let placed = entities.iter().chain(arena).filter(|entity| entity.origin().is_some());
    let mut names: Vec<&str> = placed.filter_map(|entity| entity.get("targetname")).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn has_room(map: &Map, spot: &Spot) -> bool {
    let point = Sweep::ray(spot.origin, spot.origin, stock::SOLID_TO_PLAYERS);
    !map.trace(&Sweep { bounds: stock::CROUCHING_BOX, ..point }, Shape::WORLD).start_solid
}
