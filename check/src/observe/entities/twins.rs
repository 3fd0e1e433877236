//! Asking cgame what its formulas give for a trajectory, by adding a *twin* of a missile to the
//! snapshot: another entity with the same trajectory.
//!
//! An "unlagged" cgame draws missiles a fixed time ahead, and so does one whose formula has the
//! time wrong. But the first does it to missiles only. So once a missile is drawn out of place,
//! each gets a twin that is an invisible mover. That must be exactly where the server's missile is.
//!
//! cgame tells a velocity only to a flight sound. So a silent missile gets a twin from a weapon
//! that has one.
//!
//! A cgame may take a twin for something that the player can bump into. So twins come only in
//! every other snapshot, and the prediction from such a snapshot is not compared.

use std::collections::BTreeSet;

use qvmkit_syscalls::Message;
use qvmkit_syscalls::abi::{EntityNumber, EntityState, MAX_SNAPSHOT_ENTITIES};

use crate::observe::Frame;
use crate::observe::subject::Class;

/// With this `eType` for missiles the numbering is the stock one, where 0 draws nothing.
const STOCK_MISSILE_TYPE: i32 = 3;

/// The kinds of twin, each named after what it reveals. Later ones ask more of cgame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Twin {
    Position,
    Velocity,
}

#[derive(Default)]
pub(crate) struct Twins {
    forbidden: BTreeSet<Twin>,
    is_lead_suspected: bool,
    /// The `eType` of this mod's movers.
    mover_type: Option<i32>,
    /// A weapon whose missiles have a flight sound with a velocity.
    loud_weapon: Option<i32>,
    silent_weapons: BTreeSet<i32>,
    /// Those of the last snapshot: the kind, the missile, and the twin.
    sent: Vec<(Twin, EntityNumber, EntityState)>,
}

impl Twins {
    /// For a cgame that these kinds have been seen to stop.
    pub(crate) fn forbid(&mut self, kinds: &BTreeSet<Twin>) {
        self.forbidden.extend(kinds);
    }

    pub(super) fn suspect_lead(&mut self) {
        self.is_lead_suspected = true;
    }

    pub(super) fn note_loud(&mut self, weapon: i32) {
        self.loud_weapon.get_or_insert(weapon);
        self.silent_weapons.remove(&weapon);
    }

    pub(super) fn note_silent(&mut self, weapon: i32) {
        self.silent_weapons.insert(weapon);
    }

    /// The most demanding kind in the last message, if it had any twins.
    pub(crate) fn last_sent(&self) -> Option<Twin> {
        self.sent.iter().map(|&(kind, ..)| kind).max()
    }

    /// This missile's twin in the last message.
    pub(super) fn of(&self, missile: EntityNumber, kind: Twin) -> Option<&EntityState> {
        let found = self.sent.iter().find(|sent| (sent.0, sent.1) == (kind, missile));
        found.map(|(.., twin)| twin)
    }

    /// The frame's message, with twins in the highest slots.
    pub(crate) fn add_to(&mut self, frame: Frame<'_>) -> Message {
        let mut message = frame.message.clone();
        let wanted = self.wanted(frame);
        let is_due = self.sent.is_empty();
        self.sent.clear();
        let entities = &mut message.snapshot.entities;
        let room = MAX_SNAPSHOT_ENTITIES.saturating_sub(entities.len()).min(wanted.len()) as i32;
        let first_slot = (EntityNumber::WORLD.0 - room).max(frame.server.entity_count() as i32);
        let slots = (first_slot..EntityNumber::WORLD.0).filter(|_| is_due).map(EntityNumber);
        for ((kind, twin), number) in wanted.into_iter().zip(slots) {
            let (missile, twin) = (twin.number, EntityState { number, ..twin });
            entities.push(twin);
            self.sent.push((kind, missile, twin));
        }
        message
    }

    /// The twins that would tell something, each still under its missile's number.
    fn wanted(&mut self, frame: Frame<'_>) -> Vec<(Twin, EntityState)> {
        let mut wanted = Vec::new();
        let mut unheard = self.silent_weapons.clone();
        for state in frame.message.snapshot.entities.iter().filter(|state| state.pos.kind != 0) {
            let Some(entity) = frame.server.entity(state.number) else { continue };
            let (class, EntityState { number, kind, pos, .. }) = (Class::of(&entity), *state);
            let ground_entity = EntityNumber::NONE;
            let twin = EntityState { number, kind, pos, ground_entity, ..Default::default() };
            if class == Class::Mover {
                self.mover_type.get_or_insert(kind);
            } else if class.may_lead()
                && self.is_lead_suspected
                && let Some(kind) = self.mover_type.or((kind == STOCK_MISSILE_TYPE).then_some(0))
            {
                wanted.push((Twin::Position, EntityState { kind, ..twin }));
            }
            // One of a weapon's missiles at a time is enough.
            if let (Class::Missile { weapon: silent }, Some(weapon)) = (class, self.loud_weapon)
                && unheard.remove(&silent)
            {
                wanted.push((Twin::Velocity, EntityState { weapon, ..twin }));
            }
        }
        wanted.retain(|(kind, _)| !self.forbidden.contains(kind));
        wanted
    }
}
