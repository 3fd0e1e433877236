//! Boxes, planes and angles.

use std::f64::consts::TAU;

use glam::Vec3;

/// A box whose faces are square to the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub mins: Vec3,
    /// The highest corner.
    pub maxs: Vec3,
}

impl Bounds {
    /// The box of no size at the origin.
    pub const POINT: Bounds = Bounds::new(Vec3::ZERO, Vec3::ZERO);

    /// The box between its lowest and its highest corner.
    pub const fn new(mins: Vec3, maxs: Vec3) -> Bounds {
        Bounds { mins, maxs }
    }

    /// The smallest box around `points`. With no points it touches nothing.
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Bounds {
        let empty = Bounds::new(Vec3::INFINITY, Vec3::NEG_INFINITY);
        points.into_iter().fold(empty, |all, p| Bounds::new(all.mins.min(p), all.maxs.max(p)))
    }

    /// This box with each face moved outward by `margin`.
    #[must_use]
    pub fn grown(self, margin: f32) -> Bounds {
        Bounds::new(self.mins - margin, self.maxs + margin)
    }

    /// This box moved by `offset`.
    #[must_use]
    pub fn shifted(self, offset: Vec3) -> Bounds {
        Bounds::new(self.mins + offset, self.maxs + offset)
    }

    /// Whether the boxes share a point. Faces count.
    pub fn touches(&self, other: &Bounds) -> bool {
        !(self.mins.cmpgt(other.maxs) | self.maxs.cmplt(other.mins)).any()
    }

    /// The distance from the origin to the farthest corner: how far the box reaches when turned.
    pub fn radius(&self) -> f32 {
        self.mins.abs().max(self.maxs.abs()).length()
    }

    /// The middle of the box.
    pub fn centre(&self) -> Vec3 {
        (self.mins + self.maxs) * 0.5
    }

    /// The corner that lies farthest against `direction`.
    pub(crate) fn rear_corner(&self, direction: Vec3) -> Vec3 {
        Vec3::select(direction.cmplt(Vec3::ZERO), self.maxs, self.mins)
    }

    /// The corner that lies farthest along `direction`.
    pub(crate) fn front_corner(&self, direction: Vec3) -> Vec3 {
        Vec3::select(direction.cmplt(Vec3::ZERO), self.mins, self.maxs)
    }

    /// The planes of the faces, looking outward, in the order −x +x −y +y −z +z.
    pub(crate) fn faces(&self) -> [Plane; 6] {
        let Bounds { mins, maxs } = *self;
        [
            Plane::new(Vec3::NEG_X, -mins.x),
            Plane::new(Vec3::X, maxs.x),
            Plane::new(Vec3::NEG_Y, -mins.y),
            Plane::new(Vec3::Y, maxs.y),
            Plane::new(Vec3::NEG_Z, -mins.z),
            Plane::new(Vec3::Z, maxs.z),
        ]
    }
}

/// The points `p` for which `p · normal = dist`. Its front is the side that the normal points to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// A unit vector.
    pub normal: Vec3,
    /// The distance from the origin, along the normal.
    pub dist: f32,
}

impl Plane {
    pub(crate) const fn new(normal: Vec3, dist: f32) -> Plane {
        Plane { normal, dist }
    }

    pub(crate) fn through(point: Vec3, normal: Vec3) -> Plane {
        Plane::new(normal, point.dot(normal))
    }

    /// The `type` byte of the engine's plane: 0, 1 or 2 for a normal along +x, +y or +z, else 3.
    /// It is 0 in a trace that hit nothing.
    pub fn kind(&self) -> u8 {
        match self.axis() {
            Some(axis) => axis as u8,
            None if self.normal == Vec3::ZERO => 0,
            None => 3,
        }
    }

    /// The `signbits` byte of the engine's plane: a bit for each negative component of the normal.
    pub fn sign_bits(&self) -> u8 {
        self.normal.cmplt(Vec3::ZERO).bitmask() as u8
    }

    /// The axis whose positive direction is the normal.
    pub(crate) fn axis(&self) -> Option<usize> {
        self.normal.to_array().iter().position(|&component| component == 1.0)
    }

    /// How far `point` is in front.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        point.dot(self.normal) - self.dist
    }

    pub(crate) fn reversed(self) -> Plane {
        Plane::new(-self.normal, -self.dist)
    }

    pub(crate) fn advanced(self, distance: f32) -> Plane {
        Plane::new(self.normal, self.dist + distance)
    }
}

/// The directions that a set of angles faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    /// Straight ahead: +x for zero angles.
    pub forward: Vec3,
    /// To the right: −y for zero angles.
    pub right: Vec3,
    /// Overhead: +z for zero angles.
    pub up: Vec3,
}

impl Axes {
    /// The axes for a pitch, a yaw and a roll in degrees, rounded as the engine rounds them.
    pub fn from_angles(angles: Vec3) -> Axes {
        let [(sp, cp), (sy, cy), (sr, cr)] = angles.to_array().map(|degrees| {
            let radians = f64::from((f64::from(degrees) * (TAU / 360.0)) as f32);
            (libm::sin(radians) as f32, libm::cos(radians) as f32)
        });
        Axes {
            forward: Vec3::new(cp * cy, cp * sy, -sp),
            right: Vec3::new(-sr * sp * cy + cr * sy, -sr * sp * sy - cr * cy, -sr * cp),
            up: Vec3::new(cr * sp * cy + sr * sy, cr * sp * sy - sr * cy, cr * cp),
        }
    }

    /// A world vector as seen by a model that has these axes.
    pub(crate) fn localize(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.forward.dot(vector), (-self.right).dot(vector), self.up.dot(vector))
    }

    /// The inverse of [`Axes::localize`].
    pub(crate) fn globalize(&self, vector: Vec3) -> Vec3 {
        self.forward * vector.x + -self.right * vector.y + self.up * vector.z
    }
}

/// The direction and length of a vector, rounded as the engine rounds them.
pub(crate) fn direction_and_length(vector: Vec3) -> (Vec3, f32) {
    let squared = vector.length_squared();
    if squared == 0.0 {
        return (vector, 0.0);
    }
    let scale = 1.0 / squared.sqrt();
    (vector * scale, squared * scale)
}
