//! The server's state, and the game's traps.

use qvmkit_vm::{Caller, Fault, Host, Memory};

use super::clients::{Clients, State};
use super::space::Space;
use super::{Ending, entry};
use crate::abi::{ClientNumber, EntityNumber, MAX_CONFIGSTRINGS};
use crate::error::{Misuse, Stop};
use crate::services::{Services, flags};
use crate::text::{clipped, info_pairs, lossy};
use crate::traps::{Guest, Monitor, Serve, ServerCall, SpaceCall, dispatch};
use crate::{Setup, Side, limits};

pub(super) struct GameHost {
    pub(super) services: Services,
    pub(super) space: Space,
    pub(super) clients: Clients,
    pub(super) configstrings: Vec<Vec<u8>>,
    /// When the `map_restart` that has been asked for is due.
    pub(super) restart_time: Option<i32>,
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
            restart_time: None,
            ending: None,
        }
    }

    fn serve_server(&mut self, call: ServerCall, caller: &mut Caller<'_>) -> Result<i32, Stop> {
        use ServerCall::*;
        let Self { clients, configstrings, .. } = self;
        let memory = caller.memory_mut();
        match call {
            ConsoleCommand(when, text) => {
                let text = text.get(memory).to_vec();
                self.submit_command(caller, when, &text)?;
            }
            DropClient(client, reason) => {
                if let Some(client) = self.addressee(client)? {
                    let reason = lossy(clipped(reason.get(memory), limits::USERINFO.most));
                    self.drop_client(caller, client, reason)?;
                }
            }
            ServerCommand(-1, text) => clients.broadcast(text.get(memory))?,
            ServerCommand(client, text) => {
                if let Some(client) = self.addressee(client)? {
                    self.clients[client].send(text.get(memory))?;
                }
            }
            SetConfigstring(index, text) => {
                let text = text.map_or(&[][..], |text| text.get(memory));
                self.set_configstring(configstring_index(index)?, text)?;
            }
            GetConfigstring(index, out) => {
                out.write(memory, &configstrings[configstring_index(index)?])
            }
            GetServerinfo(out) => out.write(memory, &self.services.cvars.info(flags::SERVERINFO)),
            GetUserinfo(client, out) => {
                out.write(memory, &clients[clients.number(client)?].userinfo)
            }
            SetUserinfo(client, text) => {
                let (client, text) =
                    (clients.number(client)?, text.map_or(&[][..], |text| text.get(memory)));
                clients[client].userinfo = clipped(text, limits::USERINFO.most).to_vec();
            }
            GetUserCmd(client, out) => out.write(memory, &clients[clients.number(client)?].input),
            BotAllocateClient() => {
                let Some(client) = clients.allocate(State::Bot) else { return Ok(-1) };
                self.number_entity(memory, client)?;
                return Ok(client.into());
            }
            BotFreeClient(client) => {
                let client = clients.number(client)?;
                clients[client].state = State::Free;
            }
            AasInitialized() | DebugPolygonCreate(..) | DebugPolygonDelete(_) => {}
        }
        Ok(0)
    }

    /// Games address entities that are not clients, and the engine lets that pass.
    fn addressee(&self, client: i32) -> Result<Option<ClientNumber>, Misuse> {
        match self.clients.number(client) {
            Err(_) if client == -1 || EntityNumber(client).index().is_some() => Ok(None),
            number => number.map(Some),
        }
    }

    pub(super) fn set_configstring(&mut self, index: usize, text: &[u8]) -> Result<(), Misuse> {
        limits::CONFIGSTRING.check(text.len())?;
        if self.configstrings[index] == text {
            return Ok(());
        }
        text.clone_into(&mut self.configstrings[index]);
        self.clients.broadcast_configstring(index, text)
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
        reason: String,
    ) -> Result<(), Stop> {
        let slot = &mut self.clients[client];
        if !slot.is_taken() {
            return Ok(());
        }
        let name = info_pairs(&slot.userinfo).find(|(key, _)| key == b"name").unwrap_or_default().1;
        let news = format!("print \"{}^7 {reason}\n\"", lossy(name));
        slot.state = State::Dropped(reason);
        self.clients.broadcast(news.as_bytes())?;
        self.call(guest, &[entry::CLIENT_DISCONNECT, client.into()])?;
        self.clients[client].userinfo.clear();
        Ok(())
    }
}

fn configstring_index(index: i32) -> Result<usize, Misuse> {
    Misuse::index("configstring", index, MAX_CONFIGSTRINGS)
}
