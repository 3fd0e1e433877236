//! Judging the samples of one entity under one trajectory.

use qvmkit_protocol::{Trajectory, Truncation};
use qvmkit_world::Vec3;

use super::path::Path;
use crate::oracles::{View, close, truncations};
use crate::report::{Point, Quantity};
use crate::subject::Subject;

/// A longer flight is cut into several legs.
const MAX_SAMPLES: usize = 64;
/// A single bad sample can be the server's doing, such as a missile pushed out of a wall.
const LEAST_FAILURES: u64 = 2;
/// The largest lead that counts as making up for lag.
const MAX_LEAD_MS: i32 = 400;

/// An entity in one snapshot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub(super) time: i32,
    pub(super) server: Vec3,
    pub(super) shown: Vec3,
    /// Where cgame put the same trajectory when it was not a missile's.
    pub(super) twin: Option<Vec3>,
    pub(super) velocity: Option<Velocity>,
    pub(super) slack: f32,
}

/// What cgame gave a flight sound.
#[derive(Clone, Copy, Debug)]
pub(super) struct Velocity {
    pub(super) value: Vec3,
    /// Whether the missile has no such sound, and this is from its twin.
    pub(super) is_twins: bool,
}

impl Sample {
    pub(super) fn agrees(&self) -> bool {
        close(self.server, self.shown, self.slack)
    }
}

#[derive(Clone)]
pub(super) struct Leg {
    pub(super) subject: Subject,
    pub(super) scene: String,
    pub(super) quantity: Quantity,
    pub(super) trajectory: Trajectory,
    pub(super) truncation: Option<Truncation>,
    pub(super) samples: Vec<Sample>,
}

#[derive(Debug, Default)]
pub(super) struct Judgement {
    pub(super) compared: u64,
    /// The lead in milliseconds under which the samples agree.
    pub(super) lead: i32,
    /// Whether cgame leads, but the leg is too short to tell by how much.
    pub(super) has_unknown_lead: bool,
    pub(super) failure: Option<Failure>,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub(super) first: Point,
    pub(super) count: u64,
    pub(super) series: Vec<Point>,
}

impl Leg {
    pub(super) fn new(
        view: View<'_>,
        subject: Subject,
        quantity: Quantity,
        sent: Trajectory,
    ) -> Self {
        Self {
            truncation: truncations::of_trajectory(view, subject.number),
            scene: view.scene_name().to_string(),
            subject,
            quantity,
            trajectory: sent,
            samples: Vec::new(),
        }
    }

    pub(super) fn continues(&self, trajectory: Trajectory) -> bool {
        // By bits, so that a NaN does not start a new leg with every frame.
        self.samples.len() < MAX_SAMPLES
            && bytemuck::bytes_of(&trajectory) == bytemuck::bytes_of(&self.trajectory)
    }

    pub(super) fn velocities(&self) -> impl Iterator<Item = Velocity> {
        self.samples.iter().filter_map(|sample| sample.velocity)
    }

    pub(super) fn judge_positions(&self, known_lead: Option<i32>) -> Judgement {
        judge_positions(&self.samples, self.subject.class.may_lead(), known_lead)
    }

    /// cgame may take a missile's velocity at the frame's time, or with its lead.
    pub(super) fn judge_velocities(&self, lead: i32) -> Judgement {
        let settled = &self.samples[1..];
        let Some(path) = Path::through(settled) else { return Judgement::default() };
        let with_lead = |lead: i32| {
            tally(settled.iter().filter_map(|sample| {
                let (rate, shown) = (path.velocity(sample.time + lead)?, sample.velocity?.value);
                Some((
                    Point::new(sample.time, rate.value, shown),
                    close(rate.value, shown, rate.slack),
                ))
            }))
        };
        let now = with_lead(0);
        if now.failure.is_none() || lead == 0 {
            return now;
        }
        Some(with_lead(lead)).filter(|ahead| ahead.failure.is_none()).unwrap_or(now)
    }
}

fn judge_positions(samples: &[Sample], may_lead: bool, known_lead: Option<i32>) -> Judgement {
    // The game may have changed the trajectory after it moved the entity along the old one, so
    // the first sample counts only if it agrees.
    let Some((opening, settled)) = samples.split_first() else { return Judgement::default() };
    let opening_agrees = opening.agrees()
        || opening.twin.is_some_and(|twin| close(opening.server, twin, opening.slack));
    let mut judgement = judge_settled(settled, may_lead, known_lead);
    judgement.compared += u64::from(opening_agrees);
    judgement
}

