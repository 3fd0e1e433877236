//! Convex solids.

use glam::Vec3;

use crate::{Bounds, Contents, Plane, SurfaceFlags};

/// Every brush starts with the faces of its bounding box.
pub(crate) const BOX_SIDES: usize = 6;

/// The space behind a set of planes.
#[derive(Debug)]
pub(crate) struct Brush<Sides = Box<[Side]>> {
    pub(crate) bounds: Bounds,
    pub(crate) contents: Contents,
    pub(crate) sides: Sides,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub(crate) plane: Plane,
    pub(crate) surface: SurfaceFlags,
}

impl Brush {
    /// `None` if there are too few sides to give the bounds.
    pub(crate) fn new(sides: Box<[Side]>, contents: Contents) -> Option<Brush> {
        let [west, east, south, north, bottom, top] =
            sides.first_chunk::<BOX_SIDES>()?.map(|side| side.plane.dist);
        let bounds = Bounds::new(-Vec3::new(west, south, bottom), Vec3::new(east, north, top));
        Some(Brush { bounds, contents, sides })
    }

    /// How far it reaches from the origin. That is unknown unless its first sides are its box's.
    pub(crate) fn radius(&self) -> f32 {
        let mut sides = self.sides.iter().zip(self.bounds.faces());
        let is_boxed = sides.all(|(side, face)| side.plane.normal == face.normal);
        let radius = self.bounds.radius();
        if is_boxed && radius.is_finite() { radius } else { f32::INFINITY }
    }
}

impl Brush<[Side; BOX_SIDES]> {
    /// The brush of an entity that has no model. The order of its sides settles ties at its edges.
    pub(crate) fn body(bounds: Bounds) -> Self {
        let [west, east, south, north, bottom, top] = bounds.faces();
        let sides = [east, west, north, south, top, bottom]
            .map(|plane| Side { plane, surface: SurfaceFlags::NONE });
        Brush { bounds, contents: Contents::BODY, sides }
    }
}

impl<Sides: AsRef<[Side]>> Brush<Sides> {
    pub(crate) fn contents_at(&self, point: Vec3) -> Contents {
        let excludes = |side: &Side| point.dot(side.plane.normal) > side.plane.dist;
        if self.sides.as_ref().iter().any(excludes) { Contents::NONE } else { self.contents }
    }
}
