//! Does cgame predict the player as the server then moves it?
//!
//! In each frame, cgame takes the player from a snapshot and replays the usercmds that the lagging
//! server has not run yet. That opens a [`Window`], which closes when the server has run the same
//! usercmds. If the server did nothing meanwhile that cgame could not foresee, the two results must be
//! the same.
//!
//! A cgame that holds two snapshots may start from either, so its window spans both.

mod diagnosis;
mod disturbance;
mod moves;
mod results;
mod state;

use std::collections::VecDeque;

use qvmkit_match::{Delivery, Event, Order, Think};
use qvmkit_protocol::{EntityNumber, PlayerState, Snapshot, UserCmd};
use qvmkit_syscalls::KEPT_USERCMDS;
use qvmkit_world::Vec3;

pub(crate) use self::diagnosis::of_cross_run;
use self::disturbance::Disturbance;
pub(crate) use self::disturbance::{Surroundings, is_teleport};
pub(crate) use self::moves::Move;
use self::moves::Moves;
use self::results::Results;
pub(super) use self::state::Finder;
pub(crate) use self::state::{Aspect, field_names, word};
use super::{Oracle, Record, View};
use crate::contract::Contract;

#[derive(Clone, Default)]
pub(super) struct Prediction {
    surroundings: Surroundings,
    /// The usercmds that cgame can still look up, oldest first.
    given: VecDeque<UserCmd>,
    /// The usercmds that have reached the server, and that it has not run yet.
    waiting: VecDeque<UserCmd>,
    /// The last usercmd that it has run, and the player after it.
    last: Option<(UserCmd, PlayerState)>,
    /// The weapon that cgame had selected after its last frame.
    selected: Option<u8>,
    /// Since each of the last two snapshots, oldest first.
    spans: VecDeque<Span>,
    open: VecDeque<Window>,
    results: Results,
}

/// A snapshot, and what the server has done since.
#[derive(Clone)]
struct Span {
    time: i32,
    base: PlayerState,
    /// The triggers that cgame knew of.
    triggers: Vec<EntityNumber>,
    disturbance: Option<Disturbance>,
    /// The server has changed something that affects no movement, such as an animation.
    is_retouched: bool,
    /// It has run usercmds in its frames, where it does much else to the player too.
    is_run_in_frames: bool,
    /// The player may have picked something up, which cgame need not predict.
    is_near_items: bool,
    moves: Moves,
}

/// One prediction that the server has not caught up with.
#[derive(Clone)]
struct Window {
    span: Span,
    /// The player in the newest snapshot, from which cgame may have started instead.
    newest: PlayerState,
    /// The time of the last usercmd replayed.
    until: i32,
    shown: Vec3,
    /// All that cgame predicted, if it was found in its memory.
    state: Option<PlayerState>,
    selection: Selection,
}

/// How cgame's own choice of weapon stands to the usercmds that it has replayed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Selection {
    /// They all have it.
    Settled,
    /// Some have an older one.
    Changing,
    /// It has only just been made, and is not the weapon in hand.
    New,
}

impl Window {
    /// Whether cgame has moved the player far, or has turned it as only a teleporter does.
    fn has_teleport(&self, truth: &PlayerState) -> bool {
        let is_own = |state: PlayerState| {
            [&self.span.base, &self.newest]
                .iter()
                .all(|sent| sent.delta_angles != state.delta_angles)
                && state.ground_entity >= EntityNumber::WORLD
        };
        disturbance::is_leap(&self.span.base, truth, self.shown) || self.state.is_some_and(is_own)
    }
}

