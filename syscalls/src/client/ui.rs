//! A client for a ui module. Nobody presses a key in it, and no server is on its network.

use qvmkit_vm::{Caller, Fault, Host, Instance, Memory, Program};

use super::media::Media;
use crate::abi::UiClientState;
use crate::error::{HostError, Misuse, Stop};
use crate::services::Services;
use crate::text::lossy;
use crate::traps::{ConsoleCall, FileCall, MediaCall, Monitor, Serve, UiCall, dispatch};
use crate::{Setup, Side};

/// The commands that ui's `vmMain` takes.
mod entry {
    pub(super) const API_VERSION: i32 = 0;
    pub(super) const INIT: i32 = 1;
    pub(super) const SHUTDOWN: i32 = 2;
    pub(super) const REFRESH: i32 = 5;
    pub(super) const IS_FULLSCREEN: i32 = 6;
    pub(super) const SET_ACTIVE_MENU: i32 = 7;
    pub(super) const CONSOLE_COMMAND: i32 = 8;
}

/// Those that engines accept.
const API_VERSIONS: [i32; 2] = [4, 6];
const MAIN_MENU: i32 = 1;
const IN_GAME_MENU: i32 = 2;
/// The values of `connstate_t`.
const DISCONNECTED: i32 = 1;
const ACTIVE: i32 = 8;
const MEMORY_REMAINING: i32 = 64 << 20;

/// Runs a ui module as a client does.
pub struct Ui {
    instance: Instance,
    host: UiHost,
}

struct UiHost {
    services: Services,
    media: Media,
    /// Those of the server, once there is one.
    configstrings: Option<Vec<Vec<u8>>>,
    key_catcher: u32,
    has_drawn: bool,
    /// See [`Ui::missing_file`].
    missing_file: Option<String>,
}

impl Ui {
    /// A client that is on no server, and has not yet called its ui.
    pub fn new(ui: &Program, setup: &Setup) -> Self {
        let host = UiHost {
            services: Services::new(setup, Side::Ui),
            media: Media::default(),
            configstrings: None,
            key_catcher: 0,
            has_drawn: false,
            missing_file: None,
        };
        Self { instance: Instance::new(ui, setup.limits), host }
    }

    /// Puts the client on a server that has these configstrings. Engines shut ui down before that,
    /// and start it afresh afterwards.
    pub fn join(&mut self, configstrings: Vec<Vec<u8>>) {
        self.host.configstrings = Some(configstrings);
    }

    /// Starts ui, and opens the main menu or, on a server, the in-game one.
    pub fn open(&mut self) -> Result<(), Fault> {
        let version = self.call(&[entry::API_VERSION])?;
        if !API_VERSIONS.contains(&version) {
            return Err(Fault::host(HostError::UiVersion(version)));
        }
        let is_in_game = self.host.configstrings.is_some();
        self.call(&[entry::INIT, is_in_game.into()])?;
        let menu = if is_in_game { IN_GAME_MENU } else { MAIN_MENU };
        self.call(&[entry::SET_ACTIVE_MENU, menu]).map(drop)
    }

    /// Runs the waiting console commands, then has ui draw its menu so many milliseconds later.
    pub fn draw(&mut self, elapsed: i32) -> Result<(), Fault> {
        self.host.services.queue.start_frame();
        self.run_console().map_err(|stop| stop.during("the console"))?;
        self.host.pass(elapsed);
        self.call(&[entry::IS_FULLSCREEN])?;
        self.call(&[entry::REFRESH, self.host.services.time.game]).map(drop)
    }

    /// Lets ui clean up. Its cvars and the files that it has written stay.
    pub fn shut_down(&mut self) -> Result<(), Fault> {
        self.call(&[entry::SHUTDOWN])?;
        self.instance.reset();
        self.host.services.restart();
        self.host.key_catcher = 0;
        Ok(())
    }

    /// Whether ui has ever put anything on the screen.
    pub fn has_drawn(&self) -> bool {
        self.host.has_drawn
    }

    /// The file or folder that ui has just looked for in vain, if it has only printed since.
    pub fn missing_file(&self) -> Option<&str> {
        self.host.missing_file.as_deref()
    }

    fn call(&mut self, args: &[i32]) -> Result<i32, Fault> {
        self.host.missing_file = None;
        self.host.call(&mut self.instance, args)
    }

