//! Statements.

use super::ast::{Block, Expr, Label, Loop, Stmt, StmtKind};
use super::{Parsed, Parser, is_name};
use crate::c::lex::{Name, Token};

impl Parser<'_> {
    /// `"{" (declaration | statement)* "}"`, in the scope that the caller has opened.
    pub(super) fn block(&mut self) -> Parsed<Block> {
        let statements = self.braced(|p| p.nested(Self::block_item))?;
        Ok(Block { statements, end: self.previous().span })
    }

    fn block_item(&mut self) -> Parsed<Stmt> {
        if !self.at_declaration() {
            return self.statement();
        }
        let span = self.peek().span;
        Ok(Stmt { kind: StmtKind::Declaration(self.declaration()?.into()), span })
    }

    fn at_declaration(&self) -> bool {
        let (token, next) = (self.peek(), self.ahead(1));
        let unknown_pointer_type =
            is_name(token) && self.meanings.get(token.text).is_none() && next.text == Name::STAR;
        self.at(Name::STATIC_ASSERT)
            || unknown_pointer_type
            || (self.starts_type(0) && next.text != Name::COLON)
    }

    /// The statement that an `if`, a `switch` or a loop governs.
    fn body(&mut self) -> Parsed<Stmt> {
        self.nested(Self::statement)
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let Token { text, span, .. } = self.peek();
        let kind = match text {
            Name::LBRACE => StmtKind::Block(self.scoped(Self::block)?),
            Name::IF => self.conditional_statement()?,
            Name::SWITCH => {
                self.bump();
                StmtKind::Switch(self.parenthesized()?, self.body()?.into())
            }
            Name::WHILE => StmtKind::Loop(self.while_loop()?.into()),
            Name::DO => StmtKind::Loop(self.do_loop()?.into()),
            Name::FOR => StmtKind::Loop(self.scoped(Self::for_loop)?.into()),
            Name::ASM => return Err(self.unsupported("inline assembly is")),
            Name::ELSE => return Err(self.cx.error(span, "`else` without an `if`")),
            _ if self.at_label() => self.labeled()?,
            _ => self.simple_statement()?,
        };
        Ok(Stmt { kind, span })
    }

    /// `("goto" name | "break" | "continue" | "return"? expression?) ";"`
    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        let kind = if self.eat(Name::GOTO) {
            if self.at(Name::STAR) {
                return Err(self.unsupported("a computed `goto` is"));
            }
            StmtKind::Goto(self.identifier()?)
        } else if self.eat(Name::BREAK) {
            StmtKind::Break
        } else if self.eat(Name::CONTINUE) {
            StmtKind::Continue
        } else if self.eat(Name::RETURN) {
            StmtKind::Return(self.expression_before(Name::SEMICOLON)?)
        } else {
            self.expression_before(Name::SEMICOLON)?.map_or(StmtKind::Empty, StmtKind::Expr)
        };
        self.semicolon()?;
        Ok(kind)
    }

    fn expression_before(&mut self, end: Name) -> Parsed<Option<Expr>> {
        (!self.at(end)).then(|| self.expression()).transpose()
    }

    /// `"if" "(" expression ")" statement ("else" statement)?`
    fn conditional_statement(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        while self.eat(Name::IF) {
            arms.push((self.parenthesized()?, self.body()?));
            if !self.eat(Name::ELSE) {
                return Ok(StmtKind::If(arms, None));
            }
        }
        Ok(StmtKind::If(arms, Some(self.body()?.into())))
    }

    /// `"while" "(" expression ")" statement`
    fn while_loop(&mut self) -> Parsed<Loop> {
        self.bump();
        let condition = Some(self.parenthesized()?);
        Ok(Loop { setup: None, condition, step: None, body: self.body()?, tests_first: true })
    }

    /// `"do" statement "while" "(" expression ")" ";"`
    fn do_loop(&mut self) -> Parsed<Loop> {
        self.bump();
        let body = self.body()?;
        self.expect(Name::WHILE)?;
        let condition = Some(self.parenthesized()?);
        self.semicolon()?;
        Ok(Loop { setup: None, condition, step: None, body, tests_first: false })
    }

    /// `"for" "(" (declaration | expression? ";") expression? ";" expression? ")" statement`
    fn for_loop(&mut self) -> Parsed<Loop> {
        self.bump();
        self.expect(Name::LPAREN)?;
        let setup = if self.at_declaration() {
            Some(self.block_item()?)
        } else {
            let setup = self.expression_before(Name::SEMICOLON)?;
            self.expect(Name::SEMICOLON)?;
            setup.map(|expr| Stmt { span: expr.span, kind: StmtKind::Expr(expr) })
        };
        let condition = self.expression_before(Name::SEMICOLON)?;
        self.expect(Name::SEMICOLON)?;
        let step = self.expression_before(Name::RPAREN)?;
        self.expect(Name::RPAREN)?;
        Ok(Loop { setup, condition, step, body: self.body()?, tests_first: true })
    }

    fn at_label(&self) -> bool {
        self.at(Name::CASE)
            || self.at(Name::DEFAULT)
            || (is_name(self.peek()) && self.ahead(1).text == Name::COLON)
    }

    /// `((name | "case" range | "default") ":")+ (declaration | statement)?`
    fn labeled(&mut self) -> Parsed<StmtKind> {
        let mut labels = Vec::new();
        while self.at_label() {
            let token = self.bump();
            let label = match token.text {
                Name::CASE => Label::Case(self.range()?),
                Name::DEFAULT => Label::Default,
                name => Label::Named(name),
            };
            labels.push((label, self.span_from(token.span)));
            self.expect(Name::COLON)?;
        }
        let statement = match self.at(Name::RBRACE) {
            true => Stmt { kind: StmtKind::Empty, span: self.peek().span },
            false => self.nested(Self::block_item)?,
        };
        Ok(StmtKind::Labeled(labels, statement.into()))
    }
}