fn judge_settled(samples: &[Sample], may_lead: bool, known_lead: Option<i32>) -> Judgement {
    let compare = |cgame: fn(&Sample) -> Option<Vec3>| {
        tally(samples.iter().filter_map(|sample| {
            let Sample { time, server, slack, .. } = *sample;
            cgame(sample).map(|at| (Point::new(time, server, at), close(server, at, slack)))
        }))
    };
    let direct = compare(|sample| Some(sample.shown));
    if direct.failure.is_none() || !may_lead {
        return direct;
    }
    let formula = compare(|sample| sample.twin);
    let Some(path) = Path::through(samples).filter(|_| formula.failure.is_none()) else {
        return formula;
    };
    let duration = samples[samples.len() - 1].time - samples[0].time;
    match known_lead.or_else(|| find_lead(&path, samples)) {
        Some(lead) => {
            let ahead = judge_ahead(&path, samples, lead);
            Judgement { compared: ahead.compared.max(formula.compared), lead, ..ahead }
        }
        None if duration > MAX_LEAD_MS + MAX_LEAD_MS / 2 => direct,
        None => Judgement { has_unknown_lead: true, ..formula },
    }
}

/// The one lead that explains all samples, and puts most of them exactly on the server's path.
fn find_lead(path: &Path<'_>, samples: &[Sample]) -> Option<i32> {
    let miss =
        |sample: &Sample, lead| path.position(sample.time + lead).map(|at| (at, sample.shown));
    let nearest_lead = |sample: &Sample| {
        (1..=MAX_LEAD_MS)
            .filter_map(|lead| {
                miss(sample, lead).map(|(at, shown)| (lead, at.value.distance(shown)))
            })
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(lead, _)| lead)
    };
    let explains = |&lead: &i32| {
        let misses = || samples.iter().filter_map(|sample| miss(sample, lead));
        let exact = misses().filter(|(at, shown)| close(at.value, *shown, at.slack)).count();
        exact >= 3
            && exact * 2 > misses().count()
            && judge_ahead(path, samples, lead).failure.is_none()
    };
    [&samples[0], &samples[samples.len() / 2]].into_iter().filter_map(nearest_lead).find(explains)
}

/// Compares each sample with the server's position `lead` ms later.
fn judge_ahead(path: &Path<'_>, samples: &[Sample], lead: i32) -> Judgement {
    tally(samples.iter().filter_map(|sample| {
        let ahead = path.position(sample.time + lead)?;
        // cgame stops the lead short at whatever it thinks is in the way.
        let stretch = ahead.value - sample.server;
        let share =
            (sample.shown - sample.server).dot(stretch) / stretch.length_squared().max(1e-9);
        let nearest = sample.server + stretch * share.clamp(0.0, 1.0);
        let point = Point::new(sample.time, ahead.value, sample.shown);
        Some((point, close(nearest, sample.shown, ahead.slack)))
    }))
}

/// Sums up comparisons, each with whether it passed.
fn tally(comparisons: impl Iterator<Item = (Point, bool)> + Clone) -> Judgement {
    let compared = comparisons.clone().count() as u64;
    let mut failures = comparisons.clone().filter(|(_, passed)| !passed);
    let failure = failures.next().and_then(|(first, _)| {
        let count = 1 + failures.count() as u64;
        let series = || comparisons.map(|(point, _)| point).collect();
        (count >= LEAST_FAILURES).then(|| Failure { first, count, series: series() })
    });
    Judgement { compared, failure, ..Judgement::default() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracles::tolerance;

    fn arc(ms: i32) -> Vec3 {
        let t = ms as f32 / 1000.0;
        Vec3::new(700.0 * t, 30.0, 400.0 * t - 400.0 * t * t)
    }

    fn flight(shown: impl Fn(i32) -> Vec3, twin: impl Fn(i32) -> Vec3) -> Judgement {
        let sample = |time| Sample {
            time,
            server: arc(time),
            shown: shown(time),
            twin: Some(twin(time)),
            velocity: None,
            slack: tolerance(1000.0),
        };
        let samples: Vec<Sample> = (0..30).map(|frame| sample(frame * 50)).collect();
        judge_positions(&samples, true, None)
    }

    #[test]
    fn a_drift_of_a_fraction_of_a_unit_fails() {
        assert!(flight(arc, arc).failure.is_none());
        let drifting = |ms| arc(ms) + Vec3::Z * ms as f32 * 1e-5;
        assert!(flight(drifting, drifting).failure.is_some());
    }

    #[test]
    fn a_lead_is_found_to_the_millisecond() {
        for lead in [1, 37, 50, 125, 400] {
            let judgement = flight(|ms| arc(ms + lead), arc);
            assert_eq!((judgement.lead, judgement.failure.is_some()), (lead, false));
        }
    }

    #[test]
    fn a_lead_explains_nothing_else() {
        let early = |ms| arc(ms + 50);
        assert!(flight(early, early).failure.is_some(), "the formula itself is early");
        assert!(flight(|ms| arc(ms - 50), arc).failure.is_some(), "late");
        assert!(flight(|ms| arc(ms + ms / 20), arc).failure.is_some(), "growing");
        assert!(flight(|ms| early(ms) + Vec3::Y * 0.1, arc).failure.is_some(), "off the path");
    }
}
