//! What several oracles need to know of one client, worked out once.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use qvmkit_match::{Event, Order, Tick};
use qvmkit_protocol::{MAX_CLIENTS, PlayerState, Snapshot};
use qvmkit_vm::Module;
use qvmkit_world::Vec3;

use super::prediction::Finder;
use crate::stock;

/// No oracle waits longer than this before it judges.
const MEMORY_MS: i32 = 5000;

#[derive(Clone)]
pub(crate) struct Context {
    finder: Finder,
    /// The time of the client's last usercmd.
    newest: i32,
    /// All that cgame predicted in its last frame, if that was found in its memory.
    pub(crate) predicted: Option<PlayerState>,
    /// Where it showed the player after each usercmd that the server has yet to run.
    shown: VecDeque<(i32, Vec3)>,
    /// The times of the usercmds that the server ran otherwise.
    surprises: VecDeque<i32>,
}

impl Context {
    pub(crate) fn new(cgame: &Module) -> Self {
        let (shown, surprises) = Default::default();
        Self { finder: Finder::new(cgame), newest: 0, predicted: None, shown, surprises }
    }

    pub(crate) fn update(&mut self, Tick { server, player, event }: Tick<'_>) {
        /// Units. Less changes nothing that cgame plays or picks up.
        const NEAR: f32 = 0.5;
        let state = server.player(player.number()).unwrap_or_default();
        match event {
            Event::Input(usercmd) => self.newest = usercmd.time,
            Event::Drawn(_) => {
                let (scene, memory) = (player.client().scene(), player.client().memory());
                let is_ahead = self.newest > state.command_time;
                let shown = scene.position(player.number().entity()).filter(|_| is_ahead);
                self.predicted = match shown {
                    Some(at) => self.finder.find(memory, self.newest, at),
                    None => self.finder.find_again(memory, self.newest).filter(|_| is_ahead),
                };
                // In a teleporter, cgame shows nothing and yet predicts on.
                let shown = shown.or(self.predicted.map(|state| state.origin));
                self.shown.extend(shown.map(|at| (self.newest, at)));
            }
            Event::Think(_) | Event::Frame => {
                while let Some((time, at)) =
                    self.shown.pop_front_if(|(time, _)| *time <= state.command_time)
                {
                    if time == state.command_time && at.distance(state.origin) > NEAR {
                        self.surprises.push_back(time);
                    }
                }
            }
            Event::Arrived if player.snapshot().is_some_and(has_company) => {
                self.surprises.push_back(state.command_time);
            }
            Event::Order(Order::Mark(_)) | Event::Arrived | Event::Exit(_) => {}
            Event::Order(_) | Event::Command(_) | Event::Entered => {
                self.surprises.push_back(state.command_time)
            }
        }
        let is_old = |time: i32| time < server.time() - MEMORY_MS;
        while self.surprises.pop_front_if(|time| is_old(*time)).is_some() {}
        while self.shown.pop_front_if(|(time, _)| is_old(*time)).is_some() {}
    }

    /// Whether cgame had the player elsewhere than the server in this time, another player was near,
    /// or the script stepped in. It may then be late, and so play and pick up what the server does not.
    pub(crate) fn was_surprised(&self, during: RangeInclusive<i32>) -> bool {
        self.surprises.iter().any(|time| during.contains(time))
    }
}

/// Whether another player could get to the same item first.
fn has_company(snapshot: &Snapshot) -> bool {
    let mut players =
        snapshot.entities.iter().take_while(|state| state.number.0 < MAX_CLIENTS as i32);
    players.any(|other| other.pos.base.distance(snapshot.player.origin) < 2.0 * stock::PICKUP_REACH)
}
