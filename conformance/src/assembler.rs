//! A small assembler that, unlike q3asm, can write any instruction in any place.
//!
//! Statements end at `;` or a new line, and may start with `label:`. A label that starts with `.`
//! belongs to its function. A statement is an opcode with its operand, or one of:
//!
//! | Statement | Meaning |
//! |---|---|
//! | `WORDS X…`, `BYTES X…` | Initialised data |
//! | `SPACE N` | `N` bytes of zeroed data |
//! | `TARGETS X…` | Extra entries for the list of jump targets |
//! | `OPCODE N` | One byte of code, valid or not |
//!
//! An operand is an integer, a float with a decimal point, or a name with an optional `+N` or `-N`.
//! `a` and `b` are the offsets of a function's first two parameters, and `END` is the size of
//! memory. `LEAVE` needs no operand, and each function is closed by `PUSH; LEAVE`, as Quake3e
//! demands. All sources are part of this crate, so a mistake in one is a bug and panics.

use std::collections::HashMap;

use qvmkit_vm::backend::argument_offset;
use qvmkit_vm::{Image, Instruction, Opcode, Version};

const MEMORY_SIZE: u32 = 512 << 10;
/// Quake3e doubles the memory of a module that leaves less than this of it unclaimed.
const UNCLAIMED: u32 = 32 << 10;

/// A name, and for a local one the entry of its function.
type Label = (String, Option<usize>);

#[derive(Clone, Copy)]
enum Place {
    Code(usize),
    Data(usize),
    Lit(usize),
}

/// An operand that is worked out once all labels are known.
struct Operand {
    text: String,
    function: Function,
}

#[derive(Clone, Copy, Default)]
struct Function {
    entry: usize,
    frame: i32,
}

#[derive(Default)]
pub(crate) struct Assembler {
    code: Vec<(Opcode, Operand)>,
    data: Vec<Operand>,
    lit: Vec<u8>,
    extra_targets: Vec<Operand>,
    /// Instructions whose opcode is overwritten in the file.
    raw_opcodes: Vec<(usize, u8)>,
    labels: HashMap<Label, Place>,
    function: Function,
}

impl Assembler {
    pub(crate) fn source(&mut self, source: &str) {
        for statement in source.split([';', '\n']) {
            let (label, rest) = statement.split_once(':').unzip();
            let mut words = rest.unwrap_or(statement).split_whitespace();
            let Some(name) = words.next() else { continue };
            let place = self.statement(name, &words.collect::<Vec<_>>());
            if let Some(label) = label {
                self.define(label.trim(), place);
            }
        }
    }

    /// Adds a C string under a name.
    pub(crate) fn text(&mut self, name: &str, text: &str) {
        self.define(name, Place::Lit(self.lit.len()));
        self.lit.extend(text.bytes().chain([0]));
    }

    fn define(&mut self, name: &str, place: Place) {
        let earlier = self.labels.insert(self.function.label(name), place);
        assert!(earlier.is_none(), "the label {name} is defined twice");
    }

    /// Returns where the statement went.
    fn statement(&mut self, name: &str, operands: &[&str]) -> Place {
        let function = self.function;
        let (data, lit) = (Place::Data(self.data.len() * 4), Place::Lit(self.lit.len()));
        match (name, operands) {
            ("WORDS", _) => self.data.extend(operands.iter().map(|word| function.operand(word))),
            ("SPACE", [size]) => {
                self.data.extend((0..number(size) / 4).map(|_| function.operand("0")));
            }
            ("TARGETS", _) => {
                self.extra_targets.extend(operands.iter().map(|word| function.operand(word)));
            }
            ("BYTES", _) => {
                self.lit.extend(operands.iter().map(|byte| number(byte) as u8));
                return lit;
            }
            ("OPCODE", [byte]) => {
                self.raw_opcodes.push((self.code.len(), number(byte) as u8));
                return self.instruction(Opcode::Ignore, None);
            }
            _ => {
                let opcode = Opcode::ALL.iter().find(|opcode| opcode.name() == name);
                let opcode = opcode.unwrap_or_else(|| panic!("{name} is not an opcode"));
                return self.instruction(*opcode, operands.first().copied());
            }
        }
        data
    }

