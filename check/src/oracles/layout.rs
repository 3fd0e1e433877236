//! Do the modules lay out the engine's structs as the engine does?
//!
//! A module with another layout fails in ways that say nothing of the cause, or seems to agree
//! because nothing is seen. So this is measured first, and directly.

use qvmkit_match::{Event, Exit};
use qvmkit_protocol::EntityState;
use qvmkit_syscalls::Client;

use super::{Oracle, Record, View};
use crate::contract::Contract;
use crate::diagnosis::Observation;
use crate::policy::Impact;
use crate::probes::layout::Growth;
use crate::report::{Cause, Evidence, Kind, Layout};
use crate::stock;

#[derive(Clone, Copy, Default)]
pub(super) enum Layouts {
    #[default]
    Unmeasured,
    /// cgame's handling of entities is yet to confirm it.
    Suspected(Growth),
    Wrong(Growth),
    Right,
}

impl Oracle for Layouts {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        *self = match (*self, event) {
            (Self::Unmeasured, Event::Entered) => {
                match Growth::measure(view.server, view.player.number(), view.client()) {
                    (growth, _) if !growth.is_suspected() => Self::Right,
                    (growth, true) if !growth.is_certain() => Self::Suspected(growth),
                    (growth, _) => Self::Wrong(growth),
                }
            }
            (Self::Suspected(growth), Event::Exit(Exit::Stopped(_))) => Self::Wrong(growth),
            (Self::Suspected(growth), _) if let Some(snapshot) = view.drawn_snapshot(event) => {
                match has_read(view.client(), &snapshot.entities) {
                    Some(true) => Self::Right,
                    Some(false) => Self::Wrong(growth),
                    None => *self,
                }
            }
            _ => *self,
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        if let Self::Wrong(growth) = self {
            record.observations.push(observation(growth.evidence()));
        }
    }

    fn ends_match(&self) -> bool {
        matches!(self, Self::Wrong(_))
    }
}

/// Whether cgame found its way through the entities of the snapshot that it has just drawn, or
/// `None` if there were too few to tell.
fn has_read(client: &Client, entities: &[EntityState]) -> Option<bool> {
    // The first entity is in the right place however large each one is, and events are not shown.
    let later = entities
        .iter()
        .skip(1)
        .filter(|state| state.solid != 0 || state.pos.kind != stock::TR_STATIONARY);
    later.map(|state| client.scene().position(state.number).is_some()).reduce(|a, b| a || b)
}

fn observation(evidence: Layout) -> Observation {
    let Layout { name, game_growth, cgame_growth } = evidence;
    let size = |growth: i32| {
        format!("{} bytes {}", growth.abs(), if growth > 0 { "larger" } else { "smaller" })
    };
    let (growth, whose) = match (game_growth, cgame_growth) {
        (game, cgame) if game == cgame => (game, "in both modules".to_owned()),
        (game, 0) => (game, "in the game".to_owned()),
        (0, cgame) => (cgame, "in cgame".to_owned()),
        (game, cgame) => (game, format!("in the game, and {} in cgame,", size(cgame))),
    };
    let summary = format!("{name} is {} {whose} than in the engine", size(growth));
    let trajectory = (name == "entityState_t" && growth > 0 && growth % 8 == 0).then(|| {
        format!(
            "It holds two trajectory_t, so adding {} bytes to that has this effect.",
            growth / 2
        )
    });
    let why = "The engine's copy of the struct cannot change: the engine reads, writes and sends \
               these fields at its own offsets, whatever the modules were built with.";
    Observation::new(Kind::Layout, Impact::Fatal, summary, Evidence::Layout(evidence))
        .details(trajectory.into_iter().chain([why.to_owned()]))
        .caused_by(
            Cause::Fault,
            "Put the struct back as it was, and carry the new value in a field that is free for \
             this entity, such as trDuration, time2 or generic1, or in a spare stat.",
        )
}
