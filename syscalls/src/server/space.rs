//! Where the game's entities are: linking them into the map, and what is found there.

use glam::Vec3;
use qvmkit_vm::Memory;
use qvmkit_world::{Area, AreaPortals, Bounds, Cluster, Contents, Hull, Map, Shape, Sweep};

use super::entities::{GameData, slot};
use super::sectors::Sectors;
use crate::Level;
use crate::abi::{EntityNumber, EntityState, MAX_ENTITIES, SharedEntity, Trace};
use crate::collision::{self, trace_result};
use crate::error::Misuse;
use crate::services::text::{leading_integer, lossy};

/// How many of the leaves that an entity touches are looked at.
const LINK_LEAVES: usize = 128;
/// How many of their clusters are kept.
const LINK_CLUSTERS: usize = 16;

/// Where an entity could be seen from, as of its last link.
#[derive(Clone, Default)]
pub(super) struct Footprint {
    /// The box that the rest was worked out for.
    bounds: Option<Bounds>,
    clusters: Vec<Cluster>,
    pub(super) areas: [Option<Area>; 2],
}

impl Footprint {
    fn place(&mut self, map: &Map, bounds: Bounds) {
        // Games link much that has not moved.
        if self.bounds.replace(bounds) == Some(bounds) {
            return;
        }
        self.clusters.clear();
        self.areas = [None; 2];
        for leaf in map.leaves_touching(bounds).take(LINK_LEAVES) {
            self.clusters.extend(leaf.cluster.filter(|_| self.clusters.len() < LINK_CLUSTERS));
            if leaf.area.is_some() && leaf.area != self.areas[0] {
                self.areas[usize::from(self.areas[0].is_some())] = leaf.area;
            }
        }
    }

    pub(super) fn is_in_sight(&self, map: &Map, eye: Option<Cluster>) -> bool {
        self.clusters.len() == LINK_CLUSTERS || self.clusters.iter().any(|&to| map.sees(eye, to))
    }
}

/// The map, with the game's entities in it.
pub(super) struct Space {
    level: Level,
    pub(super) data: GameData,
    pub(super) portals: AreaPortals,
    pub(super) footprints: Vec<Footprint>,
    sectors: Sectors,
}

impl Space {
    pub(super) fn new(level: &Level) -> Self {
        let map = level.map();
        Self {
            level: level.clone(),
            data: GameData::default(),
            portals: AreaPortals::new(map),
            footprints: vec![Footprint::default(); MAX_ENTITIES],
            sectors: Sectors::new(map.model_bounds(qvmkit_world::ModelId::WORLD)),
        }
    }

    pub(super) fn map(&self) -> &Map {
        self.level.map()
    }

    pub(super) fn link(&mut self, entity: &mut SharedEntity) -> Result<(), Misuse> {
        let slot = slot(entity.state.number)?;
        let mut bounds = Bounds::new(entity.mins, entity.maxs);
        if entity.placement().angles != Vec3::ZERO {
            bounds = Bounds::POINT.grown(bounds.radius());
        }
        bounds = bounds.shifted(entity.current_origin).grown(1.0);
        (entity.abs_min, entity.abs_max) = (bounds.mins, bounds.maxs);
        entity.state.solid = packed_box(entity);
        entity.link_count = entity.link_count.wrapping_add(1);
        entity.linked = 1;
        self.footprints[slot].place(self.level.map(), bounds);
        self.sectors.insert(slot, bounds);
        Ok(())
    }

    pub(super) fn unlink(&mut self, entity: &mut SharedEntity) -> Result<(), Misuse> {
        self.sectors.remove(slot(entity.state.number)?);
        entity.linked = 0;
        Ok(())
    }

    /// Gives an entity the shape of one of the map's models, and links it.
    pub(super) fn set_brush_model(
        &mut self,
        entity: &mut SharedEntity,
        index: i32,
    ) -> Result<(), Misuse> {
        let Bounds { mins, maxs } = self.map().model_bounds(collision::model(self.map(), index)?);
        (entity.mins, entity.maxs) = (mins, maxs);
        entity.state.model_index = index;
        entity.is_brush_model = 1;
        entity.contents = Contents::ALL.0;
        self.link(entity)
    }

    /// Opens or closes the way between the two areas that a door touches, if it touches two.
    pub(super) fn adjust_portal(&mut self, door: &SharedEntity, open: bool) -> Result<(), Misuse> {
        let [Some(a), Some(b)] = self.footprints[slot(door.state.number)?].areas else {
            return Ok(());
        };
        self.portals.adjust(a, b, open).map_err(|error| Misuse::other(error.to_string()))
    }

    pub(super) fn are_connected(&self, a: Option<Area>, b: Option<Area>) -> bool {
        a.zip(b).is_some_and(|(a, b)| self.portals.connected(a, b))
    }

    pub(super) fn in_sight(&self, from: Vec3, to: Vec3) -> bool {
        let area = |point| self.map().leaf_at(point).area;
        collision::in_sight(self.map(), from, to) && self.are_connected(area(from), area(to))
    }

