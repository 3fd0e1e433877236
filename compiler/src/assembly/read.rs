//! Reads the `.asm` files that lcc writes, those written by hand, and the listings of `qvm disasm`.

use std::sync::Arc;

use foldhash::HashMap;
use qvmkit_text::decode;
use qvmkit_vm::{Opcode, OperandKind};

use super::quoted::unquote;
use super::words::{Read, Words};
use super::{Assembly, FrameSize, Operand, Segment, Statement, SymbolId, WORD, mnemonics};
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};
use crate::limits;
use crate::source::{Site, SourceFile};

const DIRECTIVES: [&str; 17] = [
    "address", "align", "bss", "byte", "code", "data", "endproc", "equ", "file", "LABELV", "line",
    "lit", "proc", "skip", "targets", "text", "words",
];

pub(crate) fn read(file: &Arc<SourceFile>) -> Result<Assembly, Diagnostics> {
    if let Some(at) = file.text().iter().position(|&byte| byte == 0) {
        let error = Diagnostic::error("this is not assembly text: it holds a zero byte");
        return Err(error.at(Site::new(file, at..at + 1)).into());
    }
    let (mut reader, mut diagnostics) = (Reader::default(), Diagnostics::default());
    for mut words in Words::lines(file) {
        if let Err(error) = reader.line(&mut words) {
            diagnostics.push(error.at(words.site()));
        }
        if diagnostics.is_full() {
            break;
        }
    }
    if let Some(id) = reader.open_procedure {
        let site = reader.assembly.symbol(id).site.clone();
        diagnostics.push(Diagnostic::error("this `proc` has no `endproc`").at(site));
    }
    if diagnostics.has_errors() { Err(diagnostics) } else { Ok(reader.assembly) }
}

#[derive(Default)]
struct Reader<'a> {
    assembly: Assembly,
    /// Each with whether it has been defined.
    symbols: HashMap<&'a str, (SymbolId, bool)>,
    open_procedure: Option<SymbolId>,
    /// Since the last call.
    arguments: usize,
}

impl<'a> Reader<'a> {
    fn line(&mut self, words: &mut Words<'a>) -> Read<()> {
        let Some(keyword) = words.next()? else { return Ok(()) };
        let statements = &mut self.assembly.statements;
        match keyword {
            "words" => {
                statements.extend(words.numbers()?.into_iter().map(|n| Statement::Word(n.into())))
            }
            "targets" => {
                statements.extend(words.numbers()?.into_iter().map(|n| Statement::Target(n as u32)))
            }
            "file" => {
                let path = decode(words.rest().trim_ascii());
                self.assembly.files.push(path.trim_matches('"').replace('\\', "/"));
            }
            "line" => {
                let (line, file) =
                    (words.number()? as u32, self.assembly.files.len().checked_sub(1));
                statements.extend(file.map(|file| Statement::Line { file: file as u32, line }));
            }
            mnemonics::KEEP_LOW_HALF => {
                self.in_procedure()?;
                self.push(Statement::Instruction(Opcode::Const, 0xffff.into()));
                self.push(Statement::Instruction(Opcode::Band, Operand::default()));
            }
            _ if mnemonics::WITHOUT_EFFECT.contains(&keyword) => {}
            _ => {
                let statement = self.statement(keyword, words)?;
                self.push(statement);
            }
        }
        Ok(())
    }

    fn push(&mut self, statement: Statement) {
        match (self.assembly.statements.last_mut(), statement) {
            (Some(Statement::Bytes(before)), Statement::Bytes(more)) => before.extend(more),
            (_, statement) => self.assembly.statements.push(statement),
        }
    }

    fn statement(&mut self, keyword: &str, words: &mut Words<'a>) -> Read<Statement> {
        let listed = || Opcode::ALL.iter().find(|opcode| opcode.name() == keyword);
        match keyword {
            _ if self.open_procedure.is_none()
                && let Some(&opcode) = listed() =>
            {
                self.verbatim(opcode, words)
            }
            _ if let Some(opcode) = mnemonics::opcode(keyword) => self.instruction(opcode, words),
            mnemonics::PARAMETER => {
                self.in_procedure()?;
                self.operand(words).map(Statement::Parameter)
            }
            mnemonics::SIGN_EXTEND => match words.number()? {
                1 => self.instruction(Opcode::Sex8, words),
                2 => self.instruction(Opcode::Sex16, words),
                _ => Err(Diagnostic::error("only 1 or 2 bytes can be sign-extended")),
            },
            _ => self.directive(keyword, words),
        }
    }

