//! Oracles. Each asks one question of the ticks of one client, and changes nothing.
//!
//! The server's state is the truth, and cgame's calls to the sound system and the renderer are what it
//! shows. Nothing here needs symbols, and memory does not grow with the length of the match.

mod camera;
mod context;
mod effects;
mod entities;
mod forerunners;
mod impacts;
mod layout;
mod limits;
mod messages;
mod missiles;
mod numbers;
mod pickups;
pub(crate) mod prediction;
mod presence;
mod record;
mod reflexes;
mod riding;
mod samples;
mod shots;
mod smoothness;
mod sounds;
mod tally;
mod teleports;
pub(crate) mod trajectories;
pub(crate) mod truncations;

use std::sync::Arc;

use dyn_clone::DynClone;
use qvmkit_match::{Event, Player};
use qvmkit_protocol::{EntityNumber, Snapshot, Truncation};
use qvmkit_syscalls::abi::SharedEntity;
use qvmkit_syscalls::{Client, Server};
use qvmkit_world::Vec3;

pub(crate) use self::camera::Camera;
pub(crate) use self::context::Context;
pub(crate) use self::record::Record;
pub(crate) use self::samples::Sample;
use self::tally::Moment;
use crate::contract::Contract;
use crate::driver::Plan;
use crate::subject::{Namer, Subject};

pub(crate) trait Oracle: DynClone + Send + Sync {
    fn observe(&mut self, view: View<'_>, event: Event<'_>);

    /// Judges whatever is still open, and adds all that it has seen to the record.
    fn conclude(&mut self, contract: &Contract, record: &mut Record);

    /// Whether it has found what makes the rest of the match meaningless.
    fn ends_match(&self) -> bool {
        false
    }
}

dyn_clone::clone_trait_object!(Oracle);

/// The oracles for one client. What is the same for all is asked only of the first.
pub(crate) fn all(is_first: bool) -> Vec<Box<dyn Oracle>> {
    let mut oracles: Vec<Box<dyn Oracle>> = vec![
        Box::new(entities::Entities::default()),
        Box::new(prediction::Prediction::default()),
        Box::new(pickups::Pickups::default()),
        Box::new(riding::Riding::default()),
        Box::new(shots::Shots::default()),
        Box::new(smoothness::Smoothness::default()),
        Box::new(numbers::Numbers::default()),
        Box::new(truncations::Truncations::default()),
        Box::new(record::Digest::default()),
        Box::new(effects::Effects::default()),
    ];
    if is_first {
        oracles.extend::<[Box<dyn Oracle>; _]>([
            Box::new(layout::Layouts::default()),
            Box::new(limits::Limits::default()),
            Box::new(sounds::Sounds::default()),
            Box::new(impacts::Impacts::default()),
            Box::new(forerunners::Forerunners::default()),
            Box::new(presence::Presence::default()),
            Box::new(teleports::Teleports::default()),
            Box::new(reflexes::Reflexes::default()),
            Box::new(messages::Messages::default()),
            Box::new(missiles::Missiles::default()),
            Box::new(record::Routes::default()),
            Box::new(samples::Samples::default()),
        ]);
    }
    oracles
}

/// The match, as an oracle sees it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) server: &'a Server,
    pub(crate) player: &'a Player,
    pub(crate) context: &'a Context,
    pub(crate) namer: &'a Namer,
    pub(crate) plan: &'a Plan,
    /// The one whose usercmds the server has come to.
    pub(crate) scene: Option<usize>,
}

impl<'a> View<'a> {
    pub(crate) fn client(self) -> &'a Client {
        self.player.client()
    }

    pub(crate) fn own_entity(self) -> EntityNumber {
        self.player.number().entity()
    }

    pub(crate) fn scene_name(self) -> Arc<str> {
        self.scene.map_or_else(|| "start".into(), |scene| self.plan.scenes[scene].name.clone())
    }

    fn moment(self, time: i32) -> Moment {
        Moment { time, scene: self.scene_name() }
    }

    /// The longest that it takes from a usercmd to the snapshot that tells what came of it.
    fn round_trip(self) -> i32 {
        self.player.network().longest_lag() + 2 * self.server.frame_time()
    }

    pub(crate) fn subject(self, entity: &SharedEntity) -> Subject {
        self.namer.subject(self.server, entity)
    }

    /// The snapshot of the server's present state, unless that was lost.
    pub(crate) fn snapshot(self) -> Option<&'a Snapshot> {
        self.player.snapshot().filter(|snapshot| snapshot.time == self.server.time())
    }

    /// That snapshot, if this event is cgame's drawing of exactly its time. Only then does the server
    /// have positions to compare with.
    pub(crate) fn drawn_snapshot(self, event: Event<'_>) -> Option<&'a Snapshot> {
        self.snapshot()
            .filter(|snapshot| matches!(event, Event::Drawn(time) if time == snapshot.time))
    }

    /// The values that were cut short in the last snapshot.
    pub(crate) fn truncations(self) -> &'a [Truncation] {
        self.player.delivery().map_or(&[], |delivery| &delivery.truncations)
    }
}

/// How far apart two results of the same arithmetic on numbers of this size may be.
///
/// A correct pair differs by exactly 0, but for a mover, whose place the server adds up in steps.
pub(crate) fn tolerance(magnitude: f32) -> f32 {
    const LEAST: f32 = 0.004;
    const ROUNDINGS: f32 = 16.0;
    LEAST.max(magnitude * ROUNDINGS * f32::EPSILON)
}

/// Whether two values are within `slack` of each other, or broken in the same way.
pub(crate) fn close(a: Vec3, b: Vec3, slack: f32) -> bool {
    a.distance(b) <= slack || (!a.is_finite() && !b.is_finite())
}
