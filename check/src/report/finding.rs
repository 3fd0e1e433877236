//! One cause of disagreement, or one piece of advice, with its evidence.

use std::cmp::Reverse;
use std::sync::Arc;

use qvmkit_syscalls::abi::Trajectory;
use qvmkit_world::Vec3;
use serde::{Deserialize, Serialize};

use super::{Footage, id, saved};

/// A name from a fixed set. Spelt out in a field, serde would try to borrow it from the input.
type Name = &'static str;

/// Something that a modder should know about a pair of modules.
///
/// Its texts may quote a module, so escape them for wherever they are shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The same for the same fault in any build, on any map and under any engine.
    #[serde(default)]
    pub id: String,
    /// What sort of thing was found.
    pub kind: Kind,
    /// Whether it decides the verdict.
    pub severity: Severity,
    /// Whether it is in the [baseline](crate::Policy::with_baseline), and so does not count.
    #[serde(default)]
    pub known: bool,
    /// What is behind it.
    #[serde(default)]
    pub cause: Cause,
    /// What happened, in one line.
    pub summary: String,
    /// The evidence and the likely cause, a sentence at a time.
    pub details: Vec<String>,
    /// What to do about it.
    pub advice: String,
    /// The shared functions and variables that differ between the modules, where symbols tell.
    pub differing_symbols: Vec<String>,
    /// The maps on which it was seen. The evidence is from the first.
    pub maps: Vec<String>,
    /// The evidence as data.
    pub evidence: Evidence,
    /// What it takes to see it, such as `g_glide 1`, if a [search](crate::Search) found it.
    #[serde(default)]
    pub needs: Vec<String>,
    /// The text of a [scenario](crate::Scenario) that then shows it.
    #[serde(default)]
    pub scenario: Option<String>,
    /// The variable, field or place in the code that is to blame, if that is known.
    #[serde(skip)]
    pub(crate) culprit: Option<String>,
    /// Of its scenario, if it has one.
    #[serde(skip)]
    pub(crate) footage: Option<Arc<Footage>>,
}

/// What is behind a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The modules were built from different sources.
    Stale,
    /// A value does not fit its network field.
    Wire,
    /// The shared code reads a cvar or an input that cgame does not have as the server does.
    Unshared,
    /// The shared code keeps state outside `playerState_t`, or reads a local that was never set.
    HiddenState,
    /// The game's own code.
    ServerOnly,
    /// cgame's own code.
    ClientOnly,
    /// A module stops, or an engine would refuse what it does.
    Fault,
    /// None of these could be shown.
    #[default]
    Unknown,
}

/// The sorts of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A module's idea of a struct shared with the engine is not the engine's.
    Layout,
    /// A module stopped, faulted or hung.
    ModuleError,
    /// A value did not survive its network field.
    Truncation,
    /// cgame shows a missile, mover or item where the server does not have it.
    Position,
    /// cgame's velocity for a missile is not the server's rate of movement.
    Velocity,
    /// The predicted player is not what the server makes of the same commands.
    Prediction,
    /// The server keeps rewriting a trajectory that cgame should be able to follow alone.
    Resend,
    /// Rounding a slow missile's velocity to whole numbers bends its direction.
    Aim,
    /// A real engine would drop a client, or leave something out.
    Limit,
    /// A name, table or function that both modules use is not the same in both.
    Skew,
    /// cgame plays a sound twice, or never.
    Sound,
    /// cgame predicts a pickup wrongly.
    Pickup,
    /// cgame draws a shot elsewhere than the server fires it, or its impact twice or never.
    Shot,
    /// A rider shakes, something jumps when a snapshot arrives, or the view is wrong at a teleport.
    Motion,
    /// cgame does not understand a command, an event or a configstring.
    Message,
    /// The player's state holds a NaN.
    Nan,
    /// The match does not do what its scenario expects.
    Expectation,
    /// cgame does not draw something that it was sent.
    Invisible,
}

