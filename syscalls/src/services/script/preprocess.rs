//! Follows a script's directives: includes, macros and conditions.

use super::Halt;
use super::lexer::{Kind, Lexer, Token};
use super::macros::Macros;
use crate::files::Name;
use crate::limits;
use crate::services::open_files::OpenFiles;

/// Where an `#if` has got to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    /// None has been taken yet.
    Waiting,
    Taken,
    /// One has been taken, or the whole `#if` is in a branch that was not.
    Done,
}

pub(super) struct Preprocessor<'a> {
    files: &'a OpenFiles,
    pub(super) macros: Macros,
    branches: Vec<Branch>,
    pub(super) out: Vec<Token>,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn new(files: &'a OpenFiles, macros: Macros) -> Self {
        Self { files, macros, branches: Vec::new(), out: Vec::new() }
    }

    /// Adds the tokens of a file, and returns false if there is no such file.
    pub(super) fn include(&mut self, name: &[u8], depth: usize) -> Result<bool, Halt> {
        limits::SCRIPT_NESTING.check(depth)?;
        let Some(name) = Name::from_bytes(name) else { return Ok(false) };
        let Some(text) = self.files.read_whole(&name)? else { return Ok(false) };
        self.macros.spend_on_text(&text)?;
        let mut lexer = Lexer::new(&text, name.as_str());
        let tokens: Vec<Token> = lexer.by_ref().take(limits::SCRIPT_TOKENS.most + 1).collect();
        self.macros.spend(&tokens)?;
        let is_directive = |token: &Token| token.starts_line && token.is("#");
        let mut rest = &tokens[..];
        while let [first, others @ ..] = rest {
            let ends = |token: &Token| {
                if is_directive(first) { token.starts_line } else { is_directive(token) }
            };
            let (run, after) =
                rest.split_at(1 + others.iter().position(ends).unwrap_or(others.len()));
            match run {
                [_, verb, operands @ ..] if is_directive(first) => {
                    self.directive(verb, operands, depth)?
                }
                _ if self.is_active() => self.macros.expand(run, &mut self.out)?,
                _ => {}
            }
            rest = after;
        }
        if lexer.is_done() { Ok(true) } else { Err(Halt::Mistake) }
    }

    fn is_active(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    fn directive(&mut self, verb: &Token, operands: &[Token], depth: usize) -> Result<(), Halt> {
        match (&*verb.text, operands) {
            (verb @ (b"if" | b"ifdef" | b"ifndef"), _) => {
                let branch =
                    if self.is_active() { self.try_branch(verb, operands)? } else { Branch::Done };
                self.branches.push(branch);
            }
            (verb @ (b"elif" | b"else"), _) => {
                let branch = match self.branches.pop().ok_or(Halt::Mistake)? {
                    Branch::Waiting => self.try_branch(verb, operands)?,
                    Branch::Taken | Branch::Done => Branch::Done,
                };
                self.branches.push(branch);
            }
            (b"endif", _) => drop(self.branches.pop().ok_or(Halt::Mistake)?),
            _ if !self.is_active() => {}
            (b"define", _) => self.macros.define(operands)?,
            (b"undef", [name]) => self.macros.undefine(name),
            (b"include", _) => {
                let parts = operands.iter().filter(|part| !part.is("<") && !part.is(">"));
                let name: Vec<u8> = parts.flat_map(|part| part.text.iter().copied()).collect();
                self.include(&name, depth + 1)?.then_some(()).ok_or(Halt::Mistake)?;
            }
            (b"pragma", _) => {}
            _ => return Err(Halt::Mistake),
        }
        Ok(())
    }

    fn try_branch(&mut self, verb: &[u8], operands: &[Token]) -> Result<Branch, Halt> {
        let is_taken = match (verb, operands) {
            (b"else", _) => true,
            (b"ifdef", [name @ Token { kind: Kind::Name, .. }, ..]) => self.macros.is_defined(name),
            (b"ifndef", [name @ Token { kind: Kind::Name, .. }, ..]) => {
                !self.macros.is_defined(name)
            }
            _ => self.macros.evaluate(operands, true)? != 0.0,
        };
        Ok(if is_taken { Branch::Taken } else { Branch::Waiting })
    }
}
