//! Judging closed windows, and summing them up.
//!
//! One wrong step spoils every window that holds it. So failures that follow one another are taken
//! together, as an *episode*, and have one cause. It ends when a window from a later snapshot passes.

use std::collections::{BTreeMap, VecDeque};

use qvmkit_protocol::{ClientNumber, PlayerState};

use super::moves::{Move, Moves};
use super::state::{Aspect, is_same_place, is_same_velocity};
use super::{Disturbance, Selection, Window};
use crate::diagnosis::causes::Incident;
use crate::policy::Impact;
use crate::report::{Coverage, Divergence, Point, Quantity, StateMismatch};
use crate::stock;
use crate::subject::PLAYER;

/// The comparisons kept for a plot, before the first failure and in all.
const RUN_UP: usize = 8;
const MAX_SERIES: usize = 64;
/// For so long after a misprediction, the player's other fields may still show its effects.
const CALM_MS: i32 = 250;

#[derive(Clone, Default)]
pub(super) struct Results {
    /// Whether cgame has ever put the player anywhere but where the snapshot has it.
    pub(super) predicts: bool,
    /// The episodes that are over, by all the moves in them.
    pub(super) episodes: BTreeMap<(Impact, Moves), Misprediction>,
    /// The one that is not, with the time of the snapshot that its last failure started from.
    current: Option<(Misprediction, i32)>,
    last_failure: Option<i32>,
    /// The fields that have differed since the server's last frame, each with the selection.
    unsettled: Vec<(Selection, Impact, StateMismatch, Incident)>,
    /// By the first field to differ although the position and velocity did not.
    states: BTreeMap<(Impact, Aspect), (StateMismatch, Incident)>,
    /// The same, in windows across a change of weapon.
    states_in_changes: BTreeMap<(Impact, Aspect), (StateMismatch, Incident)>,
    /// Whether cgame has been seen to select a weapon, and yet predict with the one in the usercmds.
    /// Some predict with their selection at once, and so are early with each change.
    replays_weapons: bool,
    /// How many comparisons each move was part of.
    pub(super) compared: BTreeMap<Move, u64>,
    total: u64,
    skipped: BTreeMap<Disturbance, u64>,
    /// The last few comparisons of position and of velocity in this scene.
    recent: VecDeque<[Point; 2]>,
}

/// One or more episodes.
#[derive(Clone)]
pub(super) struct Misprediction {
    /// Of the first failure among those that matter most.
    pub(super) evidence: Divergence,
    pub(super) impact: Impact,
    /// How many failed comparisons each move was part of.
    pub(super) failed: BTreeMap<Move, u64>,
}

impl Misprediction {
    pub(super) fn absorb(&mut self, mut other: Self) {
        if (other.impact, other.evidence.first.time) < (self.impact, self.evidence.first.time) {
            std::mem::swap(self, &mut other);
        }
        if other.evidence.quantity == self.evidence.quantity {
            self.evidence.max_error = self.evidence.max_error.max(other.evidence.max_error);
        }
        self.evidence.count += other.evidence.count;
        other
            .failed
            .into_iter()
            .for_each(|(kind, count)| *self.failed.entry(kind).or_default() += count);
    }
}

impl Results {
    pub(super) fn skip(&mut self, why: Disturbance) {
        *self.skipped.entry(why).or_default() += 1;
    }

    pub(super) fn judge(&mut self, window: &Window, truth: &PlayerState, scene: &str) {
        let Window { span, until, shown, .. } = window;
        if let Some(disturbance) = span.disturbance {
            return self.skip(disturbance);
        }
        self.total += 1;
        span.moves.iter().for_each(|kind| *self.compared.entry(kind).or_default() += 1);

        let velocity = window.state.map_or(truth.velocity, |state| state.velocity);
        let points = [
            Point::new(*until, truth.origin, *shown),
            Point::new(*until, truth.velocity, velocity),
        ];
        if !is_same_place(truth.origin, *shown) {
            self.fail(window, Quantity::Position, points, truth.client, scene);
        } else if !is_same_velocity(truth.velocity, velocity) {
            self.fail(window, Quantity::Velocity, points, truth.client, scene);
        } else {
            if self.current.as_ref().is_some_and(|&(_, start)| span.time > start) {
                self.end_episode();
            }
            if !span.is_retouched && self.last_failure.is_none_or(|last| until - last > CALM_MS) {
                self.compare_state(window, truth, scene);
            }
        }
        self.plot(points);
    }

    pub(super) fn end_episode(&mut self) {
        self.recent.clear();
        let Some((episode, _)) = self.current.take() else { return };
        let mut moves = Moves::default();
        episode.failed.keys().for_each(|&kind| moves.set(kind, true));
        match self.episodes.get_mut(&(episode.impact, moves)) {
            Some(alike) => alike.absorb(episode),
            None => _ = self.episodes.insert((episode.impact, moves), episode),
        }
    }

