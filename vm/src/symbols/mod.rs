//! Names for a module's functions, traps and variables.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{Address, CodeAddress, Image, Opcode};

/// Why a symbol file is not believed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SymbolsError {
    #[error("line {0} is not a segment, a hexadecimal value and a name")]
    Malformed(usize),
    #[error("it is from another build: no function starts where it puts {0}")]
    OtherBuild(String),
}

/// The names in one module.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    functions: BTreeMap<CodeAddress, String>,
    traps: BTreeMap<u32, String>,
    variables: BTreeMap<Address, String>,
}

impl Symbols {
    /// Reads the text of a q3asm-style `.map` file that describes `image`.
    pub fn from_map(text: &str, image: &Image) -> Result<Self, SymbolsError> {
        let mut symbols = Self::default();
        let lit = image.data.len() as u32;
        let segment_bases = [0, 0, lit, lit + image.lit.len() as u32];
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let (segment, value, name) = fields(line).ok_or(SymbolsError::Malformed(index + 1))?;
            let name = name.to_owned();
            let opcode = image.code.get(value as usize).map(|found| found.opcode);
            match segment {
                _ if name == "_stackStart" || name == "_stackEnd" => None,
                0 if (value as i32) < 0 => symbols.traps.insert(!value, name),
                0 if opcode != Some(Opcode::Enter) => return Err(SymbolsError::OtherBuild(name)),
                0 => symbols.functions.insert(CodeAddress(value), name),
                _ => symbols.variables.insert(Address(segment_bases[segment]).offset(value), name),
            };
        }
        Ok(symbols)
    }

    pub(crate) fn beside(module: &Path, image: &Image) -> Option<Self> {
        let text = std::fs::read(module.with_extension("map")).ok()?;
        Self::from_map(&String::from_utf8_lossy(&text), image).ok()
    }

    /// The name of the function that starts at `entry`.
    pub fn function(&self, entry: CodeAddress) -> Option<&str> {
        self.functions.get(&entry).map(String::as_str)
    }

    /// Where the function with this name starts.
    pub fn find_function(&self, name: &str) -> Option<CodeAddress> {
        self.functions.iter().find(|(_, known)| *known == name).map(|(&entry, _)| entry)
    }

    /// The module's own name for a trap.
    pub fn trap(&self, number: u32) -> Option<&str> {
        self.traps.get(&number).map(String::as_str)
    }

    /// The nearest variable at or below `address`, and the distance from it.
    pub fn variable(&self, address: Address) -> Option<(&str, u32)> {
        let (start, name) = self.variables.range(..=address).next_back()?;
        Some((name, address.0 - start.0))
    }
}

fn fields(line: &str) -> Option<(usize, u32, &str)> {
    let mut words = line.split_whitespace();
    let segment = words.next()?.parse().ok().filter(|&segment| segment < 4)?;
    Some((segment, u32::from_str_radix(words.next()?, 16).ok()?, words.next()?))
}