/// How much a finding matters. Later variants matter more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The modules agree, but the mod could be better.
    Advice,
    /// Something is off, but it may be meant and does not decide the verdict.
    Warning,
    /// The modules disagree.
    Error,
}

/// The data behind a finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's type documents it")]
pub enum Evidence {
    Stop(Stop),
    Layout(Layout),
    Divergence(Divergence),
    State(StateMismatch),
    Truncation(Truncation),
    Resend(Resend),
    Aim(Aim),
    Limit(Limit),
    Skew(Skew),
    Occurrence(Occurrence),
    Unmet(Unmet),
}

/// A module that stopped.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stop {
    /// `game`, `cgame` or `ui`.
    #[serde(deserialize_with = "saved::name")]
    pub module: Name,
    /// The server's time in milliseconds, or 0 for `ui`.
    pub time: i32,
    /// The module's own message, or the fault.
    pub message: String,
    /// The calls that led there, innermost first. A line that starts with `...` stands for the
    /// repeats of a runaway recursion.
    pub backtrace: Vec<String>,
    /// The trajectory whose type cgame does not know, if that is the cause.
    pub trajectory: Option<SentTrajectory>,
}

/// A struct whose size is not the engine's.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    /// Its name in C.
    #[serde(deserialize_with = "saved::name")]
    pub name: Name,
    /// The bytes by which the game's is larger.
    pub game_growth: i32,
    /// The bytes by which cgame's is larger.
    pub cgame_growth: i32,
}

/// Two accounts of one thing that should have been the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The weapon's missile, the entity or the player.
    pub subject: String,
    /// The subject's entity number.
    pub entity: i32,
    /// The scene of the scenario in which it began.
    pub scene: String,
    /// What the values in the points are.
    pub quantity: Quantity,
    /// What the player was doing, as [`Coverage::moves`](super::Coverage::moves) names it.
    pub activity: Option<String>,
    /// The trajectory that cgame received.
    pub trajectory: Option<SentTrajectory>,
    /// The first moment at which the two differ.
    pub first: Point,
    /// The largest error in the whole match.
    #[serde(deserialize_with = "saved::float32")]
    pub max_error: f32,
    /// The number of comparisons that failed in the whole match.
    pub count: u64,
    /// Both sides' values around and after the first moment, for plotting.
    pub series: Vec<Point>,
}

/// What is being compared. Later variants can follow from a fault in earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Quantity {
    /// A place in the map, in units.
    Position,
    /// Where a point fixed to a turning mover is, in units from its pivot.
    Rotation,
    /// Units a second.
    Velocity,
}

/// Both sides' values at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// Game time in milliseconds.
    pub time: i32,
    /// The server's value.
    #[serde(deserialize_with = "saved::vector")]
    pub server: [f32; 3],
    /// cgame's value.
    #[serde(deserialize_with = "saved::vector")]
    pub cgame: [f32; 3],
    /// The distance between them. It is not finite if one of them is not.
    #[serde(deserialize_with = "saved::float32")]
    pub error: f32,
}

/// A `trajectory_t` as it came out of the network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SentTrajectory {
    /// `trType`.
    #[serde(rename = "type")]
    pub kind: i32,
    /// `trTime`.
    pub time: i32,
    /// `trDuration`.
    pub duration: i32,
    /// `trBase`.
    #[serde(deserialize_with = "saved::vector")]
    pub base: [f32; 3],
    /// `trDelta`.
    #[serde(deserialize_with = "saved::vector")]
    pub delta: [f32; 3],
}

/// A field of `playerState_t`, other than the position and velocity, that cgame predicts wrongly.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StateMismatch {
    /// The field's name in C.
    #[serde(deserialize_with = "saved::name")]
    pub field: Name,
    /// The scene of the scenario in which it first differed.
    pub scene: String,
    /// The time of the command after which it did.
    pub time: i32,
    /// The weapon in hand.
    pub weapon: i32,
    /// The server's value.
    #[serde(deserialize_with = "saved::float64")]
    pub server: f64,
    /// cgame's value.
    #[serde(deserialize_with = "saved::float64")]
    pub cgame: f64,
    /// The number of comparisons that failed in the whole match.
    pub count: u64,
}

