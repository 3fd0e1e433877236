//! Paying fuel. Quick code also counts its heat there, and lets better code take over its loops.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value};
use qvmkit_vm::backend::BlockId;

use super::Tier;
use super::abi::{self, Mailbox, Slot, Stub};
use super::translator::Translator;
use crate::mir::MAX_REACH;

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
        self.refuel(solvent);

        self.b.seal_block(solvent);
        self.b.switch_to_block(solvent);
        let fuel = self.fuel();
        let left = self.b.ins().iadd_imm_s(fuel, -i64::from(amount));
        self.set_fuel(left);
        if self.is_quick_loop_head() {
            self.count_heat(amount);
        }
    }

    fn is_quick_loop_head(&self) -> bool {
        self.tier == Tier::Quick && self.current != BlockId(0)
    }

    /// Gets more fuel and goes on to `next`, unless better code is ready to take over the loop.
    fn refuel(&mut self, next: ir::Block) {
        let overdrawn = self.fuel();
        let head = self.function.sites[self.site.0 as usize].at;
        let can_hand_over = self.is_quick_loop_head() && self.module.is_statement(head);
        let head = if can_hand_over { self.if_stack_has_room(head.0) } else { self.constant(0) };
        self.call_stub(Stub::Refuel, &[self.base, overdrawn, head]);
        let fuel = self.mailbox(offset_of!(Mailbox, fuel));
        self.set_fuel(fuel);
        if !can_hand_over {
            self.b.ins().jump(next, &[]);
            return;
        }
        let (code, hand_over) =
            (self.mailbox(offset_of!(Mailbox, successor)), self.b.create_block());
        self.b.ins().brif(code, hand_over, &[], next, &[]);
        self.start_cold(hand_over);
        let sp = self.b.ins().iadd_imm_u(self.sp, i64::from(self.function.frame));
        let signature = self.b.import_signature(abi::function_signature());
        self.b.ins().return_call_indirect(signature, code, &[self.base, sp, fuel]);
    }

    /// `value` if the frames of any inlined calls would fit on the stack, and otherwise 0.
    fn if_stack_has_room(&mut self, value: u32) -> Value {
        let lowest = i64::from(self.layout.stack_floor + MAX_REACH);
        let has_room = self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, self.sp, lowest);
        let [value, zero] = [value, 0].map(|bits| self.constant(bits));
        self.b.ins().select(has_room, value, zero)
    }

    pub(super) fn count_heat(&mut self, instructions: u32) {
        let slot = self.b.ins().iconst(I64, self.links.slot(self.function.id) as i64);
        let (flags, field) = (MemFlagsData::trusted(), offset_of!(Slot, heat) as i32);
        let heat = self.b.ins().load(I64, flags, slot, field);
        let heat = self.b.ins().iadd_imm_u(heat, i64::from(instructions));
        self.b.ins().store(flags, heat, slot, field);
    }
}
