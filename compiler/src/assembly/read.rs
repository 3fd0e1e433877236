//! Reads the `.asm` files that lcc writes, those written by hand, and the listings of `qvm disasm`.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use qvmkit_vm::{Opcode, OperandKind};

use super::quoted::unquote;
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
    let mut reader = Reader {
        file,
        assembly: Assembly::default(),
        symbols: HashMap::default(),
        line: 0..0,
        word: 0..0,
        open_procedure: None,
        arguments: 0,
    };
    let (mut diagnostics, mut start) = (Diagnostics::default(), 0);
    for line in file.text().split(|&byte| byte == b'\n') {
        (reader.line, start) = (start..start + line.len(), start + line.len() + 1);
        match reader.statement() {
            Ok(statement) => reader.push(statement),
            Err(error) => diagnostics.push(error.at(Site::new(file, reader.word.clone()))),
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

/// An error in it is placed at the last word read.
type Read<T> = Result<T, Diagnostic>;

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    assembly: Assembly,
    /// Each with whether it has been defined.
    symbols: HashMap<&'a str, (SymbolId, bool)>,
    /// What is left of the line, and the last word read from it.
    line: Range<usize>,
    word: Range<usize>,
    open_procedure: Option<SymbolId>,
    /// Since the last call.
    arguments: usize,
}

impl<'a> Reader<'a> {
    fn push(&mut self, statement: Option<Statement>) {
        match (self.assembly.statements.last_mut(), statement) {
            (Some(Statement::Bytes(before)), Some(Statement::Bytes(more))) => before.extend(more),
            (_, statement) => self.assembly.statements.extend(statement),
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.file.text()[self.line.clone()]
    }

    fn next_word(&mut self) -> Read<Option<&'a str>> {
        let is_blank = |byte: &u8| *byte <= b' ';
        self.line.start += self.rest().iter().take_while(|byte| is_blank(byte)).count();
        let word = self.rest().split(is_blank).next().unwrap_or_default();
        if matches!(word, [] | [b';', ..]) {
            return Ok(None);
        }
        self.word = self.line.start..self.line.start + word.len();
        self.line.start = self.word.end;
        str::from_utf8(word)
            .map(Some)
            .map_err(|_| Diagnostic::error("this is not a name or a number"))
    }

    fn word(&mut self, what: &str) -> Read<&'a str> {
        self.next_word()?.ok_or_else(|| Diagnostic::error(format!("expected {what} after this")))
    }

    fn statement(&mut self) -> Read<Option<Statement>> {
        let Some(keyword) = self.next_word()? else { return Ok(None) };
        Ok(Some(match keyword {
            _ if self.open_procedure.is_none()
                && let Some(&opcode) =
                    Opcode::ALL.iter().find(|opcode| opcode.name() == keyword) =>
            {
                self.verbatim(opcode)?
            }
            _ if let Some(opcode) = mnemonics::opcode(keyword) => self.instruction(opcode)?,
            mnemonics::PARAMETER => {
                Statement::Parameter(self.in_procedure().and_then(|()| self.operand())?)
            }
            mnemonics::SIGN_EXTEND => match self.number()? {
                1 => self.instruction(Opcode::Sex8)?,
                2 => self.instruction(Opcode::Sex16)?,
                _ => return Err(Diagnostic::error("only 1 or 2 bytes can be sign-extended")),
            },
            "byte" => match self.number()? {
                1 => Statement::Bytes(vec![self.number()? as u8]),
                4 => Statement::Word(self.number()?.into()),
                _ => return Err(Diagnostic::error("`byte` takes a size of 1 or 4")),
            },
            "words" => return self.list(|word| Statement::Word(word.into())),
            "targets" => return self.list(|target| Statement::Target(target as u32)),
            "text" => Statement::Bytes(
                unquote(self.rest())
                    .ok_or_else(|| Diagnostic::error("expected quoted text after this"))?,
            ),
            "address" => Statement::Word(self.operand()?),
            "LABELV" => Statement::Label(self.definition()?),
            "equ" => Statement::Equate(self.definition()?, self.number()?),
            "proc" => self.procedure()?,
            "endproc" => {
                self.in_procedure()?;
                self.open_procedure = None;
                Statement::EndProcedure
            }
            "skip" => Statement::Skip(self.size(limits::DATA_SIZE)?),
            "align" => Statement::Align(self.size(limits::DATA_SIZE)?.max(1)),
            "file" | "line" => return self.position(keyword),
            _ if mnemonics::WITHOUT_EFFECT.contains(&keyword) => return Ok(None),
            _ if let Some(&segment) = Segment::ALL.iter().find(|s| s.name() == keyword) => {
                Statement::Segment(segment)
            }
            _ => {
                let help =
                    did_you_mean(keyword, mnemonics::all().map(|(name, _)| name).chain(DIRECTIVES));
                return Err(
                    Diagnostic::error(format!("unknown instruction `{keyword}`")).help(help)
                );
            }
        }))
    }

    fn in_procedure(&self) -> Read<()> {
        self.open_procedure.map(drop).ok_or_else(|| Diagnostic::error("this is outside any `proc`"))
    }

    fn instruction(&mut self, opcode: Opcode) -> Read<Statement> {
        self.in_procedure()?;
        self.arguments = if opcode == Opcode::Call {
            0
        } else {
            self.arguments + usize::from(opcode == Opcode::Arg)
        };
        if opcode == Opcode::Arg && self.arguments > limits::ARGUMENTS {
            return Err(Diagnostic::error(format!(
                "a call has at most {} arguments",
                limits::ARGUMENTS
            )));
        }
        let operand = match opcode {
            Opcode::BlockCopy => {
                (self.size(limits::DATA_SIZE)?.next_multiple_of(WORD) as i32).into()
            }
            _ if mnemonics::takes_operand(opcode) => self.operand()?,
            _ => Operand::default(),
        };
        Ok(Statement::Instruction(opcode, operand))
    }

    fn verbatim(&mut self, opcode: Opcode) -> Read<Statement> {
        let operand = match opcode.operand() {
            OperandKind::None => Operand::default(),
            OperandKind::Byte => (self.size(u8::MAX.into())? as i32).into(),
            OperandKind::Word | OperandKind::Target => self.operand()?,
        };
        Ok(Statement::Verbatim(opcode, operand))
    }

    /// Adds a statement for each number in the rest of the line.
    fn list(&mut self, statement: fn(i32) -> Statement) -> Read<Option<Statement>> {
        while let Some(number) = self.next_word()? {
            self.assembly.statements.push(statement(parse_number(number)?));
        }
        Ok(None)
    }

    fn procedure(&mut self) -> Read<Statement> {
        let id = self.definition()?;
        if self.open_procedure.replace(id).is_some() {
            return Err(Diagnostic::error("the `proc` before this one has no `endproc`"));
        }
        self.arguments = 0;
        let locals = self.size(limits::FRAME_SIZE)?.next_multiple_of(WORD);
        let frame =
            FrameSize { locals, arguments: self.size(limits::FRAME_SIZE)?.next_multiple_of(WORD) };
        if frame.total() > limits::FRAME_SIZE {
            return Err(Diagnostic::error(format!(
                "a frame has at most {} bytes",
                limits::FRAME_SIZE
            )));
        }
        Ok(Statement::Procedure(id, frame))
    }

    /// `file "path"` or `line number`.
    fn position(&mut self, keyword: &str) -> Read<Option<Statement>> {
        if keyword == "file" {
            let path = String::from_utf8_lossy(self.rest().trim_ascii());
            self.assembly.files.push(path.trim_matches('"').replace('\\', "/"));
            return Ok(None);
        }
        let (line, file) = (self.number()? as u32, self.assembly.files.len().checked_sub(1));
        Ok(file.map(|file| Statement::Line { file: file as u32, line }))
    }

    fn definition(&mut self) -> Read<SymbolId> {
        let name = self.word("a name")?;
        let id = self.symbol(name);
        let is_fallback =
            self.rest().trim_ascii_end().ends_with(b" static") && !self.rest().contains(&b';');
        let symbol = &mut self.assembly.symbols[id.0 as usize];
        symbol.is_fallback = is_fallback;
        let site = symbol.site.replace(Site::new(self.file, self.word.clone()));
        match self.symbols.insert(name, (id, true)) {
            Some((_, true)) => Err(Diagnostic::error(format!("`{name}` is defined twice"))
                .note(site, "the earlier one is here")),
            _ => Ok(id),
        }
    }

    fn symbol(&mut self, name: &'a str) -> SymbolId {
        let add = || {
            (
                self.assembly
                    .add_symbol(name.into(), Some(Site::new(self.file, self.word.clone()))),
                false,
            )
        };
        self.symbols.entry(name).or_insert_with(add).0
    }

    fn number(&mut self) -> Read<i32> {
        parse_number(self.word("a number")?)
    }

    fn size(&mut self, most: u32) -> Read<u32> {
        match self.number()? as u32 {
            size if size <= most => Ok(size),
            _ => Err(Diagnostic::error(format!("expected a size from 0 to {most}"))),
        }
    }

    /// `(symbol | number) (("+" | "-") number)*`
    fn operand(&mut self) -> Read<Operand> {
        let mut rest = self.word("a symbol or a number")?;
        let mut operand = Operand::default();
        if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            operand.symbol = Some(self.symbol(take_term(&mut rest)));
        }
        while !rest.is_empty() {
            operand.offset = operand.offset.wrapping_add(parse_number(take_term(&mut rest))?);
        }
        Ok(operand)
    }
}

/// Splits off everything before the next sign.
fn take_term<'a>(rest: &mut &'a str) -> &'a str {
    let end = rest.char_indices().skip(1).find(|(_, c)| matches!(c, '+' | '-'));
    let term;
    (term, *rest) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
    term
}

/// Signed or unsigned, modulo 2^32.
fn parse_number(text: &str) -> Read<i32> {
    let number = text
        .parse::<i128>()
        .map_err(|_| Diagnostic::error(format!("`{text}` is not a decimal number")))?;
    Ok(number as i32)
}
