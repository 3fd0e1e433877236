//! The interpreter's registers, its access to guest memory, and how one op leads to the next.
//!
//! # Why this is sound
//!
//! - `ip` points at an op of a live [`ThreadedCode`]. Each function's ops end with one that does not go
//!   on, and the translator aims every jump at an op of the same function.
//! - A computed address is masked, and spare bytes follow the image, so a word there is in bounds.
//! - A `Fixed` place was masked when it was translated, or lies in the scratch space, or is the
//!   mark of one of the module's edges, to which one byte is stored.
//! - A `Slot` passed [`Body::always_in_bounds`](crate::ir::Body::always_in_bounds), and `Enter`
//!   keeps the frame above the stack's floor.

use std::ops::ControlFlow;

use super::ThreadedCode;
use super::place::kind;
use crate::bytecode::CodeAddress;

/// One step of threaded code. What its words mean is up to the handler.
#[derive(Clone, Copy)]
pub(super) struct Op {
    pub(super) handler: Handler,
    pub(super) a: u32,
    pub(super) b: u32,
    pub(super) c: u32,
    /// For an op that can stop with a fault or a call: the instruction that it comes from.
    pub(super) d: u32,
}

impl Op {
    pub(super) fn at(&self) -> CodeAddress {
        CodeAddress(self.d)
    }
}

/// Why the handlers have returned to the driver. `ip` is still at the op that stopped.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub(super) enum Stop {
    /// Nothing is wrong: in this build each handler returns.
    #[cfg(not(tail_calls))]
    Next,
    /// `vmMain` has returned the accumulator.
    Finished,
    /// The sip of fuel is overdrawn, or the block is one that a partner may take over.
    Refuel,
    /// A call is aimed at a trap, at a function that is not yet translated or has been handed over, or
    /// at nothing.
    Call,
    /// The list of return addresses is full.
    GrowCalls,
    /// A `BLOCK_COPY` is long or out of bounds.
    Copy,
    /// The first `a` temps must be put aside for a call.
    SaveTemps,
    /// And brought back.
    RestoreTemps,
    StackOverflow,
    DivisionByZero,
    BadJump,
    Undefined,
}

pub(super) type Flow = ControlFlow<Stop>;

/// What is needed too seldom to deserve a register.
pub(super) struct State<'a> {
    pub(super) code: &'a ThreadedCode,
    pub(super) fuel: i64,
    pub(super) stack_floor: *mut u8,
    /// The call op of each function that is waiting.
    pub(super) calls: Vec<*const Op>,
    /// The address that the last call, jump or copy to stop was aimed at.
    pub(super) target: u32,
    /// The registers, while no handler runs.
    pub(super) parked: Registers,
}

impl State<'_> {
    #[inline(always)]
    pub(super) fn stop_at(&mut self, stop: Stop, target: u32) -> Flow {
        self.target = target;
        Flow::Break(stop)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub(super) ip: *const Op,
    /// The host address of the guest's stack pointer.
    pub(super) frame: *mut u8,
    /// The host address of guest address 0.
    pub(super) base: *mut u8,
    pub(super) mask: u32,
    pub(super) acc: u32,
    pub(super) float_acc: f32,
}

