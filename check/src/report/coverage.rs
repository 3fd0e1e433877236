//! What was compared, how often, and what could not be.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What a verdict rests on. Each count is a number of comparisons, unless it says otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The snapshots that cgame drew.
    pub snapshots: u64,
    /// The weapons that the player held, by number.
    pub weapons: BTreeMap<i32, WeaponCoverage>,
    /// Positions of movers, dropped items and other moving entities, by class name.
    pub entities: BTreeMap<String, u64>,
    /// Positions and rotations, by the number of the trajectory type.
    pub trajectories: BTreeMap<i32, u64>,
    /// Predictions of the player.
    pub predictions: u64,
    /// Commands that both copies of the movement code were given outside the match.
    #[serde(default)]
    pub cross_runs: u64,
    /// The scenario's expectations that were judged.
    #[serde(default)]
    pub expectations: u64,
    /// Predictions, by what the player was doing during them.
    pub moves: BTreeMap<String, u64>,
    /// Sounds, pickups, shots and whatever else was compared, by its name.
    #[serde(default)]
    pub effects: BTreeMap<String, u64>,
    /// Comparisons left out because even a correct pair can fail them, by reason.
    pub skipped: BTreeMap<String, u64>,
    /// How much was run of the `shared` code, of the `movement` code within that, and of cgame's own
    /// code for `prediction`. One that cannot be found is left out.
    #[serde(default)]
    pub code: BTreeMap<String, CodeCoverage>,
    /// What a [search](crate::Search) tried, beyond the counts above.
    #[serde(default)]
    pub search: Option<SearchCoverage>,
    /// What no match could test.
    pub gaps: Vec<Gap>,
    /// What else bears on the verdict, such as what it took to get the mod to play.
    pub notes: Vec<String>,
}

/// What was seen of one weapon.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WeaponCoverage {
    /// The name of its missile, if it was seen to fire any.
    pub missile: Option<String>,
    /// The missiles seen in flight.
    pub flights: u64,
    /// The times that one came off a surface.
    pub bounces: u64,
    /// Positions in flight.
    pub positions: u64,
    /// Velocities in flight.
    pub velocities: u64,
    /// How far ahead cgame deliberately draws its missiles, as "unlagged" mods do.
    pub lead_ms: i32,
}

/// How much of some functions was run, by either module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CodeCoverage {
    /// Their basic blocks.
    pub blocks: u64,
    /// Those that were run.
    pub run: u64,
    /// The functions that were never called, where symbols name them.
    pub unreached: Vec<String>,
}

/// What a search tried.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchCoverage {
    /// The effort that it spent. That is less than it was given only if it was stopped.
    pub effort: u32,
    /// Its seed.
    pub seed: u64,
    /// The short matches that it played.
    pub trials: u64,
    /// The symptoms that it saw, and had no effort left to look into.
    pub leads: u64,
    /// The cvars that it gave another value.
    pub cvars: BTreeSet<String>,
    /// The commands that it typed, without their arguments.
    pub commands: BTreeSet<String>,
    /// The classes of entity that it added to the arena.
    pub classes: BTreeSet<String>,
}

/// Something that was not tested.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gap {
    /// What was not tested.
    pub subject: String,
    /// Why not, and what would help.
    pub reason: String,
}

impl Coverage {
    /// Adds another match. Only what neither tested is still a gap.
    pub(crate) fn merge(&mut self, other: Self) {
        self.gaps.retain(|gap| other.gaps.iter().any(|theirs| theirs.subject == gap.subject));
        self.add(other);
    }

    pub(crate) fn count(&mut self, effect: &str, comparisons: u64) {
        *self.effects.entry(effect.to_owned()).or_default() += comparisons;
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds the counts and the notes of another.
    pub(crate) fn add(&mut self, other: Self) {
        self.snapshots += other.snapshots;
        self.predictions += other.predictions;
        self.cross_runs += other.cross_runs;
        self.expectations += other.expectations;
        add_counts(&mut self.entities, other.entities);
        add_counts(&mut self.trajectories, other.trajectories);
        add_counts(&mut self.effects, other.effects);
        add_counts(&mut self.moves, other.moves);
        add_counts(&mut self.skipped, other.skipped);
        for (number, weapon) in other.weapons {
            self.weapons.entry(number).or_default().merge(weapon);
        }
        other.notes.into_iter().for_each(|note| self.note(note));
    }
}

impl WeaponCoverage {
    fn merge(&mut self, other: Self) {
        self.missile = self.missile.take().or(other.missile);
        self.flights += other.flights;
        self.bounces += other.bounces;
        self.positions += other.positions;
        self.velocities += other.velocities;
        self.lead_ms = self.lead_ms.max(other.lead_ms);
    }
}

fn add_counts<K: Ord>(totals: &mut BTreeMap<K, u64>, counts: BTreeMap<K, u64>) {
    for (key, count) in counts {
        *totals.entry(key).or_default() += count;
    }
}
