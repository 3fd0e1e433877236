//! Does cgame show missiles, movers and items where the server has them?
//!
//! Each entity's samples are gathered into [`Leg`]s, over which its trajectory stays the same, and
//! each leg is judged when it ends. Only then is the server's path known a little ahead of each
//! sample, which a velocity and a lead both need.

mod diagnosis;
mod leg;
mod path;
mod results;

use std::collections::BTreeMap;

use qvmkit_match::Event;
use qvmkit_protocol::{EntityNumber, EntityState, Snapshot};
use qvmkit_syscalls::abi::SharedEntity;
use qvmkit_syscalls::{Client, Scene};
use qvmkit_world::{Axes, Vec3};

use self::leg::{Leg, Sample, Velocity};
use self::results::Results;
use super::{Oracle, Record, View, tolerance};
use crate::contract::Contract;
use crate::probes::twins::{Twin, Twins};
use crate::report::Quantity;
use crate::stock::TR_STATIONARY;
use crate::subject::{Class, Subject};

/// A point fixed to each mover, on none of its axes: comparing where it is compares rotations.
const MARKER: Vec3 = Vec3::new(64.0, 32.0, 16.0);

#[derive(Clone, Default)]
pub(super) struct Entities {
    tracks: BTreeMap<EntityNumber, Track>,
    twins: Twins,
    results: Results,
}

/// One entity, from one snapshot to the next.
#[derive(Clone)]
struct Track {
    subject: Subject,
    last: SharedEntity,
    last_time: i32,
    position: Option<Leg>,
    rotation: Option<Leg>,
}

impl Oracle for Entities {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match (event, view.player.delivery()) {
            (Event::Arrived, Some(delivery)) => self.twins.probe(view, &delivery.message),
            (Event::Entered | Event::Exit(_), _) => self.twins.forget_clone(),
            _ if let Some(snapshot) = view.drawn_snapshot(event) => self.compare(view, snapshot),
            _ => {}
        }
    }

    fn conclude(&mut self, contract: &Contract, record: &mut Record) {
        for track in std::mem::take(&mut self.tracks).into_values() {
            track.close(&mut self.results);
        }
        diagnosis::conclude(&self.results, &self.twins, contract, record);
    }
}

impl Entities {
    fn compare(&mut self, view: View<'_>, snapshot: &Snapshot) {
        self.twins.confirm();
        self.results.coverage.snapshots += 1;
        for state in &snapshot.entities {
            if let Some(entity) = view.server.entity(state.number) {
                self.follow(view, state, entity);
            }
        }
        for (_, track) in self.tracks.extract_if(.., |_, track| track.last_time != snapshot.time) {
            track.close(&mut self.results);
        }
    }

    fn follow(&mut self, view: View<'_>, sent: &EntityState, now: &SharedEntity) {
        let (class, time, client) = (Class::of(now), view.server.time(), view.client());
        let new_track = || Track::new(view, now);
        let track = self.tracks.entry(sent.number).or_insert_with(new_track);
        if track.subject.class != class || track.last.state.kind != now.state.kind {
            std::mem::replace(track, new_track()).close(&mut self.results);
        }
        let last = std::mem::replace(&mut track.last, *now);
        track.last_time = time;

        let scene = client.scene();
        let shown = scene.position(sent.number);
        let is_flying = matches!(class, Class::Missile { .. }) && sent.pos.kind != TR_STATIONARY;
        if is_flying && shown.is_none() && scene.position(view.own_entity()).is_some() {
            self.results.unseen.insert(track.subject.to_string());
        }
        let position = shown.filter(|_| has_position(class, &last, now)).map(|shown| Sample {
            time,
            server: now.current_origin,
            shown,
            twin: (self.twins.of(sent.number, Twin::Position))
                .and_then(|(twin, scene)| scene.position(twin.number)),
            velocity: is_flying.then(|| velocity(scene, sent, &mut self.twins)).flatten(),
            slack: tolerance(now.current_origin.abs().max(sent.pos.base.abs()).max_element()),
        });
        if class.may_lead() && position.is_some_and(|sample| !sample.agrees()) {
            self.twins.suspect_lead();
        }
        let is_turning =
            class == Class::Mover && sent.apos.kind != TR_STATIONARY && is_run(&last, now);
        let rotation = is_turning.then(|| rotation(client, time, now)).flatten();
        track.extend(view, sent, [position, rotation], &mut self.results);
    }
}

