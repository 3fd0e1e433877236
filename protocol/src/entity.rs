//! What clients are told of an entity.

#![expect(missing_docs, reason = "fields mirror the C structs")]

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The number of entity slots.
pub const MAX_ENTITIES: usize = 1024;

/// An entity's slot, as a module wrote it: it may be out of range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct EntityNumber(pub i32);

impl EntityNumber {
    /// The map itself.
    pub const WORLD: Self = Self(1022);
    /// No entity.
    pub const NONE: Self = Self(1023);

    /// The slot as an index below [`MAX_ENTITIES`], if it is in range.
    pub fn index(self) -> Option<usize> {
        usize::try_from(self.0).ok().filter(|&index| index < MAX_ENTITIES)
    }
}

impl std::fmt::Display for EntityNumber {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// `trajectory_t`: a path that both modules evaluate with their own code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Trajectory {
    /// `trType`, whose meaning belongs to the mod.
    pub kind: i32,
    pub time: i32,
    pub duration: i32,
    pub base: Vec3,
    pub delta: Vec3,
}

/// `entityState_t`: the part of an entity that clients receive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct EntityState {
    pub number: EntityNumber,
    /// `eType`, whose meaning belongs to the mod.
    pub kind: i32,
    /// `eFlags`.
    pub flags: i32,
    pub pos: Trajectory,
    pub apos: Trajectory,
    pub time: i32,
    pub time2: i32,
    pub origin: Vec3,
    pub origin2: Vec3,
    pub angles: Vec3,
    pub angles2: Vec3,
    pub other_entity: EntityNumber,
    pub other_entity2: EntityNumber,
    pub ground_entity: EntityNumber,
    pub constant_light: i32,
    pub loop_sound: i32,
    pub model_index: i32,
    pub model_index2: i32,
    pub client: i32,
    pub frame: i32,
    /// The entity's box in three bytes, or [`Self::SOLID_BRUSH_MODEL`]. Linking sets it.
    pub solid: i32,
    pub event: i32,
    pub event_parm: i32,
    pub powerups: i32,
    pub weapon: i32,
    pub legs_anim: i32,
    pub torso_anim: i32,
    pub generic1: i32,
}

impl EntityState {
    /// The value of `solid` for an entity whose shape is one of the map's models.
    pub const SOLID_BRUSH_MODEL: i32 = 0xff_ffff;
}
