//! What generated code, the stubs and the runtime agree on.
//!
//! Every guest function takes the host address of guest memory, the guest's stack pointer and the
//! fuel, then its register arguments; it returns its result and the fuel that is left.

use bytemuck::{Pod, Zeroable};
use cranelift_codegen::ir::types::{F32, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Type};
use cranelift_codegen::isa::CallConv;

use crate::mir::Signature;

/// The start of guest memory's scratch space, through which generated code talks to the runtime.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mailbox {
    /// What the code hands to the `suspend` helper.
    pub(crate) yielder: u64,
    /// The lowest host stack pointer from which a function may call another.
    pub(crate) stack_limit: u64,
    pub(crate) fuel: i64,
    /// The frame of the stub that is waiting.
    pub(crate) frame_pointer: u64,
    pub(crate) reply: u64,
    /// A [`Request`].
    pub(crate) request: u32,
    pub(crate) operands: [u32; 3],
}

/// What a stub asks of the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    /// Operands: the stack pointer and a call's target. The reply is a trap's result, or the code
    /// of a function.
    Dispatch,
    /// The reply is the code of the function that the waiting call names.
    Link,
    /// The fuel is overdrawn.
    Refuel,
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
        Self::Link,
        Self::Refuel,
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
    /// Called like a function, with a target as its argument. Serves a trap, or compiles the target
    /// and goes there.
    Dispatch,
    /// Stands in for a function that has not been called yet.
    Link,
    /// `(base, fuel)`: leaves new fuel in the mailbox, and every register as it was.
    Refuel,
    /// `(base, to, from, len)`.
    Copy,
    /// `(base, to, byte, len)`.
    Fill,
    /// `(base, request, operand, operand)`: never returns.
    Fault,
}

impl Stub {
    pub(crate) const ALL: [Self; 7] = [
        Self::Enter,
        Self::Dispatch,
        Self::Link,
        Self::Refuel,
        Self::Copy,
        Self::Fill,
        Self::Fault,
    ];

    pub(super) fn signature(self, host: CallConv) -> ir::Signature {
        use crate::mir::{FLOAT_REGISTERS, INT_REGISTERS};
        match self {
            Self::Enter => signature(host, &[I64; 3], &[I32]),
            Self::Dispatch => guest_signature([I32]),
            Self::Link => {
                guest_signature([I32; INT_REGISTERS].into_iter().chain([F32; FLOAT_REGISTERS]))
            }
            Self::Refuel => signature(CallConv::PreserveAll, &[I64; 2], &[]),
            Self::Copy | Self::Fill | Self::Fault => {
                signature(CallConv::Tail, &[I64, I32, I32, I32], &[])
            }
        }
    }
}

pub(super) fn signature(convention: CallConv, params: &[Type], returns: &[Type]) -> ir::Signature {
    let convert = |types: &[Type]| types.iter().copied().map(AbiParam::new).collect();
    ir::Signature { params: convert(params), returns: convert(returns), call_conv: convention }
}

/// All arguments are in registers, so a callee may ignore the last ones, or take more than it was
/// given. [`Stub::Link`] and computed calls rely on that.
pub(super) fn guest_signature(arguments: impl IntoIterator<Item = Type>) -> ir::Signature {
    let params: Vec<_> = [I64; 3].into_iter().chain(arguments).collect();
    signature(CallConv::Tail, &params, &[I32, I64])
}

pub(super) fn direct_signature(signature: &Signature) -> ir::Signature {
    guest_signature(signature.registers().map(|(_, float)| value_type(float)))
}

pub(super) fn value_type(float: bool) -> Type {
    if float { F32 } else { I32 }
}
