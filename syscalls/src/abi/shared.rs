//! What both modules exchange with the engine's services.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// Three rows.
pub(crate) type Matrix = [Vec3; 3];

/// `vmCvar_t`: a module's copy of a cvar.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct VmCvar {
    pub(crate) handle: i32,
    pub(crate) changes: i32,
    pub(crate) value: f32,
    pub(crate) integer: i32,
    pub(crate) text: [u8; 256],
}

/// `pc_token_t`: a token of a script.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ScriptToken {
    pub(crate) kind: i32,
    pub(crate) detail: i32,
    pub(crate) integer: i32,
    pub(crate) value: f32,
    pub(crate) text: [u8; 1024],
}
