//! Tells a module for an engine that is nearly Quake 3 1.32. One whose traps are numbered quite
//! differently is [of another kind](crate::ModuleKind::Foreign).
//!
//! Another `MAX_CLIENTS` is no sign: the engine takes that number from a cvar, and runs such a mod.

use std::collections::BTreeSet;
use std::mem::offset_of;
use std::ops::RangeInclusive;

use qvmkit_protocol::{MAX_CONFIGSTRINGS, MAX_ENTITIES, PlayerState};
use qvmkit_syscalls::{HostError, Side};
use qvmkit_vm::Opcode::{Add, Arg, Const, Eq, Load4, Ne, Store4};
use qvmkit_vm::{CallSite, Fault, Module, Opcode};

/// A number outside this is no engine's count of anything, but a mask or a colour.
const COUNTS: RangeInclusive<usize> = 512..=16_384;

/// What shows that a module was built for another engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Foreign {
    /// It was built with this `MAX_GENTITIES`.
    #[error("it is built for {0} entities, and Quake 3 1.32 has {MAX_ENTITIES}")]
    Entities(usize),
    /// It was built with this `MAX_CONFIGSTRINGS`.
    #[error("it is built for {0} configstrings, and Quake 3 1.32 has {MAX_CONFIGSTRINGS}")]
    Configstrings(usize),
    /// It is for a release whose players and entities had other fields.
    #[error("it calls the sound traps as they were in Quake 3 1.17, and not as they are in 1.32")]
    EarlyRelease,
    /// It has called the trap of this number.
    #[error("it calls trap {1}, which Quake 3 1.32 does not have for {0} modules")]
    Trap(Side, u32),
    /// It has said that its interface is of this version.
    #[error("its interface has version {0}, which Quake 3 1.32 does not accept")]
    UiVersion(i32),
}

impl Foreign {
    /// What can be told without running the module.
    pub(crate) fn in_code(side: Side, module: &Module) -> Option<Self> {
        let entities = other_than(MAX_ENTITIES, entity_counts(module)).map(Self::Entities);
        if side != Side::Cgame {
            return entities;
        }
        entities
            .or_else(|| {
                other_than(MAX_CONFIGSTRINGS, configstring_counts(module)).map(Self::Configstrings)
            })
            .or_else(|| has_early_sound_traps(module).then_some(Self::EarlyRelease))
    }

    /// What can be told from the way in which the module stopped.
    ///
    /// To hold a call of an unknown trap proves nothing, as a mod may first ask whether the engine
    /// has it. Nor does to make one through a pointer, which may be wild.
    pub fn behind(fault: &Fault, module: &Module) -> Option<Self> {
        match *fault.host_error()? {
            HostError::UnknownTrap(side, number) => {
                let is_meant = module.all_calls().any(|call| call.callee.trap() == Some(number));
                is_meant.then_some(Self::Trap(side, number))
            }
            // Less is what a `vmMain` returns that does not know the question.
            HostError::UiVersion(version @ 1..) => Some(Self::UiVersion(version)),
            _ => None,
        }
    }
}

/// One sign of Quake 3's own count outweighs all others.
fn other_than(ours: usize, counts: impl Iterator<Item = usize>) -> Option<usize> {
    let counts: BTreeSet<usize> = counts.filter(|count| COUNTS.contains(count)).collect();
    counts.last().copied().filter(|_| !counts.contains(&ours))
}

/// A player in the air stands on `ENTITYNUM_NONE`, which is the last entity's number. So the
/// constants that are stored in `groundEntityNum`, or compared with it, give the count away.
fn entity_counts(module: &Module) -> impl Iterator<Item = usize> {
    const GROUND: i32 = offset_of!(PlayerState, ground_entity) as i32;
    let grounds = windows(module).filter_map(|window| match window {
        [(Const, GROUND), (Add, _), (Const, number), (Store4, _), _]
        | [(Const, GROUND), (Add, _), (Load4, _), (Const, number), (Eq | Ne, _)] => Some(number),
        _ => None,
    });
    grounds
        .filter_map(|number| Some(usize::try_from(number).ok()? + 1))
        .filter(|count| count.is_power_of_two())
}

/// `gameState_t` has an offset for each configstring, and then their text. cgame adds the one to the
/// other, and so shows how far apart they lie.
fn configstring_counts(module: &Module) -> impl Iterator<Item = usize> {
    let buffer = |call: CallSite<'_>| match call.setup {
        [.., address, pass, _] if (address.opcode, pass.opcode) == (Const, Arg) => {
            Some(address.operand)
        }
        _ => None,
    };
    let buffers: BTreeSet<i32> =
        cgame_calls(module, "trap_GetGameState").filter_map(buffer).collect();
    windows(module).filter_map(move |window| match window {
        [(Const, offsets), (Add, _), (Load4, _), (Const, text), (Add, _)]
            if buffers.contains(&offsets) =>
        {
            Some(usize::try_from(text.checked_sub(offsets)?).ok()? / size_of::<i32>())
        }
        _ => None,
    })
}

/// Each of these gained an argument in the release that also changed the shared structs.
fn has_early_sound_traps(cgame: &Module) -> bool {
    [("trap_S_RegisterSound", 1), ("trap_S_ClearLoopingSounds", 0)]
        .into_iter()
        .all(|(name, early)| cgame_calls(cgame, name).map(|call| call.arity()).max() == Some(early))
}

fn cgame_calls<'a>(cgame: &'a Module, name: &'a str) -> impl Iterator<Item = CallSite<'a>> {
    cgame.all_calls().filter(move |call| {
        call.callee.trap().and_then(|number| Side::Cgame.trap_name(number)) == Some(name)
    })
}

fn windows(module: &Module) -> impl Iterator<Item = [(Opcode, i32); 5]> {
    module.image().code.array_windows().map(|window| window.map(|each| (each.opcode, each.operand)))
}
