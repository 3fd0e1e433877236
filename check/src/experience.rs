//! What a match has shown that is in no report, and that a search goes on from.

use std::collections::BTreeSet;
use std::iter::zip;
use std::sync::Arc;

use crate::explore::Suspect;
use crate::oracles::Sample;
use crate::regions::Taken;
use crate::workarounds::Workarounds;

#[derive(Clone, Debug, Default)]
pub(crate) struct Experience {
    pub(crate) taken: Taken,
    /// The ids of all that the oracles saw, even if diagnosis then let it off.
    pub(crate) symptoms: BTreeSet<String>,
    /// Those of the first match.
    pub(crate) workarounds: Workarounds,
    /// Likewise: the cvars that may reach only one side's prediction, and moves to try them on.
    pub(crate) suspects: Vec<Suspect>,
    pub(crate) samples: Arc<[Sample]>,
}

impl Experience {
    pub(crate) fn merge(&mut self, other: Self) {
        zip(&mut self.taken, &other.taken).for_each(|(own, others)| own.merge(others));
        self.symptoms.extend(other.symptoms);
    }
}
