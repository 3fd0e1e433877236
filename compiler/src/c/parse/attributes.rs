//! GNU attributes, which may stand almost anywhere and are taken out before parsing.

use crate::c::context::Context;
use crate::c::lex::{Name, Token, TokenKind};

/// Ignoring one of these would change what the program does.
const MEANINGFUL: [&str; 10] = [
    "alias",
    "aligned",
    "cleanup",
    "constructor",
    "destructor",
    "mode",
    "packed",
    "transparent_union",
    "vector_size",
    "weak",
];

/// Removes each `__extension__` and `__attribute__((...))`.
pub(super) fn remove(cx: &mut Context, tokens: &mut Vec<Token>) {
    // How many parentheses are open, while within an attribute.
    let mut depth = None;
    tokens.retain(|token| {
        depth = match (depth, token.text) {
            _ if token.kind == TokenKind::End => {
                depth.inspect(|_| _ = cx.error(token.span, "an `__attribute__` has no `)`"));
                return true;
            }
            (None, Name::EXTENSION) | (Some(1), Name::RPAREN) => None,
            (None, Name::ATTRIBUTE) => Some(0usize),
            (None, _) => return true,
            (Some(open), Name::LPAREN) => Some(open + 1),
            (Some(0), _) => {
                cx.error(token.span, "expected `(` after `__attribute__`");
                None
            }
            (Some(open), Name::RPAREN) => Some(open - 1),
            (Some(2), name) if MEANINGFUL.contains(&cx.text(name).trim_matches('_')) => {
                cx.error(token.span, format!("the attribute `{}` is not supported", cx.text(name)));
                depth
            }
            _ => depth,
        };
        false
    });
}
