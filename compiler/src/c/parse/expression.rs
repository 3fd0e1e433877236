//! Expressions.

use super::ast::{Expr, ExprKind, TypeName, TypeOrExpr, UnaryOp};
use super::{Meaning, Parsed, Parser, is_name};
use crate::c::lex::{Name, Span, Token, TokenKind};
use crate::c::operator::{Arithmetic, BinaryOp};

impl Parser<'_> {
    fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    /// `"(" expression ")"`
    pub(super) fn parenthesized(&mut self) -> Parsed<Expr> {
        self.expect(Name::LPAREN)?;
        let expr = self.expression()?;
        self.expect(Name::RPAREN)?;
        Ok(expr)
    }

    /// `assignment,+`
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.assignment()?;
        if !self.at(Name::COMMA) {
            return Ok(first);
        }
        let (start, mut list) = (first.span, vec![first]);
        while self.eat(Name::COMMA) {
            list.push(self.assignment()?);
        }
        Ok(self.node(start, ExprKind::Comma(list)))
    }

    /// `conditional (assignment-operator assignment)?`
    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.nested(|p| {
            let target = p.conditional()?;
            let op = Arithmetic::of_assignment(p.peek().text);
            if op.is_none() && !p.at(Name::ASSIGN) {
                return Ok(target);
            }
            p.bump();
            let (start, operands) = (target.span, [target, p.assignment()?]);
            Ok(p.node(start, ExprKind::Assign(op, operands.into())))
        })
    }

    pub(super) fn constant(&mut self) -> Parsed<Expr> {
        self.nested(Self::conditional)
    }

    /// `binary ("?" expression? ":" conditional)?`
    fn conditional(&mut self) -> Parsed<Expr> {
        let test = self.binary(0)?;
        if !self.eat(Name::QUESTION) {
            return Ok(test);
        }
        if self.eat(Name::COLON) {
            let (start, operands) = (test.span, [test, self.nested(Self::conditional)?]);
            return Ok(self.node(start, ExprKind::Fallback(operands.into())));
        }
        let yes = self.expression()?;
        self.expect(Name::COLON)?;
        let (start, operands) = (test.span, [test, yes, self.nested(Self::conditional)?]);
        Ok(self.node(start, ExprKind::Conditional(operands.into())))
    }

    /// `unary (operator unary)*`, for operators of a precedence greater than `above`.
    fn binary(&mut self, above: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        while let Some(op) = BinaryOp::of(self.peek().text).filter(|op| op.precedence() > above) {
            self.bump();
            self.deepen()?;
            let (start, operands) =
                (left.span, [left, self.nested(|p| p.binary(op.precedence()))?]);
            left = self.node(start, ExprKind::Binary(op, operands.into()));
        }
        Ok(left)
    }

    /// `(prefix-operator | "(" type-name ")") unary | "sizeof" "(" type-name ")" | postfix`
    fn unary(&mut self) -> Parsed<Expr> {
        let Token { text, span: start, .. } = self.peek();
        let operand = |p: &mut Self| {
            p.bump();
            p.nested(Self::unary).map(Box::new)
        };
        let kind = match text {
            _ if let Some(op) = unary_operator(text) => ExprKind::Unary(op, operand(self)?),
            _ if let Some(op) = step_operator(text) => {
                ExprKind::Step { op, postfix: false, target: operand(self)? }
            }
            Name::SIZEOF => ExprKind::SizeOf(self.nested(Self::measured)?.into()),
            Name::ALIGNOF => ExprKind::AlignOf(self.nested(Self::measured)?.into()),
            Name::AND => return Err(self.unsupported("the address of a label is")),
            Name::LPAREN if self.starts_type(1) => {
                let ty = self.parenthesized_type()?;
                if self.at(Name::LBRACE) {
                    return self.compound_literal(start, ty);
                }
                ExprKind::Cast(ty.into(), self.nested(Self::unary)?.into())
            }
            _ => return self.primary().and_then(|primary| self.postfix(primary)),
        };
        Ok(self.node(start, kind))
    }

    fn parenthesized_type(&mut self) -> Parsed<TypeName> {
        self.bump();
        let ty = self.type_name()?;
        self.expect(Name::RPAREN)?;
        Ok(ty)
    }

    /// `sizeof` or `_Alignof`, and its operand.
    fn measured(&mut self) -> Parsed<TypeOrExpr> {
        self.bump();
        let start = self.peek().span;
        if !(self.at(Name::LPAREN) && self.starts_type(1)) {
            return self.unary().map(TypeOrExpr::Expr);
        }
        let ty = self.parenthesized_type()?;
        match self.at(Name::LBRACE) {
            true => self.compound_literal(start, ty).map(TypeOrExpr::Expr),
            false => Ok(TypeOrExpr::Type(ty)),
        }
    }

    fn compound_literal(&mut self, start: Span, ty: TypeName) -> Parsed<Expr> {
        let kind = ExprKind::CompoundLiteral(ty.into(), self.initializer()?.into());
        self.postfix(self.node(start, kind))
    }

    /// `("[" expression "]" | "(" assignment,* ")" | "." name | "->" name | "++" | "--")*`
    fn postfix(&mut self, mut expr: Expr) -> Parsed<Expr> {
        loop {
            let (start, text) = (expr.span, self.peek().text);
            let kind = if self.eat(Name::LBRACKET) {
                let operands = [expr, self.expression()?];
                self.expect(Name::RBRACKET)?;
                ExprKind::Index(operands.into())
            } else if self.eat(Name::LPAREN) {
                ExprKind::Call(expr.into(), self.arguments()?)
            } else if self.eat(Name::DOT) || self.eat(Name::ARROW) {
                let member = self.identifier()?.into();
                ExprKind::Member { record: expr.into(), member, arrow: text == Name::ARROW }
            } else if let Some(op) = step_operator(text) {
                self.bump();
                ExprKind::Step { op, postfix: true, target: expr.into() }
            } else {
                return Ok(expr);
            };
            self.deepen()?;
            expr = self.node(start, kind);
        }
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(Name::RPAREN) {
            if !arguments.is_empty() && !self.eat(Name::COMMA) {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.assignment()?);
        }
        Ok(arguments)
    }

    /// `name | number | character | string+ | "(" (expression | block) ")" | builtin`
    fn primary(&mut self) -> Parsed<Expr> {
        let token = self.peek();
        let is_value = is_name(token) && self.meanings.get(token.text) != Some(&Meaning::Type);
        let leaf = match (token.kind, token.text) {
            (_, name) if is_value => ExprKind::Name(name),
            (TokenKind::Number, text) => ExprKind::Number(text),
            (TokenKind::Character, text) => ExprKind::Character(text),
            (_, Name::FUNC) => ExprKind::FunctionName,
            (_, Name::VA_START) => ExprKind::VariadicStart,
            _ => return self.compound_primary().map(|kind| self.node(token.span, kind)),
        };
        self.bump();
        Ok(Expr { kind: leaf, span: token.span })
    }

    fn compound_primary(&mut self) -> Parsed<ExprKind> {
        if self.peek().kind == TokenKind::String {
            return Ok(ExprKind::String(self.strings()));
        }
        let first = self.peek().text;
        if !matches!(first, Name::LPAREN | Name::GENERIC | Name::VA_ARG) {
            return Err(self.expected("an expression"));
        }
        self.at += usize::from(first != Name::LPAREN);
        self.expect(Name::LPAREN)?;
        let kind = match first {
            Name::GENERIC => self.generic_selection()?,
            Name::VA_ARG => {
                let list = self.assignment()?;
                self.expect(Name::COMMA)?;
                ExprKind::VariadicNext(list.into(), self.type_name()?.into())
            }
            _ if self.at(Name::LBRACE) => ExprKind::Statements(self.scoped(Self::block)?.into()),
            _ => self.expression()?.kind,
        };
        self.expect(Name::RPAREN)?;
        Ok(kind)
    }

    /// `assignment ("," (type-name | "default") ":" assignment)*`
    fn generic_selection(&mut self) -> Parsed<ExprKind> {
        let (selector, mut choices) = (self.assignment()?, Vec::new());
        while self.eat(Name::COMMA) {
            let ty = (!self.eat(Name::DEFAULT)).then(|| self.type_name()).transpose()?;
            self.expect(Name::COLON)?;
            choices.push((ty, self.assignment()?));
        }
        Ok(ExprKind::Generic(selector.into(), choices))
    }

    pub(super) fn strings(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| (self.peek().kind == TokenKind::String).then(|| self.bump()))
            .collect()
    }
}

fn unary_operator(token: Name) -> Option<UnaryOp> {
    Some(match token {
        Name::PLUS => UnaryOp::Plus,
        Name::MINUS => UnaryOp::Minus,
        Name::TILDE => UnaryOp::Complement,
        Name::BANG => UnaryOp::Not,
        Name::STAR => UnaryOp::Deref,
        Name::AMPERSAND => UnaryOp::AddressOf,
        _ => return None,
    })
}

fn step_operator(token: Name) -> Option<Arithmetic> {
    match token {
        Name::INCREMENT => Some(Arithmetic::Add),
        Name::DECREMENT => Some(Arithmetic::Sub),
        _ => None,
    }
}
