//! The rest of cgame's prediction, which it tells nobody but keeps in memory.

use std::mem::offset_of;
use std::sync::LazyLock;

use qvmkit_protocol::{PlayerState, player_field};
use qvmkit_vm::{Address, Memory, Module, STACK_SIZE};
use qvmkit_world::Vec3;

use crate::diagnosis::wording;
use crate::oracles::{close, tolerance};
use crate::stock;

/// Finds cgame's predicted `playerState_t`: the one with the newest command's time and with the
/// position that cgame showed.
#[derive(Clone)]
pub(crate) struct Finder {
    /// The end of the module's variables. Copies on the stack do not last.
    end: usize,
    found: Option<Address>,
    searches_left: u32,
}

impl Finder {
    /// A search reads megabytes, so a cgame that keeps no such state is soon given up on.
    const SEARCHES: u32 = 8;

    pub(crate) fn new(cgame: &Module) -> Self {
        let image = cgame.image();
        let variables = image.bss_len.saturating_sub(STACK_SIZE) as usize;
        let end = image.data.len() + image.lit.len() + variables;
        Self { end, found: None, searches_left: Self::SEARCHES }
    }

    pub(crate) fn find(&mut self, memory: &Memory, time: i32, shown: Vec3) -> Option<PlayerState> {
        let read = |address| state_at(memory, address, time).filter(|state| state.origin == shown);
        if let Some(address) = self.found {
            return read(address);
        }
        self.searches_left = self.searches_left.checked_sub(1)?;
        let origins = memory.as_bytes().get(offset_of!(PlayerState, origin)..self.end)?;
        let height = offset_of!(Vec3, z);
        self.found = (origins.get(height..)?.as_chunks().0.iter().zip((0..).step_by(4)))
            .filter(|(word, _)| **word == shown.z.to_le_bytes())
            .map(|(_, start)| Address(start))
            .find(|&address| read(address).is_some());
        read(self.found?)
    }

    /// For a frame that does not say where the player is, as in a teleporter.
    pub(crate) fn find_again(&self, memory: &Memory, time: i32) -> Option<PlayerState> {
        state_at(memory, self.found?, time)
    }
}

/// The player at this address, if it has been predicted up to `time`.
fn state_at(memory: &Memory, address: Address, time: i32) -> Option<PlayerState> {
    let state: PlayerState = memory.read(address).ok()?;
    (time..time + stock::LONGEST_FIXED_STEP_MS).contains(&state.command_time).then_some(state)
}

/// A part of a player's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    /// The position and the velocity.
    Motion,
    /// The field at this offset, as far as it crosses the network.
    Field(u32),
    /// All the bits at this offset.
    Word(u32),
}

macro_rules! offsets {
    ($($field:ident $(+ $more:literal)?),*) => {
        [$(offset_of!(PlayerState, $field) as u32 $(+ $more)?),*]
    };
}

/// What the shared code keeps. Causes come before their effects: a wrong weapon time makes events and
/// animations wrong too.
const PREDICTED: [u32; 18] = offsets![
    view_angles,
    view_angles + 4,
    view_height,
    weapon_time,
    weapon,
    weapon_state,
    pm_time,
    pm_flags,
    flags,
    movement_dir,
    bob_cycle,
    legs_anim,
    legs_timer,
    torso_anim,
    torso_timer,
    event_sequence,
    events,
    events + 4
];
const MOTION: std::ops::Range<u32> =
    offset_of!(PlayerState, origin) as u32..offset_of!(PlayerState, weapon_time) as u32;
/// The fields that reports have another name for than the network has.
const NAMES: [(&str, &str); 4] = [
    ("viewangles[0]", "viewangles[PITCH]"),
    ("viewangles[1]", "viewangles[YAW]"),
    ("events[0]", "events"),
    ("events[1]", "events"),
];

impl Aspect {
    /// The fields that the shared code keeps in the stock game.
    pub(super) fn predicted() -> impl Iterator<Item = Self> {
        PREDICTED.into_iter().map(Self::Field)
    }

    /// All others that are sent, such as stats and ammunition, which are mostly the server's to change.
    pub(super) fn others() -> impl Iterator<Item = Self> {
        static OTHERS: LazyLock<Vec<u32>> = LazyLock::new(|| {
            let offsets = (4..size_of::<PlayerState>() as u32).step_by(4);
            let others =
                offsets.filter(|offset| !PREDICTED.contains(offset) && !MOTION.contains(offset));
            others.filter(|&offset| player_field(offset, 0).is_some()).collect()
        });
        OTHERS.iter().copied().map(Self::Field)
    }

