//! Names for a module's functions, traps and variables, and the source lines of its code.

pub mod contract;
mod debug;
mod map;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use qvmkit_text::clean_text;

use self::contract::Contract;
use crate::bytecode::{Address, CodeAddress, Image};

/// Why a symbol file is not believed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SymbolsError {
    #[error("its line {0} is malformed")]
    Malformed(usize),
    #[error("it is empty or cut off")]
    CutOff,
    #[error("it is from another build of the module")]
    OtherBuild,
    #[error(
        "it is in version {0} of the format, which this release does not read; update qvmkit, or \
         build the module again"
    )]
    UnknownVersion(u32),
}

/// A symbol file that lies beside a module and is not believed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its .{extension} file is ignored: {cause}")]
pub struct IgnoredSymbols {
    extension: &'static str,
    cause: SymbolsError,
}

/// A line of a source file. It displays as `file:line`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SourceLine {
    /// The path as the compiler was given it, with forward slashes.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.replace(char::is_control, "?"), self.line)
    }
}

/// What messages call the function that starts at `entry`.
pub(crate) fn function_label(name: Option<&str>, entry: CodeAddress) -> String {
    name.map_or_else(|| format!("function {entry}"), |name| name.escape_debug().to_string())
}

/// The names and source lines of one module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    functions: BTreeMap<CodeAddress, String>,
    traps: BTreeMap<u32, String>,
    variables: BTreeMap<Address, String>,
    /// Runs of string literals, and their lengths.
    literals: BTreeMap<Address, u32>,
    /// Each entry holds until the next.
    lines: BTreeMap<CodeAddress, Option<SourceLine>>,
    contract: Contract,
}

impl Symbols {
    /// The best symbols that `read` offers for `image`, given the extension of each kind of file.
    pub(crate) fn find(
        image: &Image,
        mut read: impl FnMut(&str) -> Option<Vec<u8>>,
    ) -> (Option<Self>, Vec<IgnoredSymbols>) {
        type Parse = fn(&str, &Image) -> Result<Symbols, SymbolsError>;
        let kinds: [(_, Parse); 2] = [("debug", Self::from_debug_file), ("map", Self::from_map)];
        let mut ignored = Vec::new();
        for (extension, parse) in kinds {
            let Some(bytes) = read(extension) else { continue };
            match parse(&String::from_utf8_lossy(&clean_text(&bytes)), image) {
                Ok(symbols) => return (Some(symbols), ignored),
                Err(cause) => ignored.push(IgnoredSymbols { extension, cause }),
            }
        }
        (None, ignored)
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

    /// Whether `address` is within a string literal. Only the debug file of a module that was
    /// compiled by `qvmkit-compiler` can tell.
    pub fn is_literal(&self, address: Address) -> Option<bool> {
        let run = self.literals.range(..=address).next_back();
        (!self.literals.is_empty())
            .then(|| run.is_some_and(|(start, &len)| address.0 - start.0 < len))
    }

    /// The line that an instruction was compiled from.
    pub fn line(&self, at: CodeAddress) -> Option<&SourceLine> {
        self.lines.range(..=at).next_back()?.1.as_ref()
    }

    /// What the module uses of its sources, if `qvmkit-compiler` has compiled all of them.
    pub fn contract(&self) -> Option<&Contract> {
        Some(&self.contract).filter(|contract| !contract.sources.is_empty())
    }
}

/// For the linker.
impl Symbols {
    /// Names a function, unless it has a name.
    pub fn add_function(&mut self, entry: CodeAddress, name: &str) {
        self.functions.entry(entry).or_insert_with(|| name.into());
    }

    /// Names a trap, unless it has a name.
    pub fn add_trap(&mut self, number: u32, name: &str) {
        self.traps.entry(number).or_insert_with(|| name.into());
    }

    /// Names the variable that starts at `address`.
    pub fn add_variable(&mut self, address: Address, name: &str) {
        self.variables.insert(address, name.into());
    }

    /// Says what the module uses of its sources.
    pub fn set_contract(&mut self, contract: Contract) {
        self.contract = contract;
    }

    /// Says that these bytes hold string literals.
    pub fn add_literals(&mut self, start: Address, len: u32) {
        match self.literals.last_entry() {
            Some(mut run) if run.key().offset(*run.get()) == start => {
                *run.get_mut() = run.get().saturating_add(len)
            }
            _ => _ = self.literals.insert(start, len),
        }
    }

    /// Says where the code from `start` on comes from, if that is known.
    pub fn add_line(&mut self, start: CodeAddress, source: Option<(&str, u32)>) {
        let source = source.map(|(path, line)| {
            let same = self.line(start).map(|before| &before.file).filter(|file| ***file == *path);
            SourceLine { file: same.map_or_else(|| path.into(), Arc::clone), line }
        });
        self.lines.insert(start, source);
    }
}
