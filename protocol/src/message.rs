//! What a server sends to a client.

use std::sync::Arc;

use crate::fields::{ENTITY, Field, words, words_mut};
use crate::{ClientNumber, EntityNumber, EntityState, PlayerState};

/// The news for one client.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// Counts the messages to this client. It travels beside the bits, not in them.
    pub number: i32,
    /// The number of the client's last command that the server has run.
    pub acknowledged: i32,
    /// The commands that the client has not acknowledged.
    pub commands: Vec<Command>,
    /// There is one whenever a map is loaded.
    pub gamestate: Option<Arc<Gamestate>>,
    /// There is none beside a gamestate, or if it rests on a snapshot that did not arrive.
    pub snapshot: Option<Arc<Snapshot>>,
}

/// A reliable command from the server, such as `print "hello"`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// Counts from 1 for each connection.
    pub number: i32,
    /// Its text.
    pub text: Vec<u8>,
}

/// What a client needs to start its cgame.
#[derive(Clone, Debug, PartialEq)]
pub struct Gamestate {
    /// The slot that the client was given.
    pub client: ClientNumber,
    /// The number of the last command before it.
    pub last_command: i32,
    /// All [`MAX_CONFIGSTRINGS`](crate::MAX_CONFIGSTRINGS) of them.
    pub configstrings: Vec<Vec<u8>>,
    /// The states that entities start from as they enter a snapshot, sorted by number.
    pub baselines: Vec<EntityState>,
}

/// The match as one client sees it at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    /// The server's time.
    pub time: i32,
    /// `snapFlags`.
    pub flags: i32,
    /// A bit for each area that is not connected to the eye's.
    pub hidden_areas: [u8; 32],
    /// The client's player, or the one that it follows.
    pub player: PlayerState,
    /// The entities in sight, sorted by number.
    pub entities: Vec<EntityState>,
}

/// A value that does not fit its network field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Truncation {
    /// The entity whose state it is in, or `None` for the player's state.
    pub entity: Option<EntityNumber>,
    /// The field's name in C, such as `pos.trType` or `stats[3]`.
    pub field: &'static str,
    /// The field's width.
    pub bits: u32,
    /// What the game wrote.
    pub sent: i32,
    /// What cgame reads.
    pub received: i32,
}

impl Truncation {
    /// Of the player's field of this name.
    pub fn of_player(field: &str, sent: i32, received: i32) -> Option<Self> {
        let found = Field::of_player().find(|known| known.name == field)?;
        Some(Self { entity: None, field: found.name, bits: found.bits()?, sent, received })
    }
}

impl Snapshot {
    /// In `flags` until the client has sent its first usercmd.
    pub const NOT_ACTIVE: i32 = 2;
    /// Toggled in `flags` by each `map_restart`.
    pub const RESTART_TOGGLE: i32 = 4;

    /// Puts back a value that was cut short, as if its field were wide enough.
    pub fn widen(&mut self, cut: &Truncation) {
        let is_cut = |field: &&Field| field.name == cut.field;
        let place = match cut.entity {
            None => Field::of_player().find(is_cut).zip(Some(words_mut(&mut self.player))),
            Some(number) => {
                let state = self.entities.iter_mut().find(|state| state.number == number);
                Field::of_entity().find(is_cut).zip(state.map(words_mut))
            }
        };
        if let Some((field, words)) = place {
            words[field.word] = cut.sent;
        }
    }

    /// The values in it that will not arrive as they are.
    pub fn truncations(&self) -> Vec<Truncation> {
        let mut found = Vec::new();
        let mut check = |entity, words: &[i32], field: &Field| {
            let (sent, received) = (words[field.word], field.narrow(words[field.word]));
            if let Some(bits) = field.bits()
                && sent != received
            {
                found.push(Truncation { entity, field: field.name, bits, sent, received });
            }
        };
        for state in &self.entities {
            ENTITY.iter().for_each(|field| check(Some(state.number), words(state), field));
        }
        Field::of_player().for_each(|field| check(None, words(&self.player), field));
        found
    }
}
