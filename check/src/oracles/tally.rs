//! Counting how often something goes wrong, for the oracles that have no values to plot.

use std::sync::Arc;

use crate::diagnosis::{Observation, wording};
use crate::policy::Impact;
use crate::report::{Evidence, Kind, Occurrence};

/// When something happened.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub(super) time: i32,
    pub(super) scene: Arc<str>,
}

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub(super) compared: u64,
    pub(super) failed: u64,
    /// The first failure, and what there is to say of it.
    pub(super) first: Option<(Moment, String)>,
}

impl Tally {
    pub(super) fn pass(&mut self) {
        self.compared += 1;
    }

    pub(super) fn fail(&mut self, moment: Moment, remark: impl FnOnce() -> String) {
        (self.compared, self.failed) = (self.compared + 1, self.failed + 1);
        self.first.get_or_insert_with(|| (moment, remark()));
    }

    /// `what` is the finding's `id`, after its kind. `None` if nothing has failed.
    pub(super) fn observation(
        &self,
        kind: Kind,
        impact: Impact,
        what: &str,
        summary: String,
    ) -> Option<Observation> {
        let (Moment { time, scene }, remark) = self.first.as_ref()?;
        let Self { compared, failed, .. } = *self;
        let evidence = Occurrence {
            what: what.to_owned(),
            scene: scene.to_string(),
            time: *time,
            count: failed,
        };
        let remark = if remark.is_empty() { String::new() } else { format!(": {remark}") };
        let first =
            format!("First at {}, in the scene \"{scene}\"{remark}.", wording::moment(*time));
        let extent = (compared > 1).then(|| format!("{failed} of {compared} comparisons failed."));
        let seen = Observation::new(kind, impact, summary, Evidence::Occurrence(evidence));
        Some(seen.details([first].into_iter().chain(extent)))
    }
}
