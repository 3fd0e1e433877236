//! What generated code, the stubs and the runtime agree on.
//!
//! Every guest function takes the guest's stack pointer and the fuel. It finds its arguments in guest
//! memory, and returns its result and the fuel that is left.
//!
//! The host address of guest memory stays in Cranelift's pinned register, which the host's functions
//! preserve. As an ordinary value it would be spilled at every call, and reloaded in most blocks.

use std::sync::atomic::AtomicUsize;

use cranelift_codegen::ir::types::{F32, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, TrapCode, Type};
use cranelift_codegen::isa::CallConv;

/// Ends a block that execution never leaves. No signal handler waits for it.
pub(super) const UNREACHABLE: TrapCode = TrapCode::unwrap_user(1);

/// The start of guest memory's scratch space, through which generated code talks to the runtime.
/// It is packed because guest memory need not be aligned.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub(crate) struct Mailbox {
    pub(crate) owner: Owner,
    pub(crate) fuel: i64,
    /// The frame of the stub that is waiting.
    pub(crate) frame_pointer: u64,
}

/// The part of the [`Mailbox`] that stays the same during one call of `vmMain`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Owner {
    /// The address of the driver.
    pub(crate) driver: u64,
    /// The lowest host stack pointer from which compiled code may call a function.
    pub(crate) stack_limit: u64,
}

/// The addresses of the runtime's `extern "C"` functions, which the stubs call.
pub(crate) struct Callbacks {
    /// `(driver, sp, number) -> result`.
    pub(crate) trap: *const (),
    /// `(driver, request, operand, operand, operand) -> reply`.
    pub(crate) request: *const (),
    /// `(to, from, len)`, with host addresses that have been checked.
    pub(crate) copy: *const (),
    /// `(to, byte, len)`, likewise.
    pub(crate) fill: *const (),
}

/// Where calls of one function go: to its code, or to [`Stub::Dispatch`].
pub(crate) type Slot = AtomicUsize;

/// Tells a result from the address of code.
pub(crate) const RETURNED: u64 = 1 << 63;

/// What a stub asks of the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    /// Operands: the stack pointer and a call's target. The reply is the code of a function; or, if
    /// the runtime has made the call itself, its result with [`RETURNED`] set.
    Dispatch,
    /// The fuel is overdrawn.
    Refuel,
    /// Operands: the stack pointer and a function's number. The reply is its result.
    Interpret,
    /// Operands: those of `memcpy`.
    Copy,
    /// Operands: those of `memset`.
    Fill,
    StackOverflow,
    DivisionByZero,
    /// Operand: the target.
    BadJump,
    /// Operands: an address and a length.
    OutOfBounds,
    Undefined,
}

impl Request {
    pub(crate) const ALL: [Self; 10] = [
        Self::Dispatch,
        Self::Refuel,
        Self::Interpret,
        Self::Copy,
        Self::Fill,
        Self::StackOverflow,
        Self::DivisionByZero,
        Self::BadJump,
        Self::OutOfBounds,
        Self::Undefined,
    ];
}

/// The pieces of code that all of a module's functions share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// The host's way in: `(base, sp, code) -> result`.
    Enter,
    /// Called like a function, with a target as its argument. Goes to the target's code, or has
    /// the runtime make the call if it has none.
    Dispatch,
    /// Called like a function, with the number of a trap that is no intrinsic.
    Trap,
    /// Called like a function, with the number of one that the interpreter is to run.
    Interpret,
    /// Trades the fuel in the mailbox for more, and leaves every register as it was.
    Refuel,
    /// `(to, from, len)`.
    Copy,
    /// `(to, byte, len)`.
    Fill,
    /// `(request, operand, operand)`: never returns.
    Fault,
}

impl Stub {
    pub(crate) const ALL: [Self; 8] = [
        Self::Enter,
        Self::Dispatch,
        Self::Trap,
        Self::Interpret,
        Self::Refuel,
        Self::Copy,
        Self::Fill,
        Self::Fault,
    ];

    pub(super) fn signature(self, host: CallConv) -> ir::Signature {
        match self {
            Self::Enter => signature(host, &[I64; 3], &[I32]),
            Self::Dispatch | Self::Trap | Self::Interpret => {
                signature(CallConv::Tail, &[I64, I64, I32], &[I32, I64])
            }
            Self::Refuel => signature(CallConv::PreserveAll, &[], &[]),
            Self::Copy | Self::Fill | Self::Fault => signature(CallConv::Tail, &[I32; 3], &[]),
        }
    }
}

pub(super) fn signature(convention: CallConv, params: &[Type], returns: &[Type]) -> ir::Signature {
    let convert = |types: &[Type]| types.iter().copied().map(AbiParam::new).collect();
    ir::Signature { params: convert(params), returns: convert(returns), call_conv: convention }
}

/// A function can also be called as [`Stub::Dispatch`] is, since the extra argument is in a register.
pub(super) fn function_signature() -> ir::Signature {
    signature(CallConv::Tail, &[I64; 2], &[I32, I64])
}

pub(super) fn value_type(float: bool) -> Type {
    if float { F32 } else { I32 }
}
