//! What crosses the network, and what the network does to it.
//!
//! Nothing is serialised here: each field is narrowed to its width in place, which is all that
//! the other side can tell.

mod cost;
mod fields;
mod message;
mod userinfo;

use bytemuck::Pod;

pub use self::cost::entity_delta_bits;
use self::fields::{ENTITY, Field, PLAYER, Width};
pub use self::message::{Gamestate, Message, Snapshot};
pub use self::userinfo::Userinfo;
use crate::abi::{EntityNumber, EntityState, PlayerState, UserCmd};

/// A value that did not fit its network field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Truncation {
    /// The entity whose state it was in, or `None` for the player's state.
    pub entity: Option<EntityNumber>,
    /// The field's name in C, such as `pos.trType` or `stats[3]`.
    pub field: &'static str,
    /// The field's width.
    pub bits: u32,
    /// What the game wrote.
    pub sent: i32,
    /// What cgame reads.
    pub received: i32,
}

pub(crate) fn send_entity(state: &EntityState, lost: &mut Vec<Truncation>) -> EntityState {
    EntityState { number: state.number, ..send(state, &[ENTITY], Some(state.number), lost) }
}

pub(crate) fn send_player(state: &PlayerState, lost: &mut Vec<Truncation>) -> PlayerState {
    send(state, PLAYER, None, lost)
}

pub(crate) fn send_command(command: UserCmd) -> UserCmd {
    UserCmd {
        angles: command.angles.map(|angle| Width::Unsigned(16).narrow(angle)),
        buttons: Width::Unsigned(16).narrow(command.buttons),
        forward: command.forward.max(-i8::MAX),
        right: command.right.max(-i8::MAX),
        up: command.up.max(-i8::MAX),
        ..command
    }
}

/// The engine keeps format specifiers and bytes beyond ASCII off the wire.
pub(crate) fn send_text(text: &[u8]) -> Vec<u8> {
    text.iter().map(|&byte| if byte == b'%' || !byte.is_ascii() { b'.' } else { byte }).collect()
}

/// Copies each field through its width. Whatever is in no table arrives as zero.
fn send<T: Pod>(
    state: &T,
    tables: &[&[Field]],
    entity: Option<EntityNumber>,
    lost: &mut Vec<Truncation>,
) -> T {
    let mut copy = T::zeroed();
    let to: &mut [i32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut copy));
    let from = words(state);
    for field in tables.iter().copied().flatten() {
        let sent = from[field.word];
        let received = field.width.narrow(sent);
        to[field.word] = received;
        if received != sent
            && let Width::Unsigned(bits) | Width::Signed(bits) = field.width
        {
            lost.push(Truncation { entity, field: field.name, bits, sent, received });
        }
    }
    copy
}

fn words<T: Pod>(state: &T) -> &[i32] {
    bytemuck::cast_slice(std::slice::from_ref(state))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_wide_value_is_cut_and_reported() {
        let mut state = EntityState { number: EntityNumber(70), ..EntityState::default() };
        state.pos.kind = 258;
        let mut lost = Vec::new();
        let received = send_entity(&state, &mut lost);
        assert_eq!((received.number, received.pos.kind), (state.number, 2));
        let entity = Some(state.number);
        assert_eq!(
            lost,
            [Truncation { entity, field: "pos.trType", bits: 8, sent: 258, received: 2 }]
        );
    }

    #[test]
    fn floats_arrive_exactly_but_for_negative_zero() {
        let state = EntityState { origin: Vec3::new(-0.0, 0.1, -1e30), ..EntityState::default() };
        let mut lost = Vec::new();
        let origin = send_entity(&state, &mut lost).origin;
        assert_eq!(origin.to_array().map(f32::to_bits), [0.0, 0.1, -1e30].map(f32::to_bits));
        assert_eq!(lost, []);
    }

    #[test]
    fn player_fields_are_signed_or_unsent() {
        let mut state = PlayerState { view_height: -16, ping: 50, ..PlayerState::default() };
        state.stats[3] = 0x8000;
        let mut lost = Vec::new();
        let received = send_player(&state, &mut lost);
        assert_eq!((received.view_height, received.ping, received.stats[3]), (-16, 0, -0x8000));
        assert_eq!(lost.iter().map(|loss| loss.field).collect::<Vec<_>>(), ["stats[3]"]);
    }

    #[test]
    fn commands_and_text_are_narrowed() {
        let sent = UserCmd { angles: [-1, 0x1_0001, 0], forward: -128, ..UserCmd::default() };
        let received = send_command(sent);
        assert_eq!((received.angles, received.forward), ([0xffff, 1, 0], -127));
        assert_eq!(send_text(b"50% caf\xe9"), b"50. caf.");
    }
}
