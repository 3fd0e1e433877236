//! Players and their input.

#![expect(missing_docs, reason = "fields mirror the C structs")]

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::EntityNumber;

/// One of a server's client slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientNumber(pub u8);

impl ClientNumber {
    /// The entity of this client's player.
    pub fn entity(self) -> EntityNumber {
        EntityNumber(self.0.into())
    }

    /// The slot as an index.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl From<ClientNumber> for i32 {
    fn from(client: ClientNumber) -> Self {
        client.0.into()
    }
}

/// `playerState_t`: all that is needed to predict a player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PlayerState {
    pub command_time: i32,
    pub pm_type: i32,
    pub bob_cycle: i32,
    pub pm_flags: i32,
    pub pm_time: i32,
    pub origin: Vec3,
    pub velocity: Vec3,
    pub weapon_time: i32,
    pub gravity: i32,
    pub speed: i32,
    pub delta_angles: [i32; 3],
    pub ground_entity: EntityNumber,
    pub legs_timer: i32,
    pub legs_anim: i32,
    pub torso_timer: i32,
    pub torso_anim: i32,
    pub movement_dir: i32,
    pub grapple_point: Vec3,
    /// `eFlags`.
    pub flags: i32,
    pub event_sequence: i32,
    pub events: [i32; 2],
    pub event_parms: [i32; 2],
    pub external_event: i32,
    pub external_event_parm: i32,
    pub external_event_time: i32,
    /// `clientNum`: whose state this is, which differs from the receiver while following.
    pub client: i32,
    pub weapon: i32,
    pub weapon_state: i32,
    pub view_angles: Vec3,
    pub view_height: i32,
    pub damage_event: i32,
    pub damage_yaw: i32,
    pub damage_pitch: i32,
    pub damage_count: i32,
    pub stats: [i32; 16],
    pub persistent: [i32; 16],
    pub powerups: [i32; 16],
    pub ammo: [i32; 16],
    pub generic1: i32,
    pub loop_sound: i32,
    pub jump_pad_entity: EntityNumber,
    pub ping: i32,
    pub pmove_frame_count: i32,
    pub jump_pad_frame: i32,
    pub entity_event_sequence: i32,
}

/// `usercmd_t`: a player's input up to one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct UserCmd {
    /// `serverTime`.
    pub time: i32,
    /// Pitch, yaw and roll, in 65,536ths of a turn.
    pub angles: [i32; 3],
    pub buttons: i32,
    pub weapon: u8,
    pub forward: i8,
    pub right: i8,
    pub up: i8,
}

impl UserCmd {
    /// The bit of `buttons` that a client sets while any key is down.
    pub const BUTTON_ANY: i32 = 1 << 11;

    /// The command as the server receives it.
    #[must_use]
    pub fn narrowed(self) -> Self {
        Self {
            angles: self.angles.map(|angle| angle & 0xffff),
            buttons: self.buttons & 0xffff,
            forward: self.forward.max(-i8::MAX),
            right: self.right.max(-i8::MAX),
            up: self.up.max(-i8::MAX),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_narrowed() {
        let sent = UserCmd { angles: [-1, 0x1_0001, 0], forward: -128, ..UserCmd::default() };
        assert_eq!((sent.narrowed().angles, sent.narrowed().forward), ([0xffff, 1, 0], -127));
    }
}
