//! One cause of disagreement, or one piece of advice, with its evidence.

use std::cmp::Reverse;

use qvmkit_syscalls::abi::Trajectory;
use qvmkit_world::Vec3;
use serde::Serialize;

/// Something that a modder should know about a pair of modules.
///
/// Its texts may quote a module, so escape them for wherever they are shown.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of thing was found.
    pub kind: Kind,
    /// Whether it decides the verdict.
    pub severity: Severity,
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
    /// Tells findings of one kind apart when reports are merged.
    #[serde(skip)]
    pub(crate) cause: String,
}

/// The sorts of finding, in the order in which one can be the cause of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
}

/// How much a finding matters. Later variants matter more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
#[derive(Clone, Debug, Serialize)]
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
}

/// A module that stopped.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stop {
    /// `game` or `cgame`.
    pub module: &'static str,
    /// The server's time in milliseconds.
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
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// Its name in C.
    pub name: &'static str,
    /// The bytes by which the game's is larger.
    pub game_growth: i32,
    /// The bytes by which cgame's is larger.
    pub cgame_growth: i32,
}

/// Two accounts of one thing that should have been the same.
#[derive(Clone, Debug, Serialize)]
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
    /// The trajectory that cgame received.
    pub trajectory: Option<SentTrajectory>,
    /// The first moment at which the two differ.
    pub first: Point,
    /// The largest error in the whole match.
    pub max_error: f32,
    /// The number of comparisons that failed in the whole match.
    pub count: u64,
    /// Both sides' values around and after the first moment, for plotting.
    pub series: Vec<Point>,
}

/// What is being compared. Later variants can follow from a fault in earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// Game time in milliseconds.
    pub time: i32,
    /// The server's value.
    pub server: [f32; 3],
    /// cgame's value.
    pub cgame: [f32; 3],
    /// The distance between them. It is not finite if one of them is not.
    pub error: f32,
}

/// A `trajectory_t` as it came out of the network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
    pub base: [f32; 3],
    /// `trDelta`.
    pub delta: [f32; 3],
}

/// A field of `playerState_t`, other than the position and velocity, that cgame predicts wrongly.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StateMismatch {
    /// The field's name in C.
    pub field: &'static str,
    /// The scene of the scenario in which it first differed.
    pub scene: String,
    /// The time of the command after which it did.
    pub time: i32,
    /// The weapon in hand.
    pub weapon: i32,
    /// The server's value.
    pub server: f64,
    /// cgame's value.
    pub cgame: f64,
    /// The number of comparisons that failed in the whole match.
    pub count: u64,
}

/// A value that did not fit its network field.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Truncation {
    /// Whose field it is.
    pub subject: String,
    /// The field's name in C.
    pub field: &'static str,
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
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Resend {
    /// The weapon's number.
    pub weapon: i32,
    /// The snapshots that held one of its missiles in flight.
    pub snapshots: u64,
    /// Those in which the trajectory was new, with nothing near to bounce off.
    pub rewrites: u64,
    /// The mean cost of a rewrite on the wire.
    pub bits_per_rewrite: f64,
    /// The mean cost of a second's flight, for each missile and each client that sees it.
    pub bits_per_second: f64,
}

/// The shot of one weapon that rounding bent the most.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Aim {
    /// The weapon's number.
    pub weapon: i32,
    /// The launch velocity as sent.
    pub velocity: [f32; 3],
    /// The angle between that and where the player aimed.
    pub degrees: f32,
    /// By how many units that misses a target 1,000 units away.
    pub units_at_1000: f32,
}

impl Finding {
    /// Both sides' values over time, if this finding has any to plot.
    pub fn divergence(&self) -> Option<&Divergence> {
        match &self.evidence {
            Evidence::Divergence(divergence) => Some(divergence),
            Evidence::Truncation(truncation) => truncation.effect.as_ref(),
            _ => None,
        }
    }

    pub(super) fn rank(&self) -> (Reverse<Severity>, Kind) {
        (Reverse(self.severity), self.kind)
    }

    pub(super) fn has_cause_of(&self, other: &Self) -> bool {
        self.rank() == other.rank() && self.cause == other.cause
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
