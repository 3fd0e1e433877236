//! What weapons and items do to a player, for comparing two builds. It finds no faults.
//!
//! A mod may renumber its stats, so damage is whatever falls, and a pickup is whatever rises. A shot that
//! hits at once is seen by whoever fires it, just after the usercmd; a missile's hit by its victim, just
//! after the frame. At any other time the victim's own usercmds would have changed it again.

use std::collections::BTreeMap;
use std::iter::zip;

use qvmkit_match::{Event, Think};
use qvmkit_protocol::{
    ClientNumber, EntityNumber, EntityState, MAX_CLIENTS, PlayerState, Snapshot,
};

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::report::{Hit, Pickup};
use crate::stock;
use crate::subject::Class;

/// No item that is further away is picked up before the next snapshot.
const ITEM_RANGE: f32 = 128.0;

#[derive(Clone, Default)]
pub(super) struct Effects {
    /// This player and those that it can see, as they were at the last event.
    players: BTreeMap<EntityNumber, PlayerState>,
    /// Those of other players, in flight or at rest.
    missiles: BTreeMap<EntityNumber, Missile>,
    /// The names of those that are in range.
    items: BTreeMap<EntityNumber, String>,
    hits: Vec<(i32, Hit)>,
    pickups: BTreeMap<String, Pickup>,
}

#[derive(Clone)]
struct Missile {
    state: EntityState,
    owner: EntityNumber,
}

impl Oracle for Effects {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match (event, view.snapshot()) {
            (Event::Think(think), _) => {
                self.note_shot(view, think);
                self.note_pickup(view, think);
            }
            (Event::Frame, _) => self.note_blast(view),
            (Event::Arrived, Some(snapshot)) => self.look_around(view, snapshot),
            (Event::Input(_) | Event::Drawn(_), _) => return,
            _ => {}
        }
        for (&number, state) in &mut self.players {
            *state = player(view, number).unwrap_or_default();
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        // The hardest is the most direct, and the first finds its victim at rest.
        for &(weapon, hit) in &self.hits {
            let hardest = record.behaviour.hits.entry(weapon).or_insert(hit);
            *hardest = if hit.damage > hardest.damage + Hit::DECAY { hit } else { *hardest };
        }
        for (name, pickup) in std::mem::take(&mut self.pickups) {
            record.behaviour.pickups.entry(name).or_insert(pickup);
        }
    }
}

impl Effects {
    fn look_around(&mut self, view: View<'_>, snapshot: &Snapshot) {
        self.players = BTreeMap::from([(view.own_entity(), snapshot.player)]);
        self.items.clear();
        for &state in &snapshot.entities {
            let Some(entity) = view.server.entity(state.number) else { continue };
            let (owner, distance) =
                (entity.owner, entity.current_origin.distance(snapshot.player.origin));
            match Class::of(entity) {
                Class::Player => {
                    self.players.extend(player(view, state.number).map(|it| (state.number, it)));
                }
                Class::Item if distance < ITEM_RANGE => {
                    self.items.insert(state.number, view.subject(entity).name);
                }
                Class::Missile { .. }
                    if owner != view.own_entity() && state.pos.kind != stock::TR_STATIONARY =>
                {
                    self.missiles.insert(state.number, Missile { state: entity.state, owner });
                }
                _ => {}
            }
        }
    }

    fn note_shot(&mut self, view: View<'_>, think: &Think) {
        if think.command.buttons & stock::BUTTON_ATTACK == 0 {
            return;
        }
        let shooter = view.own_entity();
        for &victim in self.players.keys().filter(|&&number| number != shooter) {
            self.hits.extend(
                self.hit(view, shooter, victim, false).map(|hit| (think.after.weapon, hit)),
            );
        }
    }

    fn note_blast(&mut self, view: View<'_>) {
        let has_ended = |&number: &EntityNumber, missile: &mut Missile| {
            let now = view.server.entity(number);
            now.is_none_or(|now| now.linked == 0 || now.state.kind != missile.state.kind)
        };
        let ended = Vec::from_iter(self.missiles.extract_if(.., has_ended).map(|(_, each)| each));
        if let [Missile { state, owner }, others @ ..] = &ended[..]
            && others.iter().all(|other| other.state.weapon == state.weapon)
        {
            let hit = self.hit(view, *owner, view.own_entity(), !others.is_empty());
            self.hits.extend(hit.map(|hit| (state.weapon, hit)));
        }
    }

    /// What has happened to the victim since the last event, if it was hurt.
    fn hit(
        &self,
        view: View<'_>,
        shooter: EntityNumber,
        victim: EntityNumber,
        is_volley: bool,
    ) -> Option<Hit> {
        let change = |number| Some((self.players.get(&number)?, player(view, number)?));
        let (before, after) = change(victim).filter(|(before, _)| stock::is_in_play(before))?;
        let had = zip(before.stats, after.stats).filter(|&(before, _)| before > 0);
        let damage = had.map(|(before, after)| (i64::from(before) - i64::from(after)).max(0)).sum();
        let knockback = after.velocity.distance(before.velocity);
        let pellets = change(shooter).map_or(1, |(before, after)| pellets(damage, before, &after));
        // Those that hit after the deadly one are not counted.
        let is_countable = (pellets == 1 && !is_volley) || stock::is_in_play(&after);
        let is_hit = damage > Hit::DECAY || (damage > 0 && knockback > 0.0);
        (is_hit && is_countable)
            .then(|| Hit { damage: damage / pellets, knockback: knockback / pellets as f32 })
    }

    fn note_pickup(&mut self, view: View<'_>, think: &Think) {
        let is_gone = |&number: &EntityNumber, _: &mut String| {
            let now = view.server.entity(number);
            now.is_none_or(|now| now.linked == 0 || Class::of(now) != Class::Item)
        };
        let gone = Vec::from_iter(self.items.extract_if(.., is_gone));
        if let Ok([(_, name)]) = <[_; 1]>::try_from(gone) {
            let pickup = || Pickup::new(&think.before, &think.after, view.server.time());
            self.pickups.entry(name).or_insert_with(pickup);
        }
    }
}

/// How many pellets have done the damage, going by the shooter's count of its hits, if it keeps one.
/// That number is luck, which any change to the game may turn.
fn pellets(damage: i64, before: &PlayerState, after: &PlayerState) -> i64 {
    let rises = zip(before.persistent, after.persistent);
    let rises = rises.map(|(before, after)| i64::from(after) - i64::from(before));
    rises.filter(|rise| (2..=damage / 2).contains(rise)).max().unwrap_or(1)
}

fn player(view: View<'_>, number: EntityNumber) -> Option<PlayerState> {
    let client = u8::try_from(number.0).ok().filter(|&slot| usize::from(slot) < MAX_CLIENTS)?;
    view.server.player(ClientNumber(client))
}