/// A value that did not fit its network field.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Truncation {
    /// Whose field it is.
    pub subject: String,
    /// The field's name in C.
    #[serde(deserialize_with = "saved::name")]
    pub field: Name,
    /// The field's width.
    pub bits: u32,
    /// What the game wrote.
    pub sent: i32,
    /// What cgame read.
    pub received: i32,
    /// What cgame then showed wrongly.
    pub effect: Option<Divergence>,
}

/// A missile whose trajectory the server rewrites in mid-air.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resend {
    /// The weapon's number.
    pub weapon: i32,
    /// The snapshots that held one of its missiles in flight.
    pub snapshots: u64,
    /// Those in which the trajectory was new, with nothing near to bounce off.
    pub rewrites: u64,
    /// The mean cost of a rewrite on the wire.
    #[serde(deserialize_with = "saved::float64")]
    pub bits_per_rewrite: f64,
    /// The mean cost of a second's flight, for each missile and each client that sees it.
    #[serde(deserialize_with = "saved::float64")]
    pub bits_per_second: f64,
}

/// The shot of one weapon that rounding bent the most.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Aim {
    /// The weapon's number.
    pub weapon: i32,
    /// The launch velocity as sent.
    #[serde(deserialize_with = "saved::vector")]
    pub velocity: [f32; 3],
    /// The angle between that and where the player aimed.
    #[serde(deserialize_with = "saved::float32")]
    pub degrees: f32,
    /// By how many units that misses a target 1,000 units away.
    #[serde(deserialize_with = "saved::float32")]
    pub units_at_1000: f32,
}

/// A limit of real engines that the mod goes past.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limit {
    /// What is too large or too many, such as `serverinfo` or `configstring-700`.
    pub limit: String,
    /// The server's time in milliseconds.
    pub time: i32,
}

/// Something that went wrong once or more, and has no values to plot.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Occurrence {
    /// What went wrong, and with what, as the finding's `id` has it.
    pub what: String,
    /// The scene of the scenario in which it first did.
    pub scene: String,
    /// The game time of that in milliseconds.
    pub time: i32,
    /// How often it did in the whole match.
    pub count: u64,
}

/// One of a scenario's expectations that was not met.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unmet {
    /// Its line in the scenario.
    pub line: usize,
    /// Its text.
    pub expected: String,
    /// What happened instead, in words.
    pub actual: String,
    /// The scene that it stands in.
    pub scene: String,
    /// The game time of the failure in milliseconds, or 0 if the match never came to it.
    pub time: i32,
    /// What was typed and printed around then.
    pub console: Vec<String>,
}

/// Something that the two modules should have in common, and do not.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skew {
    /// What sort of thing it is.
    pub definition: Definition,
    /// Its name in C, where symbols tell.
    pub name: Option<String>,
    /// The file and the line that define it for the game, where debug files tell.
    pub place: Option<String>,
    /// Its value in the game, if it has one.
    pub game: Option<String>,
    /// Its value in cgame.
    pub cgame: Option<String>,
}

/// The sorts of thing that two modules share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Definition {
    /// A macro without parameters.
    Constant,
    /// A name in an enum.
    Enumerator,
    /// A member of a struct.
    Member,
    /// A variable, by its first value.
    Variable,
    /// An array.
    Table,
    /// Functions, or a macro with parameters.
    Code,
}

impl Finding {
    pub(crate) fn new(kind: Kind, summary: String, evidence: Evidence) -> Self {
        Self {
            id: id::of(kind, &evidence),
            kind,
            severity: Severity::Error,
            known: false,
            cause: Cause::Unknown,
            summary,
            details: Vec::new(),
            advice: String::new(),
            differing_symbols: Vec::new(),
            maps: Vec::new(),
            evidence,
            needs: Vec::new(),
            scenario: None,
            culprit: None,
            footage: None,
        }
    }

