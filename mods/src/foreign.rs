//! Tells a module for an engine that is nearly Quake 3's. One whose traps are numbered quite
//! differently is [of another kind](crate::ModuleKind::Foreign).

use std::collections::BTreeSet;
use std::mem::offset_of;
use std::ops::RangeInclusive;

use qvmkit_syscalls::abi::{MAX_ENTITIES, PlayerState};
use qvmkit_syscalls::{HostError, Side};
use qvmkit_vm::Opcode::{Add, Const, Eq, Load4, Ne, Store4};
use qvmkit_vm::{Fault, Instruction, Module};

/// More or fewer than any engine has is a mask or a colour instead.
const ENTITY_COUNTS: RangeInclusive<u32> = 512..=16_384;

/// What shows that a module was built for another engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Foreign {
    /// It was built with this `MAX_GENTITIES`.
    #[error("it is built for {0} entities, and Quake 3 1.32 has {MAX_ENTITIES}")]
    Entities(u32),
    /// It has called the trap of this number.
    #[error("it calls trap {1}, which Quake 3 1.32 does not have for {0} modules")]
    Trap(Side, u32),
}

impl Foreign {
    /// What can be told without running the module.
    pub fn in_code(module: &Module) -> Option<Self> {
        let counts = entity_counts(&module.image().code);
        let count = *counts.last().filter(|_| !counts.contains(&(MAX_ENTITIES as u32)))?;
        Some(Self::Entities(count))
    }

    /// What can be told from the way in which the module stopped.
    ///
    /// To hold a call of an unknown trap proves nothing, as a mod may first ask whether the engine
    /// has it. Nor does to make one through a pointer, which may be wild.
    pub fn behind(fault: &Fault, module: &Module) -> Option<Self> {
        let &HostError::UnknownTrap(side, number) = fault.host_error()? else { return None };
        let is_meant = module.all_calls().any(|call| call.callee.trap() == Some(number));
        is_meant.then_some(Self::Trap(side, number))
    }
}

/// A player in the air stands on `ENTITYNUM_NONE`, which is the last entity's number. So the
/// constants that are stored in `groundEntityNum`, or compared with it, give the count away.
fn entity_counts(code: &[Instruction]) -> BTreeSet<u32> {
    const GROUND: i32 = offset_of!(PlayerState, ground_entity) as i32;
    let ground = |window: &[Instruction; 5]| match window.map(|each| (each.opcode, each.operand)) {
        [(Const, GROUND), (Add, _), (Const, number), (Store4, _), _]
        | [(Const, GROUND), (Add, _), (Load4, _), (Const, number), (Eq | Ne, _)] => Some(number),
        _ => None,
    };
    (code.array_windows().filter_map(ground))
        .map(|number| number.cast_unsigned().wrapping_add(1))
        .filter(|count| count.is_power_of_two() && ENTITY_COUNTS.contains(count))
        .collect()
}
