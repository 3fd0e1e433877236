//! Guesses what a mistyped name was meant to be.

use std::fmt;

use crate::Plain;

/// Longer names are not typed by hand, and comparing them would take quadratic time.
const LONGEST_NAME: usize = 64;

/// The candidate that is closest to `name`, if any is close.
fn nearest<S: AsRef<str> + Ord>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let (allowed, lowercase) = (name.len() / 3, name.to_lowercase());
    candidates
        .into_iter()
        .filter(|other| {
            other.as_ref() != name && other.as_ref().len().abs_diff(name.len()) <= allowed
        })
        .map(|other| (strsim::osa_distance(&lowercase, &other.as_ref().to_lowercase()), other))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, other)| other)
}

/// A line of help that names the closest candidate.
pub fn did_you_mean<S: AsRef<str> + Ord>(
    name: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<String> {
    nearest(name, candidates).map(|other| format!("did you mean `{}`?", Plain(other.as_ref())))
}

/// The same as the end of a message. It is empty if no candidate is close.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion(Option<String>);

impl Suggestion {
    /// Picks from `candidates`, without regard to case.
    pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        Self(did_you_mean(name, candidates))
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}
