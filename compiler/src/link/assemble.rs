//! The assembler: lays files end to end as q3asm does, leaving every symbol's uses open.

use qvmkit_vm::{Instruction, Opcode, STACK_SIZE};

use crate::assembly::{Assembly, FrameSize, Operand, Segment, Statement, Symbol, SymbolId, WORD};
use crate::diagnostic::Diagnostic;
use crate::limits;

/// A symbol of one of the files.
#[derive(Clone, Copy)]
pub(super) struct SymbolRef {
    pub(super) file: usize,
    pub(super) id: SymbolId,
}

impl SymbolRef {
    pub(super) fn get<'a>(self, files: &[&'a Assembly]) -> &'a Symbol {
        files[self.file].symbol(self.id)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub(super) symbol: SymbolRef,
    pub(super) segment: Segment,
    /// An instruction's number, or an offset within the segment.
    pub(super) value: i32,
    /// It marks a place within a function.
    pub(super) is_code_label: bool,
}

/// An instruction's operand, or a word of data, to which a symbol's value is to be added.
pub(super) struct Relocation {
    pub(super) symbol: SymbolRef,
    pub(super) segment: Segment,
    pub(super) at: usize,
}

/// From instruction `at` on, the code is that of a file's line, or of no known line.
pub(super) struct LineStart<'a> {
    pub(super) at: u32,
    pub(super) source: Option<(&'a str, u32)>,
}

pub(super) struct Assembled<'a> {
    pub(super) code: Vec<Instruction>,
    pub(super) data: Vec<u8>,
    pub(super) lit: Vec<u8>,
    /// Without the stack.
    pub(super) bss_len: u32,
    pub(super) definitions: Vec<Definition>,
    pub(super) relocations: Vec<Relocation>,
    pub(super) lines: Vec<LineStart<'a>>,
    /// The jump targets that a listing names outright.
    pub(super) targets: Vec<u32>,
    /// The segment in force, which carries over from one file to the next.
    pub(super) segment: Segment,
    frame: FrameSize,
    next_argument: u32,
}

pub(super) fn assemble<'a>(files: &[&'a Assembly]) -> Result<Assembled<'a>, Diagnostic> {
    let mut assembled = Assembled {
        code: Vec::new(),
        // Nothing lies at the null address.
        data: vec![0; WORD as usize],
        lit: Vec::new(),
        bss_len: 0,
        definitions: Vec::new(),
        relocations: Vec::new(),
        lines: Vec::new(),
        targets: Vec::new(),
        segment: Segment::Code,
        frame: FrameSize::default(),
        next_argument: 0,
    };
    for (file, assembly) in files.iter().enumerate() {
        assembled.lines.push(LineStart { at: assembled.len(Segment::Code), source: None });
        for statement in &assembly.statements {
            assembled.statement(file, assembly, statement).map_err(|error| {
                let last = assembled.definitions.last().map(|definition| definition.symbol);
                error.at(last.and_then(|last| last.get(files).site.clone()))
            })?;
        }
    }
    for segment in [Segment::Data, Segment::Lit, Segment::Bss] {
        assembled.grow_to(segment, assembled.len(segment).next_multiple_of(WORD))?;
    }
    Ok(assembled)
}

impl<'a> Assembled<'a> {
    pub(super) fn len(&self, segment: Segment) -> u32 {
        match segment {
            Segment::Code => self.code.len() as u32,
            Segment::Data => self.data.len() as u32,
            Segment::Lit => self.lit.len() as u32,
            Segment::Bss => self.bss_len,
        }
    }

    /// The value of a symbol, now that the segments have their lengths.
    pub(super) fn address(&self, definition: Definition) -> i32 {
        let base = match definition.segment {
            Segment::Code | Segment::Data => 0,
            Segment::Lit => self.data.len(),
            Segment::Bss => self.data.len() + self.lit.len(),
        };
        definition.value.wrapping_add(base as i32)
    }

