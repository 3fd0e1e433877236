//! Entities as the server has them, and what hitting one looks like.

#![expect(missing_docs, reason = "fields mirror the C structs")]

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{EntityNumber, EntityState};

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
