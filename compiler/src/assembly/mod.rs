//! Assembly: what the code generator makes, and what an `.asm` file holds.

mod mnemonics;
mod quoted;
mod read;
mod uses;
mod words;
mod write;

use qvmkit_vm::Opcode;

pub(crate) use self::read::read;
pub(crate) use self::uses::{Node, Provision, Uses};
use crate::source::Site;

/// The size of an `int`, a pointer, every floating type and an argument.
pub(crate) const WORD: u32 = 4;

/// One translation unit, not yet placed at any address.
#[derive(Debug, Default)]
pub(crate) struct Assembly {
    pub(crate) statements: Vec<Statement>,
    pub(crate) symbols: Vec<Symbol>,
    /// The paths that [`Statement::Line`] refers to.
    pub(crate) files: Vec<String>,
    /// If it was compiled from C.
    pub(crate) uses: Option<Uses>,
}

/// An index into [`Assembly::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SymbolId(pub(crate) u32);

#[derive(Debug)]
pub(crate) struct Symbol {
    /// A name that starts with `$` is private to its file. lcc gives such symbols numbers. We
    /// also write `$name` for a C `static`, and `$name.N` for data that only code names.
    pub(crate) name: String,
    /// Its definition, or else its first use.
    pub(crate) site: Option<Site>,
    /// Other files get this definition only if there is no other. In text, its definition ends
    /// in the word `static`, which q3asm passes over.
    pub(crate) is_fallback: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Segment {
    Code,
    Data,
    Lit,
    Bss,
}

/// A number, added to the value of a symbol if there is one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Operand {
    pub(crate) symbol: Option<SymbolId>,
    pub(crate) offset: i32,
}

/// The bytes that a function needs for its locals, and for the arguments that it passes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FrameSize {
    pub(crate) locals: u32,
    pub(crate) arguments: u32,
}

#[derive(Debug)]
pub(crate) enum Statement {
    Segment(Segment),
    Procedure(SymbolId, FrameSize),
    EndProcedure,
    Label(SymbolId),
    Equate(SymbolId, i32),
    /// Goes into lit, whatever the segment.
    Bytes(Vec<u8>),
    /// Goes into data, whatever the segment.
    Word(Operand),
    Skip(u32),
    Align(u32),
    Line {
        file: u32,
        line: u32,
    },
    /// `LOCAL` counts from the first local. `ARG` and `LEAVE` get their operands later.
    Instruction(Opcode, Operand),
    /// `LOCAL`, counting from the first parameter.
    Parameter(Operand),
    /// An instruction of a listing, whose operand is already final.
    Verbatim(Opcode, Operand),
    /// A listing's entry in the list of jump targets.
    Target(u32),
}

impl Assembly {
    pub(crate) fn add_symbol(&mut self, name: String, site: Option<Site>) -> SymbolId {
        self.symbols.push(Symbol { name, site, is_fallback: false });
        SymbolId(self.symbols.len() as u32 - 1)
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }

    pub(crate) fn first_function(&self) -> Option<&Symbol> {
        (0..self.statements.len()).find_map(|at| match self.statements[at..] {
            [Statement::Procedure(id, _), ..]
            | [Statement::Label(id), Statement::Verbatim(Opcode::Enter, _), ..] => {
                Some(self.symbol(id))
            }
            _ => None,
        })
    }

    /// The names that this file defines for others.
    pub(crate) fn exports(&self) -> impl Iterator<Item = &str> {
        let defined = self.statements.iter().filter_map(|statement| match statement {
            Statement::Procedure(id, _) | Statement::Label(id) | Statement::Equate(id, _) => {
                Some(self.symbol(*id))
            }
            _ => None,
        });
        defined.filter(|symbol| !symbol.is_private()).map(|symbol| &*symbol.name)
    }

    /// The names that this file defines for others, or needs from them.
    pub(crate) fn shared_names(&self) -> impl Iterator<Item = &str> {
        self.symbols.iter().filter(|symbol| !symbol.is_private()).map(|symbol| &*symbol.name)
    }
}

impl Symbol {
    /// How the names of our string literals start.
    pub(crate) const LITERAL: &str = "$.text.";

    pub(crate) fn is_private(&self) -> bool {
        self.name.starts_with('$')
    }

    /// Whether it is one of lcc's `$123`.
    pub(crate) fn is_numbered(&self) -> bool {
        self.is_private() && self.name[1..].starts_with(|c: char| c.is_ascii_digit())
    }

    /// Its name in C, if it has one that means something outside a function.
    pub(crate) fn public_name(&self) -> Option<&str> {
        match self.name.strip_prefix('$') {
            Some(name) => {
                (!self.is_numbered() && !name.is_empty() && !name.contains('.')).then_some(name)
            }
            None => Some(&self.name),
        }
    }
}

impl Segment {
    pub(crate) const ALL: [Self; 4] = [Self::Code, Self::Data, Self::Lit, Self::Bss];

    pub(crate) fn name(self) -> &'static str {
        ["code", "data", "lit", "bss"][self as usize]
    }
}

impl From<i32> for Operand {
    fn from(offset: i32) -> Self {
        Self { symbol: None, offset }
    }
}

impl From<SymbolId> for Operand {
    fn from(symbol: SymbolId) -> Self {
        Self { symbol: Some(symbol), offset: 0 }
    }
}

impl FrameSize {
    /// The bytes at the bottom of each frame that belong to the engine.
    pub(crate) const RESERVED: u32 = 8;

    /// The operand of `ENTER`.
    pub(crate) fn total(self) -> u32 {
        Self::RESERVED.saturating_add(self.arguments).saturating_add(self.locals)
    }
}
