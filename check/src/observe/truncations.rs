//! Values that did not fit their network fields.

use std::collections::BTreeMap;

use qvmkit_syscalls::Message;
use qvmkit_syscalls::abi::EntityNumber;
use qvmkit_syscalls::wire::Truncation;

use super::Frame;
use super::subject::Class;

/// The first loss in each field, with whose field it was.
#[derive(Default)]
pub(crate) struct Truncations(BTreeMap<(&'static str, bool), (String, Truncation)>);

impl Truncations {
    pub(super) fn note(&mut self, frame: Frame<'_>) {
        for loss in frame.message.truncations.iter().filter(|loss| !is_routine(loss)) {
            let entity = loss.entity.and_then(|number| frame.server.entity(number));
            // The stock games add a player's event to the type of its copy, counter and all.
            if loss.field == "eType" && entity.is_some_and(|e| Class::of(&e) == Class::Player) {
                continue;
            }
            self.0.entry((loss.field, loss.entity.is_some())).or_insert_with(|| {
                let subject = entity.map(|entity| frame.namer.subject(frame.server, &entity));
                (subject.map_or("player".to_owned(), |subject| subject.to_string()), *loss)
            });
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &(String, Truncation)> {
        self.0.values()
    }
}

/// A loss that changes where cgame puts this entity.
pub(super) fn of_trajectory(message: &Message, entity: EntityNumber) -> Option<Truncation> {
    let mut losses = message.truncations.iter().filter(|loss| loss.entity == Some(entity));
    losses.find(|loss| loss.field.contains("pos.")).copied()
}

/// A loss that can change how cgame moves the player.
pub(super) fn of_player(message: &Message) -> Option<Truncation> {
    let mut losses = message.truncations.iter().filter(|loss| loss.entity.is_none());
    // A stat that only changes its sign keeps all its bits, and stats are mostly flags or angles.
    let keeps_its_bits = |loss: &Truncation| loss.sent.checked_shr(loss.bits) == Some(0);
    losses
        .find(|loss| (!is_routine(loss) || loss.field == "eFlags") && !keeps_its_bits(loss))
        .copied()
}

/// Whether the stock games overflow this field too, and lose nothing that cgame needs.
fn is_routine(loss: &Truncation) -> bool {
    match loss.field.split('[').next().unwrap_or_default() {
        // Angles and counters wrap around.
        "delta_angles" | "damageYaw" | "damagePitch" | "damageEvent" | "eventSequence" => true,
        // The player's high flags are awards, and a speaker keeps a delay in `clientNum`.
        "eFlags" => loss.entity.is_none(),
        "clientNum" => true,
        "groundEntityNum" | "otherEntityNum" | "otherEntityNum2" => loss.sent == -1,
        // Events carry entity numbers and surface flags, of which cgame needs the low bits at most.
        "eventParm" | "externalEventParm" => true,
        _ => false,
    }
}
