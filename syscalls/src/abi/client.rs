//! What cgame exchanges with the client and its renderer.

#![expect(missing_docs, reason = "fields mirror the C structs")]

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::PlayerState;

/// `snapshot_t`, as far as its entities.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SnapshotHeader {
    pub(crate) flags: i32,
    pub(crate) ping: i32,
    pub(crate) time: i32,
    pub(crate) hidden_areas: [u8; 32],
    pub(crate) player: PlayerState,
    pub(crate) entity_count: i32,
}

/// `refEntity_t`: a model, sprite or beam to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RefEntity {
    /// `reType`.
    pub kind: i32,
    pub render_flags: i32,
    /// `hModel`, a handle that [`Client::asset_name`](crate::Client::asset_name) explains.
    pub model: i32,
    pub lighting_origin: Vec3,
    pub shadow_plane: f32,
    pub axis: [Vec3; 3],
    pub non_normalized_axes: i32,
    pub origin: Vec3,
    pub frame: i32,
    pub old_origin: Vec3,
    pub old_frame: i32,
    pub back_lerp: f32,
    pub skin_number: i32,
    pub custom_skin: i32,
    pub custom_shader: i32,
    pub shader_rgba: [u8; 4],
    pub shader_tex_coord: [f32; 2],
    pub shader_time: f32,
    pub radius: f32,
    pub rotation: f32,
}

impl RefEntity {
    /// False for the player's own body and weapon, which are drawn for one view only.
    pub fn is_in_the_world(&self) -> bool {
        const THIRD_PERSON: i32 = 2;
        const FIRST_PERSON: i32 = 4;
        self.render_flags & (THIRD_PERSON | FIRST_PERSON) == 0
    }

    /// Whether it is in the world, and is a sprite, a beam or a model that has been registered.
    pub fn is_visible(&self) -> bool {
        const MODEL: i32 = 0;
        self.is_in_the_world() && (self.kind != MODEL || self.model != 0)
    }
}

/// `refdef_t`: the camera of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct View {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    pub fov_x: f32,
    pub fov_y: f32,
    pub origin: Vec3,
    pub axis: [Vec3; 3],
    pub time: i32,
    /// `rdflags`.
    pub flags: i32,
    hidden_areas: [u8; 32],
    text: [[u8; 32]; 8],
}

impl View {
    /// False for the little scenes that draw models in the HUD.
    pub(crate) fn shows_world(&self) -> bool {
        const NO_WORLD_MODEL: i32 = 1;
        self.flags & NO_WORLD_MODEL == 0
    }

    pub(crate) fn is_in_hyperspace(&self) -> bool {
        const HYPERSPACE: i32 = 4;
        self.flags & HYPERSPACE != 0
    }
}

/// `orientation_t`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Orientation {
    origin: Vec3,
    axis: [Vec3; 3],
}

impl Orientation {
    pub(crate) const IDENTITY: Self = Self { origin: Vec3::ZERO, axis: Vec3::AXES };
}

/// `glconfig_t`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GlConfig {
    descriptions: [u8; 11264],
    max_texture_size: i32,
    texture_units: i32,
    color_bits: i32,
    depth_bits: i32,
    stencil_bits: i32,
    driver_features: [i32; 5],
    pub(super) width: i32,
    height: i32,
    aspect: f32,
    display_features: [i32; 4],
}

impl GlConfig {
    /// The 640 by 480 screen in whose coordinates cgame lays out its HUD.
    pub(crate) fn headless() -> Self {
        Self {
            max_texture_size: 2048,
            texture_units: 2,
            color_bits: 32,
            depth_bits: 24,
            stencil_bits: 8,
            width: 640,
            height: 480,
            aspect: 640.0 / 480.0,
            ..Self::zeroed()
        }
    }
}
