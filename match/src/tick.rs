//! What a match tells of itself.

use std::sync::Arc;

use qvmkit_protocol::{Message, PlayerState, Truncation, UserCmd};
use qvmkit_syscalls::{Dismissal, Server};
use qvmkit_vm::Fault;

use crate::{Order, Player};

/// One thing that has happened to one player, with both sides as they are just after it.
#[derive(Clone, Copy)]
pub struct Tick<'a> {
    /// The server.
    pub server: &'a Server,
    /// The player and its client.
    pub player: &'a Player,
    /// What happened.
    pub event: Event<'a>,
}

/// The things that happen, in the order that they have within a step.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The game has run one of the player's usercmds.
    Think(&'a Think),
    /// The game has run one of the client's commands.
    Command(&'a str),
    /// An order has been carried out: the player's own, or another's that bears on everyone.
    Order(&'a Order),
    /// cgame has started, and the player has entered the level. Each load of the map does that.
    Entered,
    /// The game has run a frame.
    Frame,
    /// That frame's snapshot has [arrived](Player::delivery), but cgame does not have it yet.
    Arrived,
    /// The client has made a usercmd.
    Input(UserCmd),
    /// cgame has drawn the match as it is at this time.
    Drawn(i32),
    /// The player is about to be taken out of the match.
    Exit(&'a Exit),
}

/// A usercmd, and what the game made of it.
#[derive(Clone, Copy, Debug)]
pub struct Think {
    /// The usercmd as the client made it.
    pub command: UserCmd,
    /// The player before it.
    pub before: PlayerState,
    /// The player after it.
    pub after: PlayerState,
}

/// A message that has crossed the network.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// What the client has decoded.
    pub message: Message,
    /// How many of its commands the client had received before.
    pub repeats: usize,
    /// The values in its snapshot that are not what the game wrote.
    pub truncations: Vec<Truncation>,
}

/// Why a player is out of the match.
#[derive(Clone, Debug)]
pub enum Exit {
    /// Its cgame faulted, hung or called `trap_Error`.
    Stopped(Arc<Fault>),
    /// It was refused or dropped.
    Dismissed(Dismissal),
    /// It was told to leave.
    Left,
}

impl From<Fault> for Exit {
    fn from(fault: Fault) -> Self {
        Self::Stopped(fault.into())
    }
}
