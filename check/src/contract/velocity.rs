//! Finding cgame's velocity formula, which needs no symbols.

use qvmkit_syscalls::Side;
use qvmkit_vm::{CodeAddress, Instruction, Opcode};

use super::listing::Listing;

const SOUND_TRAPS: [&str; 2] = ["trap_S_AddLoopingSound", "trap_S_AddRealLoopingSound"];
/// Where in the caller's frame those traps' third argument goes.
const VELOCITY_ARGUMENT: i32 = 16;

/// For each sound whose velocity is in a local, the function that is called last before it: the
/// one that has filled the local in. `None` stands for a trap, or a call through a pointer.
pub(super) fn formulas(cgame: Listing<'_>) -> Vec<Option<CodeAddress>> {
    let mut formulas = Vec::new();
    for &function in cgame.0.functions() {
        let mut last = None;
        for (call, callee) in cgame.0.calls(function).zip(cgame.callees(function)) {
            if call.callee.trap().is_some_and(is_sound_trap) && passes_a_local(call.setup) {
                formulas.push(last);
            }
            last = callee.map(|callee| callee.entry);
        }
    }
    formulas
}

fn is_sound_trap(number: u32) -> bool {
    Side::Cgame.trap_name(number).is_some_and(|name| SOUND_TRAPS.contains(&name))
}

fn passes_a_local(call: &[Instruction]) -> bool {
    call.array_windows().any(|[value, pass]| {
        (value.opcode, pass.opcode, pass.operand) == (Opcode::Local, Opcode::Arg, VELOCITY_ARGUMENT)
    })
}
