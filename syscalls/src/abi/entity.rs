//! Entities, and what hitting one looks like.

#![expect(missing_docs, reason = "fields mirror the C structs")]

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::MAX_ENTITIES;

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

/// `sharedEntity_t`: the start of each of the game's entities, which the server reads in place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SharedEntity {
    pub state: EntityState,
    unused: EntityState,
    pub linked: i32,
    pub link_count: i32,
    /// `svFlags`.
    pub server_flags: i32,
    pub single_client: i32,
    /// `bmodel`.
    pub is_brush_model: i32,
    pub mins: Vec3,
    pub maxs: Vec3,
    pub contents: u32,
    pub abs_min: Vec3,
    pub abs_max: Vec3,
    pub current_origin: Vec3,
    pub current_angles: Vec3,
    pub owner: EntityNumber,
}

impl SharedEntity {
    pub(crate) const NO_CLIENT: i32 = 1;
    pub(crate) const CLIENT_MASK: i32 = 2;
    pub(crate) const BROADCAST: i32 = 0x20;
    pub(crate) const PORTAL: i32 = 0x40;
    pub(crate) const SINGLE_CLIENT: i32 = 0x100;
    pub(crate) const CAPSULE: i32 = 0x400;
    /// The flag of an entity that is sent to all clients but one.
    pub const NOT_SINGLE_CLIENT: i32 = 0x800;

    /// Whether it has a flag of `svFlags`.
    pub fn has(&self, server_flag: i32) -> bool {
        self.server_flags & server_flag != 0
    }
}

/// `trace_t`: how far a moving box got, and what stopped it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Trace {
    pub all_solid: i32,
    pub start_solid: i32,
    pub fraction: f32,
    pub end: Vec3,
    pub normal: Vec3,
    pub dist: f32,
    pub(crate) plane_kind: u8,
    pub(crate) plane_sign_bits: u8,
    pub(crate) padding: [u8; 2],
    pub surface_flags: u32,
    pub contents: u32,
    pub entity: EntityNumber,
}
