//! Finds the calls whose two ends use the argument slots as shared memory.
//!
//! A callee's parameters are its caller's outgoing slots. In well-defined C each call writes them
//! afresh and the caller never reads them, so they can be temps at both ends. But a function may
//! pass fewer arguments than its callee loads, or load an outgoing slot itself. Such a caller keeps
//! its frame in memory, and all that it calls directly keep their parameters there.
//!
//! This must know every caller, so it scans the bytecode, which is far cheaper than analysing it. A
//! false alarm only costs speed. What goes through a pointer, to a function or to a slot, is not seen.

use qvmkit_vm::backend::{FIRST_ARGUMENT, FunctionId};
use qvmkit_vm::{Function, Instruction, Module, Opcode};

pub(super) struct Sharing {
    callers: Vec<bool>,
    callees: Vec<bool>,
}

/// A set of argument slots, one bit for each.
type Slots = u64;

impl Sharing {
    pub(super) fn of(module: &Module) -> Self {
        let loads: Vec<_> = module.functions().iter().map(|f| Loads::of(module, f)).collect();
        let mut sharing =
            Self { callers: vec![false; loads.len()], callees: vec![false; loads.len()] };
        for (index, function) in module.functions().iter().enumerate() {
            let Calls { direct, outgoing } = Calls::of(module, function);
            let is_short =
                |&(id, passed): &(FunctionId, Slots)| loads[id.index()].params & !passed != 0;
            if loads[index].own & outgoing != 0 || direct.iter().any(is_short) {
                sharing.callers[index] = true;
                direct.iter().for_each(|(id, _)| sharing.callees[id.index()] = true);
            }
        }
        sharing
    }

    pub(super) fn is_caller(&self, id: FunctionId) -> bool {
        self.callers[id.index()]
    }

    pub(super) fn is_callee(&self, id: FunctionId) -> bool {
        self.callees[id.index()]
    }
}

/// The slots that a function loads by their offset.
#[derive(Default)]
struct Loads {
    own: Slots,
    params: Slots,
}

impl Loads {
    fn of(module: &Module, function: &Function) -> Self {
        let mut loads = Self::default();
        for [address, load] in module.image().code[function.range()].array_windows() {
            if let (Opcode::Local, Opcode::Load1 | Opcode::Load2 | Opcode::Load4) =
                (address.opcode, load.opcode)
            {
                loads.own |= slot_at(address.operand);
                loads.params |= slot_at(address.operand.wrapping_sub_unsigned(function.frame));
            }
        }
        loads
    }
}

#[derive(Default)]
struct Calls {
    /// Each callee, with the slots that have been written since the call before.
    direct: Vec<(FunctionId, Slots)>,
    /// All that any `ARG` writes.
    outgoing: Slots,
}

impl Calls {
    fn of(module: &Module, function: &Function) -> Self {
        let passed = |code: &[Instruction]| {
            let arguments = code.iter().filter(|instruction| instruction.opcode == Opcode::Arg);
            arguments.fold(0, |slots, argument| slots | slot_at(argument.operand))
        };
        let direct = module.calls(*function).filter_map(|call| {
            Some((module.function_id(call.callee.code()?)?, passed(call.setup)))
        });
        Self { outgoing: passed(&module.image().code[function.range()]), direct: direct.collect() }
    }
}

/// The slot at an offset into a frame, if there is one.
fn slot_at(offset: i32) -> Slots {
    let index = offset.cast_unsigned().wrapping_sub(FIRST_ARGUMENT) / 4;
    Slots::checked_shl(1, index).unwrap_or(0)
}
