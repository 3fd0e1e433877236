//! q3asm's `.map` file.
//!
//! It carries no digest, so it is believed as long as everything in it fits the module.

use super::{Symbols, SymbolsError};
use crate::bytecode::{Address, CodeAddress, Image, Opcode};

impl Symbols {
    /// Reads the text of a q3asm-style `.map` file that describes `image`.
    pub fn from_map(text: &str, image: &Image) -> Result<Self, SymbolsError> {
        let mut symbols = Self::default();
        let (data, lit) = (image.data.len() as u32, image.lit.len() as u32);
        let segments = [(0, 0), (0, data), (data, lit), (data + lit, image.bss_len)];
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let (segment, value, name) = fields(line).ok_or(SymbolsError::Malformed(index + 1))?;
            let opcode = image.code.get(value as usize).map(|found| found.opcode);
            let (base, len) = segments[segment];
            match (segment, name) {
                (_, "_stackStart") => {}
                (_, "_stackEnd") if value == image.bss_len => {}
                (_, "_stackEnd") => return Err(SymbolsError::OtherBuild),
                (0, _) if (value as i32) < 0 => symbols.add_trap(!value, name),
                (0, _) if opcode == Some(Opcode::Enter) => {
                    symbols.add_function(CodeAddress(value), name)
                }
                (1.., _) if value <= len => symbols.add_variable(Address(base).offset(value), name),
                _ => return Err(SymbolsError::OtherBuild),
            }
        }
        if symbols.functions.is_empty() { Err(SymbolsError::CutOff) } else { Ok(symbols) }
    }
}

fn fields(line: &str) -> Option<(usize, u32, &str)> {
    let mut words = line.split_whitespace();
    let segment = words.next()?.parse().ok().filter(|&segment| segment < 4)?;
    Some((segment, u32::from_str_radix(words.next()?, 16).ok()?, words.next()?))
}
