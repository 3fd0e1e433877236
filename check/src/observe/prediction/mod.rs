//! Comparing the predicted player.
//!
//! Each frame, cgame replays the commands that the lagging server has not run yet. That opens a
//! [`Window`], which closes when the server has run the same commands. If the server did nothing
//! meanwhile that cgame could not foresee, the two results must be the same.

mod disturbance;
pub(crate) mod moves;
mod state;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use qvmkit_syscalls::abi::{ClientNumber, EntityNumber, PlayerState, UserCmd};
use qvmkit_syscalls::wire::Truncation;
use qvmkit_syscalls::{Client, Level, Server};
use qvmkit_vm::Module;
use qvmkit_world::Vec3;

pub(crate) use self::disturbance::Disturbance;
use self::disturbance::Surroundings;
use self::moves::{Move, Moves};
use self::state::Finder;
use super::{Frame, Think, close, tolerance, truncations};
use crate::report::{Coverage, Divergence, Point, Quantity, StateMismatch};

/// The engine's `CMD_BACKUP`.
const COMMANDS_KEPT: usize = 64;
/// The comparisons kept for a plot, before the first failure and in all.
const RUN_UP: usize = 8;
const MAX_SERIES: usize = 64;
/// Units a second. Velocities meet none of the large numbers that make positions coarse.
const VELOCITY_SLACK: f32 = 0.01;

pub(crate) struct Prediction {
    player: ClientNumber,
    level: Level,
    finder: Finder,
    surroundings: Surroundings,
    /// The commands that cgame can still look up, oldest first.
    given: VecDeque<UserCmd>,
    /// The server's last command, and the player after it.
    last: Option<(UserCmd, PlayerState)>,
    open: VecDeque<Window>,
    pub(crate) results: Results,
}

/// One prediction that the server has not caught up with.
struct Window {
    /// The time of the last command replayed.
    until: i32,
    shown: Vec3,
    /// All that cgame predicted, if it was found in its memory.
    state: Option<PlayerState>,
    /// The triggers that cgame knew of.
    triggers: Vec<EntityNumber>,
    truncation: Option<Truncation>,
    disturbance: Option<Disturbance>,
    /// The server has changed something that affects no movement, such as an animation.
    retouched: bool,
    moves: Moves,
}

#[derive(Default)]
pub(crate) struct Results {
    /// Failures while no shot was fired, and those while one was, whose recoil may be meant.
    pub(crate) faults: [Option<Fault>; 2],
    /// The first field to differ although the position and velocity did not.
    pub(crate) state: Option<StateMismatch>,
    /// Whether cgame has ever put the player anywhere but where the snapshot has it.
    pub(crate) predicts: bool,
    /// How many comparisons each move was part of.
    pub(crate) compared: BTreeMap<Move, u64>,
    pub(crate) total: u64,
    pub(crate) skipped: BTreeMap<Disturbance, u64>,
    /// The last few comparisons of position and of velocity in this scene.
    recent: VecDeque<[Point; 2]>,
    scene: Option<Rc<str>>,
}

pub(crate) struct Fault {
    pub(crate) evidence: Divergence,
    /// How many failed comparisons each move was part of.
    pub(crate) failed: BTreeMap<Move, u64>,
    /// A loss on the wire that came with every one of them.
    pub(crate) truncation: Option<Truncation>,
    is_recording: bool,
}

impl Prediction {
    pub(super) fn new(player: ClientNumber, level: Level, cgame: &Module) -> Self {
        Self {
            player,
            level,
            finder: Finder::new(cgame),
            surroundings: Surroundings::default(),
            given: VecDeque::new(),
            last: None,
            open: VecDeque::new(),
            results: Results::default(),
        }
    }

    pub(super) fn command_given(&mut self, command: UserCmd) {
        if self.given.len() == COMMANDS_KEPT {
            self.given.pop_front();
        }
        self.given.push_back(command);
    }

    pub(super) fn disturb(&mut self, disturbance: Disturbance) {
        for window in &mut self.open {
            window.disturbance.get_or_insert(disturbance);
        }
    }

    pub(super) fn frame_run(&mut self, server: &Server) {
        // What the frame did to the player is in the snapshot, so only older windows miss it.
        if let Some(now) = server.player(self.player) {
            self.catch_up(&now);
        }
        self.surroundings.survey(server, self.player);
    }

    pub(super) fn drawn(&mut self, frame: Frame<'_>, client: &Client) {
        let base = &frame.message.snapshot.player;
        let Some(newest) = self.given.back().filter(|newest| newest.time > base.command_time)
        else {
            return;
        };
        let Some(shown) = client.scene().position(self.player.entity()) else {
            *self.results.skipped.entry(Disturbance::NotShown).or_default() += 1;
            return;
        };
        self.results.predicts |= shown != base.origin;
        self.open.push_back(Window {
            until: newest.time,
            shown,
            state: self.finder.find(client.memory(), newest.time, shown),
            triggers: self.surroundings.triggers_in(&frame.message.snapshot.entities),
            truncation: truncations::of_player(frame.message),
            disturbance: disturbance::in_snapshot(frame, &self.given),
            retouched: false,
            moves: Moves::default(),
        });
    }

