//! Between the traps' forms of collision queries and the map's.

use glam::Vec3;
use qvmkit_world::{self as world, Bounds, Contents, Hull, Map, Shape, Sweep};

use crate::abi::{EntityNumber, Trace};
use crate::error::Misuse;
use crate::limits;

/// A long line that a module has traced, as it does for a shot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it begins.
    pub start: Vec3,
    /// Where it ends if nothing is in its way.
    pub end: Vec3,
    /// What stops it.
    pub mask: u32,
}

impl Ray {
    /// From its start to its end.
    pub fn length(&self) -> f32 {
        self.start.distance(self.end)
    }
}

pub(crate) fn note_ray(rays: &mut Vec<Ray>, sweep: &Sweep) {
    /// Longer than any move, and shorter than any beam.
    const LONG: f32 = 250.0;
    let ray = Ray { start: sweep.start, end: sweep.end, mask: sweep.mask.0 };
    if sweep.bounds == Bounds::POINT
        && (LONG..f32::INFINITY).contains(&ray.length())
        && rays.len() < limits::SCENE_ITEMS
    {
        rays.push(ray);
    }
}

/// A null corner stands for the origin.
pub(crate) fn sweep(
    (start, end): (Vec3, Vec3),
    (mins, maxs): (Option<Vec3>, Option<Vec3>),
    mask: u32,
    hull: Hull,
) -> Sweep {
    let bounds = Bounds::new(mins.unwrap_or_default(), maxs.unwrap_or_default());
    Sweep { start, end, bounds, mask: Contents(mask), hull }
}

pub(crate) fn trace_result(trace: &world::Trace, entity: EntityNumber) -> Trace {
    Trace {
        all_solid: trace.all_solid.into(),
        start_solid: trace.start_solid.into(),
        fraction: trace.fraction,
        end: trace.end,
        normal: trace.plane.normal,
        dist: trace.plane.dist,
        plane_kind: trace.plane.kind(),
        plane_sign_bits: trace.plane.sign_bits(),
        padding: [0; 2],
        surface_flags: trace.surface.0,
        contents: trace.contents.0,
        entity,
    }
}

#[inline]
pub(crate) fn model(map: &Map, index: i32) -> Result<world::ModelId, Misuse> {
    let model = usize::try_from(index).ok().and_then(|index| map.model(index));
    model.ok_or(Misuse::OutOfRange { what: "brush model", value: index })
}

#[inline]
pub(crate) fn model_shape(map: &Map, index: i32) -> Result<Shape, Misuse> {
    model(map, index).map(Shape::Model)
}

/// Could anything at `to` be seen from `from`, with every door open?
pub(crate) fn in_sight(map: &Map, from: Vec3, to: Vec3) -> bool {
    map.leaf_at(to).cluster.is_some_and(|to| map.sees(map.leaf_at(from).cluster, to))
}
