//! Asks cgame what its formulas give for a trajectory, by showing a clone of it a *twin* of a missile:
//! another entity with the same trajectory.
//!
//! An "unlagged" cgame draws missiles a fixed time ahead, and so does one whose formula has the
//! time wrong. But the first does it to missiles only. So once a missile is drawn out of place,
//! each gets a twin that is an invisible mover. That must be exactly where the server's missile is.
//!
//! cgame tells a velocity only to a flight sound. So a silent missile gets a twin from a weapon
//! that has one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use qvmkit_protocol::{EntityNumber, EntityState, Message, Snapshot};
use qvmkit_syscalls::abi::MAX_SNAPSHOT_ENTITIES;
use qvmkit_syscalls::{Client, Scene, Side};

use crate::oracles::View;
use crate::session::{Phase, Stop};
use crate::stock;
use crate::subject::Class;

/// The kinds of twin, each named after what it reveals. Later ones ask more of cgame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Twin {
    Position,
    Velocity,
}

#[derive(Clone, Default)]
pub(crate) struct Twins {
    /// It is kept for as long as each snapshot has twins in it.
    clone: Option<Client>,
    /// Those of the last snapshot: the kind, the missile, and the twin.
    sent: Vec<(Twin, EntityNumber, EntityState)>,
    /// A stop that may not be the twins' doing, until cgame itself has drawn the same snapshot.
    unconfirmed: Option<(Twin, Stop)>,
    /// The kinds that are sent no more, as they stop cgame.
    pub(crate) fatal: BTreeMap<Twin, Stop>,
    is_lead_suspected: bool,
    /// The `eType` of this mod's movers.
    mover_type: Option<i32>,
    /// A weapon whose missiles have a flight sound with a velocity.
    loud_weapon: Option<i32>,
    silent_weapons: BTreeSet<i32>,
}

impl Twins {
    pub(crate) fn suspect_lead(&mut self) {
        self.is_lead_suspected = true;
    }

    pub(crate) fn note_loud(&mut self, weapon: i32) {
        self.loud_weapon.get_or_insert(weapon);
        self.silent_weapons.remove(&weapon);
    }

    pub(crate) fn note_silent(&mut self, weapon: i32) {
        self.silent_weapons.insert(weapon);
    }

    /// This missile's twin in the last snapshot, and what the clone drew of that snapshot.
    pub(crate) fn of(&self, missile: EntityNumber, kind: Twin) -> Option<(&EntityState, &Scene)> {
        let (.., twin) = self.sent.iter().find(|sent| (sent.0, sent.1) == (kind, missile))?;
        Some((twin, self.clone.as_ref()?.scene()))
    }

    /// Has the clone draw the message that is arriving, with twins in place of its entities.
    pub(crate) fn probe(&mut self, view: View<'_>, message: &Message) {
        let Some(snapshot) = message.snapshot.as_deref() else { return };
        self.choose(snapshot, view);
        let Some(boldest) = self.sent.iter().map(|&(kind, ..)| kind).max() else {
            return self.forget_clone();
        };
        let clone = self.clone.get_or_insert_with(|| view.client().muted());
        let (time, entities) = (snapshot.time, self.sent.iter().map(|&(.., twin)| twin).collect());
        let snapshot = Some(Arc::new(Snapshot { entities, ..*snapshot }));
        let message = Message { snapshot, ..message.clone() };
        if let Err(fault) = clone.preview(&message, view.player.network().lag, time) {
            let (side, fault, phase) = (Side::Cgame, fault.into(), Phase::Playing);
            let stop = Stop { side, fault, time, phase, command: None, trajectory: None };
            self.unconfirmed = Some((boldest, stop));
            self.forget_clone();
        }
    }

    /// Notes that cgame itself has drawn the last snapshot.
    pub(crate) fn confirm(&mut self) {
        if let Some((kind, stop)) = self.unconfirmed.take() {
            // A bolder kind may have been blamed for this one.
            self.fatal.retain(|&other, _| other < kind);
            self.fatal.insert(kind, stop);
        }
    }

    pub(crate) fn forget_clone(&mut self) {
        self.clone = None;
    }

    /// Puts the twins in the highest slots.
    fn choose(&mut self, snapshot: &Snapshot, view: View<'_>) {
        let wanted = self.wanted(snapshot, view);
        let room = MAX_SNAPSHOT_ENTITIES.min(wanted.len());
        let first_slot =
            (EntityNumber::WORLD.0 - room as i32).max(view.server.entity_count() as i32);
        let slots = (first_slot..EntityNumber::WORLD.0).map(EntityNumber);
        let place = |((kind, twin), number): ((Twin, EntityState), _)| {
            (kind, twin.number, EntityState { number, ..twin })
        };
        self.sent = wanted.into_iter().zip(slots).map(place).collect();
    }

    /// The twins that would tell something, each still under its missile's number.
    fn wanted(&mut self, snapshot: &Snapshot, view: View<'_>) -> Vec<(Twin, EntityState)> {
        let mut wanted = Vec::new();
        let mut unheard = self.silent_weapons.clone();
        for state in snapshot.entities.iter().filter(|state| state.pos.kind != stock::TR_STATIONARY)
        {
            let Some(entity) = view.server.entity(state.number) else { continue };
            let (class, EntityState { number, kind, pos, .. }) = (Class::of(entity), *state);
            let ground_entity = EntityNumber::NONE;
            let twin = EntityState { number, kind, pos, ground_entity, ..Default::default() };
            if class == Class::Mover {
                self.mover_type.get_or_insert(kind);
            } else if class.may_lead()
                && self.is_lead_suspected
                && let Some(kind) =
                    self.mover_type.or((kind == stock::ET_MISSILE).then_some(stock::ET_GENERAL))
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
        wanted.retain(|(kind, _)| !self.fatal.contains_key(kind));
        wanted
    }
}
