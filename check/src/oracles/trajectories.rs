//! Which trajectory types cgame has coped with, to tell what was new when it stops.

use std::collections::BTreeSet;

use qvmkit_match::Event;
use qvmkit_protocol::{EntityState, Trajectory, Truncation};

use super::{View, truncations};
use crate::subject::Subject;

#[derive(Clone, Default)]
pub(crate) struct KnownTrajectories(BTreeSet<i32>);

/// A trajectory of a type that cgame has never drawn.
#[derive(Clone)]
pub(crate) struct NewTrajectory {
    pub(crate) subject: Subject,
    pub(crate) trajectory: Trajectory,
    pub(crate) truncation: Option<Truncation>,
}

impl KnownTrajectories {
    /// As the player exits, returns the highest new type in its last snapshot.
    pub(crate) fn observe(&mut self, view: View<'_>, event: Event<'_>) -> Option<NewTrajectory> {
        if let Some(snapshot) = view.drawn_snapshot(event) {
            let scene = view.client().scene();
            let shown =
                snapshot.entities.iter().filter(|state| scene.position(state.number).is_some());
            self.0.extend(shown.flat_map(|state| [state.pos.kind, state.apos.kind]));
        }
        let snapshot = view.player.snapshot().filter(|_| matches!(event, Event::Exit(_)))?;
        let trajectories =
            |state: &EntityState| [(state.number, state.pos), (state.number, state.apos)];
        let (number, trajectory) = (snapshot.entities.iter().flat_map(trajectories))
            .filter(|(_, trajectory)| !self.0.contains(&trajectory.kind))
            .max_by_key(|(_, trajectory)| trajectory.kind)?;
        let subject = view.subject(view.server.entity(number)?);
        Some(NewTrajectory {
            subject,
            trajectory,
            truncation: truncations::of_trajectory(view, number),
        })
    }
}
