//! Does a player who stands still on a mover stay still on it, between snapshots too?

use std::collections::BTreeMap;

use qvmkit_match::{Event, Order};
use qvmkit_protocol::{EntityNumber, EntityState};
use qvmkit_world::Vec3;

use super::tally::Tally;
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::wording;
use crate::policy::Impact;
use crate::report::{Cause, Kind};
use crate::stock;

/// More than rounding, and less than a slow lift goes in a frame.
const STEADY_UNITS: f32 = 0.1;
const STEADY_DEGREES: f32 = 0.1;
/// cgame learns late that a mover has started or stopped, and that shows for a frame or two.
const LEAST_FAILURES: u64 = 6;

#[derive(Clone, Default)]
pub(super) struct Riding {
    /// The mover that the server has the player at rest on, and since when.
    ride: Option<(EntityNumber, i32)>,
    /// When the player last moved a key, and the mouse.
    pressed: i32,
    turned: (i32, [i32; 3]),
    last: Option<Pose>,
    tallies: BTreeMap<Flaw, Tally>,
}

/// The player in one frame, from the mover's point of view.
#[derive(Clone, Copy)]
struct Pose {
    time: i32,
    mover: EntityState,
    place: Vec3,
    /// These two are in the world.
    origin: Vec3,
    yaw: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    Sliding,
    Turning,
    View,
}

impl Oracle for Riding {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match event {
            Event::Input(usercmd) => {
                if (usercmd.forward, usercmd.right, usercmd.up) != (0, 0, 0) {
                    self.pressed = usercmd.time;
                }
                if usercmd.angles != self.turned.1 {
                    self.turned = (usercmd.time, usercmd.angles);
                }
            }
            Event::Think(think) => {
                let ground = think.after.ground_entity;
                let is_at_rest = ground < EntityNumber::WORLD
                    && think.after.velocity.length() < 1.0
                    && think.after.origin.distance(think.before.origin) < STEADY_UNITS;
                let so_far = self.ride.filter(|&(mover, _)| mover == ground);
                self.ride = is_at_rest.then(|| so_far.unwrap_or((ground, view.server.time())));
            }
            Event::Order(Order::Mark(_)) => {}
            Event::Order(_) | Event::Command(_) | Event::Entered => self.ride = None,
            Event::Drawn(time) => {
                let pose = self.pose(view, time);
                if let Some((last, pose)) = std::mem::replace(&mut self.last, pose).zip(pose) {
                    self.compare(view, &last, &pose);
                }
            }
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        for (flaw, tally) in &self.tallies {
            const CARRY: &str = "Carry the predicted player along with the mover, from the time of the \
                                 snapshot to that of the frame, and clip its moves against the mover.";
            let (what, summary, advice) = match flaw {
                Flaw::Sliding => {
                    ("riding", "a player who stands on a moving platform shakes", CARRY)
                }
                Flaw::Turning => {
                    ("riding-round", "a player who stands on a turning platform shakes", CARRY)
                }
                Flaw::View => (
                    "view-riding-round",
                    "the view of a player on a turning platform jumps with each snapshot",
                    "Turn the predicted view with the mover, as the server does.",
                ),
            };
            record
                .coverage
                .count("frames on movers", tally.compared * u64::from(*flaw != Flaw::View));
            let seen =
                tally.observation(Kind::Motion, Impact::Noticeable, what, summary.to_owned());
            let seen = seen.filter(|_| tally.failed >= LEAST_FAILURES);
            record.observations.extend(seen.map(|seen| seen.caused_by(Cause::ClientOnly, advice)));
        }
    }
}

impl Riding {
    fn pose(&self, view: View<'_>, time: i32) -> Option<Pose> {
        let (number, since) = self.ride?;
        if time - since < 2 * view.server.frame_time()
            || time - self.pressed < 2 * view.round_trip()
        {
            return None;
        }
        let mover =
            *view.player.snapshot()?.entities.iter().find(|state| state.number == number)?;
        let (scene, drawn) = (view.client().scene(), view.client().drawn_model(mover.model_index)?);
        let origin = scene.position(view.own_entity())?;
        // The model itself may be made to tremble.
        let offset = origin - scene.position(number)?;
        let forward = scene.view()?.axis[0];
        let place = Vec3::from(drawn.axis.map(|axis| axis.dot(offset)));
        Some(Pose { time, mover, place, origin, yaw: forward.y.atan2(forward.x).to_degrees() })
    }

    fn compare(&mut self, view: View<'_>, last: &Pose, now: &Pose) {
        if (last.mover.pos, last.mover.apos) != (now.mover.pos, now.mover.apos) {
            return;
        }
        let mut note = |flaw, jump: f32, slack: f32, unit: &str| {
            let tally = self.tallies.entry(flaw).or_default();
            match jump > slack {
                true => tally.fail(view.moment(now.time), || {
                    format!("it jumps by {} {unit} in one frame", wording::amount(jump))
                }),
                false => tally.pass(),
            }
        };
        let is_turning = now.mover.apos.kind != stock::TR_STATIONARY;
        let flaw = if is_turning { Flaw::Turning } else { Flaw::Sliding };
        // A game need not carry its riders, who then stay still in the world.
        let jump = last.place.distance(now.place).min(last.origin.distance(now.origin));
        note(flaw, jump, STEADY_UNITS, "units");
        if is_turning && self.turned.0 < last.time - view.round_trip() {
            let turn = ((now.yaw - last.yaw + 540.0) % 360.0 - 180.0).abs();
            let fastest =
                2.0 * now.mover.apos.delta.length() * (now.time - last.time) as f32 / 1000.0;
            note(Flaw::View, turn, fastest + STEADY_DEGREES, "degrees");
        }
    }
}