    fn instruction(&mut self, opcode: Opcode, operand: Option<&str>) -> Place {
        let implied = if opcode == Opcode::Leave { "frame" } else { "0" };
        let operand = operand.unwrap_or(implied);
        if opcode == Opcode::Enter {
            self.close_function();
            self.function = Function { entry: self.code.len(), frame: number(operand) };
        }
        self.code.push((opcode, self.function.operand(operand)));
        Place::Code(self.code.len() - 1)
    }

    fn close_function(&mut self) {
        if !matches!(self.code[..], [] | [.., (Opcode::Push, _), (Opcode::Leave, _)]) {
            self.source("PUSH; LEAVE");
        }
    }

    fn address(&self, place: Place) -> i32 {
        match place {
            Place::Code(offset) | Place::Data(offset) => offset as i32,
            Place::Lit(offset) => (self.data.len() * 4 + offset) as i32,
        }
    }

    fn value(&self, Operand { text, function }: &Operand) -> i32 {
        if let Some(value) = literal(text) {
            return value;
        }
        let (name, offset) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let base = match (name, self.labels.get(&function.label(name))) {
            (_, Some(&place)) => self.address(place),
            ("frame", _) => function.frame,
            ("a", _) => function.frame + argument_offset(0) as i32,
            ("b", _) => function.frame + argument_offset(1) as i32,
            ("END", _) => MEMORY_SIZE as i32,
            _ => panic!("{name} is not defined"),
        };
        base.wrapping_add(if offset.is_empty() { 0 } else { number(offset) })
    }

    /// Every label inside a function that other functions and data can name.
    fn jump_targets(&self) -> Vec<u32> {
        let labelled = self.labels.iter().filter_map(|(label, &place)| match (label, place) {
            ((_, None), Place::Code(at)) if self.code[at].0 != Opcode::Enter => Some(at as u32),
            _ => None,
        });
        let extra = self.extra_targets.iter().map(|target| self.value(target) as u32);
        let mut targets: Vec<_> = labelled.chain(extra).collect();
        targets.sort_unstable();
        targets
    }

    /// The bytes of the module's file.
    pub(crate) fn finish(mut self, version: Version) -> Vec<u8> {
        self.close_function();
        self.lit.resize(self.lit.len().next_multiple_of(4), 0);
        let code = self.code.iter().map(|(opcode, w)| Instruction::new(*opcode, self.value(w)));
        let image = Image {
            version,
            code: code.collect(),
            data: self.data.iter().flat_map(|word| self.value(word).to_le_bytes()).collect(),
            lit: self.lit.clone(),
            bss_len: MEMORY_SIZE - UNCLAIMED - self.address(Place::Lit(self.lit.len())) as u32,
            jump_targets: self.jump_targets(),
        };
        let mut file = image.to_bytes();
        let header_len = Image { version, ..Image::default() }.to_bytes().len();
        for &(at, byte) in &self.raw_opcodes {
            let sizes = image.code[..at].iter().map(|earlier| 1 + earlier.opcode.operand().size());
            file[header_len + sizes.sum::<usize>()] = byte;
        }
        file
    }
}

impl Function {
    fn label(self, name: &str) -> Label {
        (name.to_owned(), name.starts_with('.').then_some(self.entry))
    }

    fn operand(self, text: &str) -> Operand {
        Operand { text: text.to_owned(), function: self }
    }
}

/// The bits of an integer or a float.
fn literal(text: &str) -> Option<i32> {
    match text.trim_start_matches('+').strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(u32::cast_signed),
        None if text.contains('.') => text.parse().ok().map(|x: f32| x.to_bits().cast_signed()),
        None => text.parse().ok(),
    }
}

fn number(text: &str) -> i32 {
    literal(text).unwrap_or_else(|| panic!("{text} is not a number"))
}
