//! What the player is doing, for the coverage and for pointing at a cause.

use qvmkit_match::Think;
use qvmkit_protocol::EntityNumber;
use qvmkit_world::{Bounds, Contents, Map, Shape, SurfaceFlags, Sweep, Vec3};

use crate::stock;

/// Declares the moves, each with its name.
macro_rules! moves {
    ($($kind:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Move { $($kind),* }

        impl Move {
            const ALL: &[Self] = &[$(Self::$kind),*];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }
        }
    };
}

moves! {
    Teleporting "teleporting",
    Crowded "next to another player",
    Running "running",
    Walking "walking",
    Stopping "stopping",
    Crouching "crouching",
    Jumping "jumping",
    Falling "falling",
    Steering "steering in the air",
    Landing "landing",
    Wall "touching a wall",
    Step "climbing a step",
    Slope "on a slope",
    Steep "on a steep slope",
    Slick "on slick ground",
    Wading "wading",
    Swimming "swimming",
    Speeding "faster than it can run",
    JumpPad "on a jump pad",
    Powerup "with a powerup",
    Special "dead, spectating or in noclip",
    Firing "firing",
    Slow "at a low frame rate",
    Fixed "with pmove_fixed",
}

impl Move {
    /// Conditions that a mod's authors may never have played in, or cared about.
    const RARE: [Self; 3] = [Self::Special, Self::Slow, Self::Fixed];

    /// Those that any match should compare. Few mods predict a teleport, and only the arena has
    /// places at which another player is sent exactly.
    pub(crate) fn expected() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|kind| !matches!(kind, Self::Teleporting | Self::Crowded))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moves(u32);

impl Moves {
    const LIQUID: Contents = Contents(Contents::WATER.0 | Contents::SLIME.0 | Contents::LAVA.0);

    pub(super) fn of(map: &Map, body: &Bounds, think: &Think) -> Self {
        let Think { command, before, after } = think;
        let mut moves = Self::default();
        let is_attacking = command.buttons & stock::BUTTON_ATTACK != 0;
        // A reload can be shorter than a command, so a shot need not make the timer rise.
        let elapsed = after.command_time.wrapping_sub(before.command_time);
        let is_idle = before.weapon_time == 0 && after.weapon_time == 0;
        let was_wound = !is_idle && after.weapon_time > before.weapon_time.saturating_sub(elapsed);
        moves.set(Move::Firing, is_attacking && was_wound);
        moves.set(Move::Slow, elapsed > stock::LONGEST_STEP_MS);
        if !stock::is_in_play(after) {
            moves.set(Move::Special, true);
            return moves;
        }
        moves.set(Move::Powerup, after.powerups.iter().any(|&until| until != 0));

        moves.set(Move::Speeding, before.velocity.truncate().length() > 1.1 * before.speed as f32);

        let is_liquid = |height: f32| {
            map.contents_at(after.origin + Vec3::Z * height, Shape::WORLD).intersects(Self::LIQUID)
        };
        let is_wet = is_liquid(body.mins.z + 1.0);
        let is_swimming = is_wet && is_liquid(1.0);
        moves.set(Move::Swimming, is_swimming);
        moves.set(Move::Wading, is_wet && !is_swimming);
        if !is_swimming {
            moves.add_footwork(think);
        }
        moves.add_surfaces(map, body, think);
        moves
    }

    fn add_footwork(&mut self, Think { command, before, after }: &Think) {
        let effort = command.forward.unsigned_abs().max(command.right.unsigned_abs());
        let was_grounded = before.ground_entity != EntityNumber::NONE;
        if after.ground_entity == EntityNumber::NONE {
            let is_lifted = after.velocity.z > before.velocity.z.max(0.0);
            self.set(Move::Jumping, command.up > 0 && is_lifted);
            self.set(Move::Falling, !was_grounded);
            self.set(Move::Steering, !was_grounded && effort > 0);
            return;
        }
        self.set(Move::Landing, !was_grounded);
        self.set(Move::Crouching, command.up < 0);
        match effort {
            0 => self.set(Move::Stopping, before.velocity.truncate().length() > 1.0),
            _ if command.up < 0 => {}
            1..=stock::WALK => self.set(Move::Walking, true),
            _ => self.set(Move::Running, true),
        }
    }

    fn add_surfaces(&mut self, map: &Map, body: &Bounds, Think { before, after, .. }: &Think) {
        let probe = |bounds, offset| {
            let ray = Sweep::ray(after.origin, after.origin + offset, stock::SOLID_TO_PLAYERS);
            map.trace(&Sweep { bounds, ..ray }, Shape::WORLD)
        };
        let beside = Vec3::new(1.0, 1.0, 0.0);
        let torso = Bounds::new(body.mins.with_z(0.0) - beside, body.maxs + beside);
        self.set(Move::Wall, probe(torso, Vec3::ZERO).start_solid);

        let ground = probe(*body, Vec3::NEG_Z * 0.25);
        if ground.fraction < 1.0 && !ground.all_solid {
            let is_level = ground.plane.normal.z == 1.0;
            let stands = after.ground_entity != EntityNumber::NONE;
            self.set(Move::Step, is_level && stands && after.origin.z > before.origin.z + 0.5);
            self.set(Move::Slope, !is_level && stands);
            self.set(Move::Steep, !is_level && !stands);
            self.set(Move::Slick, ground.surface.0 & SurfaceFlags::SLICK.0 != 0);
        }
    }

    pub(super) fn are_rare(self) -> bool {
        Move::RARE.into_iter().any(|kind| self.has(kind))
    }

    pub(super) fn set(&mut self, kind: Move, applies: bool) {
        self.0 |= u32::from(applies) << kind as u32;
    }

    pub(super) fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(super) fn has(self, kind: Move) -> bool {
        self.0 & (1 << kind as u32) != 0
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Move> {
        Move::ALL.iter().copied().filter(move |&kind| self.has(kind))
    }
}
