//! Playing a match once more, to look closely at how both modules move one player.

use std::sync::{Arc, Mutex};

use qvmkit_match::Match;
use qvmkit_protocol::{ClientNumber, PlayerState, UserCmd};
use qvmkit_syscalls::{Client, Server, Side};
use qvmkit_vm::backend::lock;
use qvmkit_vm::{Address, Memory, Program, Watcher};

use super::calls::{Call, Recorder, Root, RootFinder, Writer};
use crate::driver::{Driver, Plan};

/// A player moves within so many steps, unless the mod holds it back.
const PATIENCE: usize = 8;

/// A match and its driver, which nothing watches. It goes only forward.
#[derive(Clone)]
pub(crate) struct Replay {
    game: Match,
    driver: Driver,
    /// The game's and cgame's, once they have been found.
    roots: Option<[Root; 2]>,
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

impl Replay {
    pub(crate) fn new(game: &Program, cgame: &Program, plan: &Plan) -> Option<Self> {
        let plan = Arc::new(plan.muted());
        let mut game = Match::new(game, &plan.setup);
        game.boot().ok()?;
        Some(Self { game, driver: Driver::new(plan, cgame), roots: None })
    }

    /// Records the usercmd of this time: in the frames that predict it, and as the server runs it.
    pub(crate) fn record(&mut self, client: ClientNumber, time: i32) -> Option<Recording> {
        // The server has run some of what cgame replays before cgame does.
        let lead = 3 * self.game.server().frame_time();
        while self.game.next_time() < time.saturating_sub(lead) {
            self.step()?;
        }
        let roots = self.roots(client)?;
        let mut watched = self.clone();
        let [game, cgame] = [Side::Game, Side::Cgame].map(|side| {
            Arc::new(Mutex::new(Recorder::new(side, roots[side as usize], client.into())))
        });
        watched.game.watch_game(game.clone());
        while watched.game.next_time() < time {
            watched.step()?;
        }
        // It is slow to watch cgame draw, so a clone of its own does that, and only for so long.
        let mut drawing = watched.clone();
        drawing.game.watch_game(Arc::new(Mutex::new(())));
        drawing.game.player_mut(client)?.watch(cgame.clone());
        let has_gone_on = |recorder: &Mutex<Recorder>| {
            lock(recorder).calls.iter().any(|call| call.after.command_time > time)
        };
        for (replay, recorder, patience) in
            [(&mut drawing, &cgame, PATIENCE), (&mut watched, &game, 8 * PATIENCE)]
        {
            (0..patience).take_while(|_| !has_gone_on(recorder) && replay.step().is_some()).count();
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

    fn roots(&mut self, client: ClientNumber) -> Option<[Root; 2]> {
        if self.roots.is_none() {
            let mut watched = self.clone();
            let mut steps = (0..PATIENCE)
                .take_while(|_| watched.game.player(client).is_none() && watched.step().is_some());
            while steps.next().is_some() {}
            let player = watched.game.server().player(client)?;
            let finders = [(); 2].map(|()| Arc::new(Mutex::new(RootFinder::new(player))));
            watched.game.watch_game(finders[0].clone());
            watched.game.player_mut(client)?.watch(finders[1].clone());
            self.roots = (0..PATIENCE)
                .map_while(|_| watched.step())
                .find_map(|()| Some([lock(&finders[0]).found?, lock(&finders[1]).found?]));
        }
        self.roots
    }

    fn step(&mut self) -> Option<()> {
        let goes_on = self.driver.drive(&mut self.game, &mut |_| {}).ok()?;
        self.game.step(|_| {}).ok().filter(|()| goes_on)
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
        let memory = self.memory_mut(side);
        let inputs = call.inputs.iter().map(|input| (input.address, input.value));
        inputs
            .chain(changes.iter().copied())
            .try_for_each(|(at, value)| memory.write(at, &value))
            .ok()?;
        self.call(side, call, None)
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
