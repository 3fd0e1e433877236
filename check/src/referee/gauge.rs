//! Reading one number off the server, over the span of an expectation.

use std::collections::{BTreeMap, BTreeSet};

use qvmkit_protocol::{ClientNumber, EntityNumber, Field};
use qvmkit_syscalls::Server;
use qvmkit_world::Vec3;

use super::names::spelling;
use crate::subject::Namer;

#[derive(Clone)]
pub(super) enum Source {
    /// By role.
    Player(usize, Measure),
    /// The newest of a class.
    Entity(String, Measure),
    Count(String),
}

#[derive(Clone, Copy)]
pub(super) enum Measure {
    Field(&'static Field),
    /// Above its start.
    Height,
    /// From its start, along the ground.
    Distance,
    Speed,
    Origin(usize),
    Angle(usize),
}

impl Measure {
    pub(super) const OF_MOTION: [(&str, Self); 3] =
        [("height", Self::Height), ("distance", Self::Distance), ("velocity", Self::Speed)];
    pub(super) const OF_ENTITY: [(&str, Self); 6] = [
        ("currentOrigin[0]", Self::Origin(0)),
        ("currentOrigin[1]", Self::Origin(1)),
        ("currentOrigin[2]", Self::Origin(2)),
        ("currentAngles[0]", Self::Angle(0)),
        ("currentAngles[1]", Self::Angle(1)),
        ("currentAngles[2]", Self::Angle(2)),
    ];

    fn of(self, state: &impl bytemuck::Pod, motion: Motion) -> Option<f64> {
        let Motion { start, origin, angles, velocity } = motion;
        Some(f64::from(match self {
            Self::Field(field) => return Some(field.value(state)),
            Self::Height => origin.z - start.z,
            Self::Distance => (origin - start).truncate().length(),
            Self::Speed => velocity?.length(),
            Self::Origin(axis) => origin[axis],
            Self::Angle(axis) => angles[axis],
        }))
    }
}

#[derive(Clone, Copy)]
struct Motion {
    start: Vec3,
    origin: Vec3,
    angles: Vec3,
    velocity: Option<Vec3>,
}

/// What is made of all the readings so far.
#[derive(Clone, Copy)]
pub(super) enum Summary {
    Max,
    Min,
    /// From the first to the last.
    Change,
    /// The largest fall from one to the next.
    Drop,
    Rise,
}

/// Who is who in a match.
#[derive(Clone, Default)]
pub(super) struct Cast {
    /// By role.
    pub(super) players: BTreeMap<usize, ClientNumber>,
    /// The classes that some gauge asks about.
    classes: BTreeMap<String, Class>,
}

/// The entities of one class, as the last server frame left them.
#[derive(Clone, Default)]
struct Class {
    members: BTreeSet<EntityNumber>,
    /// The one that appeared last, for as long as it is there, and the time of that frame.
    newest: Option<(EntityNumber, Motion, i32)>,
}

impl Cast {
    pub(super) fn add(&mut self, gauge: &Gauge) {
        if let Source::Entity(class, _) | Source::Count(class) = &gauge.source {
            self.classes.insert(class.clone(), Class::default());
        }
    }

    /// Takes in a server frame.
    pub(super) fn follow(&mut self, server: &Server, namer: &Namer) {
        for (name, class) in &mut self.classes {
            let all = (0..server.entity_count() as i32).map(EntityNumber);
            let members = all.filter(|&number| {
                let linked = server.entity(number).filter(|entity| entity.linked != 0);
                linked.is_some_and(|entity| spelling(&namer.subject(server, entity).name) == *name)
            });
            class.follow(members.collect(), server);
        }
    }
}

impl Class {
    fn follow(&mut self, members: BTreeSet<EntityNumber>, server: &Server) {
        let newcomer = members.difference(&self.members).last().copied();
        let last =
            self.newest.filter(|(number, ..)| newcomer.is_none() && members.contains(number));
        let number = last.map(|(number, ..)| number).or(newcomer).or(members.last().copied());
        self.members = members;
        self.newest = number.and_then(|number| {
            let (entity, now) = (server.entity(number)?, server.time());
            let (origin, angles) = (entity.current_origin, entity.current_angles);
            let start = last.map_or(origin, |(_, before, _)| before.start);
            let velocity = last
                .map(|(_, before, then)| (origin - before.origin) * 1000.0 / (now - then) as f32);
            Some((number, Motion { start, origin, angles, velocity }, now))
        });
    }
}

#[derive(Clone)]
pub(super) struct Gauge {
    pub(super) source: Source,
    summary: Option<Summary>,
    /// Where its player was at the first reading.
    start: Option<Vec3>,
    /// The first reading and the last.
    readings: Option<(f64, f64)>,
    /// It outlasts a player who has left, or an entity that is gone.
    pub(super) value: Option<f64>,
}

impl Gauge {
    pub(super) fn new(source: Source, summary: Option<Summary>) -> Self {
        Self { source, summary, start: None, readings: None, value: None }
    }

    /// Takes the reading from which changes count.
    pub(super) fn zero(&mut self, server: &Server, cast: &Cast) {
        self.readings = self.reading(server, cast).map(|now| (now, now));
    }

    /// Returns its new value, if there is anything to read.
    pub(super) fn update(&mut self, server: &Server, cast: &Cast) -> Option<f64> {
        let now = self.reading(server, cast)?;
        let (first, last) = self.readings.unwrap_or((now, now));
        self.readings = Some((first, now));
        self.value = Some(match (self.summary, self.value) {
            (None, _) | (Some(Summary::Max | Summary::Min), None) => now,
            (Some(Summary::Max), Some(most)) => most.max(now),
            (Some(Summary::Min), Some(least)) => least.min(now),
            (Some(Summary::Change), _) => now - first,
            (Some(Summary::Drop), most) => most.unwrap_or(0.0).max(last - now),
            (Some(Summary::Rise), most) => most.unwrap_or(0.0).max(now - last),
        });
        self.value
    }

    fn reading(&mut self, server: &Server, cast: &Cast) -> Option<f64> {
        match &self.source {
            Source::Player(role, measure) => {
                let state = server.player(*cast.players.get(role)?)?;
                let (start, origin) = (*self.start.get_or_insert(state.origin), state.origin);
                let (angles, velocity) = (state.view_angles, Some(state.velocity));
                measure.of(&state, Motion { start, origin, angles, velocity })
            }
            Source::Entity(class, measure) => {
                let (number, motion, _) = cast.classes[class].newest?;
                measure.of(&server.entity(number)?.state, motion)
            }
            Source::Count(class) => Some(cast.classes[class].members.len() as f64),
        }
    }
}
