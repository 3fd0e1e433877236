//! Comparing missiles, movers and items.
//!
//! Each entity's samples are gathered into [`Leg`]s, over which its trajectory stays the same, and
//! each leg is judged when it ends. Only then is the server's path known a little ahead of each
//! sample, which a velocity and a lead both need.

mod leg;
mod path;
mod results;
mod sample;
mod twins;

use std::collections::BTreeMap;
use std::rc::Rc;

use qvmkit_syscalls::Client;
use qvmkit_syscalls::abi::{EntityNumber, EntityState, SharedEntity};
use qvmkit_world::{Axes, Vec3};

use self::leg::Leg;
pub(crate) use self::results::{Fault, Results};
use self::sample::{Sample, Velocity};
pub(crate) use self::twins::Twin;
use self::twins::Twins;
use super::subject::{Class, Subject};
use super::{Frame, tolerance};
use crate::report::{Coverage, Quantity};

/// A point fixed to each mover, on none of its axes: comparing where it is compares rotations.
const MARKER: Vec3 = Vec3::new(64.0, 32.0, 16.0);

#[derive(Default)]
pub(crate) struct Entities {
    tracks: BTreeMap<EntityNumber, Track>,
    pub(crate) twins: Twins,
    pub(crate) results: Results,
}

/// One entity, from one snapshot to the next.
struct Track {
    subject: Rc<Subject>,
    last: SharedEntity,
    last_time: i32,
    position: Option<Leg>,
    rotation: Option<Leg>,
}

impl Entities {
    pub(super) fn compare(&mut self, frame: Frame<'_>, client: &Client) {
        let time = frame.message.snapshot.time;
        for state in &frame.message.snapshot.entities {
            if let Some(entity) = frame.server.entity(state.number) {
                self.follow(frame, client, state, &entity);
            }
        }
        for (_, track) in self.tracks.extract_if(.., |_, track| track.last_time != time) {
            track.close(&mut self.results);
        }
    }

    pub(super) fn finish(&mut self) -> Coverage {
        for track in std::mem::take(&mut self.tracks).into_values() {
            track.close(&mut self.results);
        }
        self.results.take_coverage()
    }

    fn follow(
        &mut self,
        frame: Frame<'_>,
        client: &Client,
        sent: &EntityState,
        now: &SharedEntity,
    ) {
        let (class, time) = (Class::of(now), frame.message.snapshot.time);
        let new_track = || Track::new(frame, now);
        let track = self.tracks.entry(sent.number).or_insert_with(new_track);
        if track.subject.class != class || track.last.state.kind != now.state.kind {
            std::mem::replace(track, new_track()).close(&mut self.results);
        }
        let last = std::mem::replace(&mut track.last, *now);
        track.last_time = time;

        let scene = client.scene();
        let shown = scene.position(sent.number);
        let is_flying = matches!(class, Class::Missile { .. }) && sent.pos.kind != 0;
        if is_flying && shown.is_none() && scene.position(frame.player.entity()).is_some() {
            self.results.unseen.insert(track.subject.to_string());
        }
        let position = shown.filter(|_| has_position(class, &last, now)).map(|shown| Sample {
            time,
            server: now.current_origin,
            shown,
            twin: (self.twins.of(sent.number, Twin::Position))
                .and_then(|twin| scene.position(twin.number)),
            velocity: is_flying.then(|| velocity(client, sent, &mut self.twins)).flatten(),
            slack: tolerance(now.current_origin.abs().max(sent.pos.base.abs()).max_element()),
        });
        if class.may_lead() && position.is_some_and(|sample| !sample.agrees()) {
            self.twins.suspect_lead();
        }
        let is_turning = class == Class::Mover && sent.apos.kind != 0 && is_run(&last, now);
        let rotation = is_turning.then(|| rotation(client, time, now)).flatten();
        track.extend(frame, sent, [position, rotation], &mut self.results);
    }
}

impl Track {
    fn new(frame: Frame<'_>, entity: &SharedEntity) -> Self {
        Self {
            subject: Rc::new(frame.namer.subject(frame.server, entity)),
            last: *entity,
            last_time: frame.message.snapshot.time,
            position: None,
            rotation: None,
        }
    }

    /// Adds each sample to its leg. A leg ends with a new trajectory, or for want of a sample.
    fn extend(
        &mut self,
        frame: Frame<'_>,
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
                let start = || Leg::new(frame, self.subject.clone(), quantity, trajectory);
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
        Class::Other => pos.kind != 0 && now.current_origin != last.current_origin,
        _ => is_run(last, now) || (pos.kind == 0 && now.current_origin == pos.base),
    }
}

fn velocity(client: &Client, missile: &EntityState, twins: &mut Twins) -> Option<Velocity> {
    let Some(value) = flight_sound_velocity(client, missile) else {
        twins.note_silent(missile.weapon);
        let value = flight_sound_velocity(client, twins.of(missile.number, Twin::Velocity)?)?;
        return Some(Velocity { value, is_twins: true });
    };
    if value != Vec3::ZERO {
        twins.note_loud(missile.weapon);
    }
    Some(Velocity { value, is_twins: false })
}

fn flight_sound_velocity(client: &Client, missile: &EntityState) -> Option<Vec3> {
    let sounds = client.scene().loops().iter().filter(|sound| sound.entity == missile.number);
    // A `loopSound` comes first, and never has a velocity.
    sounds.skip(usize::from(missile.loop_sound != 0)).last().map(|sound| sound.velocity)
}

fn rotation(client: &Client, time: i32, mover: &SharedEntity) -> Option<Sample> {
    let is_its_model = |handle| {
        let index = client.asset_name(handle).and_then(|name| name.strip_prefix('*')?.parse().ok());
        index == Some(mover.state.model_index)
    };
    let [forward, left, up] =
        client.scene().entities().iter().find(|drawn| is_its_model(drawn.model))?.axis;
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
