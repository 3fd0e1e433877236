//! Numbers, characters and strings.

use super::tree::{Contents, Data, Expr, ExprKind, Linkage};
use super::{Checked, Checker};
use crate::c::lex::{Span, Token};
use crate::c::literal::{self, FloatSuffix, Number};
use crate::c::types::{Integer, Kind, Precision, Type};

/// The characters of a string literal, with the zero at its end.
pub(super) struct Text {
    pub(super) element: Integer,
    pub(super) bytes: Vec<u8>,
}

impl Checker<'_> {
    pub(super) fn number(&mut self, token: Token) -> Checked<Expr> {
        match literal::number(self.cx, token)? {
            Number::Integer(literal::Integer { value, unsigned, longs, is_decimal }) => {
                // Where `long long` is wide, a decimal becomes one before it becomes unsigned.
                let stays_signed = self.cx.is_long_long_wide && is_decimal && !unsigned;
                let most = if stays_signed { i32::MAX.cast_unsigned() } else { u32::MAX };
                let ty = match longs {
                    0 if value <= most.into() => Integer::Int,
                    1 if value <= most.into() => Integer::Long,
                    _ => Integer::Int64,
                };
                let is_too_large = value >> (8 * ty.size() - 1) != 0;
                let ty = if unsigned || is_too_large { ty.unsigned() } else { ty };
                Ok(Expr::int(value as i64, ty.into(), token.span))
            }
            Number::Float(value, suffix) => {
                if (value as f32).is_infinite() {
                    let message = "this becomes infinity: every floating type has 32 bits";
                    self.cx.warn(token.span, message);
                }
                let precision = match suffix {
                    FloatSuffix::Float => Precision::Float,
                    FloatSuffix::None => Precision::Double,
                    FloatSuffix::Long => Precision::LongDouble,
                };
                Ok(Expr::new(ExprKind::Float(value), Kind::Float(precision).into(), token.span))
            }
        }
    }

    pub(super) fn character(&mut self, token: Token) -> Checked<Expr> {
        let ty =
            if literal::is_wide(self.cx, token) { Integer::UnsignedShort } else { Integer::Int };
        Ok(Expr::int(literal::character(self.cx, token)?.into(), ty.into(), token.span))
    }

    pub(super) fn text(&mut self, tokens: &[Token]) -> Text {
        let wide = tokens.iter().any(|&token| literal::is_wide(self.cx, token));
        let element = if wide { Integer::UnsignedShort } else { self.cx.char() };
        let mut bytes = Vec::new();
        for &token in tokens {
            if self.spend_on_data(self.cx.names.bytes(token.text).len() / 4, token.span).is_err() {
                break;
            }
            for unit in literal::units(self.cx, token, wide) {
                bytes.extend(&unit.to_le_bytes()[..element.size() as usize]);
            }
        }
        bytes.resize(bytes.len() + element.size() as usize, 0);
        Text { element, bytes }
    }

    pub(super) fn string(&mut self, Text { element, bytes }: Text, span: Span) -> Expr {
        let ty = Type::from(element).array(Some(bytes.len() as u32 / element.size()));
        let is_plain = element == self.cx.char();
        if let Some(&id) = self.strings.get(&bytes).filter(|_| is_plain) {
            return self.global_place(id, span);
        }
        let id = self.add_global(None, Linkage::None, ty, span);
        self.global(id).contents = if is_plain {
            self.strings.insert(bytes.clone(), id);
            Contents::Text(bytes)
        } else {
            Contents::Data(Data::of_bytes(&bytes))
        };
        self.global_place(id, span)
    }

    pub(super) fn function_name(&mut self, span: Span) -> Checked<Expr> {
        let Some(body) = &self.body else {
            return self.fail(span, "`__func__` is outside any function");
        };
        let bytes = [self.cx.names.bytes(body.name), &[0]].concat();
        Ok(self.string(Text { element: self.cx.char(), bytes }, span))
    }
}
