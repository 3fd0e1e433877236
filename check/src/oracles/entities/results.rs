//! Summing up the legs of all entities.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_protocol::Truncation;
use qvmkit_world::Vec3;

use super::leg::{Failure, Leg};
use crate::report::{Coverage, Divergence, Quantity, SentTrajectory};
use crate::stock;
use crate::subject::Class;

/// What the finished legs came to.
#[derive(Clone, Default)]
pub(super) struct Results {
    /// By trajectory type, which is what a formula is chosen by, and with missiles first.
    pub(super) misplacements: BTreeMap<(i32, Quantity, bool), Misplacement>,
    /// The missiles that were in snapshots but that cgame gave no position for.
    pub(super) unseen: BTreeSet<String>,
    /// How far ahead cgame draws the missiles of each weapon, once that is known.
    leads: BTreeMap<Class, i32>,
    /// Whether cgame has given any missile a velocity other than zero.
    gives_velocities: bool,
    pub(super) coverage: Coverage,
}

/// Every failed comparison of one quantity under one trajectory type.
#[derive(Clone)]
pub(super) struct Misplacement {
    pub(super) evidence: Divergence,
    pub(super) subjects: BTreeSet<String>,
    pub(super) truncation: Option<Truncation>,
    /// Whether none of the subjects has a flight sound, so that no player could notice a velocity.
    pub(super) is_silent: bool,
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
        if leg.trajectory.kind == stock::TR_STATIONARY {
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
        if self.gives_velocities && !positions.has_unknown_lead {
            let velocities = leg.judge_velocities(lead);
            self.coverage.weapons.entry(weapon).or_default().velocities += velocities.compared;
            self.note(leg, Quantity::Velocity, velocities.failure);
        }
    }

    fn note(&mut self, leg: &Leg, quantity: Quantity, failure: Option<Failure>) {
        let Some(failure) = failure else { return };
        let evidence = Divergence {
            subject: leg.subject.to_string(),
            entity: leg.subject.number.0,
            scene: leg.scene.clone(),
            quantity,
            activity: None,
            trajectory: Some(SentTrajectory::new(leg.trajectory)),
            first: failure.first,
            max_error: 0.0,
            count: 0,
            series: failure.series.clone(),
        };
        let key =
            (leg.trajectory.kind, quantity, !matches!(leg.subject.class, Class::Missile { .. }));
        let found = self.misplacements.entry(key).or_insert_with(|| Misplacement {
            evidence,
            subjects: BTreeSet::new(),
            truncation: leg.truncation,
            is_silent: true,
        });
        found.is_silent &= leg.velocities().all(|velocity| velocity.is_twins);
        let errors = failure.series.iter().map(|point| point.error);
        found.evidence.max_error = errors.fold(found.evidence.max_error, f32::max);
        found.evidence.count += failure.count;
        found.subjects.insert(leg.subject.to_string());
    }
}
