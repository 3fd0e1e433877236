//! Cases for the opcodes that only compute: every pair of edge values, reaching the opcode in each
//! way that an optimising engine is likely to treat apart.
//!
//! Results are worked out here from the definitions, in 64 bits, where nothing overflows and a float
//! operation followed by rounding gives the correctly rounded 32-bit result.

use std::sync::Arc;

use qvmkit_vm::Opcode;

use crate::case::{Check, Expected};
use crate::{Case, Standing};

/// Around zero, the widths of shifts, the range of an 8-bit immediate, and the ends.
#[rustfmt::skip]
const INTEGERS: [i32; 17] = [
    0, 1, -1, i32::MIN, i32::MAX, 33, 2, 7, -7, 31, 32, 127, 128, -128, -129, 0x10000, 0x1234_5679,
];

/// Beyond [`INTEGERS`]: the ends of the narrow types, and integers that no float holds.
#[rustfmt::skip]
const MORE_INTEGERS: [i32; 12] = [
    0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x1234_8080, -0x8001, 0x100_0001, 0x100_0003, -0x100_0001,
    0x7fff_ffbf, 0x7fff_ffc0,
];

/// Both zeros and infinities, the ends of the normal range, and values whose sums are ties.
#[rustfmt::skip]
const FLOATS: [f32; 15] = [
    0.0, -0.0, 1.0, -2.5, 0.1, f32::INFINITY, f32::NEG_INFINITY, 3.0, -1.0, 1.0 + f32::EPSILON,
    f32::EPSILON / 2.0, 16_777_216.0, f32::MAX, f32::MIN_POSITIVE, f32::from_bits(3),
];

/// Beyond [`FLOATS`]: halves, and the last floats that fit an integer.
const MORE_FLOATS: [f32; 8] =
    [0.5, 1.5, 2.5, -0.999, -1.5, 8_388_607.5, 2_147_483_520.0, -2_147_483_648.0];

/// Each pair of constants takes a function of its own, so only the first few values are paired.
const FOLDED_VALUES: usize = 6;

/// An operand, under each of its readings.
#[derive(Clone, Copy)]
struct Word {
    signed: i64,
    unsigned: i64,
    float: f64,
}

impl Word {
    fn new(bits: u32) -> Word {
        let (signed, float) = (bits.cast_signed().into(), f32::from_bits(bits).into());
        Word { signed, unsigned: bits.into(), float }
    }
}

/// The result of an operator. `None` marks the operands that have cases of their own.
fn binary(opcode: Opcode, a: Word, b: Word) -> Option<u32> {
    use Opcode::*;
    let divides = b.signed != 0 && (a.signed, b.signed) != (i32::MIN.into(), -1);
    let power = 1 << (b.unsigned % 32);
    let float = |exact: f64| (!exact.is_nan()).then_some((exact as f32).to_bits());
    let exact: i64 = match opcode {
        Add => a.signed + b.signed,
        Sub => a.signed - b.signed,
        Muli | Mulu => a.signed * b.signed,
        Divi => divides.then(|| a.signed / b.signed)?,
        Modi => divides.then(|| a.signed % b.signed)?,
        Divu => a.unsigned.checked_div(b.unsigned)?,
        Modu => a.unsigned.checked_rem(b.unsigned)?,
        Band => a.unsigned & b.unsigned,
        Bor => a.unsigned | b.unsigned,
        Bxor => a.unsigned ^ b.unsigned,
        Lsh => a.signed * power,
        Rshi => a.signed.div_euclid(power),
        Rshu => a.unsigned / power,
        Addf => return float(a.float + b.float),
        Subf => return float(a.float - b.float),
        Mulf => return float(a.float * b.float),
        Divf => return float(a.float / b.float),
        _ => return None,
    };
    Some(exact as u32)
}

fn is_taken(opcode: Opcode, a: Word, b: Word) -> Option<bool> {
    use Opcode::*;
    let order = match opcode {
        Eq | Ne | Lti | Lei | Gti | Gei => a.signed.cmp(&b.signed),
        Ltu | Leu | Gtu | Geu => a.unsigned.cmp(&b.unsigned),
        Eqf | Nef | Ltf | Lef | Gtf | Gef => a.float.partial_cmp(&b.float)?,
        _ => return None,
    };
    Some(match opcode {
        Eq | Eqf => order.is_eq(),
        Ne | Nef => order.is_ne(),
        Lti | Ltu | Ltf => order.is_lt(),
        Lei | Leu | Lef => order.is_le(),
        Gti | Gtu | Gtf => order.is_gt(),
        _ => order.is_ge(),
    })
}

