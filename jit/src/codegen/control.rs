//! Exits, switches, and the checks that can stop a function.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, JumpTableData, MemFlagsData, TrapCode, Value};
use qvmkit_vm::backend::{BlockId, Exit, Expr};

use super::Tier;
use super::abi::{self, Mailbox, Request, Slot, Stub};
use super::memory::{read_mailbox, write_mailbox};
use super::translator::Translator;
use crate::mir::Op;

/// Cranelift's time for a jump table grows with the square of its length.
const MAX_TABLE: usize = 256;

impl Translator<'_> {
    pub(super) fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Jump(target) => drop(self.b.ins().jump(self.blocks[target.index()], &[])),
            Exit::Branch { condition, a, b, then, otherwise } => {
                let holds = self.compare(*condition, a, b);
                let [then, otherwise] = [then, otherwise].map(|block| self.blocks[block.index()]);
                self.b.ins().brif(holds, then, &[], otherwise, &[]);
            }
            Exit::Switch(target) => self.switch(target),
            Exit::Return(value) => {
                let results = [self.int(value), self.fuel()];
                self.b.ins().return_(&results);
            }
            Exit::Undefined => self.fault(Request::Undefined, &[]),
        }
    }

    fn switch(&mut self, target: &Expr) {
        let number = self.case_number(target);
        let cases: Vec<_> =
            self.function.cases.iter().map(|(_, case)| self.blocks[case.index()]).collect();
        let index = self.b.ins().iadd_imm_s(number, -1);
        if cases.len() <= MAX_TABLE {
            return self.jump_table(index, &cases);
        }
        let parts: Vec<_> = cases.chunks(MAX_TABLE).map(|_| self.b.create_block()).collect();
        let part = self.b.ins().udiv_imm_u(index, MAX_TABLE as i64);
        self.jump_table(part, &parts);
        for (part, cases) in parts.into_iter().zip(cases.chunks(MAX_TABLE)) {
            self.b.seal_block(part);
            self.b.switch_to_block(part);
            let index = self.b.ins().urem_imm_u(index, MAX_TABLE as i64);
            self.jump_table(index, cases);
        }
    }

    /// `index` is known to be in range, so the last target can be the default.
    fn jump_table(&mut self, index: Value, targets: &[ir::Block]) {
        let targets: Vec<_> =
            targets.iter().map(|&block| self.b.func.dfg.block_call(block, &[])).collect();
        match targets.split_last() {
            Some((&last, rest)) => {
                let table = self.b.create_jump_table(JumpTableData::new(last, rest));
                self.b.ins().br_table(index, table)
            }
            None => self.b.ins().trap(TrapCode::unwrap_user(1)),
        };
    }

    /// The target's place among the cases, from 1, so that the jump table can be dense. Faults if it
    /// is none of them.
    pub(super) fn case_number(&mut self, target: &Expr) -> Value {
        let cases = &self.function.cases;
        let [first, last] =
            [cases.first(), cases.last()].map(|end| end.map_or(0, |(case, _)| case.0));
        // The entry past the last case is 0, like those between cases.
        let beyond = last - first + 1;
        if self.tables.case_numbers.is_empty() {
            self.tables.case_numbers = vec![0; beyond as usize + 1];
            for (number, (case, _)) in (1..).zip(cases) {
                self.tables.case_numbers[(case.0 - first) as usize] = number;
            }
        }
        let target = self.int(target);
        let index = self.b.ins().iadd_imm_s(target, -i64::from(first));
        let number =
            self.look_up(self.tables.case_numbers.as_ptr().expose_provenance(), index, beyond);
        self.require(number, Request::BadJump, &[target]);
        number
    }

    /// Reads the word at `index` of a host table, or at `last` if the index is greater.
    pub(super) fn look_up(&mut self, table: usize, index: Value, last: u32) -> Value {
        let last = self.constant(last);
        let index = self.b.ins().umin(index, last);
        let index = self.b.ins().uextend(I64, index);
        let offset = self.b.ins().ishl_imm_u(index, 2);
        let entry = self.b.ins().iadd_imm_u(offset, table as i64);
        self.b.ins().load(I32, MemFlagsData::trusted(), entry, 0)
    }

    /// Checks that there is room for this frame and those inlined below it; and, in a function that
    /// can recurse, that the host's stack has room too.
    pub(super) fn check_stack(&mut self) {
        let lowest = self.layout.stack_floor + self.function.frame + self.function.reach;
        let has_room =
            self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, self.sp, i64::from(lowest));
        let overflow = self.b.create_block();
        self.go_on_if(has_room, overflow);
        if self.function.statements().any(|statement| matches!(statement.op, Op::Call(_))) {
            let limit = self.mailbox(offset_of!(Mailbox, stack_limit));
            let host_sp = self.b.ins().get_stack_pointer(I64);
            let has_room = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, host_sp, limit);
            self.go_on_if(has_room, overflow);
        }
        self.fill_with_fault(overflow, Request::StackOverflow, &[]);
    }

    pub(super) fn fuel(&mut self) -> Value {
        match self.fuel {
            Some(variable) => self.b.use_var(variable),
            None => self.mailbox(offset_of!(Mailbox, fuel)),
        }
    }

    pub(super) fn set_fuel(&mut self, fuel: Value) {
        match self.fuel {
            Some(variable) => self.b.def_var(variable, fuel),
            None => {
                write_mailbox(&mut self.b, self.layout, self.base, offset_of!(Mailbox, fuel), fuel)
            }
        }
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
        self.tier == Tier::Quick && !self.is_huge && self.current != BlockId(0)
    }

    /// Gets more fuel and goes on to `next`, unless better code is ready to take over the loop.
    fn refuel(&mut self, next: ir::Block) {
        let overdrawn = self.fuel();
        let head = self.function.sites[self.site.0 as usize].at;
        let can_hand_over = self.is_quick_loop_head() && self.module.is_statement(head);
        let head = self.constant(if can_hand_over { head.0 } else { 0 });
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

    pub(super) fn count_heat(&mut self, instructions: u32) {
        let slot = self.b.ins().iconst(I64, self.links.slot(self.function.id) as i64);
        let (flags, field) = (MemFlagsData::trusted(), offset_of!(Slot, heat) as i32);
        let heat = self.b.ins().load(I64, flags, slot, field);
        let heat = self.b.ins().iadd_imm_u(heat, i64::from(instructions));
        self.b.ins().store(flags, heat, slot, field);
    }

    fn mailbox(&mut self, field: usize) -> Value {
        read_mailbox(&mut self.b, self.layout, self.base, field)
    }

    /// Faults unless `condition` is non-zero.
    pub(super) fn require(&mut self, condition: Value, fault: Request, operands: &[Value]) {
        let failed = self.b.create_block();
        self.go_on_if(condition, failed);
        self.fill_with_fault(failed, fault, operands);
    }

    fn go_on_if(&mut self, condition: Value, otherwise: ir::Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, next, &[], otherwise, &[]);
        self.b.seal_block(next);
        self.b.switch_to_block(next);
    }

    /// Fills a block, then returns to the current one, which must still be empty.
    fn fill_with_fault(&mut self, block: ir::Block, fault: Request, operands: &[Value]) {
        let current = self.b.current_block().expect("a block is being filled");
        self.start_cold(block);
        self.fault(fault, operands);
        self.b.switch_to_block(current);
    }

    fn start_cold(&mut self, block: ir::Block) {
        self.b.seal_block(block);
        self.b.set_cold_block(block);
        self.b.switch_to_block(block);
    }

    fn fault(&mut self, fault: Request, operands: &[Value]) {
        let request = self.constant(fault as u32);
        let [first, second] = [0, 1].map(|index| operands.get(index).copied().unwrap_or(request));
        self.call_stub(Stub::Fault, &[self.base, request, first, second]);
        self.b.ins().trap(TrapCode::unwrap_user(1));
    }
}
