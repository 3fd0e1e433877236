//! What solids are made of.

use bitflags::bitflags;

/// What fills a volume, as a set of bits. Bits without a name here belong to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contents(pub u32);

bitflags! {
    impl Contents: u32 {
        /// Empty space.
        const NONE = 0;
        /// Walls and floors.
        const SOLID = 1;
        /// Lava.
        const LAVA = 8;
        /// Slime.
        const SLIME = 16;
        /// Water.
        const WATER = 32;
        /// Stops players and nothing else.
        const PLAYER_CLIP = 0x1_0000;
        /// A living player, and every box that is traced against.
        const BODY = 0x200_0000;
        /// A dead player.
        const CORPSE = 0x400_0000;
        /// Does something when touched.
        const TRIGGER = 0x4000_0000;
        /// Every bit, the game's own included.
        const ALL = !0;
    }
}

/// What a surface is like, as a set of bits. Only the game gives them meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SurfaceFlags(pub u32);

bitflags! {
    impl SurfaceFlags: u32 {
        /// An ordinary surface.
        const NONE = 0;
        /// Landing on it does not hurt.
        const NO_DAMAGE = 1;
        /// It has no friction.
        const SLICK = 2;
        /// It can be climbed, in the mods that have ladders.
        const LADDER = 8;
        /// Missiles vanish into it, as they do into the sky.
        const NO_IMPACT = 0x10;
        /// Footsteps ring on it.
        const METAL_STEPS = 0x1000;
        /// Footsteps are silent on it.
        const NO_STEPS = 0x2000;
        const _ = !0;
    }
}

/// The part of a map's shader that matters to collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Material {
    pub(crate) contents: Contents,
    pub(crate) surface: SurfaceFlags,
}
