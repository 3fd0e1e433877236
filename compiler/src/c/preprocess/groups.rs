//! `#if` and its kin, which choose the groups of lines that count.

use std::sync::Arc;

use super::Preprocessor;
use crate::c::context::Reported;
use crate::c::lex::{Name, Span, Token};

/// An `#if` whose `#endif` has not been reached.
pub(super) struct Conditional {
    pub(super) span: Span,
    /// One of its groups has been chosen.
    taken: bool,
    seen_else: bool,
}

impl Preprocessor<'_> {
    pub(super) fn begin_conditional(
        &mut self,
        keyword: Token,
        line: Vec<Token>,
    ) -> Result<(), Reported> {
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
    pub(super) fn continue_conditional(
        &mut self,
        keyword: Token,
        line: Vec<Token>,
    ) -> Result<bool, Reported> {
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
    pub(super) fn skip_groups(&mut self) -> Result<(), Reported> {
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
}
