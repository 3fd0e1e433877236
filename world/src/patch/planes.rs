//! The planes of one patch. Nearly equal ones are merged, so the order of asking matters.

use std::ops::Index;

use glam::Vec3;

use super::{Border, Position};
use crate::geometry::direction_and_length;
use crate::limits::Budget;
use crate::{MapError, Plane};

/// Components of two normals that differ by less than this are equal.
pub(super) const NORMAL_TOLERANCE: f64 = 0.0001;
const DIST_TOLERANCE: f64 = 0.02;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PlaneId(usize);

pub(super) struct PlaneList<'a> {
    planes: Vec<Plane>,
    comparisons: &'a mut Budget,
}

impl<'a> PlaneList<'a> {
    pub(super) fn new(comparisons: &'a mut Budget) -> PlaneList<'a> {
        PlaneList { planes: Vec::new(), comparisons }
    }

    /// The plane through three points, or `None` if they lie on a line.
    pub(super) fn through(&mut self, points: [Vec3; 3]) -> Result<Option<PlaneId>, MapError> {
        let [a, b, c] = points;
        let (normal, length) = direction_and_length((c - a).cross(b - a));
        if length == 0.0 {
            return Ok(None);
        }
        let fits = |listed: &Plane| {
            normal.dot(listed.normal) >= 0.0
                && points.iter().all(|&point| Position::of(point, listed) == Position::On)
        };
        self.find_or_add(Plane::through(a, normal), fits).map(Some)
    }

    /// The border that has the facet behind `outward`.
    pub(super) fn border(&mut self, outward: Plane) -> Result<Border, MapError> {
        let id = self.find_or_add(outward, |listed| equal_either_way(listed, &outward))?;
        let plane = self[id];
        Ok(Border { plane, inward: plane.normal.dot(outward.normal) < 0.0 })
    }

    fn find_or_add(
        &mut self,
        plane: Plane,
        fits: impl Fn(&Plane) -> bool,
    ) -> Result<PlaneId, MapError> {
        let index = self.planes.iter().position(fits).unwrap_or_else(|| {
            self.planes.push(plane);
            self.planes.len() - 1
        });
        self.comparisons.spend(index + 1)?;
        Ok(PlaneId(index))
    }
}

impl Index<PlaneId> for PlaneList<'_> {
    type Output = Plane;

    fn index(&self, PlaneId(index): PlaneId) -> &Plane {
        &self.planes[index]
    }
}

pub(super) fn equal_either_way(a: &Plane, b: &Plane) -> bool {
    let equal = |b: Plane| {
        f64::from((a.dist - b.dist).abs()) < DIST_TOLERANCE
            && f64::from((a.normal - b.normal).abs().max_element()) < NORMAL_TOLERANCE
    };
    equal(*b) || equal(b.reversed())
}
