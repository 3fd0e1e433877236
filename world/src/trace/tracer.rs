//! The state of one trace.

use std::mem;

use glam::{DVec3, Vec3};

use super::capsule::Capsule;
use super::{Hull, Sweep, Trace};
use crate::{Bounds, Contents};

/// Moves stop this far short of a surface. Sums with it are made in `f64`, as in the engine.
pub(super) const CLEARANCE: f64 = 0.125;

pub(super) struct Tracer {
    /// The move of the hull's centre.
    pub(super) sweep: Sweep,
    /// Whether the question is only if a place is free.
    pub(super) is_stationary: bool,
    pub(super) is_point: bool,
    /// The box around the whole move.
    pub(super) extent: Bounds,
    /// The lowest and highest corner of that box, with clearance.
    vicinity: (DVec3, DVec3),
    pub(super) tested_brushes: Recent,
    pub(super) tested_patches: Recent,
    /// The result so far, apart from its `end`.
    pub(super) trace: Trace,
}

impl Tracer {
    pub(super) fn new(sweep: &Sweep) -> Tracer {
        let is_stationary = sweep.start == sweep.end;
        let sweep = sweep.centred();
        let extent = Bounds::new(
            sweep.start.min(sweep.end) + sweep.bounds.mins,
            sweep.start.max(sweep.end) + sweep.bounds.maxs,
        );
        Tracer {
            sweep,
            is_stationary,
            is_point: sweep.bounds.mins == Vec3::ZERO,
            extent,
            vicinity: (extent.mins.as_dvec3() - CLEARANCE, extent.maxs.as_dvec3() + CLEARANCE),
            tested_brushes: Recent::new(),
            tested_patches: Recent::new(),
            trace: Trace { fraction: 1.0, ..Trace::default() },
        }
    }

    /// Whether a solid is of a kind that stops the move, and near enough to do so.
    pub(super) fn may_hit(&self, contents: Contents, bounds: &Bounds) -> bool {
        let (low, high) = self.vicinity;
        contents.intersects(self.sweep.mask)
            && !(bounds.mins.as_dvec3().cmpgt(high) | bounds.maxs.as_dvec3().cmplt(low)).any()
    }

    /// How far the hull extends from its centre toward a plane that has this normal.
    pub(super) fn reach(&self, normal: Vec3) -> f32 {
        match self.sweep.hull {
            Hull::Box => -self.sweep.bounds.rear_corner(normal).dot(normal),
            Hull::Capsule => Capsule::within(self.sweep.bounds).reach(normal),
        }
    }

    /// Records that the whole move lies inside a solid.
    pub(super) fn bury(&mut self, contents: Contents) {
        self.trace =
            Trace { all_solid: true, start_solid: true, fraction: 0.0, contents, ..self.trace };
    }
}

/// The solids tested lately. One solid is often listed by many leaves along a move, and testing it
/// again changes nothing, so forgetting one costs only time.
pub(super) struct Recent([u32; Recent::SLOTS]);

impl Recent {
    const SLOTS: usize = 32;

    fn new() -> Recent {
        Recent([u32::MAX; Recent::SLOTS])
    }

    /// Returns whether the index is new.
    pub(super) fn insert(&mut self, index: u32) -> bool {
        mem::replace(&mut self.0[index as usize % Recent::SLOTS], index) != index
    }
}