    pub(crate) fn that_differs(a: &PlayerState, b: &PlayerState) -> Option<Self> {
        let mut all = [Self::Motion].into_iter().chain(Self::predicted()).chain(Self::others());
        (a != b).then(|| all.find(|aspect| aspect.differs(a, b))).flatten()
    }

    pub(crate) fn differs(self, a: &PlayerState, b: &PlayerState) -> bool {
        /// Degrees. Most other fields are whole numbers.
        const SAME: f64 = 0.001;
        match self {
            Self::Motion => {
                !is_same_place(a.origin, b.origin) || !is_same_velocity(a.velocity, b.velocity)
            }
            Self::Field(offset) | Self::Word(offset) if word(a, offset) == word(b, offset) => false,
            Self::Field(_) => (self.value(a) - self.value(b)).abs() > SAME,
            Self::Word(_) => true,
        }
    }

    /// Whether it is a stat that is further off than a tick of the server's clock can take it.
    pub(super) fn is_wrong_gain(self, predicted: &PlayerState, truth: &PlayerState) -> bool {
        let stats = offset_of!(PlayerState, stats)..offset_of!(PlayerState, persistent);
        matches!(self, Self::Field(offset) if stats.contains(&(offset as usize)))
            && (self.value(predicted) - self.value(truth)).abs() > stock::DECAY
            && truth.powerups.iter().all(|&until| until == 0)
    }

    /// Whether cgame has changed it from what the snapshot has, and not as the server has. Flags count
    /// one by one.
    pub(super) fn is_changed_wrongly(
        self,
        base: &PlayerState,
        predicted: &PlayerState,
        truth: &PlayerState,
    ) -> bool {
        let bits = |player| self.value(player) as i64;
        let is_flags = || self.field().to_lowercase().ends_with("flags");
        self.differs(base, predicted)
            && (!is_flags()
                || (bits(base) ^ bits(predicted)) & (bits(truth) ^ bits(predicted)) != 0)
    }

    /// Whether the word at this offset is part of it.
    pub(crate) fn holds(self, offset: u32) -> bool {
        match self {
            Self::Motion => MOTION.contains(&offset),
            Self::Field(own) | Self::Word(own) => own == offset,
        }
    }

    /// Its name in C, if it is one field.
    pub(crate) fn field(self) -> &'static str {
        let (Self::Field(offset) | Self::Word(offset)) = self else { return "origin" };
        let name = player_field(offset, 0).map_or("", |(name, _)| name);
        NAMES.iter().find(|(sent, _)| *sent == name).map_or(name, |(_, reported)| reported)
    }

    pub(crate) fn name(self) -> String {
        match self {
            Self::Motion => "the player's position and velocity".to_owned(),
            _ => format!("ps.{}", self.field()),
        }
    }

    pub(crate) fn value(self, player: &PlayerState) -> f64 {
        let (Self::Field(offset) | Self::Word(offset)) = self else { return 0.0 };
        let bits = word(player, offset);
        match ["viewangles", "grapplePoint"].iter().any(|name| self.field().starts_with(name)) {
            true => f32::from_bits(bits.cast_unsigned()).into(),
            false => player_field(offset, bits).map_or(bits, |(_, narrowed)| narrowed).into(),
        }
    }

    /// As a finding puts them.
    pub(crate) fn values(self, players: &[PlayerState; 2]) -> [String; 2] {
        players.each_ref().map(|player| match self {
            Self::Motion => {
                format!(
                    "{} at {}",
                    wording::vector(player.origin.into()),
                    wording::vector(player.velocity.into())
                )
            }
            _ => wording::amount(self.value(player)),
        })
    }
}

pub(super) fn is_same_place(truth: Vec3, shown: Vec3) -> bool {
    close(truth, shown, tolerance(truth.abs().max_element()))
}

pub(super) fn is_same_velocity(truth: Vec3, shown: Vec3) -> bool {
    /// Units a second. Velocities meet none of the large numbers that make positions coarse.
    const SLACK: f32 = 0.01;
    close(truth, shown, SLACK)
}

/// The word at an offset in a player's state.
pub(crate) fn word(player: &PlayerState, offset: u32) -> i32 {
    bytemuck::cast_slice(bytemuck::bytes_of(player))[offset as usize / 4]
}

/// The names of fields that reports have and the network has not.
pub(crate) fn field_names() -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().map(|(_, reported)| reported)
}
