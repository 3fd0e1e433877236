//! The names of a linked module, for its `.map` file and its debug file.

use qvmkit_vm::{Address, CodeAddress, STACK_SIZE, Symbols};

use super::assemble::{Assembled, Definition};
use crate::assembly::{Assembly, Segment, Symbol};

fn named<'a>(
    files: &[&'a Assembly],
    assembled: &'a Assembled<'_>,
) -> impl Iterator<Item = (Definition, &'a str)> {
    assembled.definitions.iter().filter_map(|&definition| {
        let symbol = definition.symbol.get(files);
        let name =
            symbol.public_name().filter(|_| !(definition.is_code_label && symbol.is_private()))?;
        Some((definition, name))
    })
}

/// The text that `q3asm -m` writes.
pub(super) fn map(files: &[&Assembly], assembled: &Assembled<'_>) -> String {
    let mut lines: Vec<_> =
        named(files, assembled).map(|(at, name)| (at.segment, at.value, name)).collect();
    lines.sort_by_key(|&(segment, value, _)| (segment, value));
    // q3asm lists the stack under whichever segment came last.
    let (segment, stack) = (assembled.segment, assembled.bss_len as i32);
    let at = lines.partition_point(|line| line.0 <= segment);
    lines.splice(
        at..at,
        [(segment, stack, "_stackStart"), (segment, stack + STACK_SIZE as i32, "_stackEnd")],
    );
    lines
        .into_iter()
        .map(|(segment, value, name)| format!("{} {value:8x} {name}\n", segment as u8))
        .collect()
}

pub(super) fn symbols(files: &[&Assembly], assembled: &Assembled<'_>) -> Symbols {
    let mut symbols = Symbols::default();
    for (definition, name) in named(files, assembled).filter(|(at, _)| !at.is_code_label) {
        let value = assembled.address(definition) as u32;
        match definition.segment {
            Segment::Code if definition.value < 0 => symbols.add_trap(!value, name),
            Segment::Code => symbols.add_function(CodeAddress(value), name),
            _ => symbols.add_variable(Address(value), name),
        }
    }
    let in_lit =
        assembled.definitions.iter().filter(|definition| definition.segment == Segment::Lit);
    let ends =
        in_lit.clone().skip(1).map(|next| next.value as u32).chain([assembled.len(Segment::Lit)]);
    for (&definition, end) in in_lit.zip(ends) {
        if definition.symbol.get(files).name.starts_with(Symbol::LITERAL) {
            let start = Address(assembled.address(definition) as u32);
            symbols.add_literals(start, end.saturating_sub(definition.value as u32));
        }
    }
    for start in &assembled.lines {
        symbols.add_line(CodeAddress(start.at), start.source);
    }
    symbols
}