    pub(super) fn command_run(&mut self, server: &Server, think: &Think, scene: &Rc<str>) {
        self.catch_up(&think.before);
        let previous = self.last.replace((think.command, think.after)).map(|(command, _)| command);
        let contact = self.surroundings.contact(server, self.player, think);
        let mut moves = Moves::of(self.level.map(), &contact.body, think);
        let disturbance = disturbance::in_think(previous, think).or(contact.disturbance);
        moves.set(Move::JumpPad, contact.trigger.is_some());
        for window in &mut self.open {
            let is_unknown = contact.trigger.is_some_and(|known| !window.triggers.contains(&known));
            let unknown = is_unknown.then_some(Disturbance::Trigger);
            window.disturbance = window.disturbance.or(disturbance).or(unknown);
            // Under `pmove_fixed` the server drops a command within a step, and cgame turns the view.
            window.retouched |= think.after.command_time == think.before.command_time;
            window.moves.add(moves);
        }
        while let Some(window) = self.open.pop_front_if(|w| w.until <= think.command.time) {
            self.results.judge(&window, &think.after, scene, self.player);
        }
    }

    /// Notes whatever the server has done to the player outside of a command.
    fn catch_up(&mut self, now: &PlayerState) {
        let Some((_, last)) = &mut self.last else { return };
        let last = std::mem::replace(last, *now);
        if let Some(disturbance) = disturbance::between(&last, now) {
            self.disturb(disturbance);
        }
        if state::first_difference(&last, now).is_some() || last.ammo != now.ammo {
            self.open.iter_mut().for_each(|window| window.retouched = true);
        }
    }

    pub(super) fn coverage(&self) -> Coverage {
        let Results { predicts: true, compared, total, skipped, .. } = &self.results else {
            return Coverage::default();
        };
        Coverage {
            predictions: *total,
            moves: compared.iter().map(|(kind, &count)| (kind.name().to_owned(), count)).collect(),
            skipped: skipped.iter().map(|(why, &count)| (why.name().to_owned(), count)).collect(),
            ..Coverage::default()
        }
    }
}

impl Results {
    fn judge(
        &mut self,
        window: &Window,
        truth: &PlayerState,
        scene: &Rc<str>,
        player: ClientNumber,
    ) {
        if self.scene.as_ref() != Some(scene) {
            self.scene = Some(scene.clone());
            self.recent.clear();
            self.faults.iter_mut().flatten().for_each(|fault| fault.is_recording = false);
        }
        if let Some(disturbance) = window.disturbance {
            *self.skipped.entry(disturbance).or_default() += 1;
            return;
        }
        self.total += 1;
        window.moves.iter().for_each(|kind| *self.compared.entry(kind).or_default() += 1);

        let velocity = window.state.map_or(truth.velocity, |state| state.velocity);
        let points = [
            Point::new(window.until, truth.origin, window.shown),
            Point::new(window.until, truth.velocity, velocity),
        ];
        if !close(truth.origin, window.shown, tolerance(truth.origin.abs().max_element())) {
            self.fail(window, Quantity::Position, points, player);
        } else if !close(truth.velocity, velocity, VELOCITY_SLACK) {
            self.fail(window, Quantity::Velocity, points, player);
        } else if !window.retouched {
            self.compare_state(window, truth, scene);
        }
        self.record(points);
    }

    fn fail(
        &mut self,
        window: &Window,
        quantity: Quantity,
        points: [Point; 2],
        player: ClientNumber,
    ) {
        let Self { faults, recent, scene, .. } = self;
        let evidence = || Divergence {
            subject: "player".to_owned(),
            entity: player.entity().0,
            scene: scene.as_deref().unwrap_or_default().to_owned(),
            quantity,
            trajectory: None,
            first: pick(points, quantity),
            max_error: 0.0,
            count: 0,
            series: recent.iter().map(|&points| pick(points, quantity)).collect(),
        };
        let fault =
            faults[usize::from(window.moves.has(Move::Firing))].get_or_insert_with(|| Fault {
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

    fn record(&mut self, points: [Point; 2]) {
        if self.recent.len() == RUN_UP {
            self.recent.pop_front();
        }
        self.recent.push_back(points);
        for Fault { evidence, is_recording, .. } in self.faults.iter_mut().flatten() {
            if *is_recording && evidence.series.len() < MAX_SERIES {
                evidence.series.push(pick(points, evidence.quantity));
            }
        }
    }
}

fn pick([position, velocity]: [Point; 2], quantity: Quantity) -> Point {
    if quantity == Quantity::Velocity { velocity } else { position }
}
