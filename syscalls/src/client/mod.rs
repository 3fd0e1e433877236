//! A client for a cgame module, which its user drives frame by frame.

mod collision;
mod connection;
mod history;
mod host;
mod media;

use qvmkit_vm::{Address, Fault, Instance, Memory, Program};

use self::host::CgameHost;
pub use self::media::{LoopingSound, Scene};
use crate::abi::{ClientNumber, UserCmd};
use crate::error::Stop;
use crate::services::CvarFlags;
use crate::text::{info_pairs, lossy};
use crate::traps::Serve;
use crate::{Gamestate, Message, Setup};

/// The commands that cgame's `vmMain` takes.
mod entry {
    pub(super) const INIT: i32 = 0;
    pub(super) const CONSOLE_COMMAND: i32 = 2;
    pub(super) const DRAW_ACTIVE_FRAME: i32 = 3;
}

/// Runs a cgame module as a client does, and records what it would show.
pub struct Client {
    instance: Instance,
    host: CgameHost,
    number: ClientNumber,
    /// The userinfo as the server has it.
    userinfo: Vec<u8>,
}

impl Client {
    /// A client that has joined a server, but not yet called its cgame.
    pub fn new(cgame: &Program, setup: &Setup, gamestate: Gamestate) -> Self {
        let Gamestate { client: number, configstrings, userinfo } = gamestate;
        let mut host = CgameHost::new(setup, configstrings);
        for (name, value) in info_pairs(&userinfo) {
            host.services.cvars.register(name, value, CvarFlags::USERINFO);
        }
        Self { instance: Instance::new(cgame, setup.limits), host, number, userinfo }
    }

    /// Takes over the server's `systeminfo` cvars and starts cgame.
    pub fn init(&mut self) -> Result<(), Fault> {
        let applied = self.host.connection.apply_systeminfo(&mut self.host.services.cvars);
        applied.map_err(|misuse| misuse.during("taking the server's cvars"))?;
        self.call(&[entry::INIT, 0, 0, self.number.into()]).map(drop)
    }

    /// Offers cgame a snapshot, and the commands that came with it.
    pub fn receive(&mut self, message: Message) {
        self.host.connection.receive(message);
    }

    /// Offers cgame the player's input, to predict with.
    pub fn add_command(&mut self, input: UserCmd) {
        self.host.connection.inputs.push(input);
    }

    /// Runs the waiting console commands, then has cgame draw the match as it is at `time`.
    pub fn draw(&mut self, time: i32) -> Result<(), Fault> {
        self.host.services.queue.start_frame();
        self.run_console().map_err(|stop| stop.during("the console"))?;
        self.host.services.time.game = time;
        self.host.media.scene.clear();
        self.call(&[entry::DRAW_ACTIVE_FRAME, time]).map(drop)
    }

    /// Types at the client's console. What neither it nor cgame knows is for the server.
    pub fn console_command(&mut self, text: &str) -> Result<(), Fault> {
        let queued = self.host.services.queue.append_typed(text);
        queued.map_err(|misuse| misuse.during("the console"))?;
        self.run_console().map_err(|stop| stop.during("the console"))
    }

    /// The commands to pass to [`Server::client_command`](crate::Server::client_command), which
    /// include a new userinfo once cgame has changed it.
    pub fn take_client_commands(&mut self) -> Vec<String> {
        let cvars = &mut self.host.services.cvars;
        if cvars.take_change(CvarFlags::USERINFO)
            && cvars.info(CvarFlags::USERINFO) != self.userinfo
        {
            self.userinfo = cvars.info(CvarFlags::USERINFO);
            self.host.outbox.push(format!("userinfo \"{}\"", lossy(&self.userinfo)));
        }
        std::mem::take(&mut self.host.outbox)
    }

    /// What the last [`draw`](Self::draw) showed.
    pub fn scene(&self) -> &Scene {
        &self.host.media.scene
    }

    /// The name under which cgame registered a model, skin, shader or sound.
    pub fn asset_name(&self, handle: i32) -> Option<&str> {
        self.host.media.name(handle)
    }

    /// The different addresses at which cgame has asked for snapshots, in order of first use.
    pub fn snapshot_buffers(&self) -> &[Address] {
        &self.host.snapshot_buffers
    }

    /// The value of a cvar.
    pub fn cvar(&self, name: &str) -> Option<String> {
        self.host.services.cvars.get(name.as_bytes()).map(lossy)
    }

    /// The last of what cgame has printed since this was last called, unless the setup
    /// [passes it on](crate::Setup::with_output).
    pub fn take_output(&mut self) -> Vec<u8> {
        self.host.services.output.take()
    }

    /// cgame's memory.
    pub fn memory(&self) -> &Memory {
        self.instance.memory()
    }

    fn call(&mut self, args: &[i32]) -> Result<i32, Fault> {
        self.host.call(&mut self.instance, args)
    }

    fn run_console(&mut self) -> Result<(), Stop> {
        while let Some(line) = self.host.services.queue.next()? {
            if self.host.services.run_command(&line)? {
                continue;
            }
            let words = &self.host.services.words;
            let (verb, rest) = (words.verb(), words.join_from(1));
            if verb == b"cmd" {
                self.host.send(&rest)?;
            } else if self.call(&[entry::CONSOLE_COMMAND])? == 0
                && !matches!(verb[..], [b'+' | b'-', ..])
            {
                self.host.send(line.trim_ascii())?;
            }
        }
        Ok(())
    }
}
