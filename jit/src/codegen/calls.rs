//! Calls of functions, traps and stubs.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, FuncRef, Inst, InstBuilder, MemFlagsData, Value};
use qvmkit_vm::backend::{Callee, Expr, FunctionId, Width};

use super::abi::{self, Stub};
use super::translator::Translator;
use super::{Symbol, import};
use crate::mir::{Call, Passing, Signature, argument_slot};

impl Translator<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Value {
        let inst = match &call.callee {
            Callee::Function(id) => self.call_function(*id, call),
            Callee::Trap(number) => {
                let mut arguments = self.arguments(call, &Signature::default());
                arguments.push(self.constant(!number));
                self.call_stub(Stub::Dispatch, &arguments)
            }
            Callee::Computed(target) => self.call_computed(target, call),
        };
        let &[result, fuel] = self.b.inst_results(inst) else { unreachable!("see the signature") };
        self.b.def_var(self.fuel, fuel);
        self.remembered.forget_all();
        result
    }

    fn call_function(&mut self, id: FunctionId, call: &Call) -> Inst {
        let signature = self.optimiser.signature(id);
        let arguments = self.arguments(call, signature);
        let signature = abi::direct_signature(signature);
        if self.linker.address(id).is_some() {
            let callee = self.import(Symbol::Function(id), signature);
            return self.b.ins().call(callee, &arguments);
        }
        self.tables.links.push((self.site, id));
        let slot = self.b.ins().iconst(I64, self.linker.slot(id) as i64);
        let code = self.b.ins().load(I64, MemFlagsData::trusted(), slot, 0);
        let signature = self.b.import_signature(signature);
        self.b.ins().call_indirect(signature, code, &arguments)
    }

    /// Anything but a compiled function's address leads to [`Stub::Dispatch`].
    fn call_computed(&mut self, target: &Expr, call: &Call) -> Inst {
        let target = self.int(target);
        let mut arguments = self.arguments(call, &Signature::default());
        arguments.push(target);
        let instructions = self.optimiser.module.image().code.len() as u32;
        let distance = self.look_up(self.linker.computed_entries(), target, instructions);
        let distance = self.b.ins().sextend(I64, distance);
        let code = self.b.ins().iadd_imm_u(distance, self.linker.stub(Stub::Dispatch) as i64);
        let signature = self.b.import_signature(abi::guest_signature([I32]));
        self.b.ins().call_indirect(signature, code, &arguments)
    }

    /// Stores the arguments that go through memory, and returns those that go in registers.
    fn arguments(&mut self, call: &Call, signature: &Signature) -> Vec<Value> {
        for (index, argument) in call.args.iter().enumerate() {
            if signature.passing(index) == Passing::Memory {
                self.store(Width::Word, &argument_slot(call.frame, index), argument);
            }
        }
        let sp = match call.frame {
            0 => self.sp,
            offset => self.b.ins().iadd_imm_s(self.sp, i64::from(offset)),
        };
        let mut arguments = vec![self.base, sp, self.b.use_var(self.fuel)];
        arguments.extend(
            signature.registers().map(|(index, float)| self.typed(&call.argument(index), float)),
        );
        arguments
    }

    pub(super) fn call_stub(&mut self, stub: Stub, arguments: &[Value]) -> Inst {
        let stub = self.import(Symbol::Stub(stub), stub.signature(self.isa.default_call_conv()));
        self.b.ins().call(stub, arguments)
    }

    fn import(&mut self, symbol: Symbol, signature: ir::Signature) -> FuncRef {
        *self.imports.entry(symbol).or_insert_with(|| import(&mut self.b, symbol, signature))
    }
}
