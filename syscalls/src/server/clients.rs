//! The server's client slots, and the reliable commands under way to each.

use std::collections::{BTreeSet, VecDeque};

use qvmkit_protocol::{Command, MAX_RELIABLE_COMMANDS, narrow_text};

use crate::abi::{ClientNumber, UserCmd};
use crate::error::Misuse;
use crate::{ClientLimit, Userinfo};

/// The engine drops a longer server command without a word.
pub(super) const MAX_COMMAND: usize = 1022;
/// A longer configstring goes in pieces of this length.
const CONFIGSTRING_PIECE: usize = 999;

/// Why a server does not have a client.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Dismissal {
    /// It was refused or dropped with these words, or it left.
    #[error("{0}")]
    Told(String),
    /// The engine dropped it.
    #[error(transparent)]
    Limit(ClientLimit),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Free,
    /// It has yet to be sent the gamestate.
    Connected,
    /// It has the gamestate, but has sent no usercmd yet.
    Primed,
    Active,
    /// The game keeps this slot for a player of its own.
    Bot,
    Dropped(Dismissal),
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    pub(super) state: State,
    pub(super) userinfo: Vec<u8>,
    pub(super) input: UserCmd,
    pub(super) ping: i32,
    /// How many messages it has been sent.
    pub(super) messages: i32,
    /// How many commands it has been sent, and how many it has sent.
    pub(super) commands_sent: i32,
    pub(super) commands_received: i32,
    pub(super) unacknowledged: VecDeque<Command>,
    /// The configstrings that have changed while it was primed.
    pub(super) outdated: BTreeSet<usize>,
}

impl Slot {
    pub(super) fn is_taken(&self) -> bool {
        !matches!(self.state, State::Free | State::Dropped(_))
    }

    pub(super) fn is_listening(&self) -> bool {
        matches!(self.state, State::Primed | State::Active)
    }

    pub(super) fn has_overflowed(&self) -> bool {
        self.is_taken() && self.unacknowledged.len() > MAX_RELIABLE_COMMANDS
    }

    pub(super) fn send(&mut self, text: &[u8]) {
        if self.is_listening() && text.len() <= MAX_COMMAND && !self.has_overflowed() {
            self.commands_sent += 1;
            let command = Command { number: self.commands_sent, text: text.to_vec() };
            self.unacknowledged.push_back(command);
        }
    }

    pub(super) fn send_configstring(&mut self, index: usize, text: &[u8]) {
        if self.state == State::Primed {
            self.outdated.insert(index);
            return;
        }
        let mut send = |verb: &str, piece: &[u8]| {
            self.send(&[format!("{verb} {index} \"").as_bytes(), piece, b"\"\n"].concat());
        };
        if text.len() <= CONFIGSTRING_PIECE {
            return send("cs", text);
        }
        let last = text.len().div_ceil(CONFIGSTRING_PIECE) - 1;
        for (position, piece) in text.chunks(CONFIGSTRING_PIECE).enumerate() {
            match position {
                0 => send("bcs0", piece),
                _ if position < last => send("bcs1", piece),
                _ => send("bcs2", piece),
            }
        }
    }

    /// Takes a client's own userinfo, in which it may not claim an address.
    pub(super) fn introduce(&mut self, userinfo: &[u8]) {
        self.userinfo = Userinfo(narrow_text(userinfo).collect()).with("ip", "localhost").0;
    }
}

#[derive(Clone, Default)]
pub(super) struct Clients(Vec<Slot>);

impl Clients {
    /// Makes room for `count` clients. Nobody loses a slot.
    pub(super) fn grow(&mut self, count: usize) {
        self.0.resize_with(count.max(self.0.len()), Slot::default);
    }

    /// The client that a module means.
    pub(super) fn number(&self, client: i32) -> Result<ClientNumber, Misuse> {
        Ok(ClientNumber(Misuse::index("client number", client, self.0.len())? as u8))
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = ClientNumber> + use<> {
        (0..self.0.len() as u8).map(ClientNumber)
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.0.iter().any(Slot::is_taken)
    }

    /// Takes the first free slot.
    pub(super) fn allocate(&mut self, state: State) -> Option<ClientNumber> {
        let client = self.numbers().find(|&client| !self[client].is_taken())?;
        self[client] = Slot { state, ..Slot::default() };
        Some(client)
    }

    pub(super) fn broadcast(&mut self, command: &[u8]) {
        self.0.iter_mut().for_each(|slot| slot.send(command));
    }

    pub(super) fn broadcast_configstring(&mut self, index: usize, text: &[u8]) {
        self.0.iter_mut().for_each(|slot| slot.send_configstring(index, text));
    }
}

impl std::ops::Index<ClientNumber> for Clients {
    type Output = Slot;

    fn index(&self, client: ClientNumber) -> &Slot {
        &self.0[client.index()]
    }
}

impl std::ops::IndexMut<ClientNumber> for Clients {
    fn index_mut(&mut self, client: ClientNumber) -> &mut Slot {
        &mut self.0[client.index()]
    }
}
