//! Does every value fit its network field?

use std::collections::BTreeMap;
use std::sync::Arc;

use qvmkit_match::{Delivery, Event};
use qvmkit_protocol::{EntityNumber, Truncation};
use qvmkit_syscalls::abi::SharedEntity;

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::report::{self, Cause, Divergence, Evidence, Kind};
use crate::stock;
use crate::subject::{Class, PLAYER};

/// Each try takes two clones of cgame.
const MOST_TRIES: usize = 2;
const MOST_TRIED: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Truncations {
    /// The first cut in each field of the player and of other entities, with whose field it was, and
    /// whether it was seen to change what cgame shows.
    found: BTreeMap<(&'static str, bool), (String, Truncation, bool)>,
    /// How often each sort of cut has been tried that counts only if it does.
    tries: BTreeMap<(&'static str, i32), usize>,
}

impl Oracle for Truncations {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        let Event::Arrived = event else { return };
        for cut in view.truncations() {
            let entity = cut.entity.and_then(|number| view.server.entity(number)).copied();
            let is_player = entity.is_none_or(|entity| Class::of(&entity) == Class::Player);
            if stock::overflows(cut, is_player) || self.found.contains_key(&(cut.field, is_player))
            {
                continue;
            }
            let has_effect = stock::may_overflow(cut)
                && self.is_worth_a_try(cut, entity)
                && changes_what_is_shown(view, cut);
            if has_effect || !stock::may_overflow(cut) {
                let subject =
                    entity.filter(|_| !is_player).map(|entity| view.subject(&entity).to_string());
                self.found.insert(
                    (cut.field, is_player),
                    (subject.unwrap_or(PLAYER.to_owned()), *cut, has_effect),
                );
            }
        }
    }

    /// Where another oracle has seen one do harm, its finding has the same `id` and wins.
    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.observations.extend(self.found.values().map(|(subject, cut, has_effect)| {
            let (impact, remark) = match has_effect {
                true => (
                    Impact::Noticeable,
                    "Given the whole value, cgame draws or plays something else.",
                ),
                false => (
                    Impact::Harmless,
                    "No position or velocity was seen to be wrong because of it.",
                ),
            };
            observation(subject.clone(), cut, impact, None).details([remark.to_owned()])
        }));
    }
}

impl Truncations {
    /// Flags differ by the bits that are lost, and parameters by their event.
    fn is_worth_a_try(&mut self, cut: &Truncation, entity: Option<SharedEntity>) -> bool {
        const EVENT: i32 = 0xff;
        let sort = entity.map_or(cut.sent ^ cut.received, |entity| {
            (entity.state.kind << 8) | (entity.state.event & EVENT)
        });
        let has_room = self.tries.len() < MOST_TRIED;
        let tries = self.tries.entry((cut.field, if has_room { sort } else { 0 })).or_default();
        *tries += 1;
        *tries <= MOST_TRIES
    }
}

/// Shows one clone of cgame the snapshot that is arriving, and another the same with the field wide.
fn changes_what_is_shown(view: View<'_>, cut: &Truncation) -> bool {
    let Some(Delivery { message: narrow, .. }) = view.player.delivery() else { return false };
    let mut wide = narrow.clone();
    wide.snapshot.iter_mut().for_each(|snapshot| Arc::make_mut(snapshot).widen(cut));
    let [narrow, wide] = [narrow, &wide].map(|message| {
        let mut clone = view.client().muted();
        let drawn = clone.preview(message, view.player.network().lag, view.server.time());
        drawn.ok().map(|()| clone.scene().digest())
    });
    narrow != wide
}

pub(crate) fn observation(
    subject: String,
    cut: &Truncation,
    impact: Impact,
    effect: Option<Divergence>,
) -> Observation {
    let Truncation { field, bits, sent, received, .. } = *cut;
    let summary = format!(
        "{field} of {} has {bits} bits on the wire: the server sent {sent}, and cgame received {received}",
        wording::with_article(&subject),
    );
    let evidence = report::Truncation { subject, field, bits, sent, received, effect };
    let advice =
        format!("Keep the value within {bits} bits: the width is the engine's, not the mod's.");
    Observation::new(Kind::Truncation, impact, summary, Evidence::Truncation(evidence))
        .caused_by(Cause::Wire, advice)
}

/// A cut in the last snapshot that changes where cgame puts this entity.
pub(super) fn of_trajectory(view: View<'_>, entity: EntityNumber) -> Option<Truncation> {
    let mut cuts = view.truncations().iter().filter(|cut| cut.entity == Some(entity));
    cuts.find(|cut| cut.field.contains("pos.")).copied()
}
