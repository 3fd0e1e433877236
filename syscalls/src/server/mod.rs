//! A server for a game module, which its user drives frame by frame.
//!
//! [`Server`] calls the game: this file runs frames, `loading` starts a level, `players` has the
//! life of a client, and `inspect` looks inside. The game calls `host`, which keeps the `clients`,
//! the `console` and the `space` that entities are linked into.

mod clients;
mod console;
mod host;
mod inspect;
mod loading;
mod players;
mod space;

use qvmkit_protocol::Snapshot;
use qvmkit_vm::{Fault, Instance, Program};

pub use self::clients::Dismissal;
use self::console::Reload;
use self::host::GameHost;
use crate::abi::EntityState;
use crate::services::CvarFlags;
use crate::traps::Serve;
use crate::{ClientLimit, Setup};

/// The commands that the game's `vmMain` takes.
mod entry {
    pub(super) const INIT: i32 = 0;
    pub(super) const SHUTDOWN: i32 = 1;
    pub(super) const CLIENT_CONNECT: i32 = 2;
    pub(super) const CLIENT_BEGIN: i32 = 3;
    pub(super) const CLIENT_USERINFO_CHANGED: i32 = 4;
    pub(super) const CLIENT_DISCONNECT: i32 = 5;
    pub(super) const CLIENT_COMMAND: i32 = 6;
    pub(super) const CLIENT_THINK: i32 = 7;
    pub(super) const RUN_FRAME: i32 = 8;
    pub(super) const CONSOLE_COMMAND: i32 = 9;
}

/// Why a server has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The console was told to `quit`.
    Quit,
    /// The console was told to load this map: another one, or the same one over and over.
    MapChange(String),
}

/// Runs a game module as a dedicated server does, without a network.
///
/// Once a method has returned a fault, the game's state is whatever the fault left.
#[derive(Clone)]
pub struct Server {
    instance: Instance,
    host: GameHost,
    seed: i32,
    snapshot_flags: i32,
    has_loaded: bool,
    /// The linked entities as they were when the map was loaded.
    baselines: Vec<EntityState>,
    /// See [`Self::must_reload`].
    changes_at_load: [i32; 2],
}

impl Server {
    /// A server that has not yet called its game.
    pub fn new(game: &Program, setup: &Setup) -> Self {
        let mut host = GameHost::new(setup);
        host.services.cvars.set(b"mapname", setup.level.name().as_bytes());
        let instance = Instance::new(game, setup.limits);
        Self {
            instance,
            host,
            seed: setup.seed,
            snapshot_flags: Snapshot::RESTART_TOGGLE,
            has_loaded: false,
            baselines: Vec::new(),
            changes_at_load: [0; 2],
        }
    }

    /// Loads the level, which takes until time 400, and runs the commands that the game gave
    /// meanwhile. No client could connect any sooner.
    pub fn boot(&mut self) -> Result<(), Fault> {
        self.load()?;
        self.run_console()?;
        self.publish_cvars()
    }

    /// Runs the waiting console commands, then one frame. A server that has ended does nothing.
    pub fn frame(&mut self) -> Result<(), Fault> {
        self.host.services.queue.start_frame();
        self.run_console()?;
        if !self.is_running() {
            return Ok(());
        }
        self.publish_cvars()?;
        self.write_pings();
        self.advance(self.frame_time());
        self.call(&[entry::RUN_FRAME, self.time()]).map(drop)
    }

    /// Types at the server's console. The commands run at once, after any that were waiting.
    pub fn console_command(&mut self, text: &str) -> Result<(), Fault> {
        let queued = self.host.services.queue.append_typed(text);
        queued.map_err(|misuse| misuse.during("the console"))?;
        self.run_console()
    }

    /// A clone that is only tried out: its calls are not traced, and its prints are not passed on.
    #[must_use]
    pub fn muted(&self) -> Self {
        let mut clone = self.clone();
        clone.mute();
        clone
    }

    /// Makes it so.
    pub fn mute(&mut self) {
        self.host.services.mute();
    }

    /// Lets the game clean up.
    pub fn shutdown(&mut self) -> Result<(), Fault> {
        self.call(&[entry::SHUTDOWN, 0]).map(drop)
    }

    /// The server's time in milliseconds.
    pub fn time(&self) -> i32 {
        self.host.services.time.game
    }

    /// The length of a frame in milliseconds, from `sv_fps`.
    pub fn frame_time(&self) -> i32 {
        match self.host.services.cvars.integer(b"sv_fps") {
            ..1 => 100,
            rate => (1000 / rate).max(1),
        }
    }

    /// Why the server runs no more frames, if it does not.
    pub fn ending(&self) -> Option<&Ending> {
        self.host.ending.as_ref()
    }

    /// False once there is an [`ending`](Self::ending).
    pub fn is_running(&self) -> bool {
        self.ending().is_none()
    }

    fn call(&mut self, args: &[i32]) -> Result<i32, Fault> {
        self.host.space.rays.clear();
        let result = self.host.call(&mut self.instance, args)?;
        for client in self.host.clients.numbers() {
            if self.host.clients[client].has_overflowed() {
                let reason = Dismissal::Limit(ClientLimit::ServerCommands);
                self.host.drop_client(&mut self.instance, client, reason)?;
            }
        }
        Ok(result)
    }

    fn advance(&mut self, milliseconds: i32) {
        self.host.services.time.game = self.time().saturating_add(milliseconds);
    }

    /// Refreshes the two configstrings that carry cvars to the clients.
    fn publish_cvars(&mut self) -> Result<(), Fault> {
        for (index, flag) in [(1, CvarFlags::SYSTEMINFO), (0, CvarFlags::SERVERINFO)] {
            let cvars = &mut self.host.services.cvars;
            // Loading a map empties the configstrings, but changes no cvar.
            if cvars.take_change(flag) || self.host.configstrings[index].is_empty() {
                let info = cvars.info(flag);
                let published = self.host.set_configstring(index, &info);
                published.map_err(|misuse| misuse.during("sending cvars"))?;
            }
        }
        Ok(())
    }

    /// Runs the queue, and between its commands loads the level again as they ask.
    fn run_console(&mut self) -> Result<(), Fault> {
        loop {
            self.host.run_queue(&mut self.instance).map_err(|stop| stop.during("the console"))?;
            match self.host.due_reload().filter(|_| self.is_running()) {
                Some(Reload::Restart) if !self.must_reload() => {
                    self.restart().map_err(|stop| stop.during("map_restart"))?
                }
                Some(_) => self.reload().map_err(|stop| stop.during("loading the map again"))?,
                None => break,
            }
        }
        self.host.recent_loads = 0;
        Ok(())
    }
}
