//! Calls of functions, traps and stubs.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    ExtFuncData, ExternalName, FuncRef, Inst, InstBuilder, MemFlagsData, Value,
};
use qvmkit_vm::backend::{Callee, Width};

use super::Symbol;
use super::abi::{self, Stub};
use super::translator::Translator;
use crate::mir::{Call, argument_slot};

impl Translator<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Value {
        let inst = match &call.callee {
            Callee::Function(id) if (self.links.is_final)(*id) => {
                let arguments = self.arguments(call);
                let callee = self.import(Symbol::Function(*id));
                self.b.ins().call(callee, &arguments)
            }
            Callee::Function(id) => {
                let target = self.constant(self.module.function(*id).entry.0);
                let slot = self.b.ins().iconst(I64, self.links.slot(*id) as i64);
                self.call_through(slot, target, call)
            }
            Callee::Trap(number) => {
                let [sp, fuel] = self.arguments(call);
                let number = self.constant(*number);
                self.call_stub(Stub::Trap, &[sp, fuel, number])
            }
            Callee::Computed(target) => {
                let target = self.int(target);
                let instructions = self.module.image().code.len() as u32;
                let offset = self.look_up(self.links.slot_offsets, target, instructions);
                let offset = self.b.ins().uextend(I64, offset);
                let slot = self.b.ins().iadd_imm_u(offset, self.links.slots as i64);
                self.call_through(slot, target, call)
            }
        };
        let &[result, fuel] = self.b.inst_results(inst) else { unreachable!("see the signature") };
        self.set_fuel(fuel);
        self.base = None;
        self.forwarding.forget_all();
        result
    }

    fn call_through(&mut self, slot: Value, target: Value, call: &Call) -> Inst {
        let [sp, fuel] = self.arguments(call);
        let code = self.b.ins().load(I64, MemFlagsData::trusted(), slot, 0);
        let signature = *self.slot_signature.get_or_insert_with(|| {
            self.b.import_signature(Stub::Dispatch.signature(self.isa.default_call_conv()))
        });
        self.b.ins().call_indirect(signature, code, &[sp, fuel, target])
    }

    /// Stores the guest's arguments, and returns those that every function takes.
    fn arguments(&mut self, call: &Call) -> [Value; 2] {
        for (index, argument) in call.args.iter().enumerate() {
            self.store(Width::Word, &argument_slot(call.frame, index), argument);
        }
        let sp = match call.frame {
            0 => self.sp,
            offset => self.b.ins().iadd_imm_s(self.sp, i64::from(offset)),
        };
        [sp, self.fuel()]
    }

    pub(super) fn call_stub(&mut self, stub: Stub, arguments: &[Value]) -> Inst {
        let stub = self.import(Symbol::Stub(stub));
        self.b.ins().call(stub, arguments)
    }

    pub(super) fn tail_call_stub(&mut self, stub: Stub, arguments: &[Value]) {
        let stub = self.import(Symbol::Stub(stub));
        self.b.ins().return_call(stub, arguments);
    }

    /// Declares `symbol` as code that lies within reach of a relative call.
    fn import(&mut self, symbol: Symbol) -> FuncRef {
        *self.imports.entry(symbol).or_insert_with(|| {
            let signature = self.b.import_signature(match symbol {
                Symbol::Stub(stub) => stub.signature(self.isa.default_call_conv()),
                Symbol::Function(_) => abi::function_signature(),
            });
            let name =
                ExternalName::user(self.b.func.declare_imported_user_function(symbol.name()));
            self.b.import_function(ExtFuncData {
                name,
                signature,
                colocated: true,
                patchable: false,
            })
        })
    }
}
