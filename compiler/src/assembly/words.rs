//! The words and numbers of one line of assembly.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::source::{Site, SourceFile};

/// An error in it belongs at the last word read.
pub(super) type Read<T> = Result<T, Diagnostic>;

pub(super) struct Words<'a> {
    file: &'a Arc<SourceFile>,
    /// What is left of the line, and the last word read from it.
    line: Range<usize>,
    word: Range<usize>,
}

impl<'a> Words<'a> {
    /// One for each line of `file`.
    pub(super) fn lines(file: &'a Arc<SourceFile>) -> impl Iterator<Item = Self> {
        file.text().split(|&byte| byte == b'\n').scan(0, move |next, line| {
            let start = std::mem::replace(next, *next + line.len() + 1);
            Some(Self { file, line: start..start + line.len(), word: start..start })
        })
    }

    /// Where the last word read is.
    pub(super) fn site(&self) -> Site {
        Site::new(self.file, self.word.clone())
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.file.text()[self.line.clone()]
    }

    /// `None` at the end of the line, or at a comment.
    pub(super) fn next(&mut self) -> Read<Option<&'a str>> {
        let is_blank = |byte: &u8| *byte <= b' ';
        self.line.start += self.rest().iter().take_while(|byte| is_blank(byte)).count();
        let word = self.rest().split(is_blank).next().unwrap_or_default();
        if matches!(word, [] | [b';', ..]) {
            return Ok(None);
        }
        self.word = self.line.start..self.line.start + word.len();
        self.line.start = self.word.end;
        let not_text = |_| Diagnostic::error("this is not a name or a number");
        str::from_utf8(word).map(Some).map_err(not_text)
    }

    pub(super) fn expect(&mut self, what: &str) -> Read<&'a str> {
        self.next()?.ok_or_else(|| Diagnostic::error(format!("expected {what} after this")))
    }

    pub(super) fn number(&mut self) -> Read<i32> {
        parse_number(self.expect("a number")?)
    }

    /// All the numbers that are left.
    pub(super) fn numbers(&mut self) -> Read<Vec<i32>> {
        std::iter::from_fn(|| self.next().transpose()).map(|word| parse_number(word?)).collect()
    }

    pub(super) fn size(&mut self, most: u32) -> Read<u32> {
        match self.number()? as u32 {
            size if size <= most => Ok(size),
            _ => Err(Diagnostic::error(format!("expected a size from 0 to {most}"))),
        }
    }

    /// `(symbol | number) (("+" | "-") number)*`
    pub(super) fn expression(&mut self) -> Read<(Option<&'a str>, i32)> {
        let mut rest = self.expect("a symbol or a number")?;
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit() || c == '-');
        let (symbol, mut offset) = ((!is_number).then(|| take_term(&mut rest)), 0i32);
        while !rest.is_empty() {
            offset = offset.wrapping_add(parse_number(take_term(&mut rest))?);
        }
        Ok((symbol, offset))
    }
}

/// Splits off everything before the next sign.
fn take_term<'a>(rest: &mut &'a str) -> &'a str {
    let end = rest.char_indices().skip(1).find(|(_, c)| matches!(c, '+' | '-'));
    let term;
    (term, *rest) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
    term
}

/// Signed or unsigned, modulo 2^32.
fn parse_number(text: &str) -> Read<i32> {
    let number = text
        .parse::<i128>()
        .map_err(|_| Diagnostic::error(format!("`{text}` is not a decimal number")))?;
    Ok(number as i32)
}
