//! Playing a match once more, to look closely at how both modules move one player.

use std::sync::{Arc, Mutex};

use qvmkit_match::Match;
use qvmkit_protocol::{ClientNumber, PlayerState, UserCmd};
use qvmkit_syscalls::{Client, Server, Side};
use qvmkit_vm::backend::lock;
use qvmkit_vm::{Address, Memory, Watcher};

use super::calls::{Call, Recorder, Root, RootFinder, Writer};
use crate::driver::Driver;

/// A player moves within so long, unless the mod holds it back.
const PATIENCE_MS: i32 = 400;

/// A match can be played again from any of its checkpoints.
#[derive(Clone)]
pub(crate) struct Replay {
    /// The oldest first.
    checkpoints: Vec<Checkpoint>,
    /// The game time from one to the next.
    interval: i32,
    /// The game's and cgame's, once they have been found.
    roots: Option<[Root; 2]>,
}

/// A match and its driver, which nothing watches.
#[derive(Clone)]
struct Checkpoint {
    game: Match,
    driver: Driver,
}

/// A short stretch of a match.
pub(crate) struct Recording {
    /// The game's and cgame's.
    pub(crate) calls: [Vec<Call>; 2],
    /// What each module's own code did to the player after its last call.
    pub(crate) epilogues: [Vec<(u32, Writer)>; 2],
    pub(crate) rig: Rig,
}

/// Both sides of a match that has been stopped, in which recorded calls can be made again.
pub(crate) struct Rig {
    pub(crate) server: Server,
    pub(crate) client: Client,
    roots: [Root; 2],
}

impl Default for Replay {
    fn default() -> Self {
        Self { checkpoints: Vec::new(), interval: 8000, roots: None }
    }
}

impl Replay {
    /// Keeps a checkpoint if one is due. However long the match is, there are only so many.
    pub(crate) fn follow(&mut self, game: &Match, driver: &Driver) {
        const MOST: usize = 12;
        if self
            .checkpoints
            .last()
            .is_some_and(|last| game.next_time() - last.game.next_time() < self.interval)
        {
            return;
        }
        if self.checkpoints.len() == MOST {
            self.checkpoints =
                std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
            self.interval *= 2;
        }
        self.checkpoints.push(Checkpoint { game: game.muted(), driver: driver.muted() });
    }

    /// Records the usercmd of this time: in the frames that predict it, and as the server runs it.
    pub(crate) fn record(&mut self, client: ClientNumber, time: i32) -> Option<Recording> {
        // The server has run some of what cgame replays before cgame does.
        let start = time - 3 * self.checkpoints.first()?.game.server().frame_time();
        let earlier = self.checkpoints.iter().rfind(|each| each.game.next_time() <= start);
        let mut serving = earlier.unwrap_or(&self.checkpoints[0]).clone();
        serving.run_until(|game| game.next_time() >= start && game.player(client).is_some())?;
        self.roots = self.roots.or_else(|| serving.clone().find_roots(client));
        let roots = self.roots?;
        let [game, cgame] = [Side::Game, Side::Cgame].map(|side| {
            Arc::new(Mutex::new(Recorder::new(side, roots[side as usize], client.into())))
        });

        // It is slow to watch cgame draw, so a clone of its own does that, and only for so long.
        let mut drawing = serving.clone();
        serving.game.watch_game(game.clone());
        drawing.run_until(|game| game.next_time() >= time)?;
        drawing.game.player_mut(client)?.watch(cgame.clone());
        for (side, recorder, patience) in [(&mut drawing, &cgame, 1), (&mut serving, &game, 8)] {
            let limit = time.saturating_add(patience * PATIENCE_MS);
            let has_gone_on =
                || lock(recorder).calls.iter().any(|call| call.after.command_time > time);
            // What has been recorded counts even if the match ends here.
            side.run_until(|game| has_gone_on() || game.next_time() > limit);
        }
        let [(game, after_game), (cgame, after_cgame)] = [game, cgame].map(|recorder| {
            let mut recorder = lock(&recorder);
            let player = recorder.calls.last().map_or(Address(0), |call| call.player_at);
            (std::mem::take(&mut recorder.calls), recorder.take_writes(player))
        });
        let client = drawing.game.player(client)?.client().clone();
        let rig = Rig { server: drawing.game.server().clone(), client, roots };
        Some(Recording { calls: [game, cgame], epilogues: [after_game, after_cgame], rig })
    }
}

