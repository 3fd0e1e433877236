//! What a function does with each of its constants. Bytecode does not mark which are addresses.

use qvmkit_vm::{Instruction, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It is multiplied, masked or the like, so it is no address.
    Number,
    Callee,
    JumpTarget,
    /// The base of a `switch`'s table.
    Cases,
    Loaded,
    Stored,
    /// It is added to a multiple of this, as the address of an array is.
    Indexed(u32),
    /// It is passed, kept, added or compared, as a number and an address both may be.
    Either,
}

#[derive(Clone, Copy)]
enum Operand {
    /// The index of its instruction.
    Constant(usize),
    MultipleOf(u32),
    Other,
}

/// A role for each instruction, of which only those of `CONST`s mean anything.
pub(super) fn roles(code: &[Instruction]) -> Vec<Role> {
    use Opcode::*;
    let (mut roles, mut stack) = (vec![Role::Either; code.len()], Vec::new());
    for (index, &Instruction { opcode, .. }) in code.iter().enumerate() {
        let mut pop = |is_there| if is_there { stack.pop() } else { None };
        let (b, a) = (pop(opcode.pops() > 0), pop(opcode.pops() > 1));
        let mut result = if opcode == Const { Operand::Constant(index) } else { Operand::Other };
        for (operand, other, is_first) in [(a, b, true), (b, a, false)] {
            let Some(Operand::Constant(at)) = operand else { continue };
            let value = code[at].operand.cast_unsigned();
            roles[at] = match (opcode, other) {
                (Call, _) => Role::Callee,
                (Jump, _) => Role::JumpTarget,
                (Load1 | Load2 | Load4, _) => Role::Loaded,
                (Store1 | Store2 | Store4, _) if is_first => Role::Stored,
                (Add, _) if is_switch(&code[index..]) => Role::Cases,
                (Add, Some(Operand::MultipleOf(stride))) => Role::Indexed(stride),
                (Add, _) if code.get(index + 1).is_some_and(|next| next.opcode == Load1) => {
                    Role::Indexed(1)
                }
                (Add | Sub | Arg | Store4 | BlockCopy | Leave, _) => Role::Either,
                (Eq | Ne | Ltu | Leu | Gtu | Geu, _) => Role::Either,
                _ => Role::Number,
            };
            match opcode {
                Muli | Mulu => result = Operand::MultipleOf(value),
                Lsh if !is_first => result = Operand::MultipleOf(1_u32.wrapping_shl(value)),
                _ => {}
            }
        }
        stack.extend((opcode.pushes() > 0).then_some(result));
    }
    roles
}

fn is_switch(code: &[Instruction]) -> bool {
    code.iter().map(|at| at.opcode).take(3).eq([Opcode::Add, Opcode::Load4, Opcode::Jump])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constant_is_known_by_what_takes_it() {
        use Opcode::*;
        // counter = table[index] * 5
        let code = [
            (Const, 900),
            (Const, 904),
            (Load4, 0),
            (Const, 2),
            (Lsh, 0),
            (Const, 2000),
            (Add, 0),
            (Load4, 0),
            (Const, 5),
            (Muli, 0),
            (Store4, 0),
        ];
        let roles = roles(&code.map(|(opcode, operand)| Instruction::new(opcode, operand)));
        assert_eq!(
            [0, 1, 3, 5, 8].map(|at| roles[at]),
            [Role::Stored, Role::Loaded, Role::Number, Role::Indexed(4), Role::Number]
        );
    }
}
