//! What can be wrong with a scenario, in one line.

use std::path::PathBuf;
use std::{fmt, io};

use qvmkit_text::{Slashed, Suggestion};

use super::VERSION;

/// Why a scenario could not be read.
#[derive(Debug, thiserror::Error)]
pub struct ScenarioError {
    pub(super) path: Option<PathBuf>,
    pub(super) problem: Problem,
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.slashed(), self.problem),
            None => self.problem.fmt(f),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("cannot read the scenario: {0}")]
    Unreadable(#[from] io::Error),
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("a scenario starts with `version = {VERSION}`, and this has no version")]
    NoVersion,
    #[error("this scenario has version {0}, but only version {VERSION} is known")]
    Version(i64),
    #[error("{0}")]
    Invalid(String),
}

/// Where the lines of a text end.
#[derive(Clone, Debug)]
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub(super) fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    /// Counted from 1.
    pub(crate) fn at(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&end| end < offset)
    }
}

impl Problem {
    pub(super) fn from_toml(error: &toml::de::Error, lines: &Lines) -> Self {
        let line = lines.at(error.span().map_or(0, |span| span.start));
        let message = error.message().trim().replace('\n', "; ");
        let message = message.replace("expected i64", "expected a whole number");
        let message = message.replace("expected f64", "expected a number");
        let message = message.replace("expected a sequence", "expected a list in [brackets]");
        Self::Syntax { line, message: reword_unknown_key(&message).unwrap_or(message) }
    }
}

/// serde lists the known keys only inside its message: "unknown field `x`, expected `a`, `b`".
fn reword_unknown_key(message: &str) -> Option<String> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected")?;
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    Some(unknown("key", key, &known))
}

/// Says that `word` is none of the `known` ones, and which may have been meant.
pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    match Suggestion::nearest(word, known.iter().copied()).to_string().as_str() {
        "" => format!("unknown {what} `{word}`; the choices here are {}", known.join(", ")),
        suggestion => format!("unknown {what} `{word}`{suggestion}"),
    }
}
