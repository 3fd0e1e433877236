//! A client for a cgame module, which its user drives frame by frame.

mod collision;
mod connection;
mod history;
mod host;
mod media;
mod scene;
mod ui;

use std::sync::{Arc, Mutex};

use qvmkit_protocol::Message;
use qvmkit_vm::{Address, CodeAddress, Fault, Instance, Memory, Module, Program, Watcher};

pub use self::connection::KEPT_USERCMDS;
use self::host::CgameHost;
pub use self::media::AssetKind;
pub use self::scene::{LoopingSound, Mark, Reading, Scene, Sound};
pub use self::ui::Ui;
use crate::abi::{RefEntity, UserCmd};
use crate::error::{HostError, Stop};
use crate::services::{CvarFlags, RegisteredCvar};
use crate::text::{info_pairs, lossy};
use crate::traps::Serve;
use crate::{Level, Setup, Side, Userinfo};

/// The commands that cgame's `vmMain` takes.
mod entry {
    pub(super) const INIT: i32 = 0;
    pub(super) const SHUTDOWN: i32 = 1;
    pub(super) const CONSOLE_COMMAND: i32 = 2;
    pub(super) const DRAW_ACTIVE_FRAME: i32 = 3;
}

/// Runs a cgame module as a client does, and records what it would show.
#[derive(Clone)]
pub struct Client {
    instance: Instance,
    host: CgameHost,
    has_started: bool,
    /// `None` if it has no loading screen, and else whether it is on it.
    is_loading: Option<bool>,
    /// The userinfo as the server has it.
    userinfo: Vec<u8>,
}

impl Client {
    /// A client that has introduced itself to a server, but not yet called its cgame.
    pub fn new(cgame: &Program, setup: &Setup, userinfo: &Userinfo) -> Self {
        let (mut host, userinfo) = (CgameHost::new(setup), userinfo.0.clone());
        for (name, value) in info_pairs(&userinfo) {
            host.services.cvars.register(name, value, CvarFlags::USERINFO);
        }
        Self {
            instance: Instance::new(cgame, setup.limits),
            host,
            has_started: false,
            is_loading: setup.has_loading_screen.then_some(false),
            userinfo,
        }
    }

    /// One that takes its messages from a demo, and so keeps its own cvars and sends nothing.
    pub fn for_demo(cgame: &Program, setup: &Setup) -> Self {
        let setup = (setup.clone().with_default_cvar(Side::Cgame, "sv_cheats", "1"))
            .with_default_cvar(Side::Cgame, "sv_serverid", "0");
        let mut client = Self::new(cgame, &setup, &Userinfo::default());
        client.host.connection.is_demo = true;
        client
    }

    /// Gives it the map of the next gamestate.
    pub fn set_level(&mut self, level: Level) {
        self.host.services.set_level(level);
    }

    /// Offers cgame a message. After one with a gamestate, call [`init`](Self::init).
    pub fn receive(&mut self, message: &Message, ping: i32) {
        self.host.connection.receive(message, ping);
    }

    /// Takes over the server's systeminfo, and starts cgame afresh.
    pub fn init(&mut self) -> Result<(), Fault> {
        self.shutdown()?;
        self.has_started = true;
        let applied = self.host.connection.apply_systeminfo(&mut self.host.services.cvars);
        applied.map_err(|misuse| misuse.during("taking the server's cvars"))?;
        let [message, command, client] = self.host.connection.start;
        self.call(&[entry::INIT, message, command, client])?;
        if !self.host.connection.is_demo {
            self.host.services.cvars.reset_cheats();
        }
        Ok(())
    }

    /// Lets cgame clean up, if it has been started.
    pub fn shutdown(&mut self) -> Result<(), Fault> {
        if std::mem::take(&mut self.has_started) {
            self.call(&[entry::SHUTDOWN])?;
            self.instance.reset();
            self.host.services.restart();
        }
        Ok(())
    }

    /// Has cgame draw a frame before it has any snapshot, unless the setup says otherwise.
    pub fn draw_loading_screen(&mut self) -> Result<(), Fault> {
        if self.is_loading.is_some() {
            self.is_loading = Some(true);
            self.draw(0)?;
            self.is_loading = Some(false);
        }
        Ok(())
    }

    /// Whether it has stopped while it did so.
    pub fn is_loading(&self) -> bool {
        self.is_loading == Some(true)
    }

    /// Offers cgame the player's input, to predict with.
    pub fn add_usercmd(&mut self, usercmd: UserCmd) {
        self.host.connection.usercmds.push(usercmd);
    }

    /// The usercmds that cgame can look up, the oldest first. `map_restart` zeroes them.
    pub fn usercmds(&self) -> impl Iterator<Item = &UserCmd> {
        self.host.connection.usercmds.iter()
    }

    /// The weapon that cgame has chosen for the next usercmds, if it has ever chosen one.
    pub fn weapon(&self) -> Option<u8> {
        self.host.weapon
    }

    /// The number of the server's last command that has arrived.
    pub fn last_server_command(&self) -> i32 {
        self.host.connection.commands.newest()
    }

