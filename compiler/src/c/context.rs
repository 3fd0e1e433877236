//! What the stages of one translation unit share.

use std::borrow::Cow;

use crate::c::lex::{Name, Names, SourceMap, Span};
use crate::c::types::Integer;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::limits;
use crate::source::Site;

/// An error that is already among the diagnostics.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reported;

#[derive(Default)]
pub(crate) struct Context {
    pub(crate) names: Names,
    pub(crate) sources: SourceMap,
    pub(crate) diagnostics: Diagnostics,
    pub(crate) is_char_unsigned: bool,
    pub(crate) is_long_long_wide: bool,
}

impl Context {
    /// What a plain `char` is.
    pub(crate) fn char(&self) -> Integer {
        if self.is_char_unsigned { Integer::UnsignedChar } else { Integer::Char }
    }

    pub(crate) fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.names.bytes(name))
    }

    /// The plain source text that `span` is, or was expanded from.
    pub(crate) fn site(&self, span: Span) -> Site {
        self.sources.site(self.sources.origin(span))
    }

    /// Whether `span` lies in one of our headers. Mods declare much of the C library for
    /// themselves, each in its own way, and then theirs is the declaration that counts.
    pub(crate) fn is_built_in(&self, span: Span) -> bool {
        self.sources.file(self.sources.origin(span).file).is_built_in()
    }

    /// Reports `diagnostic` at `span`, and at the macro that `span` came from.
    pub(crate) fn report(&mut self, span: Span, diagnostic: Diagnostic) -> Reported {
        let mut diagnostic = diagnostic.at(self.site(span));
        if let Some(name) = self.sources.macro_of(span) {
            let note = format!("in the expansion of the macro `{}`", self.text(name));
            diagnostic = diagnostic.note(self.sources.site(span), note);
        }
        self.diagnostics.push(diagnostic);
        Reported
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(span, Diagnostic::error(message))
    }

    pub(crate) fn too_deep(&mut self, span: Span) -> Reported {
        self.error(span, format!("this is nested over {} levels deep", limits::NESTING))
    }

    pub(crate) fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.report(span, Diagnostic::warning(message));
    }
}
