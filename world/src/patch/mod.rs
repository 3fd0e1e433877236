//! Curved surfaces, flattened for collision.
//!
//! A patch is a grid of quadratic curves. It is first refined into a [`Grid`] of nearly flat cells.
//! Each cell then becomes one or two [`Facet`]s: a plane, and borders that fence in part of it. A
//! facet has no thickness, so a box is kept from catching on its edges by extra borders, the bevels.

mod bevel;
mod cells;
mod grid;
mod planes;

use glam::Vec3;

use self::grid::Grid;
use self::planes::{PlaneId, PlaneList};
use crate::limits::{self, Budget};
use crate::material::Material;
use crate::polygon::Position;
use crate::{Bounds, MapError, Plane};

pub(crate) struct Patch {
    pub(crate) bounds: Bounds,
    pub(crate) material: Material,
    pub(crate) facets: Box<[Facet]>,
    /// The number of borders in all facets, which is what a trace may have to test.
    pub(crate) plane_count: usize,
}

pub(crate) struct Facet {
    pub(crate) surface: Plane,
    /// The last is the back of the facet: its surface, reversed.
    pub(crate) borders: Box<[Border]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Border {
    pub(crate) plane: Plane,
    /// Whether the facet lies in front of the plane. Neighbours share a plane, to leave no crack.
    pub(crate) inward: bool,
}

impl Border {
    /// The plane, turned to have the facet behind it.
    pub(crate) fn outward(&self) -> Plane {
        if self.inward { self.plane.reversed() } else { self.plane }
    }
}

/// Builds the patches of one map, within the limits for a whole map.
pub(crate) struct PatchBuilder {
    points: Budget,
    comparisons: Budget,
}

impl PatchBuilder {
    pub(crate) fn new() -> PatchBuilder {
        PatchBuilder {
            points: limits::PATCH_POINTS.budget(),
            comparisons: limits::PATCH_WORK.budget(),
        }
    }

    /// `controls` holds rows of `width` points. Both dimensions are odd and at least 3.
    pub(crate) fn build(
        &mut self,
        controls: &[Vec3],
        width: usize,
        material: Material,
    ) -> Result<Patch, MapError> {
        let grid = Grid::refine(controls, width, &mut self.points)?;
        let facets = cells::facets(&grid, &mut PlaneList::new(&mut self.comparisons))?;
        Ok(Patch {
            bounds: grid.bounds().grown(1.0),
            material,
            plane_count: facets.iter().map(|facet| facet.borders.len()).sum(),
            facets: facets.into(),
        })
    }
}
