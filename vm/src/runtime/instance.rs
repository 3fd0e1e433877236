//! A running module.

use std::any::Any;

use super::limits::Meter;
use super::{Activation, Fault, FaultKind, Host, Limits, Memory, Program};
use crate::bytecode::{Address, ENTRY_FRAME, ENTRY_WORDS, FIRST_ARGUMENT};
use crate::module::Module;

/// Each level takes host stack. Real games reach three.
const MAX_NESTING: u32 = 32;

/// One copy of a [`Program`], with its own memory. A clone goes on from the same state.
#[derive(Debug)]
pub struct Instance {
    program: Program,
    memory: Memory,
    pub(super) meter: Meter,
    /// What its engine carries from one call to the next, and can make again from the memory.
    pub(crate) engine_state: Option<Box<dyn Any + Send + Sync>>,
}

impl Clone for Instance {
    fn clone(&self) -> Self {
        let (memory, meter) = (self.memory.fork(), Meter::new(&self.program, self.limits()));
        Self { program: self.program.clone(), memory, meter, engine_state: None }
    }
}

impl Instance {
    /// An instance with the module's initial data.
    pub fn new(program: &Program, limits: Limits) -> Self {
        let (memory, meter) = (Memory::new(program.module()), Meter::new(program, limits));
        Self { program: program.clone(), memory, meter, engine_state: None }
    }

    /// Calls `vmMain` with a command and its arguments. Missing ones are zero.
    ///
    /// # Panics
    /// If there are more than 13 words in all.
    pub fn call(&mut self, host: &mut dyn Host, args: &[i32]) -> Result<i32, Fault> {
        self.meter.start();
        self.enter(host, args, self.module().memory_size(), 0)
    }

    /// Restores the module's initial data.
    pub fn reset(&mut self) {
        let old = std::mem::replace(self, Self::new(&self.program, self.limits()));
        self.memory.marks_mut().copy_from_slice(old.memory.marks());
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

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    /// `program` must be of the same module.
    pub(crate) fn replace_program(&mut self, program: Program) {
        (self.meter, self.engine_state) = (Meter::new(&program, self.limits()), None);
        self.program = program;
    }

    /// Starts a call from a frame that is on the stack already.
    pub(crate) fn activate<'a>(
        &'a mut self,
        host: &'a mut dyn Host,
        sp: u32,
    ) -> Result<Activation<'a>, Fault> {
        let layout = self.module().layout();
        if !(layout.stack_floor..=layout.size - ENTRY_FRAME).contains(&sp) {
            return Err(FaultKind::StackOverflow.into());
        }
        self.meter.start();
        Ok(Activation { instance: self, host, sp, nesting: 0 })
    }

    pub(crate) fn limits(&self) -> Limits {
        self.meter.limits
    }

    #[inline]
    pub(super) fn fill(&mut self, to: Address, byte: u8, len: u32) -> Result<(), Fault> {
        self.memory.fill(to, byte, len as usize)?;
        self.meter.count_bytes(len as usize)
    }

    #[inline]
    pub(super) fn copy(&mut self, to: Address, from: Address, len: u32) -> Result<(), Fault> {
        self.memory.copy(to, from, len as usize)?;
        self.meter.count_bytes(len as usize)
    }

    /// Runs `vmMain` in a new frame below the stack pointer `above`.
    pub(super) fn enter(
        &mut self,
        host: &mut dyn Host,
        args: &[i32],
        above: u32,
        nesting: u32,
    ) -> Result<i32, Fault> {
        let layout = self.module().layout();
        assert!(args.len() <= ENTRY_WORDS, "vmMain takes at most {ENTRY_WORDS} words");
        assert_eq!(self.memory.layout(), layout, "the memory belongs to another module");
        if nesting > MAX_NESTING {
            return Err(FaultKind::NestedTooDeeply.into());
        }
        let sp = above.checked_sub(ENTRY_FRAME).filter(|&sp| sp >= layout.stack_floor);
        let sp = sp.ok_or(FaultKind::StackOverflow)?;
        let mut words = [0; ENTRY_WORDS];
        words[..args.len()].copy_from_slice(args);
        self.memory.write(Address(sp + FIRST_ARGUMENT), &words.map(i32::to_le))?;
        let executable = self.program.executable.clone();
        executable.execute(&mut Activation { instance: self, host, sp, nesting })
    }
}
