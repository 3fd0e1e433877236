//! Comparing missiles, movers and items.
//!
//! Each entity's samples are gathered into [`Leg`]s, over which its trajectory stays the same, and
//! each leg is judged when it ends. Only then is the server's path known a little ahead of each
//! sample, which a velocity and a lead both need.

mod leg;
mod path;
mod twins;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use qvmkit_syscalls::abi::{EntityNumber, EntityState, SharedEntity, Trajectory};
use qvmkit_syscalls::wire::Truncation;
use qvmkit_syscalls::{Client, Message};
use qvmkit_world::{Axes, Vec3};

use self::leg::{Leg, Sample};
use self::twins::Twins;
use super::subject::{Class, Subject};
use super::{Frame, tolerance, truncations};
use crate::report::{Coverage, Divergence, Point, Quantity, SentTrajectory};

/// A point fixed to each mover, on none of its axes: comparing where it is compares rotations.
const MARKER: Vec3 = Vec3::new(64.0, 32.0, 16.0);

#[derive(Default)]
pub(crate) struct Entities {
    tracks: BTreeMap<EntityNumber, Track>,
    twins: Twins,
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

/// What the finished legs came to.
#[derive(Default)]
pub(crate) struct Results {
    /// By trajectory type, which is what a formula is chosen by.
    pub(crate) faults: BTreeMap<(i32, Quantity), Fault>,
    /// The missiles that were in snapshots but that cgame gave no position for.
    pub(crate) unseen: BTreeSet<String>,
    /// How far ahead cgame draws the missiles of each weapon, once that is known.
    leads: BTreeMap<i32, i32>,
    /// Whether cgame has given any missile a velocity other than zero.
    gives_velocities: bool,
    coverage: Coverage,
}

/// Every failed comparison of one quantity under one trajectory type.
pub(crate) struct Fault {
    pub(crate) evidence: Divergence,
    pub(crate) subjects: BTreeSet<String>,
    pub(crate) truncation: Option<Truncation>,
}

impl Entities {
    pub(super) fn with_twins(&mut self, frame: Frame<'_>) -> Message {
        self.twins.add_to(frame)
    }

    /// For a cgame that twins have been seen to stop.
    pub(crate) fn forbid_twins(&mut self) {
        self.twins.forbid();
    }

    /// Whether the last message had entities in it that the server did not send.
    pub(crate) fn sent_twins(&self) -> bool {
        self.twins.were_sent()
    }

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
        for (&weapon, &lead) in &self.results.leads {
            self.results.coverage.weapons.entry(weapon).or_default().lead_ms = lead;
        }
        std::mem::take(&mut self.results.coverage)
    }

    fn follow(
        &mut self,
        frame: Frame<'_>,
        client: &Client,
        sent: &EntityState,
        now: &SharedEntity,
    ) {
        let class = Class::of(now);
        let time = frame.message.snapshot.time;
        let new_track = || Track {
            subject: Rc::new(frame.namer.subject(frame.server, now)),
            last: *now,
            last_time: time,
            position: None,
            rotation: None,
        };
        let track = self.tracks.entry(sent.number).or_insert_with(new_track);
        if track.subject.class != class || track.last.state.kind != now.state.kind {
            std::mem::replace(track, new_track()).close(&mut self.results);
        }
        let last = std::mem::replace(&mut track.last, *now);
        track.last_time = time;

        let shown = client.scene().position(sent.number);
        let is_flying = matches!(class, Class::Missile { .. }) && sent.pos.kind != 0;
        if is_flying && shown.is_none() && client.scene().position(frame.player.entity()).is_some()
        {
            self.results.unseen.insert(track.subject.to_string());
        }
        let position = shown.filter(|_| has_position(class, &last, now)).map(|shown| Sample {
            time,
            server: now.current_origin,
            shown,
            twin: self.twins.position(client, sent.number),
            velocity: is_flying.then(|| shown_velocity(client, sent)).flatten(),
            slack: tolerance(now.current_origin.abs().max(sent.pos.base.abs()).max_element()),
        });
        if is_flying && position.is_some_and(|sample| !sample.agrees()) {
            self.twins.enable();
        }
        let is_turning = class == Class::Mover && sent.apos.kind != 0 && is_run(&last, now);
        let rotation = is_turning.then(|| rotation(client, time, now)).flatten();

        for (leg, quantity, trajectory, sample) in [
            (&mut track.position, Quantity::Position, sent.pos, position),
            (&mut track.rotation, Quantity::Rotation, sent.apos, rotation),
        ] {
            if let Some(ended) = leg.take_if(|leg| sample.is_none() || !leg.continues(trajectory)) {
                self.results.judge(&ended);
            }
            if let Some(sample) = sample {
                let start = || Leg::new(frame, track.subject.clone(), quantity, trajectory);
                leg.get_or_insert_with(start).samples.push(sample);
            }
        }
    }
}

impl Track {
    fn close(self, results: &mut Results) {
        [self.position, self.rotation].iter().flatten().for_each(|leg| results.judge(leg));
    }
}

impl Leg {
    fn new(frame: Frame<'_>, subject: Rc<Subject>, quantity: Quantity, sent: Trajectory) -> Self {
        Self {
            truncation: truncations::of_trajectory(frame.message, subject.number),
            scene: frame.scene.clone(),
            subject,
            quantity,
            trajectory: sent,
            samples: Vec::new(),
        }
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

/// The velocity that cgame gave the missile's flight sound, if it has one.
fn shown_velocity(client: &Client, missile: &EntityState) -> Option<Vec3> {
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

impl Results {
    fn judge(&mut self, leg: &Leg) {
        let weapon = match leg.subject.class {
            Class::Missile { weapon } => Some(weapon),
            _ => None,
        };
        let known_lead = weapon.and_then(|weapon| self.leads.get(&weapon).copied());
        let positions = leg.judge_positions(known_lead);
        *self.coverage.trajectories.entry(leg.trajectory.kind).or_default() += positions.compared;
        self.note(leg, leg.quantity, &positions.failure);
        if leg.trajectory.kind == 0 {
            return;
        }
        let Some(weapon) = weapon else {
            let name = leg.subject.name.clone();
            *self.coverage.entities.entry(name).or_default() += positions.compared;
            return;
        };
        if positions.lead != 0 {
            self.leads.insert(weapon, positions.lead);
        }
        self.coverage.weapons.entry(weapon).or_default().positions += positions.compared;

        // A cgame may give all its flight sounds the velocity zero, and that is no fault.
        self.gives_velocities |=
            leg.samples.iter().any(|s| s.velocity.is_some_and(|v| v != Vec3::ZERO));
        if self.gives_velocities {
            let velocities = leg.judge_velocities(known_lead.unwrap_or(positions.lead));
            self.coverage.weapons.entry(weapon).or_default().velocities += velocities.compared;
            self.note(leg, Quantity::Velocity, &velocities.failure);
        }
    }

    fn note(&mut self, leg: &Leg, quantity: Quantity, failure: &Option<leg::Failure>) {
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
        });
        let errors = failure.series.iter().map(|point: &Point| point.error);
        fault.evidence.max_error = errors.fold(fault.evidence.max_error, f32::max);
        fault.evidence.count += failure.count;
        fault.subjects.insert(leg.subject.to_string());
    }
}
