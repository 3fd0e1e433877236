//! What a match has shown that is in no report, and that a search goes on from.

use std::collections::BTreeSet;
use std::iter::zip;

use qvmkit_syscalls::RegisteredCvar;

use crate::regions::Taken;
use crate::workarounds::Workarounds;

#[derive(Clone, Debug, Default)]
pub(crate) struct Experience {
    pub(crate) taken: Taken,
    /// The ids of all that the oracles saw, even if diagnosis then let it off.
    pub(crate) symptoms: BTreeSet<String>,
    /// Those of the first match.
    pub(crate) workarounds: Workarounds,
    /// Likewise: the cvars that cgame may read without being sent them.
    pub(crate) suspect_cvars: Vec<RegisteredCvar>,
}

impl Experience {
    pub(crate) fn merge(&mut self, other: Self) {
        zip(&mut self.taken, &other.taken).for_each(|(own, others)| own.merge(others));
        self.symptoms.extend(other.symptoms);
    }
}
