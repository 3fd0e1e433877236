//! The kinds of argument that traps take. Every pointer from a module is checked here, once.
//!
//! A module's memory never changes size, so a checked pointer stays good and using it cannot fail.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use glam::Vec3;
use qvmkit_vm::{Address, Caller, Memory};

use crate::abi::{EntityNumber, SharedEntity, Trace};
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

/// A range of a module's memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bytes {
    start: u32,
    len: u32,
}

impl Bytes {
    #[inline]
    pub(crate) fn new(
        memory: &Memory,
        Address(start): Address,
        len: usize,
    ) -> Result<Self, BadArgument> {
        match memory.as_bytes().len().checked_sub(start as usize) {
            _ if len == 0 => Ok(Self { start: 0, len: 0 }),
            _ if start == 0 => Err(BadArgument::Null),
            None | Some(0) => Err(BadArgument::Outside(start)),
            Some(room) if len > room => Err(BadArgument::PastEnd { start, len }),
            Some(_) => Ok(Self { start, len: len as u32 }),
        }
    }

    /// An array of `count` elements of `size` bytes each.
    pub(crate) fn array(
        memory: &Memory,
        start: Address,
        count: i32,
        size: usize,
    ) -> Result<Self, BadArgument> {
        let count = usize::try_from(count).map_err(|_| BadArgument::Size(count))?;
        Self::new(memory, start, count.saturating_mul(size))
    }

    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(crate) fn get(self, memory: &Memory) -> &[u8] {
        &memory.as_bytes()[self.range()]
    }

    #[inline]
    pub(crate) fn get_mut(self, memory: &mut Memory) -> &mut [u8] {
        memory.bytes_mut(Address(self.start), self.len()).expect("the range has been checked")
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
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

/// A C string, without its NUL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text(Bytes);

impl Text {
    #[inline]
    pub(crate) fn new(memory: &Memory, address: Address) -> Result<Self, BadArgument> {
        Bytes::new(memory, address, 1)?;
        let len = memory.c_str(address).map_err(|_| BadArgument::Unterminated)?.len();
        Bytes::new(memory, address, len).map(Self)
    }

    #[inline]
    pub(crate) fn get(self, memory: &Memory) -> &[u8] {
        self.0.get(memory)
    }
}

impl Arg for Text {
    const KIND: Kind = Kind::Text;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        Self::new(args.memory(), args.address())
    }
}

/// Room for a C string of at least the NUL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer(Bytes);

impl Buffer {
    /// Stores as much of `text` as fits.
    #[inline]
    pub(crate) fn write(self, memory: &mut Memory, text: &[u8]) {
        copy_text(self.0.get_mut(memory), text);
    }
}

impl Arg for Buffer {
    const KIND: Kind = Kind::TextOut;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        match Bytes::take(args)? {
            Bytes { len: 0, .. } => Err(BadArgument::Size(0)),
            bytes => Ok(Self(bytes)),
        }
    }
}

/// Copies as much of `text` as fits before a NUL into `buffer`, which is not empty.
pub(crate) fn copy_text(buffer: &mut [u8], text: &[u8]) -> usize {
    let len = text.len().min(buffer.len() - 1);
    buffer[..len].copy_from_slice(&text[..len]);
    buffer[len] = 0;
    len
}

/// A pointer to one `T`, at any alignment.
#[derive(Debug)]
pub(crate) struct Ptr<T> {
    bytes: Bytes,
    pointee: PhantomData<T>,
}

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ptr<T> {}

impl<T: Pod> Ptr<T> {
    #[inline]
    pub(crate) fn new(memory: &Memory, address: Address) -> Result<Self, BadArgument> {
        Ok(Self { bytes: Bytes::new(memory, address, size_of::<T>())?, pointee: PhantomData })
    }

    #[inline]
    pub(crate) fn address(self) -> Address {
        Address(self.bytes.start)
    }

    #[inline]
    pub(crate) fn read(self, memory: &Memory) -> T {
        bytemuck::pod_read_unaligned(self.bytes.get(memory))
    }

    #[inline]
    pub(crate) fn write(self, memory: &mut Memory, value: &T) {
        self.bytes.get_mut(memory).copy_from_slice(bytemuck::bytes_of(value));
    }

    /// The pointee's bytes, for using part of a large struct.
    pub(crate) fn bytes(self) -> Bytes {
        self.bytes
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

/// A pointer to an entity. It is aligned, so that the entity can be used where it lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EntityPtr(Bytes);

impl EntityPtr {
    #[inline]
    pub(crate) fn new(memory: &Memory, address: Address) -> Result<Self, BadArgument> {
        let bytes = Bytes::new(memory, address, size_of::<SharedEntity>())?;
        match bytemuck::try_from_bytes::<SharedEntity>(bytes.get(memory)) {
            Ok(_) => Ok(Self(bytes)),
            Err(_) => Err(BadArgument::Misaligned(address.0)),
        }
    }

    #[inline]
    pub(crate) fn get(self, memory: &Memory) -> &SharedEntity {
        bytemuck::from_bytes(self.0.get(memory))
    }

    #[inline]
    pub(crate) fn get_mut(self, memory: &mut Memory) -> &mut SharedEntity {
        bytemuck::from_bytes_mut(self.0.get_mut(memory))
    }
}

impl Arg for EntityPtr {
    const KIND: Kind = Kind::Entity;

    #[inline(always)]
    fn take(args: &mut Args<'_, '_>) -> Result<Self, BadArgument> {
        Self::new(args.memory(), args.address())
    }
}
