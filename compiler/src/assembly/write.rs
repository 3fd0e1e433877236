//! Assembly as text that q3asm accepts too.

use std::fmt;

use qvmkit_vm::Opcode;

use super::{Assembly, FrameSize, Operand, Statement, mnemonics};

impl fmt::Display for Assembly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |id| &self.symbol(id).name;
        let mark = |id| if self.symbol(id).is_fallback { " static" } else { "" };
        let (mut procedure, mut current_file) = (String::new(), None);
        for statement in &self.statements {
            match *statement {
                Statement::Segment(segment) => writeln!(f, "{}", segment.name()),
                Statement::Procedure(id, FrameSize { locals, arguments }) => {
                    procedure = format!("{} {locals} {arguments}", name(id));
                    writeln!(f, "proc {procedure}{}", mark(id))
                }
                Statement::EndProcedure => writeln!(f, "endproc {procedure}"),
                Statement::Label(id) => writeln!(f, "LABELV {}{}", name(id), mark(id)),
                Statement::Equate(id, value) => writeln!(f, "equ {} {value}", name(id)),
                Statement::Bytes(ref bytes) => {
                    bytes.iter().try_for_each(|byte| writeln!(f, "byte 1 {byte}"))
                }
                Statement::Word(Operand { symbol: None, offset }) => writeln!(f, "byte 4 {offset}"),
                Statement::Word(operand) => writeln!(f, "address {}", self.expression(operand)),
                Statement::Skip(bytes) => writeln!(f, "skip {bytes}"),
                Statement::Align(bytes) => writeln!(f, "align {bytes}"),
                Statement::Line { file, line } => {
                    if current_file.replace(file) != Some(file) {
                        writeln!(f, "file \"{}\"", self.files[file as usize])?;
                    }
                    writeln!(f, "line {line}")
                }
                Statement::Parameter(operand) => {
                    writeln!(f, "{} {}", mnemonics::PARAMETER, self.expression(operand))
                }
                Statement::Verbatim(opcode, operand) => {
                    writeln!(f, "{opcode} {}", self.expression(operand))
                }
                Statement::Target(target) => writeln!(f, "targets {target}"),
                Statement::Instruction(opcode, operand) => {
                    self.write_instruction(f, opcode, operand)
                }
            }?;
        }
        Ok(())
    }
}

impl Assembly {
    fn write_instruction(
        &self,
        f: &mut fmt::Formatter<'_>,
        opcode: Opcode,
        operand: Operand,
    ) -> fmt::Result {
        let name = mnemonics::name(opcode);
        match opcode {
            Opcode::Const if operand.symbol.is_some() => {
                writeln!(f, "ADDRGP4 {}", self.expression(operand))
            }
            Opcode::Sex8 => writeln!(f, "{name} 1"),
            Opcode::Sex16 => writeln!(f, "{name} 2"),
            Opcode::Cvif | Opcode::Cvfi => writeln!(f, "{name} 4"),
            _ if mnemonics::takes_operand(opcode) => {
                writeln!(f, "{name} {}", self.expression(operand))
            }
            _ => writeln!(f, "{name}"),
        }
    }

    fn expression(&self, Operand { symbol, offset }: Operand) -> impl fmt::Display {
        fmt::from_fn(move |f| match symbol.map(|id| &self.symbol(id).name) {
            None => write!(f, "{offset}"),
            Some(name) if offset == 0 => write!(f, "{name}"),
            Some(name) => write!(f, "{name}{offset:+}"),
        })
    }
}
