//! Adds the borders that let a box be swept against a facet as if it were a point.

use glam::Vec3;

use super::planes::{NORMAL_TOLERANCE, PlaneList, equal_either_way};
use super::{Border, Facet, Position};
use crate::geometry::direction_and_length;
use crate::polygon::Polygon;
use crate::{MapError, Plane};

/// The engine's limit. Bevels beyond it are left out there, and so they are here.
const MOST_BORDERS: usize = 26;
/// Edges and cross products shorter than this give no trustworthy direction.
const SHORTEST: f32 = 0.5;
const DIRECTIONS: [Vec3; 6] = [Vec3::NEG_X, Vec3::X, Vec3::NEG_Y, Vec3::Y, Vec3::NEG_Z, Vec3::Z];

/// Completes a facet, or returns `None` if the borders leave nothing of its surface, or too much.
pub(super) fn finish(
    surface: Plane,
    mut borders: Vec<Border>,
    planes: &mut PlaneList<'_>,
) -> Result<Option<Facet>, MapError> {
    let Some(outline) = Polygon::enclosed(surface, borders.iter().map(Border::outward)) else {
        return Ok(None);
    };
    let is_needed = |bevel: &Plane, borders: &[Border]| {
        borders.len() < MOST_BORDERS
            && !equal_either_way(&surface, bevel)
            && !borders.iter().any(|border| equal_either_way(&border.plane, bevel))
    };
    for bevel in outline.bounds().faces() {
        if is_needed(&bevel, &borders) {
            borders.push(planes.border(bevel)?);
        }
    }
    for bevel in edge_bevels(&outline) {
        if is_needed(&bevel, &borders) {
            let border = planes.border(bevel)?;
            if outline.clipped(border.outward()).is_some() {
                borders.push(border);
            }
        }
    }
    if borders.len() < MOST_BORDERS {
        borders.push(Border { plane: surface, inward: true });
    }
    Ok(Some(Facet { surface, borders: borders.into() }))
}

/// The planes that hold a slanted edge and an axis, and have the whole outline behind them.
fn edge_bevels(outline: &Polygon) -> impl Iterator<Item = Plane> {
    let direction = |vector| {
        let (direction, length) = direction_and_length(vector);
        (length >= SHORTEST).then_some(direction)
    };
    let is_slanted = |edge: Vec3| {
        edge.abs().to_array().iter().all(|part| f64::from((part - 1.0).abs()) >= NORMAL_TOLERANCE)
    };
    outline
        .edges()
        .filter_map(move |(from, to)| Some((from, direction(from - to)?)))
        .filter(move |&(_, edge)| is_slanted(edge))
        .flat_map(move |(from, edge)| {
            let normals =
                DIRECTIONS.into_iter().filter_map(move |axis| direction(edge.cross(axis)));
            normals.map(move |normal| Plane::through(from, normal))
        })
        .filter(|bevel| !outline.has_point(Position::InFront, bevel))
}
