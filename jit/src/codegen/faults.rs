//! The checks that can stop a function. Each failure is a cold block that calls [`Stub::Fault`].

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Value};

use super::abi::{Mailbox, Request, Stub, UNREACHABLE};
use super::translator::Translator;
use crate::mir::Op;

impl Translator<'_> {
    /// Checks that there is room for this frame and those inlined below it; and, in a function that
    /// can recurse, that the host's stack has room too.
    ///
    /// A call that lacks either is left to the interpreter. That needs no host stack to recurse, and
    /// overflows the guest's only if it does get that deep.
    pub(super) fn check_stack(&mut self) {
        let lowest = self.layout.stack_floor + self.function.frame + self.function.reach;
        let has_room =
            self.b.ins().icmp_imm_u(IntCC::UnsignedGreaterThanOrEqual, self.sp, i64::from(lowest));
        if self.function.is_resumed {
            // It cannot start afresh, so the interpreter hands over only with room to spare.
            return self.require(has_room, Request::StackOverflow, &[]);
        }
        let cramped = self.b.create_block();
        self.go_on_if(has_room, cramped);
        if self.function.statements().any(|statement| matches!(statement.op, Op::Call(_))) {
            let limit = self.mailbox(offset_of!(Mailbox, owner.stack_limit));
            let host_sp = self.b.ins().get_stack_pointer(I64);
            let has_room = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, host_sp, limit);
            self.go_on_if(has_room, cramped);
        }
        self.fill_cold(cramped, |this| {
            let arguments = [this.sp, this.fuel(), this.constant(this.function.id.0)];
            this.tail_call_stub(Stub::Interpret, &arguments);
        });
    }

    /// Faults unless `condition` is non-zero.
    pub(super) fn require(&mut self, condition: Value, fault: Request, operands: &[Value]) {
        let failed = self.b.create_block();
        self.go_on_if(condition, failed);
        self.fill_cold(failed, |this| this.fault(fault, operands));
    }

    fn go_on_if(&mut self, condition: Value, otherwise: ir::Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, next, &[], otherwise, &[]);
        self.b.seal_block(next);
        self.b.switch_to_block(next);
    }

    /// Fills a block, then returns to the current one, which must still be empty.
    fn fill_cold(&mut self, block: ir::Block, fill: impl FnOnce(&mut Self)) {
        let current = self.b.current_block().expect("a block is being filled");
        self.start_cold(block);
        fill(self);
        self.b.switch_to_block(current);
    }

    pub(super) fn start_cold(&mut self, block: ir::Block) {
        self.b.seal_block(block);
        self.b.set_cold_block(block);
        self.b.switch_to_block(block);
    }

    pub(super) fn fault(&mut self, fault: Request, operands: &[Value]) {
        let request = self.constant(fault as u32);
        let [first, second] = [0, 1].map(|index| operands.get(index).copied().unwrap_or(request));
        self.call_stub(Stub::Fault, &[request, first, second]);
        self.b.ins().trap(UNREACHABLE);
    }
}
