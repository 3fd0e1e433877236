//! What solids are made of.

use std::ops::{BitOr, BitOrAssign};

/// What fills a volume, as a set of bits. Bits without a name here belong to the game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contents(pub u32);

impl Contents {
    /// Empty space.
    pub const NONE: Contents = Contents(0);
    /// Walls and floors.
    pub const SOLID: Contents = Contents(1);
    /// Lava.
    pub const LAVA: Contents = Contents(8);
    /// Slime.
    pub const SLIME: Contents = Contents(16);
    /// Water.
    pub const WATER: Contents = Contents(32);
    /// Stops players and nothing else.
    pub const PLAYER_CLIP: Contents = Contents(0x1_0000);
    /// A living player, and every box that is traced against.
    pub const BODY: Contents = Contents(0x200_0000);
    /// A dead player.
    pub const CORPSE: Contents = Contents(0x400_0000);
    /// Does something when touched.
    pub const TRIGGER: Contents = Contents(0x4000_0000);
    /// Every bit.
    pub const ALL: Contents = Contents(u32::MAX);

    /// Whether the two share a bit.
    pub const fn intersects(self, other: Contents) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Contents {
    type Output = Contents;

    fn bitor(self, other: Contents) -> Contents {
        Contents(self.0 | other.0)
    }
}

impl BitOrAssign for Contents {
    fn bitor_assign(&mut self, other: Contents) {
        self.0 |= other.0;
    }
}

/// What a surface is like, as a set of bits. Only the game gives them meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SurfaceFlags(pub u32);

impl SurfaceFlags {
    /// An ordinary surface.
    pub const NONE: SurfaceFlags = SurfaceFlags(0);
    /// Landing on it does not hurt.
    pub const NO_DAMAGE: SurfaceFlags = SurfaceFlags(1);
    /// It has no friction.
    pub const SLICK: SurfaceFlags = SurfaceFlags(2);
    /// Missiles vanish into it, as they do into the sky.
    pub const NO_IMPACT: SurfaceFlags = SurfaceFlags(0x10);
    /// Footsteps ring on it.
    pub const METAL_STEPS: SurfaceFlags = SurfaceFlags(0x1000);
    /// Footsteps are silent on it.
    pub const NO_STEPS: SurfaceFlags = SurfaceFlags(0x2000);
}

/// The part of a map's shader that matters to collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Material {
    pub(crate) contents: Contents,
    pub(crate) surface: SurfaceFlags,
}
