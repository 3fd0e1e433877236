//! The parser: tokens in, a syntax tree out, even when there are errors.

pub(crate) mod ast;
mod attributes;
mod declaration;
mod declarator;
mod expression;
mod recovery;
mod specifiers;
mod statement;

use foldhash::HashSet;

use self::ast::{Ident, Unit};
use crate::c::context::{Context, Reported};
use crate::c::lex::{Name, Span, Token, TokenKind};
use crate::c::scopes::Scopes;
use crate::diagnostic::Diagnostic;
use crate::limits;

type Parsed<T> = Result<T, Reported>;

/// Fails only when the errors leave nothing worth checking.
pub(crate) fn parse(cx: &mut Context, tokens: &mut Vec<Token>) -> Parsed<Unit> {
    attributes::remove(cx, tokens);
    let mut parser = Parser {
        cx,
        tokens,
        at: 0,
        meanings: Scopes::default(),
        skipped: HashSet::default(),
        depth: 0,
        deepest: 0,
        gave_up: false,
    };
    let mut items = Vec::new();
    while !parser.is_done() {
        if !parser.eat(Name::SEMICOLON) {
            let start = parser.at;
            items.extend(parser.recovering(Parser::item).map(|item| (item, start..parser.at)));
        }
    }
    if parser.gave_up { Err(Reported) } else { Ok(Unit { items, skipped: parser.skipped }) }
}

struct Parser<'a> {
    cx: &'a mut Context,
    /// They finish with [`TokenKind::End`].
    tokens: &'a [Token],
    at: usize,
    /// C cannot be parsed without knowing which names are types.
    meanings: Scopes<Meaning>,
    skipped: HashSet<Name>,
    /// The level in the tree of what is being parsed, and of the deepest node within it.
    depth: u32,
    deepest: u32,
    gave_up: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Type,
    Value,
}

impl Parser<'_> {
    fn peek(&self) -> Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn previous(&self) -> Token {
        self.tokens[self.at.saturating_sub(1)]
    }

    fn bump(&mut self) -> Token {
        let token = self.peek();
        self.at += usize::from(token.kind != TokenKind::End);
        token
    }

    fn at(&self, text: Name) -> bool {
        self.peek().text == text
    }

    fn eat(&mut self, text: Name) -> bool {
        let found = self.at(text);
        self.at += usize::from(found);
        found
    }

    fn is_done(&self) -> bool {
        self.gave_up || self.peek().kind == TokenKind::End
    }

    fn expect(&mut self, text: Name) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{}`", self.cx.text(text))))
        }
    }

    fn identifier(&mut self) -> Parsed<Ident> {
        self.eat_identifier().ok_or_else(|| self.expected("a name"))
    }

    fn eat_identifier(&mut self) -> Option<Ident> {
        let token = is_name(self.peek()).then(|| self.bump())?;
        Some(Ident { name: token.text, span: token.span })
    }

    /// From `start` to the last token read.
    fn span_from(&self, start: Span) -> Span {
        self.cx.sources.join(start, self.previous().span)
    }

    /// Parses something one level further down the tree. Later stages recurse over the tree, so
    /// bounding its height here keeps them all within the stack.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Notes that what has been parsed at this level is about to become an operand.
    fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest <= limits::NESTING {
            return Ok(());
        }
        if !std::mem::replace(&mut self.gave_up, true) {
            self.cx.too_deep(self.peek().span);
        }
        Err(Reported)
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.meanings.enter();
        let result = parse(self);
        self.meanings.leave();
        result
    }

    /// Parses `{`, then items up to `}`, leaving out those with errors.
    fn braced<T>(&mut self, parse: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let open = self.peek().span;
        self.expect(Name::LBRACE)?;
        let mut items = Vec::new();
        while !self.eat(Name::RBRACE) {
            if self.is_done() {
                if !std::mem::replace(&mut self.gave_up, true) {
                    let error = Diagnostic::error("expected `}`, found the end of the file");
                    let error = error.note(self.cx.site(open), "this `{` is never closed");
                    self.cx.report(self.peek().span, error);
                }
                return Err(Reported);
            }
            items.extend(self.recovering(&parse));
        }
        Ok(items)
    }

    /// Parses items separated by commas up to `}`. The last may have a comma too.
    fn comma_list<T>(&mut self, parse: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(Name::RBRACE) {
            items.push(parse(self)?);
            if !self.eat(Name::COMMA) && !self.at(Name::RBRACE) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(items)
    }
}

fn is_name(token: Token) -> bool {
    token.kind == TokenKind::Identifier && !token.text.is_keyword()
}
