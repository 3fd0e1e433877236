//! Does the player see each bullet hole and explosion once?
//!
//! An impact is known by its mark, as cgame picks the sound by chance. The [`Bystander`] tells which
//! there are. Marks pair up by their size and time; where they land is for [`shots`](super::shots).

use std::collections::{BTreeMap, VecDeque};

use qvmkit_match::Event;
use qvmkit_protocol::{EntityState, MAX_CLIENTS, Snapshot};
use qvmkit_syscalls::Mark;
use qvmkit_world::Vec3;

use super::tally::{Moment, Tally};
use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::policy::Impact;
use crate::probes::bystander::{Bystander, impacts};
use crate::report::{Cause, Kind};
use crate::subject::Class;

/// A mark belongs to an entity that is this near.
const NEAR: f32 = 32.0;
/// Each side may round the place of an impact.
const SAME_PLACE: f32 = 8.0;
/// Failures that are further apart are not of one shot or burst.
const BURST_MS: i32 = 1000;
/// For so long, gibs go on landing.
const SHOWER_MS: i32 = 1500;

#[derive(Clone, Default)]
pub(super) struct Impacts {
    bystander: Option<Bystander>,
    /// All those of cgame's last frame.
    marks: Vec<Mark>,
    /// What the bystander has shown, and cgame not yet.
    sent: VecDeque<Hit>,
    /// And the other way round.
    shown: VecDeque<Hit>,
    /// The sizes of each weapon's marks, each with the place of the last one.
    sizes: BTreeMap<(i32, u32), Vec3>,
    /// When cgame last made one of another size. Gibs leave showers of those, of any size at all.
    debris: Option<i32>,
    /// By weapon.
    tallies: BTreeMap<(i32, Flaw), Tally>,
    /// When each of those has last failed.
    latest: BTreeMap<(i32, Flaw), i32>,
}

#[derive(Clone)]
struct Hit {
    moment: Moment,
    place: Vec3,
    size: u32,
    weapon: i32,
    /// Whether it lies behind another player, who stops a pellet of cgame's but not of the bystander's.
    is_screened: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flaw {
    Missing,
    Extra,
}

impl Oracle for Impacts {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match event {
            Event::Entered => {
                self.bystander = Some(Bystander::new(view.client(), view.player.number()));
                (self.sent, self.shown) = Default::default();
            }
            Event::Arrived => self.ask_bystander(view),
            Event::Drawn(time) if self.bystander.is_some() => {
                let scene = view.client().scene();
                let before = std::mem::replace(&mut self.marks, scene.marks().to_vec());
                let marks = impacts(scene, &before);
                self.shown.extend(marks.map(|mark| Hit::new(mark, view, time, &[])));
                self.pair_up();
                self.judge(view, time);
            }
            _ => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        for flaw in [Flaw::Missing, Flaw::Extra] {
            let tallies = self.tallies.iter().filter(|((_, own), _)| *own == flaw);
            if flaw == Flaw::Missing {
                record.coverage.count("impacts", tallies.clone().map(|(_, it)| it.compared).sum());
            }
            let notable = tallies.filter(|(key, tally)| self.is_notable(key, tally));
            record.observations.extend(notable.filter_map(|(&(weapon, _), tally)| {
                let (what, summary, advice) = flaw.words(weapon);
                let what = format!("{what}-impacts/weapon-{weapon}");
                let seen = tally.observation(Kind::Shot, Impact::Noticeable, &what, summary)?;
                Some(seen.caused_by(Cause::ClientOnly, advice))
            }));
        }
    }
}

impl Impacts {
    /// Once in a while, a pellet or two pass what has stopped the server's, or a beam burns a little longer.
    fn is_notable(&self, key: &(i32, Flaw), tally: &Tally) -> bool {
        let span = tally.first.as_ref().zip(self.latest.get(key));
        let has_recurred = span.is_some_and(|((first, _), latest)| latest - first.time > BURST_MS);
        (tally.failed >= 3 || has_recurred) && tally.failed * 3 >= tally.compared
    }

    fn ask_bystander(&mut self, view: View<'_>) {
        let (Some(bystander), Some(delivery)) = (&mut self.bystander, view.player.delivery())
        else {
            return;
        };
        // If it stops through no fault of its own, cgame itself stops next.
        let Ok((marks, news)) = bystander.watch(&delivery.message, view.player.network().lag)
        else {
            return self.bystander = None;
        };
        for mark in marks {
            let hit = Hit::new(mark, view, view.server.time(), &news);
            self.sizes.insert((hit.weapon, hit.size), hit.place);
            self.sent.push_back(hit);
        }
    }

