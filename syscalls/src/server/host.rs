//! The server's state, and the game's traps.

use qvmkit_vm::{Caller, Fault, Host, Memory};

use super::clients::{Clients, MAX_COMMAND, State};
use super::console::Reload;
use super::space::Space;
use super::{Dismissal, Ending, entry};
use crate::abi::{ClientNumber, MAX_CONFIGSTRINGS};
use crate::error::{Misuse, Stop};
use crate::services::{CvarFlags, Cvars, Services};
use crate::text::{InfoFormat, clipped, info_pairs, lossy};
use crate::traps::{Guest, Monitor, Serve, ServerCall, SpaceCall, Text, dispatch};
use crate::{Setup, Side, limits};

const EVERYONE: i32 = -1;

#[derive(Clone)]
pub(super) struct GameHost {
    pub(super) services: Services,
    pub(super) space: Space,
    pub(super) clients: Clients,
    pub(super) configstrings: Vec<Vec<u8>>,
    /// The bot library's settings, which are like cvars with no flags.
    bot_settings: Cvars,
    /// What the console has asked for, and the time at which it is due.
    pub(super) reload: Option<(Reload, i32)>,
    /// How often the game has been started since the console last came to rest.
    pub(super) recent_loads: u32,
    pub(super) ending: Option<Ending>,
}

impl Host for GameHost {
    fn trap(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<i32, Fault> {
        dispatch(self, number, caller)
    }
}

impl Serve for GameHost {
    const SIDE: Side = Side::Game;

    fn monitor(&mut self) -> &mut Monitor {
        &mut self.services.monitor
    }

    #[inline(always)]
    fn serve(&mut self, number: u32, caller: &mut Caller<'_>) -> Result<Option<i32>, Stop> {
        if let Some(call) = SpaceCall::decode(Self::SIDE, number, caller)? {
            return Ok(Some(self.space.serve(call, caller.memory_mut())?));
        }
        if let Some(call) = ServerCall::decode(Self::SIDE, number, caller)? {
            return self.serve_server(call, caller).map(Some);
        }
        self.services.serve(Self::SIDE, number, caller)
    }
}

impl GameHost {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            services: Services::new(setup, Side::Game),
            space: Space::new(&setup.level),
            clients: Clients::default(),
            configstrings: vec![Vec::new(); MAX_CONFIGSTRINGS],
            bot_settings: Cvars::default(),
            reload: None,
            recent_loads: 0,
            ending: None,
        }
    }

    fn serve_server(&mut self, call: ServerCall, caller: &mut Caller<'_>) -> Result<i32, Stop> {
        use ServerCall::*;
        let Self { clients, configstrings, .. } = self;
        let memory = caller.memory_mut();
        match call {
            ConsoleCommand(when, text) => {
                let text = Text::or_empty(text, memory).to_vec();
                self.submit_command(caller, when, &text)?;
            }
            ServerCommand(EVERYONE, text) => clients.broadcast(text.get(memory)),
            // Games address any entity, even a null one, and the engine lets that pass.
            ServerCommand(client, text) => {
                if let Ok(client) = clients.number(client) {
                    clients[client].send(text.get(memory));
                }
            }
            DropClient(client, reason) => {
                if let Ok(client) = clients.number(client) {
                    let reason = lossy(clipped(Text::or_empty(reason, memory), MAX_COMMAND));
                    self.drop_client(caller, client, Dismissal::Told(reason))?;
                }
            }
            SetConfigstring(index, text) => {
                self.set_configstring(configstring_index(index)?, Text::or_empty(text, memory))?;
            }
            GetConfigstring(index, out) => {
                out.write(memory, &configstrings[configstring_index(index)?])
            }
            GetServerinfo(out) => {
                out.write(memory, &self.services.cvars.info(CvarFlags::SERVERINFO))
            }
            GetUserinfo(client, out) => {
                out.write(memory, &clients[clients.number(client)?].userinfo)
            }
            SetUserinfo(client, text) => {
                let client = clients.number(client)?;
                let text = clipped(Text::or_empty(text, memory), InfoFormat::SMALL.room);
                clients[client].userinfo = text.to_vec();
            }
            GetUserCmd(client, out) => out.write(memory, &clients[clients.number(client)?].input),
            BotAllocateClient() => return Ok(self.allocate_bot(memory)?),
            BotFreeClient(client) => {
                let client = clients.number(client)?;
                clients[client].state = State::Free;
            }
            BotSettingSet(name, value) => {
                self.bot_settings.admit(name.get(memory), value.get(memory))?;
                self.bot_settings.set(name.get(memory), value.get(memory));
            }
            BotSettingGet(name, out) => {
                out.write(memory, self.bot_settings.get(name.get(memory)).unwrap_or_default())
            }
            // Without bots, an engine knows of no items for them.
            BotGetLevelItemGoal(..) => return Ok(-1),
            AasInitialized() | DebugPolygonCreate(..) | DebugPolygonDelete(_) => {}
        }
        Ok(0)
    }

    /// Returns the slot, or -1 if the server is full.
    fn allocate_bot(&mut self, memory: &mut Memory) -> Result<i32, Misuse> {
        let Some(client) = self.clients.allocate(State::Bot) else { return Ok(-1) };
        self.number_entity(memory, client)?;
        Ok(client.into())
    }

    pub(super) fn set_configstring(&mut self, index: usize, text: &[u8]) -> Result<(), Misuse> {
        limits::CONFIGSTRING.check(text.len())?;
        if self.configstrings[index] != text {
            text.clone_into(&mut self.configstrings[index]);
            self.clients.broadcast_configstring(index, text);
        }
        Ok(())
    }

    pub(super) fn number_entity(
        &self,
        memory: &mut Memory,
        client: ClientNumber,
    ) -> Result<(), Misuse> {
        let entity = self.space.data.entity(memory, client.index())?;
        entity.get_mut(memory).state.number = client.entity();
        Ok(())
    }

    pub(super) fn drop_client(
        &mut self,
        guest: &mut impl Guest,
        client: ClientNumber,
        reason: Dismissal,
    ) -> Result<(), Fault> {
        let slot = &mut self.clients[client];
        if !slot.is_taken() {
            return Ok(());
        }
        let name = info_pairs(&slot.userinfo).find(|(key, _)| key == b"name").unwrap_or_default().1;
        let news = format!("print \"{}^7 {reason}\n\"", lossy(name));
        slot.state = State::Dropped(reason);
        self.clients.broadcast(news.as_bytes());
        self.call(guest, &[entry::CLIENT_DISCONNECT, client.into()])?;
        self.clients[client].userinfo.clear();
        Ok(())
    }
}

fn configstring_index(index: i32) -> Result<usize, Misuse> {
    Misuse::index("configstring", index, MAX_CONFIGSTRINGS)
}
