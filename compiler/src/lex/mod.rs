//! Text to tokens, and the values of literal tokens.

pub(crate) mod literal;
mod names;
mod scanner;

pub(crate) use names::{Name, Names};
pub(crate) use scanner::{Lexed, Lexeme};

use crate::source::Span;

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