    fn pair_up(&mut self) {
        let Self { sent, shown, tallies, .. } = self;
        sent.retain(|hit| {
            let alike = shown.iter().enumerate().filter(|(_, other)| other.size == hit.size);
            let distance = |(_, other): &(usize, &Hit)| other.place.distance(hit.place);
            let nearest = alike.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let Some((index, _)) = nearest else { return true };
            shown.remove(index);
            for flaw in [Flaw::Missing, Flaw::Extra] {
                tallies.entry((hit.weapon, flaw)).or_default().pass();
            }
            false
        });
    }

    /// Counts those that have waited for their match as long as any can take.
    fn judge(&mut self, view: View<'_>, now: i32) {
        let is_due = |hit: &mut Hit| hit.moment.time < now - 2 * view.round_trip();
        let mut fail = |weapon, flaw, moment: Moment| {
            self.latest.insert((weapon, flaw), moment.time);
            self.tallies.entry((weapon, flaw)).or_default().fail(moment, String::new);
        };
        while let Some(hit) = self.sent.pop_front_if(is_due) {
            if !hit.is_screened {
                fail(hit.weapon, Flaw::Missing, hit.moment);
            }
        }
        let is_debris = |hit: &Hit| self.sizes.keys().all(|&(_, size)| size != hit.size);
        while let Some(hit) = self.shown.pop_front_if(is_due) {
            self.debris = if is_debris(&hit) { Some(hit.moment.time) } else { self.debris };
            let is_in_shower =
                self.debris > Some(hit.moment.time - SHOWER_MS) || self.shown.iter().any(is_debris);
            let mut alike = self.sizes.iter().filter(|((_, size), _)| *size == hit.size);
            let weapon = match alike.find(|(_, last)| last.distance(hit.place) < SAME_PLACE) {
                Some((&(weapon, _), _)) => Some(weapon),
                None if is_in_shower => None,
                None if self.sizes.contains_key(&(hit.weapon, hit.size)) => Some(hit.weapon),
                None => missile_at(view, hit.place),
            };
            weapon.into_iter().for_each(|weapon| fail(weapon, Flaw::Extra, hit.moment.clone()));
        }
    }
}

impl Hit {
    /// It is of the weapon that the `news` at its place name, or else of the one in hand.
    fn new(mark: Mark, view: View<'_>, time: i32, news: &[EntityState]) -> Self {
        let near = news.iter().filter(|state| state.pos.base.distance(mark.centre) < NEAR);
        let named = near.map(|state| state.weapon).find(|&weapon| weapon != 0);
        let in_hand = view.player.snapshot().map_or(0, |snapshot| snapshot.player.weapon);
        let (place, size) = (mark.centre, mark.width.round() as u32);
        let (weapon, is_screened) = (named.unwrap_or(in_hand), is_screened(view, place));
        Self { moment: view.moment(time), place, size, weapon, is_screened }
    }
}

impl Flaw {
    /// For the id, the summary and the advice.
    fn words(self, weapon: i32) -> (&'static str, String, &'static str) {
        match self {
            Self::Missing => (
                "missing",
                format!("cgame does not show the impacts of the player's own weapon {weapon}"),
                "Pass over the server's event only for a shot that cgame has really drawn.",
            ),
            Self::Extra => (
                "extra",
                format!("cgame shows more impacts of weapon {weapon} than the server has"),
                "Predict only the impacts that the server will have, and then pass over its event.",
            ),
        }
    }
}

fn is_screened(view: View<'_>, place: Vec3) -> bool {
    let Some(Snapshot { player, entities, .. }) = view.player.snapshot() else { return false };
    let way = place - player.origin;
    let others = entities.iter().take_while(|state| state.number.0 < MAX_CLIENTS as i32);
    others.map(|state| state.pos.base - player.origin).any(|other| {
        (0.0..way.length_squared()).contains(&other.dot(way))
            && other.reject_from(way).length() < 2.0 * NEAR
    })
}

/// The weapon of a missile of the player's that the server still has at this place, as one that sticks.
fn missile_at(view: View<'_>, place: Vec3) -> Option<i32> {
    let entities = view.player.snapshot().into_iter().flat_map(|snapshot| &snapshot.entities);
    let sent = entities.filter_map(|state| view.server.entity(state.number));
    let own = sent.filter(|entity| entity.owner == view.own_entity());
    own.filter(|entity| entity.current_origin.distance(place) < NEAR).find_map(|entity| {
        let Class::Missile { weapon } = Class::of(entity) else { return None };
        Some(weapon)
    })
}
