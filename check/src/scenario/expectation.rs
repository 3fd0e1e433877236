//! An expectation as it is written. What it means depends on the modules: see `referee`.

use serde::{Deserialize, Serialize};
use toml::Spanned;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Expectation(Spanned<String>);

impl Expectation {
    pub(crate) fn text(&self) -> &str {
        self.0.get_ref().trim()
    }

    /// Where it starts in its scenario's text, which tells it from all others there.
    pub(crate) fn offset(&self) -> usize {
        self.0.span().start
    }
}
