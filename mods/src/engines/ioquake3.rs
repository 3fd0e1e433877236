//! What ioquake3 refuses. It verifies nothing, so this is what its JIT trips over.

use qvmkit_vm::Opcode::{self, *};
use qvmkit_vm::{Image, Module, OperandKind, Version};

use super::{Header, overflows_hunk, segments_len};

const HUNK_MEGS: u64 = 128;

pub(super) fn refusal(module: &Module, header: &Header) -> Option<String> {
    let image = module.image();
    let is_wild = |target: u32| target as usize >= image.code.len();
    if let Some(reason) = overflows_hunk(segments_len(module).next_power_of_two(), HUNK_MEGS) {
        return Some(reason);
    }
    if let Some(wild) = image.jump_targets.iter().find(|&&target| is_wild(target)) {
        return Some(format!("its JIT refuses the jump target {wild}, which lies past the code"));
    }
    for (at, [before, this]) in (1..).zip(image.code.array_windows()) {
        let target = match (before.opcode, this.opcode) {
            (_, Ignore) => return Some(format!("its JIT refuses the IGNORE at instruction {at}")),
            (Const, Jump) => before.operand,
            (Const, Call) if image.version == Version::V2 => before.operand.max(0),
            (_, branch) if branch.operand() == OperandKind::Target => this.operand,
            _ => continue,
        };
        if is_wild(target as u32) {
            return Some(format!("its JIT refuses instruction {at}, which leads past the code"));
        }
    }
    // Real modules use a third of it. A tiny one has too little room for the JIT's own routines.
    let room = 8 * header.code_len + 48;
    (machine_code_len(image) > room)
        .then(|| format!("its JIT has room for {room} bytes of machine code, and would need more"))
}

/// An estimate of what the JIT has made before it comes to the last instruction.
fn machine_code_len(image: &Image) -> u64 {
    /// The JIT's own routines, and the first `ENTER`.
    const START: u64 = 145;
    let pairs = image.code[..image.code.len() - 1].array_windows();
    pairs.fold(START, |len, [before, this]| {
        let [alone, after_constant, after_value] = costs(this.opcode);
        len.saturating_add_signed(match before.opcode {
            Const if image.version == Version::V2 => after_constant,
            Const | Local | Load1 | Load2 | Load4 => after_value,
            _ => alone,
        })
    })
}

/// The bytes that an instruction adds, as measured: alone; after a `CONST`, with which it may fuse;
/// and after a value that is still in a register.
fn costs(opcode: Opcode) -> [i64; 3] {
    match opcode {
        Undef | Ignore | Break => [0; 3],
        Push | Negi | Bcom => [3; 3],
        Enter | Cvif => [6; 3],
        Leave | Sex8 | Sex16 | Negf => [7; 3],
        Const => [10; 3],
        Local => [12; 3],
        Pop => [3, -3, -3],
        Call => [5, -5, 5],
        Jump => [29, -5, 29],
        Eq | Ne | Lti | Lei | Gti | Gei | Ltu | Leu | Gtu | Geu => [16, 7, 10],
        Eqf | Nef | Ltf | Lef | Gtf | Gef => [22; 3],
        Load1 | Load2 | Load4 => [10, 4, 10],
        Store1 | Store2 | Store4 => [20, 9, 11],
        Arg => [24, 13, 12],
        BlockCopy => [18, 15, 15],
        Add | Sub | Band | Bor | Bxor | Lsh | Rshi | Rshu => [10, -7, -2],
        Muli => [14, -7, 8],
        Mulu | Divi | Divu | Modi | Modu | Addf => [15, 9, 9],
        Subf | Divf | Mulf => [13; 3],
        Cvfi => [16; 3],
    }
}
