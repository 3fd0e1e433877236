//! Telling a deliberate lead from a fault in the shared formulas.
//!
//! An "unlagged" cgame draws missiles a fixed time ahead, and so does one whose formula has the
//! time wrong. But the first does it to missiles only. So once a missile is drawn out of place,
//! each gets a *twin* in the snapshot: an invisible mover with the same trajectory. The twin shows
//! what cgame's formula alone gives, and that must be the server's position.
//!
//! A cgame may take a twin for something that the player can bump into. So twins come only in
//! every other snapshot, and the prediction from such a snapshot is not compared.

use qvmkit_syscalls::abi::{EntityNumber, EntityState, MAX_SNAPSHOT_ENTITIES};
use qvmkit_syscalls::{Client, Message};
use qvmkit_world::Vec3;

use crate::observe::Frame;
use crate::observe::subject::Class;

/// With this `eType` for missiles the numbering is the stock one, where 0 draws nothing.
const STOCK_MISSILE_TYPE: i32 = 3;

#[derive(Default)]
pub(super) struct Twins {
    enabled: bool,
    forbidden: bool,
    /// The `eType` of this mod's movers.
    mover_type: Option<i32>,
    /// Each missile of the last snapshot, and its twin.
    pairs: Vec<(EntityNumber, EntityNumber)>,
}

impl Twins {
    pub(super) fn enable(&mut self) {
        self.enabled = !self.forbidden;
    }

    pub(super) fn forbid(&mut self) {
        self.forbidden = true;
    }

    /// Whether the last message had any.
    pub(super) fn were_sent(&self) -> bool {
        !self.pairs.is_empty()
    }

    /// The frame's message, with twins in the highest slots.
    pub(super) fn add_to(&mut self, frame: Frame<'_>) -> Message {
        let mut message = frame.message.clone();
        let is_due = self.enabled && !self.were_sent();
        self.pairs.clear();
        let moving = || frame.message.snapshot.entities.iter().filter(|state| state.pos.kind != 0);
        let class = |state: &EntityState| frame.server.entity(state.number).map(|e| Class::of(&e));
        if self.mover_type.is_none() {
            self.mover_type = moving().find(|s| class(s) == Some(Class::Mover)).map(|s| s.kind);
        }
        if !is_due {
            return message;
        }
        let entities = &mut message.snapshot.entities;
        let room = MAX_SNAPSHOT_ENTITIES.saturating_sub(entities.len()) as i32;
        let first_slot = (EntityNumber::WORLD.0 - room).max(frame.server.entity_count() as i32);
        let missiles = moving().filter(|state| class(state).is_some_and(Class::may_lead));
        for (missile, slot) in missiles.zip(first_slot..EntityNumber::WORLD.0) {
            let harmless = (missile.kind == STOCK_MISSILE_TYPE).then_some(0);
            let Some(kind) = self.mover_type.or(harmless) else { continue };
            let (number, pos, ground_entity) =
                (EntityNumber(slot), missile.pos, EntityNumber::NONE);
            entities.push(EntityState { number, kind, pos, ground_entity, ..Default::default() });
            self.pairs.push((missile.number, number));
        }
        message
    }

    /// Where cgame has put this missile's twin.
    pub(super) fn position(&self, client: &Client, missile: EntityNumber) -> Option<Vec3> {
        let (_, twin) = self.pairs.iter().find(|(original, _)| *original == missile)?;
        client.scene().position(*twin)
    }
}
