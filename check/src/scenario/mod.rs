//! The script of a match, read from a versioned TOML file.

mod additions;
mod error;
mod expectation;
mod print;
mod values;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use qvmkit_protocol::MAX_CLIENTS;
use qvmkit_text::Suggestion;
use serde::{Deserialize, Serialize};

pub(crate) use self::additions::{Brush, Entity};
pub use self::error::ScenarioError;
pub(crate) use self::error::unknown;
use self::error::{Lines, Problem};
pub(crate) use self::expectation::Expectation;
use self::print::is_default;
pub(crate) use self::values::{Button, Denial, Finite, Place, Setting, Weapons, Within};
use crate::stock;

const VERSION: i64 = 1;
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_MATCH_MS: u64 = 10 * 60 * 60 * 1000;
/// cgame can replay the last 63 commands. The rest is room for rounding to server frames.
const MAX_COMMANDS_IN_FLIGHT: i32 = 60;

type CommandLength = Within<1, 1000>;
type Lag = Within<0, 900>;
/// Packets in a hundred.
type Loss = Within<0, 50>;
pub(crate) type Settings = BTreeMap<String, Setting>;

/// The script of a match: settings, then scenes of timed player input.
///
/// The default one fires every weapon and moves in every way. `qvm check --print-scenario` prints it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) script: Script,
    /// Of its text.
    pub(crate) lines: Lines,
    path: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Script {
    #[serde(rename = "version")]
    _version: i64,
    /// Unless the check is given another.
    pub(crate) map: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) deny: Vec<Denial>,
    #[serde(default = "Within::constant::<100>")]
    pub(crate) lag: Lag,
    /// Up to so many milliseconds more, for each packet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) jitter: Within<0, 200>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) loss: Loss,
    /// As `cl_timeNudge`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) time_nudge: Within<-30, 0>,
    pub(crate) fps: Option<Within<10, 1000>>,
    #[serde(default = "Within::constant::<16>")]
    pub(crate) command_ms: CommandLength,
    /// The commands that give the player its weapons.
    #[serde(default = "give_all")]
    pub(crate) arm: Vec<String>,
    /// For both sides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) cvars: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) server_cvars: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) client_cvars: Settings,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) userinfo: Settings,
    /// Those besides the first, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) players: BTreeMap<String, Player>,
    #[serde(default, rename = "entity", skip_serializing_if = "is_default")]
    pub(crate) entities: Vec<Entity>,
    #[serde(default, rename = "brush", skip_serializing_if = "is_default")]
    pub(crate) brushes: Vec<Brush>,
    #[serde(default, rename = "scene")]
    pub(crate) scenes: Vec<Scene>,
}

fn give_all() -> Vec<String> {
    vec![stock::GIVE_ALL.to_owned()]
}

/// Another player. What is not set here is as for the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Player {
    pub(crate) lag: Option<Lag>,
    pub(crate) loss: Option<Loss>,
    pub(crate) mortal: Option<bool>,
    /// Typed once it has connected.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) join: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) cvars: Settings,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) userinfo: Settings,
}

/// What another player does in a scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Part {
    pub(crate) at: Option<Place>,
    /// From its own `at`, or else from the scene's start.
    pub(crate) offset: Option<[Finite; 3]>,
    pub(crate) weapons: Option<Weapons>,
    pub(crate) steps: Vec<Step>,
}

/// A few steps that start from a known place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Scene {
    pub(crate) name: String,
    pub(crate) at: Option<Place>,
    /// Forward, right and up from `at`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) offset: [Finite; 3],
    /// Where a second player stands: forward, right and up from the start.
    pub(crate) target: Option<[Finite; 3]>,
    /// Whether that player can be hurt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) mortal_target: bool,
    /// The class name of a mover to put the player on, if the map has one.
    pub(crate) ride: Option<String>,
    /// Whether the mod is free to turn it down, if it is among the last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) optional: bool,
    /// Server settings that last as long as the scene.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) cvars: Settings,
    /// Plays the steps once with each of these in hand.
    pub(crate) weapons: Option<Weapons>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) repeat: Within<1, 100_000>,
    pub(crate) steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) expect: Vec<Expectation>,
    /// What other players do meanwhile, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) players: BTreeMap<String, Part>,
}

