//! Does the server send its missiles cheaply, and where they were aimed? cgame has no part in this.

use std::collections::BTreeMap;

use qvmkit_match::{Event, Think};
use qvmkit_protocol::{EntityNumber, EntityState, Snapshot, entity_delta_bits};
use qvmkit_syscalls::Server;
use qvmkit_syscalls::abi::SharedEntity;
use qvmkit_world::{Axes, Contents, Vec3};

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::report::{Aim, Cause, Evidence, Kind, Resend, Shot};
use crate::stock;
use crate::subject::Class;

/// A stage that ignites, or a portal, rewrites a trajectory once or twice with good reason.
const NOTABLE_REWRITES: u64 = 4;

#[derive(Clone, Default)]
pub(super) struct Missiles {
    weapons: BTreeMap<i32, Weapon>,
    /// The missiles that were in flight in the last snapshot.
    flying: BTreeMap<EntityNumber, Flight>,
    frame_ms: i32,
}

#[derive(Clone)]
struct Flight {
    last: EntityState,
    rewrites: u64,
}

#[derive(Clone, Default)]
struct Weapon {
    shot: Option<Shot>,
    /// The launch that rounding bent the most.
    aim: Option<Aim>,
    /// The most times that one missile had its trajectory rewritten.
    most_rewrites: u64,
    refire_ms: Option<i32>,
    flights: u64,
    bounces: u64,
    snapshots: u64,
    rewrites: u64,
    rewrite_bits: u64,
}

impl Oracle for Missiles {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match (event, view.snapshot()) {
            (Event::Think(think), _) => self.time_reload(think),
            (Event::Arrived, Some(snapshot)) => self.follow(view, snapshot),
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        for (&number, weapon) in &self.weapons {
            let covered = record.coverage.weapons.entry(number).or_default();
            (covered.flights, covered.bounces) = (weapon.flights, weapon.bounces);
            record.behaviour.refire.extend(weapon.refire_ms.map(|ms| (number, ms)));
            let Some(shot) = &weapon.shot else { continue };
            covered.missile = Some(shot.missile.clone());
            record.behaviour.shots.insert(number, shot.clone());

            let subject = wording::with_article(&format!("{} (weapon {number})", shot.missile));
            if weapon.most_rewrites >= NOTABLE_REWRITES {
                record.observations.push(resend(&subject, weapon.resend(number, self.frame_ms)));
            }
            let bent = weapon.aim.clone().filter(|aim| aim.degrees >= stock::LARGEST_BEND_DEGREES);
            record.observations.extend(bent.map(|evidence| aim(&subject, evidence)));
        }
    }
}

impl Missiles {
    fn time_reload(&mut self, Think { command, before, after }: &Think) {
        if after.weapon == 0 {
            return;
        }
        let weapon = self.weapons.entry(after.weapon).or_default();
        let was_ready = before.weapon_time == 0 && before.weapon == after.weapon;
        if was_ready
            && i32::from(command.weapon) == after.weapon
            && command.buttons & stock::BUTTON_ATTACK != 0
            && after.weapon_time > 0
        {
            weapon.refire_ms.get_or_insert(after.weapon_time);
        }
    }

    fn follow(&mut self, view: View<'_>, snapshot: &Snapshot) {
        self.frame_ms = view.server.frame_time();
        let earlier = std::mem::take(&mut self.flying);
        for state in snapshot.entities.iter().filter(|state| state.pos.kind != stock::TR_STATIONARY)
        {
            let Some(entity) = view.server.entity(state.number) else { continue };
            let Class::Missile { weapon: number } = Class::of(entity) else { continue };
            let weapon = self.weapons.entry(number).or_default();
            let mut rewrites = 0;
            match earlier.get(&state.number).filter(|flight| flight.last.weapon == state.weapon) {
                Some(flight) => {
                    let is_rewritten = weapon.fly(view.server, entity, &flight.last, state);
                    rewrites = flight.rewrites + u64::from(is_rewritten);
                }
                None => weapon.launch(view, snapshot, entity),
            }
            weapon.most_rewrites = weapon.most_rewrites.max(rewrites);
            self.flying.insert(state.number, Flight { last: *state, rewrites });
        }
    }
}

impl Weapon {
    fn resend(&self, weapon: i32, frame_ms: i32) -> Resend {
        let Self { snapshots, rewrites, rewrite_bits, .. } = *self;
        let seconds = snapshots as f64 * f64::from(frame_ms) / 1000.0;
        let bits_per_rewrite = rewrite_bits as f64 / rewrites as f64;
        let bits_per_second = rewrite_bits as f64 / seconds;
        Resend { weapon, snapshots, rewrites, bits_per_rewrite, bits_per_second }
    }

