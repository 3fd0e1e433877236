//! Comparing the predicted player.
//!
//! Each frame, cgame replays the commands that the lagging server has not run yet. That opens a
//! [`Window`], which closes when the server has run the same commands. If the server did nothing
//! meanwhile that cgame could not foresee, the two results must be the same.

mod disturbance;
pub(crate) mod moves;
mod results;
mod state;

use std::collections::VecDeque;
use std::rc::Rc;

use qvmkit_syscalls::abi::{ClientNumber, EntityNumber, PlayerState, UserCmd};
use qvmkit_syscalls::wire::Truncation;
use qvmkit_syscalls::{Client, Level, Server};
use qvmkit_vm::Module;
use qvmkit_world::Vec3;

pub(crate) use self::disturbance::Disturbance;
use self::disturbance::Surroundings;
use self::moves::{Move, Moves};
pub(crate) use self::results::{Condition, Fault, Results};
use self::state::Finder;
use super::{Frame, Think, truncations};

/// The engine's `CMD_BACKUP`.
const COMMANDS_KEPT: usize = 64;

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
        let step = disturbance::fixed_step(server);
        let disturbance = (disturbance::in_think(previous, think).or(contact.disturbance))
            .or_else(|| disturbance::between_steps(step, &contact, think))
            .or_else(|| disturbance::in_map(self.level.map(), contact.body, &think.after));
        moves.set(Move::Fixed, step.is_some());
        moves.set(Move::JumpPad, contact.trigger.is_some());
        for window in &mut self.open {
            let is_unknown = contact.trigger.is_some_and(|known| !window.triggers.contains(&known));
            let unknown = is_unknown.then_some(Disturbance::Trigger);
            window.disturbance = window.disturbance.or(disturbance).or(unknown);
            // With `pmove_fixed`, the server drops a command within a step; cgame turns the view.
            window.retouched |= think.after.command_time == think.before.command_time;
            window.moves.add(moves);
        }
        while let Some(window) = self.open.pop_front_if(|w| w.until <= think.command.time) {
            self.results.judge(&window, &think.after, scene);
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
}