    fn directive(&mut self, keyword: &str, words: &mut Words<'a>) -> Read<Statement> {
        Ok(match keyword {
            "byte" => match words.number()? {
                1 => Statement::Bytes(vec![words.number()? as u8]),
                4 => Statement::Word(words.number()?.into()),
                _ => return Err(Diagnostic::error("`byte` takes a size of 1 or 4")),
            },
            "text" => match unquote(words.rest()) {
                Some(bytes) => Statement::Bytes(bytes),
                None => return Err(Diagnostic::error("expected quoted text after this")),
            },
            "address" => Statement::Word(self.operand(words)?),
            "LABELV" => Statement::Label(self.definition(words)?),
            "equ" => Statement::Equate(self.definition(words)?, words.number()?),
            "proc" => self.procedure(words)?,
            "endproc" => {
                self.in_procedure()?;
                self.open_procedure = None;
                Statement::EndProcedure
            }
            "skip" => Statement::Skip(words.size(limits::DATA_SIZE)?),
            "align" => Statement::Align(words.size(limits::DATA_SIZE)?.max(1)),
            _ if let Some(&segment) = Segment::ALL.iter().find(|s| s.name() == keyword) => {
                Statement::Segment(segment)
            }
            _ => {
                let known = mnemonics::all().map(|(name, _)| name).chain(DIRECTIVES);
                let error = Diagnostic::error(format!("unknown instruction `{keyword}`"));
                return Err(error.maybe_help(did_you_mean(keyword, known)));
            }
        })
    }

    fn in_procedure(&self) -> Read<()> {
        self.open_procedure.map(drop).ok_or_else(|| Diagnostic::error("this is outside any `proc`"))
    }

    fn instruction(&mut self, opcode: Opcode, words: &mut Words<'a>) -> Read<Statement> {
        self.in_procedure()?;
        match opcode {
            Opcode::Call => self.arguments = 0,
            Opcode::Arg if self.arguments == limits::ARGUMENTS => {
                let message = format!("a call has at most {} arguments", limits::ARGUMENTS);
                return Err(Diagnostic::error(message));
            }
            Opcode::Arg => self.arguments += 1,
            _ => {}
        }
        let operand = match opcode {
            Opcode::BlockCopy => {
                (words.size(limits::DATA_SIZE)?.next_multiple_of(WORD) as i32).into()
            }
            _ if mnemonics::takes_operand(opcode) => self.operand(words)?,
            _ => Operand::default(),
        };
        Ok(Statement::Instruction(opcode, operand))
    }

    fn verbatim(&mut self, opcode: Opcode, words: &mut Words<'a>) -> Read<Statement> {
        let operand = match opcode.operand() {
            OperandKind::None => Operand::default(),
            OperandKind::Byte => (words.size(u8::MAX.into())? as i32).into(),
            OperandKind::Word | OperandKind::Target => self.operand(words)?,
        };
        Ok(Statement::Verbatim(opcode, operand))
    }

    fn procedure(&mut self, words: &mut Words<'a>) -> Read<Statement> {
        let id = self.definition(words)?;
        if self.open_procedure.replace(id).is_some() {
            return Err(Diagnostic::error("the `proc` before this one has no `endproc`"));
        }
        self.arguments = 0;
        let mut size = || words.size(limits::FRAME_SIZE).map(|size| size.next_multiple_of(WORD));
        let frame = FrameSize { locals: size()?, arguments: size()? };
        if frame.total() > limits::FRAME_SIZE {
            let message = format!("a frame has at most {} bytes", limits::FRAME_SIZE);
            return Err(Diagnostic::error(message));
        }
        Ok(Statement::Procedure(id, frame))
    }

    fn definition(&mut self, words: &mut Words<'a>) -> Read<SymbolId> {
        let name = words.expect("a name")?;
        let id = self.symbol(name, words);
        let symbol = &mut self.assembly.symbols[id.0 as usize];
        symbol.is_fallback =
            words.rest().trim_ascii_end().ends_with(b" static") && !words.rest().contains(&b';');
        let earlier = symbol.site.replace(words.site());
        match self.symbols.insert(name, (id, true)) {
            Some((_, true)) => {
                Err(Diagnostic::error(format!("`{name}` is defined twice")).earlier(earlier))
            }
            _ => Ok(id),
        }
    }

    fn operand(&mut self, words: &mut Words<'a>) -> Read<Operand> {
        let (name, offset) = words.expression()?;
        Ok(Operand { symbol: name.map(|name| self.symbol(name, words)), offset })
    }

    fn symbol(&mut self, name: &'a str, words: &Words<'a>) -> SymbolId {
        let add = || (self.assembly.add_symbol(name.into(), Some(words.site())), false);
        self.symbols.entry(name).or_insert_with(add).0
    }
}
