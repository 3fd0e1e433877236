//! How many bits a change takes on the wire.

use super::fields::{ENTITY, Width};
use super::words;
use crate::abi::EntityState;

const ENTITY_NUMBER_BITS: u32 = 10;
/// Whole floats of a small size are sent as integers of this width.
const SMALL_FLOAT_BITS: u32 = 13;

/// The length of each byte's code in the protocol's fixed Huffman code.
#[rustfmt::skip]
const CODE_LENGTHS: [u8; 256] = [
     2,  5,  7,  7,  8,  8,  7,  6,  5,  7,  7,  7,  7,  6,  8,  9,
     7,  9,  9,  9, 10, 10, 10, 10,  9, 10, 10, 10, 10,  8,  9,  8,
     6, 10,  9, 10, 10, 10, 10, 10,  9, 10, 10, 10, 10, 10,  9,  8,
     7,  8,  8,  9,  8,  8,  9,  9,  9,  9,  9, 10, 10,  9,  9, 10,
     8,  7,  7,  7,  8,  8,  9,  9,  9, 10, 10, 10,  9, 10, 10, 10,
     9, 10, 10, 10, 10, 10, 10, 10, 10, 10,  9,  9,  9,  9,  9,  8,
     9,  8,  9,  9,  9,  7,  8,  9,  6,  8,  9,  9,  8,  9,  8,  8,
     8,  8,  8,  8,  7,  7,  8,  8,  8,  8,  8,  8,  8,  7,  7,  7,
     6,  7,  7,  7,  8,  8,  8,  8,  8,  8,  8,  8,  9,  9,  9,  9,
     9, 10,  9, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
     9, 10, 10, 10, 10, 10, 10, 10,  9, 10, 10, 10, 10, 10, 10, 10,
     9, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
     8,  9,  8,  6,  7, 10, 10,  8,  9, 10, 10, 10, 10, 10, 10, 10,
     9, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10,
     9,  9, 10, 10, 10, 10, 10, 10,  7, 10, 10, 10, 10,  8, 10, 10,
    10, 10, 10, 10, 10, 10, 10, 11, 10, 10, 10, 10, 10, 10,  7,  6,
];

/// The bits that a snapshot spends on turning `old` into `new`, after Huffman coding.
///
/// An entity that has not changed costs nothing.
pub fn entity_delta_bits(old: &EntityState, new: &EntityState) -> u32 {
    let (before, after) = (words(old), words(new));
    let Some(last) = ENTITY.iter().rposition(|field| before[field.word] != after[field.word])
    else {
        return 0;
    };
    // The number, a bit each for "removed" and "changed", and how many fields follow.
    let header = bits(new.number.0, ENTITY_NUMBER_BITS) + 2 + bits(last as i32 + 1, 8);
    // Each field has a bit for "changed" and then one for "not zero".
    let fields = ENTITY[..=last].iter().map(|field| match after[field.word] {
        word if word == before[field.word] => 1,
        word if field.width == Width::Float && field.width.narrow(word) == 0 => 2,
        0 => 2,
        word => 2 + value_bits(word, field.width),
    });
    header + fields.sum::<u32>()
}

fn value_bits(word: i32, width: Width) -> u32 {
    match width {
        Width::Unsigned(width) | Width::Signed(width) => bits(word, width),
        Width::Float => {
            let value = f32::from_bits(word as u32);
            let bias = 1 << (SMALL_FLOAT_BITS - 1);
            if value.fract() == 0.0 && (-bias..bias).contains(&(value as i32)) {
                1 + bits(value as i32 + bias, SMALL_FLOAT_BITS)
            } else {
                1 + bits(word, 32)
            }
        }
    }
}

/// The odd low bits go as they are, and each byte above them as its code.
fn bits(value: i32, width: u32) -> u32 {
    let raw = width % 8;
    let bytes = (value >> raw).to_le_bytes().into_iter().take(width as usize / 8);
    raw + bytes.map(|byte| u32::from(CODE_LENGTHS[usize::from(byte)])).sum::<u32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_costs_its_header_and_its_fields() {
        let old = EntityState::default();
        assert_eq!(entity_delta_bits(&old, &old), 0);

        // Number 0 is 2 + 2 bits, the count 2 is 7, trTime is unchanged, and 1.0 is 4097.
        let mut new = old;
        new.pos.base.x = 1.0;
        let header = 4 + 2 + 7 + 1;
        assert_eq!(entity_delta_bits(&old, &new), header + 3 + 5 + 6);

        // 1.5 goes whole, as the bytes 00 00 c0 3f.
        new.pos.base.x = 1.5;
        assert_eq!(entity_delta_bits(&old, &new), header + 3 + 2 + 2 + 8 + 10);
    }
}
