//! Does the server change the player's speed at the press of a key, where cgame cannot?
//!
//! No prediction is compared across a change of speed, as cgame can only be late with that. But one that
//! follows the player's own keys, such as a sprint, tugs at the player each time, and need not.

use std::collections::VecDeque;

use qvmkit_match::{Event, Think};
use qvmkit_protocol::UserCmd;

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::report::{Cause, Evidence, Kind, StateMismatch};

/// Any change may fall on a key's by chance.
const LEAST_TUGS: u64 = 5;

#[derive(Clone, Default)]
pub(super) struct Reflexes {
    /// The last usercmd that the server has run.
    last: UserCmd,
    /// Each prediction that it has yet to come to: the time of its last usercmd, and its speed.
    predicted: VecDeque<(i32, i32)>,
    changes: u64,
    /// The first change at a key that cgame did not foresee, with the count of all.
    tugs: Option<StateMismatch>,
}

impl Oracle for Reflexes {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match event {
            Event::Drawn(_) => {
                self.predicted.extend(view.context.predicted.map(|it| (it.command_time, it.speed)));
            }
            Event::Think(think) => self.compare(view, think),
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        let is_notable = |it: &StateMismatch| it.count >= LEAST_TUGS && it.count * 2 > self.changes;
        let Some(tugs) = self.tugs.take().filter(is_notable) else { return };
        let StateMismatch { scene, time, server, cgame, count, .. } = &tugs;
        let details = [
            format!(
                "First at {}, in the scene \"{scene}\": the server has {server} and cgame {cgame}.",
                wording::moment(*time)
            ),
            format!("{count} of its {} changes came with one of the keys.", self.changes),
        ];
        let summary = "the server changes ps.speed with the player's keys, and cgame a ping later";
        let evidence = Evidence::State(tugs);
        let seen =
            Observation::new(Kind::Prediction, Impact::PerhapsMeant, summary.to_owned(), evidence);
        let advice = "Work the speed out in the shared code, from the usercmd.";
        record.observations.push(seen.details(details).caused_by(Cause::ServerOnly, advice));
    }
}

impl Reflexes {
    fn compare(&mut self, view: View<'_>, Think { command, before, after }: &Think) {
        let keys = |it: UserCmd| (it.buttons, it.forward, it.right, it.up);
        let has_new_keys = keys(std::mem::replace(&mut self.last, *command)) != keys(*command);
        while self.predicted.pop_front_if(|(time, _)| *time < command.time).is_some() {}
        if before.speed == after.speed {
            return;
        }
        self.changes += 1;
        if has_new_keys && self.predicted.front().is_some_and(|&(_, speed)| speed == before.speed) {
            let first = || StateMismatch {
                field: "speed",
                scene: view.scene_name().to_string(),
                time: command.time,
                weapon: after.weapon,
                server: after.speed.into(),
                cgame: before.speed.into(),
                count: 0,
            };
            self.tugs.get_or_insert_with(first).count += 1;
        }
    }
}
