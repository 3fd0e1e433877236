//! Pointers into a module's memory. Every one from a module is checked here, once.
//!
//! A module's memory never changes size, so a checked pointer stays good and using it cannot fail.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;
use qvmkit_vm::{Address, Memory};

use crate::abi::SharedEntity;
use crate::error::BadArgument;
use crate::text::copy_text;

/// A range of a module's memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bytes {
    start: u32,
    len: u32,
}

impl Bytes {
    #[inline(always)]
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

    #[inline(always)]
    pub(crate) fn get(self, memory: &Memory) -> &[u8] {
        &memory.as_bytes()[self.range()]
    }

    #[inline(always)]
    pub(crate) fn get_mut(self, memory: &mut Memory) -> &mut [u8] {
        memory.bytes_mut(Address(self.start), self.len()).expect("the range has been checked")
    }

    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

/// A C string, without its NUL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text(Bytes);

impl Text {
    #[inline(always)]
    pub(crate) fn new(memory: &Memory, address: Address) -> Result<Self, BadArgument> {
        Bytes::new(memory, address, 1)?;
        let len = memory.c_str(address).map_err(|_| BadArgument::Unterminated)?.len();
        Bytes::new(memory, address, len).map(Self)
    }

    #[inline(always)]
    pub(crate) fn get(self, memory: &Memory) -> &[u8] {
        self.0.get(memory)
    }

    /// For the arguments that engines allow to be null.
    pub(crate) fn or_empty(text: Option<Self>, memory: &Memory) -> &[u8] {
        text.map_or(&[], |text| text.get(memory))
    }
}

/// Room for a C string of at least the NUL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer(Bytes);

impl Buffer {
    #[inline(always)]
    pub(crate) fn new(bytes: Bytes) -> Result<Self, BadArgument> {
        if bytes.len == 0 { Err(BadArgument::Size(0)) } else { Ok(Self(bytes)) }
    }

    /// Stores as much of `text` as fits.
    #[inline(always)]
    pub(crate) fn write(self, memory: &mut Memory, text: &[u8]) {
        copy_text(self.0.get_mut(memory), text);
    }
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
    #[inline(always)]
    pub(crate) fn new(memory: &Memory, address: Address) -> Result<Self, BadArgument> {
        Ok(Self { bytes: Bytes::new(memory, address, size_of::<T>())?, pointee: PhantomData })
    }

    #[inline(always)]
    pub(crate) fn address(self) -> Address {
        Address(self.bytes.start)
    }

    #[inline(always)]
    pub(crate) fn read(self, memory: &Memory) -> T {
        bytemuck::pod_read_unaligned(self.bytes.get(memory))
    }

    #[inline(always)]
    pub(crate) fn write(self, memory: &mut Memory, value: &T) {
        self.bytes.get_mut(memory).copy_from_slice(bytemuck::bytes_of(value));
    }

    /// The pointee's bytes, for using part of a large struct.
    pub(crate) fn bytes(self) -> Bytes {
        self.bytes
    }
}

/// A pointer to an entity. It is aligned, so that the entity can be used where it lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EntityPtr(Bytes);

impl EntityPtr {
    #[inline(always)]
    pub(crate) fn new(memory: &Memory, address: Address) -> Result<Self, BadArgument> {
        let bytes = Bytes::new(memory, address, size_of::<SharedEntity>())?;
        match bytemuck::try_from_bytes::<SharedEntity>(bytes.get(memory)) {
            Ok(_) => Ok(Self(bytes)),
            Err(_) => Err(BadArgument::Misaligned(address.0)),
        }
    }

    #[inline(always)]
    pub(crate) fn get(self, memory: &Memory) -> &SharedEntity {
        bytemuck::from_bytes(self.0.get(memory))
    }

    #[inline(always)]
    pub(crate) fn get_mut(self, memory: &mut Memory) -> &mut SharedEntity {
        bytemuck::from_bytes_mut(self.0.get_mut(memory))
    }
}
