//! Does every value fit its network field?

use std::collections::BTreeMap;

use qvmkit_match::Event;
use qvmkit_protocol::{EntityNumber, Truncation};

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::report::{self, Cause, Divergence, Evidence, Kind};
use crate::stock;
use crate::subject::{Class, PLAYER};

/// The first cut in each field of the player and of other entities, with whose field it was.
#[derive(Clone, Default)]
pub(super) struct Truncations(BTreeMap<(&'static str, bool), (String, Truncation)>);

impl Oracle for Truncations {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        let Event::Arrived = event else { return };
        for cut in view.truncations() {
            let entity = cut.entity.and_then(|number| view.server.entity(number));
            let is_player = entity.is_none_or(|entity| Class::of(&entity) == Class::Player);
            if !stock::overflows(cut, is_player) {
                let subject = || match entity.filter(|_| !is_player) {
                    Some(entity) => view.subject(&entity).to_string(),
                    None => PLAYER.to_owned(),
                };
                self.0.entry((cut.field, is_player)).or_insert_with(|| (subject(), *cut));
            }
        }
    }

    /// Where another oracle has seen one do harm, its finding has the same `id` and wins.
    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        const HARMLESS: &str = "No position or velocity was seen to be wrong because of it.";
        record.observations.extend(self.0.values().map(|(subject, cut)| {
            observation(subject.clone(), cut, Impact::Harmless, None).details([HARMLESS.to_owned()])
        }));
    }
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
