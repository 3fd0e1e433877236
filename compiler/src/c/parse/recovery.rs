//! Syntax errors: what is said of them, and where parsing takes up again.

use super::{Parsed, Parser, is_name};
use crate::c::context::Reported;
use crate::c::lex::{Name, Span, Token, TokenKind};

impl Parser<'_> {
    /// A `;` that is missing at the end of a line is reported there, and taken as read.
    pub(super) fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(Name::SEMICOLON) {
            return Ok(());
        }
        let (previous, next) = (self.previous().span, self.peek());
        let line = |span| self.cx.sources.line_number(span);
        if next.text != Name::RBRACE
            && next.kind != TokenKind::End
            && line(previous) == line(next.span)
        {
            return Err(self.expected("`;`"));
        }
        let previous = self.cx.sources.origin(previous);
        let message = format!("expected `;`, found {}", self.describe(next));
        self.cx.error(Span { start: previous.end, ..previous }, message);
        Ok(())
    }

    fn describe(&self, token: Token) -> String {
        match token.kind {
            TokenKind::End => "the end of the file".into(),
            // It may be invisible, as a non-breaking space from a web page is.
            TokenKind::Stray if self.cx.names.bytes(token.text) != b"\\" => {
                format!("`{}`", self.cx.text(token.text).escape_debug())
            }
            _ => format!("`{}`", self.cx.text(token.text)),
        }
    }

    pub(super) fn expected(&mut self, what: &str) -> Reported {
        let token = self.peek();
        let message = match (token.kind, self.cx.names.bytes(token.text)) {
            (TokenKind::Stray, b"\"") => "this string does not end on its line".into(),
            (TokenKind::Stray, b"'") => "this character constant does not end on its line".into(),
            (TokenKind::Stray, _) => format!("stray {} in the program", self.describe(token)),
            _ => format!("expected {what}, found {}", self.describe(token)),
        };
        self.cx.error(token.span, message)
    }

    pub(super) fn unsupported(&mut self, what: &str) -> Reported {
        self.cx.error(self.peek().span, format!("{what} not supported"))
    }

    /// Parses a statement or declaration. After an error, skips to where the next should start.
    pub(super) fn recovering<T>(&mut self, parse: impl Fn(&mut Self) -> Parsed<T>) -> Option<T> {
        let start = self.at;
        let result = parse(self).ok();
        self.gave_up |= self.cx.diagnostics.is_full();
        if result.is_none() && !self.gave_up {
            self.skip_from(start);
            let skipped = self.tokens[start..self.at].iter().filter(|token| is_name(**token));
            self.skipped.extend(skipped.map(|token| token.text));
        }
        result
    }

    fn skip_from(&mut self, start: usize) {
        let error = std::mem::replace(&mut self.at, start);
        let is_for = self.at(Name::FOR);
        let (mut braces, mut parentheses) = (0usize, 0usize);
        while !self.is_done() {
            if self.at(Name::RBRACE) && braces == 0 && self.at > start {
                return;
            }
            let text = self.bump().text;
            match text {
                Name::LBRACE => braces += 1,
                Name::RBRACE => braces = braces.saturating_sub(1),
                Name::LPAREN => parentheses += 1,
                Name::RPAREN => parentheses = parentheses.saturating_sub(1),
                _ => {}
            }
            let may_end = match text {
                Name::SEMICOLON => !is_for || parentheses == 0,
                Name::RBRACE => {
                    !matches!(self.peek().text, Name::SEMICOLON | Name::COMMA | Name::RPAREN)
                }
                _ => false,
            };
            if may_end && braces == 0 && self.at > error && !self.at(Name::ELSE) {
                return;
            }
        }
    }
}
