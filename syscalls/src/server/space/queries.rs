//! What is found at a place or along a move: the map, and the entities that are linked into it.

use glam::Vec3;
use qvmkit_vm::Memory;
use qvmkit_world::{Area, Bounds, Contents, Hull, Map, Placement, Shape, Sweep};

use super::Space;
use super::game_data::slot;
use crate::abi::{EntityNumber, SharedEntity, Trace};
use crate::collision::{self, model_shape, trace_result};
use crate::error::Misuse;

impl Space {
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
    pub(crate) fn trace(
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
        const UNOWNED: EntityNumber = EntityNumber(-1);
        let pass = Some(pass).filter(|&pass| pass != EntityNumber::NONE && pass != UNOWNED);
        let passing =
            pass.map(slot).transpose()?.and_then(|slot| self.data.entity(memory, slot).ok());
        // The engine compares with -1 where there is no owner, and so passes entities that say -1.
        let owner = passing.map(|entity| match entity.get(memory).owner {
            EntityNumber::NONE => UNOWNED,
            owner => owner,
        });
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

impl SharedEntity {
    pub(super) fn shape(&self, map: &Map) -> Result<Shape, Misuse> {
        let bounds = Bounds::new(self.mins, self.maxs);
        match self.is_brush_model {
            0 if self.has(Self::CAPSULE) => Ok(Shape::Capsule(bounds)),
            0 => Ok(Shape::Box(bounds)),
            _ => model_shape(map, self.state.model_index),
        }
    }

    /// Where it is now, which may not be where it was linked. Only brush models turn.
    pub(super) fn placement(&self) -> Placement {
        let angles = if self.is_brush_model == 0 { Vec3::ZERO } else { self.current_angles };
        Placement { origin: self.current_origin, angles }
    }

    pub(super) fn linked_bounds(&self) -> Bounds {
        Bounds::new(self.abs_min, self.abs_max)
    }
}
