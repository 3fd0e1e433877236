//! The lines that start with `#`.

use std::sync::Arc;

use super::Preprocessor;
use super::macros::Macro;
use crate::c::context::Reported;
use crate::c::lex::{Name, Span, Token, TokenKind};
use crate::diagnostic::{Diagnostic, did_you_mean};

const DIRECTIVES: [&str; 13] = [
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line",
    "pragma", "undef", "warning",
];

/// An `#if` whose `#endif` has not been reached.
pub(super) struct Conditional {
    pub(super) span: Span,
    /// One of its groups has been chosen.
    taken: bool,
    seen_else: bool,
}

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
            Name::ERROR => return Err(self.cx.error(keyword.span, self.quote("#error", &line))),
            Name::WARNING => self.cx.warn(keyword.span, self.quote("#warning", &line)),
            _ if keyword.kind == TokenKind::Number => {
                self.renumber(keyword, [&[keyword], &line[..]].concat())?;
            }
            _ => {
                let word = self.cx.text(keyword.text);
                let error = Diagnostic::error(format!("unknown directive `#{word}`"));
                self.cx.report(keyword.span, error.help(did_you_mean(&word, DIRECTIVES)));
            }
        }
        Ok(())
    }

    fn next_on_line(&mut self) -> Option<Token> {
        let file = self.files.last_mut()?;
        let lexeme = file.peek().filter(|lexeme| !lexeme.starts_line)?;
        Some(file.take(lexeme, self.cx))
    }

    fn rest_of_line(&mut self) -> Result<Vec<Token>, Reported> {
        let line: Vec<_> = std::iter::from_fn(|| self.next_on_line()).collect();
        if let Some(first) = line.first() {
            self.spend_on(&line, first.span)?;
        }
        Ok(line)
    }

    fn quote(&self, directive: &str, line: &[Token]) -> String {
        format!("{directive} {}", String::from_utf8_lossy(&self.spell(line)))
    }

    fn macro_name(&mut self, keyword: Token, line: &[Token]) -> Option<Token> {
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
        {
            let message = format!("the macro `{}` is redefined", self.cx.text(name.text));
            let site = old.span.map(|span| self.cx.site(span));
            self.cx
                .report(name.span, Diagnostic::warning(message).note(site, "first defined here"));
        }
        self.macros.set(name.text, Some(new.into()));
    }

    fn begin_conditional(&mut self, keyword: Token, line: Vec<Token>) -> Result<(), Reported> {
        let taken = match keyword.text {
            Name::IF => self.condition(keyword, line)?,
            _ => self.macro_name(keyword, &line).is_some_and(|name| {
                self.macros.get(name.text).is_some() == (keyword.text == Name::IFDEF)
            }),
        };
        self.file().conditionals.push(Conditional { span: keyword.span, taken, seen_else: false });
        if taken { Ok(()) } else { self.skip_groups() }
    }

    /// Obeys `#elif`, `#else` or `#endif`, and returns whether the text after it counts.
    fn continue_conditional(&mut self, keyword: Token, line: Vec<Token>) -> Result<bool, Reported> {
        let Some(mut open) = self.file().conditionals.pop() else {
            self.cx.error(keyword.span, format!("`#{}` without `#if`", self.cx.text(keyword.text)));
            return Ok(true);
        };
        if keyword.text == Name::ENDIF {
            return Ok(true);
        }
        if open.seen_else {
            self.cx.error(keyword.span, format!("`#{}` after `#else`", self.cx.text(keyword.text)));
        }
        open.seen_else = keyword.text == Name::ELSE;
        if let (true, Some(extra)) = (open.seen_else, line.first()) {
            self.cx.warn(extra.span, "the text after `#else` is ignored");
        }
        let chosen = !open.taken && (open.seen_else || self.condition(keyword, line)?);
        open.taken |= chosen;
        self.file().conditionals.push(open);
        Ok(chosen)
    }

    /// Hops from directive to directive until the text counts again or the file ends.
    fn skip_groups(&mut self) -> Result<(), Reported> {
        let (lexed, next) = (Arc::clone(&self.file().lexed), self.file().next);
        let mut depth = 0usize;
        for &hash in &lexed.directives[lexed.directives.partition_point(|&hash| hash < next)..] {
            self.file().next = hash + 1;
            let Some(keyword) = self.next_on_line() else { continue };
            self.spend_on(&[keyword], keyword.span)?;
            match keyword.text {
                Name::IF | Name::IFDEF | Name::IFNDEF => depth += 1,
                Name::ENDIF if depth > 0 => depth -= 1,
                Name::ELIF | Name::ELSE | Name::ENDIF if depth == 0 => {
                    let line = self.rest_of_line()?;
                    if self.continue_conditional(keyword, line)? {
                        return Ok(());
                    }
                }
                _ => {}
            }
        }
        self.file().next = lexed.lexemes.len();
        Ok(())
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
