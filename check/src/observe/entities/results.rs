//! Summing up the legs of all entities.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_syscalls::wire::Truncation;
use qvmkit_world::Vec3;

use super::leg::{Failure, Leg};
use crate::observe::subject::Class;
use crate::report::{Coverage, Divergence, Quantity, SentTrajectory};

/// What the finished legs came to.
#[derive(Default)]
pub(crate) struct Results {
    /// By trajectory type, which is what a formula is chosen by.
    pub(crate) faults: BTreeMap<(i32, Quantity), Fault>,
    /// The missiles that were in snapshots but that cgame gave no position for.
    pub(crate) unseen: BTreeSet<String>,
    /// How far ahead cgame draws the missiles of each weapon, once that is known.
    leads: BTreeMap<Class, i32>,
    /// Whether cgame has given any missile a velocity other than zero.
    gives_velocities: bool,
    coverage: Coverage,
}

/// Every failed comparison of one quantity under one trajectory type.
pub(crate) struct Fault {
    pub(crate) evidence: Divergence,
    pub(crate) subjects: BTreeSet<String>,
    pub(crate) truncation: Option<Truncation>,
    /// Whether none of the subjects has a flight sound, so that no player could notice a velocity.
    pub(crate) is_silent: bool,
}

impl Results {
    pub(super) fn judge(&mut self, leg: &Leg) {
        let class = leg.subject.class;
        let positions = leg.judge_positions(self.leads.get(&class).copied());
        if positions.lead != 0 {
            self.leads.insert(class, positions.lead);
        }
        *self.coverage.trajectories.entry(leg.trajectory.kind).or_default() += positions.compared;
        self.note(leg, leg.quantity, positions.failure);
        if leg.trajectory.kind == 0 {
            return;
        }
        let Class::Missile { weapon } = class else {
            let name = leg.subject.name.clone();
            *self.coverage.entities.entry(name).or_default() += positions.compared;
            return;
        };
        let lead = self.leads.get(&class).copied().unwrap_or(0);
        let covered = self.coverage.weapons.entry(weapon).or_default();
        (covered.positions, covered.lead_ms) = (covered.positions + positions.compared, lead);

        // A cgame may give all its flight sounds the velocity zero, and that is no fault.
        self.gives_velocities |= leg.velocities().any(|velocity| velocity.value != Vec3::ZERO);
        if self.gives_velocities {
            let velocities = leg.judge_velocities(lead);
            self.coverage.weapons.entry(weapon).or_default().velocities += velocities.compared;
            self.note(leg, Quantity::Velocity, velocities.failure);
        }
    }

    pub(super) fn take_coverage(&mut self) -> Coverage {
        std::mem::take(&mut self.coverage)
    }

    fn note(&mut self, leg: &Leg, quantity: Quantity, failure: Option<Failure>) {
        let Some(failure) = failure else { return };
        let evidence = Divergence {
            subject: leg.subject.to_string(),
            entity: leg.subject.number.0,
            scene: leg.scene.to_string(),
            quantity,
            trajectory: Some(SentTrajectory::new(leg.trajectory)),
            first: failure.first,
            max_error: 0.0,
            count: 0,
            series: failure.series.clone(),
        };
        let fault = self.faults.entry((leg.trajectory.kind, quantity)).or_insert_with(|| Fault {
            evidence,
            subjects: BTreeSet::new(),
            truncation: leg.truncation,
            is_silent: true,
        });
        fault.is_silent &= leg.velocities().all(|velocity| velocity.is_twins);
        let errors = failure.series.iter().map(|point| point.error);
        fault.evidence.max_error = errors.fold(fault.evidence.max_error, f32::max);
        fault.evidence.count += failure.count;
        fault.subjects.insert(leg.subject.to_string());
    }
}
