//! A running module, and the calls that pass between it and its host.

use super::limits::Meter;
use crate::inspect::Twin;
use crate::module::Layout;
use crate::{Address, Fault, FaultKind, Intrinsic, Limits, Memory, Module, Program};

/// A command and twelve arguments.
const ENTRY_WORDS: usize = 13;
/// Where a frame's outgoing arguments start.
const FIRST_ARGUMENT: u32 = 8;
/// The frame from which the host calls `vmMain`. At least this much lies above every other frame.
pub const ENTRY_FRAME: u32 = FIRST_ARGUMENT + 4 * ENTRY_WORDS as u32;
/// Each level takes host stack. Real games reach three.
const MAX_NESTING: u32 = 32;

/// Serves the traps that a module makes.
pub trait Host {
    /// Serves trap `number`, which is a call of address `-1 - number`. An error stops the module.
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault>;
}

/// One copy of a [`Program`], with its own memory.
#[derive(Debug)]
pub struct Instance {
    program: Program,
    memory: Memory,
    meter: Meter,
    pub(crate) twin: Option<Box<Twin>>,
}

impl Instance {
    /// An instance with the module's initial data.
    pub fn new(program: &Program, limits: Limits) -> Self {
        let memory = Memory::new(program.module());
        Self { program: program.clone(), memory, meter: Meter::start(limits), twin: None }
    }

    /// Calls `vmMain` with a command and its arguments. Missing ones are zero.
    ///
    /// # Panics
    /// If there are more than 13 words in all.
    pub fn call(&mut self, host: &mut dyn Host, args: &[i32]) -> Result<i32, Fault> {
        self.meter.restart();
        self.enter(host, args, self.module().memory_size(), 0)
    }

    /// Restores the module's initial data.
    pub fn reset(&mut self) {
        *self = Self::new(&self.program, self.limits());
    }

    /// The module that it runs.
    pub fn module(&self) -> &Module {
        self.program.module()
    }

    /// The guest's memory.
    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The guest's memory, to write.
    #[inline]
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    pub(crate) fn limits(&self) -> Limits {
        self.meter.limits
    }

    #[inline]
    pub(crate) fn fill(&mut self, to: Address, byte: u8, len: u32) -> Result<(), Fault> {
        self.memory.fill(to, byte, len as usize)?;
        self.meter.count_bytes(len as usize)
    }

    #[inline]
    pub(crate) fn copy(&mut self, to: Address, from: Address, len: u32) -> Result<(), Fault> {
        self.memory.copy(to, from, len as usize)?;
        self.meter.count_bytes(len as usize)
    }

    fn enter(
        &mut self,
        host: &mut dyn Host,
        args: &[i32],
        above: u32,
        nesting: u32,
    ) -> Result<i32, Fault> {
        let layout = self.module().layout();
        assert_eq!(self.memory.layout(), layout, "the memory belongs to another module");
        if nesting > MAX_NESTING {
            return Err(FaultKind::NestedTooDeeply.into());
        }
        let sp = above.checked_sub(ENTRY_FRAME).filter(|&sp| sp >= layout.stack_floor);
        let sp = sp.ok_or(FaultKind::StackOverflow)?;
        let mut words = [0; ENTRY_WORDS];
        words[..args.len()].copy_from_slice(args);
        self.memory.write(Address(sp + FIRST_ARGUMENT), &words)?;
        let executable = self.program.executable.clone();
        executable.execute(&mut Activation { instance: self, host, sp, nesting })
    }
}

/// A module that is waiting for the result of a trap.
#[derive(Debug)]
pub struct Caller<'a> {
    pub(crate) instance: &'a mut Instance,
    sp: u32,
    nesting: u32,
}

impl Caller<'_> {
    /// The trap's argument at `index`, counted from 0.
    #[inline]
    pub fn arg(&self, index: usize) -> i32 {
        let offset = FIRST_ARGUMENT.wrapping_add((index as u32).wrapping_mul(4));
        self.memory().word(Address(self.sp).offset(offset)) as i32
    }

    /// An argument that is a float.
    #[inline]
    pub fn arg_f32(&self, index: usize) -> f32 {
        f32::from_bits(self.arg(index) as u32)
    }

    /// An argument that is a pointer.
    #[inline]
    pub fn arg_address(&self, index: usize) -> Address {
        Address(self.arg(index) as u32)
    }

    /// The guest's memory.
    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.instance.memory
    }

    /// The guest's memory, to write.
    #[inline]
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.instance.memory
    }

    /// Calls `vmMain` again before the trap returns, as [`Instance::call`] does.
    pub fn call(&mut self, host: &mut dyn Host, args: &[i32]) -> Result<i32, Fault> {
        self.instance.enter(host, args, self.sp, self.nesting + 1)
    }
}

/// One call of `vmMain`, as the engine that runs it sees it.
pub struct Activation<'a> {
    pub(crate) instance: &'a mut Instance,
    pub(crate) host: &'a mut dyn Host,
    pub(crate) sp: u32,
    pub(crate) nesting: u32,
}

impl Activation<'_> {
    pub(crate) fn memory(&self) -> &Memory {
        &self.instance.memory
    }

    /// The command and its arguments.
    pub(crate) fn entry_words(&self) -> [i32; ENTRY_WORDS] {
        self.memory().read(Address(self.sp + FIRST_ARGUMENT)).expect("they have just been written")
    }

    /// Guest address 0, followed by the image, its spare bytes and the scratch space of
    /// [`Self::layout`]. The pointer stays valid for the whole activation.
    #[inline]
    pub fn base(&mut self) -> *mut u8 {
        self.instance.memory.base()
    }

    /// The engine's own part of guest memory.
    pub fn scratch(&mut self) -> &mut [u8] {
        self.instance.memory.scratch()
    }

    /// The shape of guest memory.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.instance.memory.layout()
    }

    /// The stack pointer of the host's frame, [`ENTRY_FRAME`] or more below the end of memory.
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
    /// The host may run the module again, and that call uses the same scratch space.
    #[inline]
    pub fn trap(&mut self, number: u32, sp: u32) -> Result<i32, Fault> {
        self.instance.meter.count_trap()?;
        let before = (self.base(), self.layout());
        let mut caller = Caller { instance: self.instance, sp, nesting: self.nesting };
        let result = self.host.trap(number, &mut caller);
        // Safe code can swap two `Memory`s, which would leave the engine's pointer dangling.
        assert!(before == (self.base(), self.layout()), "a trap replaced the guest's memory");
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
