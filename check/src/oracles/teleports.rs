//! Does the view cut at a teleport, and only at one?

use std::collections::VecDeque;

use qvmkit_match::{Event, Order};
use qvmkit_protocol::PlayerState;
use qvmkit_world::Vec3;

use super::prediction::is_teleport;
use super::tally::{Moment, Tally};
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::wording;
use crate::policy::Impact;
use crate::report::{Cause, Kind};
use crate::stock;

/// No camera follows a player from further behind than this.
const CHASE: f32 = 128.0;
/// Nor is it further above or to the side.
const BESIDE: f32 = 64.0;
/// At the very edge of a teleporter, the two sides may differ for a frame or two.
const LEAST_BLANK_FRAMES: u64 = 6;
/// The script's own moves are no teleports to cgame, and the view may glide from one of those.
const LEAST_GLIDES: u64 = 2;

#[derive(Clone, Default)]
pub(super) struct Teleports {
    /// The player as the server last had it.
    last: Option<PlayerState>,
    /// The recent ones, the oldest first.
    jumps: VecDeque<Jump>,
    /// The frames in which cgame has shown hyperspace, until the server has come to them.
    blanks: VecDeque<Moment>,
    foreseen: Tally,
    cuts: Tally,
}

#[derive(Clone)]
struct Jump {
    moment: Moment,
    from: Vec3,
    to: Vec3,
    /// The furthest that the camera has been from the player, on the way between the two.
    glide: f32,
}

impl Oracle for Teleports {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match event {
            Event::Think(_) | Event::Frame => self.follow(view),
            Event::Order(Order::Mark(_)) => {}
            Event::Order(_) | Event::Command(_) | Event::Entered => {
                self.last = view.server.player(view.player.number());
                self.blanks.clear();
            }
            Event::Drawn(time) => {
                self.look(view, time);
                self.judge(view, time);
            }
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        record.coverage.count("teleports", self.cuts.compared);
        for (tally, least, what, summary, cause, advice) in [
            (
                &self.foreseen,
                LEAST_BLANK_FRAMES,
                "refused-teleport",
                "cgame blanks the view for a teleport that the server does not make",
                Cause::Unknown,
                "Give cgame the server's rule for who is teleported, or do not send it the trigger.",
            ),
            (
                &self.cuts,
                LEAST_GLIDES,
                "gliding-teleport",
                "the view glides across the map after a teleport, rather than cut",
                Cause::Unknown,
                "Toggle the teleport bit in eFlags each time, and drop the predicted error at it.",
            ),
        ] {
            let seen =
                tally.observation(Kind::Motion, Impact::Noticeable, what, summary.to_owned());
            let seen = seen.filter(|_| tally.failed >= least);
            record.observations.extend(seen.map(|seen| seen.caused_by(cause, advice)));
        }
    }
}

impl Teleports {
    fn follow(&mut self, view: View<'_>) {
        let now = view.server.player(view.player.number());
        let Some((before, after)) = std::mem::replace(&mut self.last, now).zip(now) else { return };
        if stock::is_in_play(&before) && is_teleport(&before, &after) {
            let moment = view.moment(after.command_time);
            self.jumps.push_back(Jump {
                moment,
                from: before.origin,
                to: after.origin,
                glide: 0.0,
            });
        }
    }

    fn look(&mut self, view: View<'_>, time: i32) {
        let scene = view.client().scene();
        if scene.is_in_hyperspace() {
            // A spectator's teleports are the server's business.
            self.blanks.extend(self.last.filter(stock::is_in_play).map(|_| view.moment(time)));
        } else if let Some((camera, player)) = scene.view().zip(scene.position(view.own_entity())) {
            let behind = player.distance(camera.origin);
            for jump in self.jumps.iter_mut().filter(|jump| jump.passes(camera.origin)) {
                jump.glide = jump.glide.max(behind);
            }
        }
    }

    fn judge(&mut self, view: View<'_>, now: i32) {
        let wait = 2 * view.round_trip();
        while let Some(blank) = self.blanks.pop_front_if(|blank| blank.time < now - wait / 2) {
            let is_right = !self.jumps.is_empty()
                || view.context.was_surprised(blank.time - wait / 2..=blank.time);
            match is_right {
                true => self.foreseen.pass(),
                false => self.foreseen.fail(blank, String::new),
            }
        }
        while let Some(jump) = self.jumps.pop_front_if(|jump| jump.moment.time < now - wait) {
            let remark = || format!("it is {} units behind", wording::amount(jump.glide));
            match jump.glide > CHASE {
                true => self.cuts.fail(jump.moment.clone(), remark),
                false => self.cuts.pass(),
            }
        }
    }
}

impl Jump {
    fn passes(&self, point: Vec3) -> bool {
        let way = self.to - self.from;
        let share = (point - self.from).dot(way) / way.length_squared();
        (0.0..1.0).contains(&share) && point.distance(self.from + way * share) < BESIDE
    }
}
