//! The rest of cgame's prediction, which it tells nobody but keeps in memory.

use std::mem::offset_of;

use qvmkit_syscalls::abi::PlayerState;
use qvmkit_vm::{Address, Memory, Module, STACK_SIZE};
use qvmkit_world::Vec3;

use crate::stock;

/// Finds cgame's predicted `playerState_t`: the one with the newest command's time and with the
/// position that cgame showed.
#[derive(Clone)]
pub(super) struct Finder {
    /// The end of the module's variables. Copies on the stack do not last.
    end: usize,
    found: Option<Address>,
    searches_left: u32,
}

impl Finder {
    /// A search reads megabytes, so a cgame that keeps no such state is soon given up on.
    const SEARCHES: u32 = 8;

    pub(super) fn new(cgame: &Module) -> Self {
        let image = cgame.image();
        let variables = image.bss_len.saturating_sub(STACK_SIZE) as usize;
        let end = image.data.len() + image.lit.len() + variables;
        Self { end, found: None, searches_left: Self::SEARCHES }
    }

    pub(super) fn find(&mut self, memory: &Memory, time: i32, shown: Vec3) -> Option<PlayerState> {
        let read = |address: Address| {
            memory.read(address).ok().filter(|state: &PlayerState| {
                state.origin == shown
                    && (time..time + stock::LONGEST_FIXED_STEP_MS).contains(&state.command_time)
            })
        };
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
}

/// The first field, of those that the shared code keeps, in which two states differ: its name in
/// C, and its two values.
pub(super) fn first_difference(
    a: &PlayerState,
    b: &PlayerState,
) -> Option<(&'static str, f64, f64)> {
    /// Degrees. The rest are whole numbers.
    const SAME: f64 = 0.001;
    let mut pairs = std::iter::zip(fields(a), fields(b));
    let ((name, a), (_, b)) = pairs.find(|((_, a), (_, b))| (a - b).abs() > SAME)?;
    Some((name, a, b))
}

/// The names of the fields that are compared.
pub(crate) fn field_names() -> impl Iterator<Item = &'static str> {
    fields(&PlayerState::default()).into_iter().map(|(name, _)| name)
}

/// Causes come before their effects: a wrong weapon time makes events and animations wrong too.
fn fields(ps: &PlayerState) -> [(&'static str, f64); 17] {
    let newest_event = (ps.event_sequence.wrapping_sub(1) & 1) as usize;
    [
        ("viewangles[PITCH]", ps.view_angles.x.into()),
        ("viewangles[YAW]", ps.view_angles.y.into()),
        ("viewheight", ps.view_height.into()),
        ("weaponTime", ps.weapon_time.into()),
        ("weapon", ps.weapon.into()),
        ("weaponstate", ps.weapon_state.into()),
        ("pm_time", ps.pm_time.into()),
        ("pm_flags", (ps.pm_flags & 0xffff).into()),
        ("eFlags", (ps.flags & 0xffff).into()),
        ("movementDir", ps.movement_dir.into()),
        ("bobCycle", ps.bob_cycle.into()),
        ("legsAnim", ps.legs_anim.into()),
        ("legsTimer", ps.legs_timer.into()),
        ("torsoAnim", ps.torso_anim.into()),
        ("torsoTimer", ps.torso_timer.into()),
        ("eventSequence", (ps.event_sequence & 0xffff).into()),
        ("events", ps.events[newest_event].into()),
    ]
}
