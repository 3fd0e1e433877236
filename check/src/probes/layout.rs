//! Measures how the modules lay out the engine's structs, on snapshots with no entities, which no
//! wrong layout can make cgame trip over.

use std::mem::offset_of;
use std::sync::Arc;

use qvmkit_syscalls::abi::{
    ClientNumber, EntityState, MAX_SNAPSHOT_ENTITIES, SNAPSHOT_SIZE, SharedEntity,
};
use qvmkit_syscalls::{Client, Server};
use qvmkit_world::Vec3;

use crate::report::Layout;

/// A game may round the copy of the player's origin that it keeps in its entity.
const SNAPPED: f32 = 2.0;
/// More than anyone adds to a struct. A larger distance has another reason.
const MAX_GROWTH: i32 = 252;

/// By how many bytes each module's structs are larger than the engine's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Growth {
    /// The shift of `r.currentOrigin` in the game's entities.
    game_shift: i32,
    /// The growth of `snapshot_t` in cgame.
    cgame_snapshot: i32,
}

impl Growth {
    /// For a player that has just entered. Also returns whether both modules lived through it.
    pub(crate) fn measure(server: &Server, player: ClientNumber, client: &Client) -> (Self, bool) {
        /// cgame must have used both of its buffers.
        const SNAPSHOTS: usize = 3;
        let (mut server, mut client) = (server.muted(), client.muted());
        let played = (0..SNAPSHOTS).try_for_each(|_| {
            server.frame().ok()?;
            let mut message = server.message(player)?;
            Arc::make_mut(message.snapshot.as_mut()?).entities.clear();
            client.receive(&message, 0);
            client.draw(server.time()).ok()
        });
        let game_shift = origin_shift(&server, player).unwrap_or(0);
        (
            Self { game_shift, cgame_snapshot: snapshot_growth(&client).unwrap_or(0) },
            played.is_some(),
        )
    }

    /// The game's measure is proof. cgame's is only a suspicion, as a cgame may keep its two
    /// snapshots apart for reasons of its own.
    pub(crate) fn is_certain(self) -> bool {
        self.game_shift != 0
    }

    pub(crate) fn is_suspected(self) -> bool {
        self != Self::default()
    }

    pub(crate) fn evidence(self) -> Layout {
        let entities = MAX_SNAPSHOT_ENTITIES as i32;
        // Two entity states lie before `currentOrigin`.
        let game_growth = self.game_shift / 2;
        match self.cgame_snapshot / entities {
            0 if self.game_shift == 0 => {
                Layout { name: "playerState_t", game_growth, cgame_growth: self.cgame_snapshot }
            }
            0 if self.game_shift % 8 != 0
                || self.game_shift == -(size_of::<EntityState>() as i32) =>
            {
                Layout { name: "entityShared_t", game_growth: self.game_shift, cgame_growth: 0 }
            }
            cgame_growth => Layout { name: "entityState_t", game_growth, cgame_growth },
        }
    }
}

/// Where the player's entity holds its origin, from where the engine expects it.
fn origin_shift(server: &Server, player: ClientNumber) -> Option<i32> {
    const EXPECTED: usize = offset_of!(SharedEntity, current_origin);
    let origin = server.player(player)?.origin;
    let entity = server.entity_bytes(player.entity())?;
    let vector_at = |offset: usize| -> Option<Vec3> {
        bytemuck::try_pod_read_unaligned(entity.get(offset..offset + size_of::<Vec3>())?).ok()
    };
    if origin.length() < SNAPPED || vector_at(EXPECTED)?.distance(origin) < SNAPPED {
        return None;
    }
    let offsets = (size_of::<EntityState>()..entity.len()).step_by(4);
    let copies = offsets.filter(|&offset| vector_at(offset) == Some(origin));
    copies.map(|offset| offset as i32 - EXPECTED as i32).min_by_key(|shift| shift.abs())
}

/// cgame reads snapshots into two neighbouring buffers in turn.
fn snapshot_growth(client: &Client) -> Option<i32> {
    let [first, second, ..] = *client.snapshot_buffers() else { return None };
    let growth = i32::try_from(first.0.abs_diff(second.0)).ok()? - SNAPSHOT_SIZE as i32;
    (growth.abs() <= MAX_GROWTH * MAX_SNAPSHOT_ENTITIES as i32).then_some(growth)
}
