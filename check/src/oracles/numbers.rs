//! Is the player's state made of numbers? A NaN spreads, and engines differ on what it then does.

use qvmkit_match::Event;
use qvmkit_protocol::PlayerState;

use super::tally::Tally;
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::policy::Impact;
use crate::report::{Cause, Kind};

/// The first field to have one.
#[derive(Clone, Default)]
pub(super) struct Numbers(Option<(&'static str, Tally)>);

impl Oracle for Numbers {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        let Event::Think(think) = event else { return };
        let PlayerState { velocity, origin, view_angles, grapple_point, .. } = think.after;
        let fields = [
            ("velocity", velocity),
            ("origin", origin),
            ("viewangles", view_angles),
            ("grapplePoint", grapple_point),
        ];
        if let Some((field, _)) = fields.into_iter().find(|(_, value)| value.is_nan()) {
            let (_, tally) = self.0.get_or_insert((field, Tally::default()));
            tally.fail(view.moment(think.command.time), String::new);
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        let Some((field, tally)) = &self.0 else { return };
        let summary = format!("the player's {field} becomes NaN on the server");
        let seen =
            tally.observation(Kind::Nan, Impact::Noticeable, &format!("ps.{field}"), summary);
        record.observations.extend(seen.map(|seen| {
            seen.caused_by(Cause::Fault, "`--strict` shows the line at which it is born.")
        }));
    }
}
