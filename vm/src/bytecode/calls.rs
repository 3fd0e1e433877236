//! Who calls whom.

use super::{CodeAddress, FIRST_ARGUMENT, Function, Instruction, Opcode, constant_target};

/// What a `CALL` calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// The code at this instruction, which need not be the start of a function.
    Code(CodeAddress),
    /// The trap of this number.
    Trap(u32),
    /// Whatever a pointer holds at the time.
    Indirect,
}

impl Callee {
    /// What the `CALL` at `at` calls.
    pub fn of(code: &[Instruction], at: usize) -> Self {
        match constant_target(code, at) {
            Some(CodeAddress(target)) if target.cast_signed() < 0 => Self::Trap(!target),
            Some(entry) => Self::Code(entry),
            None => Self::Indirect,
        }
    }

    /// The trap's number, if it is one.
    pub fn trap(self) -> Option<u32> {
        if let Self::Trap(number) = self { Some(number) } else { None }
    }

    /// The instruction, if it is a constant one.
    pub fn code(self) -> Option<CodeAddress> {
        if let Self::Code(entry) = self { Some(entry) } else { None }
    }
}

/// A `CALL`.
#[derive(Clone, Copy, Debug)]
pub struct CallSite<'a> {
    /// Where it is.
    pub at: CodeAddress,
    /// What it calls.
    pub callee: Callee,
    /// The instructions since the call before it, which pass its arguments.
    pub setup: &'a [Instruction],
}

impl CallSite<'_> {
    /// How many words it passes.
    pub fn arity(&self) -> usize {
        let arguments = self.setup.iter().filter(|instruction| instruction.opcode == Opcode::Arg);
        let offset = arguments.map(|argument| argument.operand as usize).max();
        offset.map_or(0, |offset| offset.saturating_sub(FIRST_ARGUMENT as usize) / 4 + 1)
    }
}

/// Each call that a function makes, in the order of its code.
pub(crate) fn calls(
    code: &[Instruction],
    function: Function,
) -> impl Iterator<Item = CallSite<'_>> {
    let mut start = function.entry.index();
    function.range().filter(move |&at| code[at].opcode == Opcode::Call).map(move |at| {
        let setup = &code[std::mem::replace(&mut start, at + 1)..at];
        CallSite { at: CodeAddress(at as u32), callee: Callee::of(code, at), setup }
    })
}
