//! Flat, convex outlines: of a patch's facets, and of a brush's faces.

use glam::Vec3;

use crate::geometry::direction_and_length;
use crate::{Bounds, Plane};

/// No map reaches farther than this from its origin.
const WORLD_REACH: f32 = 65535.0;

/// Points nearer than this are the same point, and a point this near a plane is on it.
const TOLERANCE: f64 = 0.1;

/// Where a point lies, seen from a plane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Position {
    InFront,
    On,
    Behind,
}

impl Position {
    pub(crate) fn at(distance: f32) -> Position {
        match f64::from(distance) {
            distance if distance > TOLERANCE => Position::InFront,
            distance if distance < -TOLERANCE => Position::Behind,
            _ => Position::On,
        }
    }

    pub(crate) fn of(point: Vec3, plane: &Plane) -> Position {
        Position::at(plane.distance(point))
    }
}

/// Its points go clockwise, seen from the front.
pub(crate) struct Polygon {
    pub(crate) points: Vec<Vec3>,
}

impl Polygon {
    /// The faces of the solid that lies behind all these planes.
    pub(crate) fn faces(planes: &[Plane]) -> impl Iterator<Item = (Plane, Polygon)> {
        planes.iter().filter_map(|&face| {
            let others = planes.iter().copied().filter(|&other| other != face);
            Some((face, Polygon::enclosed(face, others)?))
        })
    }

    /// The part of `surface` behind all `borders`, if there is one and it is of a sane size.
    pub(crate) fn enclosed(
        surface: Plane,
        borders: impl IntoIterator<Item = Plane>,
    ) -> Option<Polygon> {
        let polygon = borders
            .into_iter()
            .try_fold(Polygon::covering(surface), |rest, by| rest.clipped(by))?;
        let Bounds { mins, maxs } = polygon.bounds();
        let is_sane = (maxs - mins).max_element() <= WORLD_REACH
            && mins.max_element() < WORLD_REACH
            && maxs.min_element() > -WORLD_REACH;
        is_sane.then_some(polygon)
    }

    /// A square in the plane, larger than any map.
    fn covering(Plane { normal, dist }: Plane) -> Polygon {
        let size = normal.abs();
        let hint = if size.z > size.x.max(size.y) { Vec3::X } else { Vec3::Z };
        let (up, _) = direction_and_length(hint + normal * -hint.dot(normal));
        let (up, side) = (up * WORLD_REACH, up.cross(normal) * WORLD_REACH);
        let (left, right) = (normal * dist - side, normal * dist + side);
        Polygon { points: vec![left + up, right + up, right - up, left - up] }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.points.iter().copied())
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let points = self.points.iter().copied();
        points.clone().zip(points.cycle().skip(1))
    }

    pub(crate) fn has_point(&self, position: Position, plane: &Plane) -> bool {
        self.points.iter().any(|&point| Position::of(point, plane) == position)
    }

    /// What lies behind a plane.
    pub(crate) fn clipped(&self, border: Plane) -> Option<Polygon> {
        let plane = border.reversed();
        if !self.has_point(Position::InFront, &plane) {
            return None;
        }
        let mut points = Vec::with_capacity(self.points.len() + 1);
        for (from, to) in self.edges() {
            let positions = [from, to].map(|point| Position::of(point, &plane));
            if positions[0] != Position::Behind {
                points.push(from);
            }
            if positions.contains(&Position::InFront) && positions.contains(&Position::Behind) {
                points.push(crossing(from, to, &plane));
            }
        }
        Some(Polygon { points })
    }
}

/// Where a line meets a plane. Along an axis that the plane is square to, the answer is exact.
fn crossing(from: Vec3, to: Vec3, plane: &Plane) -> Vec3 {
    let (before, after) = (plane.distance(from), plane.distance(to));
    let estimate = from + (to - from) * (before / (before - after));
    Vec3::select(plane.normal.abs().cmpeq(Vec3::ONE), plane.normal * plane.dist, estimate)
}