/// What the player does at one moment, and then holds for a while.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Step {
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) ms: Within<0, 3_600_000>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) forward: Within<-127, 127>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) right: Within<-127, 127>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) up: Within<-127, 127>,
    /// Degrees left of the way that the scene's place faces.
    pub(crate) yaw: Option<Finite>,
    /// Degrees below the horizon.
    pub(crate) pitch: Option<Finite>,
    /// Degrees to the left each second.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) turn: Finite,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) buttons: Vec<Button>,
    /// First waits until the weapon can fire.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) reload: bool,
    /// Sets the velocity: forward, right and up.
    pub(crate) push: Option<[Finite; 3]>,
    /// Typed by the player.
    pub(crate) command: Option<String>,
    /// Typed at the server.
    pub(crate) console: Option<String>,
    pub(crate) command_ms: Option<CommandLength>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) expect: Vec<Expectation>,
}

impl Scenario {
    /// The text of the default scenario, which is a starting point for others.
    #[doc(hidden)]
    pub const DEFAULT_TOML: &str = include_str!("default.toml");

    /// Reads a scenario from its text.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        Self::from_text(text).map_err(|problem| ScenarioError { path: None, problem })
    }

    /// Reads a scenario file, in UTF-8, UTF-16 or Latin-1.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        let path = path.as_ref();
        read_text(path)
            .and_then(|text| Self::from_text(&text))
            .map(|scenario| Self { path: Some(path.to_owned()), ..scenario })
            .map_err(|problem| ScenarioError { path: Some(path.to_owned()), problem })
    }

    /// Makes the server run each command `ms` after the player gave it.
    pub fn with_lag(self, ms: u16) -> Result<Self, ScenarioError> {
        Within::try_from(i64::from(ms))
            .map_err(|reason| Problem::Invalid(format!("the lag {reason}")))
            .and_then(|lag| Script { lag, ..self.script }.validated())
            .map(|script| Self { script, lines: self.lines, path: self.path })
            .map_err(|problem| ScenarioError { path: None, problem })
    }

    /// Says that one of its expectations makes no sense.
    pub(crate) fn error(&self, at: &Expectation, message: String) -> ScenarioError {
        let problem = Problem::Syntax { line: self.lines.at(at.offset()), message };
        ScenarioError { path: self.path.clone(), problem }
    }

    fn from_text(text: &str) -> Result<Self, Problem> {
        /// Read first, since a later version's keys would only give confusing errors.
        #[derive(Deserialize)]
        struct Header {
            version: Option<i64>,
        }
        let lines = Lines::of(text);
        let syntax = |error| Problem::from_toml(&error, &lines);
        let script = match toml::from_str::<Header>(text).map_err(syntax)?.version {
            Some(VERSION) => toml::from_str::<Script>(text).map_err(syntax)?.validated()?,
            Some(other) => return Err(Problem::Version(other)),
            None => return Err(Problem::NoVersion),
        };
        Ok(Self { script, lines, path: None })
    }
}

impl Default for Scenario {
    fn default() -> Self {
        Self::parse(Self::DEFAULT_TOML).expect("the default scenario is valid")
    }
}

impl Script {
    fn validated(self) -> Result<Self, Problem> {
        self.objection().map_or(Ok(self), |reason| Err(Problem::Invalid(reason)))
    }

    /// Only what is done, without where, or what must come of it.
    pub(crate) fn only_play(&self) -> Self {
        let mut script = Self { map: None, deny: Vec::new(), ..self.clone() };
        for Scene { steps, expect, players, .. } in &mut script.scenes {
            let others = players.values_mut().flat_map(|part| &mut part.steps);
            steps.iter_mut().chain(others).for_each(|step| step.expect.clear());
            expect.clear();
        }
        script
    }