    fn launch(&mut self, view: View<'_>, snapshot: &Snapshot, missile: &SharedEntity) {
        self.flights += 1;
        let pos = missile.state.pos;
        let speed = pos.delta.length();
        let shot = self.shot.get_or_insert_with(|| Shot {
            missile: view.subject(missile).name,
            trajectory_type: pos.kind,
            speeds: (speed, speed),
            reach: None,
        });
        if missile.owner != view.own_entity() || is_at_a_surface(view.server, missile) {
            return;
        }
        if shot.reach.is_none() {
            shot.speeds = (shot.speeds.0.min(speed), shot.speeds.1.max(speed));
        }
        let aimed = Axes::from_angles(snapshot.player.view_angles).forward;
        if let Some(degrees) = bend_by_rounding(pos.delta, aimed)
            && self.aim.as_ref().is_none_or(|worst| degrees > worst.degrees)
        {
            let (weapon, velocity) = (missile.state.weapon, pos.delta.into());
            let units_at_1000 = 1000.0 * degrees.to_radians().tan();
            self.aim = Some(Aim { weapon, velocity, degrees, units_at_1000 });
        }
    }

    /// Returns whether the trajectory was rewritten in mid-air.
    fn fly(
        &mut self,
        server: &Server,
        missile: &SharedEntity,
        last: &EntityState,
        now: &EntityState,
    ) -> bool {
        self.snapshots += 1;
        if now.pos == last.pos {
            if let Some(shot) = &mut self.shot
                && server.time().wrapping_sub(now.pos.time) >= Shot::REACH_MS
            {
                shot.reach.get_or_insert(missile.current_origin.distance(now.pos.base));
            }
        } else if is_at_a_surface(server, missile) {
            self.bounces += 1;
        } else {
            self.rewrites += 1;
            self.rewrite_bits += entity_delta_bits(last, now) as u64;
            return true;
        }
        false
    }
}

fn is_at_a_surface(server: &Server, missile: &SharedEntity) -> bool {
    const REACH: f32 = 4.0;
    let (at, mins, maxs) = (missile.current_origin, missile.mins - REACH, missile.maxs + REACH);
    let mask = Contents::SOLID | Contents::BODY;
    server.trace(at, at, mins, maxs, missile.state.number, mask.0).start_solid != 0
}

/// The angle between a launch velocity and the aim, if cutting off fractions explains it.
fn bend_by_rounding(velocity: Vec3, aimed: Vec3) -> Option<f32> {
    if velocity != velocity.trunc() || velocity.dot(aimed) <= 0.0 {
        return None;
    }
    // Each component allows a range of true speeds, and some speed must suit all three.
    let (mut least, mut most) = (0.0_f32, f32::INFINITY);
    for axis in 0..3 {
        let (sent, share) = (velocity[axis] * aimed[axis].signum(), aimed[axis].abs().max(1e-9));
        least = least.max((sent - 0.5) / share);
        most = most.min((sent + 1.0) / share);
    }
    (least <= most).then(|| velocity.cross(aimed).length().atan2(velocity.dot(aimed)).to_degrees())
}

fn resend(subject: &str, evidence: Resend) -> Observation {
    let Resend { snapshots, rewrites, bits_per_rewrite, bits_per_second, .. } = evidence;
    let summary = format!(
        "the server rewrites the trajectory of {subject} in {rewrites} of {snapshots} snapshots"
    );
    let cost = format!(
        "Each rewrite costs {bits_per_rewrite:.0} bits on the wire: {bits_per_second:.0} bits a second \
         for each missile and each client that sees it. An unchanged trajectory costs none."
    );
    Observation::new(Kind::Resend, Impact::Costly, summary, Evidence::Resend(evidence))
        .details([cost])
        .caused_by(
            Cause::ServerOnly,
            "If the path is known at launch, give it a trajectory type in the shared code. \
             If not, steer less often.",
        )
}

fn aim(subject: &str, evidence: Aim) -> Observation {
    let Aim { velocity, degrees, units_at_1000, .. } = evidence;
    let summary =
        format!("rounding its velocity sends {subject} {} degrees off", wording::amount(degrees));
    let miss = format!(
        "It left with trDelta {}, which is {units_at_1000:.1} units off at 1,000 units.",
        wording::vector(velocity),
    );
    Observation::new(Kind::Aim, Impact::Costly, summary, Evidence::Aim(evidence))
        .details([miss])
        .caused_by(
            Cause::ServerOnly,
            "Leave out SnapVector on trDelta for so slow a launch: floats arrive exactly.",
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_rounding_counts_as_a_bend() {
        let aimed = Vec3::new(49.96, 1.99, 0.0) / 50.0;
        let bend = bend_by_rounding(Vec3::new(49.0, 1.0, 0.0), aimed).unwrap();
        assert!((bend - 1.112).abs() < 0.001, "{bend}");
        assert_eq!(bend_by_rounding(aimed * 50.0, aimed), None, "not rounded");
        assert_eq!(bend_by_rounding(Vec3::new(49.0, 1.0, 9.0), aimed), None, "lobbed");
    }
}
