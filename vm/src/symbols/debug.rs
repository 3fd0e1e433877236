//! The `.debug` file. `docs/compiler.md` describes its format.

use std::fmt;
use std::sync::Arc;

use super::{SourceLine, Symbols, SymbolsError};
use crate::bytecode::{Address, CodeAddress, Image};

const MAGIC: &str = "qvmkit-debug";
const VERSION: u32 = 1;

impl Symbols {
    /// Reads the text of the `.debug` file that was written with `image`.
    pub fn from_debug_file(text: &str, image: &Image) -> Result<Self, SymbolsError> {
        let mut records = (1..).zip(text.lines()).filter_map(|(number, line)| {
            let line = Some(line.trim()).filter(|line| !line.is_empty())?;
            Some((number, line.split_once(' ').unwrap_or((line, ""))))
        });
        let (number, (magic, version)) = records.next().ok_or(SymbolsError::CutOff)?;
        // A later version may put more on this line.
        match version.split_whitespace().next().map(str::parse).filter(|_| magic == MAGIC) {
            Some(Ok(VERSION)) => {}
            Some(Ok(other)) => return Err(SymbolsError::UnknownVersion(other)),
            _ => return Err(SymbolsError::Malformed(number)),
        }
        if records.next().ok_or(SymbolsError::CutOff)?.1 != ("module", &digest(image)) {
            return Err(SymbolsError::OtherBuild);
        }
        let (mut symbols, mut file) = (Self::default(), None);
        for (number, record) in records {
            match record {
                ("end", _) => return Ok(symbols),
                ("file", path) => file = Some(path.into()),
                (kind, fields) => symbols
                    .read_record(kind, fields, file.as_ref())
                    .ok_or(SymbolsError::Malformed(number))?,
            }
        }
        Err(SymbolsError::CutOff)
    }

    fn read_record(&mut self, kind: &str, fields: &str, file: Option<&Arc<str>>) -> Option<()> {
        let pair =
            fields.split_once(' ').and_then(|(number, rest)| Some((number.parse().ok()?, rest)));
        match kind {
            "function" => pair.map(|(entry, name)| self.add_function(CodeAddress(entry), name)),
            "trap" => pair.map(|(number, name)| self.add_trap(number, name)),
            "variable" => pair.map(|(address, name)| self.add_variable(Address(address), name)),
            "literals" => pair.and_then(|(start, len)| {
                len.parse().ok().map(|len| self.add_literals(Address(start), len))
            }),
            "line" => {
                let (start, line) = pair?;
                let source = match line.parse().ok()? {
                    0 => None,
                    line => Some(SourceLine { file: Arc::clone(file?), line }),
                };
                self.lines.insert(CodeAddress(start), source);
                Some(())
            }
            _ => self.contract.read_record(kind, fields),
        }
    }

    /// The text of a `.debug` file that only `image` will accept.
    pub fn to_debug_file(&self, image: &Image) -> String {
        let records = fmt::from_fn(|f| self.write_records(f));
        format!("{MAGIC} {VERSION}\nmodule {}\n{records}end\n", digest(image))
    }

    fn write_records(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (entry, name) in &self.functions {
            writeln!(f, "function {} {name}", entry.0)?;
        }
        for (number, name) in &self.traps {
            writeln!(f, "trap {number} {name}")?;
        }
        for (address, name) in &self.variables {
            writeln!(f, "variable {} {name}", address.0)?;
        }
        for (start, len) in &self.literals {
            writeln!(f, "literals {} {len}", start.0)?;
        }
        let mut current = None;
        for (start, source) in &self.lines {
            if let Some(SourceLine { file, .. }) = source
                && current.replace(file) != Some(file)
            {
                writeln!(f, "file {}", file.replace(char::is_control, "?"))?;
            }
            writeln!(f, "line {} {}", start.0, source.as_ref().map_or(0, |source| source.line))?;
        }
        self.contract.write_records(f)
    }
}

fn digest(image: &Image) -> String {
    format!("{:016x}", xxhash_rust::xxh64::xxh64(&image.to_bytes(), 0))
}
