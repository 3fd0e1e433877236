//! What a module uses of its sources, as the compiler saw them.

use std::fmt;

use crate::bytecode::{Address, CodeAddress};

/// Each definition that `vmMain` can reach, file by file. Two modules that were built from one
/// source agree on all that they both have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contract {
    /// Every file that was read.
    pub sources: Vec<Source>,
}

/// A source file. Its digests are of tokens, so comments and layout do not change them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// As the compiler was given it, with forward slashes.
    pub path: String,
    /// Of the whole file.
    pub digest: u64,
    /// Of its macros that are empty, 0 or 1, which may switch code elsewhere on and off.
    pub switches: u64,
    /// What the module uses of it.
    pub terms: Vec<Term>,
}

/// One definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its name in C.
    pub name: String,
    /// Where it starts.
    pub line: u32,
    /// A digest of its tokens as they are written, whichever of them `#if` leaves out.
    pub digest: u64,
    /// What it is.
    pub meaning: Meaning,
}

/// What a [`Term`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields' names say it all")]
pub enum Meaning {
    /// A macro without parameters, and its text.
    Constant(String),
    /// A macro with parameters.
    Macro,
    /// All the enumerators, of which the module uses at least one.
    Enum(Vec<Member>),
    /// A struct or a union. The value of a member is its offset.
    Struct { size: u32, members: Vec<Member> },
    /// A variable with an initialiser. `stride` is the size of an element, if it is an array.
    Variable { address: Address, size: u32, stride: Option<u32> },
    /// A function.
    Function(CodeAddress),
}

/// An enumerator, or a member of a struct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its name in C.
    pub name: String,
    /// Its value or its offset.
    pub value: i32,
    /// Where it is declared.
    pub line: u32,
    /// Whether the module uses it. Every member of a struct counts as used.
    pub is_used: bool,
}

impl Contract {
    /// Reads one record of a debug file, or returns `None` if it is malformed.
    pub(super) fn read_record(&mut self, kind: &str, mut fields: &str) -> Option<()> {
        let mut word = || {
            let (word, rest) = fields.split_once(' ').unwrap_or((fields, ""));
            fields = rest;
            word
        };
        let hexadecimal = |word| u64::from_str_radix(word, 16).ok();
        match kind {
            "source" => {
                let (digest, switches) = (hexadecimal(word())?, hexadecimal(word())?);
                let path = fields.to_owned();
                self.sources.push(Source { path, digest, switches, terms: Vec::new() });
            }
            "term" => {
                let (line, digest) = (word().parse().ok()?, hexadecimal(word())?);
                let name = word().replace(':', " ");
                let meaning = match word() {
                    "constant" => Meaning::Constant(fields.to_owned()),
                    "macro" => Meaning::Macro,
                    "enum" => Meaning::Enum(Vec::new()),
                    "struct" => Meaning::Struct { size: word().parse().ok()?, members: Vec::new() },
                    "variable" => Meaning::Variable {
                        address: Address(word().parse().ok()?),
                        size: word().parse().ok()?,
                        stride: Some(word().parse().ok()?).filter(|&stride| stride != 0),
                    },
                    "function" => Meaning::Function(CodeAddress(word().parse().ok()?)),
                    _ => return None,
                };
                self.sources.last_mut()?.terms.push(Term { name, line, digest, meaning });
            }
            "member" => {
                let (line, value) = (word().parse().ok()?, word().parse().ok()?);
                let member = Member { line, value, is_used: word() == "used", name: word().into() };
                match &mut self.sources.last_mut()?.terms.last_mut()?.meaning {
                    Meaning::Enum(members) | Meaning::Struct { members, .. } => {
                        members.push(member)
                    }
                    _ => return None,
                }
            }
            // A later release may add kinds of record.
            _ => {}
        }
        Some(())
    }

    pub(super) fn write_records(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_line = |text: &str| text.replace(char::is_control, "?");
        for Source { path, digest, switches, terms } in &self.sources {
            writeln!(f, "source {digest:016x} {switches:016x} {}", one_line(path))?;
            for Term { name, line, digest, meaning } in terms {
                write!(f, "term {line} {digest:016x} {} ", name.replace(' ', ":"))?;
                match meaning {
                    Meaning::Constant(text) => writeln!(f, "constant {}", one_line(text)),
                    Meaning::Macro => writeln!(f, "macro"),
                    Meaning::Enum(_) => writeln!(f, "enum"),
                    Meaning::Struct { size, .. } => writeln!(f, "struct {size}"),
                    Meaning::Variable { address, size, stride } => {
                        writeln!(f, "variable {} {size} {}", address.0, stride.unwrap_or(0))
                    }
                    Meaning::Function(entry) => writeln!(f, "function {}", entry.0),
                }?;
                for Member { name, value, line, is_used } in meaning.members() {
                    let usage = if *is_used { "used" } else { "unused" };
                    writeln!(f, "member {line} {value} {usage} {name}")?;
                }
            }
        }
        Ok(())
    }
}

impl Meaning {
    /// The enumerators or the members, in their order.
    pub fn members(&self) -> &[Member] {
        match self {
            Self::Enum(members) | Self::Struct { members, .. } => members,
            _ => &[],
        }
    }
}
