//! What the server did with the scenario, in few enough numbers to compare between builds.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::zip;

use qvmkit_protocol::PlayerState;
use qvmkit_world::Vec3;
use serde::{Deserialize, Serialize};

/// Differences below this are rounding, grown over a scene.
const SAME_UNITS: f32 = 0.02;

/// One way in which a new build plays differently from an old one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// The weapon, the item, or the scene of the scenario.
    pub subject: String,
    /// What is different, old value first.
    pub description: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    /// By the scene's index.
    pub(crate) routes: BTreeMap<usize, Route>,
    /// By the weapon's number.
    pub(crate) shots: BTreeMap<i32, Shot>,
    /// The milliseconds between two shots, by the weapon's number.
    pub(crate) refire: BTreeMap<i32, i32>,
    /// By the weapon's number.
    pub(crate) hits: BTreeMap<i32, Hit>,
    /// By the item's class name.
    pub(crate) pickups: BTreeMap<String, Pickup>,
}

/// What one shot, or one pellet of it, did to another player.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) damage: i64,
    /// The change of its velocity.
    pub(crate) knockback: f32,
}

/// What a player had before and after it picked an item up, for each field that rose.
#[derive(Clone, Debug)]
pub(crate) struct Pickup(BTreeMap<(Store, usize), [i64; 2]>);

/// An array of `playerState_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Store {
    Stats,
    Ammo,
    /// As the seconds that are left.
    Powerups,
}

/// The player's way through one scene.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    scene: String,
    start: Vec3,
    end: Vec3,
    /// Tells apart two ways that end at the same wall.
    mean: Vec3,
    commands: u32,
    height: f32,
    top_speed: f32,
}

/// How the missiles of one weapon leave it.
#[derive(Clone, Debug)]
pub(crate) struct Shot {
    pub(crate) missile: String,
    pub(crate) trajectory_type: i32,
    /// The least and greatest launch speed, which differ if the weapon spreads.
    pub(crate) speeds: (f32, f32),
    /// How far the first one was from the muzzle after [`Self::REACH_MS`].
    pub(crate) reach: Option<f32>,
}

impl Behaviour {
    pub(super) fn changes_since(&self, old: &Self) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut note = |subject: String, differences: Vec<String>| {
            if !differences.is_empty() {
                changes.push(Change { subject, description: differences.join("; ") });
            }
        };
        for (weapon, new) in &self.shots {
            let differences = match old.shots.get(weapon) {
                Some(old) => new.differences_from(old),
                None => vec!["not seen in the old build".to_owned()],
            };
            note(format!("{} (weapon {weapon})", new.missile), differences);
        }
        for (weapon, old) in old.shots.iter().filter(|(w, _)| !self.shots.contains_key(w)) {
            let gone = "not seen in the new build".to_owned();
            note(format!("{} (weapon {weapon})", old.missile), vec![gone]);
        }
        for weapon in BTreeSet::from_iter(self.refire.keys().chain(self.hits.keys())) {
            let hits = self.hits.get(weapon).zip(old.hits.get(weapon));
            let mut differences =
                hits.map_or_else(Vec::new, |(new, old)| new.differences_from(old));
            let refire = self.refire.get(weapon).zip(old.refire.get(weapon));
            let refire = refire.filter(|(new, old)| new != old);
            differences
                .extend(refire.map(|(new, old)| format!("time between shots {old} -> {new} ms")));
            note(format!("weapon {weapon}"), differences);
        }
        for (item, new) in &self.pickups {
            let differences = old.pickups.get(item).map(|old| new.differences_from(old));
            note(item.clone(), differences.unwrap_or_default());
        }
        for (index, new) in &self.routes {
            let differences = old.routes.get(index).map(|old| new.differences_from(old));
            note(format!("scene \"{}\"", new.scene), differences.unwrap_or_default());
        }
        changes
    }
}

impl Route {
    pub(crate) fn new(scene: String, start: Vec3) -> Self {
        Self {
            scene,
            start,
            end: start,
            mean: Vec3::ZERO,
            commands: 0,
            height: 0.0,
            top_speed: 0.0,
        }
    }

    pub(crate) fn extend(&mut self, origin: Vec3, velocity: Vec3) {
        self.commands += 1;
        self.end = origin;
        self.mean += (origin - self.start - self.mean) / self.commands as f32;
        self.height = self.height.max(origin.z - self.start.z);
        self.top_speed = self.top_speed.max(velocity.truncate().length());
    }

