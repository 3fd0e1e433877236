//! cgame's traps that ask about the map.

use glam::Vec3;
use qvmkit_vm::{Address, Memory};
use qvmkit_world::{Bounds, Contents, Hull, Map, Placement, Shape, Sweep};

use super::scene::{Mark, Scene, record};
use crate::abi::EntityNumber;
use crate::collision::{in_sight, model, model_shape, note_ray, sweep, trace_result};
use crate::error::Misuse;
use crate::traps::{Bytes, CollisionCall};

const CAPSULE_HANDLE: i32 = 254;
const BOX_HANDLE: i32 = 255;

/// The one box or capsule that cgame has last described, to stand for an entity.
#[derive(Clone, Default)]
pub(super) struct TempModel(Bounds);

impl TempModel {
    #[inline(always)]
    pub(super) fn serve(
        &mut self,
        call: CollisionCall,
        map: &Map,
        memory: &mut Memory,
        scene: &mut Scene,
    ) -> Result<i32, Misuse> {
        use CollisionCall::*;
        let hull = if matches!(call, CapsuleTrace(..) | PlacedCapsuleTrace(..)) {
            Hull::Capsule
        } else {
            Hull::Box
        };
        Ok(match call {
            ModelCount() => map.model_count() as i32,
            InlineModel(index) => model(map, index).map(|_| index)?,
            TempBox(mins, maxs) => self.describe(Bounds::new(mins, maxs), BOX_HANDLE),
            TempCapsule(mins, maxs) => self.describe(Bounds::new(mins, maxs), CAPSULE_HANDLE),
            Contents(point, handle) => map.contents_at(point, self.shape(map, handle)?).0 as i32,
            PlacedContents(point, handle, origin, angles) => {
                map.contents_at_placed(
                    point,
                    self.shape(map, handle)?,
                    Placement { origin, angles },
                )
                .0 as i32
            }
            Trace(out, start, end, mins, maxs, handle, mask)
            | CapsuleTrace(out, start, end, mins, maxs, handle, mask) => {
                let sweep = sweep((start, end), (mins, maxs), mask, hull);
                note_ray(&mut scene.rays, &sweep);
                let trace = map.trace(&sweep, self.shape(map, handle)?);
                out.write(memory, &trace_result(&trace, EntityNumber(0)));
                0
            }
            PlacedTrace(out, start, end, mins, maxs, handle, mask, origin, angles)
            | PlacedCapsuleTrace(out, start, end, mins, maxs, handle, mask, origin, angles) => {
                let sweep = sweep((start, end), (mins, maxs), mask, hull);
                let trace = map.trace_placed(
                    &sweep,
                    self.shape(map, handle)?,
                    Placement { origin, angles },
                );
                out.write(memory, &trace_result(&trace, EntityNumber(0)));
                0
            }
            InPvs(from, to) => in_sight(map, from, to).into(),
            MarkFragments(count @ 3.., points, projection, most_points, points_out, 1.., out)
                if count <= most_points =>
            {
                mark(map, memory, scene, count, projection, [points, points_out, out])?.into()
            }
            // The map is loaded already.
            LoadMap(_) | MarkFragments(..) => 0,
            LoadModel(_) => return Err(Misuse::Unserved),
        })
    }

    fn describe(&mut self, bounds: Bounds, handle: i32) -> i32 {
        self.0 = bounds;
        handle
    }

    fn shape(&self, map: &Map, handle: i32) -> Result<Shape, Misuse> {
        model_shape(map, handle).or_else(|misuse| match handle {
            BOX_HANDLE => Ok(Shape::Box(self.0)),
            CAPSULE_HANDLE => Ok(Shape::Capsule(self.0)),
            _ => Err(misuse),
        })
    }
}

/// Where the renderer would cut a mark's polygon to the surfaces under it, this gives it back whole.
/// Returns whether there is such a surface.
fn mark(
    map: &Map,
    memory: &mut Memory,
    scene: &mut Scene,
    count: i32,
    projection: Vec3,
    [points, points_out, fragments_out]: [Address; 3],
) -> Result<bool, Misuse> {
    let array = |name, start, len, size| {
        Bytes::array(memory, start, len, size).map_err(|bad| Misuse::Argument(name, bad))
    };
    let polygon = array("points", points, count, size_of::<Vec3>())?.get(memory);
    let polygon: Vec<Vec3> = bytemuck::pod_collect_to_vec(polygon);
    let points_out = array("points_out", points_out, count, size_of::<Vec3>())?;
    let fragment_out = array("fragments_out", fragments_out, 1, size_of::<[i32; 2]>())?;

    let centre = polygon.iter().sum::<Vec3>() / count as f32;
    record(&mut scene.marks, Mark { centre, width: polygon[0].distance(polygon[1]) });
    let ray =
        Sweep::ray(centre - projection.normalize_or_zero(), centre + projection, Contents::SOLID);
    let has_surface = map.trace(&ray, Shape::WORLD).fraction < 1.0;
    if has_surface {
        points_out.get_mut(memory).copy_from_slice(bytemuck::cast_slice(&polygon));
        fragment_out.get_mut(memory).copy_from_slice(bytemuck::bytes_of(&[0, count]));
    }
    Ok(has_surface)
}
