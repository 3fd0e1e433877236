//! Text to tokens.

mod names;
mod scanner;
mod span;

use std::sync::Arc;

pub(crate) use self::names::{Name, Names};
pub(crate) use self::scanner::{Lexed, Lexeme};
pub(crate) use self::span::{ExpansionId, FileId, SourceMap, Span};
use crate::memo::Memo;
use crate::source::SourceFile;

/// Scans each file once, however many translation units include it.
#[derive(Default)]
pub(crate) struct Lexer(Memo<Arc<SourceFile>, Arc<Lexed>>);

impl Lexer {
    pub(crate) fn lex(&self, file: &Arc<SourceFile>) -> Arc<Lexed> {
        self.0.get(Arc::clone(file), || Lexed::new(file.text()).into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// Keywords are identifiers too.
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    /// A byte that starts no token, which is an error only if it reaches the parser.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    /// The spelling, with any quotes.
    pub(crate) text: Name,
    pub(crate) span: Span,
    pub(crate) after_space: bool,
    /// It named a macro while that macro was being expanded, and so is never expanded.
    pub(crate) inert: bool,
}

impl Token {
    pub(crate) fn new(kind: TokenKind, text: Name, span: Span) -> Self {
        Self { kind, text, span, after_space: false, inert: false }
    }

    pub(crate) fn end(span: Span) -> Self {
        Self::new(TokenKind::End, Name::EMPTY, span)
    }
}
