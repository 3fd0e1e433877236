//! Between the traps' forms of collision queries and the map's.

use glam::Vec3;
use qvmkit_world::{self as world, Bounds, Contents, Hull, Map, Shape, Sweep};

use crate::abi::{EntityNumber, Trace};
use crate::error::Misuse;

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

pub(crate) fn model(map: &Map, index: i32) -> Result<world::ModelId, Misuse> {
    let model = usize::try_from(index).ok().and_then(|index| map.model(index));
    model.ok_or(Misuse::OutOfRange { what: "brush model", value: index })
}

pub(crate) fn model_shape(map: &Map, index: i32) -> Result<Shape, Misuse> {
    model(map, index).map(Shape::Model)
}

/// Could anything at `to` be seen from `from`, with every door open?
pub(crate) fn in_sight(map: &Map, from: Vec3, to: Vec3) -> bool {
    map.leaf_at(to).cluster.is_some_and(|to| map.sees(map.leaf_at(from).cluster, to))
}
