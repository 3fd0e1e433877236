//! What the server does with missiles, whatever cgame makes of them.

use std::collections::BTreeMap;

use qvmkit_syscalls::abi::{EntityNumber, EntityState, SharedEntity};
use qvmkit_syscalls::{Server, wire};
use qvmkit_world::{Axes, Contents, Vec3};

use super::subject::Class;
use super::{Frame, Think};
use crate::report::{Aim, Behaviour, Coverage, Resend, Shot, WeaponCoverage};
use crate::scenario::Button;

#[derive(Default)]
pub(crate) struct Missiles {
    weapons: BTreeMap<i32, Weapon>,
    /// The missiles that were in flight in the last snapshot.
    flying: BTreeMap<EntityNumber, Flight>,
    frame_ms: i32,
}

struct Flight {
    last: EntityState,
    rewrites: u64,
}

#[derive(Default)]
pub(crate) struct Weapon {
    pub(crate) shot: Option<Shot>,
    /// The launch that rounding bent the most.
    pub(crate) aim: Option<Aim>,
    /// The most times that one missile had its trajectory rewritten.
    pub(crate) most_rewrites: u64,
    refire_ms: Option<i32>,
    flights: u64,
    bounces: u64,
    snapshots: u64,
    rewrites: u64,
    rewrite_bits: u64,
}

impl Missiles {
    pub(super) fn command_run(&mut self, Think { command, before, after }: &Think) {
        if after.weapon == 0 {
            return;
        }
        let weapon = self.weapons.entry(after.weapon).or_default();
        let was_ready = before.weapon_time == 0 && before.weapon == after.weapon;
        if was_ready
            && i32::from(command.weapon) == after.weapon
            && command.buttons & Button::ATTACK.mask() != 0
            && after.weapon_time > 0
        {
            weapon.refire_ms.get_or_insert(after.weapon_time);
        }
    }

    pub(super) fn note(&mut self, frame: Frame<'_>) {
        self.frame_ms = frame.server.frame_time();
        let earlier = std::mem::take(&mut self.flying);
        for state in frame.message.snapshot.entities.iter().filter(|state| state.pos.kind != 0) {
            let Some(entity) = frame.server.entity(state.number) else { continue };
            let Class::Missile { weapon: number } = Class::of(&entity) else { continue };
            let weapon = self.weapons.entry(number).or_default();
            let mut rewrites = 0;
            match earlier.get(&state.number).filter(|flight| flight.last.weapon == state.weapon) {
                Some(flight) => {
                    let is_rewritten = weapon.fly(frame.server, &entity, &flight.last, state);
                    rewrites = flight.rewrites + u64::from(is_rewritten);
                }
                None => weapon.launch(frame, &entity),
            }
            weapon.most_rewrites = weapon.most_rewrites.max(rewrites);
            self.flying.insert(state.number, Flight { last: *state, rewrites });
        }
    }

    pub(crate) fn has_flown(&self, weapon: u8) -> bool {
        self.weapons.get(&weapon.into()).is_some_and(|weapon| weapon.flights > 0)
    }

    pub(crate) fn weapons(&self) -> impl Iterator<Item = (i32, &Weapon)> {
        self.weapons.iter().map(|(&number, weapon)| (number, weapon))
    }

    /// How often this weapon's missiles had their trajectory rewritten, and at what cost.
    pub(crate) fn resend(&self, weapon: i32) -> Option<Resend> {
        let Weapon { snapshots, rewrites, rewrite_bits, .. } = *self.weapons.get(&weapon)?;
        let seconds = snapshots as f64 * f64::from(self.frame_ms) / 1000.0;
        (rewrites > 0).then(|| Resend {
            weapon,
            snapshots,
            rewrites,
            bits_per_rewrite: rewrite_bits as f64 / rewrites as f64,
            bits_per_second: rewrite_bits as f64 / seconds,
        })
    }

    pub(super) fn coverage(&self) -> Coverage {
        let covered = |weapon: &Weapon| WeaponCoverage {
            missile: weapon.shot.as_ref().map(|shot| shot.missile.clone()),
            flights: weapon.flights,
            bounces: weapon.bounces,
            ..WeaponCoverage::default()
        };
        let weapons = self.weapons().map(|(number, weapon)| (number, covered(weapon))).collect();
        Coverage { weapons, ..Coverage::default() }
    }

    pub(super) fn behaviour(&self) -> Behaviour {
        Behaviour {
            shots: self
                .weapons()
                .filter_map(|(n, weapon)| Some((n, weapon.shot.clone()?)))
                .collect(),
            refire: self.weapons().filter_map(|(n, weapon)| Some((n, weapon.refire_ms?))).collect(),
            ..Behaviour::default()
        }
    }
}

impl Weapon {
    fn launch(&mut self, frame: Frame<'_>, missile: &SharedEntity) {
        self.flights += 1;
        let pos = missile.state.pos;
        let speed = pos.delta.length();
        let shot = self.shot.get_or_insert_with(|| Shot {
            missile: frame.namer.subject(frame.server, missile).name,
            trajectory_type: pos.kind,
            speeds: (speed, speed),
            reach: None,
        });
        if missile.owner != frame.player.entity() || is_at_a_surface(frame.server, missile) {
            return;
        }
        if shot.reach.is_none() {
            shot.speeds = (shot.speeds.0.min(speed), shot.speeds.1.max(speed));
        }
        let aimed = Axes::from_angles(frame.message.snapshot.player.view_angles).forward;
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
            self.rewrite_bits += u64::from(wire::entity_delta_bits(last, now));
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
