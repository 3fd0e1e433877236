//! The traps that a module makes.

use super::{Fault, Instance, Memory};
use crate::bytecode::{Address, argument_offset};

/// Serves the traps that a module makes.
pub trait Host {
    /// Serves trap `number`, which is a call of address `-1 - number`. An error stops the module.
    ///
    /// A panic passes through to whoever called the module.
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault>;
}

/// A module that is waiting for the result of a trap.
#[derive(Debug)]
pub struct Caller<'a> {
    pub(super) instance: &'a mut Instance,
    pub(super) sp: u32,
    pub(super) nesting: u32,
}

impl Caller<'_> {
    /// The trap's argument at `index`, counted from 0.
    #[inline]
    pub fn arg(&self, index: usize) -> i32 {
        self.memory().word(Address(self.sp).offset(argument_offset(index))) as i32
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
        self.instance.memory()
    }

    /// The guest's memory, to write.
    #[inline]
    pub fn memory_mut(&mut self) -> &mut Memory {
        self.instance.memory_mut()
    }

    /// Calls `vmMain` again before the trap returns, as [`Instance::call`] does.
    pub fn call(&mut self, host: &mut dyn Host, args: &[i32]) -> Result<i32, Fault> {
        self.instance.enter(host, args, self.sp, self.nesting + 1)
    }
}
