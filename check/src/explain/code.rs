//! What a look at the two modules' code has to say.

use super::wording;
use crate::shared_code::{Likeness, SharedCode};

pub(super) fn describe(shared: &SharedCode<'_>) -> Option<String> {
    let comparison = shared.comparison();
    Some(match comparison.symbols.as_slice() {
        [] if comparison.whole == Likeness::Same => {
            "The shared functions are the same in both modules.".into()
        }
        [] if comparison.is_comparable && !shared.has_symbols() => {
            "With a .map file beside each module, the code that differs is named.".into()
        }
        [] => return None,
        [only] => format!("{only} differs between the two modules."),
        all => format!("{} differ between the two modules.", wording::list(all)),
    })
}

/// A word on named code that differs although no disagreement came of it.
pub(super) fn unexplained(shared: &SharedCode<'_>) -> Option<String> {
    let differs = shared.has_symbols() && !shared.comparison().symbols.is_empty();
    let sentence = differs.then(|| describe(shared)).flatten()?;
    Some(sentence + " The match showed no effect of that, but one of them may be stale.")
}
