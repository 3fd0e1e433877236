//! Positions within one translation unit, through includes and macros.

use std::sync::Arc;

use super::Name;
use crate::source::{Site, SourceFile};

/// A file of the translation unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FileId(u32);

impl FileId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// One use of a macro. A use has a greater number than any use that led to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ExpansionId(u32);

impl ExpansionId {
    pub(crate) const NONE: Self = Self(0);
}

/// Where some tokens are spelled, and the macro use that brought them here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) file: FileId,
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) expansion: ExpansionId,
}

struct Expansion {
    name: Name,
    call: Span,
    /// The name in its `#define`.
    definition: Option<Span>,
    /// The use written in plain source text that led to this one.
    outermost: ExpansionId,
}

/// What the numbers in a [`Span`] stand for.
#[derive(Default)]
pub(crate) struct SourceMap {
    files: Vec<Arc<SourceFile>>,
    expansions: Vec<Expansion>,
}

impl SourceMap {
    pub(crate) fn add_file(&mut self, file: Arc<SourceFile>) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32 - 1)
    }

    pub(crate) fn add_expansion(
        &mut self,
        name: Name,
        call: Span,
        definition: Option<Span>,
    ) -> ExpansionId {
        let id = ExpansionId(self.expansions.len() as u32 + 1);
        let outermost = self.expansion(call.expansion).map_or(id, |outer| outer.outermost);
        self.expansions.push(Expansion { name, call, definition, outermost });
        id
    }

    pub(crate) fn file(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[id.index()]
    }

    pub(crate) fn files(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    fn expansion(&self, id: ExpansionId) -> Option<&Expansion> {
        self.expansions.get((id.0 as usize).checked_sub(1)?)
    }

    /// The macro whose body holds `span`.
    pub(crate) fn macro_of(&self, span: Span) -> Option<Name> {
        self.expansion(span.expansion).map(|expansion| expansion.name)
    }

    /// Every macro that led to `span`, and where each is defined.
    pub(crate) fn macros_behind(&self, span: Span) -> impl Iterator<Item = (Name, Span)> {
        let outer = |inner: &&Expansion| self.expansion(inner.call.expansion);
        std::iter::successors(self.expansion(span.expansion), outer)
            .filter_map(|expansion| Some((expansion.name, expansion.definition?)))
    }

    /// The plain source text that `span` is, or was expanded from.
    pub(crate) fn origin(&self, span: Span) -> Span {
        let outermost = self.expansion(span.expansion).and_then(|e| self.expansion(e.outermost));
        outermost.map_or(span, |expansion| expansion.call)
    }

    /// Whether the origin of `span` is outside the main file, which is the first.
    pub(crate) fn is_in_header(&self, span: Span) -> bool {
        self.origin(span).file != FileId(0)
    }

    /// The line of the origin of `span`.
    pub(crate) fn line_number(&self, span: Span) -> u32 {
        let origin = self.origin(span);
        self.file(origin.file).line_number(origin.start)
    }

    /// Where `span` is spelled.
    pub(crate) fn site(&self, span: Span) -> Site {
        Site { file: Arc::clone(self.file(span.file)), range: span.start..span.end }
    }

    /// A span that covers both.
    pub(crate) fn join(&self, mut a: Span, mut b: Span) -> Span {
        if a.expansion != b.expansion {
            (a, b) = (self.origin(a), self.origin(b));
        }
        if a.file != b.file {
            return a;
        }
        Span { start: a.start.min(b.start), end: a.end.max(b.end), ..a }
    }
}
