//! Guest memory, as a host sees it.

use std::ffi::CStr;
use std::ops::Range;

use bytemuck::{AnyBitPattern, NoUninit};

use super::{Fault, FaultKind};
use crate::bytecode::{Address, Layout};
use crate::module::Module;

/// An instance's data, variables and stack.
///
/// An address wraps around at the size of memory, as it does for the module's own loads and
/// stores. A range that would cross the end is a fault.
///
/// Values are copied byte for byte, and the module's are little-endian. To read and write structs,
/// derive [`bytemuck::Pod`] for them.
pub struct Memory {
    /// All that the [`Layout`] has.
    bytes: Vec<u8>,
    layout: Layout,
    /// The ranges that the host has written, once somebody wants to know.
    journal: Option<Vec<Range<usize>>>,
}

impl Memory {
    pub(super) fn new(module: &Module) -> Self {
        let (image, layout) = (module.image(), module.layout());
        let mut bytes = vec![0; layout.mark(layout.marks) as usize];
        let (data, rest) = bytes.split_at_mut(image.data.len());
        data.copy_from_slice(&image.data);
        rest[..image.lit.len()].copy_from_slice(&image.lit);
        Self { bytes, layout, journal: None }
    }

    /// A copy. Most of a real module's memory stays zero, and such pages are left for the system
    /// to supply when they are first used.
    pub(super) fn fork(&self) -> Self {
        const ZEROS: [u8; 4096] = [0; _];
        let mut bytes = vec![0; self.bytes.len()];
        let pages = bytes.chunks_mut(ZEROS.len()).zip(self.with_spare().chunks(ZEROS.len()));
        for (copy, page) in pages.filter(|(_, page)| *page != &ZEROS[..page.len()]) {
            copy[..page.len()].copy_from_slice(page);
        }
        Self { bytes, layout: self.layout, journal: None }
    }

    /// All of it.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.layout.size as usize]
    }

    /// The `len` bytes at `address`.
    #[inline]
    pub fn bytes(&self, address: Address, len: usize) -> Result<&[u8], Fault> {
        Ok(&self.bytes[self.range(address, len)?])
    }

    /// The `len` bytes at `address`, to write.
    #[inline]
    pub fn bytes_mut(&mut self, address: Address, len: usize) -> Result<&mut [u8], Fault> {
        let range = self.range(address, len)?;
        if let Some(journal) = &mut self.journal {
            journal.push(range.clone());
        }
        Ok(&mut self.bytes[range])
    }

    /// The C string at `address`, without its NUL.
    #[inline]
    pub fn c_str(&self, address: Address) -> Result<&[u8], Fault> {
        let text = CStr::from_bytes_until_nul(&self.as_bytes()[self.wrap(address)..]);
        text.map(CStr::to_bytes).map_err(|_| FaultKind::UnterminatedString(address).into())
    }

    /// The value at `address`, which need not be aligned.
    #[inline]
    pub fn read<T: AnyBitPattern>(&self, address: Address) -> Result<T, Fault> {
        self.bytes(address, size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Stores `value` at `address`, which need not be aligned.
    #[inline]
    pub fn write<T: NoUninit>(&mut self, address: Address, value: &T) -> Result<(), Fault> {
        self.bytes_mut(address, size_of::<T>())?.copy_from_slice(bytemuck::bytes_of(value));
        Ok(())
    }

    /// The ranges that the host has written since the last time that this was called.
    pub(crate) fn take_journal(&mut self) -> Vec<Range<usize>> {
        self.journal.replace(Vec::new()).unwrap_or_default()
    }

    /// All that the guest can write: the image and the spare bytes.
    pub(crate) fn with_spare(&self) -> &[u8] {
        &self.bytes[..self.layout.scratch() as usize]
    }

    pub(crate) fn with_spare_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.layout.scratch() as usize]
    }

    /// Does what a `STORE` of this many bytes would.
    #[inline]
    pub(crate) fn store(&mut self, address: Address, bytes: &[u8]) {
        let start = self.wrap(address);
        self.bytes[start..][..bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    pub(super) fn fill(&mut self, to: Address, byte: u8, len: usize) -> Result<(), Fault> {
        let range = self.range(to, len)?;
        self.bytes[range].fill(byte);
        Ok(())
    }

    /// Copies between two ranges, which may overlap.
    #[inline]
    pub(super) fn copy(&mut self, to: Address, from: Address, len: usize) -> Result<(), Fault> {
        let (to, from) = (self.range(to, len)?, self.range(from, len)?);
        self.bytes.copy_within(from, to.start);
        Ok(())
    }

    /// The word that `LOAD4` would find at `address`.
    #[inline(always)]
    pub(crate) fn word(&self, address: Address) -> u32 {
        u32::from_le(bytemuck::pod_read_unaligned(&self.bytes[self.wrap(address)..][..4]))
    }

    #[inline]
    pub(super) fn layout(&self) -> Layout {
        self.layout
    }

    pub(super) fn scratch(&mut self) -> &mut [u8] {
        &mut self.bytes[self.layout.scratch() as usize..][..Layout::SCRATCH as usize]
    }

    /// A byte for each [`Edge`](crate::Edge), which is set if the instance has taken it since it was
    /// made or cloned. There are none unless its module [marks](Module::marking_edges) them.
    #[doc(hidden)]
    pub fn marks(&self) -> &[u8] {
        &self.bytes[self.layout.mark(0) as usize..]
    }

    pub(crate) fn marks_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.layout.mark(0) as usize..]
    }

    #[inline]
    pub(super) fn base(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr()
    }

    #[inline]
    fn wrap(&self, address: Address) -> usize {
        (address.0 & self.layout.mask()) as usize
    }

    #[inline]
    fn range(&self, address: Address, len: usize) -> Result<Range<usize>, Fault> {
        let start = self.wrap(address);
        if len > self.layout.size as usize - start {
            return Err(FaultKind::OutOfBounds { address, len }.into());
        }
        Ok(start..start + len)
    }
}

impl std::fmt::Debug for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Memory").field("size", &self.layout.size).finish_non_exhaustive()
    }
}
