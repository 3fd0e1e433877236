//! Paying fuel.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::abi::{Mailbox, Stub};
use super::memory::write_mailbox;
use super::translator::Translator;

impl Translator<'_> {
    pub(super) fn fuel(&mut self) -> Value {
        self.b.use_var(self.fuel)
    }

    pub(super) fn set_fuel(&mut self, fuel: Value) {
        self.b.def_var(self.fuel, fuel);
    }

    pub(super) fn pay(&mut self, amount: u32) {
        let fuel = self.fuel();
        let (refuel, solvent) = (self.b.create_block(), self.b.create_block());
        let overdrawn = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        self.b.ins().brif(overdrawn, refuel, &[], solvent, &[]);

        self.start_cold(refuel);
        // An argument would tie the fuel to one register in the hot code too.
        write_mailbox(&mut self.b, self.layout, offset_of!(Mailbox, fuel), fuel);
        self.call_stub(Stub::Refuel, &[]);
        let fuel = self.mailbox(offset_of!(Mailbox, fuel));
        self.set_fuel(fuel);
        self.b.ins().jump(solvent, &[]);

        self.b.seal_block(solvent);
        self.b.switch_to_block(solvent);
        let fuel = self.fuel();
        let left = self.b.ins().iadd_imm_s(fuel, -i64::from(amount));
        self.set_fuel(left);
    }
}
