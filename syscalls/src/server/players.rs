//! A client's life on the server: joining, playing, and being told what happens.

use std::mem;

use qvmkit_protocol::{Gamestate, Message, Snapshot, narrow_text};
use qvmkit_vm::{Address, Fault};

use super::clients::State;
use super::space::Sight;
use super::{Dismissal, Server, entry};
use crate::Userinfo;
use crate::abi::{ClientNumber, EntityNumber, EntityState, PlayerState, UserCmd};
use crate::error::Stop;
use crate::text::{Words, lossy};

/// Each method panics if it is given a client of another server that has more slots.
impl Server {
    /// Asks the game to let a client in. Its first [`message`](Self::message) is the gamestate, and
    /// it enters the level with its first [`think`](Self::think) after that.
    pub fn connect(
        &mut self,
        userinfo: &Userinfo,
    ) -> Result<Result<ClientNumber, Dismissal>, Fault> {
        let Some(client) = self.host.clients.allocate(State::Connected) else {
            return Ok(Err(Dismissal::Told("Server is full.".to_owned())));
        };
        self.host.clients[client].introduce(&userinfo.0);
        let answer =
            self.ask_to_connect(client, true).map_err(|stop| stop.during("connecting a client"))?;
        if answer.is_err() {
            self.host.clients[client].state = State::Free;
        }
        Ok(answer.map(|()| client))
    }

    /// Whether the client's next message is a gamestate.
    pub fn owes_gamestate(&self, client: ClientNumber) -> bool {
        self.host.clients[client].state == State::Connected
    }

    /// Delivers a client's usercmd. This is when its player moves and fires, not in the next frame.
    pub fn think(&mut self, client: ClientNumber, input: UserCmd) -> Result<(), Fault> {
        self.host.space.rays.clear();
        let slot = &mut self.host.clients[client];
        match slot.state {
            State::Primed => {
                (slot.state, slot.input) = (State::Active, input.narrowed());
                for index in mem::take(&mut slot.outdated) {
                    slot.send_configstring(index, &self.host.configstrings[index]);
                }
                self.begin(client).map_err(|stop| stop.during("starting a client"))
            }
            State::Active if input.time > slot.input.time => {
                slot.input = input.narrowed();
                self.call(&[entry::CLIENT_THINK, client.into()]).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Delivers a command from a client, such as `give all`.
    pub fn client_command(&mut self, client: ClientNumber, text: &str) -> Result<(), Fault> {
        let slot = &mut self.host.clients[client];
        slot.commands_received += 1;
        if !slot.is_listening() {
            return Ok(());
        }
        let words = Words::split(&Vec::from_iter(narrow_text(text.as_bytes())));
        let entry = match words.get(0) {
            b"disconnect" => return self.disconnect(client),
            b"userinfo" => {
                slot.introduce(words.get(1));
                entry::CLIENT_USERINFO_CHANGED
            }
            _ => entry::CLIENT_COMMAND,
        };
        self.host.services.words = words.defused();
        self.call(&[entry, client.into()]).map(drop)
    }

    /// Lets a client go.
    pub fn disconnect(&mut self, client: ClientNumber) -> Result<(), Fault> {
        let reason = Dismissal::Told("disconnected".to_owned());
        self.host.drop_client(&mut self.instance, client, reason)
    }

    /// Notes that a client has the commands up to this one, and how long its answer took.
    pub fn acknowledge(&mut self, client: ClientNumber, command: i32, ping: i32) {
        let slot = &mut self.host.clients[client];
        slot.unacknowledged.retain(|sent| sent.number > command);
        slot.ping = ping;
    }

    /// The next message for a client, with each value as wide as the game has it.
    ///
    /// There is none for a client that has been dropped.
    pub fn message(&mut self, client: ClientNumber) -> Option<Message> {
        let (gamestate, snapshot) = match self.host.clients[client].state {
            State::Connected => (Some(self.gamestate(client).into()), None),
            State::Primed => (None, Some(self.snapshot(client, Snapshot::NOT_ACTIVE)?.into())),
            State::Active => (None, Some(self.snapshot(client, 0)?.into())),
            State::Free | State::Bot | State::Dropped(_) => return None,
        };
        let slot = &mut self.host.clients[client];
        let (number, commands) = (slot.messages, slot.unacknowledged.iter().cloned().collect());
        slot.messages += 1;
        Some(Message {
            number,
            acknowledged: slot.commands_received,
            commands,
            gamestate,
            snapshot,
        })
    }

    /// Why a client was dropped, if it was.
    pub fn dismissal(&self, client: ClientNumber) -> Option<&Dismissal> {
        match &self.host.clients[client].state {
            State::Dropped(reason) => Some(reason),
            _ => None,
        }
    }

    fn gamestate(&mut self, client: ClientNumber) -> Gamestate {
        let slot = &mut self.host.clients[client];
        slot.state = State::Primed;
        slot.outdated.clear();
        let (configstrings, baselines) = (self.host.configstrings.clone(), self.baselines.clone());
        Gamestate { client, last_command: slot.commands_sent, configstrings, baselines }
    }

    fn snapshot(&mut self, client: ClientNumber, flags: i32) -> Option<Snapshot> {
        let (time, flags) = (self.time(), self.snapshot_flags | flags);
        let (space, memory) = (&self.host.space, self.instance.memory_mut());
        let player = space.data.player(memory, client).ok()?.read(memory);
        let sight = Sight::of(&player, space, memory).ok()?;
        let state_of = |&slot: &usize| -> Option<EntityState> {
            let state = &mut space.data.entity(memory, slot).ok()?.get_mut(memory).state;
            state.number = EntityNumber(slot as i32);
            // That number ends the list on the wire.
            Some(*state).filter(|state| state.number != EntityNumber::NONE)
        };
        let mut entities = Vec::with_capacity(sight.slots().len());
        entities.extend(sight.slots().iter().filter_map(state_of));
        Some(Snapshot { time, flags, hidden_areas: sight.hidden_areas, player, entities })
    }

    pub(super) fn write_pings(&mut self) {
        for client in self.host.clients.numbers() {
            let slot = &self.host.clients[client];
            if let Some(player) = self.player(client).filter(|_| slot.state == State::Active) {
                self.set_player(client, &PlayerState { ping: slot.ping, ..player });
            }
        }
    }

    pub(super) fn ask_to_connect(
        &mut self,
        client: ClientNumber,
        is_first: bool,
    ) -> Result<Result<(), Dismissal>, Stop> {
        let is_bot = self.host.clients[client].state == State::Bot;
        let answer =
            self.call(&[entry::CLIENT_CONNECT, client.into(), is_first.into(), is_bot.into()])?;
        if answer != 0 {
            return Ok(Err(Dismissal::Told(lossy(self.memory().c_str(Address(answer as u32))?))));
        }
        if let Some(reason) = self.dismissal(client) {
            return Ok(Err(reason.clone()));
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