impl Checkpoint {
    /// `None` if the match ends first.
    fn run_until(&mut self, is_done: impl Fn(&Match) -> bool) -> Option<()> {
        while !is_done(&self.game) {
            let goes_on = self.driver.drive(&mut self.game, &mut |_| {}).ok()?;
            self.game.step(|_| {}).ok().filter(|()| goes_on)?;
        }
        Some(())
    }

    fn find_roots(mut self, client: ClientNumber) -> Option<[Root; 2]> {
        let player = self.game.server().player(client)?;
        let finders = [(); 2].map(|()| Arc::new(Mutex::new(RootFinder::new(player))));
        self.game.watch_game(finders[0].clone());
        self.game.player_mut(client)?.watch(finders[1].clone());
        let found = || Some([lock(&finders[0]).found?, lock(&finders[1]).found?]);
        let limit =
            self.game.next_time() + self.game.player(client)?.network().longest_lag() + PATIENCE_MS;
        self.run_until(|game| found().is_some() || game.next_time() > limit);
        found()
    }
}

impl Rig {
    /// Makes a recorded call again, with these words changed. Returns the player after it.
    pub(crate) fn rerun(
        &mut self,
        side: Side,
        call: &Call,
        changes: &[(Address, u32)],
    ) -> Option<PlayerState> {
        self.restore(side, call)?;
        let inputs = call.inputs.iter().map(|input| (input.address, input.value));
        self.write(side, inputs.clone().chain(changes.iter().copied()))?;
        let after = self.call(side, call, None);
        // A constant that was changed would spoil all later calls.
        self.write(side, inputs).and(after)
    }

    /// Makes a recorded call for another player and usercmd, from a stack of zeros.
    pub(crate) fn run(
        &mut self,
        side: Side,
        call: &Call,
        (player, command): &(PlayerState, UserCmd),
        watcher: Option<&mut dyn Watcher>,
    ) -> Option<PlayerState> {
        /// More than movement code takes.
        const DEPTH: u32 = 8192;
        self.restore(side, call)?;
        let memory = self.memory_mut(side);
        memory.bytes_mut(Address(call.sp.checked_sub(DEPTH)?), DEPTH as usize).ok()?.fill(0);
        memory.write(call.player_at, player).and(memory.write(call.command_at, command)).ok()?;
        self.call(side, call, watcher)
    }

    /// The same, with all that it reads.
    pub(crate) fn record(
        &mut self,
        side: Side,
        call: &Call,
        input: &(PlayerState, UserCmd),
    ) -> Option<Call> {
        let mut recorder = Recorder::new(side, self.roots[side as usize], input.0.client);
        self.run(side, call, input, Some(&mut recorder))?;
        recorder.calls.pop()
    }

    pub(crate) fn memory_mut(&mut self, side: Side) -> &mut Memory {
        match side {
            Side::Game => self.server.memory_mut(),
            _ => self.client.memory_mut(),
        }
    }

    fn write(&mut self, side: Side, words: impl IntoIterator<Item = (Address, u32)>) -> Option<()> {
        let memory = self.memory_mut(side);
        words.into_iter().try_for_each(|(at, value)| memory.write(at, &value)).ok()
    }

    fn restore(&mut self, side: Side, call: &Call) -> Option<()> {
        let memory = self.memory_mut(side);
        memory.bytes_mut(Address(call.sp), call.stack.len()).ok()?.copy_from_slice(&call.stack);
        memory
            .write(call.player_at, &call.before)
            .and(memory.write(call.command_at, &call.command))
            .ok()
    }

    fn call(
        &mut self,
        side: Side,
        call: &Call,
        watcher: Option<&mut dyn Watcher>,
    ) -> Option<PlayerState> {
        let frame = (call.entry, call.sp);
        let result = match side {
            Side::Game => self.server.call_function(frame, watcher),
            _ => self.client.call_function(frame, watcher),
        };
        result.and_then(|_| self.memory_mut(side).read(call.player_at)).ok()
    }
}
