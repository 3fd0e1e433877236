//! Does cgame draw pellets, bullets and beams where the server fires them?
//!
//! Both sides trace their shots. A line of cgame's is taken for a shot if it starts at the player, is as
//! long as one of the server's or lies along one, and is of a sort that cgame traces only while the
//! player fires.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::RangeInclusive;

use qvmkit_match::Event;
use qvmkit_syscalls::Ray;
use qvmkit_world::Vec3;

use super::tally::{Moment, Tally};
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::wording;
use crate::policy::Impact;
use crate::report::{Cause, Kind};

/// From the player's origin, past the eyes, to the muzzle.
const REACH: f32 = 96.0;
/// Two lines are compared at their starts, and so far along.
const RANGE: f32 = 500.0;
/// Each side may round the muzzle to whole numbers.
const SAME_UNITS: f32 = 3.5;
/// Few maps have room for a longer shot.
const ENDLESS: f32 = 4096.0;
const LEAST_RANGES: u64 = 5;

#[derive(Clone, Default)]
pub(super) struct Shots {
    /// The server's.
    fired: VecDeque<Shot>,
    /// cgame's, until the server has had the time to fire them.
    drawn: VecDeque<(Moment, Ray, i32)>,
    /// The place and the view that the server has the player at, and when they changed of late.
    stance: (Vec3, Vec3, i32),
    changes: VecDeque<i32>,
    /// What cgame traces even when nothing is fired, such as to find who is in the crosshair.
    idle: BTreeSet<Sort>,
    is_crouching: bool,
    /// By weapon.
    tallies: BTreeMap<(i32, Sort, Flaw), Tally>,
}

#[derive(Clone, Copy)]
struct Shot {
    /// That of its usercmd.
    time: i32,
    ray: Ray,
    is_crouched: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    Aim,
    /// A fault of its own only where the aim is right for a player who stands.
    CrouchingAim,
    /// The server has a line along it, but none as long.
    Range,
}

/// The mask of a trace, and about how long it is.
type Sort = (u32, i32);

fn sort(ray: &Ray) -> Sort {
    (ray.mask, (ray.length().log2() * 4.0).round() as i32)
}

impl Oracle for Shots {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        let from = |origin: Vec3, ray: &Ray| ray.start.distance(origin) < REACH;
        match event {
            Event::Think(_) | Event::Frame => {
                let player = view.server.player(view.player.number()).unwrap_or_default();
                if let Event::Think(think) = event {
                    self.is_crouching = think.command.up < 0;
                }
                let stance = (player.origin, player.view_angles, player.view_height);
                if std::mem::replace(&mut self.stance, stance) != stance {
                    self.changes.push_back(player.command_time);
                }
                let own = view.server.rays().iter().filter(|ray| from(player.origin, ray));
                let (time, is_crouched) = (player.command_time, self.is_crouching);
                self.fired.extend(own.map(|&ray| Shot { time, ray, is_crouched }));
                self.judge(view, player.command_time);
            }
            Event::Drawn(time) => {
                let scene = view.client().scene();
                let Some(origin) = scene.position(view.own_entity()) else { return };
                // A cgame may keep its prediction on the stack, where it is not found.
                let player =
                    view.context.predicted.or_else(|| view.server.player(view.player.number()));
                let weapon = player.map_or(0, |player| player.weapon);
                let own = scene.rays().iter().filter(|ray| from(origin, ray));
                self.drawn.extend(own.map(|&ray| (view.moment(time), ray, weapon)));
            }
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        self.tallies.retain(|(_, sort, _), _| !self.idle.contains(sort));
        for (&(weapon, sort, flaw), tally) in &self.tallies {
            let of = |flaw| self.tallies.get(&(weapon, sort, flaw));
            let is_notable = match flaw {
                Flaw::Aim => true,
                Flaw::CrouchingAim => of(Flaw::Aim).is_none_or(|standing| standing.failed == 0),
                // What is traced again up to its impact has another length each time.
                Flaw::Range => {
                    tally.failed >= LEAST_RANGES
                        && of(Flaw::Aim).or(of(Flaw::CrouchingAim)).is_none()
                }
            };
            record.coverage.count("shots", tally.compared);
            let (suffix, how) = match flaw {
                Flaw::Aim => ("", "elsewhere than the server fires them"),
                Flaw::CrouchingAim => {
                    ("/crouching", "elsewhere than the server fires them when the player crouches")
                }
                Flaw::Range => ("/range", "with another range than the server gives them"),
            };
            let what = format!("weapon-{weapon}{suffix}");
            let summary = format!("cgame draws the shots of weapon {weapon} {how}");
            let seen = tally.observation(Kind::Shot, Impact::Noticeable, &what, summary);
            let advice =
                "Give both sides the same muzzle, range, spread and seed, best in the shared code.";
            let seen = seen.filter(|_| is_notable);
            record.observations.extend(seen.map(|seen| seen.caused_by(Cause::Unknown, advice)));
        }
    }
}

