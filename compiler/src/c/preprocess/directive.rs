//! The lines that start with `#`.

use super::Preprocessor;
use super::macros::Macro;
use crate::c::context::Reported;
use crate::c::lex::{Name, Token, TokenKind};
use crate::diagnostic::{Diagnostic, did_you_mean};

const DIRECTIVES: [&str; 13] = [
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line",
    "pragma", "undef", "warning",
];

impl Preprocessor<'_> {
    /// Obeys the directive whose `#` was just read.
    pub(super) fn directive(&mut self) -> Result<(), Reported> {
        let Some(keyword) = self.next_on_line() else { return Ok(()) };
        let line = self.rest_of_line()?;
        match keyword.text {
            Name::IF | Name::IFDEF | Name::IFNDEF => self.begin_conditional(keyword, line)?,
            Name::ELIF | Name::ELSE | Name::ENDIF => {
                if !self.continue_conditional(keyword, line)? {
                    self.skip_groups()?;
                }
            }
            Name::DEFINE => self.define(keyword, &line),
            Name::UNDEF => {
                if let Some(name) = self.macro_name(keyword, &line) {
                    self.macros.set(name.text, None);
                }
            }
            Name::INCLUDE => self.include(keyword, line)?,
            Name::LINE => self.renumber(keyword, line)?,
            Name::PRAGMA => self.pragma(&line),
            Name::IDENT => {}
            Name::ERROR if self.only_warns_of_errors => {
                self.cx.warn(keyword.span, self.quote("#error", &line))
            }
            Name::ERROR => return Err(self.cx.error(keyword.span, self.quote("#error", &line))),
            Name::WARNING => self.cx.warn(keyword.span, self.quote("#warning", &line)),
            _ if keyword.kind == TokenKind::Number => {
                self.renumber(keyword, [&[keyword], &line[..]].concat())?;
            }
            _ => {
                let word = self.cx.text(keyword.text);
                let error = Diagnostic::error(format!("unknown directive `#{word}`"));
                self.cx.report(keyword.span, error.maybe_help(did_you_mean(&word, DIRECTIVES)));
            }
        }
        Ok(())
    }

    pub(super) fn next_on_line(&mut self) -> Option<Token> {
        let file = self.files.last_mut()?;
        let lexeme = file.peek().filter(|lexeme| !lexeme.starts_line)?;
        Some(file.take(lexeme, self.cx))
    }

    pub(super) fn rest_of_line(&mut self) -> Result<Vec<Token>, Reported> {
        let line: Vec<_> = std::iter::from_fn(|| self.next_on_line()).collect();
        if let Some(first) = line.first() {
            self.spend_on(&line, first.span)?;
        }
        Ok(line)
    }

    fn quote(&self, directive: &str, line: &[Token]) -> String {
        format!("{directive} {}", String::from_utf8_lossy(&self.spell(line)))
    }

    pub(super) fn macro_name(&mut self, keyword: Token, line: &[Token]) -> Option<Token> {
        let first = *line.first().unwrap_or(&keyword);
        if line.is_empty() || first.kind != TokenKind::Identifier || first.text == Name::DEFINED {
            self.cx.error(first.span, "expected the name of a macro");
            return None;
        }
        Some(first)
    }

    fn define(&mut self, keyword: Token, line: &[Token]) {
        let Some(name) = self.macro_name(keyword, line) else { return };
        let Ok(new) = Macro::parse(self.cx, name, &line[1..]) else { return };
        if let Some(old) = self.macros.get(name.text)
            && !old.is_same_as(&new)
            && !old.span.is_some_and(|span| self.cx.is_built_in(span))
        {
            if self.cx.is_built_in(name.span) {
                return;
            }
            let message = format!("the macro `{}` is redefined", self.cx.text(name.text));
            let site = old.span.map(|span| self.cx.site(span));
            self.cx.report(name.span, Diagnostic::warning(message).earlier(site));
        }
        self.macros.set(name.text, Some(new.into()));
    }

    /// `#line NUMBER "NAME"`. Diagnostics and debug files keep to the real lines.
    fn renumber(&mut self, keyword: Token, line: Vec<Token>) -> Result<(), Reported> {
        let last = line.last().unwrap_or(&keyword).span;
        let line = self.expand_all(line, keyword.span)?;
        let number = line.first().and_then(|token| self.cx.text(token.text).parse::<u32>().ok());
        let Some(number) = number else {
            self.cx.error(keyword.span, "expected a line number");
            return Ok(());
        };
        let next_line = self.cx.sources.line_number(last) + 1;
        let file = self.file();
        file.line_shift = i64::from(number) - i64::from(next_line);
        let name = line.get(1).filter(|token| token.kind == TokenKind::String);
        file.alias = name.map(|token| token.text).or(file.alias);
        Ok(())
    }

    pub(super) fn pragma(&mut self, line: &[Token]) {
        match *line {
            [word, ..] if word.text == Name::ONCE => {
                if let Some(file) = self.files.last() {
                    self.search.never_again(&file.source);
                }
            }
            [word, ..] if word.text == Name::PACK => {
                self.cx.warn(word.span, "`#pragma pack` is ignored, as q3lcc ignores it");
            }
            [word, _, quoted, _] if quoted.kind == TokenKind::String => {
                let name = self.cx.text(quoted.text).replace('"', "");
                let name = self.cx.names.intern(name.as_bytes());
                let saved = self.saved_macros.entry(name).or_default();
                match word.text {
                    Name::PUSH_MACRO => saved.push(self.macros.get(name).cloned()),
                    Name::POP_MACRO if let Some(old) = saved.pop() => self.macros.set(name, old),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
