//! The arithmetic of `#if` and `$evalint`.

use super::lexer::{Kind, Token};
use crate::limits;

/// From the loosest to the tightest.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// The value of a whole expression whose macros have been expanded, unless it is malformed.
pub(super) fn evaluate(tokens: &[Token], is_integer: bool) -> Option<f64> {
    let mut parser = Parser { rest: tokens, is_integer, depth: 0 };
    parser.conditional().filter(|_| parser.rest.is_empty())
}

struct Parser<'a> {
    rest: &'a [Token],
    is_integer: bool,
    depth: usize,
}

impl Parser<'_> {
    fn eat(&mut self, punctuation: &str) -> bool {
        self.rest.first().is_some_and(|token| token.is(punctuation))
            && self.rest.split_off_first().is_some()
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Option<f64>) -> Option<f64> {
        self.depth += 1;
        limits::SCRIPT_NESTING.check(self.depth).ok()?;
        let value = rule(self);
        self.depth -= 1;
        value
    }

    /// conditional = binary ("?" conditional ":" conditional)?
    fn conditional(&mut self) -> Option<f64> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let yes = self.nested(Self::conditional).filter(|_| self.eat(":"))?;
        let no = self.nested(Self::conditional)?;
        Some(if condition == 0.0 { no } else { yes })
    }

    /// binary(n) = binary(n + 1) (operator(n) binary(n + 1))*
    fn binary(&mut self, level: usize) -> Option<f64> {
        let Some(operators) = BINARY.get(level) else { return self.unary() };
        let mut value = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let result = apply(operator, value, self.binary(level + 1)?)?;
            value = self.rounded(result);
        }
        Some(value)
    }

    /// unary = ("-" | "!" | "~") unary | "(" conditional ")" | number | name
    fn unary(&mut self) -> Option<f64> {
        let token = self.rest.split_off_first()?;
        match (token.kind, &*token.text) {
            (Kind::Number { value, .. }, _) => Some(self.rounded(value)),
            (Kind::Name, _) => Some(0.0),
            (Kind::Punctuation(_), b"(") => {
                self.nested(Self::conditional).filter(|_| self.eat(")"))
            }
            (Kind::Punctuation(_), b"-") => Some(-self.nested(Self::unary)?),
            (Kind::Punctuation(_), b"!") => Some((self.nested(Self::unary)? == 0.0).into()),
            (Kind::Punctuation(_), b"~") => Some((!(self.nested(Self::unary)? as i32)).into()),
            _ => None,
        }
    }

    fn rounded(&self, value: f64) -> f64 {
        if self.is_integer { value.trunc() } else { value }
    }
}

fn apply(operator: &str, a: f64, b: f64) -> Option<f64> {
    let (left, right) = (a as i32, b as i32);
    Some(match operator {
        "||" => (a != 0.0 || b != 0.0).into(),
        "&&" => (a != 0.0 && b != 0.0).into(),
        "|" => (left | right).into(),
        "^" => (left ^ right).into(),
        "&" => (left & right).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<<" => left.wrapping_shl(right as u32).into(),
        ">>" => left.wrapping_shr(right as u32).into(),
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" if b != 0.0 => a / b,
        "%" => left.checked_rem(right)?.into(),
        _ => return None,
    })
}
