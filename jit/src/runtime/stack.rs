//! The host stacks that guests run on.

use std::cell::RefCell;

use corosensei::stack::{DefaultStack, Stack};
use qvmkit_vm::{EngineError, Function, Module};

use crate::codegen::LONGEST;

/// Host bytes for each byte of guest stack. That is enough for a short function to recurse until the
/// guest's runs out. The host frames of a long one are larger, so the interpreter has to take over.
const RATIO: usize = 16;
/// Twice what Rust gives a new thread.
const HOST_ROOM: usize = 4 << 20;
const MAX_SIZE: usize = 128 << 20;

thread_local! {
    /// Mapping a stack takes longer than most calls of `vmMain`.
    static IDLE: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// The room kept below the limit that functions check: for one function's frame, a leaf that it
/// calls, and the host's traps. A frame holds at most a spilled value for each instruction.
pub(super) fn margin(module: &Module) -> usize {
    let longest = module.functions().iter().map(Function::length).filter(|&n| n <= LONGEST).max();
    HOST_ROOM + 2 * 16 * longest.unwrap_or(0) as usize
}

/// A stack for a guest that has `guest_room` bytes of its own stack left.
pub(super) fn take(guest_room: u32, margin: usize) -> Result<DefaultStack, EngineError> {
    let size = (guest_room as usize * RATIO).min(MAX_SIZE) + margin;
    let fits = |stack: &DefaultStack| stack.base().get() - stack.limit().get() >= size;
    match IDLE.with_borrow_mut(Vec::pop).filter(fits) {
        Some(stack) => Ok(stack),
        None => DefaultStack::new(size)
            .map_err(|cause| EngineError::new(format!("the JIT cannot get a stack ({cause})"))),
    }
}

pub(super) fn give_back(stack: DefaultStack) {
    IDLE.with_borrow_mut(|idle| idle.push(stack));
}