    fn differences_from(&self, old: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        differences.extend(difference("height reached", old.height, self.height));
        differences.extend(difference("top speed", old.top_speed, self.top_speed));
        let (end, mean) = (self.end.distance(old.end), self.mean.distance(old.mean));
        if end > SAME_UNITS || end.is_nan() {
            differences.push(format!("ends {end:.2} units away"));
        } else if mean > SAME_UNITS {
            differences.push(format!("passes {mean:.2} units away on average"));
        }
        differences
    }
}

impl Shot {
    pub(crate) const REACH_MS: i32 = 500;

    fn differences_from(&self, old: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        let (was, is) = (old.trajectory_type, self.trajectory_type);
        if was != is {
            differences.push(format!("trajectory type {was} -> {is}"));
        }
        if self.speeds.0 > old.speeds.1 || self.speeds.1 < old.speeds.0 {
            differences.extend(difference("launch speed", old.speeds.1, self.speeds.1));
        }
        if let Some((was, is)) = old.reach.zip(self.reach)
            && !(self.is_random() && old.is_random())
        {
            differences.extend(difference("distance after half a second", was, is));
        }
        differences
    }

    fn is_random(&self) -> bool {
        /// What rounding the velocity to whole numbers can explain.
        const ROUNDING: f32 = 2.0;
        self.speeds.1 - self.speeds.0 > ROUNDING
    }
}

impl Hit {
    /// What a player with spare health may lose by itself in the same moment.
    pub(crate) const DECAY: i64 = 1;

    fn differences_from(&self, old: &Self) -> Vec<String> {
        /// Velocities are rounded to whole numbers.
        const SAME_SPEED: f32 = 2.0;
        let mut differences = Vec::new();
        let is_pushed_alike = (self.knockback - old.knockback).abs() <= SAME_SPEED;
        let slack = if is_pushed_alike { Self::DECAY } else { 0 };
        if (self.damage - old.damage).abs() > slack {
            differences.push(format!("damage {} -> {}", old.damage, self.damage));
        }
        if !is_pushed_alike {
            differences.push(format!("knockback {:.0} -> {:.0}", old.knockback, self.knockback));
        }
        differences
    }
}

impl Pickup {
    pub(crate) fn new(before: &PlayerState, after: &PlayerState, time: i32) -> Self {
        // The stock game starts a powerup at the last whole second.
        let seconds = |end: i32| ((i64::from(end) - i64::from(time)).max(0) + 999) / 1000;
        let [before, after] = [before, after].map(|player| {
            [player.stats.map(i64::from), player.ammo.map(i64::from), player.powerups.map(seconds)]
        });
        let mut rises = BTreeMap::new();
        for (store, (before, after)) in
            zip([Store::Stats, Store::Ammo, Store::Powerups], zip(before, after))
        {
            let risen =
                zip(before, after).enumerate().filter(|(_, (before, after))| after > before);
            rises.extend(risen.map(|(index, values)| ((store, index), values.into())));
        }
        Self(rises)
    }

    fn differences_from(&self, old: &Self) -> Vec<String> {
        let difference = |field @ &(store, index): &(Store, usize)| {
            let [was, is] = [old, self].map(|pickup| pickup.0.get(field));
            let [old_gain, gain] = [was, is].map(|rise| rise.map_or(0, |[from, to]| to - from));
            // An item may fill a stat up to a limit, from wherever it was.
            let fills_alike = was.zip(is).is_some_and(|(was, is)| was[1] == is[1]);
            let (unit, name) = match store {
                Store::Stats => ("", "stats"),
                Store::Ammo => ("", "ammo"),
                Store::Powerups => (" s", "powerups"),
            };
            (gain != old_gain && !fills_alike)
                .then(|| format!("adds {old_gain} -> {gain}{unit} to {name}[{index}]"))
        };
        let fields = BTreeSet::from_iter(old.0.keys().chain(self.0.keys()));
        fields.into_iter().filter_map(difference).collect()
    }
}

fn difference(what: &str, old: f32, new: f32) -> Option<String> {
    ((old - new).abs() > SAME_UNITS).then(|| format!("{what} {old:.2} -> {new:.2}"))
}
