//! Whether a mutant is in a part of a module that can run. The linker keeps the other parts too.
//!
//! This goes by the bytecode alone, so it owes nothing to the contract under test.

use std::collections::BTreeSet;
use std::iter::zip;

use qvmkit_vm::{Address, CodeAddress, Function, Instruction, Module, Opcode};

/// `padded` is the mutant with a word more before the data of its file.
pub(crate) fn is_reached(original: &Module, mutant: &Module, padded: Option<&Module>) -> bool {
    let reachable = reachable(original);
    let changed = |is_same: fn(&[Instruction], &[Instruction]) -> bool| {
        let pairs = zip(original.functions(), mutant.functions());
        let changed = pairs.filter(|(was, is)| !is_same(code(original, was), code(mutant, is)));
        changed.map(|(was, _)| reachable.contains(&was.entry)).max()
    };
    let [was, is] = [original, mutant].map(Module::image);
    // What grows moves all that comes after it, and so changes operands everywhere.
    changed(|was, is| was.iter().map(|at| at.opcode).eq(is.iter().map(|at| at.opcode)))
        .or_else(|| changed(|was, is| was == is))
        .unwrap_or_else(|| {
            let byte = zip(&was.data, &is.data).position(|(was, is)| was != is);
            match byte.zip(padded) {
                Some((byte, padded)) => is_named(mutant, padded, &reachable, byte as u32),
                None => was != is,
            }
        })
}

/// Whether some of these functions hold an address in the variable, up to this one. Unlike a number,
/// an address moves with the padding.
fn is_named(module: &Module, padded: &Module, entries: &BTreeSet<CodeAddress>, at: u32) -> bool {
    let variable = module.symbols().and_then(|symbols| symbols.variable(Address(at)));
    let part = variable.map_or(0, |(_, offset)| at - offset)..=at;
    let functions = zip(module.functions(), padded.functions());
    let functions = functions.filter(|(each, _)| entries.contains(&each.entry));
    let mut pairs = functions.flat_map(|(a, b)| zip(code(module, a), code(padded, b)));
    pairs.any(|(ours, moved)| ours != moved && part.contains(&ours.operand.cast_unsigned()))
}

fn code<'a>(module: &'a Module, function: &Function) -> &'a [Instruction] {
    &module.image().code[function.range()]
}

fn reachable(module: &Module) -> BTreeSet<CodeAddress> {
    let data = module.image().data.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(data.chain([0])));
    while let Some(entry) = pending.pop().map(CodeAddress) {
        if let Some(function) = module.function_at(entry).filter(|at| at.entry == entry)
            && found.insert(entry)
        {
            let constants = code(module, function).iter().filter(|at| at.opcode == Opcode::Const);
            pending.extend(constants.map(|at| at.operand.cast_unsigned()));
        }
    }
    found
}