    /// Why it cannot be played, on any map.
    pub(crate) fn objection(&self) -> Option<String> {
        let steps = || self.scenes.iter().flat_map(Scene::parts).flat_map(|(_, steps)| steps);
        let lengths = steps().filter_map(|step| step.command_ms).map(Within::get);
        let shortest = lengths.fold(self.command_ms.get(), i32::min);
        let lags = self.players.values().filter_map(|player| player.lag).map(Within::get);
        let (lag, longest_lag) = (
            lags.fold(self.lag.get(), i32::max) + self.jitter.get(),
            shortest * MAX_COMMANDS_IN_FLIGHT,
        );
        let length = self.scenes.iter().map(Scene::longest_ms).fold(0, u64::saturating_add);
        if steps().next().is_none() {
            Some("there is nothing to play: add a [[scene]] with steps".to_owned())
        } else if lag > longest_lag {
            Some(format!(
                "with commands of {shortest} ms cgame cannot predict across a lag of {lag} ms: \
                 raise `command-ms`, or keep the lag within {longest_lag} ms"
            ))
        } else if self.client_count() > MAX_CLIENTS {
            Some(format!("a server takes at most {MAX_CLIENTS} players"))
        } else if length > MAX_MATCH_MS {
            Some("the match could last more than ten hours".to_owned())
        } else if let Some(reason) = additions::objection(&self.entities, &self.brushes) {
            Some(reason)
        } else {
            self.scenes.iter().find_map(|scene| {
                Some(format!("the scene \"{}\" {}", scene.name, scene.objection(&self.players)?))
            })
        }
    }

    /// The most that are connected at once.
    pub(crate) fn client_count(&self) -> usize {
        1 + self.players.len() + usize::from(self.scenes.iter().any(|scene| scene.target.is_some()))
    }
}

impl Scene {
    fn objection(&self, players: &BTreeMap<String, Player>) -> Option<String> {
        let is_placed = |part: &Part| part.at.is_some() || part.offset.is_some();
        if self.at.is_none() && self.target.is_some() {
            Some("has a `target`, so it needs an `at`".to_owned())
        } else if self.at.is_none() && self.players.values().any(is_placed) {
            Some("places another player, so it needs an `at`".to_owned())
        } else {
            let stranger = self.players.keys().find(|&name| !players.contains_key(name))?;
            let suggestion = Suggestion::nearest(stranger, players.keys().map(String::as_str));
            Some(format!(
                "has a part for `{stranger}`, but there is no [players.{stranger}]{suggestion}"
            ))
        }
    }

    /// The weapons and the steps of each player.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (Option<&Weapons>, &[Step])> {
        let others = self.players.values().map(|part| (part.weapons.as_ref(), &part.steps[..]));
        [(self.weapons.as_ref(), &self.steps[..])].into_iter().chain(others)
    }

    fn longest_ms(&self) -> u64 {
        /// Time to respawn and to change weapon.
        const PREPARATION_MS: u64 = 8000;
        /// A step that takes no time is still work, and what it sends has to be kept.
        const INSTANT_MS: u64 = 50;
        let length = |step: &Step| {
            let held = if step.ms.get() == 0 { INSTANT_MS } else { step.ms.get() as u64 };
            held + u64::from(step.reload) * crate::stock::LONGEST_RELOAD_MS as u64
        };
        let parts = self.parts().map(|(weapons, steps)| {
            let turns = weapons.map_or(1, |weapons| weapons.candidates().len() as u64);
            (steps.iter().map(length).sum::<u64>() + PREPARATION_MS).min(MAX_MATCH_MS + 1) * turns
        });
        parts.max().unwrap_or(0) * self.repeat.get() as u64
    }
}

fn read_text(path: &Path) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Problem::Invalid("the file is larger than 4 MiB".to_owned()));
    }
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(Problem::Invalid("this is a binary file, not a TOML scenario".to_owned()));
    }
    Ok(text)
}

fn decode(bytes: &[u8]) -> String {
    qvmkit_text::decode(&qvmkit_text::clean_text(bytes)).into_owned()
}

#[cfg(test)]
mod tests;
