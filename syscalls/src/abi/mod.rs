//! The structs that the engine and its modules share, laid out as the engine has them.
//!
//! Each type names its C original. The engine fixes these layouts, so they will not grow, and a
//! module that changes its own copy of one no longer fits any engine.

mod client;
mod entity;
mod shared;
mod side;
mod ui;

pub(crate) use self::ui::UiClientState;
pub(crate) use client::{GlConfig, Orientation, SnapshotHeader};
pub use client::{RefEntity, View};
pub use entity::{SharedEntity, Trace};
pub use qvmkit_protocol::{
    ClientNumber, EntityNumber, EntityState, MAX_ENTITIES, PlayerState, Trajectory, UserCmd,
};
pub(crate) use qvmkit_protocol::{MAX_CLIENTS, MAX_CONFIGSTRINGS};
pub(crate) use shared::{Matrix, ScriptToken, VmCvar};
pub use side::Side;

/// The most entities that one snapshot holds.
pub const MAX_SNAPSHOT_ENTITIES: usize = 256;
/// The size of `snapshot_t` in bytes.
pub const SNAPSHOT_SIZE: usize =
    size_of::<SnapshotHeader>() + MAX_SNAPSHOT_ENTITIES * size_of::<EntityState>() + 8;

/// The room for text in `gameState_t`.
pub(crate) const GAMESTATE_TEXT: usize = 16_000;
pub(crate) const GAMESTATE_SIZE: usize = MAX_CONFIGSTRINGS * 4 + GAMESTATE_TEXT + 4;

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    #[test]
    fn sizes_are_the_engines() {
        assert_eq!(size_of::<Trajectory>(), 36);
        assert_eq!(size_of::<EntityState>(), 208);
        assert_eq!(size_of::<SharedEntity>(), 516);
        assert_eq!(size_of::<PlayerState>(), 468);
        assert_eq!(size_of::<UserCmd>(), 24);
        assert_eq!(size_of::<Trace>(), 56);
        assert_eq!(size_of::<RefEntity>(), 140);
        assert_eq!(size_of::<View>(), 368);
        assert_eq!(size_of::<GlConfig>(), 11332);
        assert_eq!(SNAPSHOT_SIZE, 53772);
    }

    #[test]
    fn offsets_are_the_engines() {
        assert_eq!(offset_of!(EntityState, ground_entity), 148);
        assert_eq!(offset_of!(EntityState, solid), 176);
        assert_eq!(offset_of!(SharedEntity, linked), 416);
        assert_eq!(offset_of!(SharedEntity, current_origin), 488);
        assert_eq!(offset_of!(PlayerState, client), 140);
        assert_eq!(offset_of!(PlayerState, stats), 184);
        assert_eq!(offset_of!(PlayerState, ping), 452);
        assert_eq!(offset_of!(RefEntity, origin), 68);
        assert_eq!(offset_of!(View, flags), 76);
        assert_eq!(offset_of!(SnapshotHeader, player), 44);
        assert_eq!(offset_of!(GlConfig, width), 11304);
    }
}
