//! lcc's names for the instructions: an operation, a type and usually a size.

use std::sync::LazyLock;

use foldhash::HashMap;
use qvmkit_vm::Opcode::{self, *};
use qvmkit_vm::OperandKind;

/// The first name of each opcode is the one that we write.
const NAMES: &[(Opcode, &str)] = &[
    (Const, "CNSTI4 CNSTI2 CNSTI1 CNSTU4 CNSTU2 CNSTU1 CNSTP4 CNSTF4 ADDRGP4"),
    (Local, "ADDRLP4"),
    (Load1, "INDIRU1 INDIRI1"),
    (Load2, "INDIRU2 INDIRI2"),
    (Load4, "INDIRI4 INDIRU4 INDIRP4 INDIRF4"),
    (Store1, "ASGNI1 ASGNU1"),
    (Store2, "ASGNI2 ASGNU2"),
    (Store4, "ASGNI4 ASGNU4 ASGNP4 ASGNF4"),
    (BlockCopy, "ASGNB"),
    (Arg, "ARGI4 ARGU4 ARGP4 ARGF4 ARGB"),
    (Call, "CALLI4 CALLU4 CALLP4 CALLF4 CALLV CALLB"),
    (Leave, "RETI4 RETU4 RETP4 RETF4 RETV"),
    (Pop, "pop"),
    (Jump, "JUMPV"),
    (Eq, "EQI4 EQU4"),
    (Ne, "NEI4 NEU4"),
    (Lti, "LTI4"),
    (Lei, "LEI4"),
    (Gti, "GTI4"),
    (Gei, "GEI4"),
    (Ltu, "LTU4"),
    (Leu, "LEU4"),
    (Gtu, "GTU4"),
    (Geu, "GEU4"),
    (Eqf, "EQF4"),
    (Nef, "NEF4"),
    (Ltf, "LTF4"),
    (Lef, "LEF4"),
    (Gtf, "GTF4"),
    (Gef, "GEF4"),
    (Negi, "NEGI4"),
    (Add, "ADDI4 ADDU4 ADDP4 ADDP"),
    (Sub, "SUBI4 SUBU4 SUBP4"),
    (Divi, "DIVI4"),
    (Divu, "DIVU4"),
    (Modi, "MODI4"),
    (Modu, "MODU4"),
    (Muli, "MULI4"),
    (Mulu, "MULU4"),
    (Band, "BANDI4 BANDU4"),
    (Bor, "BORI4 BORU4"),
    (Bxor, "BXORI4 BXORU4"),
    (Bcom, "BCOMI4 BCOMU4"),
    (Lsh, "LSHI4 LSHU4"),
    (Rshi, "RSHI4"),
    (Rshu, "RSHU4"),
    (Negf, "NEGF4"),
    (Addf, "ADDF4"),
    (Subf, "SUBF4"),
    (Divf, "DIVF4"),
    (Mulf, "MULF4"),
    (Cvif, "CVIF4"),
    (Cvfi, "CVFI4"),
    (Break, "BREAK"),
];

/// Takes the size of its operand, and stands for `SEX8` or `SEX16`.
pub(super) const SIGN_EXTEND: &str = "CVII4";
pub(super) const PARAMETER: &str = "ADDRFP4";
/// A conversion to `unsigned short`, which q3asm refuses.
pub(super) const KEEP_LOW_HALF: &str = "CVUU2";
/// These make no code.
pub(super) const WITHOUT_EFFECT: [&str; 11] = [
    "INDIRB", "CVII1", "CVII2", "CVIU4", "CVPU4", "CVUI4", "CVUP4", "CVUU1", "CVUU4", "export",
    "import",
];

pub(super) fn all() -> impl Iterator<Item = (&'static str, Opcode)> {
    NAMES.iter().flat_map(|&(opcode, names)| names.split(' ').map(move |name| (name, opcode)))
}

pub(super) fn opcode(mnemonic: &str) -> Option<Opcode> {
    static OPCODES: LazyLock<HashMap<&str, Opcode>> = LazyLock::new(|| all().collect());
    OPCODES.get(mnemonic).copied()
}

pub(super) fn name(opcode: Opcode) -> &'static str {
    let names =
        NAMES.iter().find(|(other, _)| *other == opcode).map_or(SIGN_EXTEND, |(_, names)| names);
    names.split_once(' ').map_or(names, |(first, _)| first)
}

/// Whether its mnemonic is followed by an expression.
pub(super) fn takes_operand(opcode: Opcode) -> bool {
    matches!(opcode, Const | Local | BlockCopy) || opcode.operand() == OperandKind::Target
}
