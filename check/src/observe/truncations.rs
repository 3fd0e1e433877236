//! Values that did not fit their network fields.

use std::collections::BTreeMap;

use qvmkit_syscalls::Message;
use qvmkit_syscalls::abi::EntityNumber;
use qvmkit_syscalls::wire::Truncation;

use super::Frame;

/// The first loss in each field, with whose field it was.
#[derive(Default)]
pub(crate) struct Truncations(BTreeMap<(&'static str, bool), (String, Truncation)>);

impl Truncations {
    pub(super) fn note(&mut self, frame: Frame<'_>) {
        for loss in frame.message.truncations.iter().filter(|loss| !is_routine(loss)) {
            self.0.entry((loss.field, loss.entity.is_some())).or_insert_with(|| {
                let entity = loss.entity.and_then(|number| frame.server.entity(number));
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
    message.truncations.iter().find(|loss| loss.entity.is_none() && !is_routine(loss)).copied()
}

/// Whether the stock games overflow this field too, and lose nothing that cgame needs.
fn is_routine(loss: &Truncation) -> bool {
    /// Angles and counters wrap around, and only the server reads the flags' high bits.
    const WRAPPING: [&str; 7] = [
        "delta_angles",
        "damageYaw",
        "damagePitch",
        "damageEvent",
        "eventSequence",
        "eFlags",
        "constantLight",
    ];
    /// The stock games write -1 for "none" in these.
    const OPTIONAL: [&str; 3] = ["groundEntityNum", "otherEntityNum", "clientNum"];
    let is_among = |fields: &[&str]| fields.iter().any(|field| loss.field.starts_with(field));
    is_among(&WRAPPING) || (loss.sent == -1 && is_among(&OPTIONAL))
}