impl Track {
    fn new(view: View<'_>, entity: &SharedEntity) -> Self {
        Self {
            subject: view.subject(entity),
            last: *entity,
            last_time: view.server.time(),
            position: None,
            rotation: None,
        }
    }

    /// Adds each sample to its leg. A leg ends with a new trajectory, or for want of a sample.
    fn extend(
        &mut self,
        view: View<'_>,
        sent: &EntityState,
        [position, rotation]: [Option<Sample>; 2],
        results: &mut Results,
    ) {
        for (leg, quantity, trajectory, sample) in [
            (&mut self.position, Quantity::Position, sent.pos, position),
            (&mut self.rotation, Quantity::Rotation, sent.apos, rotation),
        ] {
            if let Some(ended) = leg.take_if(|leg| sample.is_none() || !leg.continues(trajectory)) {
                results.judge(&ended);
            }
            if let Some(sample) = sample {
                let start = || Leg::new(view, self.subject.clone(), quantity, trajectory);
                leg.get_or_insert_with(start).samples.push(sample);
            }
        }
    }

    fn close(self, results: &mut Results) {
        [self.position, self.rotation].iter().flatten().for_each(|leg| results.judge(leg));
    }
}

/// Whether the game is moving this entity. It leaves some alone that cgame animates.
fn is_run(last: &SharedEntity, now: &SharedEntity) -> bool {
    now.link_count != last.link_count || now.current_origin != last.current_origin
}

/// Whether `currentOrigin` is the server's word on where clients should see this entity.
fn has_position(class: Class, last: &SharedEntity, now: &SharedEntity) -> bool {
    let pos = now.state.pos;
    match class {
        // Clients get other players' positions rounded, and late.
        Class::Player => false,
        Class::Other => pos.kind != TR_STATIONARY && now.current_origin != last.current_origin,
        _ => is_run(last, now) || (pos.kind == TR_STATIONARY && now.current_origin == pos.base),
    }
}

fn velocity(scene: &Scene, missile: &EntityState, twins: &mut Twins) -> Option<Velocity> {
    let Some(value) = flight_sound_velocity(scene, missile) else {
        twins.note_silent(missile.weapon);
        let (twin, scene) = twins.of(missile.number, Twin::Velocity)?;
        let value = flight_sound_velocity(scene, twin)?;
        return Some(Velocity { value, is_twins: true });
    };
    if value != Vec3::ZERO {
        twins.note_loud(missile.weapon);
    }
    Some(Velocity { value, is_twins: false })
}

fn flight_sound_velocity(scene: &Scene, missile: &EntityState) -> Option<Vec3> {
    let sounds = scene.loops().iter().filter(|sound| sound.entity == missile.number);
    // A `loopSound` comes first, and never has a velocity.
    sounds.skip(usize::from(missile.loop_sound != 0)).last().map(|sound| sound.velocity)
}

fn rotation(client: &Client, time: i32, mover: &SharedEntity) -> Option<Sample> {
    let [forward, left, up] = client.drawn_model(mover.state.model_index)?.axis;
    let axes = Axes::from_angles(mover.current_angles);
    let radians = mover.current_angles.abs().max_element().to_radians();
    Some(Sample {
        time,
        server: axes.forward * MARKER.x - axes.right * MARKER.y + axes.up * MARKER.z,
        shown: forward * MARKER.x + left * MARKER.y + up * MARKER.z,
        twin: None,
        velocity: None,
        slack: tolerance(radians * MARKER.length()),
    })
}
