//! The kinds of argument that traps take, and how each is read from a call.

use bytemuck::Pod;
use glam::Vec3;
use qvmkit_vm::{Address, Caller, Memory};

use super::pointers::{Buffer, Bytes, EntityPtr, Ptr, Text};
use crate::abi::{EntityNumber, Trace};
use crate::error::BadArgument;

/// How a trace shows an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Flags,
    Float,
    Text,
    Vector,
    Pointer,
    Entity,
    /// Two words: an address and a length.
    Bytes,
    /// Two words: the address and the size of a buffer that receives text.
    TextOut,
    IntOut,
    VectorOut,
    TraceOut,
}

impl Kind {
    pub(crate) fn words(self) -> usize {
        if matches!(self, Self::Bytes | Self::TextOut) { 2 } else { 1 }
    }
}

/// The arguments of a trap call that have not been read yet.
pub(crate) struct Args<'a, 'b> {
    caller: &'a Caller<'b>,
    next: usize,
}

impl<'a, 'b> Args<'a, 'b> {
    #[inline]
    pub(crate) fn new(caller: &'a Caller<'b>) -> Self {
        Self { caller, next: 0 }
    }

    #[inline]
    fn word(&mut self) -> i32 {
        self.next += 1;
        self.caller.arg(self.next - 1)
    }

    #[inline]
    fn address(&mut self) -> Address {
        Address(self.word() as u32)
    }

    fn memory(&self) -> &'a Memory {
        self.caller.memory()
    }
}

pub(crate) trait Arg: Sized {
    const KIND: Kind;

    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument>;
}

macro_rules! plain_args {
    ($($type:ty: $kind:ident = $convert:expr;)*) => {$(
        impl Arg for $type {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
                Ok($convert(args.word()))
            }
        }
    )*};
}

// An `Address` is a pointer that the host ignores, or whose extent other arguments decide.
plain_args! {
    i32: Int = std::convert::identity;
    u32: Flags = i32::cast_unsigned;
    f32: Float = bytemuck::cast::<i32, f32>;
    EntityNumber: Int = EntityNumber;
    Address: Pointer = |word| Address(word as u32);
}

/// A pointer of one word that may be null.
impl<T: Arg> Arg for Option<T> {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        match T::take(args) {
            Err(BadArgument::Null) => Ok(None),
            other => other.map(Some),
        }
    }
}

impl Arg for Vec3 {
    const KIND: Kind = Kind::Vector;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        Ok(Ptr::take(args)?.read(args.memory()))
    }
}

impl Arg for Bytes {
    const KIND: Kind = Kind::Bytes;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        let start = args.address();
        Self::array(args.memory(), start, args.word(), 1)
    }
}

impl Arg for Text {
    const KIND: Kind = Kind::Text;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        Self::new(args.memory(), args.address())
    }
}

impl Arg for Buffer {
    const KIND: Kind = Kind::TextOut;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        Self::new(Bytes::take(args)?)
    }
}

/// What a trap may point to.
pub(crate) trait Pointee: Pod {
    const KIND: Kind = Kind::Pointer;
}

impl Pointee for i32 {
    const KIND: Kind = Kind::IntOut;
}

impl Pointee for Vec3 {
    const KIND: Kind = Kind::VectorOut;
}

impl Pointee for Trace {
    const KIND: Kind = Kind::TraceOut;
}

impl<T: Pod, const N: usize> Pointee for [T; N] {}

impl<T: Pointee> Arg for Ptr<T> {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        Self::new(args.memory(), args.address())
    }
}

impl Arg for EntityPtr {
    const KIND: Kind = Kind::Entity;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        Self::new(args.memory(), args.address())
    }
}
