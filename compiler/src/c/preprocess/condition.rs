//! The expressions of `#if`, which are worked out in 64 bits.

use super::Preprocessor;
use crate::c::context::{Context, Reported};
use crate::c::lex::{Name, Token, TokenKind};
use crate::c::literal::{self, Number};
use crate::c::operator::{Arithmetic, BinaryOp};
use crate::limits;

impl Preprocessor<'_> {
    /// Whether the line of an `#if` or `#elif` is true. A malformed one is false.
    pub(super) fn condition(&mut self, keyword: Token, line: Vec<Token>) -> Result<bool, Reported> {
        let end = line.last().unwrap_or(&keyword).span;
        let tokens = self.isolated(line, end, Self::expand_condition)?;
        let mut evaluator = Evaluator { cx: self.cx, tokens: &tokens, depth: 0 };
        Ok(evaluator.whole().is_ok_and(|value| value.bits != 0))
    }

    /// Expands macros, and answers each `defined`.
    fn expand_condition(&mut self) -> Result<Vec<Token>, Reported> {
        let mut tokens = Vec::new();
        loop {
            let token = self.next_expanded()?;
            tokens.push(if token.text == Name::DEFINED { self.defined(token)? } else { token });
            if token.kind == TokenKind::End {
                return Ok(tokens);
            }
        }
    }

    fn defined(&mut self, keyword: Token) -> Result<Token, Reported> {
        let first = self.next_unexpanded()?;
        let name = if first.text == Name::LPAREN { self.next_unexpanded()? } else { first };
        let closed = first.text != Name::LPAREN || self.next_unexpanded()?.text == Name::RPAREN;
        if name.kind != TokenKind::Identifier || !closed {
            self.cx.error(keyword.span, "expected `defined NAME` or `defined(NAME)`");
        }
        let answer = if self.macros.get(name.text).is_some() { b"1" } else { b"0" };
        Ok(Token::new(TokenKind::Number, self.cx.names.intern(answer), keyword.span))
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    unsigned: bool,
}

impl Value {
    fn signed(bits: impl Into<i64>) -> Self {
        Self { bits: bits.into(), unsigned: false }
    }
}

/// Parses and evaluates at once. `live` is false in an operand that is not evaluated.
struct Evaluator<'a> {
    cx: &'a mut Context,
    /// They finish with [`TokenKind::End`].
    tokens: &'a [Token],
    depth: u32,
}

impl Evaluator<'_> {
    fn next(&mut self) -> Token {
        let token = self.tokens[0];
        self.tokens = &self.tokens[usize::from(token.kind != TokenKind::End)..];
        token
    }

    fn expect(&mut self, text: Name, description: &str) -> Result<(), Reported> {
        match self.next() {
            token if token.text == text => Ok(()),
            token => Err(self.cx.error(token.span, format!("expected {description} in `#if`"))),
        }
    }

    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Value, Reported>,
    ) -> Result<Value, Reported> {
        if self.depth == limits::NESTING {
            return Err(self.cx.too_deep(self.tokens[0].span));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    fn whole(&mut self) -> Result<Value, Reported> {
        let value = self.conditional(true)?;
        self.expect(Name::EMPTY, "an operator")?;
        Ok(value)
    }

    fn conditional(&mut self, live: bool) -> Result<Value, Reported> {
        let test = self.binary(0, live)?;
        if self.tokens[0].text != Name::QUESTION {
            return Ok(test);
        }
        self.next();
        let yes = self.nested(|this| this.conditional(live && test.bits != 0))?;
        self.expect(Name::COLON, "`:`")?;
        let no = self.nested(|this| this.conditional(live && test.bits == 0))?;
        let bits = if test.bits != 0 { yes.bits } else { no.bits };
        Ok(Value { bits, unsigned: yes.unsigned || no.unsigned })
    }

    fn binary(&mut self, above: u8, live: bool) -> Result<Value, Reported> {
        let mut left = self.nested(|this| this.unary(live))?;
        while let Some(op) = BinaryOp::of(self.tokens[0].text).filter(|op| op.precedence() > above)
        {
            let span = self.next().span;
            let decided = matches!(op, BinaryOp::Logical(op) if op.decisive() == (left.bits != 0));
            let right = self.binary(op.precedence(), live && !decided)?;
            left = match apply(op, left, right) {
                Some(value) => value,
                None if live => return Err(self.cx.error(span, "division by zero in `#if`")),
                None => left,
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Value, Reported> {
        let token = self.next();
        let mut operand = || self.nested(|this| this.unary(live));
        match (token.kind, token.text) {
            (_, Name::PLUS) => operand(),
            (_, Name::MINUS) => operand().map(|v| Value { bits: v.bits.wrapping_neg(), ..v }),
            (_, Name::TILDE) => operand().map(|v| Value { bits: !v.bits, ..v }),
            (_, Name::BANG) => operand().map(|v| Value::signed(v.bits == 0)),
            (_, Name::LPAREN) => {
                let value = self.conditional(live)?;
                self.expect(Name::RPAREN, "`)`").map(|()| value)
            }
            (TokenKind::Identifier, _) => Ok(Value::signed(0)),
            (TokenKind::Character, _) => literal::character(self.cx, token).map(Value::signed),
            (TokenKind::Number, _) => match literal::number(self.cx, token)? {
                Number::Integer(integer) => {
                    let bits = integer.value as i64;
                    Ok(Value { bits, unsigned: integer.unsigned || bits < 0 })
                }
                Number::Float(..) => Err(self.cx.error(token.span, "`#if` takes only integers")),
            },
            _ => Err(self.cx.error(token.span, "expected a value in `#if`")),
        }
    }
}

/// `None` for a division by zero.
fn apply(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    let is_shift = matches!(op, BinaryOp::Arithmetic(Arithmetic::Shl | Arithmetic::Shr));
    let unsigned = left.unsigned || (right.unsigned && !is_shift);
    let widen =
        |value: Value| if unsigned { (value.bits as u64).into() } else { i128::from(value.bits) };
    let (a, b) = (widen(left), widen(right));
    Some(match op {
        BinaryOp::Arithmetic(op) => Value { bits: op.apply(a, b, i64::BITS)? as i64, unsigned },
        BinaryOp::Compare(op) => Value::signed(op.holds(a, b)),
        BinaryOp::Logical(op) => {
            Value::signed(if op.decisive() == (a != 0) { a != 0 } else { b != 0 })
        }
    })
}
