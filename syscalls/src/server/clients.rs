//! The server's client slots, and the commands waiting to go to each.

use crate::abi::{ClientNumber, UserCmd};
use crate::error::Misuse;
use crate::{Userinfo, limits, wire};

/// The engine drops a longer server command without a word.
pub(super) const MAX_COMMAND: usize = 1022;
/// A longer configstring goes in pieces of this length.
const CONFIGSTRING_PIECE: usize = 999;

/// The reason why a game turned a client away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the game refused the client: {0}")]
#[non_exhaustive]
pub struct Refusal(pub String);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum State {
    #[default]
    Free,
    /// The game is deciding whether to let it in.
    Connecting,
    /// It has the gamestate, but has sent no input yet.
    Primed,
    Active,
    /// The game keeps this slot for a player of its own.
    Bot,
    Dropped(String),
}

#[derive(Default)]
pub(super) struct Slot {
    pub(super) state: State,
    pub(super) userinfo: Vec<u8>,
    pub(super) input: UserCmd,
    pub(super) commands: Vec<Vec<u8>>,
}

impl Slot {
    pub(super) fn is_taken(&self) -> bool {
        !matches!(self.state, State::Free | State::Dropped(_))
    }

    pub(super) fn is_listening(&self) -> bool {
        matches!(self.state, State::Primed | State::Active)
    }

    pub(super) fn send(&mut self, command: &[u8]) -> Result<(), Misuse> {
        if self.is_listening() && command.len() <= MAX_COMMAND {
            limits::WAITING_COMMANDS.check(self.commands.len() + 1)?;
            self.commands.push(wire::send_text(command));
        }
        Ok(())
    }

    /// Takes a client's own userinfo, in which it may not claim an address.
    pub(super) fn introduce(&mut self, userinfo: &[u8]) {
        self.userinfo = Userinfo(wire::send_text(userinfo)).with("ip", "localhost").0;
    }
}

#[derive(Default)]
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

    pub(super) fn broadcast(&mut self, command: &[u8]) -> Result<(), Misuse> {
        self.0.iter_mut().try_for_each(|slot| slot.send(command))
    }

    pub(super) fn broadcast_configstring(
        &mut self,
        index: usize,
        text: &[u8],
    ) -> Result<(), Misuse> {
        let mut send = |verb: &str, piece: &[u8]| {
            self.broadcast(&[format!("{verb} {index} \"").as_bytes(), piece, b"\"\n"].concat())
        };
        if text.len() <= CONFIGSTRING_PIECE {
            return send("cs", text);
        }
        let last = text.len().div_ceil(CONFIGSTRING_PIECE) - 1;
        text.chunks(CONFIGSTRING_PIECE).enumerate().try_for_each(|(position, piece)| match position
        {
            0 => send("bcs0", piece),
            _ if position < last => send("bcs1", piece),
            _ => send("bcs2", piece),
        })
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