    fn fail(
        &mut self,
        window: &Window,
        quantity: Quantity,
        points: [Point; 2],
        entity: i32,
        scene: &str,
    ) {
        let (span, first) = (&window.span, pick(points, quantity));
        let mut failure = Misprediction {
            evidence: Divergence {
                subject: PLAYER.to_owned(),
                entity,
                scene: scene.to_owned(),
                quantity,
                activity: None,
                trajectory: None,
                first,
                max_error: first.error,
                count: 1,
                series: self.recent.iter().map(|&points| pick(points, quantity)).collect(),
            },
            impact: match span.moves {
                _ if span.is_run_in_frames || span.is_near_items => Impact::PerhapsLate,
                moves if moves.has(Move::Teleporting) => Impact::Noticeable,
                moves if moves.has(Move::Firing) || moves.has(Move::Crowded) => {
                    Impact::PerhapsMeant
                }
                moves if moves.are_rare() => Impact::Rare,
                moves if moves.has(Move::Speeding) => Impact::AtSpeed,
                _ => Impact::Ordinary,
            },
            failed: span.moves.iter().map(|kind| (kind, 1)).collect(),
        };
        if let Some((mut episode, _)) = self.current.take() {
            episode.absorb(failure);
            failure = episode;
        }
        (self.current, self.last_failure) = (Some((failure, span.time)), Some(window.until));
    }

    fn compare_state(&mut self, window: &Window, truth: &PlayerState, scene: &str) {
        let Some(state) = &window.state else { return };
        // What the server alone has changed, cgame may only be late with.
        let is_cgames = |aspect: &Aspect| {
            let bases = [&window.span.base, &window.newest];
            bases.iter().all(|base| aspect.is_changed_wrongly(base, state, truth))
        };
        // cgame need not predict a pickup, nor the event that comes with it. What it does give must be right.
        let is_near_items = window.span.is_near_items;
        let own = Aspect::others().filter(is_cgames);
        let own = own.filter(|aspect| !is_near_items || aspect.is_wrong_gain(state, truth));
        let mut aspects = Aspect::predicted().filter(|_| !is_near_items).chain(own);
        let difference = aspects.find(|aspect| aspect.differs(truth, state));
        let could_change = [&window.span.base, truth]
            .iter()
            .all(|ps| stock::is_in_play(ps) && ps.weapon_time <= 0);
        self.replays_weapons |= !is_near_items
            && window.selection == Selection::New
            && could_change
            && difference.is_none();
        let Some(aspect) = difference else { return };
        let (time, weapon) = (window.until, truth.weapon);
        let (field, server, cgame) = (aspect.field(), aspect.value(truth), aspect.value(state));
        let scene = scene.to_owned();
        let found = StateMismatch { field, scene, time, weapon, server, cgame, count: 0 };
        let incident = Incident { client: ClientNumber(truth.client as u8), time, aspect };
        // A server commonly changes a weapon's timing, or an animation, where cgame cannot see it.
        let is_wrong = is_cgames(&aspect)
            && (is_near_items
                || Aspect::predicted().any(|own| own == aspect)
                || !aspect.differs(&window.span.base, truth));
        let impact = if is_wrong { Impact::PerhapsMeant } else { Impact::PerhapsLate };
        self.unsettled.push((window.selection, impact, found, incident));
    }

    /// A game copies some values, such as health, into the player only in its frame. cgame was right
    /// to foresee what is then sent.
    pub(super) fn settle(&mut self, before: &PlayerState, after: &PlayerState) {
        for (selection, impact, found, incident) in self.unsettled.drain(..) {
            let aspect = incident.aspect;
            let is_copied =
                before.command_time == after.command_time && aspect.differs(before, after);
            if is_copied && aspect.value(after) == found.cgame {
                continue;
            }
            let states = match selection {
                Selection::Settled => &mut self.states,
                Selection::Changing | Selection::New => &mut self.states_in_changes,
            };
            states.entry((impact, aspect)).or_insert((found, incident)).0.count += 1;
        }
    }

    /// One for each field, the earliest first.
    pub(super) fn state_mismatches(&self) -> Vec<(Impact, StateMismatch, Incident)> {
        let mut all = self.states.clone();
        for (&key, found) in self.states_in_changes.iter().filter(|_| self.replays_weapons) {
            all.entry(key)
                .and_modify(|known| known.0.count += found.0.count)
                .or_insert(found.clone());
        }
        let mut all = Vec::from_iter(
            all.into_iter().map(|((impact, _), (found, incident))| (impact, found, incident)),
        );
        all.sort_by_key(|(impact, found, _)| (*impact, found.time));
        all
    }

    pub(super) fn coverage(&self) -> Coverage {
        let Self { compared, total, skipped, .. } = self;
        let early = self.states_in_changes.values().filter(|_| !self.replays_weapons);
        let early = early.map(|(found, _)| found.count).reduce(|a, b| a + b);
        let early =
            early.map(|count| ("cgame changed weapon before any command did".to_owned(), count));
        Coverage {
            predictions: *total,
            moves: compared.iter().map(|(kind, &count)| (kind.name().to_owned(), count)).collect(),
            skipped: skipped
                .iter()
                .map(|(why, &count)| (why.name().to_owned(), count))
                .chain(early)
                .collect(),
            ..Coverage::default()
        }
    }

    fn plot(&mut self, points: [Point; 2]) {
        self.recent.drain(..(self.recent.len() + 1).saturating_sub(RUN_UP));
        self.recent.push_back(points);
        if let Some((Misprediction { evidence, .. }, _)) = &mut self.current
            && evidence.series.len() < MAX_SERIES
        {
            evidence.series.push(pick(points, evidence.quantity));
        }
    }
}

fn pick([position, velocity]: [Point; 2], quantity: Quantity) -> Point {
    if quantity == Quantity::Velocity { velocity } else { position }
}
