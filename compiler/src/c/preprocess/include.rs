//! `#include`.

use std::path::PathBuf;
use std::sync::Arc;

use qvmkit_text::decode;

use super::Preprocessor;
use crate::c::context::Reported;
use crate::c::lex::{Name, Token, TokenKind};
use crate::diagnostic::Diagnostic;
use crate::files::portable_path;
use crate::limits;

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, keyword: Token, mut line: Vec<Token>) -> Result<(), Reported> {
        if line.first().is_some_and(|first| first.kind == TokenKind::Identifier) {
            line = self.expand_all(line, keyword.span)?;
        }
        let Some((name, quoted)) = self.header_name(&line) else {
            let message = "expected `\"FILE\"` or `<FILE>` after `#include`";
            return Err(self.cx.error(keyword.span, message));
        };
        let span = self.cx.sources.join(line[0].span, line[line.len() - 1].span);
        self.spend(self.search.cost(), span)?;
        if self.files.len() > limits::INCLUDE_DEPTH {
            let message = format!("includes are nested over {} deep", limits::INCLUDE_DEPTH);
            let help = "a header that includes itself needs `#pragma once` or an `#ifndef` guard";
            return Err(self.cx.report(span, Diagnostic::error(message).help(help)));
        }
        let current = Arc::clone(&self.file().source);
        let includer = quoted.then(|| current.folder());
        match self.search.find(&name, includer) {
            Ok(Some(file)) if self.search.is_spent(&file) => Ok(()),
            Ok(Some(file)) => self.open(file),
            Ok(None) => Err(self.cx.report(span, self.search.not_found(&name, includer))),
            Err(message) => Err(self.cx.error(span, message)),
        }
    }

    /// The file that a line names, and whether it is in quotes. A backslash is no escape here.
    fn header_name(&self, line: &[Token]) -> Option<(PathBuf, bool)> {
        let quoted = line.first()?.kind == TokenKind::String;
        let end = if quoted { 0 } else { line.iter().position(|token| token.text == Name::GT)? };
        let text = self.spell(&line[..=end]);
        let [b'"' | b'<', name @ .., _] = &text[..] else { return None };
        Some((portable_path(&*decode(name)), quoted))
    }
}
