//! The messages that a Quake 3 server sends to its clients, and their form as bits.
//!
//! **This crate is internal to qvmkit**, and any release may change it.
//!
//! An [`Encoder`] turns each [`Message`] into the bytes of protocols 66 to 71, and a [`Decoder`]
//! turns them back. What comes out is not quite what went in: each integer keeps only as many bits
//! as the table in `fields` gives it, and [`Snapshot::truncations`] tells which lose any. A
//! [`DemoReader`] and a [`DemoWriter`] do the same for a file of them.

#![forbid(unsafe_code)]

// What is sent.
mod entity;
mod fields;
mod message;
mod player;

// How it is sent.
mod bits;
mod codec;
mod delta;
mod demo;
mod huffman;

pub use crate::bits::narrow_text;
pub use crate::codec::{DecodeError, Decoder, Encoder};
pub use crate::delta::entity_delta_bits;
pub use crate::demo::{DemoError, DemoReader, DemoWriter};
pub use crate::entity::{EntityNumber, EntityState, MAX_ENTITIES, Trajectory};
pub use crate::fields::{Field, field_names, player_field};
pub use crate::message::{Command, Gamestate, Message, Snapshot, Truncation};
pub use crate::player::{ClientNumber, PlayerState, UserCmd};

/// The most clients that a server can have.
pub const MAX_CLIENTS: usize = 64;
/// The number of configstrings.
pub const MAX_CONFIGSTRINGS: usize = 1024;
/// The most bytes in one of them.
pub const MAX_CONFIGSTRING: usize = 8191;
/// The most bytes in a message.
pub const MAX_MESSAGE: usize = 16_384;
/// The most reliable commands that may be unacknowledged, in either direction.
pub const MAX_RELIABLE_COMMANDS: usize = 64;
/// How many snapshots a client keeps.
pub const KEPT_SNAPSHOTS: usize = 32;