    fn statement(
        &mut self,
        file: usize,
        assembly: &'a Assembly,
        statement: &Statement,
    ) -> Result<(), Diagnostic> {
        let (segment, here) = (self.segment, self.len(self.segment));
        match *statement {
            Statement::Segment(segment) => self.segment = segment,
            Statement::Procedure(id, frame) => {
                (self.segment, self.frame, self.next_argument) = (Segment::Code, frame, 0);
                self.define(SymbolRef { file, id }, self.code.len() as i32, false);
                self.code.push(Instruction::new(Opcode::Enter, frame.total() as i32));
            }
            Statement::EndProcedure => {
                self.code.push(Opcode::Push.into());
                self.instruction(file, Opcode::Leave, Operand::default());
            }
            Statement::Label(id) => {
                self.define(SymbolRef { file, id }, here as i32, segment == Segment::Code)
            }
            Statement::Equate(id, value) => self.define(SymbolRef { file, id }, value, false),
            Statement::Bytes(ref bytes) => {
                self.move_to(Segment::Lit);
                self.lit.extend(bytes);
            }
            Statement::Word(Operand { symbol, offset }) => {
                self.move_to(Segment::Data);
                self.relocate(file, symbol, Segment::Data);
                self.data.extend(offset.to_le_bytes());
            }
            Statement::Skip(bytes) => self.grow_to(segment, here + bytes)?,
            Statement::Align(bytes) => self.grow_to(segment, here.next_multiple_of(bytes))?,
            Statement::Line { file, line } => {
                let source = Some((&*assembly.files[file as usize], line));
                self.lines.push(LineStart { at: self.len(Segment::Code), source });
            }
            Statement::Instruction(opcode, operand) => self.instruction(file, opcode, operand),
            Statement::Verbatim(opcode, operand) => self.verbatim(file, opcode, operand),
            Statement::Target(target) => self.targets.push(target),
            Statement::Parameter(Operand { symbol, offset }) => {
                let offset = offset.wrapping_add_unsigned(self.frame.locals + FrameSize::RESERVED);
                self.instruction(file, Opcode::Local, Operand { symbol, offset });
            }
        }
        Ok(())
    }

    fn instruction(&mut self, file: usize, opcode: Opcode, Operand { symbol, offset }: Operand) {
        let base = match opcode {
            Opcode::Local => FrameSize::RESERVED + self.frame.arguments,
            Opcode::Leave => self.frame.total(),
            Opcode::Arg => FrameSize::RESERVED + self.next_argument,
            _ => 0,
        };
        match opcode {
            Opcode::Arg => self.next_argument += WORD,
            Opcode::Call => self.next_argument = 0,
            _ => {}
        }
        self.relocate(file, symbol, Segment::Code);
        self.code.push(Instruction::new(opcode, offset.wrapping_add_unsigned(base)));
    }

    fn verbatim(&mut self, file: usize, opcode: Opcode, Operand { symbol, offset }: Operand) {
        let here = (Segment::Code, self.code.len() as i32);
        // The label before an `ENTER` names a function.
        if opcode == Opcode::Enter
            && let Some(label) = self.definitions.last_mut()
            && (label.segment, label.value) == here
        {
            label.is_code_label = false;
        }
        self.relocate(file, symbol, Segment::Code);
        self.code.push(Instruction::new(opcode, offset));
    }

    fn define(&mut self, symbol: SymbolRef, value: i32, is_code_label: bool) {
        self.definitions.push(Definition { symbol, segment: self.segment, value, is_code_label });
    }

    fn relocate(&mut self, file: usize, symbol: Option<SymbolId>, segment: Segment) {
        if let Some(id) = symbol {
            let (symbol, at) = (SymbolRef { file, id }, self.len(segment) as usize);
            self.relocations.push(Relocation { symbol, segment, at });
        }
    }

    /// lcc writes jump tables under `lit` and strings under `data`. q3asm puts each where it
    /// belongs, and takes the last label along.
    fn move_to(&mut self, segment: Segment) {
        let (before, value) =
            (std::mem::replace(&mut self.segment, segment), self.len(segment) as i32);
        if let Some(last) = self.definitions.last_mut().filter(|_| before != segment) {
            *last = Definition { segment, value, is_code_label: false, ..*last };
        }
    }

    fn grow_to(&mut self, segment: Segment, len: u32) -> Result<(), Diagnostic> {
        let others = self.data.len() + self.lit.len() + self.bss_len as usize;
        let total = others + (len - self.len(segment)) as usize + 2 * STACK_SIZE as usize;
        if total > limits::DATA_SIZE as usize {
            let most = limits::DATA_SIZE >> 20;
            return Err(Diagnostic::error(format!("the module needs over {most} MiB of memory")));
        }
        match segment {
            Segment::Code => {}
            Segment::Data => self.data.resize(len as usize, 0),
            Segment::Lit => self.lit.resize(len as usize, 0),
            Segment::Bss => self.bss_len = len,
        }
        Ok(())
    }
}
