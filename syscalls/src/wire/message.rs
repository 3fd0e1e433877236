//! What a server sends to a client.

use super::Truncation;
use crate::abi::{ClientNumber, EntityState, PlayerState};

/// What a client needs to join a match.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gamestate {
    /// The slot that the client was given.
    pub client: ClientNumber,
    pub(crate) configstrings: Vec<Vec<u8>>,
    pub(crate) userinfo: Vec<u8>,
}

/// One frame's news for one client, as it arrives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    /// The server commands queued since the last message.
    pub commands: Vec<Vec<u8>>,
    /// The state of the match.
    pub snapshot: Snapshot,
    /// The values that were too wide to arrive as they were sent.
    pub truncations: Vec<Truncation>,
}

/// The match as one client sees it at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The server's time.
    pub time: i32,
    /// `snapFlags`.
    pub flags: i32,
    /// The client's player, or the one that it follows.
    pub player: PlayerState,
    /// The entities in sight, sorted by number.
    pub entities: Vec<EntityState>,
    pub(crate) hidden_areas: [u8; 32],
}

impl Snapshot {
    /// In `flags` until the client has sent its first command.
    pub const NOT_ACTIVE: i32 = 2;
    /// Toggled in `flags` by each `map_restart`.
    pub const RESTART_TOGGLE: i32 = 4;
}
