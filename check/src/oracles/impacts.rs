//! Does the player see each bullet hole and explosion once?
//!
//! An impact is known by its mark, as cgame picks the sound by chance. The [`Bystander`] tells which
//! there are. Marks pair up by their size and time; where they land is for [`shots`](super::shots).

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use qvmkit_match::Event;
use qvmkit_protocol::EntityState;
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

#[derive(Clone, Default)]
pub(super) struct Impacts {
    bystander: Option<Bystander>,
    /// What the bystander has shown, and cgame not yet.
    sent: VecDeque<Hit>,
    /// And the other way round.
    shown: VecDeque<Hit>,
    /// The sizes of each weapon's marks. cgame makes others by chance, such as those of blood.
    sizes: BTreeSet<(i32, u32)>,
    /// By weapon.
    tallies: BTreeMap<(i32, Flaw), Tally>,
}

#[derive(Clone)]
struct Hit {
    moment: Moment,
    place: Vec3,
    size: u32,
    weapon: i32,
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
                let marks = impacts(view.client().scene());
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
            // A pellet or two may pass what has stopped the server's.
            let notable = tallies.filter(|(_, it)| it.failed >= 2 && it.failed * 3 >= it.compared);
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
            self.sizes.insert((hit.weapon, hit.size));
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
        let mut fail = |weapon, flaw, moment| {
            self.tallies.entry((weapon, flaw)).or_default().fail(moment, String::new);
        };
        while let Some(hit) = self.sent.pop_front_if(is_due) {
            fail(hit.weapon, Flaw::Missing, hit.moment);
        }
        while let Some(hit) = self.shown.pop_front_if(is_due) {
            let known = self.sizes.contains(&(hit.weapon, hit.size)).then_some(hit.weapon);
            if let Some(weapon) = missile_at(view, hit.place).or(known) {
                fail(weapon, Flaw::Extra, hit.moment);
            }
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
        Self { moment: view.moment(time), place, size, weapon: named.unwrap_or(in_hand) }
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

/// The weapon of a missile that the server still has at this place, as one that sticks.
fn missile_at(view: View<'_>, place: Vec3) -> Option<i32> {
    let entities = view.player.snapshot().into_iter().flat_map(|snapshot| &snapshot.entities);
    let near = entities.filter_map(|state| view.server.entity(state.number));
    near.filter(|entity| entity.current_origin.distance(place) < NEAR).find_map(|entity| {
        let Class::Missile { weapon } = Class::of(&entity) else { return None };
        Some(weapon)
    })
}
