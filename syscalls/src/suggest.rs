//! "Did you mean" for mistyped names.

use std::fmt;

use crate::text::printable;

/// The end of an error message that offers the nearest known name, if one is near.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion(Option<String>);

impl Suggestion {
    /// Picks from `known`, without regard to case.
    pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const NEAR_ENOUGH: f64 = 0.5;
        let typed = typed.to_lowercase();
        let distance =
            |name: &str| 1.0 - strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
        let scored = known.into_iter().map(|name| (distance(name), name));
        let near = scored.filter(|&(distance, _)| distance <= NEAR_ENOUGH);
        Self(near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name.to_owned()))
    }
}

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |name| write!(f, "; did you mean `{}`?", printable(name)))
    }
}
