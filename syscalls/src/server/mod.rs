//! A server for a game module, which its user drives frame by frame.
//!
//! This file has the life of a level. `players` has that of a client, and `inspect` looks inside.

mod clients;
mod console;
mod host;
mod inspect;
mod players;
mod space;

use qvmkit_vm::{Fault, Instance, Program};

pub use self::clients::Refusal;
use self::clients::State;
use self::host::GameHost;
use self::space::Space;
use crate::error::Stop;
use crate::services::flags::{INIT, LATCH, READ_ONLY, SERVERINFO, SYSTEMINFO};
use crate::traps::Serve;
use crate::{Setup, Snapshot};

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

/// The length of the frames that let a new level settle.
const SETTLING_FRAME: i32 = 100;

/// The cvars that a game expects its engine to have, with their defaults and flags.
const ENGINE_CVARS: &[(&str, &str, u32)] = &[
    ("mapname", "", SERVERINFO | READ_ONLY),
    ("sv_maxclients", "8", SERVERINFO | LATCH),
    ("g_gametype", "0", SERVERINFO | LATCH),
    ("dmflags", "0", SERVERINFO),
    ("fraglimit", "20", SERVERINFO),
    ("timelimit", "0", SERVERINFO),
    ("version", "Q3 1.32 qvmkit", SERVERINFO | READ_ONLY),
    ("protocol", "68", SERVERINFO | READ_ONLY),
    ("sv_hostname", "noname", SERVERINFO),
    ("sv_privateClients", "0", SERVERINFO),
    ("sv_serverid", "1", SYSTEMINFO | READ_ONLY),
    ("sv_pure", "0", SYSTEMINFO),
    ("fs_game", "", SYSTEMINFO | INIT),
    ("timescale", "1", SYSTEMINFO),
    ("sv_fps", "20", 0),
    ("bot_enable", "0", 0),
    ("dedicated", "1", INIT),
    ("sv_running", "1", READ_ONLY),
    ("nextmap", "map_restart 0", 0),
];

/// Why a server has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The console was told to `quit`.
    Quit,
    /// The console was told to load this map, which takes a new [`Server`].
    MapChange(String),
}

/// Runs a game module as a dedicated server does, without a network.
///
/// Once a method has returned a fault, the game's state is whatever the fault left.
pub struct Server {
    instance: Instance,
    host: GameHost,
    seed: i32,
    snapshot_flags: i32,
}

impl Server {
    /// A server that has not yet called its game.
    pub fn new(game: &Program, setup: &Setup) -> Self {
        let mut host = GameHost::new(setup);
        let cvars = &mut host.services.cvars;
        for (name, default, flags) in ENGINE_CVARS {
            cvars.register(name.as_bytes(), default.as_bytes(), *flags);
        }
        cvars.set(b"mapname", setup.level.name().as_bytes());
        let instance = Instance::new(game, setup.limits);
        Self { instance, host, seed: setup.seed, snapshot_flags: Snapshot::RESTART_TOGGLE }
    }

    /// Starts the game and runs the four frames that let the level settle. The time is then 400.
    pub fn boot(&mut self) -> Result<(), Fault> {
        self.start_game(false)?;
        self.settle(1)?;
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
        self.advance(self.frame_time());
        self.call(&[entry::RUN_FRAME, self.time()]).map(drop)
    }

    /// Types at the server's console. The commands run at once, after any that were waiting.
    pub fn console_command(&mut self, text: &str) -> Result<(), Fault> {
        let queued = self.host.services.queue.append(format!("\n{text}\n").as_bytes());
        queued.map_err(|misuse| Stop::from(misuse).during("the console"))?;
        self.run_console()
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
        self.host.call(&mut self.instance, args)
    }

    fn advance(&mut self, milliseconds: i32) {
        self.host.services.time.game = self.time().saturating_add(milliseconds);
    }

    fn start_game(&mut self, is_restart: bool) -> Result<(), Fault> {
        let cvars = &mut self.host.services.cvars;
        // Registering applies a value that the console has latched.
        cvars.register(b"sv_maxclients", b"", 0);
        self.host.clients.grow(cvars.integer(b"sv_maxclients"));
        self.call(&[entry::INIT, self.time(), self.seed, is_restart.into()])?;
        self.settle(3)
    }

    fn settle(&mut self, frames: usize) -> Result<(), Fault> {
        for _ in 0..frames {
            self.call(&[entry::RUN_FRAME, self.time()])?;
            self.advance(SETTLING_FRAME);
        }
        Ok(())
    }

    /// Refreshes the two configstrings that carry cvars to the clients.
    fn publish_cvars(&mut self) -> Result<(), Fault> {
        for (index, flag) in [(1, SYSTEMINFO), (0, SERVERINFO)] {
            let cvars = &mut self.host.services.cvars;
            if cvars.take_change(flag) {
                let info = cvars.info(flag);
                let published = self.host.set_configstring(index, &info);
                published.map_err(|misuse| Stop::from(misuse).during("sending cvars"))?;
            }
        }
        Ok(())
    }

    fn run_console(&mut self) -> Result<(), Fault> {
        self.host.run_queue(&mut self.instance).map_err(|stop| stop.during("the console"))?;
        if self.is_running() && self.host.is_restart_due() {
            self.restart().map_err(|stop| stop.during("map_restart"))?;
        }
        Ok(())
    }

    /// Loads the game afresh. Cvars, configstrings and clients stay.
    fn restart(&mut self) -> Result<(), Stop> {
        self.host.restart_time = None;
        self.snapshot_flags ^= Snapshot::RESTART_TOGGLE;
        self.call(&[entry::SHUTDOWN, 1])?;
        self.instance.reset();
        self.host.services.restart();
        self.host.space = Space::new(&self.host.services.level);
        self.start_game(true)?;
        for client in self.host.clients.numbers() {
            let slot = &mut self.host.clients[client];
            if !slot.is_taken() {
                continue;
            }
            slot.send(b"map_restart\n")?;
            let was_playing = slot.state != State::Primed;
            match self.ask_to_connect(client, false)? {
                Err(Refusal(reason)) => {
                    self.host.drop_client(&mut self.instance, client, reason)?
                }
                Ok(()) if was_playing => self.begin(client)?,
                Ok(()) => {}
            }
        }
        Ok(self.settle(1)?)
    }
}
