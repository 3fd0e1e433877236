//! Does a missile that cgame draws before the server has it fly as the server's then does?
//!
//! Such a *forerunner* is no entity, so it is known by its look: it is drawn as the weapon's missiles
//! have been, but where no entity is.

use std::collections::{BTreeMap, VecDeque};

use qvmkit_match::Event;
use qvmkit_protocol::{EntityNumber, Snapshot, Trajectory};
use qvmkit_syscalls::abi::RefEntity;
use qvmkit_world::Vec3;

use super::tally::{Moment, Tally};
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::wording;
use crate::policy::Impact;
use crate::report::{Cause, Kind};
use crate::stock;
use crate::subject::Class;

/// Each side may round the muzzle, and an arc is known only at the snapshots.
const SAME_UNITS: f32 = 6.0;
/// By how much of the server's speed a forerunner's may differ.
const SAME_SPEED: f32 = 0.08;

#[derive(Clone, Default)]
pub(super) struct Forerunners {
    /// By weapon, with how often each was drawn at one of its missiles. A trail's puff sometimes is.
    looks: BTreeMap<i32, BTreeMap<Look, u32>>,
    /// The player's missiles of late, as far as their first trajectory goes.
    flights: VecDeque<Flight>,
    /// What was drawn, until the server's missiles have had the time to fly there.
    drawn: VecDeque<(Moment, i32, Vec3)>,
    /// The places of the last frame. What stays at one is a trail.
    places: Vec<Vec3>,
    /// By weapon.
    tallies: BTreeMap<i32, Tally>,
}

/// The `reType`, model and shader.
type Look = (i32, i32, i32);

fn look(drawn: &RefEntity) -> Look {
    (drawn.kind, drawn.model, if drawn.model == 0 { drawn.custom_shader } else { 0 })
}

#[derive(Clone)]
struct Flight {
    number: EntityNumber,
    weapon: i32,
    trajectory: Trajectory,
    /// When it was first sent.
    since: i32,
    path: Vec<(i32, Vec3)>,
    /// The time of the frame in which its forerunner was first drawn, and its own time at that place.
    first: Option<(i32, f32)>,
}

impl Oracle for Forerunners {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        let Event::Drawn(time) = event else { return };
        if let Some(snapshot) = view.drawn_snapshot(event) {
            self.follow(view, snapshot);
        }
        let scene = view.client().scene();
        let is_apart =
            |at: &Vec3| scene.positions().all(|origin| origin.distance(*at) > SAME_UNITS);
        let earlier = std::mem::take(&mut self.places);
        for (&weapon, looks) in &self.looks {
            let usual = looks.iter().max_by_key(|&(_, count)| count).map(|(&look, _)| look);
            let alike = scene.entities().iter().filter(|drawn| Some(look(drawn)) == usual);
            let places = alike.filter(|drawn| drawn.is_in_the_world()).map(|drawn| drawn.origin);
            self.places.extend(places.clone());
            let moving = places.filter(|at| !earlier.contains(at)).filter(is_apart);
            self.drawn.extend(moving.map(|at| (view.moment(time), weapon, at)));
        }
        let wait = 3 * view.round_trip();
        while let Some(drawn) = self.drawn.pop_front_if(|(moment, ..)| moment.time < time - wait) {
            self.judge(view, drawn);
        }
        while self.flights.pop_front_if(|flight| flight.since < time - 3 * wait).is_some() {}
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        const LEAST_FAILURES: u64 = 5;
        const ADVICE: &str =
            "Give both sides the same muzzle, direction and speed, best in the shared code.";
        for (weapon, tally) in &self.tallies {
            record.coverage.count("predicted missiles", tally.compared);
            let summary = format!(
                "the missile that cgame predicts for weapon {weapon} does not fly as the server's does"
            );
            let what = format!("predicted-missile/weapon-{weapon}");
            let seen = tally
                .observation(Kind::Shot, Impact::Noticeable, &what, summary)
                .filter(|_| tally.failed >= LEAST_FAILURES && tally.failed * 4 > tally.compared);
            record.observations.extend(seen.map(|seen| seen.caused_by(Cause::Unknown, ADVICE)));
        }
    }
}

impl Forerunners {
    fn follow(&mut self, view: View<'_>, snapshot: &Snapshot) {
        let scene = view.client().scene();
        for state in snapshot.entities.iter().filter(|state| state.pos.kind != stock::TR_STATIONARY)
        {
            let Some(entity) = view.server.entity(state.number) else { continue };
            let Class::Missile { weapon } = Class::of(entity) else { continue };
            let shown = scene.position(state.number);
            if let Some(body) = scene.entities().iter().find(|drawn| Some(drawn.origin) == shown) {
                *self.looks.entry(weapon).or_default().entry(look(body)).or_default() += 1;
            }

            let now = (snapshot.time, entity.current_origin);
            let is_new = state.pos.time > snapshot.time - 2 * view.round_trip();
            match self.flights.iter_mut().rfind(|flight| flight.number == state.number) {
                Some(flight) if flight.trajectory == state.pos => flight.path.push(now),
                None if is_new && entity.owner == view.own_entity() => {
                    self.flights.push_back(Flight {
                        number: state.number,
                        weapon,
                        trajectory: state.pos,
                        since: snapshot.time,
                        path: vec![(state.pos.time, state.pos.base), now],
                        first: None,
                    });
                }
                _ => {}
            }
        }
    }

    fn judge(&mut self, view: View<'_>, (moment, weapon, place): (Moment, i32, Vec3)) {
        let round_trip = view.round_trip();
        let is_awaited = |flight: &Flight| (0..round_trip).contains(&(flight.since - moment.time));
        let mut flights = Vec::from_iter(self.flights.iter_mut().filter(|it| it.weapon == weapon));
        if !flights.iter().any(|flight| is_awaited(flight))
            || view.context.was_surprised(moment.time - round_trip..=moment.time + round_trip)
        {
            return;
        }
        // In a burst they follow one another, and it cannot be told which one this stands for.
        let is_alone = flights.iter().filter(|it| it.since > moment.time - round_trip).count() == 1;
        let misses = flights.iter_mut().filter_map(|flight| Some((flight.miss(place)?, flight)));
        let Some(((error, time), flight)) = misses.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
            return;
        };
        let tally = self.tallies.entry(weapon).or_default();
        if error > SAME_UNITS {
            return tally.fail(moment, || format!("{} units off its path", wording::amount(error)));
        }
        let (start, its_start) = *flight.first.get_or_insert((moment.time, time));
        let pace = (time - its_start) / (moment.time - start) as f32;
        let is_timed = is_alone && is_awaited(flight) && moment.time - start >= 30;
        match is_timed && (pace - 1.0).abs() > SAME_SPEED {
            true => tally.fail(moment, || format!("at {:.0}% of its speed", pace * 100.0)),
            false => tally.pass(),
        }
    }
}

impl Flight {
    /// How far it passes from a place, and when. `None` if it never comes so far.
    fn miss(&self, place: Vec3) -> Option<(f32, f32)> {
        self.path.array_windows().find_map(|&[(start, from), (end, to)]| {
            let share = (place - from).dot(to - from) / from.distance_squared(to);
            let time = start as f32 + share * (end - start) as f32;
            (share <= 1.0).then(|| ((place - from).reject_from(to - from).length(), time))
        })
    }
}