impl Oracle for Prediction {
    fn observe(&mut self, view: View<'_>, event: Event<'_>) {
        match event {
            Event::Think(think) => {
                self.catch_up(&think.before);
                self.waiting.drain(..(self.waiting.len() + 1).saturating_sub(KEPT_USERCMDS));
                self.waiting.push_back(think.command);
                self.advance(view, &think.after);
            }
            Event::Order(Order::Mark(_)) => self.results.end_episode(),
            Event::Command(_) | Event::Order(_) => self.disturb(Disturbance::Script),
            Event::Entered => {
                self.disturb(Disturbance::Teleported);
                let spawn = UserCmd { time: view.server.time(), ..UserCmd::default() };
                self.last = view.server.player(view.player.number()).map(|player| (spawn, player));
            }
            Event::Frame => {
                // What the frame did to the player is in its snapshot, so only older spans miss it.
                let player = view.server.player(view.player.number()).unwrap_or_default();
                if self.last.is_some_and(|(_, last)| last.command_time != player.command_time) {
                    self.all_spans().for_each(|span| span.is_run_in_frames = true);
                }
                let before = self.last.map_or(player, |(_, last)| last);
                self.advance(view, &player);
                self.results.settle(&before, &player);
                self.surroundings.update(view.server, view.player.number());
            }
            Event::Arrived => {
                if let Some((delivery, snapshot)) = view.player.delivery().zip(view.snapshot()) {
                    self.start_span(view, delivery, snapshot);
                }
            }
            Event::Input(usercmd) => {
                self.given.drain(..(self.given.len() + 1).saturating_sub(KEPT_USERCMDS));
                self.given.push_back(usercmd);
            }
            Event::Drawn(time) => self.open_window(view, time),
            Event::Exit(_) => {}
        }
    }

    fn conclude(&mut self, _: &Contract, record: &mut Record) {
        self.results.end_episode();
        if self.results.predicts {
            record.coverage.add(self.results.coverage());
            record.observations.extend(diagnosis::observations(&self.results));
        }
    }
}

impl Prediction {
    fn all_spans(&mut self) -> impl Iterator<Item = &mut Span> {
        self.spans.iter_mut().chain(self.open.iter_mut().map(|window| &mut window.span))
    }

    fn disturb(&mut self, disturbance: Disturbance) {
        for span in self.all_spans() {
            span.disturbance = span.disturbance.into_iter().chain([disturbance]).min();
        }
    }

    fn start_span(&mut self, view: View<'_>, delivery: &Delivery, snapshot: &Snapshot) {
        self.spans.drain(..self.spans.len().saturating_sub(1));
        self.spans.push_back(Span {
            time: snapshot.time,
            base: snapshot.player,
            triggers: self.surroundings.triggers_in(&snapshot.entities),
            disturbance: disturbance::in_delivery(delivery, &snapshot.player, view.player.number()),
            is_retouched: false,
            is_run_in_frames: false,
            is_near_items: false,
            moves: Moves::default(),
        });
    }

    fn open_window(&mut self, view: View<'_>, time: i32) {
        let selected = view.client().weapon();
        let is_new_selection = std::mem::replace(&mut self.selected, selected) != selected;
        let (Some(newest), Some(&UserCmd { time: until, .. })) =
            (self.spans.back(), self.given.back())
        else {
            return;
        };
        // The server may have run them all, even if the snapshot that says so was lost.
        let has_run = self.last.is_some_and(|(last, _)| until <= last.time);
        let current = self.spans.iter().rfind(|span| span.time <= time);
        let Some(current) = current.filter(|_| !has_run && until > newest.base.command_time) else {
            return;
        };
        let state = view.context.predicted;
        let shown = view.client().scene().position(view.own_entity());
        let Some(shown) = shown.or(state.map(|state| state.origin)) else {
            return self.results.skip(Disturbance::NotShown);
        };
        // Between snapshots, even a cgame that does not predict moves the player.
        self.results.predicts |= time == newest.time && shown != newest.base.origin;

        let mut span = current.clone();
        span.triggers.retain(|trigger| newest.triggers.contains(trigger));
        span.disturbance = (span.disturbance.into_iter().chain(newest.disturbance).min())
            .or_else(|| disturbance::in_replay(view, &span.base, &self.given));
        let mut replayed =
            self.given.iter().filter(|usercmd| usercmd.time > span.base.command_time);
        let selection = match replayed.all(|usercmd| selected.is_none_or(|w| w == usercmd.weapon)) {
            true => Selection::Settled,
            false if is_new_selection && selected != Some(span.base.weapon as u8) => Selection::New,
            false => Selection::Changing,
        };
        self.open.push_back(Window { span, newest: newest.base, until, shown, state, selection });
    }