    fn run_console(&mut self) -> Result<(), Stop> {
        while let Some(line) = self.host.services.queue.next()? {
            if !self.host.services.run_command(&line)? {
                self.call(&[entry::CONSOLE_COMMAND, self.host.services.time.game])?;
            }
        }
        Ok(())
    }
}

impl Host for UiHost {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        dispatch(self, number, caller)
    }
}

impl Serve for UiHost {
    const SIDE: Side = Side::Ui;

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.services.monitor
    }

    fn serve(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<Option<i32>, Stop> {
        let console = ConsoleCall::decode(Self::SIDE, number, caller)?;
        if let Some(ConsoleCall::Milliseconds()) = console {
            // A menu may wait for the clock within one frame.
            self.pass(1);
        }
        let sought = Sought::by(number, caller)?;
        let result = if let Some(call) = MediaCall::decode(Self::SIDE, number, caller)? {
            self.has_drawn |=
                matches!(call, MediaCall::DrawPicture(..) | MediaCall::RenderScene(_));
            Some(self.media.serve(call, caller.memory_mut())?)
        } else if let Some(call) = UiCall::decode(Self::SIDE, number, caller)? {
            Some(self.serve_ui(call, caller.memory_mut())?)
        } else {
            self.services.serve(Self::SIDE, number, caller)?
        };
        if let (Some(result), None) = (result, console) {
            let missing = sought.filter(|sought| result == sought.failure);
            self.missing_file = missing.map(|sought| sought.name);
        }
        Ok(result)
    }
}

impl UiHost {
    fn pass(&mut self, milliseconds: i32) {
        self.services.time.game = self.services.time.game.saturating_add(milliseconds);
    }

    fn serve_ui(&mut self, call: UiCall, memory: &mut Memory) -> Result<i32, Misuse> {
        use UiCall::*;
        match call {
            ExecuteText(_, None) => {}
            ExecuteText(_, Some(text)) => self.services.queue.append(text.get(memory))?,
            GetClientState(out) => {
                let state = if self.configstrings.is_some() { ACTIVE } else { DISCONNECTED };
                out.write(memory, &UiClientState::new(state));
            }
            GetConfigstring(index, out) => {
                let text = self.configstrings.as_ref().and_then(|all| all.get(index as usize));
                let text = text.map_or(&[][..], Vec::as_slice);
                out.write(memory, text);
                return Ok((!text.is_empty()).into());
            }
            MemoryRemaining() => return Ok(MEMORY_REMAINING),
            KeySetCatcher(catcher) => self.key_catcher = catcher,
            KeyGetCatcher() => return Ok(self.key_catcher as i32),
            // Otherwise the stock menus ask for a key in place of the main menu.
            VerifyCdKey(..) => return Ok(1),
            KeyName(_, out) | KeyBinding(_, out) | Clipboard(out) | GetCdKey(out) => {
                out.write(memory, b"")
            }
            PingInfo(_, out) | ServerAddress(_, _, out) | ServerInfo(_, _, out) => {
                out.write(memory, b"")
            }
            Ping(_, address, time) => {
                address.write(memory, b"");
                time.write(memory, &0);
            }
            ServerPing(..) => return Ok(-1),
            LoadModel(_) => return Err(Misuse::Unserved),
            UpdateScreen() | KeyBind(..) | KeyIsDown(_) | KeyOverstrikes() | KeyOverstrike(_)
            | KeyClearStates() | SetCdKey(_) | SetPunkBuster(_) => {}
            PingCount() | ClearPing(_) | ResetPings(_) | UpdatePings(_) | ServerCount(_)
            | ShowServer(..) | IsServerShown(..) | LoadServers() | SaveServers()
            | AddServer(..) | RemoveServer(..) | ServerStatus(..) | CompareServers(..) => {}
        }
        Ok(0)
    }
}

/// A file or folder that a trap looks for.
struct Sought {
    name: String,
    /// What the trap returns if it finds nothing.
    failure: i32,
}

impl Sought {
    fn by(number: u32, caller: &Caller<'_>) -> Result<Option<Self>, Misuse> {
        use FileCall::*;
        let (name, failure) = match FileCall::decode(Side::Ui, number, caller)? {
            Some(FileOpen(name, Some(_), _)) => (name, -1),
            Some(FileOpen(name, None, _) | ScriptLoad(name) | FileList(name, ..)) => (name, 0),
            _ => return Ok(None),
        };
        Ok(Some(Self { name: lossy(name.get(caller.memory())), failure }))
    }
}
