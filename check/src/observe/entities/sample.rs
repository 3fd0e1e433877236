//! One comparison, before it is judged.

use qvmkit_world::Vec3;

use crate::observe::close;

/// An entity in one snapshot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub(super) time: i32,
    pub(super) server: Vec3,
    pub(super) shown: Vec3,
    /// Where cgame put the same trajectory when it was not a missile's.
    pub(super) twin: Option<Vec3>,
    pub(super) velocity: Option<Velocity>,
    pub(super) slack: f32,
}

/// What cgame gave a flight sound.
#[derive(Clone, Copy, Debug)]
pub(super) struct Velocity {
    pub(super) value: Vec3,
    /// Whether the missile has no such sound, and this is from its twin.
    pub(super) is_twins: bool,
}

impl Sample {
    pub(super) fn agrees(&self) -> bool {
        close(self.server, self.shown, self.slack)
    }
}