    /// How many commands for the server are under way.
    pub fn unacknowledged_commands(&self) -> usize {
        self.host.connection.unacknowledged()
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

    /// Has such a clone take a message and draw a frame. Nobody hears what it has to say.
    pub fn preview(&mut self, message: &Message, ping: i32, time: i32) -> Result<(), Fault> {
        self.receive(&Message { acknowledged: i32::MAX, ..message.clone() }, ping);
        self.draw(time)?;
        self.take_client_commands().map(drop)
    }

    /// Runs the waiting console commands, then has cgame draw the match as it is at `time`.
    pub fn draw(&mut self, time: i32) -> Result<(), Fault> {
        self.host.services.queue.start_frame();
        self.run_console().map_err(|stop| stop.during("the console"))?;
        self.host.services.time.game = time;
        self.host.media.scene.clear();
        self.host.services.output.start_frame();
        let (both_eyes, is_demo) = (0, self.host.connection.is_demo.into());
        self.call(&[entry::DRAW_ACTIVE_FRAME, time, both_eyes, is_demo]).map(drop)
    }

    /// Types at the client's console. What neither it nor cgame knows is for the server.
    pub fn console_command(&mut self, text: &str) -> Result<(), Fault> {
        let queued = self.host.services.queue.append_typed(text);
        queued.map_err(|misuse| misuse.during("the console"))?;
        self.run_console().map_err(|stop| stop.during("the console"))
    }

    /// The commands to pass to [`Server::client_command`](crate::Server::client_command), which
    /// include a new userinfo once cgame has changed it.
    pub fn take_client_commands(&mut self) -> Result<Vec<String>, Fault> {
        let CgameHost { services, connection, .. } = &mut self.host;
        if services.cvars.take_change(CvarFlags::USERINFO)
            && services.cvars.info(CvarFlags::USERINFO) != self.userinfo
        {
            self.userinfo = services.cvars.info(CvarFlags::USERINFO);
            let command = [b"userinfo \"", &self.userinfo[..], b"\""].concat();
            connection.send(&command).map_err(|limit| Fault::host(HostError::Limit(limit)))?;
        }
        Ok(std::mem::take(&mut connection.outbox))
    }

    /// What the last [`draw`](Self::draw) showed.
    pub fn scene(&self) -> &Scene {
        &self.host.media.scene
    }

    /// The name under which cgame registered a model, skin, shader or sound.
    pub fn asset_name(&self, handle: i32) -> Option<&str> {
        self.host.media.name(handle)
    }

    /// What cgame has registered a file as, if anything.
    pub fn asset_kind(&self, name: &str) -> Option<AssetKind> {
        self.host.media.kind(name)
    }

    /// How the map's model of this number was drawn in the last frame.
    pub fn drawn_model(&self, index: i32) -> Option<&RefEntity> {
        let index_of = |handle| self.asset_name(handle)?.strip_prefix('*')?.parse().ok();
        self.scene().entities().iter().find(|drawn| index_of(drawn.model) == Some(index))
    }

    /// The first of what cgame printed in the last frame.
    pub fn prints(&self) -> &[u8] {
        self.host.services.output.of_frame()
    }

    /// Sets a cvar at once, whatever its flags.
    pub fn set_cvar(&mut self, name: &str, value: &str) {
        self.host.services.cvars.set(name.as_bytes(), value.as_bytes());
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

    /// The same for one who only looks on, and who counts in `read` how far it has come.
    pub fn output_since(&self, read: &mut u64) -> Vec<u8> {
        self.host.services.output.since(read)
    }

    /// cgame.
    pub fn module(&self) -> &Module {
        self.instance.module()
    }

    /// cgame's memory.
    pub fn memory(&self) -> &Memory {
        self.instance.memory()
    }

    /// The same, to write.
    pub fn memory_mut(&mut self) -> &mut Memory {
        self.instance.memory_mut()
    }

    /// Shows a watcher all that the module does from now on, which is slow.
    pub fn watch(&mut self, watcher: Arc<Mutex<dyn Watcher>>) {
        self.instance.watch(Side::Cgame.all_intrinsics(), watcher);
    }

    /// Calls one of the module's functions, as if from a frame at this stack pointer.
    pub fn call_function(
        &mut self,
        frame: (CodeAddress, u32),
        watcher: Option<&mut dyn Watcher>,
    ) -> Result<i32, Fault> {
        self.instance.call_function(&mut self.host, &Side::Cgame.all_intrinsics(), frame, watcher)
    }

    /// The cvars that the module keeps a copy of and its user may set, the oldest first.
    pub fn registered_cvars(&self) -> impl Iterator<Item = RegisteredCvar> {
        self.host.services.cvars.registered()
    }

    /// The cvar whose `vmCvar_t` has its value at this address.
    pub fn cvar_at(&self, address: Address) -> Option<String> {
        self.host.services.cvars.copied_to(self.memory(), address).map(lossy)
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
                self.host.connection.send(&rest)?;
            } else if self.call(&[entry::CONSOLE_COMMAND])? == 0
                && !matches!(verb[..], [b'+' | b'-', ..])
            {
                self.host.connection.send(line.trim_ascii())?;
            }
        }
        Ok(())
    }
}