    /// Takes note of whatever the server has run, which is at once in most mods and later in some.
    fn advance(&mut self, view: View<'_>, now: &PlayerState) {
        let Some((_, before)) = self.last else { return };
        let ran =
            self.waiting.iter().take_while(|usercmd| usercmd.time <= now.command_time).count();
        let ran = Vec::from_iter(self.waiting.drain(..ran));
        match ran.last() {
            Some(&command) => {
                self.close_windows(view, &Think { command, before, after: *now }, &ran)
            }
            None => self.catch_up(now),
        }
    }

    /// `ran` ends with the think's usercmd.
    fn close_windows(&mut self, view: View<'_>, think: &Think, ran: &[UserCmd]) {
        let previous = self.last.replace((think.command, think.after)).map(|(command, _)| command);
        let (server, map) = (view.server, view.server.level().map());
        let contact = self.surroundings.contact(server, view.player.number(), think);
        let step = disturbance::fixed_step(server);
        let missed = previous.map_or(0, |previous| previous.time + 1)..think.command.time;
        let lost =
            self.given.iter().filter(|usercmd| missed.contains(&usercmd.time)).count() >= ran.len();
        let disturbance = (lost.then_some(Disturbance::Lost))
            .or_else(|| disturbance::in_think(previous, think).or(contact.disturbance))
            .or_else(|| disturbance::between_steps(step, &contact, think))
            .or_else(|| disturbance::in_map(map, contact.body, think));
        let mut moves = Moves::of(map, &contact.body, think);
        moves.set(Move::Crowded, contact.is_near_player);
        moves.set(Move::Fixed, step.is_some());
        moves.set(Move::JumpPad, contact.trigger.is_some());
        for span in self.all_spans() {
            let is_unknown = contact.trigger.is_some_and(|known| !span.triggers.contains(&known));
            let unknown = is_unknown.then_some(Disturbance::Trigger);
            let has_moved = contact.moved_at.is_some_and(|time| time >= span.time);
            let unknown = unknown.or(has_moved.then_some(Disturbance::Obstacle));
            span.disturbance = span.disturbance.or(disturbance).or(unknown);
            span.is_near_items |= contact.is_near_items;
            // With `pmove_fixed`, the server drops a command within a step; cgame turns the view.
            span.is_retouched |= think.after.command_time == think.before.command_time;
            span.moves.add(moves);
        }
        while let Some(mut window) = self.open.pop_front_if(|w| w.until <= think.command.time) {
            // cgame need not foresee a teleport. If it does, it must be right.
            if let Some(Disturbance::Teleported | Disturbance::Trigger) = window.span.disturbance
                && window.has_teleport(&think.after)
            {
                (window.span.disturbance, window.span.is_retouched) = (None, true);
                window.span.moves.set(Move::Teleporting, true);
            }
            match window.until == think.command.time {
                true => self.results.judge(&window, &think.after, &view.scene_name()),
                false => self.results.skip(window.span.disturbance.unwrap_or(Disturbance::Batched)),
            }
        }
    }

    /// Notes whatever the server has done to the player outside of a usercmd.
    fn catch_up(&mut self, now: &PlayerState) {
        let Some((_, last)) = &mut self.last else { return };
        let last = std::mem::replace(last, *now);
        if let Some(disturbance) = disturbance::between(&last, now) {
            self.disturb(disturbance);
        }
        if Aspect::predicted().any(|aspect| aspect.differs(&last, now)) || last.ammo != now.ammo {
            self.all_spans().for_each(|span| span.is_retouched = true);
        }
    }
}