/// What one kind of op does.
pub(super) trait Step {
    /// Does the work of `op` and moves `ip`.
    ///
    /// # Safety
    /// `op` is at `ip`, and was translated for this step, this memory and this frame.
    unsafe fn step(op: &Op, registers: &mut Registers, state: &mut State<'_>) -> Flow;
}

macro_rules! handlers {
    ($abi:literal) => {
        /// Takes the fields of [`Registers`] one by one, so that each stays in a machine register.
        pub(super) type Handler =
            unsafe extern $abi fn(*const Op, *mut u8, *mut u8, u32, &mut State<'_>, u32, f32) -> Stop;

        /// The [`Handler`] of a step.
        pub(super) unsafe extern $abi fn handler<S: Step>(
            ip: *const Op,
            frame: *mut u8,
            base: *mut u8,
            mask: u32,
            state: &mut State<'_>,
            acc: u32,
            float_acc: f32,
        ) -> Stop {
            // SAFETY: passed on to the caller.
            unsafe { run::<S>(Registers { ip, frame, base, mask, acc, float_acc }, state) }
        }
    };
}

// Windows' own convention has only four arguments in registers, and a call that changes one on the
// stack does not become a jump.
#[cfg(target_arch = "x86_64")]
handlers!("sysv64-unwind");
#[cfg(not(target_arch = "x86_64"))]
handlers!("Rust");

/// # Safety
/// The op at `ip` has the handler of this step, and is the one that the guest must run next.
#[inline(always)]
unsafe fn run<S: Step>(mut registers: Registers, state: &mut State<'_>) -> Stop {
    // SAFETY: passed on to the caller.
    let stop = match unsafe { S::step(&*registers.ip, &mut registers, state) } {
        // SAFETY: the step has left `ip` at the op that comes next.
        #[cfg(tail_calls)]
        Flow::Continue(()) => return unsafe { registers.resume(state) },
        #[cfg(not(tail_calls))]
        Flow::Continue(()) => Stop::Next,
        Flow::Break(stop) => stop,
    };
    state.parked = registers;
    stop
}

impl Registers {
    /// Runs ops from `ip` until one stops.
    ///
    /// # Safety
    /// The op at `ip` is the one that the guest must run next.
    #[inline(always)]
    pub(super) unsafe fn resume(self, state: &mut State<'_>) -> Stop {
        let Self { ip, frame, base, mask, acc, float_acc } = self;
        // SAFETY: passed on to the caller.
        unsafe { ((*ip).handler)(ip, frame, base, mask, state, acc, float_acc) }
    }

    #[inline(always)]
    pub(super) fn advance(&mut self) -> Flow {
        self.ip = self.ip.wrapping_add(1);
        Flow::Continue(())
    }

    /// The guest's stack pointer.
    #[inline(always)]
    pub(super) fn sp(&self) -> u32 {
        (self.frame.addr() - self.base.addr()) as u32
    }

    /// The host address of a guest address.
    #[inline(always)]
    pub(super) fn masked(&self, address: u32) -> *mut u8 {
        self.base.wrapping_add((address & self.mask) as usize)
    }

    /// The host address of a place in memory, where four bytes can be accessed.
    ///
    /// # Safety
    /// Here and below, `word` encodes a place of kind `KIND` for the running function.
    #[inline(always)]
    pub(super) unsafe fn locate<const KIND: u8>(&self, word: u32) -> *mut u8 {
        match KIND {
            kind::SLOT => self.frame.wrapping_add(word as usize),
            kind::FIXED => self.base.wrapping_add(word as usize),
            kind::FIELD => {
                let slot = self.frame.wrapping_add((word & 0xffff) as usize);
                // SAFETY: a field's slot is in bounds like any other.
                let pointer = u32::from_le(unsafe { slot.cast::<u32>().read_unaligned() });
                self.masked(pointer.wrapping_add(word >> 16))
            }
            _ => self.masked(self.acc.wrapping_add(word)),
        }
    }

    /// The bits at a place. `float` picks the accumulator.
    #[inline(always)]
    pub(super) unsafe fn get<const KIND: u8>(&self, word: u32, float: bool) -> u32 {
        match KIND {
            kind::ACC if float => self.float_acc.to_bits(),
            kind::ACC => self.acc,
            kind::CONST => word,
            // SAFETY: see `locate`.
            _ => u32::from_le(unsafe { self.locate::<KIND>(word).cast::<u32>().read_unaligned() }),
        }
    }

    /// Puts a result in its place and goes on to the next op.
    #[inline(always)]
    pub(super) unsafe fn put<const KIND: u8>(&mut self, word: u32, float: bool, bits: u32) -> Flow {
        match KIND {
            kind::ACC if float => self.float_acc = f32::from_bits(bits),
            kind::ACC => self.acc = bits,
            // SAFETY: see `locate`.
            _ => unsafe { self.locate::<KIND>(word).cast::<u32>().write_unaligned(bits.to_le()) },
        }
        self.advance()
    }
}