impl Shots {
    /// `now` is how far the server has come in the player's usercmds.
    fn judge(&mut self, view: View<'_>, now: i32) {
        // cgame draws a shot as it predicts it, or else once it has been told.
        let (before, after) =
            (view.round_trip() + view.server.frame_time(), view.server.frame_time());
        while let Some((moment, ray, weapon)) =
            self.drawn.pop_front_if(|(moment, ..)| moment.time + after <= now)
        {
            let around = moment.time - before..=moment.time + after;
            if self.fired.back().is_none_or(|last| last.time < moment.time - 3 * before) {
                self.idle.insert(sort(&ray));
            }
            let is_alike = |shot: &&Shot| (0.9..1.1).contains(&(shot.ray.length() / ray.length()));
            let shots = self.fired.iter().filter(|shot| around.contains(&shot.time));
            let errors = shots.filter(is_alike).map(|&shot| (shot, distance(&ray, &shot.ray)));
            let Some((shot, error)) = errors.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                self.judge_range(&ray, weapon, moment, &around);
                continue;
            };
            let flaw = if shot.is_crouched { Flaw::CrouchingAim } else { Flaw::Aim };
            let tally = self.tallies.entry((weapon, sort(&ray), flaw)).or_default();
            // A beam may follow the view a ping late, or ahead of the server's last shot.
            let between = moment.time - view.round_trip()..=shot.time.max(moment.time);
            if error <= SAME_UNITS {
                tally.pass();
            } else if !self.changes.iter().any(|change| between.contains(change)) {
                tally.fail(moment, || {
                    format!(
                        "{} units apart, within {RANGE} units of the muzzle",
                        wording::amount(error)
                    )
                });
            }
        }
        let is_old = |time: i32| time < now - 4 * before;
        while self.fired.pop_front_if(|shot| is_old(shot.time)).is_some() {}
        while self.changes.pop_front_if(|time| is_old(*time)).is_some() {}
    }

    fn judge_range(
        &mut self,
        ray: &Ray,
        weapon: i32,
        moment: Moment,
        around: &RangeInclusive<i32>,
    ) {
        let shots = self.fired.iter().filter(|shot| around.contains(&shot.time));
        let mut along = shots.map(|shot| &shot.ray).filter(|shot| shot.mask == ray.mask);
        let Some(shot) = along.find(|shot| distance(ray, shot) <= SAME_UNITS) else { return };
        let lengths = [shot.length(), ray.length()];
        if lengths.iter().any(|&length| length < ENDLESS) {
            let [server, cgame] = wording::amounts(lengths.map(f64::from));
            let remark = || format!("the server's reach {server} units, and cgame's {cgame}");
            self.tallies.entry((weapon, sort(ray), Flaw::Range)).or_default().fail(moment, remark);
        }
    }
}

/// How far one line strays from another. Where along it each starts does not matter.
fn distance(ray: &Ray, other: &Ray) -> f32 {
    let from_other =
        |point: Vec3| (point - other.start).reject_from(other.end - other.start).length();
    from_other(ray.start).max(from_other(ray.start + (ray.end - ray.start).normalize() * RANGE))
}
