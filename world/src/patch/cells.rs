//! Makes facets of the cells of a grid.
//!
//! ```text
//!  a ── top ── b      The upper triangle is a b c,
//!  │ ╲         │      and the lower is c d a.
//! left   ╲   right
//!  │         ╲ │
//!  d ─ bottom ─ c
//! ```

use glam::Vec3;

use super::{Border, Facet, Grid, PlaneId, PlaneList, Position, bevel};
use crate::{MapError, Plane};

/// How far above an edge the third point of a plane square to the surface is put.
const EDGE_HEIGHT: f32 = 4.0;

/// Degenerate triangles and edges have no plane.
type MaybePlane = Option<PlaneId>;

#[derive(Clone, Copy)]
struct Triangles {
    upper: MaybePlane,
    lower: MaybePlane,
}

pub(super) fn facets(grid: &Grid, planes: &mut PlaneList<'_>) -> Result<Vec<Facet>, MapError> {
    let (columns, rows) = grid.cell_counts();
    let cells = || (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row)));
    let mut triangles = Vec::new();
    for (column, row) in cells() {
        let [a, b, c, d] = grid.corners(column, row);
        let (upper, lower) = (planes.through([a, b, c])?, planes.through([c, d, a])?);
        triangles.push(Triangles { upper, lower });
    }

    let at = |column: usize, row: usize| triangles[column * rows + row];
    let mut facets = Vec::new();
    for (column, row) in cells() {
        let [above, below] = neighbours(row, rows, grid.rows_wrap);
        let [left, right] = neighbours(column, columns, grid.columns_wrap);
        let cell = Cell {
            corners: grid.corners(column, row),
            own: at(column, row),
            above: above.and_then(|row| at(column, row).lower),
            below: below.and_then(|row| at(column, row).upper),
            left: left.and_then(|column| at(column, row).upper),
            right: right.and_then(|column| at(column, row).lower),
        };
        facets.extend(cell.facets(planes)?.into_iter().flatten());
    }
    Ok(facets)
}

/// The indices before and after `index` among `count`.
fn neighbours(index: usize, count: usize, wrap: bool) -> [Option<usize>; 2] {
    [
        index.checked_sub(1).or(wrap.then_some(count - 1)),
        Some(index + 1).filter(|&next| next < count).or(wrap.then_some(0)),
    ]
}

/// A cell, with the triangles that adjoin it.
struct Cell {
    corners: [Vec3; 4],
    own: Triangles,
    above: MaybePlane,
    below: MaybePlane,
    left: MaybePlane,
    right: MaybePlane,
}

impl Cell {
    fn facets(&self, planes: &mut PlaneList<'_>) -> Result<[Option<Facet>; 2], MapError> {
        let [a, b, c, d] = self.corners;
        let Triangles { upper, lower } = self.own;
        let top = self.border(planes, self.above, upper, [a, b, a])?;
        let bottom = self.border(planes, self.below, lower, [c, d, d])?;
        let left = self.border(planes, self.left, lower, [d, a, a])?;
        let right = self.border(planes, self.right, upper, [b, c, b])?;
        if upper == lower {
            return Ok([facet(planes, upper, &[top, right, bottom, left], &self.corners)?, None]);
        }
        let diagonal = self.border(planes, lower.or(bottom), None, [c, a, c])?;
        let first = facet(planes, upper, &[top, right, diagonal], &[a, b, c])?;
        let diagonal = self.border(planes, upper.or(top), None, [a, c, a])?;
        let second = facet(planes, lower, &[bottom, left, diagonal], &[c, d, a])?;
        Ok([first, second])
    }

    /// The plane that ends the triangle `own` at an edge: that of its `neighbour` where the surface
    /// bends, or else one square to the surface, through `from`, `to` and a point above `foot`.
    fn border(
        &self,
        planes: &mut PlaneList<'_>,
        neighbour: MaybePlane,
        own: MaybePlane,
        [from, to, foot]: [Vec3; 3],
    ) -> Result<MaybePlane, MapError> {
        if neighbour.is_some() && neighbour != own {
            return Ok(neighbour);
        }
        let Some(surface) = own.or(self.own.upper).or(self.own.lower) else { return Ok(None) };
        planes.through([from, to, foot + planes[surface].normal * EDGE_HEIGHT])
    }
}

/// `None` if the borders do not fence in a piece of the surface.
fn facet(
    planes: &mut PlaneList<'_>,
    surface: MaybePlane,
    borders: &[MaybePlane],
    corners: &[Vec3],
) -> Result<Option<Facet>, MapError> {
    let borders = borders.iter().map(|&border| oriented(planes[border?], corners)).collect();
    match (surface, borders) {
        (Some(surface), Some(borders)) => bevel::finish(planes[surface], borders, planes),
        _ => Ok(None),
    }
}

/// Finds which side of a plane the corners are on. `None` if they all lie in it.
fn oriented(plane: Plane, corners: &[Vec3]) -> Option<Border> {
    let any = |position| corners.iter().any(|&corner| Position::of(corner, &plane) == position);
    let (in_front, behind) = (any(Position::InFront), any(Position::Behind));
    (in_front || behind).then_some(Border { plane, inward: !behind })
}
