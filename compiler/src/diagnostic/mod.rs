//! Errors and warnings, as every stage reports them.

mod render;

use std::fmt;
use std::path::Path;

pub(crate) use qvmkit_text::did_you_mean;

use crate::limits;
use crate::source::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Severity {
    Warning,
    Error,
    /// The input could not be looked at, so nothing is known about the program.
    Unreadable,
}

/// One error or warning. It displays as its message with the source lines beneath.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    severity: Severity,
    message: String,
    site: Option<Site>,
    notes: Vec<(Site, String)>,
    help: Option<String>,
}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Self {
        Self(Box::new(Contents { severity, message, site: None, notes: Vec::new(), help: None }))
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message.into())
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message.into())
    }

    pub(crate) fn unreadable(message: impl Into<String>) -> Self {
        Self::new(Severity::Unreadable, message.into())
    }

    pub(crate) fn at(mut self, site: impl Into<Option<Site>>) -> Self {
        self.0.site = site.into();
        self
    }

    pub(crate) fn note(mut self, site: impl Into<Option<Site>>, note: impl Into<String>) -> Self {
        self.0.notes.extend(site.into().map(|site| (site, note.into())));
        self
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help))
    }

    pub(crate) fn maybe_help(mut self, help: Option<impl Into<String>>) -> Self {
        self.0.help = help.map(Into::into);
        self
    }

    /// Points at the definition or declaration that this one clashes with.
    pub(crate) fn earlier(self, site: impl Into<Option<Site>>) -> Self {
        self.note(site, "the earlier one is here")
    }

    /// Puts what was being done before the message.
    pub(crate) fn context(mut self, context: &str) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    pub(crate) fn site(&self) -> Option<&Site> {
        self.0.site.as_ref()
    }

    /// Whether this stops the build. Otherwise it is a warning.
    pub fn is_error(&self) -> bool {
        self.0.severity != Severity::Warning
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file and line that it is about.
    pub fn location(&self) -> Option<(&Path, u32)> {
        self.0.site.as_ref().map(|site| (site.file.path(), site.line_number()))
    }
}

/// Everything that a build had to say, in order.
///
/// It displays as plain text, or with terminal colours under `{:#}`.
#[derive(Clone, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
}

impl Diagnostics {
    /// Each error and warning.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }

    /// Whether the fault is an input that could not be read or understood, not the program.
    pub fn is_bad_input(&self) -> bool {
        self.iter().any(|diagnostic| diagnostic.0.severity == Severity::Unreadable)
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would go unreported, so that there is no point in looking for them.
    pub(crate) fn is_full(&self) -> bool {
        self.errors > limits::DIAGNOSTICS
    }

    pub(crate) fn wants_warnings(&self) -> bool {
        self.list.len() - self.errors < limits::DIAGNOSTICS
    }

    /// Adds a diagnostic, unless there are already too many of its kind.
    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        let (count, kind) = match diagnostic.is_error() {
            true => (self.errors, "errors"),
            false => (self.list.len() - self.errors, "warnings"),
        };
        if count < limits::DIAGNOSTICS {
            self.append(diagnostic);
        } else if count == limits::DIAGNOSTICS {
            let message = format!("too many {kind}; the rest are not shown");
            self.append(Diagnostic::new(diagnostic.0.severity, message));
        }
    }

    fn append(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        self.list.push(diagnostic);
    }

    pub(crate) fn map_errors(self, change: impl Fn(Diagnostic) -> Diagnostic) -> Self {
        let list = self.list.into_iter().map(|it| if it.is_error() { change(it) } else { it });
        Self { list: list.collect(), ..self }
    }

    /// Joins the reports of several files. What each said of a shared header is said once.
    #[doc(hidden)]
    pub fn merge<'a>(reports: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut seen = foldhash::HashSet::default();
        let mut merged = Self::default();
        for diagnostic in reports.into_iter().flat_map(Self::iter) {
            let place = diagnostic.0.site.as_ref().map(|site| (site.file.path(), site.range.start));
            if seen.insert((diagnostic.message(), place)) {
                merged.append(diagnostic.clone());
            }
        }
        merged
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut diagnostics = Self::default();
        diagnostics.append(diagnostic);
        diagnostics
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|diagnostic| {
            fmt::Display::fmt(diagnostic, f)?;
            f.write_str("\n\n")
        })
    }
}

/// The same as `Display`, so that `unwrap` shows the source lines.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}

/// "1 argument", "2 arguments".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
