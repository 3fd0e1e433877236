//! Tokens back to text, for `-E`.

use crate::c::context::Context;
use crate::c::lex::{Lexed, Token, TokenKind};

/// A longer gap between lines is bridged by a line marker.
const LONGEST_GAP: u32 = 8;

/// C text that reads back as `tokens`, with each on the line that it came from.
pub(crate) fn print(cx: &Context, tokens: &[Token]) -> Vec<u8> {
    let mut out = Vec::new();
    let (mut file, mut line, mut previous) = (None, 0, &[][..]);
    for token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
        let (origin, text) = (cx.sources.origin(token.span), cx.names.bytes(token.text));
        let next_line = cx.sources.line_number(origin);
        if file != Some(origin.file) || next_line > line + LONGEST_GAP {
            out.extend(file.map(|_| b'\n'));
            let name = cx.sources.file(origin.file).name();
            out.extend(format!("#line {next_line} {name:?}\n").bytes());
            (file, line) = (Some(origin.file), next_line);
        } else if next_line > line {
            out.resize(out.len() + (next_line - line) as usize, b'\n');
            line = next_line;
        } else if token.after_space || would_merge(previous, text) {
            out.push(b' ');
        }
        out.extend(text);
        previous = text;
    }
    out.push(b'\n');
    out
}

fn would_merge(left: &[u8], right: &[u8]) -> bool {
    let first = Lexed::new(&[left, right].concat()).lexemes.first().copied();
    left == b"." && right == b"." || first.is_none_or(|first| first.end as usize != left.len())
}