    /// Whether it makes the verdict [`Disagree`](super::Verdict::Disagree).
    pub fn fails_check(&self) -> bool {
        self.severity == Severity::Error && !self.known
    }

    /// Both sides' values over time, if this finding has any to plot.
    pub fn divergence(&self) -> Option<&Divergence> {
        match &self.evidence {
            Evidence::Divergence(divergence) => Some(divergence),
            Evidence::Truncation(truncation) => truncation.effect.as_ref(),
            _ => None,
        }
    }

    /// The game time at which it was first seen, if it belongs to one.
    #[doc(hidden)]
    pub fn time(&self) -> Option<i32> {
        let time = match &self.evidence {
            Evidence::Stop(Stop { time, .. })
            | Evidence::State(StateMismatch { time, .. })
            | Evidence::Limit(Limit { time, .. })
            | Evidence::Occurrence(Occurrence { time, .. })
            | Evidence::Unmet(Unmet { time, .. }) => *time,
            _ => self.divergence()?.first.time,
        };
        Some(time).filter(|&time| time > 0)
    }

    /// How many comparisons failed, if it is one that counts them.
    pub(crate) fn failures(&self) -> Option<u64> {
        match &self.evidence {
            Evidence::Divergence(divergence) => Some(divergence.count),
            Evidence::State(state) => Some(state.count),
            Evidence::Occurrence(occurrence) => Some(occurrence.count),
            _ => None,
        }
    }

    /// Whether one change is likely to mend both.
    pub(crate) fn is_same_fault(&self, other: &Self) -> bool {
        let is_stale = |each: &Self| each.cause == Cause::Stale && each.severity == Severity::Error;
        self.id == other.id
            || (self.culprit.is_some() && self.culprit == other.culprit)
            || (is_stale(self) && other.cause == Cause::Stale)
    }

    pub(super) fn rank(&self) -> (bool, Reverse<Severity>, Kind) {
        (self.known, Reverse(self.severity), self.kind)
    }
}

impl Cause {
    /// The name that the JSON uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stale => "stale",
            Self::Wire => "wire",
            Self::Unshared => "unshared",
            Self::HiddenState => "hidden-state",
            Self::ServerOnly => "server-only",
            Self::ClientOnly => "client-only",
            Self::Fault => "fault",
            Self::Unknown => "unknown",
        }
    }
}

impl Kind {
    /// The name that the JSON uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Layout => "layout",
            Self::ModuleError => "module-error",
            Self::Truncation => "truncation",
            Self::Position => "position",
            Self::Velocity => "velocity",
            Self::Prediction => "prediction",
            Self::Resend => "resend",
            Self::Aim => "aim",
            Self::Limit => "limit",
            Self::Skew => "skew",
            Self::Sound => "sound",
            Self::Pickup => "pickup",
            Self::Shot => "shot",
            Self::Motion => "motion",
            Self::Invisible => "invisible",
            Self::Message => "message",
            Self::Nan => "nan",
            Self::Expectation => "expectation",
        }
    }
}

impl Severity {
    /// The name that the JSON uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Advice => "advice",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Quantity {
    /// The unit of its values, in words.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Position | Self::Rotation => "units",
            Self::Velocity => "units/s",
        }
    }
}

impl Point {
    pub(crate) fn new(time: i32, server: Vec3, cgame: Vec3) -> Self {
        Self { time, server: server.into(), cgame: cgame.into(), error: server.distance(cgame) }
    }
}

impl SentTrajectory {
    pub(crate) fn new(Trajectory { kind, time, duration, base, delta }: Trajectory) -> Self {
        Self { kind, time, duration, base: base.into(), delta: delta.into() }
    }
}
