//! Splits a script into tokens.

use std::sync::Arc;

use crate::abi::ScriptToken;
use crate::text::{copy_text, cut, leading_float};

/// A token's number for modules is its place in this list, counted from 1. Longer ones come first.
const PUNCTUATION: [&str; 52] = [
    ">>=", "<<=", "...", "##", "&&", "||", ">=", "<=", "==", "!=", "*=", "/=", "%=", "+=", "-=",
    "++", "--", "&=", "|=", "^=", ">>", "<<", "->", "::", ".*", "*", "/", "%", "+", "-", "=", "&",
    "|", "^", "~", "!", ">", "<", ".", ",", ";", ":", "?", "(", ")", "{", "}", "[", "]", "\\", "#",
    "$",
];
/// The room in a `pc_token_t`.
pub(super) const MAX_TEXT: usize = 1023;

/// The bits that describe a number.
mod number {
    pub(super) const DECIMAL: i32 = 8;
    pub(super) const HEX: i32 = 0x100;
    pub(super) const OCTAL: i32 = 0x200;
    pub(super) const BINARY: i32 = 0x400;
    pub(super) const FLOAT: i32 = 0x800;
    pub(super) const INTEGER: i32 = 0x1000;
    pub(super) const LONG: i32 = 0x2000;
    pub(super) const UNSIGNED: i32 = 0x4000;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// The text has no quotes, and its escapes are resolved.
    String,
    Character,
    Number {
        bits: i32,
        value: f64,
    },
    Name,
    Punctuation(i32),
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) text: Arc<[u8]>,
    pub(super) file: Arc<str>,
    pub(super) line: i32,
    pub(super) starts_line: bool,
    pub(super) follows_blank: bool,
}

impl Token {
    pub(super) fn is(&self, punctuation: &str) -> bool {
        matches!(self.kind, Kind::Punctuation(_)) && *self.text == *punctuation.as_bytes()
    }

    pub(super) fn for_module(&self) -> ScriptToken {
        let len = self.text.len() as i32;
        let (kind, detail, value) = match self.kind {
            Kind::String => (1, len + 2, 0.0),
            Kind::Character => (2, len, 0.0),
            Kind::Number { bits, value } => (3, bits, value),
            Kind::Name => (4, len, 0.0),
            Kind::Punctuation(number) => (5, number, 0.0),
        };
        let mut token = ScriptToken {
            kind,
            detail,
            integer: value as i64 as i32,
            value: value as f32,
            text: [0; _],
        };
        copy_text(&mut token.text, &self.text);
        token
    }
}

/// Yields tokens up to the end of the text or the first mistake in it.
pub(super) struct Lexer<'a> {
    rest: &'a [u8],
    file: Arc<str>,
    line: i32,
    starts_line: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a [u8], file: &str) -> Self {
        let rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        Self { rest, file: file.into(), line: 1, starts_line: true }
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = match self.rest {
                [b'/', b'/', ..] => &self.rest[cut(self.rest, b"\n").0.len()..],
                [b'/', b'*', rest @ ..] => cut(rest, b"*/").1,
                [b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..] => rest,
                [byte @ ..=b' ', rest @ ..] => {
                    self.starts_line |= *byte == b'\n';
                    rest
                }
                _ => return,
            };
            let skipped = &self.rest[..self.rest.len() - rest.len()];
            self.line += skipped.iter().filter(|&&byte| byte == b'\n').count() as i32;
            self.rest = rest;
        }
    }

    /// The next token's kind and text, and its length in the source.
    fn recognize(&self) -> Option<(Kind, Arc<[u8]>, usize)> {
        let rest = self.rest;
        let (kind, len) = match rest {
            [b'"', ..] => return quoted(rest).map(|(text, len)| (Kind::String, text.into(), len)),
            [b'\'', ..] => {
                let (text, len) = quoted(rest)?;
                return Some((Kind::Character, [b"'", &text[..], b"'"].concat().into(), len));
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let (kind, len, suffix) = scan_number(rest);
                return Some((kind, rest[..len].into(), len + suffix));
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                (Kind::Name, span(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_'))
            }
            _ => {
                let (number, text) =
                    (1..).zip(PUNCTUATION).find(|(_, text)| rest.starts_with(text.as_bytes()))?;
                (Kind::Punctuation(number), text.len())
            }
        };
        Some((kind, rest[..len].into(), len))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let before = self.rest.len();
        self.skip_blanks();
        let follows_blank = self.rest.len() < before;
        let (kind, text, len) = self.recognize().filter(|(_, text, _)| text.len() <= MAX_TEXT)?;
        self.rest = &self.rest[len..];
        let starts_line = std::mem::take(&mut self.starts_line);
        Some(Token {
            kind,
            text,
            file: self.file.clone(),
            line: self.line,
            starts_line,
            follows_blank,
        })
    }
}

fn span(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| accepts(byte)).count()
}

/// The text between the quotes that `source` starts with, and the length with them.
fn quoted(source: &[u8]) -> Option<(Vec<u8>, usize)> {
    let (quote, mut at, mut text) = (source[0], 1, Vec::new());
    loop {
        let (byte, len) = match source[at..] {
            [] | [b'\n', ..] => return None,
            [byte, ..] if byte == quote => return Some((text, at + 1)),
            [b'\\', ref escape @ ..] => unescape(escape).map(|(byte, len)| (byte, len + 1))?,
            [byte, ..] => (byte, 1),
        };
        text.push(byte);
        at += len;
    }
}

/// As in C, except that digits are decimal.
fn unescape(escape: &[u8]) -> Option<(u8, usize)> {
    let coded = |skipped: usize, radix| {
        let (value, len) = digits(&escape[skipped..], radix);
        Some((value as u8, skipped + len))
    };
    match *escape.first()? {
        b'x' => coded(1, 16),
        b'0'..=b'9' => coded(0, 10),
        letter => {
            let at = b"nrtvbfa\\'\"?".iter().position(|&known| known == letter)?;
            Some((b"\n\r\t\x0b\x08\x0c\x07\\'\"?"[at], 1))
        }
    }
}

/// The value of the leading digits, and how many there are.
fn digits(text: &[u8], radix: u32) -> (f64, usize) {
    let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0.0, 0), |(value, len), digit| {
        (value * f64::from(radix) + f64::from(digit), len + 1)
    })
}

/// The number, its length, and the length of its `l` and `u`.
fn scan_number(text: &[u8]) -> (Kind, usize, usize) {
    use number::*;
    let len = span(text, |byte| byte.is_ascii_digit() || byte == b'.');
    let looks_octal = text[0] == b'0' && !text[..len].iter().any(|digit| b"89".contains(digit));
    let base = if looks_octal { OCTAL } else { DECIMAL };
    let whole = |bits, skipped: usize, radix| {
        let (value, len) = digits(&text[skipped..], radix);
        (bits | INTEGER, value, skipped + len)
    };
    let (mut bits, value, len) = match text {
        [b'0', b'x' | b'X', ..] => whole(HEX, 2, 16),
        [b'0', b'b' | b'B', ..] => whole(BINARY, 2, 2),
        _ if text[..len].contains(&b'.') => (base | FLOAT, leading_float(&text[..len]).into(), len),
        _ => whole(base, 0, if looks_octal { 8 } else { 10 }),
    };
    let suffix = span(&text[len..], |byte| b"lLuU".contains(&byte)).min(2);
    for letter in &text[len..len + suffix] {
        bits |= if letter.eq_ignore_ascii_case(&b'l') { LONG } else { UNSIGNED };
    }
    (Kind::Number { bits, value }, len, suffix)
}
