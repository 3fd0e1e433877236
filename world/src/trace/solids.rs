//! Tests a move against one brush or patch.

use std::iter;

use super::tracer::{CLEARANCE, Tracer};
use crate::brush::{BOX_SIDES, Brush, Side};
use crate::patch::{Border, Facet, Patch};
use crate::{Plane, Sweep};

/// The stretch of a move that lies behind every plane of a convex solid.
struct Passage {
    /// The fraction at which the move enters, and the index of the plane that it enters by.
    entry: Option<(f32, usize)>,
    exit: f32,
    starts_outside: bool,
    ends_outside: bool,
}

impl Passage {
    /// `None` if the move keeps clear of one of the planes.
    fn through(planes: impl Iterator<Item = Plane>, sweep: &Sweep) -> Option<Passage> {
        let mut passage =
            Passage { entry: None, exit: 1.0, starts_outside: false, ends_outside: false };
        for (index, plane) in planes.enumerate() {
            let (before, after) = (plane.distance(sweep.start), plane.distance(sweep.end));
            if before > 0.0 && (f64::from(after) >= CLEARANCE || after >= before) {
                return None;
            }
            if before <= 0.0 && after <= 0.0 {
                continue;
            }
            passage.starts_outside |= before > 0.0;
            passage.ends_outside |= after > 0.0;
            if before > after {
                let fraction = approach(before, after);
                if passage.entry.is_none_or(|(latest, _)| fraction > latest) {
                    passage.entry = Some((fraction, index));
                }
            } else {
                passage.exit = passage.exit.min(crossing(before, after, -CLEARANCE));
            }
        }
        Some(passage)
    }

    /// The entry, if the move does get inside, and sooner than `limit`.
    fn entry_before(&self, limit: f32) -> Option<(f32, usize)> {
        self.entry.filter(|&(fraction, _)| fraction < self.exit && fraction < limit)
    }
}

/// The fraction at which a move is `height` above a plane, given the heights of its ends.
fn crossing(before: f32, after: f32, height: f64) -> f32 {
    ((f64::from(before) - height) / f64::from(before - after)) as f32
}

/// The fraction at which a move toward a plane has to stop.
fn approach(before: f32, after: f32) -> f32 {
    crossing(before, after, CLEARANCE).max(0.0)
}

impl Tracer {
    /// The plane that the hull's centre is on when the hull rests on `plane`.
    fn pushed(&self, plane: Plane) -> Plane {
        plane.advanced(self.reach(plane.normal))
    }

    fn starts_behind(&self, mut planes: impl Iterator<Item = Plane>) -> bool {
        planes.all(|plane| plane.distance(self.sweep.start) <= 0.0)
    }

    pub(super) fn meet_brush(&mut self, brush: &Brush<impl AsRef<[Side]>>) {
        if !self.may_hit(brush.contents, &brush.bounds) {
            return;
        }
        let sides = brush.sides.as_ref();
        let planes = sides.iter().map(|side| self.pushed(side.plane));
        if self.is_stationary {
            if brush.bounds.touches(&self.extent) && self.starts_behind(planes.skip(BOX_SIDES)) {
                self.bury(brush.contents);
            }
            return;
        }
        let Some(passage) = Passage::through(planes, &self.sweep) else { return };
        if !passage.starts_outside {
            self.trace.start_solid = true;
            if !passage.ends_outside {
                self.bury(brush.contents);
            }
        } else if let Some((fraction, index)) = passage.entry_before(self.trace.fraction) {
            self.trace.fraction = fraction;
            self.trace.plane = sides[index].plane;
            self.trace.surface = sides[index].surface;
            self.trace.contents = brush.contents;
        }
    }

    pub(super) fn meet_patch(&mut self, patch: &Patch) {
        if !self.may_hit(patch.material.contents, &patch.bounds) {
            return;
        }
        if self.is_stationary {
            let overlaps = |facet| self.starts_behind(self.facet_planes(facet));
            if !self.is_point && patch.facets.iter().any(overlaps) {
                self.bury(patch.material.contents);
            }
            return;
        }
        let earlier = self.trace.fraction;
        for facet in &patch.facets {
            let hit = if self.is_point { self.ray_hit(facet) } else { self.hull_hit(facet) };
            if let Some(hit) = hit {
                (self.trace.fraction, self.trace.plane) = hit;
            }
        }
        if self.trace.fraction < earlier {
            self.trace.surface = patch.material.surface;
            self.trace.contents = patch.material.contents;
        }
    }

    /// The surface and then the borders, pushed outward: the facet as a solid.
    fn facet_planes(&self, facet: &Facet) -> impl Iterator<Item = Plane> {
        let pushed =
            |border: &Border| border.outward().advanced(self.reach(border.plane.normal).abs());
        iter::once(self.pushed(facet.surface)).chain(facet.borders.iter().map(pushed))
    }

    fn hull_hit(&self, facet: &Facet) -> Option<(f32, Plane)> {
        let passage = Passage::through(self.facet_planes(facet), &self.sweep)?;
        let (fraction, index) = passage.entry_before(self.trace.fraction)?;
        let is_back = index == facet.borders.len();
        self.facet_planes(facet).nth(index).filter(|_| !is_back).map(|plane| (fraction, plane))
    }

    /// A facet has no thickness for a point to be inside, so this compares where the ray crosses
    /// the surface with where it crosses each border.
    fn ray_hit(&self, facet: &Facet) -> Option<(f32, Plane)> {
        let heights =
            |plane: &Plane| (plane.distance(self.sweep.start), plane.distance(self.sweep.end));
        let crossing = |before: f32, after: f32| {
            let fraction = before / (before - after);
            if before != after && fraction > 0.0 { fraction } else { f32::INFINITY }
        };

        let (before, after) = heights(&facet.surface);
        let at = crossing(before, after);
        let is_within = |border: &Border| {
            let (before, after) = heights(&border.plane);
            let starts_outside = (before > 0.0) != border.inward;
            let border_at = crossing(before, after);
            if starts_outside { border_at <= at } else { border_at >= at }
        };
        (before > 0.0 && at <= self.trace.fraction && facet.borders.iter().all(is_within))
            .then(|| (approach(before, after), facet.surface))
    }
}