    /// Visits each linked entity that touches `bounds`, in the engine's order.
    pub(super) fn for_each_touching(
        &self,
        memory: &Memory,
        bounds: Bounds,
        mut visit: impl FnMut(EntityNumber, &SharedEntity) -> Result<(), Misuse>,
    ) -> Result<(), Misuse> {
        self.sectors.try_for_each(&bounds, |slot| {
            let entity = self.data.entity(memory, slot)?.get(memory);
            match entity.linked_bounds().touches(&bounds) {
                true => visit(EntityNumber(slot as i32), entity),
                false => Ok(()),
            }
        })
    }

    /// Sweeps through the map and every entity but `pass` and those that go with it.
    pub(super) fn trace(
        &self,
        memory: &Memory,
        sweep: &Sweep,
        pass: EntityNumber,
    ) -> Result<Trace, Misuse> {
        let map = self.map();
        let passed = self.passed(memory, pass)?;
        let mut nearest = map.trace(sweep, Shape::WORLD);
        let mut hit =
            if nearest.fraction == 1.0 { EntityNumber::NONE } else { EntityNumber::WORLD };
        if nearest.fraction == 0.0 {
            return Ok(trace_result(&nearest, hit));
        }
        let Sweep { start, end, bounds, mask, .. } = *sweep;
        let reach =
            Bounds::new(start.min(end) + bounds.mins, start.max(end) + bounds.maxs).grown(1.0);
        self.for_each_touching(memory, reach, |number, entity| {
            if nearest.all_solid
                || passed(number, entity)
                || !mask.intersects(Contents(entity.contents))
            {
                return Ok(());
            }
            let trace = map.trace_placed(sweep, entity.shape(map)?, entity.placement());
            nearest.all_solid = trace.all_solid;
            nearest.start_solid |= trace.start_solid && !trace.all_solid;
            if trace.fraction < nearest.fraction {
                let start_solid = nearest.start_solid || trace.start_solid;
                nearest = qvmkit_world::Trace { start_solid, ..trace };
                hit = entity.state.number;
            }
            Ok(())
        })?;
        Ok(trace_result(&nearest, hit))
    }

    /// Tells the entities that a trace goes through: `pass`, what it owns, and its siblings.
    fn passed(
        &self,
        memory: &Memory,
        pass: EntityNumber,
    ) -> Result<impl Fn(EntityNumber, &SharedEntity) -> bool, Misuse> {
        // Games say "none" with -1 as well.
        let pass = Some(pass).filter(|&pass| pass != EntityNumber::NONE && pass.0 != -1);
        let passing =
            pass.map(slot).transpose()?.and_then(|slot| self.data.entity(memory, slot).ok());
        let owner = passing
            .map(|entity| entity.get(memory).owner)
            .filter(|&owner| owner != EntityNumber::NONE);
        Ok(move |number, entity: &SharedEntity| {
            Some(number) == pass || Some(entity.owner) == pass || Some(entity.owner) == owner
        })
    }

    pub(super) fn contents_at(
        &self,
        memory: &Memory,
        point: Vec3,
        pass: EntityNumber,
    ) -> Result<Contents, Misuse> {
        let map = self.map();
        let mut contents = map.contents_at(point, Shape::WORLD);
        self.for_each_touching(memory, Bounds::new(point, point), |number, entity| {
            if number != pass {
                contents |= map.contents_at_placed(point, entity.shape(map)?, entity.placement());
            }
            Ok(())
        })?;
        Ok(contents)
    }

    /// Does this part of the map overlap the entity's shape, linked or not?
    pub(super) fn touches(
        &self,
        bounds: Bounds,
        hull: Hull,
        entity: &SharedEntity,
    ) -> Result<bool, Misuse> {
        let still = Sweep { start: Vec3::ZERO, end: Vec3::ZERO, bounds, mask: Contents::ALL, hull };
        Ok(self
            .map()
            .trace_placed(&still, entity.shape(self.map())?, entity.placement())
            .start_solid)
    }
}

/// The number in a name such as `*3`.
pub(super) fn brush_model_index(name: &[u8]) -> Result<i32, Misuse> {
    let number = name.strip_prefix(b"*").map(leading_integer);
    number.ok_or_else(|| Misuse::other(format!("{:.64?} is not a brush model's name", lossy(name))))
}

/// The value of `s.solid`, from which cgame rebuilds the box to predict against.
fn packed_box(entity: &SharedEntity) -> i32 {
    if entity.is_brush_model != 0 {
        return EntityState::SOLID_BRUSH_MODEL;
    }
    if !Contents(entity.contents).intersects(Contents::SOLID | Contents::BODY) {
        return 0;
    }
    let [width, below, above] =
        [entity.maxs.x, -entity.mins.z, entity.maxs.z + 32.0].map(|size| (size as u8).max(1));
    i32::from_le_bytes([width, below, above, 0])
}
