//! Turns control points into points on the curve.

use glam::Vec3;

use super::Position;
use crate::limits::{self, Budget};
use crate::{Bounds, MapError};

/// A curve that strays less than this from a straight line counts as straight.
const FLATNESS: f32 = 16.0;

type Column = Vec<Vec3>;

/// Points on a patch, close enough together for the cells between them to count as flat.
pub(super) struct Grid {
    columns: Vec<Column>,
    /// Whether the last column meets the first, as around a pipe.
    pub(super) columns_wrap: bool,
    pub(super) rows_wrap: bool,
}

impl Grid {
    pub(super) fn refine(
        controls: &[Vec3],
        width: usize,
        points: &mut Budget,
    ) -> Result<Grid, MapError> {
        let mut columns = transposed(&controls.chunks(width).collect::<Vec<_>>());
        let rows_wrap = wraps(&columns);
        subdivide(&mut columns, points)?;
        // The grid stays transposed, which decides the diagonal along which cells are split.
        let mut columns = transposed(&columns);
        let columns_wrap = wraps(&columns);
        subdivide(&mut columns, points)?;
        Ok(Grid { columns, columns_wrap, rows_wrap })
    }

    /// The number of cells across and down.
    pub(super) fn cell_counts(&self) -> (usize, usize) {
        (self.columns.len() - 1, self.columns[0].len() - 1)
    }

    /// The corners of a cell, going round from the top left to the top right and on.
    pub(super) fn corners(&self, column: usize, row: usize) -> [Vec3; 4] {
        let (left, right) = (&self.columns[column], &self.columns[column + 1]);
        [left[row], right[row], right[row + 1], left[row + 1]]
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::around(self.columns.iter().flatten().copied())
    }
}

fn transposed(lines: &[impl AsRef<[Vec3]>]) -> Vec<Column> {
    let across = |index| lines.iter().map(|line| line.as_ref()[index]).collect();
    (0..lines[0].as_ref().len()).map(across).collect()
}

fn wraps(columns: &[Column]) -> bool {
    coincide(&columns[0], &columns[columns.len() - 1])
}

fn coincide(a: &Column, b: &Column) -> bool {
    let mut gaps = a.iter().zip(b).flat_map(|(a, b)| (a - b).to_array());
    gaps.all(|gap| Position::at(gap) == Position::On)
}

fn midway(a: &Column, b: &Column) -> Column {
    a.iter().zip(b).map(|(a, b)| (a + b) * 0.5).collect()
}

/// Halves each curve until it is straight, and drops its control column.
fn subdivide(columns: &mut Vec<Column>, points: &mut Budget) -> Result<(), MapError> {
    let mut at = 0;
    while let [start, control, end, ..] = &columns[at..] {
        points.spend(start.len())?;
        let (before, after) = (midway(start, control), midway(control, end));
        let on_curve = midway(&before, &after);
        let on_line = midway(start, end);
        if on_curve.iter().zip(&on_line).any(|(curve, line)| curve.distance(*line) >= FLATNESS) {
            columns.splice(at + 1..=at + 1, [before, on_curve, after]);
            limits::PATCH_SIDE.check(columns.len())?;
        } else {
            columns.remove(at + 1);
            at += 1;
        }
    }
    columns.dedup_by(|column, previous| coincide(column, previous));
    Ok(())
}
