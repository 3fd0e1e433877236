//! Upright capsules. Stock games use none, so the answers are right by geometry, not the engine's.

use glam::Vec3;

use super::tracer::{CLEARANCE, Tracer};
use crate::{Bounds, Contents, Plane};

/// The points within `radius` of an upright line, the spine.
#[derive(Clone, Copy)]
pub(super) struct Capsule {
    centre: Vec3,
    half_spine: f32,
    radius: f32,
}

impl Capsule {
    pub(super) fn within(bounds: Bounds) -> Capsule {
        let half = ((bounds.maxs - bounds.mins) * 0.5).max(Vec3::ZERO);
        let radius = half.min_element();
        Capsule { centre: bounds.centre(), half_spine: half.z - radius, radius }
    }

    /// How far it extends from its centre in a direction.
    pub(super) fn reach(&self, direction: Vec3) -> f32 {
        self.radius + self.half_spine * direction.z.abs()
    }

    pub(super) fn contents_at(&self, point: Vec3) -> Contents {
        if self.holds(point) { Contents::BODY } else { Contents::NONE }
    }

    fn holds(&self, point: Vec3) -> bool {
        self.offset_of(point).length() <= self.radius
    }

    /// The shortest vector from the spine to a point.
    fn offset_of(&self, point: Vec3) -> Vec3 {
        let offset = point - self.centre;
        offset.with_z(offset.z - offset.z.min(self.half_spine).max(-self.half_spine))
    }

    /// The fraction at which a point that starts outside gets in. It may be over 1.
    fn entry(&self, start: Vec3, travel: Vec3) -> Option<f32> {
        let start = start - self.centre;
        let side = sphere_entry(start.with_z(0.0), travel.with_z(0.0), self.radius)
            .filter(|fraction| (start.z + travel.z * fraction).abs() <= self.half_spine);
        let caps = [self.half_spine, -self.half_spine]
            .map(|height| sphere_entry(start - Vec3::Z * height, travel, self.radius));
        caps.into_iter().chain([side]).flatten().reduce(f32::min)
    }
}

/// The fraction at which a point enters a sphere around the origin, or 0 if it is in and closing.
fn sphere_entry(start: Vec3, travel: Vec3, radius: f32) -> Option<f32> {
    let (start, travel) = (start.as_dvec3(), travel.as_dvec3());
    let closing = -start.dot(travel);
    let excess = start.length_squared() - f64::from(radius).powi(2);
    let discriminant = closing * closing - travel.length_squared() * excess;
    (closing > 0.0 && discriminant >= 0.0)
        .then(|| ((closing - discriminant.sqrt()) / travel.length_squared()).max(0.0) as f32)
}

impl Tracer {
    pub(super) fn meet_capsule(&mut self, target: &Capsule) {
        if !self.sweep.mask.intersects(Contents::BODY) {
            return;
        }
        // Two upright capsules touch when the centre of one is on a capsule as large as both.
        let hull = Capsule::within(self.sweep.bounds);
        let both = Capsule {
            centre: target.centre,
            half_spine: target.half_spine + hull.half_spine,
            radius: target.radius + hull.radius,
        };
        let (start, end) = (self.sweep.start, self.sweep.end);
        if both.holds(start) {
            self.trace.start_solid = true;
            if both.holds(end) {
                self.bury(Contents::BODY);
            }
            return;
        }
        let with_clearance = Capsule { radius: both.radius + CLEARANCE as f32, ..both };
        if let Some(fraction) = with_clearance.entry(start, end - start).filter(|&at| at < 1.0) {
            let normal = both.offset_of(self.sweep.point_at(fraction)).normalize_or_zero();
            self.trace.fraction = fraction;
            self.trace.plane = Plane::through(target.centre, normal).advanced(target.reach(normal));
            self.trace.contents = Contents::BODY;
        }
    }
}
