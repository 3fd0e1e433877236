//! What an engine is given to run a call.

use super::{Caller, Fault, Host, Instance, Intrinsic, Memory};
use crate::bytecode::{Address, ENTRY_WORDS, Layout, argument_offset};

/// One call of `vmMain`, as the engine that runs it sees it.
pub struct Activation<'a> {
    pub(crate) instance: &'a mut Instance,
    pub(crate) host: &'a mut dyn Host,
    pub(crate) sp: u32,
    pub(crate) nesting: u32,
}

impl Activation<'_> {
    pub(crate) fn memory(&self) -> &Memory {
        self.instance.memory()
    }

    /// The command and its arguments.
    pub(crate) fn entry_words(&self) -> [i32; ENTRY_WORDS] {
        std::array::from_fn(|index| {
            self.memory().word(Address(self.sp + argument_offset(index))) as i32
        })
    }

    /// Guest address 0, followed by the image, its spare bytes and the scratch space of
    /// [`Self::layout`]. The pointer stays valid for the whole activation.
    #[inline]
    pub fn base(&mut self) -> *mut u8 {
        self.instance.memory_mut().base()
    }

    /// The engine's own part of guest memory. Nothing in it outlasts a [trap](Self::trap).
    pub fn scratch(&mut self) -> &mut [u8] {
        self.instance.memory_mut().scratch()
    }

    /// The shape of guest memory.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.memory().layout()
    }

    /// The stack pointer of the host's frame, which lies whole within memory.
    pub fn sp(&self) -> u32 {
        self.sp
    }

    /// The current slice of fuel. An engine takes it at the start and after each trap, and puts
    /// back what is left before each trap and at the end.
    #[inline]
    pub fn fuel(&mut self) -> &mut i64 {
        &mut self.instance.meter.slice
    }

    /// Trades an overdrawn slice of fuel for the next.
    pub fn refuel(&mut self) -> Result<(), Fault> {
        self.instance.meter.refuel()
    }

    /// Asks the host to serve a trap whose arguments lie in the frame at `sp`.
    ///
    /// The host may run the module again, and that call overwrites the scratch space.
    #[inline]
    pub fn trap(&mut self, number: u32, sp: u32) -> Result<i32, Fault> {
        self.instance.meter.count_trap()?;
        let before = (self.base(), self.layout().size);
        let mut caller = Caller { instance: self.instance, sp, nesting: self.nesting };
        let result = self.host.trap(number, &mut caller);
        // Safe code can swap two `Memory`s, which would leave the engine's pointer dangling.
        assert!(before == (self.base(), self.layout().size), "a trap replaced the guest's memory");
        result
    }

    /// Serves a trap without the host.
    #[inline]
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, sp: u32) -> Result<i32, Fault> {
        intrinsic.serve(&mut Caller { instance: self.instance, sp, nesting: self.nesting })
    }

    /// `BLOCK_COPY` and `memcpy`.
    #[inline]
    pub fn copy(&mut self, to: u32, from: u32, len: u32) -> Result<(), Fault> {
        self.instance.copy(Address(to), Address(from), len)
    }

    /// `memset`.
    #[inline]
    pub fn fill(&mut self, to: u32, byte: u8, len: u32) -> Result<(), Fault> {
        self.instance.fill(Address(to), byte, len)
    }
}
