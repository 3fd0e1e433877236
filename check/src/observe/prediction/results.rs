//! Judging closed windows, and summing them up.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use qvmkit_syscalls::abi::PlayerState;
use qvmkit_syscalls::wire::Truncation;

use super::moves::Move;
use super::{Disturbance, Window, state};
use crate::observe::{close, tolerance};
use crate::report::{Coverage, Divergence, Point, Quantity, StateMismatch};

/// The comparisons kept for a plot, before the first failure and in all.
const RUN_UP: usize = 8;
const MAX_SERIES: usize = 64;
/// Units a second. Velocities meet none of the large numbers that make positions coarse.
const VELOCITY_SLACK: f32 = 0.01;

#[derive(Default)]
pub(crate) struct Results {
    pub(crate) faults: BTreeMap<Condition, Fault>,
    /// The first field to differ although the position and velocity did not.
    pub(crate) state: Option<StateMismatch>,
    /// Whether cgame has ever put the player anywhere but where the snapshot has it.
    pub(crate) predicts: bool,
    /// How many comparisons each move was part of.
    pub(crate) compared: BTreeMap<Move, u64>,
    total: u64,
    /// How many of them followed a loss on the wire.
    lossy: u64,
    pub(crate) skipped: BTreeMap<Disturbance, u64>,
    /// The last few comparisons of position and of velocity in this scene.
    recent: VecDeque<[Point; 2]>,
    scene: Option<Rc<str>>,
}

/// What a failure came with. The first is the surest sign of a stale module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Condition {
    Ordinary,
    Rare,
    /// It may be a recoil that only the server is meant to know.
    Firing,
}

pub(crate) struct Fault {
    pub(crate) evidence: Divergence,
    /// How many failed comparisons each move was part of.
    pub(crate) failed: BTreeMap<Move, u64>,
    /// A loss on the wire that came with every one of them.
    truncation: Option<Truncation>,
    is_recording: bool,
}

impl Results {
    pub(super) fn judge(&mut self, window: &Window, truth: &PlayerState, scene: &Rc<str>) {
        if self.scene.as_ref() != Some(scene) {
            self.scene = Some(scene.clone());
            self.recent.clear();
            self.faults.values_mut().for_each(|fault| fault.is_recording = false);
        }
        if let Some(disturbance) = window.disturbance {
            *self.skipped.entry(disturbance).or_default() += 1;
            return;
        }
        self.total += 1;
        self.lossy += u64::from(window.truncation.is_some());
        window.moves.iter().for_each(|kind| *self.compared.entry(kind).or_default() += 1);

        let velocity = window.state.map_or(truth.velocity, |state| state.velocity);
        let points = [
            Point::new(window.until, truth.origin, window.shown),
            Point::new(window.until, truth.velocity, velocity),
        ];
        if !close(truth.origin, window.shown, tolerance(truth.origin.abs().max_element())) {
            self.fail(window, Quantity::Position, points, truth.client);
        } else if !close(truth.velocity, velocity, VELOCITY_SLACK) {
            self.fail(window, Quantity::Velocity, points, truth.client);
        } else if !window.retouched {
            self.compare_state(window, truth, scene);
        }
        self.record(points);
    }

    fn fail(&mut self, window: &Window, quantity: Quantity, points: [Point; 2], entity: i32) {
        let Self { faults, recent, scene, .. } = self;
        let evidence = || Divergence {
            subject: "player".to_owned(),
            entity,
            scene: scene.as_deref().unwrap_or_default().to_owned(),
            quantity,
            trajectory: None,
            first: pick(points, quantity),
            max_error: 0.0,
            count: 0,
            series: recent.iter().map(|&points| pick(points, quantity)).collect(),
        };
        let condition = match window.moves {
            moves if moves.has(Move::Firing) => Condition::Firing,
            moves if moves.are_rare() => Condition::Rare,
            _ => Condition::Ordinary,
        };
        let fault = faults.entry(condition).or_insert_with(|| Fault {
            evidence: evidence(),
            failed: BTreeMap::new(),
            truncation: window.truncation,
            is_recording: true,
        });
        let error = pick(points, fault.evidence.quantity).error;
        fault.evidence.max_error = fault.evidence.max_error.max(error);
        fault.evidence.count += 1;
        fault.truncation = fault.truncation.filter(|_| window.truncation.is_some());
        window.moves.iter().for_each(|kind| *fault.failed.entry(kind).or_default() += 1);
    }

    fn compare_state(&mut self, window: &Window, truth: &PlayerState, scene: &str) {
        let difference = window.state.and_then(|state| state::first_difference(truth, &state));
        let Some((field, server, cgame)) = difference else { return };
        let (time, weapon) = (window.until, truth.weapon);
        let first = || StateMismatch {
            field,
            scene: scene.to_owned(),
            time,
            weapon,
            server,
            cgame,
            count: 0,
        };
        self.state.get_or_insert_with(first).count += 1;
    }

    /// The loss on the wire that is behind a fault. One that is always there, and nearly always
    /// harmless, only happened to come with it.
    pub(crate) fn truncation_behind(&self, fault: &Fault) -> Option<Truncation> {
        const MOST_LOSSES_PER_FAILURE: u64 = 100;
        fault.truncation.filter(|_| self.lossy <= fault.evidence.count * MOST_LOSSES_PER_FAILURE)
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let Self { predicts: true, compared, total, skipped, .. } = self else {
            return Coverage::default();
        };
        Coverage {
            predictions: *total,
            moves: compared.iter().map(|(kind, &count)| (kind.name().to_owned(), count)).collect(),
            skipped: skipped.iter().map(|(why, &count)| (why.name().to_owned(), count)).collect(),
            ..Coverage::default()
        }
    }

    fn record(&mut self, points: [Point; 2]) {
        if self.recent.len() == RUN_UP {
            self.recent.pop_front();
        }
        self.recent.push_back(points);
        for Fault { evidence, is_recording, .. } in self.faults.values_mut() {
            if *is_recording && evidence.series.len() < MAX_SERIES {
                evidence.series.push(pick(points, evidence.quantity));
            }
        }
    }
}

fn pick([position, velocity]: [Point; 2], quantity: Quantity) -> Point {
    if quantity == Quantity::Velocity { velocity } else { position }
}
