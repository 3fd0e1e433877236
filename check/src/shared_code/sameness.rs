//! Whether two functions are the same but for the addresses in them.
//!
//! Bytecode does not mark which constants are addresses, so that is told from where they point.

use std::collections::{BTreeSet, HashMap};

use qvmkit_vm::{Address, CodeAddress, Function, Opcode, OperandKind};

use super::listing::Listing;

/// What the functions that have been compared do with variables.
#[derive(Default)]
pub(super) struct Variables {
    /// Those that they read and whose initial values differ, by their address in the game.
    pub(super) differing: BTreeSet<Address>,
    /// Whether one module reads the same place where the other reads two different ones, as after a
    /// change of an index or a field.
    pub(super) are_crossed: bool,
    /// For each side, what the other side reads in place of each address.
    counterparts: [HashMap<i32, i32>; 2],
}

impl Variables {
    fn note_load(&mut self, sides: [Listing<'_>; 2], addresses: [i32; 2], load: Opcode) {
        if load == Opcode::Load4 && is_other_value(sides, addresses) {
            self.differing.insert(Address(addresses[0] as u32));
        }
        // Constant data is left out, as a compiler may or may not merge equal values.
        if (0..2).all(|i| sides[i].is_zeroed(addresses[i] as u32)) {
            for (side, counterparts) in self.counterparts.iter_mut().enumerate() {
                let theirs = addresses[1 - side];
                self.are_crossed |=
                    *counterparts.entry(addresses[side]).or_insert(theirs) != theirs;
            }
        }
    }
}

/// Compares two functions, addresses aside.
pub(super) fn is_same_code(
    sides: [Listing<'_>; 2],
    pair: [Function; 2],
    variables: &mut Variables,
) -> bool {
    let [ours, theirs] = [0, 1].map(|i| sides[i].code(pair[i]));
    let is_same_at = |index: usize| {
        let operands = [ours[index].operand, theirs[index].operand];
        let is_same_target = || {
            let [a, b] = [0, 1].map(|i| operands[i].wrapping_sub(pair[i].entry.0 as i32));
            a == b
        };
        let next: Vec<Opcode> = ours[index + 1..].iter().take(3).map(|i| i.opcode).collect();
        match (ours[index].opcode, next.as_slice()) {
            (opcode, _) if opcode.operand() == OperandKind::Target => is_same_target(),
            (Opcode::Const, [Opcode::Jump, ..]) => is_same_target(),
            (Opcode::Const, [Opcode::Add, Opcode::Load4, Opcode::Jump]) => true,
            (Opcode::Const, [Opcode::Call, ..]) => is_same_callee(sides, operands),
            (Opcode::Const, &[load @ (Opcode::Load1 | Opcode::Load2 | Opcode::Load4), ..]) => {
                variables.note_load(sides, operands, load);
                true
            }
            (Opcode::Const, _) => operands[0] == operands[1] || is_same_object(sides, operands),
            _ => operands[0] == operands[1],
        }
    };
    sides[0].shape(pair[0]) == sides[1].shape(pair[1]) && (0..ours.len()).all(is_same_at)
}

fn is_same_callee(sides: [Listing<'_>; 2], operands: [i32; 2]) -> bool {
    let [a, b] = [0, 1].map(|i| match u32::try_from(operands[i]) {
        Ok(entry) => sides[i].function_name(CodeAddress(entry)),
        Err(_) => sides[i].0.symbols()?.trap(!operands[i] as u32),
    });
    a.zip(b).is_none_or(|(a, b)| a == b)
}

/// Whether two variables start with different values, neither of which can be a pointer.
fn is_other_value(sides: [Listing<'_>; 2], operands: [i32; 2]) -> bool {
    let [Some(a), Some(b)] = [0, 1].map(|i| sides[i].initial_word(operands[i])) else {
        return false;
    };
    a != b && !is_same_object(sides, [a, b])
}

/// Whether two constants that differ are the addresses of one variable, string or function.
fn is_same_object<'a>(sides: [Listing<'a>; 2], operands: [i32; 2]) -> bool {
    let both =
        |test: fn(Listing<'a>, u32) -> bool| (0..2).all(|i| test(sides[i], operands[i] as u32));
    let [a, b] = [0, 1].map(|i| sides[i].variable(Address(operands[i] as u32)));
    if both(Listing::is_string) {
        return sides[0].string(operands[0] as u32) == sides[1].string(operands[1] as u32);
    }
    both(Listing::is_zeroed)
        || both(Listing::is_function)
        || (a.is_some() && a == b)
        || is_same_data(sides, operands)
}

/// The same for initialised data with no name, which a small number can pass for.
fn is_same_data(sides: [Listing<'_>; 2], operands: [i32; 2]) -> bool {
    /// Offsets in structs, and most times and speeds, are below this.
    const SMALL: i32 = 1024;
    let [Some(a), Some(b)] = [0, 1].map(|i| sides[i].initial_words(operands[i])) else {
        return false;
    };
    let [a, b] = [a, b].map(|bytes| &bytes[..a.len().min(b.len())]);
    let are_large = operands.iter().all(|&operand| operand >= SMALL);
    let has_names = sides.iter().all(|side| side.0.symbols().is_some());
    // Without names, data that holds pointers cannot be told from other data.
    (are_large && !has_names) || (a == b && (are_large || a.iter().any(|&byte| byte != 0)))
}
