//! A client's life on the server: joining, playing, and being told what happens.

use qvmkit_vm::{Address, Fault};

use super::clients::State;
use super::space::Sight;
use super::{Refusal, Server, entry};
use crate::abi::{ClientNumber, EntityNumber, EntityState, UserCmd};
use crate::error::Stop;
use crate::text::{Words, lossy};
use crate::{Gamestate, Message, Snapshot, Userinfo, wire};

/// Each method panics if it is given a client of another server that has more slots.
impl Server {
    /// Asks the game to let a client in. It enters the level with its first [`think`](Self::think).
    pub fn connect(&mut self, userinfo: &Userinfo) -> Result<Result<Gamestate, Refusal>, Fault> {
        let Some(client) = self.host.clients.allocate(State::Connecting) else {
            return Ok(Err(Refusal("Server is full.".to_owned())));
        };
        self.host.clients[client].introduce(&userinfo.0);
        let answer =
            self.ask_to_connect(client, true).map_err(|stop| stop.during("connecting a client"))?;
        let slot = &mut self.host.clients[client];
        if let Err(refusal) = answer {
            slot.state = State::Free;
            return Ok(Err(refusal));
        }
        slot.state = State::Primed;
        let configstrings =
            self.host.configstrings.iter().map(|text| wire::send_text(text)).collect();
        Ok(Ok(Gamestate { client, configstrings, userinfo: userinfo.0.clone() }))
    }

    /// Delivers a client's input. This is when its player moves and fires, not in the next frame.
    pub fn think(&mut self, client: ClientNumber, input: UserCmd) -> Result<(), Fault> {
        let slot = &mut self.host.clients[client];
        match slot.state {
            State::Primed => {
                (slot.state, slot.input) = (State::Active, wire::send_command(input));
                self.begin(client).map_err(|stop| stop.during("starting a client"))
            }
            State::Active if input.time > slot.input.time => {
                slot.input = wire::send_command(input);
                self.call(&[entry::CLIENT_THINK, client.into()]).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Delivers a command from a client, such as `give all`.
    pub fn client_command(&mut self, client: ClientNumber, text: &str) -> Result<(), Fault> {
        let slot = &mut self.host.clients[client];
        if !slot.is_listening() {
            return Ok(());
        }
        let words = Words::split(&wire::send_text(text.as_bytes()));
        let entry = match words.get(0) {
            b"disconnect" => {
                let dropped =
                    self.host.drop_client(&mut self.instance, client, "disconnected".to_owned());
                return dropped.map_err(|stop| stop.during("dropping a client"));
            }
            b"userinfo" => {
                slot.introduce(words.get(1));
                entry::CLIENT_USERINFO_CHANGED
            }
            _ => entry::CLIENT_COMMAND,
        };
        self.host.services.words = words.defused();
        self.call(&[entry, client.into()]).map(drop)
    }

    /// The present state of the match and the waiting commands, as a client receives them.
    ///
    /// There is none for a client that has been dropped.
    pub fn message(&mut self, client: ClientNumber) -> Option<Message> {
        let slot = &self.host.clients[client];
        if !slot.is_listening() {
            return None;
        }
        let not_active = if slot.state == State::Active { 0 } else { Snapshot::NOT_ACTIVE };
        let (space, memory) = (&self.host.space, self.instance.memory_mut());
        let player = space.data.player(memory, client).ok()?.read(memory);
        let sight = Sight::of(&player, space, memory).ok()?;
        let mut truncations = Vec::new();
        let mut send = |&slot: &usize| -> Option<EntityState> {
            let state = &mut space.data.entity(memory, slot).ok()?.get_mut(memory).state;
            state.number = EntityNumber(slot as i32);
            Some(wire::send_entity(state, &mut truncations))
        };
        let mut entities = Vec::with_capacity(sight.slots().len());
        entities.extend(sight.slots().iter().filter_map(&mut send));
        let snapshot = Snapshot {
            time: self.time(),
            flags: self.snapshot_flags | not_active,
            player: wire::send_player(&player, &mut truncations),
            entities,
            hidden_areas: sight.hidden_areas,
        };
        let commands = std::mem::take(&mut self.host.clients[client].commands);
        Some(Message { commands, snapshot, truncations })
    }

    /// Why a client was dropped, if it was.
    pub fn drop_reason(&self, client: ClientNumber) -> Option<&str> {
        match &self.host.clients[client].state {
            State::Dropped(reason) => Some(reason),
            _ => None,
        }
    }

    pub(super) fn ask_to_connect(
        &mut self,
        client: ClientNumber,
        is_first: bool,
    ) -> Result<Result<(), Refusal>, Stop> {
        let is_bot = self.host.clients[client].state == State::Bot;
        let answer =
            self.call(&[entry::CLIENT_CONNECT, client.into(), is_first.into(), is_bot.into()])?;
        if answer != 0 {
            return Ok(Err(Refusal(lossy(self.memory().c_str(Address(answer as u32))?))));
        }
        if let Some(reason) = self.drop_reason(client) {
            return Ok(Err(Refusal(reason.to_owned())));
        }
        // Without a player there would be nothing to send.
        self.host.space.data.player(self.memory(), client)?;
        Ok(Ok(()))
    }

    pub(super) fn begin(&mut self, client: ClientNumber) -> Result<(), Stop> {
        self.host.number_entity(self.instance.memory_mut(), client)?;
        self.call(&[entry::CLIENT_BEGIN, client.into()])?;
        Ok(())
    }
}