fn unary(opcode: Opcode, a: Word) -> Option<u32> {
    let low_signed = |range: i64| (a.unsigned + range / 2) % range - range / 2;
    let exact: i64 = match opcode {
        Opcode::Sex8 => low_signed(1 << 8),
        Opcode::Sex16 => low_signed(1 << 16),
        Opcode::Negi => -a.signed,
        Opcode::Bcom => -1 - a.signed,
        Opcode::Negf if a.unsigned != 0 => a.unsigned + (1 << 31),
        Opcode::Cvif => (a.signed as f64 as f32).to_bits().into(),
        Opcode::Cvfi => i32::try_from(a.float.trunc() as i64).ok()?.into(),
        _ => return None,
    };
    Some(exact as u32)
}

pub(crate) fn cases() -> Vec<Case> {
    let case = |&opcode: &Opcode| {
        let checks = if opcode.pops() == 1 { unary_checks(opcode) } else { binary_checks(opcode) };
        let name = format!("opcode/{}", opcode.name().to_lowercase());
        let about = format!("{opcode} at its edge values, from constants, locals and globals.");
        (!checks.is_empty())
            .then(|| Case { checks, ..Case::new(&name, &about, Standing::Required) })
    };
    Opcode::ALL.iter().filter_map(case).collect()
}

/// The operands to try, as bits. An opcode that takes only one can afford more.
fn edge_values(opcode: Opcode) -> Vec<u32> {
    use Opcode::*;
    let floats = |values: &[f32]| values.iter().map(|value| value.to_bits()).collect();
    let integers = |values: &[i32]| values.iter().map(|value| value.cast_unsigned()).collect();
    match opcode {
        Negf | Cvfi => floats(&[&FLOATS[..], &MORE_FLOATS].concat()),
        Addf | Subf | Mulf | Divf | Eqf | Nef | Ltf | Lef | Gtf | Gef => floats(&FLOATS),
        _ if opcode.pops() == 1 => integers(&[&INTEGERS[..], &MORE_INTEGERS].concat()),
        _ => integers(&INTEGERS),
    }
}

const A: &str = "LOCAL a; LOAD4";
const B: &str = "LOCAL b; LOAD4";

fn unary_checks(opcode: Opcode) -> Vec<Check> {
    let mut checks = Vec::new();
    for a in edge_values(opcode) {
        let Some(result) = unary(opcode, Word::new(a)) else { continue };
        let forms = [
            format!("{A}; {opcode}"),
            format!("CONST {a:#x}; {opcode}"),
            format!("{A}; BCOM; CONST -1; BXOR; {opcode}"),
            format!("CONST global1; {A}; STORE4; CONST global1; LOAD4; {opcode}"),
            format!("LOCAL a; {A}; {opcode}; STORE4; {A}"),
        ];
        checks.extend(forms.map(|code| check(code, &[a], result)));
    }
    checks
}

fn binary_checks(opcode: Opcode) -> Vec<Check> {
    let values = edge_values(opcode);
    let mut checks = Vec::new();
    for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let mut forms = vec![
            format!("{A}; {B}"),
            format!("{A}; CONST {b:#x}"),
            format!("CONST {a:#x}; {B}"),
            format!("{A}; BCOM; CONST -1; BXOR; {B}; BCOM; CONST -1; BXOR"),
            format!(
                "CONST global1; {A}; STORE4; CONST global2; {B}; STORE4; \
                 CONST global1; LOAD4; CONST global2; LOAD4"
            ),
        ];
        if [a, b].iter().all(|value| values[..FOLDED_VALUES].contains(value)) {
            forms.push(format!("CONST {a:#x}; CONST {b:#x}"));
        }
        if let Some(taken) = is_taken(opcode, Word::new(a), Word::new(b)) {
            let branch =
                |operands| format!("{operands}; {opcode} .yes; CONST 0; LEAVE; .yes: CONST 1");
            checks.extend(forms.iter().map(|form| check(branch(form), &[a, b], taken.into())));
        } else if let Some(result) = binary(opcode, Word::new(a), Word::new(b)) {
            let in_place = format!("LOCAL a; {A}; CONST {b:#x}; {opcode}; STORE4; {A}");
            let codes = forms.iter().map(|operands| format!("{operands}; {opcode}"));
            checks.extend(codes.chain([in_place]).map(|code| check(code, &[a, b], result)));
        }
    }
    checks
}

fn check(code: String, arguments: &[u32], result: u32) -> Check {
    Check {
        code: Arc::from(code),
        arguments: arguments.iter().map(|bits| format!("{bits:#x}")).collect(),
        expected: Expected::Value(format!("{result:#010x}")),
    }
}
