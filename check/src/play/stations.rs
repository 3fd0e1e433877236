//! Where in a map each scene starts.

use qvmkit_syscalls::Level;
use qvmkit_world::{Axes, Bounds, Contents, Entity, Map, Shape, Sweep, Vec3};

use crate::error::{Cause, CheckError};
use crate::scenario::{Finite, Place, Scene, Script, unknown};

const SPAWN_CLASSES: [&str; 2] = ["info_player_deathmatch", "info_player_start"];
/// The stock games put a player this far above a spawn point.
const SPAWN_LIFT: f32 = 9.0;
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

/// The start of each scene. `None` goes on from wherever the player is.
pub(super) struct Stations(Vec<Option<Spot>>);

/// Whether a map has a place for a player to appear in a game of all against all.
pub fn is_playable(level: &Level) -> bool {
    level.map().entities().iter().any(is_spawn_point)
}

impl Stations {
    /// On other maps than the arena, its stations stand for the map's spawn points, in turn.
    pub(super) fn new(level: &Level, script: &Script) -> Result<Self, CheckError> {
        let (map, arena) = (level.map(), Level::arena().map().entities());
        let entities = map.entities();
        let spawn_points: Vec<Spot> = (entities.iter().filter(|entity| is_spawn_point(entity)))
            .filter_map(|entity| spot(entity, SPAWN_LIFT).filter(|spot| has_room(map, spot)))
            .collect();
        let mut spawn_points = spawn_points.iter().copied().cycle();

        let mut start = |scene: &Scene| match &scene.at {
            None => Ok(None),
            Some(Place::Point(point)) => {
                Ok(Some(Spot { origin: point.map(|c| c.0).into(), yaw: 0.0 }.shifted(scene.offset)))
            }
            Some(Place::Named(name)) => match find(&entities, name) {
                Some(station) if has_room(map, &station.shifted(scene.offset)) => {
                    Ok(Some(station.shifted(scene.offset)))
                }
                Some(_) => Ok(spawn_points.next()),
                None if find(&arena, name).is_some() => Ok(spawn_points.next()),
                None => Err(CheckError::new(Cause::Place {
                    scene: scene.name.clone(),
                    map: level.name().to_owned(),
                    problem: unknown("station", name, &station_names(&entities, &arena)),
                })),
            },
        };
        script.scenes.iter().map(&mut start).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn of_scene(&self, index: usize) -> Option<Spot> {
        self.0[index]
    }
}

fn is_spawn_point(entity: &Entity) -> bool {
    entity.get("classname").is_some_and(|class| SPAWN_CLASSES.contains(&class))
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

/// Whether a crouching player of the stock size fits.
fn has_room(map: &Map, spot: &Spot) -> bool {
    let bounds = Bounds::new(Vec3::new(-15.0, -15.0, -24.0), Vec3::new(15.0, 15.0, 16.0));
    let point = Sweep::ray(spot.origin, spot.origin, Contents::SOLID | Contents::PLAYER_CLIP);
    !map.trace(&Sweep { bounds, ..point }, Shape::WORLD).start_solid
}
