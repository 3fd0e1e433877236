//! Who calls whom.

use qvmkit_vm::{CodeAddress, Function, Module, Opcode};

/// What a call with a constant target calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Function(CodeAddress),
    Trap(u32),
}

impl Callee {
    fn at(address: i32) -> Self {
        match u32::try_from(address) {
            Ok(entry) => Self::Function(CodeAddress(entry)),
            Err(_) => Self::Trap(!address as u32),
        }
    }
}

/// Each call that a function makes, apart from those through pointers.
pub(crate) fn direct_calls(module: &Module, function: &Function) -> impl Iterator<Item = Callee> {
    let pairs = module.image().code[function.range()].array_windows();
    pairs
        .filter(|[target, call]| (target.opcode, call.opcode) == (Opcode::Const, Opcode::Call))
        .map(|[target, _]| Callee::at(target.operand))
}
