//! The code of each [`Stub`].

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Inst, InstBuilder, Type, Value};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::FunctionBuilder;
use qvmkit_vm::backend::{Layout, SHORT_COPY};

use super::abi::{self, Callbacks, Mailbox, Request, Stub};
use super::memory;

pub(super) fn build(
    mut b: FunctionBuilder<'_>,
    stub: Stub,
    isa: &dyn TargetIsa,
    layout: Layout,
    callbacks: &Callbacks,
) {
    let host = isa.default_call_conv();
    b.func.signature = stub.signature(host);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    let params = b.block_params(entry).to_vec();
    let mut builder = StubBuilder { b, host, layout, callbacks };
    match (stub, &params[..]) {
        (Stub::Enter, &[base, sp, code]) => builder.enter(base, sp, code),
        (Stub::Dispatch, &[sp, fuel, target]) => builder.dispatch(sp, fuel, target),
        (Stub::Trap, &[sp, fuel, number]) => builder.trap(sp, fuel, number),
        (Stub::Interpret, &[sp, fuel, function]) => builder.interpret(sp, fuel, function),
        (Stub::Refuel, []) => builder.refuel(),
        (Stub::Copy, &[to, from, len]) => builder.bulk(Request::Copy, [to, from, len]),
        (Stub::Fill, &[to, byte, len]) => builder.bulk(Request::Fill, [to, byte, len]),
        (Stub::Fault, &[request, first, second]) => builder.fault(request, [first, second]),
        _ => unreachable!("{stub:?} has the parameters of its signature"),
    }
    builder.b.seal_all_blocks();
    builder.b.finalize(isa.frontend_config());
}

struct StubBuilder<'a> {
    b: FunctionBuilder<'a>,
    host: CallConv,
    layout: Layout,
    callbacks: &'a Callbacks,
}

impl StubBuilder<'_> {
    fn enter(&mut self, base: Value, sp: Value, code: Value) {
        // Cranelift does not save the pinned register, and the host expects to get it back.
        let hosts = self.b.ins().get_pinned_reg(I64);
        self.b.ins().set_pinned_reg(base);
        let fuel = self.read(offset_of!(Mailbox, fuel));
        let signature = self.b.import_signature(abi::function_signature());
        let call = self.b.ins().call_indirect(signature, code, &[sp, fuel]);
        let &[result, fuel] = self.b.inst_results(call) else { unreachable!("see the signature") };
        self.write(offset_of!(Mailbox, fuel), fuel);
        self.b.ins().set_pinned_reg(hosts);
        self.b.ins().return_(&[result]);
    }

    fn dispatch(&mut self, sp: Value, fuel: Value, target: Value) {
        self.write(offset_of!(Mailbox, fuel), fuel);
        let narrow_sp = self.b.ins().ireduce(I32, sp);
        let reply = self.ask(Request::Dispatch, &[narrow_sp, target]);
        let fuel = self.read(offset_of!(Mailbox, fuel));

        let (returned, function) = (self.b.create_block(), self.b.create_block());
        let has_returned = self.b.ins().band_imm_s(reply, abi::RETURNED as i64);
        self.b.ins().brif(has_returned, returned, &[], function, &[]);
        self.b.switch_to_block(returned);
        let result = self.b.ins().ireduce(I32, reply);
        self.b.ins().return_(&[result, fuel]);
        self.b.switch_to_block(function);
        let signature = self.b.import_signature(abi::function_signature());
        self.b.ins().return_call_indirect(signature, reply, &[sp, fuel]);
    }

    fn trap(&mut self, sp: Value, fuel: Value, number: Value) {
        self.return_reply(sp, fuel, |this, sp| {
            this.call_driver(this.callbacks.trap, &[sp, number])
        });
    }

    fn interpret(&mut self, sp: Value, fuel: Value, function: Value) {
        self.return_reply(sp, fuel, |this, sp| this.ask(Request::Interpret, &[sp, function]));
    }

    /// Lends the fuel to the runtime, and returns what that replies as a function's result.
    fn return_reply(
        &mut self,
        sp: Value,
        fuel: Value,
        ask: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        self.write(offset_of!(Mailbox, fuel), fuel);
        let sp = self.b.ins().ireduce(I32, sp);
        let reply = ask(self, sp);
        let results = [self.b.ins().ireduce(I32, reply), self.read(offset_of!(Mailbox, fuel))];
        self.b.ins().return_(&results);
    }

    fn refuel(&mut self) {
        self.ask(Request::Refuel, &[]);
        self.b.ins().return_(&[]);
    }

    /// Does a short copy or fill that is in bounds, and leaves any other to the runtime.
    fn bulk(&mut self, request: Request, operands @ [to, source, len]: [Value; 3]) {
        let b = &mut self.b;
        let (fast, slow) = (b.create_block(), b.create_block());
        let (to, mut fits) = memory::checked_range(b, self.layout, to, len);
        let (helper, source) = if request == Request::Copy {
            let (from, from_fits) = memory::checked_range(b, self.layout, source, len);
            fits = b.ins().band(fits, from_fits);
            (self.callbacks.copy, from)
        } else {
            (self.callbacks.fill, b.ins().uextend(I64, source))
        };
        let short = b.ins().icmp_imm_u(IntCC::UnsignedLessThanOrEqual, len, i64::from(SHORT_COPY));
        let is_fast = b.ins().band(fits, short);
        b.ins().brif(is_fast, fast, &[], slow, &[]);

        b.switch_to_block(fast);
        let len = b.ins().uextend(I64, len);
        self.call_host(helper, &[to, source, len], &[]);
        self.b.ins().return_(&[]);

        self.b.switch_to_block(slow);
        self.b.set_cold_block(slow);
        self.ask(request, &operands);
        self.b.ins().return_(&[]);
    }

    fn fault(&mut self, request: Value, [first, second]: [Value; 2]) {
        self.call_driver(self.callbacks.request, &[request, first, second, second]);
        self.b.ins().trap(abi::UNREACHABLE);
    }

    fn ask(&mut self, request: Request, operands: &[Value]) -> Value {
        let mut arguments = [self.b.ins().iconst(I32, request as i64); 4];
        arguments[1..][..operands.len()].copy_from_slice(operands);
        self.call_driver(self.callbacks.request, &arguments)
    }

    fn call_driver(&mut self, function: *const (), arguments: &[Value]) -> Value {
        let frame_pointer = self.b.ins().get_frame_pointer(I64);
        self.write(offset_of!(Mailbox, frame_pointer), frame_pointer);
        let driver = self.read(offset_of!(Mailbox, owner.driver));
        let call = self.call_host(function, &[&[driver], arguments].concat(), &[I64]);
        self.b.inst_results(call)[0]
    }

    fn call_host(&mut self, function: *const (), arguments: &[Value], returns: &[Type]) -> Inst {
        let params: Vec<_> =
            arguments.iter().map(|&value| self.b.func.dfg.value_type(value)).collect();
        let signature = self.b.import_signature(abi::signature(self.host, &params, returns));
        let function = self.b.ins().iconst(I64, function.expose_provenance() as i64);
        self.b.ins().call_indirect(signature, function, arguments)
    }

    fn read(&mut self, field: usize) -> Value {
        memory::read_mailbox(&mut self.b, self.layout, field)
    }

    fn write(&mut self, field: usize, value: Value) {
        memory::write_mailbox(&mut self.b, self.layout, field, value);
    }
}
